:- module(valence,
          [ cues/3,                     % +Verb, -Nouns, -Cues
            judgment/2                  % +Cues, -Judgment
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(hardships).
:- use_module(nouns).
:- use_module(parties).
:- use_module(senses).
:- use_module(verbs).

/** <module> Support or suppress, by positive and negative valence

The cues of a clause are its verbs and the nouns that name its act. Each counts as positive or
negative once the words before it have turned it (equation 4 of the Relational Tsetlin Machine
paper), and the larger count gives the relation (equation 5). A tie is neutral.

    failed to protect them, withheld aid from them    suppress
    lifted the ban on them, prohibited torture        support
    did not torture them                              neutral, and denied
    denied torturing them                             suppress, and denied
    upheld their detention                            neutral
*/

%!  cues(+Verb, -Nouns, -Cues) is multi.
%
%   Cues are the words that count for one act of Verb, and Nouns are the heads of the phrases that
%   name it. "Committed murder and torture" is two acts.

cues(Verb, Nouns, Cues) :-
    chain(Verb, Chain),
    exclude(beside_act(Verb), Chain, Verbs),
    findall(No, nobody(Verb, Verbs, No), Nobody),
    findall(Path, named_act(Verb, Path), Paths),
    (   (   Paths == []
        ;   \+ has(Verb, negative),                 % "used children in support roles"
            \+ include(harmful, Paths, [_|_]),
            sense(Verb, coercion)
        ;   worse_off(Verb),                        % "received lower wages than men"
            \+ has(Verb, negative),
            \+ include(harmful, Paths, [_|_])
        )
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
    ->  \+ ( lemma(Word, give), dep(Word, dobj, Told), has(Told, hearsay), \+ negated(Word) )
    ;   Nouns-Manner == []-[],
        sense(Word, _)
    ).

manner(Verb, Word) :-
    near(Verb, 12, Word),
    has(Word, wrongful),
    has(Word, kind(_)),
    governing_verb(Word, Verb).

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
    \+ spelt(Act, [tolerate, condone, overlook, exceed]),
    \+ ( has(Word, negation), governor(Act, Refuse), has(Refuse, failure), Word < Refuse ),
    (   Kind == failure,
        sense(Act, failure)
    ;   deprived(Act)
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
    ( has_any(Word, [prohibition, kind(protection)]) ; spelt(Word, [limit, curb]) ),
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
