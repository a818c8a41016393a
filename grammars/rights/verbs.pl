:- module(verbs,
          [ predicate/1,                % +Word
            passive/1,                  % +Verb
            infinitive/1,               % +Verb
            tense/2,                    % +Verb, -Tense
            finite/2,                   % +Verb, -Tense
            continues/2,                % +Verb, -Earlier
            governor/2,                 % +Verb, -Governor
            chain/2,                    % +Verb, -Words
            negated/1,                  % +Verb
            governing_verb/2            % +Word, -Verb
          ]).
:- use_module(tree).

/** <module> The voice, the tense and the helping words of a verb */

%!  predicate(+Word) is semidet.
%
%   True when Word is the verb of a clause, unlike "displaced" in "displaced families".

predicate(Word) :-
    has(Word, verb),
    \+ ( up(Word, Label, _), memberchk(Label, [amod, compound, nmod, pobj, dobj, nsubj]) ),
    \+ ( up(Word, conj, Earlier), up(Earlier, amod, _) ).

%!  passive(+Verb) is semidet.

passive(Verb) :-
    has_any(Verb, [participle, past]),
    (   (   dep_in(Verb, [auxpass, nsubjpass], _)
        ;   dep(Verb, agent, By),
            \+ ( dep(Verb, dobj, Object), Object < By, \+ up(Verb, acl, _) )
        )
    ->  true
    ;   ( dep(Verb, aux, Helper) ; up(Verb, xcomp, Helper), \+ dep(Verb, aux, _) ),
        has_any(Helper, [be, staying])
    ->  true
    ;   (   has(Verb, personal)
        ;   lemma(Verb, subject)
        ;   has(Verb, participle),
            has(Verb, kind(coercion))
        ),
        \+ has(Verb, intransitive),                 % "five dead and 17 children injured"
        dep(Verb, nsubj, Subject),
        \+ dep(Verb, aux, _),
        \+ ( conjunct(Verb, Each), dep_in(Each, [dobj, ccomp, xcomp], _) ),
        \+ up(Verb, relcl, _),
        \+ has_any(Subject, [authority, offender])
    ->  true
    ;   \+ dep_in(Verb, [nsubj, aux], _),
        up(Verb, Label, Head),
        \+ ( lemma(Verb, shoot), near(Verb, 1, At), lemma(At, at) ),
        \+ ( has(Verb, intransitive),
             \+ ( has(Verb, participle), has(Verb, kind(violence)) ),
             \+ ( Label == conj, has_any(Verb, [kind(violence), kind(threat)]),
                  \+ dep(Verb, dobj, _), passive(Head) ) ),
        (   Label == conj
        ->  (   passive(Head)
            ->  \+ ( dep(Verb, dobj, Object), \+ has(Verb, ditransitive), has(Verb, past),
                     \+ ( has(Verb, custodial), has_any(Object, [kind(_), period]) ) )
            ;   has(Head, be),
                \+ dep(Verb, dobj, _)
            )
        ;   memberchk(Label, [acl, advcl, oprd, acomp, xcomp, relcl, amod]),
            \+ ( dep(Verb, dobj, _), \+ has(Verb, ditransitive) )
        )
    ).

infinitive(Verb) :-
    (   dep(Verb, aux, To),
        lemma(To, to)
    ->  true
    ;   has(Verb, base),
        continues(Verb, Earlier),
        infinitive(Earlier)
    ).

%!  tense(+Verb, -Tense) is semidet.
%
%   Tense is `past` (the perfect included), `present` or `modal`. Fails if Verb is not finite.

tense(Verb, Tense) :-
    (   dep_in(Verb, [aux, auxpass], Helper)
    ->  (   has(Helper, modal)
        ->  Found = modal
        ;   has_any(Helper, [present, s])
        ->  ( has(Helper, have) -> Found = past ; Found = present )
        ;   has(Helper, past),
            Found = past
        )
    ;   has(Verb, past),
        \+ up(Verb, acl, _)
    ->  Found = past
    ;   has_any(Verb, [present, s])
    ->  Found = present
    ;   continues(Verb, Earlier)
    ->  tense(Earlier, Found)
    ;   has(Verb, participle),
        dep(Verb, nsubj, _)
    ->  Found = past
    ;   has(Verb, base),
        dep(Verb, nsubj, _),
        \+ up(Verb, ccomp, _),
        Found = present
    ),
    Tense = Found.

