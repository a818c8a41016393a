:- module(clauses,
          [ clauses/3                   % +Phrases, +Adverbs, -Clauses
          ]).
:- use_module(phrases).
:- use_module(links, [first_link/5, next_link/7, passive/2]).
:- use_module(parties, [objects/2, recipients/4]).
:- use_module(valence, [main_verb/2]).

/** <module> Joining phrases into clauses, each in the active voice

A clause is a dict:

  | subject | Its nouns; none for a passive that names no agent                               |
  | verbs   | Its chain of verbs, with their helpers: "has refused to lift"                   |
  | rest    | The phrases after the verbs. The subject of a passive comes first               |
  | adverbs | Those that stand apart from the verbs                                           |
  | link    | How it joins the clause before; links.pl lists the ways                         |
  | parent  | The clause that it depends on, or `none`                                        |
  | topic   | The subject as written, which the next verb may share                           |
  | voice   | `active` or `passive`, as written                                               |
*/

%!  clauses(+Phrases, +Adverbs, -Clauses) is det.

clauses(Phrases, Adverbs, Clauses) :-
    segments(Phrases, Lead, Segments),
    (   Segments = [Verbs-After|More]
    ->  first_link(Lead, Verbs, After, Link, Fronted),
        drafts(More, draft(Link, Verbs, Fronted, 0), After, none, Drafts0),
        share_objects(Drafts0, Adverbs, Drafts),
        resolve(Drafts, Adverbs, [], Clauses)
    ;   Clauses = []
    ).

%   Each Verbs-After holds a chain of verbs and the phrases up to the next chain.

segments([], [], []).
segments([verbs(First)|Phrases0], [], [Verbs-After|Segments]) :-
    !,
    chain(First, Phrases0, Verbs, Phrases),
    segments(Phrases, After, Segments).
segments([Phrase|Phrases], [Phrase|Before], Segments) :-
    segments(Phrases, Before, Segments).

chain(First, [verbs(Next)|Phrases0], Verbs, Phrases) :-
    continues(Next, First),
    !,
    append(First, Next, Both),
    chain(Both, Phrases0, Verbs, Phrases).
chain(Verbs, Phrases, Verbs, Phrases).

continues(Next, First) :-
    (   any(Next, to)
    ->  true
    ;   any(Next, auxiliary)
    ->  Next = [Word|_],
        lemma(Word, having)
    ;   any(Next, past)                         % "got arrested", but not "those arrested said"
    ->  last(First, Word),
        lemma(Word, get)
    ;   true
    ).

%   Waiting is a subject whose verb is still to come, after a clause that describes it.

drafts([], draft(Link, Verbs, Fronted, Start), After, _, [Draft]) :-
    draft(Link, Verbs, After, Fronted, Start, Draft).
drafts([Next-Later|Segments], draft(Link, Verbs, Fronted, Start), After, Waiting0,
       [Draft|Drafts]) :-
    (   ( Link = describes(_, Subject) ; Link = relative(_, _, Subject) ),
        Subject \== none
    ->  Waiting1 = Subject
    ;   Link = resumes(_)
    ->  Waiting1 = none
    ;   Waiting1 = Waiting0
    ),
    next_link(After, Verbs, Next-Later, Waiting1, Rest, NextLink, NextFronted),
    append(Rest, Lead, After),
    append(Lead, [verbs(Next)], [Opening|_]),
    start(Opening, NextStart),
    draft(Link, Verbs, Rest, Fronted, Start, Draft),
    drafts(Segments, draft(NextLink, Next, NextFronted, NextStart), Later, Waiting1, Drafts).

draft(Link, Verbs, Rest, Fronted, Start,
      draft{link:Link, verbs:Verbs, rest:Rest, fronted:Fronted, start:Start}).

%   "arrested and beat them": a verb with nothing after it takes what follows the next one.

share_objects([], _, []).
share_objects([Draft0|Drafts0], Adverbs, [Draft|Drafts]) :-
    share_objects(Drafts0, Adverbs, Drafts),
    (   Draft0.rest == [],
        Drafts = [Next|_],
        Next.link == coordinate,
        \+ any(Next.verbs, auxiliary),
        start(verbs(Draft0.verbs), Start),
        \+ ( member(Adverb, Adverbs), \+ before(Start, Adverb), before(Next.start, Adverb) )
    ->  Draft = Draft0.put(rest, Next.rest)
    ;   Draft = Draft0
    ).

resolve([], _, _, []).
resolve([Draft|Drafts], Adverbs0, Earlier, [Clause|Clauses]) :-
    (   Drafts = [Next|_]
    ->  partition(before(Next.start), Adverbs0, Own, Adverbs)
    ;   Own = Adverbs0
    ),
    parent(Draft, Earlier, Parent),
    topic(Draft.link, Parent, Topic),
    voice(Draft, Parent, Voice),
    gap(Draft.link, Draft.rest, Rest0),
    active(Voice, Topic, Rest0, Subject, Rest1),
    antecedent(Rest1, Draft.link, Parent, Rest2),
    two_objects(Draft.verbs, Rest2, Rest),
    Clause = Draft.put(_{subject:Subject, rest:Rest, adverbs:Own, parent:Parent, topic:Topic,
                         voice:Voice}),
    resolve(Drafts, Adverbs, [Clause|Earlier], Clauses).

before(Position, w(_, _, Start, _)) :-
    Start < Position.

%   A verb after "and" goes with the nearest clause whose verb has a like form.

parent(_, [], none) :-
    !.
parent(Draft, Earlier, Parent) :-
    Draft.link == coordinate,
    member(Parent, Earlier),
    parallel(Draft.verbs, Parent),
    !.
