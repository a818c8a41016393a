:- module(addressees,
          [ addressed/4,                % +Verb, +Nouns, +Kind, -Found
            where_based/2               % +Noun, -Place
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(targets).
:- use_module(verbs).

/** <module> The recipient of an act without force */

%   Words and deals are directed at a party where the clause has one, or else at their matter or
%   their place: "condemned the attack", "keeps the peace in Mali".

addressed(Verb, _, _, Found) :-
    clause_subject(Verb, Found).
addressed(Verb, _, Kind, Found) :-                  % "sent experts to Iran to investigate"
    \+ tense(Verb, _),
    governing_verb(Verb, Earlier),
    \+ has_any(Earlier, [kind(_), directing]),
    (   ( Kind == consultation ; has(Earlier, contacting) ),
        object(Earlier, Object),
        named(Object, Found)
    ;   target(Earlier, [to, into, with], named, Found),
        Found = [First|_],
        First < Verb
    ).
addressed(Verb, _, Kind, Found) :-                  % "sued the prince in a Paris court"
    memberchk(Kind, [prosecution, protest, mobilisation, demand]),
    far_target(Verb, [against], Found).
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
        ( Kind \== rejection ; dep(Matter, poss, _) ),
        author(Matter, Author)
    ->  Found = Author
    ;   Kind == prosecution,                        % "probed claims that two soldiers stole"
        has(Matter, hearsay),
        dep(Matter, acl, Clause),
        own_subject(Clause, Subject),
        named(Subject, Blamed)
    ->  Found = Blamed
    ;   members(Matter, Found)
    ).
addressed(Verb, _, demand, Found) :-                % "demanded the withdrawal of the troops"
    object(Verb, Object),
    author(Object, Found).
addressed(Verb, _, Kind, Found) :-
    memberchk(Kind, [consultation, agreement, cooperation]),
    ( target(Verb, [with, between], named, Found) ; far_target(Verb, [with], Found) ).
addressed(Verb, Nouns, Kind, Found) :-
    \+ memberchk(Kind, [consultation, agreement, cooperation]),
    last(Nouns, Noun),
    (   has_any(Verb, [kind(_), taking]),
        \+ has(Verb, voicing)
    ->  owners(Noun, Found)
    ;   Kind == concession,
        dep(Noun, poss, Freed),
        has(Freed, noun)
    ->  Found = [Freed]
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
    \+ has(Verb, voicing),
    object(Verb, Object),
    author(Object, Found).
addressed(Verb, _, _, Found) :-
    target(Verb, [in, at, across, near, inside, along, outside], named, Found).
addressed(Verb, _, _, Found) :-
    oblique(Verb, _, Noun),
    author(Noun, Found).
addressed(Verb, _, _, Found) :-
    far_name(Verb, Found).
addressed(Verb, _, _, Found) :-
    target(Verb, [against, on, upon, toward, towards, to, with], members, Found).
addressed(Verb, _, Kind, Found) :-                  % "workers in Peru went on strike"
    memberchk(Kind, [aid, agreement, concession, consultation, cooperation, protest, mobilisation]),
    (   governor(Verb, Governor),
        target(Governor, [with, to, in], named, Found)
    ;   member(Wanted, [with, in]),
        between(1, Verb, Preposition),
        lemma(Preposition, Wanted),
        dep(Preposition, pobj, Noun),
        has(Noun, name),
        named(Noun, Found)
    ;   subject(Verb, Subject),
        target(Subject, [in, at], named, Found)
    ).
addressed(Verb, Nouns, _, Found) :-
    object(Verb, Object),
    \+ memberchk(Object, Nouns),
    members(Object, Found).
addressed(Verb, _, Kind, Found) :-                  % "will strike until the state pays"
    Kind \== other,
    following(Verb, Noun),
    up(Noun, Label, _),
    memberchk(Label, [nsubj, nsubjpass, dobj, pobj]),
    parties(Noun, Found).

%!  where_based(+Noun, -Place) is semidet.
%
%   Help that sets up or supplies Noun is for the Place that has it: "a clinic in Goma", "the
%   peacekeeping force in Mali".

where_based(Noun, Place) :-
    (   spelt(Noun, [force, mission, team, troop])
    ;   has_any(Noun, [place, body]),
        \+ has(Noun, name),
        ( dep(Noun, nummod, _) ; dep(Noun, det, Article), spelt(Article, [a, an]) )
    ),
    near(Noun, 8, In),
    spelt(In, [in, at]),
    dep(In, pobj, Place),
    has(Place, name),
    place(Place),
    !.
