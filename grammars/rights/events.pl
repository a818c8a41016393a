:- module(events,
          [ events/1                    % -Events
          ]).
:- use_module(tree).
:- use_module(accusations).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(hardships).
:- use_module(mentions).
:- use_module(nominals).
:- use_module(nouns).
:- use_module(parties).
:- use_module(roles).
:- use_module(stance).
:- use_module(valence).
:- use_module(verbs).

/** <module> Relation extraction: the events that a sentence tells

An event comes from a verb ("police beat them") or from a noun ("the beating of them by police").
*/

%!  events(-Events) is det.
%
%   Events are dicts. Those of main clauses come first.

events(Events) :-
    findall(Event, verb_event(Event), OfVerbs),
    findall(Event, ( noun_event(OfVerbs, Event) ; implied_event(Event) ), OfNouns),
    append(OfVerbs, OfNouns, Found),
    map_list_to_pairs(rank, Found, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, Ordered),
    maplist(cancel, Ordered, Events).

%   An act that did not happen has no valence.

cancel(Found, Event) :-
    (   Found.stance == negated
    ->  Found.judgment = judgment(_, _, _, Acts),
        findall(Word-absent, member(Word-_, Acts), Absent),
        Event = Found.put(_{stance:denied, judgment:judgment(neutral, 0, 0, Absent)})
    ;   Event = Found
    ).

rank(Event, Rank) :-
    (   Event.judgment = judgment(_, _, _, [])
    ->  Rank = 6
    ;   \+ predicate(Event.head)
    ->  (   up(Event.head, dobj, Verb),
            \+ aside(Verb)
        ->  Rank = 2
        ;   Rank = 5
        )
    ;   up(Event.head, advcl, Main),                % "two died when the army shelled the town"
        tense(Event.head, past),
        Event.actors = [_|_],
        Event.recipients = [_|_],
        passive(Main),
        \+ agent(Main, _),
        \+ aside(Main),
        dep_in(Event.head, [mark, advmod], When),
        spelt(When, [when, as, after])
    ->  Rank = 0
    ;   aside(Event.head)
    ->  (   infinitive(Event.head),                 % a purpose says more than a description
            governing_verb(Event.head, Main),
            \+ aside(Main)
        ->  Rank = 3
        ;   Rank = 4
        )
    ;   Rank = 1
    ).

aside(Verb) :-
    up(Verb, Label, Head),
    (   memberchk(Label, [conj, xcomp, ccomp, acomp, parataxis])
    ->  aside(Head)
    ;   true
    ).

verb_event(Event) :-
    word(Verb),
    predicate(Verb),
    \+ ( dep_in(Verb, [xcomp, advcl], Governed), governor(Governed, Verb),
         \+ hardship(Verb, coercion) ),
    \+ ( has(Verb, denying), ( dep(Verb, ccomp, Clause), tense(Clause, _) ) ),
    cues(Verb, Nouns, Cues),
    judgment(Cues, Judgment),
    Judgment = judgment(_, _, _, Acts),
    (   Acts = [_-Kind|_]
    ->  verb_roles(Verb, Nouns, Kind, Doers, Found),
        exclude(namesake(Found), Doers, Actors),
        ( Actors-Found \== []-[] ; Nouns \== [] ; passive(Verb) ),
        spared(Acts, Cues, Found, Recipients)
    ;   Kind = other,
        plain_act(Verb, Actors, Recipients)
    ),
    (   last(Nouns, Noun),
        ( harm(Noun) ; has(Verb, be) ),
        \+ has_any(Verb, [kind(_), taking])
    ->  Named = Noun
    ;   Named = Verb
    ),
    stance(Named, Framed, Reporters),
    (   Kind == absent
    ->  (   \+ finite(Verb, past),                  % "ensure that police do not use force"
            stance(Verb, hypothetical, _)
        ->  Stance = hypothetical
        ;   Stance = negated
        )
    ;   chain(Verb, Chain),
        member(Word, Chain),
        has(Word, trying),
        Kind \== attempt,
        Word \== Verb
    ->  Stance = hypothetical
    ;   Stance = Framed
    ),
    Event = event{head:Verb, nouns:Nouns, cues:Cues, judgment:Judgment, actors:Actors,
                  recipients:Recipients, stance:Stance, reporters:Reporters}.

