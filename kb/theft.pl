% Sentencing for theft in Chinese courts, after Huang and colleagues (ICDM 2020). A network tags
% each sentence of a judgment with the elements that it states; the law turns them into months.

:- neural(tag(+percept, [no_damage, attitude, surrender, again, young, forgive, tool, indoor, theft],
              -label),
          [no, yes]).

:- parameter(months_per_thousand, 1.0).
:- parameter(base_months, 5.0).
:- parameter(no_damage, 0.0).
:- parameter(attitude, 0.0).
:- parameter(surrender, 0.0).
:- parameter(again, 0.0).
:- parameter(young, 0.0).
:- parameter(forgive, 0.0).
:- parameter(tool, 0.0).
:- parameter(indoor, 0.0).
:- parameter(theft, 0.0).

% What the wording of a judgment settles; theft_cues.pl has these rules.
:- dynamic states/2, lacks/2.

all_elements([no_damage, attitude, surrender, again, young, forgive, tool, indoor, theft]).

%!  annotated(+Percept, ?Tags) is semidet.
%
%   True when the sentence Percept states just the elements Tags, in the order above.

annotated(Percept, Tags) :-
    all_elements(All),
    tags(All, Percept, Tags).

tags([], _, []).
tags([Element|Elements], Percept, [Element|Tags]) :-
    tag(Percept, Element, yes),
    tags(Elements, Percept, Tags).
tags([Element|Elements], Percept, Tags) :-
    tag(Percept, Element, no),
    tags(Elements, Percept, Tags).

%!  lawful(+Sentences, +Amount, -Elements) is semidet.
%
%   True when the judgment, a list of `Percept-Text`, states Elements, and they agree with one
%   another and with the conviction.

lawful(Judgment, Amount, Elements) :-
    list_to_set(Judgment, Sentences),
    all_elements(All),
    elements(All, Sentences, Elements),
    \+ ( implies(A, B), memberchk(A, Elements), \+ memberchk(B, Elements) ),
    \+ ( memberchk(indoor, Elements), memberchk(theft, Elements) ),
    once(punishable(Amount, Elements)).

elements([], _, []).
elements([Element|Others], Sentences, Elements) :-
    stated(Sentences, Element, Answer),
    (   Answer == yes
    ->  \+ lacks(Sentences, Element),
        Elements = [Element|Rest]
    ;   Elements = Rest
    ),
    elements(Others, Sentences, Rest).

stated([], _, no).
stated([Percept-Text|Sentences], Element, Answer) :-
    (   states(Text, Element)
    ->  Here = yes
    ;   true
    ),
    tag(Percept, Element, Here),
    stated(Sentences, Element, Later),
    (   Here == yes
    ->  Answer = yes
    ;   Answer = Later
    ).

implies(forgive, no_damage).
implies(surrender, attitude).

punishable(Amount, _) :- Amount >= 1000.
punishable(_, Elements) :- memberchk(indoor, Elements).
punishable(_, Elements) :- memberchk(theft, Elements).
punishable(Amount, Elements) :- Amount >= 500, memberchk(again, Elements).

%!  term(+Amount, +Elements, -Months) is det.
%
%   Months is the prison term: a base from the amount in yuan, which each element scales.

term(Amount, Elements, Months) :-
    band(Amount, Yuan),
    parameter(months_per_thousand, Slope),
    parameter(base_months, Base),
    foldl(add_share, Elements, 1, Factor),
    Months is (Slope * Yuan / 1000 + Base) * Factor.

add_share(Element, Factor0, Factor) :-
    parameter(Element, Share),
    Factor is Factor0 + Share.

band(Amount, 499) :- Amount =< 499, !.
band(Amount, 999) :- Amount < 1000, !.
band(Amount, Yuan) :- Yuan is 1000 * floor(Amount / 1000 + 0.5).
