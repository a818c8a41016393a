:- module(nominals,
          [ noun_roles/3,               % +Noun, -Actors, -Recipients
            noun_actors/3,              % +Noun, +Prepositions, -Actors
            noun_recipients/2,          % +Noun, -Recipients
            stray_sufferers/3           % +Noun, +Actors, -Sufferers
          ]).
:- use_module(tree).
:- use_module(accusations).
:- use_module(acts).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).
:- use_module(scopes).
:- use_module(verbs).

/** <module> The actors and the recipients of a harm that a noun names */

%!  noun_roles(+Noun, -Actors, -Recipients) is det.
%
%   Noun names a harm: "the killing of monks by police", "police abuse", "their arrest".

noun_roles(Noun, Actors, Recipients) :-
    (   noun_actors(Noun, [by, 'at the hands of', from], Actors)
    ->  true
    ;   accused(Noun, Verb),
        object(Verb, Accused),
        parties(Accused, Actors)
    ->  true
    ;   Actors = []
    ),
    (   noun_recipients(Noun, Found),
        subtract(Found, Actors, Recipients),
        Recipients \== []
    ->  true
    ;   Recipients = []
    ).

noun_actors(Noun, Prepositions, Actors) :-
    (   sharing(Noun, Head),
        oblique(Head, Preposition, Doer),
        spelt(Preposition, Prepositions),
        Preposition > Noun,
        \+ ( between(Noun, Preposition, Stop), lemma(Stop, ;) ),
        \+ ( lemma(Preposition, from), \+ has(Noun, felt) ),
        \+ ( dep(Noun, poss, Owner), sort_of(Owner, authority), \+ has(Noun, suffered) ),
        \+ ( up(Preposition, _, Other), has_any(Other, [hearsay, thing, law, topic, undergoing]),
             \+ has(Other, measure), \+ harm(Other) ),
        \+ ( lemma(Preposition, from), up(Preposition, _, Other), has(Other, party) ),
        \+ answers(Noun, Preposition, Doer)
    ;   sharing(Noun, Head),                        % "abuses committed by"
        dep_in(Head, [acl, relcl], Verb),
        (   has_any(Verb, [doing, light]),
            \+ has(Verb, undergoing),
            \+ infinitive(Verb),
            agent(Verb, Doer)
        ;   lemma(Verb, involve),
            dep(Verb, dobj, Doer),
            sort_of(Doer, authority),
            \+ has_any(Noun, [casualty, aimed])
        )
    ;   sharing(Noun, Head),                        % "officers involved in the killing"
        up(Head, pobj, Preposition),
        has(Preposition, responsible),
        (   Doer is Preposition - 1,
            has(Doer, party)
        ;   up(Preposition, _, Doer)
        ),
        \+ has(Noun, state)
    ;   stray_agent(Noun, Doer)
    ;   up(Noun, pobj, In),                         % "police involvement in killings"
        lemma(In, in),
        up(In, prep, Share),
        spelt(Share, [involvement, complicity, participation]),
        ( modifier(Share, Doer) ; phrase_of(Share, Of, Doer), spelt(Of, [of, by]) ),
        ( sort_of(Doer, authority) ; sort_of(Doer, offender) )
    ;   sharing(Noun, Head),                        % "attributed the killings to the army"
        ( up(Head, dobj, Verb) ; up(Head, nsubjpass, Verb) ; dep(Head, acl, Verb) ),
        oblique(Verb, Preposition, Doer),
        lemma(Verb, Lemma),
        lemma(Preposition, Link),
        memberchk(Lemma-Link, [attribute-to, blame-on])
    ;   up(Noun, nsubj, Be),                        % "torture was standard practice by the police"
        has_any(Be, [be, presence]),
        oblique(Be, By, Doer),
        lemma(By, by),
        \+ answers(Noun, By, Doer),
        up(By, _, Head),
        ( Head == Be ; has_any(Head, [measure, adjective]) )
    ;   has(Noun, victimless),                      % "corruption among the police"
        (   phrase_of(Noun, Preposition, Doer)
        ;   up(Noun, nsubj, Verb),
            has_any(Verb, [be, presence]),
            oblique(Verb, Preposition, Doer)
        ),
        spelt(Preposition, [among, in, within, throughout]),
        sort_of(Doer, authority)
    ;   modifier(Noun, Doer),
        \+ has(Noun, casualty),
        \+ ( lemma(Doer, general), \+ up(Doer, poss, _) ),
        \+ ( lemma(Doer, security), lemma(Noun, threat) ),
        \+ befell(Noun, Doer),
        (   has(Noun, custodial)
        ->  \+ up(Doer, poss, _),
            ( has_any(Doer, [body, offender]) ; acronym(Doer) )
        ;   true
        ),
        (   sort_of(Doer, authority)
        ;   has(Noun, claimed),
            acronym(Doer),
            \+ has_any(Doer, [civic, party, trait])
        ;   sort_of(Doer, offender),
            \+ up(Doer, amod, _)
        ;   up(Doer, poss, _),
            phrase_of(Noun, Preposition, Other),
            spelt(Preposition, [of, against, on]),
            named(Other, _)
        )
    ),
    doers(Doer, Actors),
    \+ laborers(Noun, Actors),
    !.

