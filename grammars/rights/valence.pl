:- module(valence,
          [ cues/3,                     % +Verb, -Nouns, -Cues
            judgment/2,                 % +Cues, -Judgment
            noun_cue/2,                 % +Noun, -Word
            sense/2,                    % +Verb, -Kind
            harm/1                      % +Word
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(parties).

/** <module> Support or suppress, by positive and negative valence

The cues of a clause are its verbs and the nouns that name its act. Each counts as positive or
negative once the words before it have turned it (equation 4 of the Relational Tsetlin Machine
paper), and the larger count gives the relation (equation 5).
*/

%   An act of speech about its object, which then adds no valence.

verbal(Word) :-
    has(Word, kind(Kind)),
    memberchk(Kind, [criticism, demand, prosecution, protest, threat, consultation]).

%!  harm(+Word) is semidet.

harm(Noun) :-
    (   has(Noun, noun)
    ->  noun_cue(Noun, Word)
    ;   Word = Noun
    ),
    has_any(Word, [kind(violence), kind(coercion), kind(threat), kind(deprivation)]),
    \+ has(Word, party).

%!  cues(+Verb, -Nouns, -Cues) is multi.
%
%   Cues are the words that count for one act of Verb, and Nouns are the heads of the phrases that
%   name it. "Committed murder and torture" is two acts.

cues(Verb, Nouns, Cues) :-
    chain(Verb, Chain),
    exclude(beside_act(Verb), Chain, Verbs),
    findall(No, nobody(Verb, Verbs, No), Nobody),
    findall(Path, named_act(Verb, Path), Paths),
    (   Paths == []
    ->  Nouns = []
    ;   \+ has_any(Verb, [kind(_), taking]),
        include(harmful, Paths, [First|More])
    ->  member(Nouns, [First|More])
    ;   Paths = [Nouns|_]
    ),
    findall(Cue,
            ( member(Noun, Nouns), ( lacking(Noun, Cue) ; noun_cue(Noun, Cue) ) ),
            Named),
    findall(Word,                                   % "held him without charge"
            ( Named == [], has(Verb, custodial), manner(Verb, Word) ),
            Manner),
    append([Nobody, Verbs, Named, Manner], Words),
    include(counts(Nouns, Manner), Words, Repeated),
    list_to_set(Repeated, Cues).

counts(Nouns, Manner, Word) :-
    (   is_cue(Word)
    ->  true
    ;   Nouns-Manner == []-[],
        sense(Word, _)
    ).

manner(Verb, Word) :-
    between(1, 12, Distance),
    Word is Verb + Distance,
    has(Word, wrongful),
    has(Word, kind(_)),
    governing_verb(Word, Verb).

harmful(Path) :-
    last(Path, Noun),
    noun_cue(Noun, Cue),
    harm(Cue).

beside_act(Verb, Word) :-                           % "denied killing", "freed without charge"
    Word \== Verb,
    has_any(Word, [denying, wrongful]).

nobody(Verb, Verbs, No) :-                          % "no one was arrested"
    \+ ( member(Word, Verbs), has(Word, negation) ),
    once(( ( subject(Verb, Noun) ; object(Verb, Noun) ), absent(Noun, No) )).

lacking(Noun, Word) :-                              % "provided inadequate care"
    dep(Noun, amod, Word),
    has(Word, lacking),
    \+ has(Noun, negative).

is_cue(Word) :-
    (   has_any(Word, [positive, negative, negation, failure, taking, trying, kind(_)])
    ->  true
    ;   has(Word, lacking),
        up(Word, amod, _)
    ).

%   Path has the nouns that lead to an act, in "ordered the release of" or "lifted the ban".

named_act(Verb, Path) :-
    (   has_any(Verb, [light, giving, taking, undergoing])
    ->  (   \+ \+ object_act(Verb, _)
        ->  object_act(Verb, Path)
        ;   carried_by(Verb, Prepositions),
            oblique_act(Verb, Prepositions, Path),
            \+ ( harmful(Path), dep(Verb, dobj, Topic), has(Topic, topic) )
        ),
        last(Path, Noun),
        \+ ( Path = [_], harm(Noun), \+ has(Noun, loose),
             \+ has_any(Verb, [inflicting, staying, undergoing, giving, taking, kind(_)]) )
    ;   lemma(Verb, find)                           % "found him guilty of theft"
    ->  oblique(Verb, Word, _),
        has(Word, kind(_)),
        Path = [Word]
    ;   has(Verb, be)
    ->  (   dep_in(Verb, [attr, acomp], Word),      % "were victims of"
            has(Word, undergoing)
        ->  oblique_act(Word, [of, to], Path)
        ;   oblique_act(Verb, [on, in, under, 'responsible for', 'guilty of', 'involved in',
                               'implicated in', 'complicit in'], Path)
        )
    ;   has(Verb, kind(_)),
        ( \+ verbal(Verb) ; has(Verb, prohibition) ),
        (   object_act(Verb, Path)
        ;   has(Verb, depriving),
            oblique_act(Verb, [of, with, on, upon], Path)
        ),
        last(Path, Noun),
        \+ ( has(Noun, negative), verbal(Noun) )
    ).

carried_by(Verb, Prepositions) :-
    (   has(Verb, undergoing)
    ->  Prepositions = [in, of, from, under, to, 'due to', 'as a result of']
    ;   has(Verb, taking)
    ->  Prepositions = [from, of]
    ;   lemma(Verb, use)
    ->  Prepositions = [as, in, for]
    ;   lemma(Verb, 'claim responsibility')
    ->  Prepositions = [for]
    ;   lemma(Verb, commit)
    ->  Prepositions = []
    ;   spelt(Verb, [respond, act, operate])
    ->  Prepositions = [with]
    ;   Prepositions = [in, to, on, into, under, as]
    ).

object_act(Verb, Path) :-
    object(Verb, Object),
    path(Object, Path).

oblique_act(Head, Prepositions, Path) :-
    once(( ( oblique(Head, Preposition, Noun) ; phrase_of(Head, Preposition, Noun) ),
           Preposition > Head,
           spelt(Preposition, Prepositions),
           up(Preposition, _, Above),
           once(( Above == Head ; party(Above) ; has_any(Above, [period, verb, pronoun]) )),
           path(Noun, _)
         )),
    path(Noun, Path).

path(Noun, Path) :-
    listed(Noun, Item),
    (   noun_cue(Item, _)
    ->  (   has_any(Item, [taking, prohibition]),
            phrase_of(Item, Of, Inner),
            spelt(Of, [of, to]),
            path(Inner, Rest)
        ->  Path = [Item|Rest]
        ;   Path = [Item]
        )
    ;   \+ has(Item, hearsay),
        content(Item, Inner),
        path(Inner, Path)
    ).

%!  noun_cue(+Noun, -Word) is semidet.
%
%   Word makes Noun an act or a right: "attack", or "aid" in "aid package".

noun_cue(Noun, Cue) :-
    (   has_any(Noun, [noun, preposition]),
        is_cue(Noun),
        \+ has(Noun, negation),
        \+ ( dep(Noun, conj, Topic), has(Topic, topic),     % "rape and violence awareness"
             dep(Topic, compound, _), \+ dep(Topic, det, _), \+ has(Topic, kind(_)) )
    ->  (   has(Noun, place)                        % "in prison", but not "the prison"
        ->  up(Noun, pobj, Preposition),
            Noun =:= Preposition + 1,
            has(Noun, base),
            spelt(Preposition, [in, to])
        ;   true
        ),
        Cue = Noun
    ;   has_any(Noun, [measure, thing, period]),
        \+ has_any(Noun, [law, topic]),
        Cue is Noun - 1,
        up(Cue, compound, Noun),
        has(Cue, kind(_))
    ->  true
    ;   has(Noun, noun),                            % "discriminatory practices"
        \+ has_any(Noun, [law, party]),
        dep(Noun, amod, First),
        conjunct(First, Cue),
        (   has(Cue, harmful)
        ;   has(Cue, harsh),
            lemma(Noun, condition)
        )
    ->  true
    ).

%!  judgment(+Cues, -Judgment) is det.
%
%   Judgment is judgment(Relation, Positive, Negative, Acts). Acts has Word-Kind for each cue
%   that counted, the leading one first. The kind of a harm that is negated is `absent`.

judgment(Cues, judgment(Relation, Positive, Negative, Acts)) :-
    votes(Cues, Votes),
    aggregate_all(count, member(vote(1, _, _), Votes), Positive),
    aggregate_all(count, member(vote(-1, _, _), Votes), Negative),
    compare(Order, Positive, Negative),
    relation(Order, Relation),
    findall(Word-Kind, member(vote(_, Word, Kind), Votes), Acts).

relation(>, support).
relation(<, suppress).
relation(=, neutral).

%   From right to left, since a word turns the votes of those after it.

votes([], []).
votes([Word|Words], Votes) :-
    votes(Words, Later),
    once(turn(Word, Later, Votes)).

turn(Word, _, [vote(-1, Word, Kind)]) :-
    sense(Word, Kind).
turn(Word, [vote(-1, Act, Kind)], [vote(-1, Act, Kind)]) :-     % its sense holds the negation
    has_any(Word, [failure, negation]),
    \+ has(Act, negative),
    (   Kind == failure,
        has_any(Act, [senses, inaction])
    ;   has(Act, ability)
    ).
turn(Word, Later, Votes) :-
    has_any(Word, [negation, lacking]),
    maplist(undone, Later, Votes).
turn(Word, Later, [vote(-1, Word, Kind)]) :-
    has(Word, failure),
    \+ ( member(vote(_, Act, _), Later), \+ ( has(Act, noun), verbal(Act) ) ),
    (   has(Word, kind(Kind))
    ->  true
    ;   Kind = failure
    ).
turn(Word, Later, Votes) :-
    has(Word, failure),
    maplist(undone, Later, Votes).
turn(Word, [vote(-1, Harm, _)|_], [vote(1, Word, protection), vote(1, Harm, protection)]) :-
    has_any(Word, [prohibition, kind(protection)]),
    \+ lemma(Word, uphold),
    has(Harm, noun),
    \+ verbal(Harm),
    \+ ( has(Word, kind(prosecution)), \+ owners(Harm, _) ).
turn(Word, [vote(-1, _, Kind)|Later], [vote(-1, Word, attempt)|Votes]) :-
    has(Word, trying),
    memberchk(Kind, [violence, coercion]),
    \+ dep(Word, dobj, _),
    Votes = Later.
turn(Word, [Vote|Later], [vote(Sign, Word, Kind)|Votes]) :-
    has(Word, taking),
    maplist(taken, [Vote|Later], Votes),
    Votes = [vote(Sign, _, Kind)|_].
turn(Word, [Vote|Later], [Vote|Later]) :-
    has(Word, giving),
    \+ has(Word, intending).
turn(Word, Later, [vote(-1, Word, Kind)|Votes]) :-
    has(Word, negative),
    kind(Word, Own),
    (   \+ verbal(Word),
        Later = [vote(1, Good, GoodKind)|_],
        memberchk(GoodKind, [aid, protection, concession, right]),
        has(Good, noun),
        Own \== violence
    ->  Kind = deprivation
    ;   Kind = Own
    ),
    maplist(opposed, Later, Votes).
turn(Word, Later, [vote(1, Word, Kind)|Later]) :-
    has(Word, positive),
    kind(Word, Kind).
turn(Word, _, [vote(0, Word, Kind)]) :-         % to ask for a thing is not to do it
    has(Word, kind(Kind)).
turn(_, Later, Later).

kind(Word, Kind) :-
    (   has(Word, kind(Own))
    ->  Kind = Own
    ;   has(Word, right)
    ->  Kind = right
    ;   Kind = other
    ).

%   A verb whose object makes it a harm, or a harm of another kind than the lists say.

sense(Verb, demand) :-                              % "said that Chad must withdraw"
    has(Verb, saying),
    \+ has(Verb, kind(_)),
    dep(Verb, ccomp, Clause),
    dep(Clause, aux, Must),
    spelt(Must, [must, should]),
    own_subject(Clause, Subject),
    named(Subject, _),
    agent(Verb, Speaker),
    named(Speaker, _),
    !.
sense(Verb, Kind) :-
    has(Verb, verb),
    has(Verb, befalling),
    subject(Verb, Subject),
    parties(Subject, [Party|_]),
    \+ named_act(Verb, _),
    lemma(Verb, Lemma),
    befalls(Lemma, Verb, Party, Kind),
    !.
sense(Verb, failure) :-                             % "did not take action"
    has(Verb, inaction),
    \+ has(Verb, failure),
    negated(Verb),
    !.
sense(Verb, coercion) :-                            % "forcibly returned the refugees"
    has(Verb, verb),
    \+ has(Verb, negative),
    dep(Verb, advmod, Manner),
    has(Manner, forcible),
    object(Verb, Object),
    people(Object),
    !.
sense(Verb, Kind) :-
    has(Verb, verb),
    has(Verb, senses),
    object(Verb, Object),
    lemma(Verb, Lemma),
    sense(Lemma, Verb, Object, Kind),
    !.

sense(Lemma, _, Object, sanction) :-                % "fired the clerk", not "fired on the clerk"
    memberchk(Lemma, [fire, dismiss, terminate, abandon]),
    people(Object).
sense(fire, _, Object, sanction) :-
    has(Object, noun),
    \+ ( listed(Object, Item), has_any(Item, [weapon, instrument, measure, thing]) ).
sense(Lemma, Verb, Object, coercion) :-             % "held him for a month", "with adults"
    memberchk(Lemma, [hold, keep]),
    people(Object),
    \+ ( word(Word), spelt(Word, [separate, separately, apart, accountable, responsible, liable]) ),
    \+ ( agent(Verb, Agent), \+ sort_of(Agent, authority), \+ sort_of(Agent, offender) ),
    \+ ( Lemma == keep, \+ ( oblique(Verb, Preposition, _), spelt(Preposition, [in, for]) ) ).
sense(Lemma, Verb, Object, coercion) :-             % "police monitored their calls"
    memberchk(Lemma, [monitor, tap, follow, search, filter, track]),
    agent(Verb, Agent),
    sort_of(Agent, authority),
    members(Object, Members),
    member(Member, Members),
    (   has(Member, private)
    ;   Lemma == monitor,
        party(Member),
        \+ has_any(Member, [provider, authority, offender]),
        \+ spelt(Agent, [inspector, inspectorate, ministry, office, department])
    ;   sort_of(Member, civic)
    ;   owners(Member, [Owner|_]),
        sort_of(Owner, civic)
    ).
sense(subject, Verb, Object, coercion) :-           % "subjected them to virginity tests"
    people(Object),
    \+ named_act(Verb, _).
sense(Lemma, Verb, Object, violence) :-             % "39 were committed by the rebels"
    memberchk(Lemma, [commit, perpetrate]),
    \+ named_act(Verb, _),
    ( has_any(Object, [number, determiner, instance]) ; Lemma == perpetrate ),
    agent(Verb, Agent),
    people(Agent).
sense(Lemma, Verb, Object, coercion) :-             % "used children as soldiers"
    memberchk(Lemma, [use, recruit]),
    members(Object, Members),
    member(Member, Members),
    spelt(Member, [child, minor, boy, girl, 'child soldier']),
    (   Lemma == use
    ;   agent(Verb, Agent),
        ( sort_of(Agent, offender) ; sort_of(Agent, authority) ; has(Agent, name) )
    ).
sense(Lemma, Verb, Object, coercion) :-             % "entered homes without a warrant"
    memberchk(Lemma, [enter, search]),
    has(Object, private),
    between(1, 14, Distance),
    Word is Verb + Distance,
    has_any(Word, [wrongful, negation]).
sense(require, Verb, Object, coercion) :-           % "required them to work unpaid"
    people(Object),
    \+ tense(Verb, present),
    complement(Verb, _, Task),
    (   spelt(Task, [work, undergo, perform, surrender])
    ;   infinitive(Task),
        ( sort_of(Object, civic) ; sort_of(Object, monitor) )
    ).
sense(Lemma, _, Object, coercion) :-
    memberchk(Lemma, [demand, solicit, extract, accept, take, request, collect, seek]),
    listed(Object, Item),
    spelt(Item, [bribe, kickback, ransom]).
sense(leave, Verb, Object, violence) :-             % "left a guard dead"
    people(Object),
    between(2, 8, Distance),
    Word is Verb + Distance,
    spelt(Word, [dead, wound, injure]).
sense(hold, Verb, _, prosecution) :-
    between(1, 12, Distance),
    Word is Verb + Distance,
    lemma(Word, accountable).
sense(Lemma, Verb, Object, failure) :-              % "did not observe the law"
    memberchk(Lemma, [observe, follow, apply, honor, honour, meet]),
    negated(Verb),
    listed(Object, Item),
    ( law(Item) ; has_any(Item, [binding, right]) ).
sense(Lemma, _, Object, coercion) :-                % "summoned the editor"
    memberchk(Lemma, [question, summon]),
    members(Object, Members),
    member(Member, Members),
    sort_of(Member, civic).
sense(Lemma, Verb, _, failure) :-                   % "refused to renew their passports"
    memberchk(Lemma, [issue, renew, register, certify, license, admit]),
    chain(Verb, Words),
    member(Word, Words),
    spelt(Word, [refuse, refusal, decline]).
sense(order, Verb, Object, demand) :-               % "ordered them to leave"
    people(Object),
    complement(Verb, _, Task),
    infinitive(Task).
sense(Lemma, _, Object, violence) :-                % "violated the ceasefire"
    memberchk(Lemma, [violate, breach, break]),
    ( Truce = Object ; dep(Object, compound, Truce) ),
    has(Truce, truce).
sense(Lemma, _, Object, failure) :-                 % "ignored the law"
    memberchk(Lemma, [ignore, disregard, flout, circumvent, contravene, violate, breach]),
    members(Object, Members),
    member(Member, Members),
    ( law(Member) ; has(Member, binding) ).
sense(Lemma, Verb, Object, deprivation) :-          % "denied them a permit"
    memberchk(Lemma, [deny, refuse, reject]),
    \+ ( object_act(Verb, Path), last(Path, Good), has(Good, positive) ),
    (   people(Object),
        object(Verb, Other),
        Other \== Object
    ;   dep_in(Object, [compound, nmod], Receiver),
        has(Receiver, party),
        has(Receiver, s)
    ;   has(Object, expression)
    ;   spelt(Object, [request, application]),
        ( Lemma == deny ; dep(Object, compound, Good), has(Good, positive) )
    ;   \+ has_any(Object, [hearsay, thing, kind(_)]),
        phrase_of(Verb, To, Other),
        lemma(To, to),
        people(Other)
    ).

befalls(Lemma, _, Party, coercion) :-               % "children worked in the mines"
    memberchk(Lemma, [work, beg]),
    spelt(Party, [child, boy, girl, minor]).
befalls(die, _, _, violence) :-                     % "48 persons died during the clashes"
    word(Cause),
    has(Cause, noun),
    ( has(Cause, kind(violence)) ; has(Cause, custodial) ).
befalls(Lemma, Verb, Party, deprivation) :-         % "Roma faced barriers to education"
    memberchk(Lemma, [face, encounter, experience, have, report]),
    \+ ( Lemma == report, ( has(Party, name) ; sort_of(Party, monitor) ) ),
    \+ has_any(Party, [authority, provider, offender]),
    dep(Verb, dobj, Object),
    listed(Object, Item),
    spelt(Item, [obstacle, barrier, difficulty]).

befalls(earn, Verb, _, deprivation) :-              % "women earned less than men"
    between(1, 7, Distance),
    Word is Verb + Distance,
    spelt(Word, [less, 'less than', lower]).
befalls(be, Verb, Party, coercion) :-
    has(Party, authority),
    dep(Verb, acomp, First),
    conjunct(First, Quality),
    spelt(Quality, [corrupt, abusive]).
befalls(_, Verb, Party, deprivation) :-             % "Roma could not obtain documents"
    has(Verb, ability),
    \+ has_any(Party, [authority, provider, offender]),
    negated(Verb),
    chain(Verb, Words),
    member(Word, Words),
    spelt(Word, [could, unable, able]).

people(Noun) :-
    (   parties(Noun, _)
    ->  true
    ;   spelt(Noun, [he, him, she, her, them])
    ).

%   Support that is negated is suppression, and so is a prosecution that never comes.

undone(vote(Sign0, Word, Kind0), vote(Sign, Word, Kind)) :-
    (   ( Sign0 =:= 1 ; Kind0 == prosecution ; unpunished(Word) )
    ->  Sign = -1,
        Kind = failure
    ;   Sign = 0,
        Kind = absent
    ).

unpunished(Verb) :-
    has(Verb, verb),
    has(Verb, judicial),
    object(Verb, Object),
    parties(Object, [Party|_]),
    ( sort_of(Party, offender) ; sort_of(Party, authority) ),
    !.

opposed(vote(_, Word, Kind), vote(-1, Word, Kind)).

taken(vote(Sign0, Word, _), vote(Sign, Word, Kind)) :-
    Sign is -Sign0,
    nth0(Index, [sanction, other, concession], Kind),
    Index =:= Sign + 1,
    !.
