:- module(mentions,
          [ mention/4,                  % +Noun, -Name, -Start, -End
            count/2                     % +Noun, -Count
          ]).
:- use_module(tree).
:- use_module(nouns).

/** <module> The name and the number of a party */

%!  mention(+Noun, -Name, -Start, -End) is det.
%
%   Name is the phrase in lower case, without its article or its count.

mention(Noun, Name, Start, End) :-
    (   dep_in(Noun, [compound, amod, poss, nmod], Modifier),
        Modifier < Noun
    ->  leftmost(Modifier, Left)
    ;   Left = Noun
    ),
    (   aggregate_all(max(Word), ( between(Left, Noun, Word), parts_names(Word) ), Comma)
    ->  Earliest = Comma
    ;   Earliest = Left
    ),
    once(( between(Earliest, Noun, First), ( First == Noun ; \+ unnamed(First) ) )),
    last_word(Noun, Last),
    span(First, Last, Start, End),
    text(Start, End, Text),
    downcase_atom(Text, Name).

parts_names(Comma) :-                               % "Ali Musa, police spokesman Omar Bello"
    has(Comma, comma),
    Before is Comma - 1,
    has(Before, name).

unnamed(Word) :-
    (   has_any(Word, [number, comma, stop, conjunction, preposition, month])
    ;   has(Word, adverb),
        \+ ( up(Word, advmod, Next), spelt(Next, [own, displace]) )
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
