:- module(events,
          [ events/2                    % +Clauses, -Events
          ]).
:- use_module(phrases).
:- use_module(parties, [after/3, party/2, recipients/4, someone/1]).
:- use_module(stance, [noun_stance/4, stance/3]).
:- use_module(valence, [cues/2, judgment/2, main_verb/2, noun_cue/2]).

/** <module> Relation extraction: the events that the clauses of a sentence tell

An event comes from a verb ("police beat them") or from a noun ("the beating of them by police").
*/

%!  events(+Clauses, -Events) is det.
%
%   Events are dicts. Those of main clauses come first.

events(Clauses, Events) :-
    findall(Rank-Event,
            ( append(_, [Clause|Later], Clauses),
              cues(Clause, Cues),
              (   verb_event(Clause, Cues, Later, Clauses, Found),
                  rank(Clause, Found, Rank)
              ;   noun_event(Clause, Cues, Clauses, Found),
                  Rank = 3
              ),
              cancel(Found, Event)
            ),
            Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, Events).

%   An act that did not happen has no valence.

cancel(Found, Event) :-
    (   Found.stance == negated
    ->  Found.judgment = judgment(_, _, _, Acts),
        findall(Word-absent, member(Word-_, Acts), Absent),
        Event = Found.put(_{stance:denied, judgment:judgment(neutral, 0, 0, Absent)})
    ;   Event = Found
    ).

rank(Clause, Event, Rank) :-
    (   Event.judgment = judgment(_, _, _, [])
    ->  Rank = 4
    ;   aside(Clause)
    ->  Rank = 2
    ;   Rank = 1
    ).

aside(Clause) :-
    (   memberchk(Clause.link, [describes(_, _), relative(_, _, _), under(_, _)])
    ->  true
    ;   memberchk(Clause.link, [coordinate, infinitive, gerund(_), reported(_)]),
        Clause.parent \== none,
        aside(Clause.parent)
    ).

verb_event(Clause, Cues, Later, Clauses, Event) :-
    main_verb(Clause, Verb),
    judgment(Cues, Judgment),
    Judgment = judgment(_, _, _, Acts),
    (   Acts == []
    ->  parties(Clause, Verb, [], [], Actors, Recipients),
        has(Verb, verb),
        \+ has(Verb, saying),
        \+ has(Verb, presence),
        \+ aside(Clause),
        \+ memberchk(Clause.link, [infinitive, gerund(_)]),
        Actors \== [],
        Recipients \== []
    ;   \+ ( has(Verb, denying), Clause.rest == [], Later = [Next|_], Next.link = reported(_) ),
        parties(Clause, Verb, Acts, Later, Actors, Recipients),
        Actors-Recipients \== []-[]
    ),
    (   Acts = [_-absent|_]
    ->  Stance = negated
    ;   stance(Clause, Clauses, Stance)
    ),
    findall(Word,
            ( member(Phrase, Clause.rest),
              noun_in(Phrase, n(_, Own, _)),
              member(Cue, Cues),
              memberchk(Cue, Own),
              member(Word, Own)
            ),
            Modifiers),
    append([Cues, Clause.verbs, Clause.adverbs, Modifiers], Words),
    times(Clause, Times),
    Event = event{judgment:Judgment, actors:Actors, recipients:Recipients, stance:Stance,
                  verb:Verb, cues:Cues, words:Words, times:Times}.

parties(Clause, Verb, Acts, _, Actors, Recipients) :-   % "suffered abuse by guards"
    has(Verb, undergoing),
    Acts \== [],
    Clause.voice == active,
    !,
    Recipients = Clause.subject,
    (   after([by, from, 'at the hands of'], Clause.rest, Actors)
    ->  true
    ;   Actors = []
    ).
