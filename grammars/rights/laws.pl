:- module(laws,
          [ legal/1                     % +Verb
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
    ;   \+ tense(Verb, past),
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