parent(Draft, Earlier, Parent) :-                % "shot a man who fled, killing him"
    Draft.link = gerund(Word),
    has(Word, comma),
    member(Parent, Earlier),
    \+ memberchk(Parent.link, [describes(_, none), relative(_, _, none)]),
    !.
parent(_, [Parent|_], Parent).

parallel(Verbs, Clause) :-
    (   any(Verbs, to)
    ->  any(Clause.verbs, to)
    ;   \+ any(Verbs, auxiliary),
        last(Verbs, Verb),
        member(Form, [ing, base]),
        has(Verb, Form)
    ->  any(Clause.verbs, Form)
    ;   Link = Clause.link,
        \+ memberchk(Link, [infinitive, gerund(_)]),
        (   Link = describes(_, _)
        ->  Clause.rest == []
        ;   Link == coordinate
        ->  parallel(Verbs, Clause.parent),
            \+ any(Clause.verbs, to)
        ;   true
        )
    ).

topic(main(Nouns0), Parent, Nouns) :-
    referents(Nouns0, Parent, Nouns).
topic(under(_, Nouns0), Parent, Nouns) :-
    referents(Nouns0, Parent, Nouns).
topic(reported(Nouns0), Parent, Nouns) :-
    referents(Nouns0, Parent, Nouns).
topic(relative(_, Nouns, _), _, Nouns).
topic(resumes(Nouns), _, Nouns).
topic(describes(Nouns, _), _, Nouns).
topic(coordinate, Parent, Nouns) :-
    Nouns = Parent.topic.
topic(infinitive, Parent, Nouns) :-
    controller(directing, Parent, Nouns).
topic(gerund(Word), Parent, Nouns) :-
    (   lemma(Word, from)
    ->  controller(verb, Parent, Nouns)
    ;   lemma(Word, Preposition),
        memberchk(Preposition, [of, for, with, over, 'on suspicion of', 'on charges of'])
    ->  controller(blaming, Parent, Nouns)
    ;   Nouns = Parent.subject
    ).

controller(Class, Parent, Nouns) :-
    (   any(Parent.verbs, Class),
        objects(Parent.rest, Objects)
    ->  Nouns = Objects
    ;   Nouns = Parent.subject
    ).

%   "The army said it fired": the pronoun is the speaker.

referents([Noun], Parent, Nouns) :-
    Parent \== none,
    pronoun(Noun, [it, he, she, they]),
    any(Parent.verbs, saying),
    Nouns = Parent.topic,
    Nouns = [Speaker|_],
    \+ ( pronoun(Noun, [it]), heads(Speaker, s) ),
    !.
referents(Nouns, _, Nouns).

%   "arrested the men and beat them": the pronoun is the last recipient.

antecedent([np(Noun)|Rest], Link, Parent, Phrases) :-
    Parent \== none,
    pronoun(Noun, [him, her, them]),
    (   Link = reported(_)
    ->  Nouns = Parent.topic
    ;   main_verb(Parent, Verb),
        recipients(Verb, Parent.rest, [], Nouns)
    ),
    Nouns = [First|_],
    \+ pronoun(First, [it, there]),
    !,
    enumeration(Nouns, Rest, Phrases).
antecedent(Rest, _, _, Rest).

%   "denied prisoners food": the grammar takes the two objects for one.

two_objects(Verbs, [np(n(Owner, Words, Of))|Rest], [np(n(Owner, First, none)), np(Second)|Rest]) :-
    any(Verbs, ditransitive),
    append(Before, [Last|Others], Words),
    Others \== [],
    (   has(Last, s)
    ;   lemma(Last, people)
    ;   has(Last, name),
        Before = [w(the, _, _, _)|_],
        Others = [_]
    ;   has(Last, party),
        Before = [w(the, _, _, _)|_],
        Others = [_]
    ),
    \+ has(Last, positive),
    Second = n(none, Others, Of),
    heads(Second, positive),
    !,
    append(Before, [Last], First).
two_objects(_, Rest, Rest).

pronoun(n(none, [Word], none), Lemmas) :-
    lemma(Word, Lemma),
    memberchk(Lemma, Lemmas).

gap(relative(Noun, _, _), Rest, [np(Noun)|Rest]) :-    % "the men whom police beat"
    Rest \= [np(_)|_],
    !.
gap(_, Rest, Rest).

voice(Draft, Parent, Voice) :-
    (   (   passive(Draft.verbs, Draft.rest)
        ;   Draft.link == coordinate,
            Parent.voice == passive,
            \+ any(Draft.verbs, auxiliary),
            but_adverbs(Draft.verbs, [Verb|_]),
            has(Verb, past),
            \+ has(Verb, intransitive),
            \+ has(Verb, undergoing),
            \+ has(Verb, saying),
            Draft.rest \= [np(_)|_]
        )
    ->  Voice = passive
    ;   Voice = active
    ).

active(active, Subject, Rest, Subject, Rest).
active(passive, Topic, Rest0, Subject, Rest) :-
    (   append(Before, [pp(By, Agent)|After0], Rest0),
        lemma(By, Lemma),
        memberchk(Lemma, [by, 'at the hands of']),
        Agent \== none,
        \+ heads(Agent, instrument),
        \+ heads(Agent, number)
    ->  conjuncts(Agent, After0, Subject, After),
        append(Before, After, Rest1)
    ;   Subject = [],
        Rest1 = Rest0
    ),
    enumeration(Topic, Rest1, Rest).

%   The phrases "A and B and C", then Rest.

enumeration([], Rest, Rest).
enumeration([Noun], Rest, [np(Noun)|Rest]) :-
    !.
enumeration([Noun|Nouns], Rest, [np(Noun), link(w(and, [conjunction], 0, 0))|Phrases]) :-
    enumeration(Nouns, Rest, Phrases).