parties(Clause, Verb, Acts, Later, Actors, Recipients) :-
    (   Clause.subject = [First, Second|More],          % "A and B signed a treaty"
        Acts = [Word-_|_],
        has(Word, kind(Kind)),
        memberchk(Kind, [agreement, consultation, cooperation]),
        ( Acts = [_] ; \+ any(Clause.verbs, taking) ),
        \+ after([with], Clause.rest, _),
        \+ ( Clause.rest = [np(Object)|_], someone(Object) )
    ->  Actors = [First],
        Recipients = [Second|More]
    ;   Actors = Clause.subject,
        recipients(Verb, Clause.rest, Later, Own),
        (   Clause.link == infinitive,                  % "called him to apologise"
            (   \+ ( Own = [Noun|_], someone(Noun) )
            ;   Acts = [_-Purpose|_],
                memberchk(Purpose, [consultation, praise])
            ),
            main_verb(Clause.parent, Earlier),
            \+ has(Earlier, kind(_)),
            \+ has(Earlier, directing),
            recipients(Earlier, Clause.parent.rest, [], Recipients),
            Recipients = [Noun|_],
            someone(Noun)
        ->  true
        ;   Recipients = Own
        )
    ).

%   The words that date a clause: its own, or those of the clause that it continues.

times(Clause, Times) :-
    append(Clause.verbs, Clause.adverbs, Own),
    (   \+ any(Own, year),
        memberchk(Clause.link, [coordinate, infinitive, gerund(_), resumes(_)])
    ->  times(Clause.parent, Times)
    ;   Times = Own
    ).

%   A noun that names a harm, and that the verb has not used up.

noun_event(Clause, Cues, Clauses, Event) :-
    (   Phrases = Clause.fronted
    ;   Phrases = Clause.rest,
        \+ ( Clause.voice == passive, Clause.link == coordinate )
    ),
    append(Before, [Phrase|After], Phrases),
    noun_in(Phrase, Outer),
    inner(Outer, Noun, Above),
    noun_cue(Noun, Cue),
    harm(Cue),
    \+ memberchk(Cue, Cues),
    noun_parties(Noun, After, Actors, Recipients),
    main_verb(Clause, Verb),
    (   Actors-Recipients == []-[]
    ->  once(( member(Class, [be, presence, saying, blaming]), has(Verb, Class) )),
        Phrase \= pp(_, _)
    ;   true
    ),
    findall(Word, ( member(np(n(_, Own, _)), Before), any(Own, hearsay), member(Word, Own) ), Lead),
    append(Lead, Above, Words),
    noun_stance(Words, Clause, Clauses, Stance),
    judgment([Cue], Judgment),
    times(Clause, Times),
    (   has(Verb, kind(_))
    ->  Judging = Words
    ;   append(Clause.verbs, Words, Judging)
    ),
    Event = event{judgment:Judgment, actors:Actors, recipients:Recipients, stance:Stance,
                  verb:Cue, cues:[Cue], words:Judging, times:Times}.

harm(Word) :-
    has(Word, kind(Kind)),
    memberchk(Kind, [violence, coercion]),
    \+ has(Word, party).

%   Noun is Outer or follows an "of" in it. Words are those from the start of Outer to its head.

inner(n(Owner, Words, Of), n(Owner, Words, Of), Words).
inner(n(_, Own, Of), Noun, Words) :-
    Of \== none,
    inner(Of, Noun, Below),
    append(Own, Below, Words).

noun_parties(n(Owner, _, Of), After0, Actors, Recipients) :-
    near(After0, After),
    (   Of \== none,
        party(Of, _)
    ->  conjuncts(Of, After, Nouns, _),
        convlist(party, Nouns, Recipients)
    ;   after([against, on], After, Recipients)
    ->  true
    ;   Recipients = []
    ),
    (   after([by, 'at the hands of'], After, Actors)
    ->  true
    ;   Owner \== none,
        Recipients \== [],
        \+ heads(Owner, weekday)
    ->  Actors = [Owner]
    ;   Actors = []
    ).

%   The phrases that go with a noun: those up to the first break that does not continue a list.

near(Phrases, Near) :-
    (   append(Near, [link(_), np(Noun)|_], Phrases),
        (   memberchk(pp(_, _), Near),
            noun_cue(Noun, _)
        )
    ->  true
    ;   Near = Phrases
    ).
