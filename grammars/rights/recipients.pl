:- module(recipients,
          [ recipients/4                % +Verb, +Nouns, +Kind, -Found
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(addressees).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nominals).
:- use_module(nouns).
:- use_module(parties).
:- use_module(senses).
:- use_module(targets).
:- use_module(verbs).

/** <module> The recipients of a verb's act */

%   The candidates, best first.

recipients(Verb, Nouns, _, Found) :-                % "sent troops to Chad"
    has_any(Verb, [moving, giving]),
    \+ sense(Verb, _),
    \+ ( last(Nouns, Noun), has(Noun, custodial) ),
    \+ ( object(Verb, First), object(Verb, Second), First \== Second ),
    (   has(Verb, kind(cooperation)),
        target(Verb, [with], named, Found)
    ;   target(Verb, [to, against, into], named, Found)
    ;   \+ ( has(Verb, ditransitive), object(Verb, Given), has(Given, body) ),
        far_target(Verb, [to, against, into], Found)
    ;   target(Verb, [from], named, Found)
    ).
recipients(Verb, Nouns, Kind, Found) :-
    object(Verb, Object),
    (   has(Verb, ditransitive),                    % "denied Ali access", read as one noun
        \+ party(Object),
        dep_in(Object, [compound, nmod], Receiver),
        ( has(Receiver, s) ; has(Receiver, name), memberchk(Object, Nouns) ),
        parties(Receiver, Found)
    ->  true
    ;   memberchk(Object, Nouns)
    ->  ( has(Verb, personal) ; has(Object, party), has(Verb, kind(concession)) ),
        parties(Object, Found)
    ;   has(Verb, personal),
        named(Object, _)
    ->  members(Object, Members),
        exclude(no_person, Members, Found)
    ;   named(Object, Found)
    ->  \+ ( \+ forceful(Kind), own(Object) ),
        \+ ( lemma(Verb, use), target(Verb, [against], named, _) ),
        \+ ( Kind == consultation, place(Object), target(Verb, [with], named, _) ),
        \+ ( has(Verb, light), \+ forceful(Kind), target(Verb, [to, with, against], named, _) )
    ;   has(Verb, personal),
        \+ has_any(Object, [thing, law, kind(_)]),
        Kind \== failure,
        members(Object, Found)
    ).
recipients(Verb, Nouns, Kind, Found) :-
    (   forceful(Kind)
    ->  (   harmed(Verb, Nouns, Kind, Found)
        ;   Kind == failure,                        % "will not end the strike until the state pays"
            tense(Verb, modal),
            addressed(Verb, Nouns, rejection, Found)
        )
    ;   Kind == threat,
        harmed(Verb, Nouns, violence, Found),
        member(Noun, Found),
        named(Noun, _)
    ;   addressed(Verb, Nouns, Kind, Found)
    ).

no_person(Noun) :-
    \+ named(Noun, _),
    ( has_any(Noun, [thing, law, kind(_), expression, measure]) ; \+ has(Noun, s) ).

forceful(Kind) :-
    memberchk(Kind, [violence, coercion, failure, deprivation, attempt, absent]).

%   Where force is used, the place or the weapon is never taken for the recipient.

harmed(_, Nouns, _, Found) :-
    last(Nouns, Noun),
    (   harm(Noun)
    ->  noun_recipients(Noun, Found)
    ;   owners(Noun, Found)
    ;   has(Noun, kind(demand)),                    % "denied requests by unions"
        author(Noun, Found)
    ).
harmed(Verb, _, _, Found) :-                        % "extorted money from drivers"
    has(Verb, extracting),
    target(Verb, [from], parties, Found).
harmed(Verb, _, _, Found) :-                        % "restricted travel for activists"
    object(Verb, Object),
    has(Object, expression),
    target(Verb, [for], parties, Found).
harmed(Verb, _, _, Found) :-
    clause_subject(Verb, Found).
harmed(Verb, _, _, Found) :-                        % "held 15 peacefully marching activists"
    ( has(Verb, personal) ; dep(Verb, advmod, Manner), has(Manner, forcible) ),
    \+ passive(Verb),
    Count is Verb + 1,
    has(Count, number),
    Last is Verb + 8,
    once(( between(Count, Last, Noun),
           ( has_any(Noun, [preposition, of, comma, stop]) ; has(Noun, party), has(Noun, s) )
         )),
    parties(Noun, Found).
harmed(Verb, _, _, Found) :-                        % "stopped drivers to extort money"
    has(Verb, extracting),
    infinitive(Verb),
    governing_verb(Verb, Earlier),
    \+ has(Earlier, directing),
    object(Earlier, Object),
    parties(Object, Found),
    maplist(powerless, Found).
harmed(Verb, Nouns, Kind, Found) :-
    (   Kind \== failure,
        concrete_object(Verb, Nouns, Object)
    ->  members(Object, Found)
    ;   has_any(Verb, [mutual, depriving, kind(consultation), kind(cooperation)]),
        \+ sense(Verb, coercion),
        target(Verb, [with], named, Found)
    ;   Kind == violence,
        ( target(Verb, [at], parties, Found) ; target(Verb, [against, on, upon], members, Found) )
    ;   target(Verb, [against, on, upon, at, toward, towards, into, to, for, from, of], named,
               Found)
    ).
harmed(Verb, Nouns, failure, Found) :-              % "refused to lift the ban on ships"
    last(Nouns, Noun),
    has(Noun, aimed),
    target(Verb, [on, against], members, Found).
harmed(Verb, Nouns, _, Found) :-                    % "imposed a curfew in Kashmir"
    once(( ( member(Noun, Nouns) ; object(Verb, Noun) ), has(Noun, territorial) )),
    (   target(Verb, [in, across, throughout, along], named, Found)
    ;   far_name(Verb, Found)
    ).
harmed(Verb, _, Kind, Found) :-
    (   Kind \== failure,
        (   purpose(Verb, Purpose)                  % "used tear gas to disperse the crowd"
        ;   complement(Verb, advcl, Purpose),       % "carried out a raid, killing two men"
            has(Purpose, ing),
            has(Purpose, kind(violence))
        ),
        object(Purpose, Object),
        named(Object, Found)
    ;   target(Verb, [against, on, upon, toward, towards], members, Found)
    ).
harmed(Verb, Nouns, Kind, Found) :-
    object(Verb, Object),
    \+ memberchk(Object, Nouns),
    \+ has(Object, weapon),
    \+ ( Nouns \== [], listed(Object, Item), noun_cue(Item, _) ),
    \+ ( Kind == failure, has_any(Object, [law, binding]) ),
    members(Object, Found).

concrete_object(Verb, Nouns, Object) :-
    has(Verb, kind(_)),
    \+ has(Verb, giving),
    object(Verb, Object),
    \+ memberchk(Object, Nouns),
    \+ has_any(Object, [law, weapon, kind(_), right, needed]),
    \+ ( content(Object, Inner), noun_cue(Inner, _) ).
