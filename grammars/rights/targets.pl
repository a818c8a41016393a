:- module(targets,
          [ target/4,                   % +Head, +Prepositions, +Test, -Found
            author/2,                   % +Noun, -Found
            clause_subject/2,           % +Verb, -Found
            purpose/2                   % +Verb, -Purpose
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(verbs).

/** <module> The parties that a verb's phrases and clauses lead to */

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
