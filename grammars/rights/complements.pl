:- module(complements,
          [ complement/3,               % +Verb, ?Label, -Word
            oblique/3                   % +Head, -Preposition, -Noun
          ]).
:- use_module(tree).

/** <module> The phrases that follow a verb or a noun */

%!  complement(+Verb, ?Label, -Word) is nondet.
%
%   Word follows Verb and depends on it, or on a verb that it shares the rest of its clause with.

complement(Verb, Label, Word) :-
    (   own_complement(Verb, _, _)
    ->  own_complement(Verb, Label, Word)
    ;   dep(Verb, conj, Next),
        has(Next, verb),
        \+ dep_in(Next, [nsubj, nsubjpass, auxpass], _),
        \+ ( has(Verb, intransitive), \+ has(Verb, kind(violence)) )
    ->  complement(Next, Label, Word)
    ;   up(Verb, conj, _),
        first_conjunct(Verb, First),
        own_complement(First, Label, Word),
        Word > Verb
    ).

own_complement(Verb, Label, Word) :-
    dep(Verb, Label, Word),
    Word > Verb,
    (   Label == advmod
    ->  has(Word, kind(_))
    ;   \+ memberchk(Label, [cc, conj, punct, neg])
    ).

%!  oblique(+Head, -Preposition, -Noun) is nondet.
%
%   "Preposition Noun" follows Head within its clause or its noun phrase, and is no mere setting.
%   Parsers often attach such a phrase to the wrong word, so its depth does not matter.

oblique(Head, Preposition, Noun) :-
    (   has(Head, verb)
    ->  complement(Head, Label, Word)
    ;   dep(Head, Label, Word),
        Word > Head
    ),
    within(Label, Word, Preposition, Noun).

within(Label, Word, Preposition, Noun) :-
    (   ( memberchk(Label, [prep, agent]) ; has(Word, preposition) )
    ->  \+ has(Word, setting),
        (   dep(Word, pobj, Object),
            (   Preposition-Noun = Word-Object
            ;   oblique(Object, Preposition, Noun)
            )
        ;   dep_in(Word, [conj, prep], Next),
            within(prep, Next, Preposition, Noun)
        )
    ;   memberchk(Label, [dobj, attr, acomp, conj, appos, oprd, npadvmod, dative]),
        \+ has(Word, verb),
        oblique(Word, Preposition, Noun)
    ).
