:- module(senses,
          [ sense/2                     % +Verb, -Kind
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(hardships).
:- use_module(nouns).
:- use_module(parties).
:- use_module(usages).
:- use_module(verbs).

/** <module> Verbs whose kind of act depends on their clause */

%!  sense(+Verb, -Kind) is semidet.
%
%   Here Verb is a negative act of Kind, whatever the lists say of it.

sense(Verb, demand) :-                              % "said that Chad must withdraw"
    has(Verb, saying),
    \+ has(Verb, kind(_)),
    dep(Verb, ccomp, Clause),
    dep(Clause, aux, Must),
    spelt(Must, [must, should]),
    own_subject(Clause, Subject),
    named(Subject, _),
    agent(Verb, Speaker),
    named(Speaker, _),
    !.
sense(Verb, Kind) :-
    has(Verb, verb),
    hardship(Verb, Kind),
    !.
sense(Verb, coercion) :-                            % "the police were corrupt"
    has_any(Verb, [be, presence]),
    dep(Verb, acomp, First),
    conjunct(First, Quality),
    spelt(Quality, [corrupt, abusive]),
    subject(Verb, Subject),
    parties(Subject, [Party|_]),
    has(Party, authority),
    !.
sense(Verb, failure) :-                             % "did not take action"
    has(Verb, verb),
    \+ has_any(Verb, [failure, positive]),
    once(due(Verb)),
    negated(Verb),
    !.
sense(Verb, failure) :-                             % "took few measures"
    spelt(Verb, [take, make]),
    dep(Verb, dobj, Object),
    has(Object, duty),
    dep_in(Object, [amod, det], Word),
    ( has(Word, scant) ; spelt(Word, [few, no, minimal]) ),
    by_authority(Verb),
    !.
sense(Verb, coercion) :-                            % "the law bans such acts, but police used them"
    has(Verb, inflicting),
    ( object(Verb, Object) ; lemma(Verb, engage), phrase_of(Verb, _, Object) ),
    (   lemma(Object, them)
    ->  \+ parties(Object, _),
        between(1, Verb, Practices)
    ;   Practices = Object
    ),
    lemma(Practices, practice),
    Such is Practices - 1,
    spelt(Such, [such, these]),
    between(1, Verb, Ban),
    has(Ban, prohibition),
    !.
sense(Verb, failure) :-                             % "refused to hire Roma"
    has(Verb, verb),
    \+ has_any(Verb, [kind(_), saying, light, taking]),
    governor(Verb, Refuse),
    lemma(Refuse, refuse),
    ( object(Verb, Other) ; phrase_of(Verb, To, Other), lemma(To, to) ),
    parties(Other, [Party|_]),
    powerless(Party),
    !.
sense(Verb, deprivation) :-                         % "promoted women less often than men"
    has(Verb, positive),
    tense(Verb, past),
    \+ passive(Verb),
    object(Verb, Object),
    parties(Object, [Party|_]),
    powerless(Party),
    worse_off(Verb),
    !.
sense(Verb, coercion) :-                            % "collected illegal taxes"
    has(Verb, verb),
    \+ has_any(Verb, [negative, taking, saying]),
    (   dep(Verb, advmod, Word)
    ;   has_any(Verb, [inflicting, extracting]),
        dep(Verb, dobj, Object),
        dep(Object, amod, Word)
    ),
    has(Word, improper),
    \+ named_act(Verb, _),
    \+ ( complement(Verb, _, Purpose), used_for(Purpose, Verb) ),
    overpowers(Verb),
    !.
sense(Verb, criticism) :-                           % "attacked them in a speech"
    has(Verb, verb),
    spelt(Verb, [attack, beat]),
    phrase_of(Verb, In, Setting),
    lemma(In, in),
    (   lemma(Verb, attack)
    ->  spelt(Setting, [speech, interview, editorial, article, statement, debate, tweet])
    ;   spelt(Setting, [election, runoff, race, primary]),
        agent(Verb, Winner),
        \+ sort_of(Winner, offender),
        \+ ( has(Winner, authority), has_any(Winner, [body, s]) )
    ),
    !.
sense(Verb, criticism) :-
    lemma(Verb, attack),
    dep(Verb, advmod, Manner),
    lemma(Manner, verbally),
    \+ dep(Manner, conj, _),
    !.
sense(Verb, coercion) :-                            % "forcibly returned the refugees"
    has(Verb, verb),
    \+ has(Verb, negative),
    (   dep(Verb, advmod, Manner)
    ;   near(Verb, 9, Manner),                      % "took them away at gunpoint"
        has(Manner, unwilling),
        governing_verb(Manner, Verb)
    ),
    has(Manner, forcible),
    object(Verb, Object),
    people(Object),
    !.
sense(Verb, Kind) :-
    has(Verb, verb),
    has(Verb, senses),
    object(Verb, Object),
    lemma(Verb, Lemma),
    usage(Lemma, Verb, Object, Kind),
    !.

%   To leave Verb undone is to fail in a duty.

due(Verb) :-
    has(Verb, inaction).
due(Verb) :-
    (   has(Verb, duty)
    ;   lemma(Verb, respond),
        oblique(Verb, _, Plea),
        ( harm(Plea) ; spelt(Plea, [complaint, allegation, request, call, incident, report]) )
    ;   spelt(Verb, [take, make, conduct, 'carry out']),
        object(Verb, Object),
        has(Object, duty)
    ;   lemma(Verb, do),                            % "can prosecute, but did not do so"
        dep(Verb, advmod, So),
        lemma(So, so),
        between(1, Verb, Word),
        has_any(Word, [duty, prohibition, directing])
    ),
    finite(Verb, past),
    \+ ( object(Verb, Told), has(Told, information) ),
    overpowers(Verb).
