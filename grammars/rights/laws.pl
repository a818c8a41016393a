:- module(laws,
          [ legal/1,                    % +Verb
            in_rule/1,                  % +Word
            generic/1                   % +Noun
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(verbs).

/** <module> Clauses that say what the law is, and not what happened */

legal(Verb) :-
    (   subject(Verb, Subject),
        conjunct(Subject, Law),
        ( law(Law) ; lemma(Law, it), has_any(Verb, [stipulating, directing]) ),
        (   \+ passive(Verb),
            ( \+ tense(Verb, past) ; has_any(Verb, [prohibition, stipulating]) )
        ;   passive(Verb),
            has(Verb, stipulating)
        )
    ;   dep(Verb, acomp, Word),
        lemma(Word, punishable)
    ;   \+ finite(Verb, past),
        (   phrase_of(Verb, Preposition, Law),
            spelt(Preposition, [under, by, in]),
            law(Law)
        ;   tense(Verb, present),
            has(Verb, stipulating)
        ;   passive(Verb),
            tense(Verb, present),
            has_any(Verb, [prohibition, stipulating, directing, kind(prosecution)])
        ;   dep_in(Verb, [acomp, attr, dobj, oprd], Word),
            has(Word, legal)
        ;   dep(Verb, prep, Preposition),           % a duty, not a deed
            lemma(Preposition, 'responsible for'),
            dep(Preposition, pcomp, _)
        ;   tense(Verb, present),                   % "are subject to imprisonment"
            ( passive(Verb) ; has_any(Verb, [be, undergoing]) ),
            (   Word = Verb
            ;   dep(Verb, dobj, Word)
            ;   oblique(Verb, Preposition, Word),
                \+ lemma(Preposition, in)
            ),
            has(Word, judicial)
        )
    ),
    !.

%!  in_rule(+Word) is semidet.
%
%   Word is part of what a law lays down, or of what may or must be done.

in_rule(Word) :-
    \+ finite(Word, past),
    up(Word, _, Head),
    (   predicate(Head),
        tense(Head, Tense)
    ->  ( Tense == modal, \+ negated(Head) ; legal(Head) )
    ;   ( law(Head) ; has(Head, legal) ; in_rule(Head) )
    ),
    !.

%!  generic(+Noun) is semidet.
%
%   Noun stands for a kind, like "persons" or "any worker", and for no particular one.

generic(Noun) :-
    \+ has(Noun, name),
    \+ dep_in(Noun, [nummod, poss, appos], _),
    \+ ( dep(Noun, det, Article), spelt(Article, [the, this, these]) ).
