:- module(roles,
          [ verb_roles/5                % +Verb, +Nouns, +Kind, -Actors, -Recipients
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(nominals).
:- use_module(parties).
:- use_module(senses).
:- use_module(stance, [accused/2]).

/** <module> The actors and the recipients of a verb's act

Each is a list of nouns, which is empty where the sentence does not say.
*/

%!  verb_roles(+Verb, +Nouns, +Kind, -Actors, -Recipients) is det.
%
%   Nouns name the act if Verb alone does not, as in "launched an attack".

verb_roles(Verb, Nouns, Kind, Actors, Recipients) :-
    (   undergoes(Verb, Nouns)
    ->  (   subject(Verb, Subject),
            \+ bystander(Verb, Subject)
        ->  members(Subject, Recipients)
        ;   Recipients = []
        ),
        (   last(Nouns, Noun),
            ( noun_actors(Noun, [by, from, 'at the hands of'], Actors) ; source(Verb, Actors) )
        ->  true
        ;   Actors = []
        )
    ;   verb_actors(Verb, Nouns, Doers),
        (   ( Shared = Kind ; last(Nouns, Deal), has(Deal, kind(Shared)) ),
            mutual(Verb, Shared, Doers)
        ->  Doers = [First|Recipients],
            Actors = [First]
        ;   Actors = Doers,
            (   recipients(Verb, Nouns, Kind, Found),
                exclude(among(Actors), Found, Others),
                exclude(act_itself(Nouns), Others, Recipients),
                Recipients \== []
            ->  true
            ;   Recipients = []
            )
        )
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
    \+ passive(Verb),
    (   has(Verb, undergoing)
    ->  true
    ;   has(Verb, befalling),
        Nouns == []
    ->  ( lemma(Verb, disappear) -> \+ dep(Verb, dobj, _) ; sense(Verb, _), \+ has(Verb, be) ),
        \+ sense(Verb, failure)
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
    ( has(Above, verb) ; has(Above, kind(_)) ).

verb_actors(Verb, Nouns, Actors) :-
    (   \+ has_any(Verb, [kind(_), taking]),
        last(Nouns, Noun),
        harm(Noun),
        noun_actors(Noun, [by], Own)
    ->  Actors = Own
    ;   agent(Verb, Agent),
        \+ ( has_any(Verb, [personal, causing]), has(Verb, negative),
             \+ object(Verb, _),                    % most likely a passive, misread
             \+ sort_of(Agent, authority), \+ sort_of(Agent, offender) ),
        \+ bystander(Verb, Agent)
    ->  members(Agent, Members),
        (   Members = [Means],                      % "airstrikes by the army killed"
            \+ party(Means),
            has_any(Means, [kind(violence), kind(coercion), weapon]),
            noun_actors(Means, [by], Behind)
        ->  Actors = Behind
        ;   Actors = Members
        )
    ;   Actors = []
    ).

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

mutual(Verb, Kind, [_, _|_]) :-                     % "A and B signed a treaty"
    memberchk(Kind, [agreement, consultation, cooperation]),
    \+ ( oblique(Verb, With, _), lemma(With, with) ),
    \+ ( object(Verb, Object), named(Object, _) ),
    \+ ( Kind == agreement, has_any(Verb, [taking, kind(concession), kind(aid)]) ).

%   The candidates, best first.

recipients(Verb, _, _, Found) :-                    % "sent troops to Chad"
    has_any(Verb, [moving, giving]),
    \+ sense(Verb, coercion),
    \+ ( object(Verb, First), object(Verb, Second), First \== Second ),
    member(Prepositions, [[with], [to, against, into], [from]]),
    \+ ( Prepositions == [with], \+ has(Verb, kind(cooperation)) ),
    target(Verb, Prepositions, named, Found).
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
    ;   named(Object, Found)
    ->  \+ ( has(Verb, light), \+ forceful(Kind), target(Verb, [to, with, against], named, _) )
    ;   has(Verb, personal),
        \+ has_any(Object, [thing, law, kind(_)]),
        Kind \== failure,
        members(Object, Found)
    ).
recipients(Verb, Nouns, Kind, Found) :-
    (   forceful(Kind)
    ->  harmed(Verb, Nouns, Kind, Found)
    ;   Kind == threat,
        harmed(Verb, Nouns, violence, Found),
        member(Noun, Found),
        named(Noun, _)
    ;   addressed(Verb, Nouns, Kind, Found)
    ).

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
harmed(Verb, Nouns, Kind, Found) :-
    (   Kind \== failure,
        concrete_object(Verb, Nouns, Object)
    ->  members(Object, Found)
    ;   has_any(Verb, [mutual, depriving, kind(consultation), kind(cooperation)]),
        target(Verb, [with], named, Found)
    ;   Kind == violence,
        target(Verb, [against, on, upon], members, Found)
    ;   target(Verb, [against, on, upon, at, toward, towards, into, to, for, from, of], named,
               Found)
    ).
harmed(Verb, Nouns, failure, Found) :-              % "refused to lift the ban on ships"
    last(Nouns, Noun),
    has(Noun, aimed),
    target(Verb, [on, against], members, Found).
harmed(Verb, Nouns, _, Found) :-                    % "imposed a curfew in Kashmir"
    once(( ( member(Noun, Nouns) ; object(Verb, Noun) ), has(Noun, territorial) )),
    target(Verb, [in, across, throughout, along], named, Found).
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
    \+ has_any(Object, [law, weapon, kind(_), right]),
    \+ ( content(Object, Inner), noun_cue(Inner, _) ).

%   Words and deals are directed at a party where the clause has one, or else at their matter or
%   their place: "condemned the attack", "keeps the peace in Mali".

addressed(Verb, _, _, Found) :-
    clause_subject(Verb, Found).
addressed(_, Nouns, _, Found) :-                    % "dropped the demand that they register"
    last(Nouns, Noun),
    dep(Noun, acl, Clause),
    own_subject(Clause, Subject),
    named(Subject, Found).
addressed(Verb, Nouns, Kind, Found) :-
    memberchk(Kind, [criticism, rejection, prosecution, praise, protest]),
    (   last(Nouns, Noun),
        has(Noun, kind(Kind))
    ->  once(( member(Wanted, [[against], [into, of, on, for, over, about, to, with, at]]),
               oblique(Verb, Preposition, Matter),
               spelt(Preposition, Wanted)
             ))
    ;   Nouns == [],
        object(Verb, Matter)
    ),
    (   has_any(Matter, [thing, hearsay, kind(protest)]),
        Kind \== rejection,
        author(Matter, Author)
    ->  Found = Author
    ;   members(Matter, Found)
    ).
addressed(Verb, _, demand, Found) :-                % "demanded the withdrawal of the troops"
    object(Verb, Object),
    author(Object, Found).
addressed(Verb, _, Kind, Found) :-
    memberchk(Kind, [consultation, agreement, cooperation]),
    target(Verb, [with, between], named, Found).
addressed(Verb, _, Kind, Found) :-                  % "sent experts to Iran to investigate"
    infinitive(Verb),
    governing_verb(Verb, Earlier),
    \+ has_any(Earlier, [kind(_), directing]),
    (   target(Earlier, [to, into, with], named, Found)
    ;   Kind == consultation,
        object(Earlier, Object),
        named(Object, Found)
    ).
addressed(Verb, Nouns, Kind, Found) :-
    \+ memberchk(Kind, [consultation, agreement, cooperation]),
    last(Nouns, Noun),
    (   has_any(Verb, [kind(_), taking])
    ->  owners(Noun, Found)
    ;   Kind == concession,
        phrase_of(Noun, Of, Inner),
        lemma(Of, of),
        parties(Inner, Found)
    ).
addressed(Verb, _, _, Found) :-                     % "defended Chad's decision"
    has(Verb, kind(_)),
    object(Verb, Object),
    has(Object, thing),
    dep(Object, poss, Owner),
    named(Owner, Found).
addressed(Verb, _, _, Found) :-
    (   Prepositions = [against, with, to, on, upon, for, from, toward, towards, into]
    ;   Prepositions = [of, by, between]
    ),
    target(Verb, Prepositions, named, Found).
addressed(Verb, Nouns, _, Found) :-                 % "lifted the ban on foreign ships"
    last(Nouns, Noun),
    has(Noun, negative),
    target(Verb, [on, against, of], members, Found).
addressed(Verb, _, _, Found) :-
    purpose(Verb, Purpose),
    (   object(Purpose, Object),
        named(Object, Found)
    ;   target(Purpose, [against, with, to, for, from], named, Found)
    ).
addressed(Verb, _, _, Found) :-
    object(Verb, Object),
    author(Object, Found).
addressed(Verb, _, _, Found) :-
    target(Verb, [in, at, across, near, inside, along, outside], named, Found).
addressed(Verb, _, _, Found) :-
    oblique(Verb, _, Noun),
    author(Noun, Found).
addressed(Verb, _, _, Found) :-
    last_word_of(Verb, Last),
    between(Verb, Last, Noun),
    has_any(Noun, [name, country]),
    named(Noun, _),
    modified(Noun, Head),
    members(Head, Found).
addressed(Verb, _, _, Found) :-
    target(Verb, [against, on, upon, toward, towards, to, with], members, Found).
addressed(Verb, Nouns, _, Found) :-
    object(Verb, Object),
    \+ memberchk(Object, Nouns),
    members(Object, Found).
addressed(Verb, _, Kind, Found) :-                  % "workers in Peru went on strike"
    memberchk(Kind, [aid, agreement, concession, consultation, cooperation, protest, mobilisation]),
    (   governor(Verb, Governor),
        target(Governor, [with, to, in], named, Found)
    ;   subject(Verb, Subject),
        target(Subject, [in, at], named, Found)
    ).

modified(Word, Head) :-
    (   up(Word, Label, Next),
        memberchk(Label, [compound, amod, nmod, poss])
    ->  modified(Next, Head)
    ;   Head = Word
    ).

last_word_of(Head, Last) :-
    (   aggregate_all(max(Word), ( dep(Head, _, Word), Word > Head ), Next)
    ->  last_word_of(Next, Last)
    ;   Last = Head
    ).

author(Noun, Found) :-
    (   dep(Noun, poss, Author),
        \+ has(Author, determiner)
    ;   phrase_of(Noun, Preposition, Author),
        spelt(Preposition, [by, from, of])
    ),
    named(Author, Found).

clause_subject(Verb, Found) :-                      % "demanded that he resign"
    has_any(Verb, [kind(demand), kind(concession), kind(coercion), saying]),
    complement(Verb, ccomp, Clause),
    own_subject(Clause, Subject),
    named(Subject, Found).

purpose(Verb, Purpose) :-
    (   complement(Verb, Label, Purpose)
    ;   complement(Verb, dobj, Object),
        dep(Object, Label, Purpose)
    ),
    memberchk(Label, [xcomp, advcl, acl, relcl]),
    infinitive(Purpose).

target(Head, Prepositions, Test, Found) :-
    (   memberchk(against, Prepositions),
        Wanted = [against]
    ;   Wanted = Prepositions
    ),
    oblique(Head, Preposition, Noun),
    spelt(Preposition, Wanted),
    \+ ( lemma(Preposition, by), passive(Head) ),
    \+ ( lemma(Preposition, at), place(Noun), \+ memberchk(in, Prepositions) ),
    \+ ( lemma(Preposition, to), Before is Preposition - 1, lemma(Before, access),
         \+ has(Head, giving), \+ ( spelt(Head, [deny, refuse]), \+ passive(Head),
                                     \+ ( object(Head, Other), party(Other) ),
                                     sort_of(Noun, monitor) ) ),
    \+ agent_phrase(Preposition),
    call(Test, Noun, Found),
    Found \== [].

%   Preposition lies within "by ...", so what follows it is part of the actor.

agent_phrase(Preposition) :-
    \+ spelt(Preposition, [against, on, toward, towards]),
    up(Preposition, prep, Noun),
    first_conjunct(Noun, First),
    up(First, pobj, Outer),
    ( spelt(Outer, [by, 'at the hands of']) -> true ; agent_phrase(Outer) ).
