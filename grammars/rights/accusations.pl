:- module(accusations,
          [ accused/2,                  % +Word, -Verb
            charged/2,                  % +Verb, -Frame
            falsely/1                   % +Verb
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(verbs).

/** <module> Acts that somebody is blamed for */

%!  accused(+Word, -Verb) is semidet.
%
%   Word is the act that the object of Verb is blamed for: "accused them of torture".

accused(Word, Verb) :-
    first_conjunct(Word, First),
    up(First, Label, Preposition),
    memberchk(Label, [pobj, pcomp]),
    up(Preposition, _, Head),
    (   has(Preposition, listing)
    ->  accused(Head, Verb)
    ;   lemma(Preposition, in)                      % "indicted them in the killing of"
    ->  spelt(Head, [indict, charge, convict]),
        has(Head, verb),
        has(Word, fatal),
        Verb = Head
    ;   has(Preposition, grounds),
        (   has(Head, blaming),
            has(Head, verb)
        ->  Verb = Head
        ;   has_any(Head, [measure, kind(prosecution), kind(coercion), period, place, party, name]),
            \+ has(Head, verb),
            (   up(Head, dobj, Verb),
                spelt(Verb, [accuse, convict, acquit, suspect, charge])
            ->  true
            ;   lemma(Preposition, of)
            ->  has_any(Head, [measure, kind(prosecution)]),
                ( accused(Head, Verb) -> true ; up(Head, pobj, On), lemma(On, on),
                  governing_verb(Head, Verb) )
            ;   \+ lemma(Preposition, with),
                governing_verb(Head, Verb)
            ),
            has(Verb, blaming)
        )
    ),
    !.

charged(Verb, Frame) :-
    (   (   has(Verb, clearing)
        ;   falsely(Verb)
        ;   object(Verb, Accused),
            dep(Accused, amod, Wrong),
            spelt(Wrong, [wrong, innocent])
        ;   dep(Verb, _, Verdict),
            lemma(Verdict, 'not guilty of')
        ;   acquitted_after(Verb)
        ;   spelt(Verb, [accuse, blame, suspect, implicate]),
            negated(Verb)
        )
    ->  Frame = denied
    ;   has(Verb, kind(praise))
    ->  fail
    ;   \+ spelt(Verb, [convict, find, 'find guilty', sentence]),
        (   Frame = alleged
        ;   has(Verb, kind(criticism)),
            agent(Verb, Accuser),
            Frame = source(Accuser)
        )
    ).

%   "The officers accused of torture were acquitted", and nobody was convicted.

acquitted_after(Verb) :-
    near(Verb, 40, Acquit),
    spelt(Acquit, [acquit, exonerate, absolve]),
    \+ negated(Acquit),
    \+ ( word(Guilty), spelt(Guilty, [convict, sentence, 'find guilty', 'guilty of']) ).

falsely(Verb) :-
    dep(Verb, advmod, Word),
    has(Word, false).
