:- module(parties,
          [ members/2,                  % +Noun, -Members
            parties/2,                  % +Noun, -Parties
            named/2,                    % +Noun, -Named
            listed/2,                   % +Noun, -Item
            owners/2                    % +Noun, -Parties
          ]).
:- use_module(tree).
:- use_module(nouns).
:- use_module(pronouns).
:- use_module(verbs).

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
            First - Item =< 3,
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
    Preposition > Noun,
    \+ has(Preposition, listing),
    (   has(Inner, party)
    ->  has(Noun, s),
        ( has(Inner, base) ; has(Noun, part) )
    ;   \+ has(Inner, name)
    ),
    conjunct(Inner, Item),
    Item \== Inner,
    has(Item, s),
    party(Item).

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
        \+ has(Item, about),
        phrase_of(Item, Of, Owner),
        (   spelt(Of, [of, 'belonging to', for])
        ;   lemma(Of, by),
            ( has(Noun, right) ; spelt(Noun, [access, entry, visit]) )
        )
    ),
    parties(Owner, Parties),
    !.