laborers(Noun, _) :-                                % "self-censorship by editors"
    has(Noun, reflexive).
laborers(Noun, [Party|_]) :-                        % "forced labor by children"
    has(Noun, state),
    has(Noun, aspect(labour)),
    \+ lemma(Noun, exploitation),
    \+ has_any(Party, [authority, offender, provider, name]).

%   Doer may as well be the one who responds to the harm, or tells of it: "the monitoring of abuses
%   by the ombudsman", "complaints of abuse from prisoners".

answers(Noun, By, _) :-                             % "the death remained unexplained by police"
    up(By, _, Head),
    Head > Noun,
    has(Head, adjective),
    lemma(Head, Lemma),
    sub_atom(Lemma, _, _, 0, ed),
    !.
answers(Noun, Preposition, Doer) :-
    subject_matter(Noun, Above),
    \+ sort_of(Doer, offender),
    (   has(Above, response)
    ;   has(Above, hearsay),
        lemma(Preposition, from),
        \+ sort_of(Doer, authority),
        \+ has(Doer, provider)
    ),
    !.

%   Noun is what Above is about: "charges of torture", "opposition to acts of torture".

subject_matter(Noun, Above) :-
    first_conjunct(Noun, First),
    up(First, pobj, Preposition),
    spelt(Preposition, [of, to, on, into, about, for]),
    up(Preposition, prep, Head),
    \+ predicate(Head),
    (   Above = Head
    ;   has(Head, measure),
        subject_matter(Head, Above)
    ).

%   "Charges of torture against the officers" names those who are to answer for it.

defendants(Noun, [Party|_]) :-
    subject_matter(Noun, Above),
    (   spelt(Above, [charge, indictment, lawsuit, suit])
    ;   spelt(Above, [accusation, allegation, complaint]),
        ( sort_of(Party, authority) ; sort_of(Party, offender) ; has(Party, provider) )
    ),
    between(Noun, Party, Against),
    lemma(Against, against),
    !.

%   Only a passive has a use for "by", so the phrase belongs to the last harm before it.

stray_agent(Noun, Doer) :-
    next_phrase(Noun, by, By, Doer),
    \+ answers(Noun, By, Doer),
    up(By, _, Head),
    \+ ( passive(Head), \+ ( has(Head, doing), Head > Noun ) ),
    \+ ( dep(Noun, poss, Owner), sort_of(Owner, authority) ),
    \+ ( has(Head, noun), has_any(Head, [law, topic, kind(prosecution), kind(criticism)]),
         \+ harm(Head) ),
    \+ ( has(Head, hearsay),
         \+ ( Head < Noun, ( sort_of(Doer, offender) ; sort_of(Doer, authority) ) ) ),
    \+ ( has(Head, thing), \+ has(Head, measure), Head > Noun ),
    \+ ( between(Noun, By, Word), has(Word, hearsay) ).

%   "Lemma Other" follows Noun before any verb, wherever the parser has attached it.

next_phrase(Noun, Lemma, Preposition, Other) :-
    once(( near(Noun, 14, Preposition),
           (   lemma(Preposition, Lemma)
           ;   predicate(Preposition),
               \+ ( has(Preposition, doing), passive(Preposition) )
           ;   up(Preposition, nsubj, _)
           ;   has_any(Preposition, [stop, setting, subordinator, relative])
           )
         )),
    lemma(Preposition, Lemma),
    conjunct(Preposition, Joined),                  % "by or on behalf of"
    dep(Joined, pobj, Other).

doers(Noun, [First|More]) :-
    members(Noun, Members),
    include(can_act, Members, [First|More]).