%   Where actor and recipient have one name, the parser has most likely mistaken the subject.

namesake(Recipients, Actor) :-
    member(Recipient, Recipients),
    mention(Recipient, Name, _, _),
    mention(Actor, Name, _, _),
    has(Actor, base).

%   Those who were not prosecuted lost nothing by it, and nor did offenders who were let be.

spared(Acts, Cues, Found, Recipients) :-
    (   Acts = [_-failure|_],
        member(Cue, Cues),
        (   has(Cue, kind(prosecution))
        ;   has_any(Cue, [prohibition, judicial, inaction]),
            has(Cue, verb),
            \+ ( has(Cue, inaction), \+ ( oblique(Cue, Against, _), lemma(Against, against) ) )
        ),
        \+ ( member(Harm, Cues), has(Harm, noun), harm(Harm), \+ has(Harm, prohibition) )
    ->  Recipients = []
    ;   Acts = [_-failure|_]
    ->  exclude(does_violence, Found, Recipients)
    ;   Recipients = Found
    ).

does_violence(Noun) :-
    near(Noun, 6, Verb),
    has(Verb, verb),
    has(Verb, kind(violence)),
    \+ passive(Verb),
    agent(Verb, Noun),
    !.

%   A verb with no valence, between two parties.

plain_act(Verb, Actors, Recipients) :-
    \+ has_any(Verb, [saying, presence, be, have, undergoing]),
    \+ aside(Verb),
    tense(Verb, _),
    agent(Verb, Agent),
    named(Agent, Actors),
    verb_roles(Verb, [], other, _, Recipients),
    once(( member(Noun, Recipients), \+ memberchk(Noun, Actors), named(Noun, _) )).

%   A noun that names a harm, and that no verb has used up.

noun_event(OfVerbs, Event) :-
    word(Noun),
    has(Noun, noun),
    ( harm(Noun) -> true ; has(Noun, deprivation) ),
    \+ has_any(Noun, [weapon, place]),
    noun_cue(Noun, Cue),
    \+ ( has(Noun, legal), \+ phrase_of(Noun, _, _) ),
    \+ ( up(Noun, Label, _), memberchk(Label, [compound, amod, nmod]) ),
    \+ ( member(Told, OfVerbs), used_up(Cue, Told) ),
    noun_roles(Noun, Actors, Found),
    (   Found == [],
        ( reported_by_sufferers(Noun, Sufferers) ; stray_sufferers(Noun, Actors, Sufferers) )
    ->  Recipients = Sufferers
    ;   Recipients = Found
    ),
    stance(Noun, Framed, Reporters),
    (   memberchk(Framed, [asserted, alleged]),
        \+ occurs(Noun)
    ->  Stance = hypothetical
    ;   Stance = Framed
    ),
    (   Actors-Recipients == []-[]
    ->  Stance \== hypothetical,
        stated(Noun)
    ;   true
    ),
    judgment([Cue], Judgment),
    Event = event{head:Noun, nouns:[Noun], cues:[Cue], judgment:Judgment, actors:Actors,
                  recipients:Recipients, stance:Stance, reporters:Reporters}.

implied_event(Event) :-
    word(Word),
    implied(Word, Noun, Kind, Actors, Recipients),
    ( predicate(Noun) -> true ; occurs(Noun) ),
    stance(Noun, Stance, Reporters),
    Stance \== hypothetical,
    Event = event{head:Word, nouns:[], cues:[Word], judgment:judgment(suppress, 0, 1, [Word-Kind]),
                  actors:Actors, recipients:Recipients, stance:Stance, reporters:Reporters}.

%   Word implies a harm of Kind, whose stance is that of the phrase of Head.

implied(Noun, Noun, coercion, [], [Noun]) :-        % "political prisoners"
    has(Noun, held),
    stated(Noun).
implied(Word, Head, Kind, [], [Head]) :-            % "imprisoned journalists"
    has(Word, participle),
    ( has(Word, personal) -> true ; spelt(Word, [abuse, exploit]) ),
    first_conjunct(Word, First),
    up(First, amod, Head),
    party(Head),
    \+ ( has(Word, judicial), \+ sort_of(Head, civic) ),
    has(Word, kind(Kind)).
