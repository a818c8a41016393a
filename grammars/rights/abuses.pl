:- module(abuses,
          [ no_abuse/2,                 % +Event, -Reason
            animate/3                   % +Event, +Role, +Noun
          ]).
:- use_module(tree).
:- use_module(accusations).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(hardships).
:- use_module(nouns).
:- use_module(parties).
:- use_module(restraint).
:- use_module(senses).
:- use_module(valence).
:- use_module(verbs).

/** <module> Which suppression harms somebody's rights

A court that jails a killer suppresses him, and so does a ministry that closes a road. Neither is
a perpetrator.
*/

%!  animate(+Event, +Role, +Noun) is semidet.
%
%   Noun can be a perpetrator or a victim. A country can act, but only its people can suffer.

animate(_, actor, Noun) :-
    ( party(Noun) ; has(Noun, country) ),
    !.
animate(Event, actor, Noun) :-
    has(Event.head, personal),
    \+ has(Event.head, kind(violence)),
    has(Noun, noun),
    \+ has_any(Noun, [thing, law, place, kind(_), measure, topic, weapon]),
    has(Noun, s),
    !.
animate(_, recipient, Noun) :-
    party(Noun),
    \+ ( has(Noun, place), \+ has(Noun, body) ),
    \+ ( first_conjunct(Noun, First), up(First, pobj, Preposition),
         spelt(Preposition, [in, under, over, across, near, inside, outside]),
         \+ ( up(Preposition, prep, Share), content(Share, First) ) ),
    !.
animate(Event, recipient, Noun) :-
    (   has(Event.head, personal)
    ;   lemma(Event.head, disappear)
    ;   has(Noun, s),
        member(Cue, Event.cues),
        has_any(Cue, [felt, suffered]),
        has_any(Event.head, [undergoing, be])
    ),
    has(Noun, noun),
    first_conjunct(Noun, First),
    \+ up(First, pobj, _),
    \+ ( up(Event.head, acl, _), has(Noun, base) ),
    \+ has_any(Noun, [thing, law, place, kind(_), expression, measure]).

%!  no_abuse(+Event, -Reason) is semidet.
%
%   Reason is `enforcement` for the law's pursuit of an offender, `charge` for what a journalist or
%   the like is only charged with, and `routine` where no party and no right is at stake.

no_abuse(Event, Reason) :-
    Event.judgment = judgment(suppress, _, _, [Act-Kind|_]),
    (   enforcement(Event, Act, Kind)
    ->  Reason = enforcement
    ;   charge(Event)
    ->  Reason = charge
    ;   (   harmless(Event.head)
        ;   (   ( Kind == failure ; lemma(Act, deny) )
            ->  restraint(Event.head)
            ;   protective(Event.head)
            )
        ;   \+ abuse(Kind, Act, Event)
        )
    ->  Reason = routine
    ).

%   The verb harms nobody but its subject: "hanged himself", "seized the cocaine".

harmless(Verb) :-                                   % "forced the charities to close"
    up(Verb, xcomp, Force),
    spelt(Force, [force, compel, coerce]),
    \+ has(Verb, kind(violence)),
    \+ object(Verb, _),
    \+ hardship(Verb, _),
    \+ has_any(Verb, [staying, undergoing]).
harmless(Verb) :-                                   % "the soldiers withdrew"
    has(Verb, verb),
    spelt(Verb, [withdraw, 'pull out', disperse, disband, dissolve, close]),
    \+ passive(Verb),
    \+ object(Verb, _),
    \+ complement(Verb, dobj, _).
harmless(Verb) :-
    has(Verb, verb),
    object(Verb, Object),
    (   spelt(Object, [himself, herself, themselves])
    ;   spelt(Verb, [repel, quash]),
        ( harm(Object) ; has(Object, kind(prosecution)) )
    ;   lemma(Verb, shoot),
        spelt(Object, [video, film, footage, photo, photograph, documentary])
    ;   spelt(Verb, [seize, confiscate, destroy, intercept, impound, dismantle]),
        ( Goods = Object ; phrase_of(Object, Of, Goods), lemma(Of, of) ),
        forall(conjunct(Goods, Each), has_any(Each, [weapon, contraband]))
    ).

enforcement(Event, Act, _) :-                       % "raided the mine and freed the boys"
    lemma(Act, raid),
    official(Event),
    dep_in(Event.head, [conj, advcl], Rescue),
    spelt(Rescue, [free, rescue, liberate]),
    !.
