:- module(parties,
          [ members/2,                  % +Noun, -Members
            parties/2,                  % +Noun, -Parties
            named/2,                    % +Noun, -Named
            listed/2,                   % +Noun, -Item
            content/2,                  % +Noun, -Inner
            party/1,                    % +Noun
            place/1,                    % +Noun
            acronym/1,                  % +Noun
            law/1,                      % +Noun
            sort_of/2,                  % +Noun, ?Class
            owners/2,                   % +Noun, -Parties
            absent/2,                   % +Noun, -Negation
            mention/4,                  % +Noun, -Name, -Start, -End
            count/2                     % +Noun, -Count
          ]).
:- use_module(tree).
:- use_module(clauses).

/** <module> Entity extraction: whom or what a noun phrase names */

%!  members(+Noun, -Members) is det.
%
%   Members are the heads of what the phrase lists. "Dozens of students" gives "students", and a
%   pronoun gives what it stands for, if the sentence leaves no doubt.

members(Noun, Members) :-
    findall(Member, member_of(Noun, Member), Found),
    list_to_set(Found, Members).

member_of(Noun, Member) :-
    listed(Noun, Item),
    (   content(Item, Inner)
    ->  member_of(Inner, Member)
    ;   pronoun(Item, _)
    ->  referent(Item, Referent),
        member_of(Referent, Member)
    ;   \+ has_any(Item, [pronoun, relative, determiner, number, amount, month, weekday, period,
                          adverb]),
        \+ ( has_any(Item, [adjective, verb]), \+ has(Item, party) ),
        \+ spelt(Item, [others, other, many, some, most, several, few, someone, anyone, everyone]),
        (   \+ has_any(Item, [party, name]),
            dep(Item, appos, Name),
            has(Name, party)
        ->  Member = Name
        ;   has(Item, s),                           % "the rebel groups ADF and M23"
            dep(Item, appos, First),
            has(First, name),
            dep(First, conj, _)
        ->  conjunct(First, Member)
        ;   Member = Item
        )
    ).

%!  parties(+Noun, -Parties) is semidet.
%
%   Parties are the members that are people or bodies of them. There is at least one.

parties(Noun, [First|More]) :-
    members(Noun, Members),
    include(party, Members, [First|More]).

%!  named(+Noun, -Named) is semidet.
%
%   Named are the members that are parties or places, which may stand for their people.

named(Noun, [First|More]) :-
    members(Noun, Members),
    include(party_or_place, Members, [First|More]).

party_or_place(Noun) :-
    (   party(Noun)
    ->  true
    ;   place(Noun)
    ).

%!  listed(+Noun, -Item) is multi.
%
%   Item is Noun, is joined to it, or is given as an example of it.

listed(Noun, Noun).
listed(Noun, Item) :-
    dep(Noun, Label, Word),
    (   Label == conj
    ->  \+ predicate(Word),
        Next = Word
    ;   Label == appos
    ->  \+ has(Word, name),
        \+ has(Noun, name),
        once(( between(Noun, Word, Comma), has(Comma, comma) )),
        once(( has(Word, s), has(Noun, s) ; has(Word, kind(_)) ; dep(Word, cc, _) )),
        Next = Word
    ;   has(Word, listing),
        \+ ( between(Noun, Word, Verb), predicate(Verb), up(Noun, nsubj, Verb) ),
        dep(Word, pobj, Next)
    ),
    listed(Next, Item).
listed(Noun, Item) :-                               % "killed 14 persons, including children"
    has(Noun, party),
    Such is Noun + 2,
    has(Such, listing),
    up(Such, _, Head),
    has(Head, verb),
    dep(Such, pobj, Next),
    party(Next),
    listed(Next, Item).
