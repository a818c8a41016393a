:- module(roles,
          [ verb_roles/5                % +Verb, +Nouns, +Kind, -Actors, -Recipients
          ]).
:- use_module(tree).
:- use_module(accusations).
:- use_module(acts).
:- use_module(addressees).
:- use_module(clauses).
:- use_module(complements).
:- use_module(hardships).
:- use_module(nominals).
:- use_module(nouns).
:- use_module(parties).
:- use_module(recipients).
:- use_module(targets).
:- use_module(verbs).

/** <module> The actors and the recipients of a verb's act

Each is a list of nouns, which is empty where the sentence does not say.
*/

%!  verb_roles(+Verb, +Nouns, +Kind, -Actors, -Recipients) is det.
%
%   Nouns name the act if Verb alone does not, as in "launched an attack".

verb_roles(Verb, Nouns, Kind, Actors, Recipients) :-
    (   undergoes(Verb, Nouns)
    ->  (   agent(Verb, Subject),
            \+ bystander(Verb, Subject),
            \+ ( last(Nouns, Fault), has(Fault, victimless) )
        ->  members(Subject, Recipients)
        ;   Recipients = []
        ),
        (   \+ passive(Verb),
            last(Nouns, Noun),
            \+ ( lemma(Verb, die), has(Noun, custodial) ),
            ( noun_actors(Noun, [by, from, 'at the hands of'], Actors) ; source(Verb, Actors) )
        ->  true
        ;   Actors = []
        )
    ;   verb_actors(Verb, Nouns, Doers),
        best_recipients(Verb, Nouns, Kind, Doers, Others),
        (   ( Shared = Kind ; last(Nouns, Deal), has(Deal, kind(Shared)) ),
            mutual(Verb, Shared, Doers, Others)
        ->  Doers = [First|Recipients],
            Actors = [First]
        ;   Actors-Recipients = Doers-Others
        )
    ).

best_recipients(Verb, Nouns, Kind, Actors, Recipients) :-
    (   recipients(Verb, Nouns, Kind, Found),
        exclude(among(Actors), Found, Others),
        exclude(act_itself(Nouns), Others, [First|More])
    ->  (   memberchk(Kind, [aid, agreement, cooperation, concession, other]),
            where_based(First, Place)
        ->  Recipients = [Place]
        ;   Recipients = [First|More]
        )
    ;   Recipients = []
    ).

act_itself(Nouns, Noun) :-
    memberchk(Noun, Nouns),
    \+ party(Noun).

among(Actors, Noun) :-
    member(Actor, Actors),
    (   Actor == Noun
    ;   has(Noun, country),
        lemma(Noun, Name),
        lemma(Actor, Name)
    ).

%   "Suffered abuse", "remained in detention", "were victims of".

undergoes(Verb, Nouns) :-
    (   passive(Verb)
    ->  has(Verb, undergoing),                      % "abuse endured by migrants"
        \+ spelt(Verb, [receive, obtain, get])
    ;   has_any(Verb, [undergoing, reflexive])
    ->  true
    ;   Nouns == []
    ->  (   spelt(Verb, [disappear, drown, starve, suffocate])
        ->  \+ complement(Verb, dobj, _)
        ;   hardship(Verb, _)
        )
    ;   last(Nouns, Noun),
        has(Noun, reflexive)
    ->  has_any(Verb, [inflicting, staying]),
        \+ spelt(Verb, [impose, cause, lead, enforce])
    ;   lemma(Verb, have)
    ->  last(Nouns, Noun),
        has_any(Noun, [right, expression, state])
    ;   has_any(Verb, [be, staying]),
        last(Nouns, Noun),
        (   has(Noun, state),
            \+ ( spelt(Verb, [engage, continue]), \+ has(Noun, aspect(labour)) ),
            \+ ( up(Noun, pobj, Preposition), has(Preposition, responsible),
                 \+ ( lemma(Preposition, 'involved in'), has(Noun, aspect(labour)) ) ),
            \+ ( subject(Verb, Subject),
                 ( sort_of(Subject, authority) ; sort_of(Subject, offender) ),
                 \+ has(Noun, custodial) )
        ->  true
        ;   dep_in(Verb, [attr, acomp], Word),
            has(Word, undergoing)
        )
    ).

source(Verb, Actors) :-
    ( Head = Verb ; governor(Verb, Head) ),
    oblique(Head, Preposition, Noun),
    spelt(Preposition, [by, from, 'at the hands of']),
    parties(Noun, Actors),
    up(Preposition, _, Above),
    has_any(Above, [verb, kind(_), listing]).

verb_actors(Verb, Nouns, Actors) :-
    (   \+ has_any(Verb, [kind(_), taking]),
        last(Nouns, Noun),
        harm(Noun),
        ( passive(Verb) -> Prepositions = [by, from] ; Prepositions = [by] ),
        noun_actors(Noun, Prepositions, Own),
        \+ ( has(Verb, inflicting), agent(Verb, Doer),     % "Chad launched a military assault"
             ( Own = [First|_], First < Noun ; dep(Noun, poss, _) ), named(Doer, _) )
    ->  Actors = Own
    ;   agent(Verb, Agent),
        \+ ( has_any(Verb, [personal, causing]), has(Verb, negative),
             \+ ( object(Verb, Object),             % most likely a passive, misread
                  \+ ( has(Verb, judicial), has_any(Object, [measure, hearsay, thing]),
                       \+ named(Object, _) ) ),
             \+ sort_of(Agent, authority), \+ sort_of(Agent, offender) ),
        \+ bystander(Verb, Agent),
        \+ shortage(Agent)
    ->  members(Agent, Members),
        (   Members = [Means],                      % "airstrikes by the army killed"
            \+ party(Means),
            has_any(Means, [kind(violence), kind(coercion), weapon]),
            noun_actors(Means, [by], Behind)
        ->  Actors = Behind
        ;   Members = [Talks],                      % "talks between Chad and Mali failed"
            \+ party(Talks),
            phrase_of(Talks, Between, Side),
            lemma(Between, between),
            named(Side, Sides)
        ->  Actors = Sides
        ;   Actors = Members
        )
    ;   Actors = []
    ).

%   What "the insufficient number of inspectors" does, the inspectors do not.

shortage(Noun) :-
    lemma(Noun, number),
    dep(Noun, amod, Few),
    has(Few, lacking).

%   Those who report a harm are often the nearest subject to it, but seldom its own.

bystander(Verb, Agent) :-
    \+ passive(Verb),
    \+ dep(Verb, nsubj, _),
    up(Verb, Label, _),
    memberchk(Label, [advcl, acl, pcomp]),
    \+ accused(Verb, _),
    (   sort_of(Agent, monitor),
        has_any(Verb, [kind(violence), kind(coercion), staying])
    ;   sort_of(Agent, civic),
        has_any(Verb, [kind(violence), kind(coercion)])
    ),
    \+ sort_of(Agent, authority),
    \+ sort_of(Agent, offender).

mutual(Verb, Kind, [_, _|_], Others) :-             % "A and B signed a treaty"
    memberchk(Kind, [agreement, consultation, cooperation]),
    \+ ( oblique(Verb, With, _), lemma(With, with) ),
    \+ has(Verb, kind(praise)),
    (   \+ ( member(Other, Others), named(Other, _), \+ own(Other) )
    ->  true
    ;   \+ ( object(Verb, Object), named(Object, _) ),
        \+ ( Kind == agreement, has_any(Verb, [taking, kind(concession), kind(aid)]) )
    ).
