:- module(usages,
          [ usage/4,                    % +Lemma, +Verb, +Object, -Kind
            by_authority/1,             % +Verb
            overpowers/1,               % +Verb
            people/1                    % +Noun
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(verbs).

/** <module> Verbs whose kind of act depends on their object, and on who acts */

%!  usage(+Lemma, +Verb, +Object, -Kind) is nondet.
%
%   With this Object, Verb is a negative act of Kind. Lemma is listed under `senses`.

usage(Lemma, _, Object, sanction) :-                % "fired the clerk", not "fired on the clerk"
    memberchk(Lemma, [fire, dismiss, terminate, abandon]),
    people(Object).
usage(fire, _, Object, sanction) :-
    has(Object, noun),
    \+ ( listed(Object, Item), has_any(Item, [weapon, instrument, measure, thing]) ).
usage(Lemma, Verb, Object, coercion) :-             % "held him for a month", "with adults"
    memberchk(Lemma, [hold, keep]),
    people(Object),
    \+ ( word(Word), spelt(Word, [separate, separately, apart, accountable, responsible, liable]) ),
    (   near(Verb, 6, Role),
        spelt(Role, [hostage, captive])
    ->  true
    ;   \+ ( agent(Verb, Agent), \+ sort_of(Agent, authority), \+ sort_of(Agent, offender) )
    ),
    \+ ( Lemma == keep, \+ ( oblique(Verb, Preposition, _), spelt(Preposition, [in, for]) ) ).
usage(Lemma, Verb, Object, coercion) :-             % "police monitored their calls"
    memberchk(Lemma, [monitor, tap, follow, search, filter, track]),
    agent(Verb, Agent),
    sort_of(Agent, authority),
    members(Object, Members),
    member(Member, Members),
    (   ( has(Member, private) ; dep(Member, compound, Medium), has(Medium, private) )
    ;   Lemma == monitor,
        (   has(Member, expression)
        ;   party(Member),
            \+ has_any(Member, [provider, authority, offender])
        ),
        \+ spelt(Agent, [inspector, inspectorate, ministry, office, department])
    ;   sort_of(Member, civic)
    ;   owners(Member, [Owner|_]),
        sort_of(Owner, civic)
    ).
usage(Lemma, Verb, Object, coercion) :-             % "sold the girls", "locked them in a shed"
    memberchk(Lemma, [sell, lock, lure, intern, smuggle]),
    parties(Object, [Party|_]),
    \+ has_any(Party, [body, place, name]),
    \+ ( object(Verb, Other), Other \== Object ),
    \+ ( Lemma == smuggle, \+ tense(Verb, _) ),
    \+ ( Lemma == lure, \+ ( oblique(Verb, _, End), ( harm(End) ; lemma(End, prostitution) ) ) ).
usage(Lemma, Verb, Object, violence) :-             % "buried them alive"
    memberchk(Lemma, [bury, spray, pelt]),
    people(Object),
    \+ ( Lemma == bury, \+ ( dep(Verb, _, Alive), lemma(Alive, alive) ) ).
usage(break, Verb, Object, violence) :-             % "guards broke his arm", not "he broke his arm"
    has(Object, limb),
    agent(Verb, Agent),
    (   dep(Object, poss, Owner),
        has(Owner, determiner)
    ->  has_any(Agent, [s, plural]),
        spelt(Owner, [his, her])
    ;   true
    ).
usage(Lemma, Verb, Object, coercion) :-             % "girls were married at 14"
    memberchk(Lemma, [marry, 'marry off']),
    parties(Object, [Party|_]),
    (   minor(Party)
    ;   has(Party, s),                              % "women were married before age 18"
        near(Verb, 5, Before),
        lemma(Before, before)
    ).
usage(Lemma, Verb, Object, coercion) :-             % "police picked up the editor"
    memberchk(Lemma, ['pick up', 'turn away']),
    parties(Object, [Party|_]),
    agent(Verb, Agent),
    ( sort_of(Agent, authority) ; has(Agent, provider) ; passive(Verb), has(Agent, s) ),
    ( sort_of(Party, civic) ; Lemma == 'turn away', \+ sort_of(Party, offender) ).
usage(send, Verb, Object, coercion) :-              % "sent them to labor camps"
    people(Object),
    oblique(Verb, To, Camp),
    lemma(To, to),
    lemma(Camp, camp),
    dep_in(Camp, [compound, amod], Sort),
    spelt(Sort, [internment, detention, prison, labor, labour, reeducation, 're-education']).
usage(subject, Verb, Object, coercion) :-           % "subjected them to virginity tests"
    people(Object),
    \+ named_act(Verb, _).
usage(Lemma, Verb, Object, violence) :-             % "39 were committed by the rebels"
    memberchk(Lemma, [commit, perpetrate]),
    \+ named_act(Verb, _),
    ( has_any(Object, [number, determiner, instance]) ; Lemma == perpetrate ),
    agent(Verb, Agent),
    people(Agent),
    \+ ( has(Object, determiner), powerless(Agent) ).
usage(Lemma, Verb, Object, coercion) :-             % "used children as soldiers"
    memberchk(Lemma, [use, employ, recruit]),
    members(Object, Members),
    member(Member, Members),
    minor(Member),
    (   Lemma \== recruit
    ;   agent(Verb, Agent),
        ( sort_of(Agent, offender) ; sort_of(Agent, authority) ; has(Agent, name) )
    ).
usage(Lemma, Verb, Object, coercion) :-             % "entered homes without a warrant"
    memberchk(Lemma, [enter, search]),
    has(Object, private),
    near(Verb, 14, Word),
    has_any(Word, [wrongful, negation]).
usage(require, Verb, Object, coercion) :-           % "required them to work unpaid"
    people(Object),
    \+ tense(Verb, present),
    complement(Verb, _, Task),
    (   spelt(Task, [work, undergo, perform, surrender])
    ;   infinitive(Task),
        ( sort_of(Object, civic) ; sort_of(Object, monitor) )
    ).
usage(Lemma, _, Object, coercion) :-
    memberchk(Lemma, [demand, solicit, extract, accept, take, request, collect, seek]),
    listed(Object, Item),
    has(Item, extorted).
usage(pay, Verb, _, deprivation) :-                 % "paid them below the minimum wage"
    near(Verb, 8, Word),
    spelt(Word, [below, less, 'less than', lower]).
usage(throw, Verb, _, violence) :-                  % "threw bottles at the marchers"
    oblique(Verb, At, Target),
    spelt(At, [at, on]),
    people(Target).
usage(try, Verb, Object, prosecution) :-            % "tried civilians in military courts"
    people(Object),
    \+ complement(Verb, xcomp, _).
usage(Lemma, _, Object, coercion) :-                % "enforced a curfew"
    memberchk(Lemma, [enforce, implement]),
    spelt(Object, [curfew, censorship, blockade, crackdown, lockdown, 'capital punishment']).
usage(implement, _, Object, coercion) :-
    lemma(Object, restriction).
usage(exceed, Verb, Object, failure) :-
    spelt(Object, [limit, period, deadline, maximum]),
    by_authority(Verb).
usage(Lemma, Verb, Object, failure) :-              % "tolerated the violence"
    memberchk(Lemma, [tolerate, condone, ignore, overlook, disregard]),
    members(Object, Members),
    member(Member, Members),
    ( harm(Member) ; spelt(Member, [allegation, complaint]) ),
    by_authority(Verb).
usage(Lemma, Verb, Object, deprivation) :-          % "controlled the press", "delayed visits"
    members(Object, Members),
    member(Member, Members),
    (   memberchk(Lemma, [control, influence])
    ->  ( has(Member, expression) ; spelt(Member, [media, press, radio, television]) )
    ;   Lemma == delay,
        has_any(Member, [right, expression, needed, kind(prosecution)])
    ),
    by_authority(Verb).
usage(Lemma, Verb, Object, coercion) :-             % "used the sedition law against critics"
    memberchk(Lemma, [use, invoke]),
    once(( listed(Object, Item), law(Item) )),
    oblique(Verb, Against, Other),
    lemma(Against, against),
    \+ sort_of(Other, offender),
    \+ ( dep_in(Item, [compound, amod], Crime), has(Crime, crime), \+ sort_of(Other, civic) ),
    ( people(Other) ; lemma(Other, those) ).
usage(cancel, Verb, Object, deprivation) :-         % "cancelled the union's registration"
    spelt(Object, [registration, passport, permit, accreditation]),
    by_authority(Verb).
usage(Lemma, Verb, Object, coercion) :-             % "stopped the march", "them from voting"
    memberchk(Lemma, [prevent, stop]),
    (   has(Object, kind(protest)),
        has(Object, expression)
    ;   parties(Object, [Party|_]),
        powerless(Party),
        dep(Verb, prep, From),
        lemma(From, from),
        dep(From, pcomp, Deed),
        \+ has(Deed, kind(violence))
    ),
    by_authority(Verb).
usage(commit, Verb, Object, coercion) :-
    lemma(Object, crime),
    by_authority(Verb).
usage(claim, _, Object, violence) :-
    lemma(Object, life).
usage(Lemma, Verb, Object, coercion) :-             % "put them in a cell"
    memberchk(Lemma, [put, place]),
    people(Object),
    \+ named_act(Verb, _),
    near(Verb, 10, Cell),
    ( spelt(Cell, [cage, handcuff, shackle, chain]) ; has(Cell, custodial), has(Cell, noun) ).
usage(leave, Verb, Object, violence) :-             % "left a guard dead"
    people(Object),
    near(Verb, 8, Word),
    spelt(Word, [dead, wound, injure]).
usage(hold, Verb, _, prosecution) :-
    near(Verb, 12, Word),
    lemma(Word, accountable).
usage(Lemma, Verb, Object, failure) :-              % "did not observe the law"
    memberchk(Lemma, [observe, follow, apply, honor, honour, meet]),
    negated(Verb),
    listed(Object, Item),
    ( law(Item) ; has_any(Item, [binding, right]) ).
usage(Lemma, Verb, Object, coercion) :-             % "summoned the editor"
    memberchk(Lemma, [question, summon]),
    members(Object, Members),
    member(Member, Members),
    (   sort_of(Member, civic)
    ;   overpowers(Verb),
        party(Member),
        \+ sort_of(Member, authority),
        \+ spelt(Member, [witness, victim])
    ).
usage(Lemma, Verb, _, failure) :-                   % "refused to renew their passports"
    memberchk(Lemma, [issue, renew, register, certify, license, admit, enroll, enrol]),
    chain(Verb, Words),
    member(Word, Words),
    spelt(Word, [refuse, refusal, decline]).
usage(order, Verb, Object, demand) :-               % "ordered them to leave"
    people(Object),
    complement(Verb, _, Task),
    infinitive(Task).
usage(Lemma, _, Object, violence) :-                % "violated the ceasefire"
    memberchk(Lemma, [violate, breach, break]),
    ( Truce = Object ; dep(Object, compound, Truce) ),
    has(Truce, truce).
usage(Lemma, _, Object, failure) :-                 % "ignored the law"
    memberchk(Lemma, [ignore, disregard, flout, circumvent, contravene, violate, breach]),
    members(Object, Members),
    member(Member, Members),
    ( law(Member) ; has(Member, binding) ).
usage(Lemma, Verb, Object, deprivation) :-          % "denied them a permit"
    memberchk(Lemma, [deny, refuse, reject]),
    \+ ( object_act(Verb, Path), last(Path, Good),
         has_any(Good, [right, kind(aid), kind(protection), kind(concession)]) ),
    (   people(Object),
        (   Lemma == deny,
            \+ complement(Verb, ccomp, _)
        ;   object(Verb, Other),
            Other \== Object
        ;   parties(Object, [Party|_]),             % "schools rejected Romani pupils"
            has(Party, exposed)
        )
    ;   dep_in(Object, [compound, nmod], Receiver),
        has(Receiver, party),
        has(Receiver, s)
    ;   has_any(Object, [expression, needed]),
        \+ spelt(Object, [activity, meeting, reporting, communication, discussion])
    ;   spelt(Object, [request, application]),
        ( Lemma == deny ; dep(Object, compound, Good), has(Good, positive) )
    ;   \+ has_any(Object, [hearsay, thing, negative]),
        ( phrase_of(Verb, To, Other) ; Lemma == deny, phrase_of(Object, To, Other) ),
        lemma(To, to),
        people(Other)
    ).

%!  overpowers(+Verb) is nondet.
%
%   Verb is an authority's act, or else is done by nobody named to people who have no power.

overpowers(Verb) :-
    (   agent(Verb, _)
    ->  by_authority(Verb)
    ;   object(Verb, Object),
        \+ absent(Object, _),
        ( parties(Object, [Party|_]) ; owners(Object, [Party|_]) ),
        powerless(Party)
    ).

%!  by_authority(+Verb) is nondet.

by_authority(Verb) :-
    agent(Verb, Agent),
    members(Agent, [First|_]),
    sort_of(First, authority).

%!  people(+Noun) is semidet.

people(Noun) :-
    (   parties(Noun, _)
    ->  true
    ;   spelt(Noun, [he, him, she, her, them])
    ).