can_act(Noun) :-
    (   party(Noun)
    ->  true
    ;   has(Noun, country)
    ).

modifier(Noun, Modifier) :-
    (   dep_in(Noun, [poss, compound, nmod, amod], Modifier)
    ;   dep(Noun, compound, Right),                 % "police human rights violations"
        has(Right, right),
        dep(Right, compound, Modifier)
    ;   up(Noun, pobj, Of),                         % "the army's campaign of killings"
        lemma(Of, of),
        up(Of, prep, Measure),
        has(Measure, course),
        dep_in(Measure, [poss, compound], Modifier)
    ;   up(Noun, conj, Earlier),                    % "police harassment and abuse"
        \+ dep_in(Noun, [det, poss, compound, amod], _),
        \+ phrase_of(Earlier, _, _),
        harm(Earlier),
        dep_in(Earlier, [poss, compound], Modifier)
    ).

%   "The judge's murder" and "police deaths" name those who died, whatever their power.

befell(Noun, Modifier) :-
    (   has(Noun, casualty)
    ->  \+ ( up(Modifier, amod, _), \+ has(Modifier, exposed) )
    ;   has(Noun, fatal),
        has(Noun, base),
        up(Modifier, poss, _),
        \+ has_any(Modifier, [body, country]),
        \+ acronym(Modifier),
        \+ ( phrase_of(Noun, Of, _), lemma(Of, of) )
    ).

%   The phrases of Head go with Noun: "arrests and torture by police", "abuses by police, such as".

sharing(Noun, Noun).
sharing(Noun, Head) :-
    up(Noun, Label, Above),
    (   Label == conj
    ->  \+ predicate(Above),
        Next = Above
    ;   Label == pobj,
        up(Above, prep, Next),
        \+ predicate(Next),
        (   has(Above, listing)
        ;   lemma(Above, of),
            has(Next, measure)
        )
    ),
    sharing(Next, Head).

noun_recipients(Noun, Found) :-
    \+ has(Noun, victimless),
    (   near_phrase(Noun, Preposition, Other),
        (   spelt(Preposition, [against, toward, towards])
        ;   spelt(Preposition, [of]),
            \+ ( has(Noun, weapon) ; has(Noun, actor_of), sort_of(Other, authority) )
        ;   lemma(Preposition, among),
            has_any(Noun, [state, reflexive])
        ;   lemma(Preposition, with),
            lemma(Noun, interference)
        ;   lemma(Preposition, for),
            has_any(Noun, [hardship, state])
        ;   lemma(Preposition, by),
            laborers(Noun, [Other])
        ;   lemma(Preposition, to),
            lemma(Noun, denial)
        ;   spelt(Preposition, [on, upon]),
            ( has(Noun, aimed) ; \+ has(Noun, negative) )
        ),
        (   named(Other, Found)
        ->  true
        ;   noun_cue(Other, Right),                 % "violations of the workers' rights"
            \+ harm(Right),
            owners(Other, Found)
        )
    ;   first_conjunct(Noun, First),                % "discrimination persisted against Roma"
        up(First, nsubj, Verb),
        (   has_any(Verb, [presence, be]),
            phrase_of(Verb, Against, Other),
            lemma(Against, against)
        ;   has_any(Verb, [presence, be]),          % "remained a problem for women"
            dep(Verb, attr, Problem),
            ( phrase_of(Problem, For, Other) ; phrase_of(Verb, For, Other) ),
            lemma(For, for),
            powerless(Other)
        ;   spelt(Verb, [affect, involve]),
            \+ ( lemma(Verb, involve), dep(Verb, dobj, Adult), \+ minor(Adult) ),
            dep(Verb, dobj, Other)
        ),
        named(Other, Found)
    ;   first_conjunct(Noun, First),                % "170 victims of forced labor"
        up(First, pobj, Of),
        lemma(Of, of),
        up(Of, prep, Victims),
        spelt(Victims, [victim, survivor]),
        (   ( Most = Victims ; up(Victims, pobj, Among), up(Among, _, Most) ),
            up(Most, nsubj, Be),
            has(Be, be),
            dep(Be, attr, Other)
        ->  parties(Other, Found)
        ;   ( dep(Victims, nummod, _) ; noun_actors(Noun, [by], _) ),
            Found = [Victims]
        )
    ;   next_phrase(Noun, against, Against, Other),
        \+ ( up(Against, _, Head), Head > Noun, has_any(Head, [hearsay, thing, topic, kind(_)]),
             \+ harm(Head) ),
        \+ ( up(Against, _, Head), Head < Noun, has(Head, kind(_)), \+ harm(Head),
             \+ ( Against =:= Noun + 1, \+ has(Head, kind(protest)), \+ lemma(Head, complaint) ) ),
        named(Other, Found)
    ;   lemma(Noun, discrimination),                % "occurred with respect to women"
        word(Respect),
        Respect > Noun,
        spelt(Respect, ['with respect to', 'with regard to']),
        dep(Respect, pobj, Other),
        parties(Other, Found)
    ;   sharing(Noun, Head),                        % "violence directed at"
        dep_in(Head, [acl, relcl], Verb),
        (   lemma(Verb, involve),
            dep(Verb, dobj, Other),
            ( minor(Other) ; lemma(Other, victim) )
        ;   has(Verb, undergoing),                  % "abuse endured by migrants"
            agent(Verb, Other)
        ;   has(Verb, aiming),
            ( object(Verb, Other), Other \== Head ; oblique(Verb, _, Other) )
        ;   has_any(Verb, [doing, light]),
            oblique(Verb, Against, Other),
            spelt(Against, [against, on, upon])
        ),
        parties(Other, Found)
    ;   modifier(Noun, Owner),
        befell(Noun, Owner),
        parties(Owner, Found)
    ;   modifier(Noun, Owner),
        \+ ( sort_of(Owner, authority), \+ ( has(Noun, custodial), up(Owner, poss, _) ) ),
        \+ sort_of(Owner, offender),
        (   up(Owner, poss, _)
        ->  has_any(Noun, [custodial, suffered])
        ;   has(Owner, party),
            \+ has(Owner, body),
            \+ lemma(Owner, child),                 % "child abuse" names nobody
            has(Noun, suffered)
        ),
        parties(Owner, Found)
    ),
    \+ defendants(Noun, Found).