%!  finite(+Verb, -Tense) is semidet.
%
%   Tense is that of Verb, or of the nearest verb above it that has one.

finite(Verb, Tense) :-
    (   tense(Verb, Own)
    ->  Tense = Own
    ;   governing_verb(Verb, Above),
        finite(Above, Tense)
    ).

%!  continues(+Verb, -Earlier) is semidet.
%
%   Verb is joined to Earlier and shares its helping words: "did not investigate or prosecute".

continues(Verb, Earlier) :-
    up(Verb, conj, Earlier),
    has(Earlier, verb),
    \+ dep_in(Verb, [nsubj, nsubjpass, expl], _),
    \+ ( dep_in(Verb, [aux, auxpass], Helper), \+ has(Helper, base) ),
    \+ joined_by(Verb, but),
    (   ( has_any(Verb, [base, participle, ing]) ; passive(Earlier), passive(Verb) )
    ->  true
    ;   joined_by(Verb, Conjunction),
        memberchk(Conjunction, [or, nor])
    ).

%!  governor(+Verb, -Governor) is semidet.
%
%   Governor and Verb have one subject and tell one act: "failed to protect", "kept beating".

governor(Verb, Governor) :-
    (   continues(Verb, Earlier)
    ->  governor(Earlier, Governor)
    ;   (   up(Verb, xcomp, Governor)
        ;   up(Verb, advcl, Governor),
            has(Governor, failure),
            infinitive(Verb)
        ;   up(Verb, pcomp, Preposition),
            spelt(Preposition, [from, in, to]),
            up(Preposition, prep, Governor),
            has_any(Governor, [negation, doing, failure])
        ),
        \+ dep(Verb, nsubj, _),
        \+ dep(Governor, dobj, _),
        \+ ( passive(Governor), \+ has(Governor, intending) ),
        \+ ( has(Governor, saying), \+ has_any(Governor, [kind(_), intending]) )
    ->  true
    ).

%!  chain(+Verb, -Words) is det.
%
%   Words are Verb, its governors and the adverbs of each, outermost first.

chain(Verb, Words) :-
    lead(Verb, Lead),
    append(Lead, [Verb], Words).

lead(Verb, Words) :-
    findall(Word,
            (   dep_in(Verb, [neg, advmod, preconj, aux, auxpass], Word)
            ;   dep(Verb, advmod, Manner),          % "did not wilfully or knowingly kill"
                dep(Manner, neg, Word)
            ;   up(Verb, pcomp, Word),
                has(Word, negation)
            ),
            Found),
    exclude(not_only, Found, Own),
    (   continues(Verb, Earlier)
    ->  lead(Earlier, Shared),
        exclude(repeated_negation(Own), Shared, Before)
    ;   governor(Verb, Governor)
    ->  chain(Governor, Before)
    ;   up(Verb, acomp, Be)
    ->  lead(Be, Before)
    ;   up(Verb, acl, Noun),                        % "its failure to protect"
        has(Noun, failure)
    ->  Before = [Noun]
    ;   Before = []
    ),
    append(Before, Own, Words).

not_only(Word) :-
    lemma(Word, not),
    Next is Word + 1,
    spelt(Next, [only, just]).

repeated_negation(Own, Word) :-
    has(Word, negation),
    member(Again, Own),
    has(Again, negation).

%!  negated(+Verb) is semidet.

negated(Verb) :-
    (   lead(Verb, Words),
        member(Word, Words),
        has_any(Word, [negation, failure])
    ;   dep_in(Verb, [nsubj, nsubjpass], Noun),
        ( Word = Noun ; dep(Noun, det, Word) ),
        has(Word, negation)
    ),
    !.

%!  governing_verb(+Word, -Verb) is semidet.

governing_verb(Word, Verb) :-
    up(Word, _, Head),
    (   predicate(Head)
    ->  Verb = Head
    ;   governing_verb(Head, Verb)
    ).
