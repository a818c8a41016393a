:- module(valence,
          [ cues/2,                     % +Clause, -Cues
            judgment/2,                 % +Cues, -Judgment
            noun_cue/2,                 % +Noun, -Word
            main_verb/2,                % +Clause, -Word
            verbal/1                    % +Word
          ]).
:- use_module(phrases).

/** <module> Support or suppress, by positive and negative valence

The cues of a clause are its verbs and the nouns that name its act. Each counts as positive or
negative once the words before it have turned it (equation 4 of the Relational Tsetlin Machine
paper), and the larger count gives the relation (equation 5).
*/

main_verb(Clause, Verb) :-
    but_adverbs(Clause.verbs, Verbs),
    last(Verbs, Verb).

%!  verbal(+Word) is semidet.
%
%   True when Word is an act of speech about its object, which then adds no valence.

verbal(Word) :-
    has(Word, kind(Kind)),
    memberchk(Kind, [criticism, demand, prosecution, protest, threat, consultation]).

%!  cues(+Clause, -Cues) is det.

cues(Clause, Cues) :-
    (   (   member(n(_, [No|_], _), Clause.subject)     % "no one was arrested"
        ;   Clause.rest = [np(n(_, [No|_], _))|_]
        ),
        has(No, negation)
    ->  Nobody = [No]
    ;   Nobody = []
    ),
    (   (   Clause.link = gerund(w(Lemma, _, _, _))
        ;   Clause.link == coordinate,
            Nobody == [],
            member(link(w(Lemma, _, _, _)), Clause.fronted)
        ),
        memberchk(Lemma, [without, 'instead of', 'rather than', nor])
    ->  Without = [w(Lemma, [negation], 0, 0)]
    ;   Without = []
    ),
    main_verb(Clause, Verb),
    noun_cues(Verb, Clause.rest, Nouns),
    (   append(Before, [Denial|Denied], Clause.verbs),  % "denied killing them"
        has(Denial, denying),
        any(Denied, verb)
    ->  append(Before, Denied, Verbs)
    ;   Verbs = Clause.verbs
    ),
    findall(Word,                                       % "held him without charge"
            ( Clause.rest = [np(_)|_], member(Word, Clause.adverbs), has(Word, kind(_)) ),
            Manner),
    append([Nobody, Without, Verbs, Nouns, Manner], Words),
    include(is_cue, Words, Cues).

is_cue(Word) :-
    member(Class, [positive, negative, negation, failure, taking, kind(_)]),
    has(Word, Class),
    !.

noun_cues(Verb, Rest, Cues) :-
    (   member(Class, [light, giving, taking, undergoing]),
        has(Verb, Class)
    ->  object_cues(Rest, Found),
        (   any(Found, kind(_))
        ->  Cues = Found
        ;   (   has(Verb, undergoing)
            ->  oblique_cues(Rest, [in, of, from, under, 'due to', 'as a result of'], More)
            ;   oblique_cues(Rest, [in, to, on, into, for, under, as, with], More)
            ),
            append(Found, More, Cues)
        )
    ;   lemma(Verb, find),                              % "found him guilty of theft"
        member(pp(Word, _), Rest),
        has(Word, kind(_))
    ->  Cues = [Word]
    ;   has(Verb, be)
    ->  oblique_cues(Rest, [on, 'responsible for', 'guilty of'], Cues)
    ;   has(Verb, kind(_)),
        ( \+ verbal(Verb) ; has(Verb, prohibition) )
    ->  object_cues(Rest, Found),
        exclude(grievance, Found, Cues)
    ;   Cues = []
    ).

grievance(Word) :-
    has(Word, negative),
    verbal(Word).

object_cues([np(First)|Rest], Cues) :-
    !,
    findall(Cue,
            (   chain_cue(First, Cue)
            ;   conjuncts(First, Rest, _, [np(Second)|_]),
                (   Second = n(_, [Cue|_], _),          % "gave them no food"
                    has(Cue, negation)
                ;   chain_cue(Second, Cue)
                )
            ),
            Cues).
object_cues(_, []).

oblique_cues(Rest, Prepositions, Cues) :-
    (   append(Before, [pp(Word, Noun)|_], Rest),
        \+ memberchk(link(_), Before),
        lemma(Word, Preposition),
        memberchk(Preposition, Prepositions),
        \+ ( Noun = n(_, [No|_], _), has(No, negation) ),
        findall(Cue, chain_cue(Noun, Cue), [First|More])
    ->  Cues = [First|More]
    ;   Cues = []
    ).

chain_cue(Noun, Cue) :-
    noun_cue(Noun, Cue).
chain_cue(n(Owner, Words, Of), Cue) :-
    \+ heads(n(Owner, Words, Of), hearsay),
    chain_cue(Of, Cue).

%!  noun_cue(+Noun, -Word) is semidet.
%
%   Word makes Noun an act or a right: "attack", or "aid" in "aid package".

noun_cue(n(_, Words, _), Cue) :-
    reverse(Words, [Head|Before]),
    (   has(Head, noun),
        is_cue(Head)
    ->  Cue = Head
    ;   once(( has(Head, measure) ; has(Head, thing) ; has(Head, period) )),
        Before = [Cue|_],
        has(Cue, kind(_))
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

turn(Word, Later, Votes) :-
    has(Word, negation),
    maplist(negated, Later, Votes).
turn(Word, Later, [vote(-1, Word, Kind)]) :-
    has(Word, failure),
    \+ ( member(vote(_, Act, _), Later), \+ ( has(Act, noun), verbal(Act) ) ),
    (   has(Word, kind(Kind))
    ->  true
    ;   Kind = failure
    ).
turn(Word, Later, Votes) :-
    has(Word, failure),
    maplist(negated, Later, Votes).
turn(Word, [vote(-1, Harm, _)|_], [vote(1, Word, protection), vote(1, Harm, protection)]) :-
    has(Word, prohibition),
    has(Harm, noun),
    \+ verbal(Harm).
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

%   Support that is negated is suppression, and so is a prosecution that never comes.

negated(vote(Sign0, Word, Kind0), vote(Sign, Word, Kind)) :-
    (   ( Sign0 =:= 1 ; Kind0 == prosecution )
    ->  Sign = -1,
        Kind = failure
    ;   Sign = 0,
        Kind = absent
    ).

opposed(vote(_, Word, Kind), vote(-1, Word, Kind)).

taken(vote(Sign0, Word, _), vote(Sign, Word, Kind)) :-
    Sign is -Sign0,
    nth0(Index, [sanction, other, concession], Kind),
    Index =:= Sign + 1,
    !.
