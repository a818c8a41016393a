:- module(restraint,
          [ restraint/1,                % +Verb
            protective/1                % +Verb
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(scopes).
:- use_module(verbs).

/** <module> Omissions and constraints that do people good

Not to prosecute a torturer is a failure, but not to prosecute a journalist is none.
*/

%!  restraint(+Verb) is semidet.
%
%   Verb was left undone, and either would itself have been the harm or was nobody's due.

restraint(Verb) :-
    has(Verb, verb),
    spares(Verb),
    !.

spares(Verb) :-                                     % "declined to charge the protesters"
    (   ( has(Verb, kind(prosecution)) ; has(Verb, judicial) ),
        object(Verb, Target)
    ;   acting(Verb, Head),
        phrase_of(Head, Against, Target),
        lemma(Against, against)
    ),
    parties(Target, Parties),
    forall(member(Party, Parties), blameless(Party)),
    \+ ( later(Verb, Crime), has(Crime, kind(violence)), has(Crime, verb), \+ passive(Crime) ).
spares(Verb) :-                                     % "took no measures to restrict the internet"
    acting(Verb, _),
    once(( later(Verb, Purpose), predicate(Purpose) )),
    infinitive(Purpose),
    has(Purpose, negative),
    object(Purpose, Object),
    \+ harm(Object),
    ( has_any(Object, [expression, right]) ; blameless(Object) ).
spares(Verb) :-                                     % "did not enforce the blasphemy law"
    spelt(Verb, [enforce, implement, apply]),
    \+ ( word(Harm), has(Harm, noun), harm(Harm), \+ has_any(Harm, [repressive, judicial]) ),
    \+ ( word(Good), Good \== Verb, has_any(Good, [right, kind(protection)]),
         \+ has_any(Good, [expression, duty]) ),
    word(Word),
    (   has(Word, pretext),
        \+ has(Word, verb)
    ;   spelt(Word, ['same-sex', sodomy, adultery, curfew])
    ;   has(Word, repressive),
        has(Word, noun),
        phrase_of(Word, On, Object),
        lemma(On, on),
        has(Object, expression)
    ).
spares(Verb) :-                                     % "did not intervene in the march"
    (   lemma(Verb, intervene)
    ->  oblique(Verb, In, Object),
        lemma(In, in)
    ;   spelt(Verb, [monitor, inspect]),
        object(Verb, Object)
    ),
    ( has(Object, expression) ; has(Object, private), \+ spelt(Object, [home, residence]) ),
    \+ ( later(Verb, Word), ( harm(Word) ; has(Word, kind(protection)) ) ).
spares(Verb) :-                                     % "did not respond with force"
    spelt(Verb, [respond, act, intervene]),
    oblique(Verb, With, Means),
    lemma(With, with),
    ( harm(Means) ; lemma(Means, force) ).
spares(Verb) :-                                     % "refused to hand over the refugees"
    spelt(Verb, ['hand over', 'hand back', return, repatriate, surrender]),
    object(Verb, Object),
    parties(Object, [Party|_]),
    \+ minor(Party),
    \+ sort_of(Party, offender),
    \+ sort_of(Party, authority).
spares(Verb) :-                                     % "did not allow child marriage"
    spelt(Verb, [allow, permit, authorize, authorise, recognize, recognise]),
    (   object(Verb, Deed),
        \+ party(Deed)
    ;   complement(Verb, _, Deed),
        infinitive(Deed)
    ),
    ruinous(Deed).
spares(Verb) :-                                     % "refused to pardon the killers"
    (   spelt(Verb, [pardon, release, allow, permit, arm]),
        object(Verb, Other)
    ;   object(Verb, Favor),
        ( spelt(Favor, [amnesty, pardon, bail, immunity]) ; has_any(Favor, [weapon, extorted]) ),
        oblique(Verb, To, Other),
        lemma(To, to)
    ),
    parties(Other, [Party|_]),
    (   has(Party, offender)
    ;   dep(Party, acl, Convicted),
        lemma(Convicted, convict),
        phrase_of(Convicted, _, Crime),
        has(Crime, kind(violence))
    ).
spares(Verb) :-                                     % "refused to admit a forced confession"
    spelt(Verb, [admit, accept]),
    object(Verb, Object),
    lemma(Object, confession).
spares(Verb) :-                                     % "did not have to intervene"
    governor(Verb, Need),
    spelt(Need, [have, need, exist]).
spares(Verb) :-                                     % "did not take part in the trial"
    spelt(Verb, [participate, 'take part']),
    oblique(Verb, _, Trial),
    lemma(Trial, trial),
    subject(Verb, Subject),
    sort_of(Subject, authority).
spares(Verb) :-                                     % "the talks between them failed"
    lemma(Verb, fail),
    subject(Verb, Subject),
    \+ parties(Subject, _),
    \+ complement(Verb, _, _).
spares(Verb) :-                                     % "had not paid the fine"
    lemma(Verb, pay),
    once(( later(Verb, Fine), spelt(Fine, [fine, tax, bribe]) )),
    \+ ( agent(Verb, Payer), ( sort_of(Payer, authority) ; has(Payer, provider) ) ).
spares(Verb) :-                                     % "faced no barriers"
    object(Verb, Object),
    has(Object, hardship),
    absent(Object, _).

%   Head is Verb, as in "take action", or its object, as in "take any measures".

acting(Verb, Head) :-
    (   ( has(Verb, inaction) ; spelt(Verb, [act, intervene]) )
    ->  Head = Verb
    ;   dep(Verb, dobj, Object),
        has(Object, duty),
        ( Head = Verb ; Head = Object )
    ).

%   To be kept from Deed is no loss: "looting", "being trafficked", "joining a gang".

ruinous(Deed) :-
    ( Word = Deed ; has(Deed, verb), dep_in(Deed, [acomp, dobj], Word), \+ has(Deed, saying) ),
    (   harm(Word),
        ( has(Word, crime) ; \+ has(Word, loose) ),
        ( Word == Deed ; has(Deed, be) )
    ;   has(Word, offender),
        lemma(Deed, join)
    ),
    !.

blameless(Party) :-
    ( sort_of(Party, civic) ; spelt(Party, [victim, survivor, refugee]) ),
    \+ sort_of(Party, authority),
    \+ sort_of(Party, offender).

%   Word follows Verb within its clause.

later(Verb, Word) :-
    near(Verb, 20, Word),
    (   ends_scope(Word)
    ->  !,
        fail
    ;   word(Word)
    ).

%!  protective(+Verb) is semidet.
%
%   Verb stops, holds or watches people to keep off harm, and the sentence casts no doubt on that.

protective(Verb) :-                                 % "kept children from joining gangs"
    spelt(Verb, [prevent, stop]),
    dep(Verb, prep, From),
    lemma(From, from),
    dep(From, pcomp, Deed),
    ruinous(Deed),
    !.
protective(Verb) :-
    ( has(Verb, senses) ; has(Verb, light) ),
    \+ has_any(Verb, [kind(violence), kind(threat)]),
    later(Verb, Word),
    (   lemma(Word, protective),                    % "placed them in protective custody"
        up(Word, amod, Custody),
        has(Custody, custodial)
    ;   spelt(Word, [safety, protection]),          % "kept them in a shelter for their safety"
        dep(Word, poss, _),
        up(Word, pobj, For),
        lemma(For, for)
    ;   lemma(Word, protect),                       % "watched the march to protect the marchers"
        spelt(Verb, [monitor, follow, keep, place, put]),
        infinitive(Word),
        object(Word, Object),
        parties(Object, [Party|_]),
        powerless(Party)
    ),
    \+ ( word(Doubt), ( has_any(Doubt, [wrongful, forcible]) ; lemma(Doubt, ostensibly) ) ),
    \+ ( later(Verb, Harm), has_any(Harm, [noun, verb]), harm(Harm), \+ lemma(Harm, custody),
         Harm < Word ),
    !.