enforcement(Event, Act, Kind) :-
    memberchk(Kind, [coercion, prosecution, sanction]),
    has_any(Act, [judicial, kind(prosecution)]),
    \+ wrongful(Event),
    \+ lemma(Event.head, die),
    \+ ( member(Actor, Event.actors), sort_of(Actor, offender) ),
    \+ ( member(Noun, Event.recipients), sort_of(Noun, civic) ),
    (   member(Noun, Event.recipients),
        (   sort_of(Noun, offender)
        ;   sort_of(Noun, authority),
            \+ has(Noun, name),
            \+ sort_of(Noun, elected),
            \+ habitual(Event)
        ;   spelt(Noun, [suspect, defendant]),
            \+ habitual(Event)
        )
    ;   \+ habitual(Event),
        word(Crime),
        crime(Crime),
        \+ memberchk(Crime, Event.cues)
    ;   Event.recipients == [],                     % "found the attackers and charged them"
        between(1, Act, Offender),
        has(Offender, offender)
    ;   lemma(Act, sanction)
    ;   Kind == prosecution,
        \+ spelt(Act, [charge, convict, indict, prosecute, try, trial, prosecution, conviction,
                       'criminal case'])
    ;   \+ suffers(Event),
        \+ ( Kind == sanction, right_at_stake(Event) ),
        \+ ( has(Act, custodial), ( object(Act, _) ; dep(Event.head, advmod, _) ) )
    ),
    !.

habitual(Event) :-
    first_conjunct(Event.head, First),
    member(Verb, [Event.head, First]),
    dep(Verb, advmod, Often),
    has(Often, quantity).

%   Word names a crime that the law may be answering, not a further harm to those that it holds.

crime(Word) :-
    has_any(Word, [crime, kind(violence)]),
    \+ has_any(Word, [loose, weapon]),
    \+ lemma(Word, raid),
    \+ ( governing_verb(Word, Deal), has_any(Deal, [giving, extracting]), \+ accused(Deal, _) ),
    (   has(Word, verb)
    ->  \+ passive(Word),
        ( accused(Word, _) ; up(Word, relcl, _) )
    ;   has(Word, noun),
        \+ ( governing_verb(Word, Verb), has_any(Verb, [undergoing, inflicting]),
             \+ accused(Word, _), \+ accused(Verb, _) ),
        \+ ( first_conjunct(Word, First), conjunct(First, Other), has(Other, custodial),
             \+ accused(Word, _) )
    ).

%   The sentence itself finds fault with the act, or gives speech or belief as its ground.

wrongful(Event) :-
    (   member(Cue, [Event.head|Event.cues]),
        (   Word = Cue
        ;   dep_in(Cue, [advmod, amod], Word)
        ),
        has(Word, wrongful)
    ;   word(Word),
        Word > Event.head,
        ( has(Word, pretext) ; has(Word, wrongful), has(Word, kind(_)) ),
        \+ ( word(Crime), has(Crime, kind(violence)), crime(Crime) )
    ),
    !.

charge(Event) :-                                    % "fired him for obstructing the minister"
    accused(Event.head, Verb),
    has(Verb, judicial),
    has(Event.head, repressive),
    member(Noun, Event.recipients),
    sort_of(Noun, authority),
    !.
charge(Event) :-
    accused(Event.head, Verb),
    has_any(Verb, [judicial, kind(prosecution), kind(criticism)]),
    \+ ( member(Actor, Event.actors), ( sort_of(Actor, authority) ; sort_of(Actor, offender) ) ),
    (   member(Actor, Event.actors),
        sort_of(Actor, civic)
    ;   \+ ( member(Cue, Event.cues), has(Cue, kind(violence)) ),
        \+ suffers(Event)
    ;   agent(Verb, Accuser),
        has(Verb, kind(criticism)),
        sort_of(Accuser, authority)
    ),
    !.

abuse(violence, Act, Event) :-
    (   has(Act, loose)                             % "targeted", "executed", "fought"
    ->  (   suffers(Event)
        ;   lemma(Act, abuse),
            right_at_stake(Event)
        ;   has(Act, casualty),
            official(Event)
        ;   has(Act, verb),                         % "the army's missiles struck a clinic"
            subject(Act, Weapon),
            has_any(Weapon, [weapon, kind(violence)])
        ),
        \+ thing_acts(Event),
        \+ ( has(Act, casualty), Event.actors == [], \+ caused )
    ;   true
    ).
abuse(attempt, _, Event) :-
    (   ( suffers(Event) ; right_at_stake(Event) )
    ;   official(Event),
        has(Event.head, causing)
    ),
    (   member(Cue, Event.cues),
        has(Cue, kind(violence))
    ->  \+ thing_acts(Event)
    ;   powerful(Event)
    ).
abuse(failure, _, Event) :-
    (   powerful(Event)
    ->  true
    ;   thing_acts(Event),                          % "the rule did not let inmates write"
        suffers(Event)
    ),
    \+ ( near(Event.head, 8, Word), has(Word, press) ),    % "did not respond to our questions"
    \+ ( lemma(Event.head, have), Event.actors \== [] ),
    \+ ( up(Event.head, acl, _), passive(Event.head), \+ suffers(Event) ),  % it only describes
    \+ ( dep(Event.head, aux, Can), spelt(Can, [can, could]), member(Actor, Event.actors),
         \+ sort_of(Actor, authority) ),
    (   member(Cue, Event.cues),
        (   has_any(Cue, [duty, right, kind(prosecution), prohibition])
        ;   sense(Cue, Sense),
            memberchk(Sense, [failure, prosecution])
        )
    ;   ( suffers(Event) ; official(Event) ),
        member(Cue, Event.cues),
        spelt(Cue, [refuse, refusal, fail]),
        \+ ( object(Event.head, Told), has(Told, information) ),
        \+ ( member(Deal, Event.cues), has_any(Deal, [kind(agreement), kind(consultation)]),
             \+ suffers(Event) )
    ;   ( suffers(Event) ; official(Event) ),
        member(Cue, Event.cues),
        has_any(Cue, [kind(aid), kind(protection), kind(concession), giving, inaction]),
        \+ ( object(Event.head, Object), has(Object, information) )
    ;   member(Cue, Event.cues),
        harm(Cue),
        has(Cue, noun)
    ),
    !.
