:- module(hardships,
          [ hardship/2,                 % +Verb, -Kind
            deprived/1,                 % +Verb
            worse_off/1                 % +Verb
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(verbs).

/** <module> Harms that a clause tells from the side of those who bear them

"Roma could not obtain documents" names a victim and no perpetrator, with no word for a harm.
*/

%!  hardship(+Verb, -Kind) is semidet.
%
%   The subject of Verb undergoes a harm of Kind.

hardship(Verb, Kind) :-
    (   deprived(Verb)
    ->  Kind = deprivation
    ;   \+ has_any(Verb, [saying, negative]),
        ( worse_off(Verb) ; goes_without(Verb) ),
        tense(Verb, past),
        \+ negated(Verb),
        sufferer(Verb, Party),
        powerless(Party)
    ->  Kind = deprivation
    ;   has(Verb, befalling),
        sufferer(Verb, Party),
        ( has(Verb, be) -> Lemma = be ; lemma(Verb, Lemma) ),
        befalls(Lemma, Verb, Party, Kind)
    ->  true
    ).

%!  deprived(+Verb) is semidet.
%
%   The hardship is that Verb is negated: "could not vote", "did not attend school".

deprived(Verb) :-
    has(Verb, verb),
    \+ has_any(Verb, [saying, negative, proving, be, intending, mental]),
    negated(Verb),
    \+ passive(Verb),
    sufferer(Verb, Party),
    powerless(Party),
    \+ ( minor(Party), spelt(Verb, [work, marry, enlist, serve]) ),
    chain(Verb, Words),
    (   member(Word, Words),
        spelt(Word, [could, unable, able]),
        ( has(Verb, ability) ; has_any(Party, [s, plural]) )
    ;   has(Verb, enjoying),
        has_any(Party, [s, plural]),
        tense(Verb, past),
        \+ complement(Verb, xcomp, _),
        \+ ( object(Verb, Object), has_any(Object, [negative, hardship, hearsay]) )
    ),
    !.

%!  worse_off(+Verb) is semidet.
%
%   The clause of Verb says that some people got less than others: "less often than men".

worse_off(Verb) :-
    near(Verb, 9, Less),
    spelt(Less, [less, lower, fewer, worse, 'less than']),
    governing_verb(Less, Verb),
    near(Less, 8, Others),
    has_any(Others, [s, plural]),
    party(Others),
    between(Less, Others, Than),
    spelt(Than, [than, 'less than']),
    \+ ( between(Than, Others, Number), has(Number, number), Number > Than ),
    \+ ( between(Verb, Than, Ill), has_any(Ill, [ill, crime, hardship]) ),
    !.

goes_without(Verb) :-                               % "worked without pay"
    dep(Verb, prep, Without),
    lemma(Without, without),
    (   dep(Without, pobj, First)
    ;   dep(Without, pcomp, Getting),
        has(Getting, enjoying),
        dep(Getting, dobj, First)
    ),
    conjunct(First, Need),
    has_any(Need, [right, needed, kind(aid), kind(protection)]),
    \+ spelt(Need, [approval, authorization, accreditation]),
    !.

sufferer(Verb, Party) :-
    ( has(Verb, undergoing) -> agent(Verb, Subject) ; subject(Verb, Subject) ),
    parties(Subject, Parties),
    member(Party, Parties),
    ( worse_off(Verb) -> true ; \+ named_act(Verb, _) ).

befalls(Lemma, Verb, Party, coercion) :-            % "children worked in the mines"
    minor(Party),
    (   memberchk(Lemma, [work, beg, labor, labour, toil])
    ;   memberchk(Lemma, [engage, involve, be, perform, participate]),
        ( oblique(Verb, In, Noun), lemma(In, in) ; dep(Verb, dobj, Noun) ),
        listed(Noun, Task),
        ( has(Task, toil) ; Lemma == engage, passive(Verb) )
    ).
befalls(be, Verb, _, coercion) :-                   % "were victims of crimes"
    dep(Verb, attr, Victim),
    lemma(Victim, victim),
    phrase_of(Victim, _, _).
befalls(Lemma, Verb, _, violence) :-                % "were found dead", "went missing"
    near(Verb, 2, Word),
    lemma(Word, Fate),
    memberchk(Lemma-Fate, [find-dead, go-missing, remain-missing, lose-life]),
    ( Lemma == find -> passive(Verb) ; true ).
befalls(wait, Verb, Party, deprivation) :-          % "waited years for a trial"
    powerless(Party),
    near(Verb, 6, Time),
    spelt(Time, [month, year]),
    has(Time, s).
befalls(Lemma, Verb, Party, deprivation) :-
    powerless(Party),
    oblique(Verb, _, Place),
    lemma(Place, Where),
    memberchk(Lemma-Where, [sleep-floor, sleep-ground, live-street, live-poverty]).
befalls(die, Verb, _, violence) :-                  % "48 persons died during the clashes"
    \+ ( oblique(Verb, _, Illness), has(Illness, natural) ),
    word(Cause),
    has(Cause, noun),
    has_any(Cause, [kind(violence), custodial]).
befalls(die, _, Party, violence) :-
    spelt(Party, [prisoner, detainee, inmate]).
befalls(Lemma, Verb, Party, deprivation) :-         % "Roma faced barriers to education"
    memberchk(Lemma, [face, encounter, experience, suffer, endure, have, report]),
    \+ ( Lemma == report, ( has(Party, name) ; sort_of(Party, monitor) ) ),
    \+ has_any(Party, [authority, offender, place]),
    ( object(Verb, Object) ; Lemma == suffer, phrase_of(Verb, _, Object) ),
    members(Object, Items),
    member(Item, Items),
    (   has(Item, hardship)
    ;   powerless(Party),                           % "had limited options"
        Lemma \== report,
        \+ ( ( Ill = Item ; phrase_of(Item, _, Ill) ; dep(Item, compound, Ill) ), has(Ill, ill) ),
        dep(Item, amod, Word),
        has(Word, scant)
    ).
befalls(Lemma, Verb, Party, deprivation) :-         % "women earned less than men"
    memberchk(Lemma, [earn, receive]),
    powerless(Party),
    ( Lemma == earn -> near(Verb, 7, Word) ; near(Verb, 2, Word) ),
    has(Word, scant).