%   A phrase of the noun's own, or one that it shares: "the arrest and torture of monks".

near_phrase(Noun, Preposition, Other) :-
    (   phrase_of(Noun, Preposition, Other),
        \+ ( dep(Noun, conj, Between), Between < Preposition, \+ harm(Between) )
    ;   \+ phrase_of(Noun, _, _),
        (   dep(Noun, conj, Next),
            harm(Next),
            \+ ( dep(Noun, punct, Comma), has(Comma, comma), \+ has(Noun, base) ),
            near_phrase(Next, Preposition, Other)
        ;   up(Noun, conj, _),
            first_conjunct(Noun, First),
            phrase_of(First, Preposition, Other),
            Preposition > Noun
        )
    ;   up(Noun, pobj, Of),                         % "acts of violence against"
        lemma(Of, of),
        up(Of, prep, Measure),
        has_any(Measure, [measure, hearsay]),
        phrase_of(Measure, Preposition, Other),
        Preposition > Noun
    ).

%!  stray_sufferers(+Noun, +Actors, -Sufferers) is semidet.
%
%   Where no phrase of Noun names them, those who bear a harm are the next people in its clause,
%   wherever the parser has put them: "early marriage was common among girls".

stray_sufferers(Noun, Actors, Sufferers) :-
    \+ has(Noun, victimless),
    \+ ( subject_matter(Noun, View), has(View, opinion) ),
    once(( near(Noun, 16, Other),
           (   has(Other, exposed),
               has_any(Other, [s, plural]),
               \+ up(Other, compound, _)
           ;   ends_scope(Other)
           ;   has_any(Other, [setting, subordinator, stop])
           ;   ( up(Other, nsubj, _) ; up(Other, nsubjpass, _) )
           ;   predicate(Other),
               tense(Other, _),
               \+ has_any(Other, [be, presence])
           )
         )),
    has(Other, exposed),
    first_conjunct(Other, First),
    up(First, Label, Link),
    memberchk(Label, [pobj, dobj]),
    (   spelt(Link, [against, among, on, involve, involving, affect, target])
    ;   lemma(Link, of),
        up(Link, _, Above),
        ( harm(Above) ; has_any(Above, [listing, measure]) )
    ;   lemma(Link, in),
        lemma(Other, community)
    ),
    \+ ( up(Link, _, Above), has_any(Above, [law, hearsay, topic, kind(prosecution)]) ),
    parties(Other, Parties),
    \+ defendants(Noun, Parties),
    subtract(Parties, Actors, Sufferers).
