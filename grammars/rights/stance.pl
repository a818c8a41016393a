:- module(stance,
          [ stance/3,                   % +Clause, +Clauses, -Stance
            noun_stance/4               % +Words, +Clause, +Clauses, -Stance
          ]).
:- use_module(phrases).
:- use_module(valence, [main_verb/2]).

/** <module> Whether the text asserts an act, alleges it, denies it, or only supposes it */

%!  stance(+Clause, +Clauses, -Stance) is det.
%
%   Clauses are those of the whole sentence. Stance is `negated` where the text itself says that
%   there was no such act, and `denied` where it quotes a denial.

stance(Clause, Clauses, Stance) :-
    (   member(Stance, [negated, denied, hypothetical, alleged]),
        holds(Stance, Clause)
    ->  true
    ;   attributed(Clauses)
    ->  Stance = alleged
    ;   Stance = asserted
    ).

%!  noun_stance(+Words, +Clause, +Clauses, -Stance) is det.
%
%   The stance on an act that a noun of Clause names. Words lead up to that noun.

noun_stance(Words, Clause, Clauses, Stance) :-
    main_verb(Clause, Verb),
    (   has(Verb, denying),
        \+ any(Clause.verbs, negation)
    ->  Stance = denied
    ;   (   any(Words, negation)
        ;   any(Clause.verbs, negation),
            \+ has(Verb, kind(_)),
            \+ has(Verb, taking)
        )
    ->  Stance = negated
    ;   has(Verb, intending)
    ->  Stance = hypothetical
    ;   stance(Clause, Clauses, Outer),
        (   Outer == asserted,
            (   any(Words, hearsay)
            ;   has(Verb, blaming)
            ;   has(Verb, saying),
                \+ has(Verb, confirming)
            )
        ->  Stance = alleged
        ;   Stance = Outer
        )
    ).

holds(Stance, Clause) :-
    (   marked(Stance, Clause)
    ->  true
    ;   Parent = Clause.parent,
        Parent \== none,
        (   framed(Clause.link, Stance, Clause, Parent)
        ->  true
        ;   inherits(Clause.link, Stance, Clause),
            holds(Stance, Parent)
        )
    ).

%   What the clause's own words say.

marked(denied, Clause) :-                       % "denied killing them"
    governs(denying, Clause.verbs).
marked(hypothetical, Clause) :-
    (   any(Clause.verbs, modal),
        \+ any(Clause.verbs, negation)
    ;   Clause.link = under(Word, _),
        has(Word, condition)
    ;   ( Class = intending ; Class = directing ),
        governs(Class, Clause.verbs),
        \+ ( member(Word, Clause.verbs), has(Word, Class), has(Word, kind(_)) )
    ;   Clause.link = describes(_, _),
        Clause.verbs = [Word|_],
        has(Word, to)
    ).
marked(alleged, Clause) :-
    (   any(Clause.verbs, hearsay)
    ;   any(Clause.adverbs, hearsay)
    ;   governs(saying, Clause.verbs),          % "is said to have killed"
        \+ governs(confirming, Clause.verbs),
        \+ governs(intending, Clause.verbs)
    ;   Clause.link = reported(_),
        hearsay_in(Clause.fronted, _)
    ).

governs(Class, Verbs) :-
    append(_, [Word|Later], Verbs),
    has(Word, Class),
    any(Later, verb),
    !.

%   What the clause before says of this one.

framed(reported(_), Stance, Clause, Parent) :-
    main_verb(Parent, Verb),
    (   has(Verb, denying),
        \+ any(Parent.verbs, negation),
        \+ ( Parent.rest = [np(Noun)|_], \+ heads(Noun, hearsay) )
    ->  Stance == denied
    ;   hearsay_in(Parent.rest, Words),
        any(Words, negation)
    ->  Stance == negated
    ;   ( has(Verb, intending) ; has(Verb, kind(demand)) )
    ->  Stance == hypothetical
    ;   Stance == alleged,
        (   hearsay_in(Parent.rest, _)
        ;   has(Verb, saying),
            \+ has(Verb, confirming),
            Clause.subject \== Parent.topic     % one's own act is admitted, not alleged
        )
    ).
framed(describes(_, _), Stance, _, Parent) :-   % "reports of guards beating them"
    hearsay_in(Parent.rest, Words),
    (   any(Words, negation)
    ->  Stance == negated
    ;   any(Parent.verbs, denying)
    ->  Stance == denied
    ;   Stance == alleged
    ).
framed(infinitive, hypothetical, _, Parent) :-
    \+ any(Parent.verbs, causing).
framed(gerund(Word), Stance, _, Parent) :-
    lemma(Word, Preposition),
    (   Preposition == from
    ->  Stance == hypothetical
    ;   Stance == alleged,
        has(Word, preposition),
        \+ memberchk(Preposition, [by, after, before, without]),
        any(Parent.verbs, blaming)
    ).

inherits(coordinate, _, Clause) :-
    \+ ( member(Link, Clause.fronted), Link = link(w(but, _, _, _)) ).
inherits(infinitive, _, _).
inherits(gerund(_), _, _).
inherits(reported(_), alleged, _).
inherits(under(_, _), alleged, _).
inherits(describes(_, _), alleged, _).
inherits(resumes(_), Stance, Clause) :-
    Stance \== hypothetical,
    Parent = Clause.parent,
    (   Parent.parent \== none
    ;   Parent.link = reported(_)
    ).
inherits(main(_), alleged, Clause) :-           % "said that A did this and B did that"
    Clause.fronted = [link(w(and, _, _, _))|_].

hearsay_in(Phrases, Words) :-
    member(Phrase, Phrases),
    noun_in(Phrase, Noun),
    heads(Noun, hearsay),
    !,
    noun_words(Noun, Words).

%   "..., witnesses said", or "according to witnesses" anywhere.

attributed(Clauses) :-
    member(Clause, Clauses),
    (   Clause.parent \== none,
        Clause.link \= reported(_),
        main_verb(Clause, Verb),
        has(Verb, saying),
        \+ has(Verb, kind(_)),
        \+ has(Verb, confirming),
        \+ ( member(Other, Clauses), Other.link = reported(_), Other.parent == Clause ),
        (   Clause.link = main(_),
            ( Clause.rest \= [np(_)|_] ; lemma(Verb, tell) )
        ;   lemma(Verb, say)
        )
    ;   ( Phrases = Clause.fronted ; Phrases = Clause.rest ),
        memberchk(pp(w('according to', _, _, _), _), Phrases)
    ),
    !.
