:- module(nouns,
          [ party/1,                    % +Noun
            powerless/1,                % +Party
            minor/1,                    % +Party
            place/1,                    % +Noun
            law/1,                      % +Noun
            acronym/1,                  % +Noun
            sort_of/2,                  % +Noun, ?Class
            content/2,                  % +Noun, -Inner
            absent/2                    % +Noun, -Negation
          ]).
:- use_module(tree).

/** <module> What sort of thing a noun names */

%!  party(+Noun) is semidet.
%
%   True when Noun is a person, a people or a body of people. A name is one unless it is a place's.

party(Noun) :-
    (   has(Noun, party)
    ->  \+ ( has(Noun, name), located(Noun), \+ has(Noun, body) ),
        \+ ( has(Noun, limb), dep(Noun, poss, Whose), spelt(Whose, [his, her]) ),
        \+ ( has(Noun, abstract), has(Noun, base), \+ has(Noun, name),     % "restricted movement"
             \+ dep_in(Noun, [det, poss, compound], _) )
    ;   has(Noun, name)
    ->  \+ has_any(Noun, [month, weekday, law, thing, hearsay, kind(_), right, expression, measure,
                          period, topic]),
        \+ place(Noun),
        \+ ( acronym(Noun), dep(Noun, nummod, _), \+ has(Noun, s) ),   % "10,000 SDG"
        \+ ( first_conjunct(Noun, First), up(First, pobj, Such), has(Such, listing),
             up(Such, _, Kind), has(Kind, noun),      % "sites such as Facebook"
             \+ party(Kind), \+ has(Kind, suffered) )
    ;   has(Noun, noun),
        lemma(Noun, Lemma),
        member(Ending, [ists, ians, ees, ers, ors, smen, women, '-year-old', '-year-olds']),
        sub_atom(Lemma, _, _, 0, Ending)
    ->  true
    ;   has(Noun, noun),                            % "the distributor censored"
        (   up(Noun, nsubj, Verb),
            has(Verb, negative),
            Endings = [ist, ian, ator, utor, ctor, ner, man]
        ;   up(Noun, pobj, Of),                     % "the murder of a banker"
            lemma(Of, of),
            up(Of, prep, Harm),
            has(Harm, fatal),
            dep(Noun, det, _),
            Endings = [ist, ian, er, or, man, ant]
        ),
        \+ has_any(Noun, [thing, law, place, kind(_), measure, topic, weapon, month, period]),
        lemma(Noun, Lemma),
        member(Ending, Endings),
        sub_atom(Lemma, _, _, 0, Ending)
    ->  true
    ;   has(Noun, noun),
        dep(Noun, relcl, Verb),
        dep(Verb, nsubj, Who),
        lemma(Who, who),
        \+ up(Noun, pobj, _)
    ).

%!  powerless(+Party) is semidet.
%
%   Party is people with no power over others, who are not there to report on them either.

powerless(Party) :-
    \+ has_any(Party, [authority, provider, offender, monitor, place]),
    \+ ( has(Party, part), sort_of(Party, authority) ),
    \+ ( has(Party, body), \+ has(Party, populace) ),
    \+ ( has(Party, name), \+ has(Party, party) ).

minor(Party) :-
    (   has(Party, minor)
    ;   dep_in(Party, [compound, amod, nmod], Age),
        spelt(Age, [child, underage])
    ),
    !.

place(Noun) :-
    (   has(Noun, place)
    ->  true
    ;   has(Noun, name),
        \+ has_any(Noun, [party, month, weekday, law, thing]),
        (   located(Noun)
        ->  true
        ;   first_conjunct(Noun, First),            % "shelled Aleppo"
            up(First, Label, Verb),
            memberchk(Label, [dobj, nsubjpass]),
            has(Verb, territorial)
        ->  true
        ;   up(Noun, pobj, Of),                     % "the city of Homs"
            up(Of, prep, Kind),
            lemma(Of, of),
            has(Kind, place)
        )
    ).

law(Noun) :-
    (   has(Noun, law)
    ->  true
    ;   has(Noun, name),
        lemma(Noun, act)
    ).

acronym(Noun) :-
    has(Noun, name),
    span(Noun, Noun, Start, End),
    text(Start, End, Text),
    upcase_atom(Text, Text).

located(Noun) :-
    first_conjunct(Noun, First),
    up(First, pobj, Preposition),
    has(Preposition, locating),
    \+ ( lemma(Preposition, at), up(Preposition, _, Verb), has(Verb, aiming) ).

%!  sort_of(+Noun, ?Class) is semidet.
%
%   Noun is in Class by its head, or by another word of its name: "police spokesman", "Ali, a monk".

sort_of(Noun, Class) :-
    (   has(Noun, Class)
    ;   dep_in(Noun, [compound, appos, amod, nmod], Word),
        has(Word, Class),
        \+ ( Class == authority, has(Noun, civic) )  % "government critics"
    ;   has(Noun, part),
        phrase_of(Noun, Of, Whole),
        lemma(Of, of),
        sort_of(Whole, Class)
    ;   Class == authority,                         % "prison staff"
        has(Noun, part),
        ( dep(Noun, compound, Jail) ; phrase_of(Noun, _, Jail) ),
        spelt(Jail, [prison, jail, penitentiary])
    ),
    !.

%!  content(+Noun, -Inner) is semidet.
%
%   Noun only measures Inner: "a number of", "three of", "cases of".

content(Noun, Inner) :-
    (   has_any(Noun, [measure, number, determiner, pronoun, amount, adjective, relative])
    ->  true
    ;   lemma(Noun, Lemma),
        member(Ending, ['-thirds', '-third', '-quarter', '-half']),
        sub_atom(Lemma, _, _, 0, Ending)
    ),
    \+ has(Noun, name),
    phrase_of(Noun, Of, Inner),
    (   lemma(Of, of)
    ;   lemma(Of, in),                              % "one in four children"
        has(Noun, number),
        dep(Inner, nummod, _),
        has(Inner, party)
    ),
    !.

%!  absent(+Noun, -Negation) is semidet.

absent(Noun, Negation) :-
    (   has(Noun, negation),
        Negation = Noun
    ;   dep_in(Noun, [det, neg, preconj, amod, nummod], Negation),
        has(Negation, negation)
    ;   up(Noun, conj, Earlier),
        \+ dep(Noun, det, _),
        \+ joined_by(Noun, but),
        absent(Earlier, Negation)
    ),
    !.
