:- module(targets,
          [ target/4,                   % +Head, +Prepositions, +Test, -Found
            far_target/3,               % +Verb, +Prepositions, -Found
            far_name/2,                 % +Verb, -Found
            following/2,                % +Verb, -Word
            own/1,                      % +Noun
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

%!  own(+Noun) is semidet.
%
%   Noun belongs to the actor: "withdrew its forces".

own(Noun) :-
    dep(Noun, poss, Whose),
    spelt(Whose, [its, their]).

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
    \+ ( lemma(Preposition, of),                    % "with the support of officials"
         up(Preposition, prep, Help), has(Help, positive),
         up(Help, pobj, With), lemma(With, with) ),
    \+ ( up(Preposition, prep, Speech), has(Speech, about) ),
    call(Test, Noun, Found),
    Found \== [].

%   Preposition lies within "by ...", so what follows it is part of the actor.

agent_phrase(Preposition) :-
    \+ spelt(Preposition, [against, on, toward, towards]),
    up(Preposition, prep, Noun),
    first_conjunct(Noun, First),
    up(First, pobj, Outer),
    ( spelt(Outer, [by, 'at the hands of']) -> true ; agent_phrase(Outer) ).

%!  far_target(+Verb, +Prepositions, -Found) is nondet.
%
%   As target/4, but anywhere in the words that depend on Verb: "returned a vase that was stolen
%   in 1989 to Peru".

far_target(Verb, Prepositions, Found) :-
    following(Verb, Preposition),
    spelt(Preposition, Prepositions),
    dep(Preposition, pobj, Noun),
    named(Noun, Found).

%!  far_name(+Verb, -Found) is nondet.
%
%   A phrase with a name in it, anywhere in the words that depend on Verb.

far_name(Verb, Found) :-
    following(Verb, Noun),
    has_any(Noun, [name, country]),
    named(Noun, _),
    modified(Noun, Head),
    members(Head, Found).

following(Verb, Word) :-
    last_word_of(Verb, Last),
    between(Verb, Last, Word).

modified(Word, Head) :-
    (   up(Word, Label, Next),
        memberchk(Label, [compound, amod, nmod, poss])
    ->  modified(Next, Head)
    ;   Head = Word
    ).

last_word_of(Head, Last) :-
    (   aggregate_all(max(Word), ( dep(Head, _, Word), Word > Head, \+ apart(Word) ), Next)
    ->  last_word_of(Next, Last)
    ;   Last = Head
    ).

%   Word leads a clause about another act: "withdrew after rebels attacked", "without killing them".

apart(Word) :-
    up(Word, conj, _),
    dep_in(Word, [nsubj, nsubjpass], _).
apart(Word) :-
    up(Word, advcl, _),
    tense(Word, past),
    dep_in(Word, [mark, advmod], Link),
    spelt(Link, [after, before, when, while, although]).
apart(Word) :-
    has(Word, negation),
    dep(Word, pcomp, _).
