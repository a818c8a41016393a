:- module(circumstances,
          [ date/4,                     % +Word, -Year, -Month, -Text
            location/2                  % +Word, -Noun
          ]).
:- use_module(tree).
:- use_module(complements).
:- use_module(nouns).

/** <module> When and where an act took place */

%!  date(+Word, -Year, -Month, -Text) is semidet.
%
%   Text, such as "3 May 2019", dates the act that Word names. A part that it lacks is 0.

date(Word, Year, Month, Text) :-
    once(( setting(Word, Time), calendar(Time) )),
    edge(Time, -1, First),
    edge(Time, 1, Last),
    (   between(First, Last, Digits),
        year(Digits, Found)
    ->  Year = Found
    ;   Joint is Last + 1,                          % "between January and June 2023"
        spelt(Joint, [and, to]),
        Other is Joint + 1,
        month(Other, Later),
        once(( between(First, Last, Name), month(Name, Earlier) )),
        Earlier < Later,
        Digits is Other + 1,
        year(Digits, Found)
    ->  Year = Found
    ;   Year = 0
    ),
    (   between(First, Last, Named),
        month(Named, Number)
    ->  Month = Number
    ;   Month = 0
    ),
    span(First, Last, Start, End),
    text(Start, End, Text).

calendar(Word) :-
    (   month(Word, _)
    ->  true
    ;   year(Word, _),
        up(Word, Label, Head),
        (   Label == pobj
        ->  has(Head, timing)
        ;   has(Head, kind(_)),
            has(Head, base)
        )
    ).

%   The first or the last word of a date.

edge(Word, Step, Edge) :-
    Next is Word + Step,
    Beyond is Next + Step,
    (   Next > 0,
        ( month(Next, _) ; year(Next, _), \+ year(Word, _) ; day(Next), month(Word, _) )
    ->  edge(Next, Step, Edge)
    ;   Step =:= 1,
        day(Word),
        has(Next, comma),
        year(Beyond, _)
    ->  Edge = Beyond
    ;   Edge = Word
    ).

year(Word, Year) :-
    digits(Word, Year),
    between(1800, 2099, Year).

day(Word) :-
    digits(Word, Day),
    between(1, 31, Day).

digits(Word, Number) :-
    has(Word, number),
    lemma(Word, Lemma),
    atom_number(Lemma, Number),
    integer(Number).

month(Word, Month) :-
    has(Word, month),
    \+ ( Before is Word - 1, Before > 0, has(Before, name), \+ has(Before, weekday) ),
    lemma(Word, Name),
    sub_atom(Name, 0, 3, _, Short),
    nth1(Month, [jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec], Short).

%!  location(+Word, -Noun) is semidet.

location(Word, Noun) :-
    setting(Word, Noun),
    ( has(Noun, name) ; dep(Noun, compound, Name), has(Name, name) ),   % "Tarsa village"
    place(Noun),
    up(Noun, pobj, Preposition),
    (   has(Preposition, locating)
    ->  true
    ;   up(Preposition, prep, Kind),
        has(Kind, place),
        up(Kind, pobj, Outer),
        has(Outer, locating)
    ),
    !.

%   A noun in a phrase of the act's own clause, or else of the clause that it continues.

setting(Word, Noun) :-
    (   dep_in(Word, [npadvmod, nummod, compound], Noun),
        ( has(Word, verb) ; \+ has(Noun, name) ; has(Noun, month) )
    ;   phrase_of(Word, Preposition, Outer),
        Preposition < Word,
        \+ has(Preposition, setting),
        (   Noun = Outer
        ;   oblique(Outer, _, Noun)
        )
    ;   oblique(Word, _, Noun)
    ).
setting(Word, Noun) :-
    has(Word, verb),
    up(Word, Label, Head),
    (   memberchk(Label, [conj, xcomp])
    ;   Label == advcl,
        has(Word, ing)
    ),
    \+ dep_in(Word, [nsubj, nsubjpass], _),
    setting(Head, Noun).
