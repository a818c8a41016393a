:- module(senses,
          [ sense/2                     % +Verb, -Kind
          ]).
:- use_module(tree).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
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
    has(Verb, befalling),
    subject(Verb, Subject),
    parties(Subject, [Party|_]),
    \+ named_act(Verb, _),
    lemma(Verb, Lemma),
    befalls(Lemma, Verb, Party, Kind),
    !.
sense(Verb, failure) :-                             % "did not take action"
    has(Verb, inaction),
    \+ has(Verb, failure),
    negated(Verb),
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
sense(Verb, coercion) :-                            % "forcibly returned the refugees"
    has(Verb, verb),
    \+ has(Verb, negative),
    (   dep(Verb, advmod, Manner)
    ;   between(1, 9, Distance),                    % "took them away at gunpoint"
        Manner is Verb + Distance,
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
    sense(Lemma, Verb, Object, Kind),
    !.

sense(Lemma, _, Object, sanction) :-                % "fired the clerk", not "fired on the clerk"
    memberchk(Lemma, [fire, dismiss, terminate, abandon]),
    people(Object).
sense(fire, _, Object, sanction) :-
    has(Object, noun),
    \+ ( listed(Object, Item), has_any(Item, [weapon, instrument, measure, thing]) ).
sense(Lemma, Verb, Object, coercion) :-             % "held him for a month", "with adults"
    memberchk(Lemma, [hold, keep]),
    people(Object),
    \+ ( word(Word), spelt(Word, [separate, separately, apart, accountable, responsible, liable]) ),
    \+ ( agent(Verb, Agent), \+ sort_of(Agent, authority), \+ sort_of(Agent, offender) ),
    \+ ( Lemma == keep, \+ ( oblique(Verb, Preposition, _), spelt(Preposition, [in, for]) ) ).
sense(Lemma, Verb, Object, coercion) :-             % "police monitored their calls"
    memberchk(Lemma, [monitor, tap, follow, search, filter, track]),
    agent(Verb, Agent),
    sort_of(Agent, authority),
    members(Object, Members),
    member(Member, Members),
    (   has(Member, private)
    ;   Lemma == monitor,
        party(Member),
        \+ has_any(Member, [provider, authority, offender]),
        \+ spelt(Agent, [inspector, inspectorate, ministry, office, department])
    ;   sort_of(Member, civic)
    ;   owners(Member, [Owner|_]),
        sort_of(Owner, civic)
    ).
sense(Lemma, Verb, Object, coercion) :-             % "sold the girls", "locked them in a shed"
    memberchk(Lemma, [sell, lock, lure, intern]),
    parties(Object, [Party|_]),
    \+ has_any(Party, [body, place, name]),
    \+ ( object(Verb, Other), Other \== Object ),
    \+ ( Lemma == lure, \+ ( oblique(Verb, _, End), ( harm(End) ; lemma(End, prostitution) ) ) ).
sense(Lemma, Verb, Object, violence) :-             % "buried them alive"
    memberchk(Lemma, [bury, spray, pelt]),
    people(Object),
    \+ ( Lemma == bury, \+ ( dep(Verb, _, Alive), lemma(Alive, alive) ) ).
sense(break, Verb, Object, violence) :-             % "guards broke his arm", not "he broke his arm"
    has(Object, limb),
    agent(Verb, Agent),
    (   dep(Object, poss, Owner),
        has(Owner, determiner)
    ->  has_any(Agent, [s, plural]),
        spelt(Owner, [his, her])
    ;   true
    ).
sense(Lemma, _, Object, coercion) :-                % "girls were married at 14"
    memberchk(Lemma, [marry, 'marry off']),
    parties(Object, [Party|_]),
    spelt(Party, [child, girl, minor]).
sense(Lemma, Verb, Object, coercion) :-             % "police picked up the editor"
    memberchk(Lemma, ['pick up', 'turn away']),
    parties(Object, [Party|_]),
    agent(Verb, Agent),
    sort_of(Agent, authority),
    ( sort_of(Party, civic) ; Lemma == 'turn away', \+ sort_of(Party, offender) ).
sense(send, Verb, Object, coercion) :-              % "sent them to labor camps"
    people(Object),
    oblique(Verb, To, Camp),
    lemma(To, to),
    lemma(Camp, camp),
    dep_in(Camp, [compound, amod], Sort),
    spelt(Sort, [internment, detention, prison, labor, labour, reeducation, 're-education']).
sense(subject, Verb, Object, coercion) :-           % "subjected them to virginity tests"
    people(Object),
    \+ named_act(Verb, _).
sense(Lemma, Verb, Object, violence) :-             % "39 were committed by the rebels"
    memberchk(Lemma, [commit, perpetrate]),
    \+ named_act(Verb, _),
    ( has_any(Object, [number, determiner, instance]) ; Lemma == perpetrate ),
    agent(Verb, Agent),
    people(Agent).
sense(Lemma, Verb, Object, coercion) :-             % "used children as soldiers"
    memberchk(Lemma, [use, employ, recruit]),
    members(Object, Members),
    member(Member, Members),
    spelt(Member, [child, minor, boy, girl, 'child soldier']),
    (   Lemma \== recruit
    ;   agent(Verb, Agent),
        ( sort_of(Agent, offender) ; sort_of(Agent, authority) ; has(Agent, name) )
    ).
sense(Lemma, Verb, Object, coercion) :-             % "entered homes without a warrant"
    memberchk(Lemma, [enter, search]),
    has(Object, private),
    between(1, 14, Distance),
    Word is Verb + Distance,
    has_any(Word, [wrongful, negation]).
sense(require, Verb, Object, coercion) :-           % "required them to work unpaid"
    people(Object),
    \+ tense(Verb, present),
    complement(Verb, _, Task),
    (   spelt(Task, [work, undergo, perform, surrender])
    ;   infinitive(Task),
        ( sort_of(Object, civic) ; sort_of(Object, monitor) )
    ).
sense(Lemma, _, Object, coercion) :-
    memberchk(Lemma, [demand, solicit, extract, accept, take, request, collect, seek]),
    listed(Object, Item),
    spelt(Item, [bribe, kickback, ransom]).
sense(leave, Verb, Object, violence) :-             % "left a guard dead"
    people(Object),
    between(2, 8, Distance),
    Word is Verb + Distance,
    spelt(Word, [dead, wound, injure]).
sense(hold, Verb, _, prosecution) :-
    between(1, 12, Distance),
    Word is Verb + Distance,
    lemma(Word, accountable).
sense(Lemma, Verb, Object, failure) :-              % "did not observe the law"
    memberchk(Lemma, [observe, follow, apply, honor, honour, meet]),
    negated(Verb),
    listed(Object, Item),
    ( law(Item) ; has_any(Item, [binding, right]) ).
sense(Lemma, _, Object, coercion) :-                % "summoned the editor"
    memberchk(Lemma, [question, summon]),
    members(Object, Members),
    member(Member, Members),
    sort_of(Member, civic).
sense(Lemma, Verb, _, failure) :-                   % "refused to renew their passports"
    memberchk(Lemma, [issue, renew, register, certify, license, admit, enroll, enrol]),
    chain(Verb, Words),
    member(Word, Words),
    spelt(Word, [refuse, refusal, decline]).
sense(order, Verb, Object, demand) :-               % "ordered them to leave"
    people(Object),
    complement(Verb, _, Task),
    infinitive(Task).
sense(Lemma, _, Object, violence) :-                % "violated the ceasefire"
    memberchk(Lemma, [violate, breach, break]),
    ( Truce = Object ; dep(Object, compound, Truce) ),
    has(Truce, truce).
sense(Lemma, _, Object, failure) :-                 % "ignored the law"
    memberchk(Lemma, [ignore, disregard, flout, circumvent, contravene, violate, breach]),
    members(Object, Members),
    member(Member, Members),
    ( law(Member) ; has(Member, binding) ).
sense(Lemma, Verb, Object, deprivation) :-          % "denied them a permit"
    memberchk(Lemma, [deny, refuse, reject]),
    \+ ( object_act(Verb, Path), last(Path, Good), has(Good, positive) ),
    (   people(Object),
        object(Verb, Other),
        Other \== Object
    ;   dep_in(Object, [compound, nmod], Receiver),
        has(Receiver, party),
        has(Receiver, s)
    ;   has(Object, expression)
    ;   spelt(Object, [request, application]),
        ( Lemma == deny ; dep(Object, compound, Good), has(Good, positive) )
    ;   \+ has_any(Object, [hearsay, thing, kind(_)]),
        phrase_of(Verb, To, Other),
        lemma(To, to),
        people(Other)
    ).

befalls(Lemma, _, Party, coercion) :-               % "children worked in the mines"
    memberchk(Lemma, [work, beg]),
    spelt(Party, [child, boy, girl, minor]).
befalls(die, _, _, violence) :-                     % "48 persons died during the clashes"
    word(Cause),
    has(Cause, noun),
    ( has(Cause, kind(violence)) ; has(Cause, custodial) ).
befalls(Lemma, Verb, Party, deprivation) :-         % "Roma faced barriers to education"
    memberchk(Lemma, [face, encounter, experience, have, report]),
    \+ ( Lemma == report, ( has(Party, name) ; sort_of(Party, monitor) ) ),
    \+ has_any(Party, [authority, provider, offender]),
    dep(Verb, dobj, Object),
    listed(Object, Item),
    spelt(Item, [obstacle, barrier, difficulty]).

befalls(earn, Verb, _, deprivation) :-              % "women earned less than men"
    between(1, 7, Distance),
    Word is Verb + Distance,
    spelt(Word, [less, 'less than', lower]).
befalls(be, Verb, Party, coercion) :-
    has(Party, authority),
    dep(Verb, acomp, First),
    conjunct(First, Quality),
    spelt(Quality, [corrupt, abusive]).
befalls(_, Verb, Party, deprivation) :-             % "Roma could not obtain documents"
    has(Verb, ability),
    \+ has_any(Party, [authority, provider, offender]),
    negated(Verb),
    chain(Verb, Words),
    member(Word, Words),
    spelt(Word, [could, unable, able]).

people(Noun) :-
    (   parties(Noun, _)
    ->  true
    ;   spelt(Noun, [he, him, she, her, them])
    ).