implied(Noun, Noun, coercion, Actors, Children) :-  % "the recruitment of children by rebels"
    has(Noun, adult),
    phrase_of(Noun, Of, Inner),
    lemma(Of, of),
    parties(Inner, Parties),
    include(minor, Parties, Children),
    Children \== [],
    ( noun_actors(Noun, [by], Actors) -> true ; Actors = [] ).
implied(Noun, Noun, violence, [], Parties) :-       % "crimes against journalists"
    lemma(Noun, crime),
    phrase_of(Noun, Against, Other),
    lemma(Against, against),
    parties(Other, Parties),
    maplist(powerless, Parties).
implied(Scant, Be, deprivation, [], Parties) :-     % "inmates' access to water was limited"
    has(Scant, scant),
    up(Scant, acomp, Be),
    tense(Be, past),
    \+ negated(Be),
    dep(Be, nsubj, Need),
    has_any(Need, [right, needed, kind(aid), kind(protection)]),
    owners(Need, Parties),
    maplist(powerless, Parties).
implied(Hard, Verb, deprivation, [], Parties) :-    % "made it hard for refugees to enrol"
    spelt(Hard, [difficult, impossible, hard]),
    For is Hard + 1,
    lemma(For, for),
    \+ ( between(1, Hard, Less), Less >= Hard - 2, spelt(Less, [less, 'no longer', not]) ),
    \+ ( once(( near(For, 8, Deed), has(Deed, verb) )), ( harm(Deed) ; lemma(Deed, recruit) ) ),
    governing_verb(Hard, Verb),
    finite(Verb, past),
    \+ negated(Verb),
    once(( near(For, 4, Noun), has_any(Noun, [s, plural]) )),
    parties(Noun, Parties),
    maplist(powerless, Parties).

used_up(Noun, Event) :-
    memberchk(Noun, Event.cues),
    \+ lemma(Event.head, uphold),
    \+ ( has(Event.head, prohibition), Event.judgment = judgment(_, _, _, [_-Kind|_]),
         memberchk(Kind, [protection, failure]) ).

reported_by_sufferers(Noun, Sufferers) :-           % "journalists reported harassment"
    noun_cue(Noun, Cue),
    governing_verb(Noun, Verb),
    ( has_any(Cue, [felt, harmful, harsh]) ; lemma(Verb, complain), \+ has(Noun, victimless) ),
    \+ passive(Verb),
    subject(Verb, Subject),
    (   spelt(Verb, [report, complain])
    ;   spelt(Verb, [describe, recount, allege]),
        spelt(Subject, [detainee, prisoner, inmate, survivor, victim, inhabitant, worker])
    ),
    parties(Subject, Sufferers),
    \+ ( member(Each, Sufferers), sort_of(Each, authority) ),
    (   lemma(Verb, complain)
    ;   spelt(Noun, [harassment, intimidation, threat, pressure]),
        \+ ( member(Each, Sufferers), has(Each, name), \+ has(Each, s), sort_of(Each, monitor) ),
        ( noun_roles(Noun, [_|_], _) ; dep(Noun, amod, Whose), has(Whose, authority) )
    ;   \+ ( member(Each, Sufferers),
             ( has(Each, name), has(Each, base) ; sort_of(Each, monitor) ) )
    ),
    !.

%   The clause is about something that took place, not about a kind of act.

occurs(Noun) :-
    (   governing_verb(Noun, Verb)
    ->  (   finite(Verb, present)
        ->  ( stated(Noun) ; has_any(Verb, [saying, undergoing]) ; accused(Noun, _) ; definite(Noun)
            )
        ;   true
        )
    ;   true
    ),
    !.

definite(Noun) :-
    (   dep(Noun, poss, _)
    ;   dep(Noun, det, Article),
        spelt(Article, [the, this, these])
    ).

%   The sentence is there to say that the harm exists, or does not.

stated(Noun) :-
    up(Noun, Label, Head),
    (   predicate(Head)
    ->  memberchk(Label, [nsubj, nsubjpass, attr, dobj]),
        has_any(Head, [be, presence, saying, undergoing])
    ;   memberchk(Label, [conj, appos])
    ->  stated(Head)
    ;   Label == pobj,
        ( lemma(Head, of) ; has(Head, listing) ),
        up(Head, prep, Above),
        ( has_any(Above, [hearsay, measure]) ; has(Head, listing) ),
        stated(Above)
    ->  true
    ).
