:- module(pronouns,
          [ pronoun/2,                  % +Word, -Number
            referent/2                  % +Pronoun, -Referent
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(nouns).
:- use_module(verbs).

/** <module> What a pronoun stands for, within its sentence */

pronoun(Word, Number) :-
    lemma(Word, Lemma),
    (   (   memberchk(Lemma, [they, them, their])
        ;   memberchk(Lemma, [many, some, most]),
            up(Word, Label, Verb),
            ( Label == nsubjpass ; has(Verb, undergoing) )
        )
    ->  Number = plural
    ;   memberchk(Lemma, [he, him, his, she, her])
    ->  Number = person
    ;   memberchk(Lemma, [it, its]),
        Number = body
    ).

%   A subject stands for the subject of the clause that its own is joined to, or else for the only
%   party that agrees with it. An object stands for the last such party that is not its subject.

referent(Pronoun, Referent) :-
    pronoun(Pronoun, Number),
    up(Pronoun, Label, Head),
    findall(Noun,
            ( between(1, Pronoun, Noun), candidate(Noun, Number), \+ other_sex(Pronoun, Noun) ),
            Candidates),
    (   Label == nsubj,
        speaker(Pronoun, Head, Speaker)
    ->  Referent = Speaker
    ;   Label == nsubj,
        \+ has(Head, undergoing)
    ->  (   up(Head, conj, Earlier),
            subject(Earlier, Referent),
            memberchk(Referent, Candidates)
        ->  \+ ( Number == plural, object(Earlier, Other), Other \== Referent,
                 memberchk(Other, Candidates), \+ sort_of(Referent, authority) )
        ;   dep(Head, advcl, Earlier),              % "while women made up half, they earned less"
            own_subject(Earlier, Referent),
            memberchk(Referent, Candidates),
            has(Referent, exposed),
            \+ has(Head, negative)
        ->  true
        ;   Number \== plural,
            up(Head, ccomp, Saying),
            subject(Saying, Referent),
            Referent < Pronoun,
            ( Number == body -> \+ sort_of(Referent, monitor) ; Candidates = [Referent] )
        ->  memberchk(Referent, Candidates)
        ;   exclude(cannot_act, Candidates, [Referent]),
            \+ up(Referent, pobj, _),
            \+ ( Number == body,
                 ( \+ has(Head, negative) ; between(Referent, Pronoun, Law), law(Law) ) )
        )
    ;   Number \== body,
        (   Label == nsubjpass
        ->  Verb = Head
        ;   governing_verb(Pronoun, Verb)
        ),
        exclude(cannot_undergo(Verb), Candidates, Others),
        (   reverse(Others, Nearest),
            member(Referent, Nearest),
            \+ ( up(Referent, pobj, Of), \+ ( up(Of, _, Part), content(Part, Referent) ) )
        ->  true
        ;   last(Others, Referent),
            up(Referent, pobj, Preposition),
            spelt(Preposition, [against, on, at, to, of, into, for])
        ),
        \+ ( Number == plural, \+ has_any(Verb, [personal, kind(violence)]), thing_before(Pronoun) )
    ).

%   "The rebels said they would withdraw". Nobody is taken to own up to a harm in this way.

speaker(Pronoun, Verb, Speaker) :-
    up(Verb, ccomp, Saying),
    has(Saying, saying),
    own_subject(Saying, Subject),
    ( content(Subject, Inner) -> Speaker = Inner ; Speaker = Subject ),
    Speaker < Pronoun,
    ( party(Speaker) ; has(Speaker, country) ),
    (   dep(Verb, aux, Will),
        spelt(Will, [will, would, wo])
    ->  true
    ;   \+ has_any(Verb, [kind(violence), kind(coercion), kind(threat), light, be]),
        \+ negated(Verb),
        \+ ( has(Verb, undergoing), has(Speaker, monitor) ),
        \+ sort_of(Speaker, civic),
        \+ ( has(Speaker, monitor), \+ lemma(Pronoun, it) ),
        \+ ( between(Saying, Pronoun, Other), party(Other) ),
        \+ ( between(1, Speaker, Other), up(Other, Label, _), memberchk(Label, [nsubj, dobj]),
             Other \== Subject )
    ).

%   "Courts issued orders to protect women, but police ignored them."

thing_before(Pronoun) :-
    between(1, Pronoun, Noun),
    has(Noun, noun),
    has(Noun, s),
    up(Noun, Label, _),
    memberchk(Label, [nsubj, nsubjpass, dobj]),
    \+ party(Noun),
    \+ has_any(Noun, [hearsay, measure]).

other_sex(Pronoun, Noun) :-
    (   spelt(Pronoun, [he, him, his])
    ->  spelt(Noun, [woman, girl, wife, mother, daughter, sister, girlfriend, widow, nun])
    ;   spelt(Pronoun, [she, her]),
        spelt(Noun, [man, boy, husband, father, son, brother, boyfriend, uncle, monk])
    ).

cannot_act(Noun) :-
    sort_of(Noun, monitor),
    \+ sort_of(Noun, offender).

cannot_undergo(Verb, Noun) :-
    (   agent(Verb, Noun)
    ;   has(Noun, place)
    ;   sort_of(Noun, authority)
    ;   sort_of(Noun, monitor)
    ;   acronym(Noun),
        \+ has(Noun, party)
    ),
    !.

candidate(Noun, Number) :-
    has_any(Noun, [noun, name]),
    up(Noun, Label, _),
    memberchk(Label, [nsubj, nsubjpass, dobj, pobj, attr, dative]),
    once(( party(Noun) ; has(Noun, country), Label == nsubj )),
    (   ( has_any(Noun, [s, plural]) ; dep(Noun, conj, _) ),
        \+ ( has(Noun, name), has_any(Noun, [body, country]) )
    ->  Number = plural
    ;   has_any(Noun, [body, country])
    ->  Number = body
    ;   has(Noun, party)
    ->  Number = person
    ;   memberchk(Number, [person, body])
    ).