abuse(Kind, Act, Event) :-
    \+ memberchk(Kind, [violence, attempt, failure, mobilisation]),
    (   lemma(Act, lack)
    ->  once(( member(Noun, Event.recipients), party(Noun), \+ has_any(Noun, [body, provider]) )),
        suffers(Event),
        ( Event.nouns \== [] ; powerless(Noun) )
    ;   ( hardship(Act, _) ; has(Act, reflexive) )
    ->  suffers(Event)
    ;   has(Act, loose),
        \+ ( member(Cue, Event.cues), has(Cue, noun), harm(Cue), \+ has(Cue, loose) )
    ->  (   has(Act, causing),
            \+ thing_acts(Event),
            suffers(Event)
        ->  true
        ;   powerful(Event),
            \+ thing_acts(Event)
        ->  (   suffers(Event)
            ;   right_at_stake(Event)
            ;   has(Act, repressive),
                \+ ( has(Act, taking),
                     \+ ( member(Noun, Event.recipients), has(Noun, provider) ) ),
                official(Event),
                ( has(Act, noun) ; complement(Act, _, _) ; passive(Act) )
            )
        ;   thing_acts(Event),                      % "custom kept women from voting"
            has(Act, repressive),
            suffers(Event),
            \+ ( member(Noun, Event.recipients), has_any(Noun, [body, provider, monitor]) )
        )
    ;   memberchk(Kind, [coercion, threat, prosecution])
    ->  ( thing_acts(Event) -> Kind == coercion, suffers(Event) ; true ),
        ( Kind == prosecution -> powerful(Event) ; true ),
        ( Kind == coercion ; suffers(Event) ; Kind == threat, official(Event) )
    ;   powerful(Event),
        \+ ( has(Act, taking), Event.nouns == [], member(Actor, Event.actors),
             \+ sort_of(Actor, authority) ),
        ( suffers(Event) ; right_at_stake(Event) ; Kind == deprivation, official(Event) )
    ),
    !.

suffers(Event) :-
    member(Noun, Event.recipients),
    (   animate(Event, recipient, Noun)
    ->  \+ ( has(Noun, authority), \+ sort_of(Noun, monitor), \+ sort_of(Noun, civic),
             \+ ( member(Cue, Event.cues), has(Cue, kind(violence)) ) ),
        \+ sort_of(Noun, offender)
    ;   owners(Noun, _)
    ),
    !.
suffers(Event) :-
    (   object(Event.head, Pronoun)
    ;   oblique(Event.head, Against, Pronoun),
        lemma(Against, against)
    ),
    spelt(Pronoun, [he, him, she, her, them, those, anyone]),
    !.

right_at_stake(Event) :-
    (   member(Noun, Event.cues)
    ;   member(Noun, Event.recipients)
    ;   object(Event.head, Object),
        ( Outer = Object ; phrase_of(Object, Of, Outer), lemma(Of, of) ),
        listed(Outer, Noun)
    ;   member(Act, Event.nouns),                   % "travel bans", "restrictions on the press"
        ( dep(Act, compound, Noun) ; phrase_of(Act, _, Other), listed(Other, Noun) )
    ),
    has_any(Noun, [right, expression]),
    !.

thing_acts(Event) :-
    Event.actors = [_|_],
    \+ ( member(Actor, Event.actors), ( animate(Event, actor, Actor) ; harm(Actor) ) ).

%   The sentence names something other than accident or illness that may have caused a casualty.

caused :-
    word(Cause),
    has_any(Cause, [kind(violence), custodial, authority]),
    \+ has_any(Cause, [casualty, name]),
    !.

official(Event) :-
    member(Actor, Event.actors),
    (   sort_of(Actor, authority)
    ;   acronym(Actor),
        \+ has(Actor, party)
    ),
    !.

%   The actor, if there is one, has power over others.

powerful(Event) :-
    (   Event.actors == []
    ->  true
    ;   member(Actor, Event.actors),
        (   sort_of(Actor, authority)
        ;   sort_of(Actor, offender)
        ;   has_any(Actor, [provider, country])
        ;   harm(Actor)
        ;   has(Actor, name),
            animate(Event, actor, Actor),
            \+ sort_of(Actor, monitor)
        )
    ->  true
    ).