listed(Noun, Item) :-                               % "persons with disabilities, and women"
    has(Noun, party),
    phrase_of(Noun, Preposition, Inner),
    \+ has(Preposition, listing),
    (   has(Inner, party)
    ->  has(Inner, base),
        has(Noun, s)
    ;   \+ has(Inner, name)
    ),
    conjunct(Inner, Item),
    Item \== Inner,
    has(Item, s),
    party(Item).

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
    lemma(Of, of),
    !.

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
    findall(Noun, ( between(1, Pronoun, Noun), candidate(Noun, Number) ), Candidates),
    (   Label == nsubj,
        \+ has(Head, undergoing)
    ->  (   up(Head, conj, Earlier),
            subject(Earlier, Referent),
            memberchk(Referent, Candidates)
        ->  \+ ( Number == plural, object(Earlier, Other), Other \== Referent,
                 memberchk(Other, Candidates), \+ sort_of(Referent, authority) )
        ;   Number \== plural,                     % "Chad said it would"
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

%   "Courts issued orders to protect women, but police ignored them."

thing_before(Pronoun) :-
    between(1, Pronoun, Noun),
    has(Noun, noun),
    has(Noun, s),
    up(Noun, Label, _),
    memberchk(Label, [nsubj, nsubjpass, dobj]),
    \+ party(Noun),
    \+ has_any(Noun, [hearsay, measure]).

cannot_act(Noun) :-
    sort_of(Noun, monitor),
    \+ sort_of(Noun, offender).

cannot_undergo(Verb, Noun) :-
    (   agent(Verb, Noun)
    ;   sort_of(Noun, authority)
    ;   sort_of(Noun, monitor)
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

%!  party(+Noun) is semidet.
%
%   True when Noun is a person, a people or a body of people. A name is one unless it is a place's.

party(Noun) :-
    (   has(Noun, party)
    ->  \+ ( has(Noun, name), located(Noun), \+ has(Noun, body) ),
        \+ ( has(Noun, abstract), has(Noun, base), \+ has(Noun, name),     % "restricted movement"
             \+ dep_in(Noun, [det, poss, compound], _) )
    ;   has(Noun, name)
    ->  \+ has_any(Noun, [month, weekday, law, thing, hearsay, kind(_), right, expression, measure,
                          period, topic]),
        \+ place(Noun),
        \+ ( first_conjunct(Noun, First), up(First, pobj, Such), has(Such, listing),
             up(Such, _, Kind), has(Kind, noun), \+ party(Kind) )   % "sites such as Facebook"
    ;   has(Noun, noun),
        lemma(Noun, Lemma),
        member(Ending, [ists, ians, ees, ers, ors, smen, women]),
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
    ),
    !.

%!  owners(+Noun, -Parties) is semidet.
%
%   Noun belongs to Parties: "the activists' homes", "the homes of activists".

owners(Noun, Parties) :-
    (   dep(Noun, poss, Owner)
    ;   has_any(Noun, [right, expression]),         % "prisoner access", "NGO activities"
        dep(Noun, compound, Owner),
        has(Owner, party),
        \+ has(Owner, authority)
    ;   conjunct(Noun, Item),
        phrase_of(Item, Of, Owner),
        (   spelt(Of, [of, 'belonging to', for])
        ;   lemma(Of, by),
            ( has(Noun, right) ; spelt(Noun, [access, entry, visit]) )
        )
    ),
    parties(Owner, Parties),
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

%!  mention(+Noun, -Name, -Start, -End) is det.
%
%   Name is the phrase in lower case, without its article or its count.

mention(Noun, Name, Start, End) :-
    (   dep_in(Noun, [compound, amod, poss, nmod], Modifier),
        Modifier < Noun
    ->  leftmost(Modifier, Left)
    ;   Left = Noun
    ),
    once(( between(Left, Noun, First), ( First == Noun ; \+ unnamed(First) ) )),
    last_word(Noun, Last),
    span(First, Last, Start, End),
    text(Start, End, Text),
    downcase_atom(Text, Name).

unnamed(Word) :-
    (   has_any(Word, [number, comma, stop, conjunction, adverb, preposition, month])
    ;   has(Word, determiner),
        \+ up(Word, poss, _)
    ;   spelt(Word, [additional, various, certain, least, several, many, most, numerous, few])
    ),
    !.

last_word(Noun, Last) :-
    Next is Noun + 1,
    (   phrase_of(Noun, Next, Inner),
        (   lemma(Next, of),
            has_any(Noun, [party, name]),
            has_any(Inner, [party, name])
        ;   lemma(Next, with),
            has(Inner, trait)
        )
    ->  last_word(Inner, Last)
    ;   dep(Noun, appos, Name),                     % "the journalist Ali Musa"
        has(Name, name),
        \+ has_any(Name, [weekday, month]),
        leftmost(Name, Next)
    ->  Last = Name
    ;   Last = Noun
    ).

%!  count(+Noun, -Count) is semidet.
%
%   The sentence says that there were Count of Noun, or at least or about so many.

count(Noun, Count) :-
    (   dep(Noun, nummod, Number),
        \+ has(Noun, name)
    ->  true
    ;   up(Noun, pobj, Of),
        up(Of, prep, Number),
        content(Number, Noun)
    ),
    \+ ( dep(Number, _, Other), has(Other, number), numeral(Other, _) ),    % a range, or millions
    numeral(Number, Count).

numeral(Word, Count) :-
    lemma(Word, Lemma),
    (   nth1(Count, [one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
                     thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty],
             Lemma)
    ->  true
    ;   atom_codes(Lemma, Codes),
        exclude(==(0',), Codes, [First|Digits]),
        forall(member(Code, [First|Digits]), between(0'0, 0'9, Code)),
        number_codes(Count, [First|Digits])
    ).
