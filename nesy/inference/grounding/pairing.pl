:- module(nesy_pairing,
          [ pairing/4,                  % +A, +B, -Pairing, -Count
            pointwise/6                 % +By, +Variable, +A, +B, -Mask, -Pairs
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [recall/2]).
:- use_module(guards, [case_of/2]).
:- use_module(flats, [entries/2, value_count/2]).

/** <module> Which cases of two flat values can go together */

%!  pairing(+A, +B, -Pairing, -Count) is det.
%
%   A and B go together in at most Count ways. Where one was computed from the variable of the
%   other, or both from the same two, they are paired `over(By, Variable)`: case by case of those.
%   Else each value of the one with fewer is `crossed` with the other; B has fewer if `swapped`.

pairing(A, B, Pairing, Count) :-
    value_count(A, InA),
    value_count(B, InB),
    (   A = flat(Variable, _, _),
        B = flat(Variable, _, _)
    ->  Pairing = over(none, Variable),
        Count is min(InA, InB)
    ;   member(flat(Derived, _, _), [A, B]),
        recall(origin(Derived), By-Variable-Count),
        Count < InA * InB,
        maplist(follows_from(By, Variable), [A, B])
    ->  Pairing = over(By, Variable)
    ;   Count is InA * InB,
        (   A = flat(_, _, _),
            ( B = constant(_) ; InA > InB )
        ->  Pairing = swapped
        ;   Pairing = crossed
        )
    ).

follows_from(By, Variable, flat(Own, _, _)) :-
    (   ( Own == By ; Own == Variable )
    ->  true
    ;   recall(origin(Own), By-Variable-_)
    ).

%!  pointwise(+By, +Variable, +A, +B, -Mask, -Pairs) is nondet.
%
%   Pairs has `Case-(X-Y)` for each case of Variable, where By is within Mask.

pointwise(By, Variable, A, B, Mask, Pairs) :-
    maplist(seen_over(By, Variable), [A, B], [ViewA, ViewB]),
    (   By = _/Count
    ->  between(1, Count, At),
        Case is At - 1,
        Mask is 1 << Case
    ;   true
    ),
    slice(ViewA, Case, SliceA),
    slice(ViewB, Case, SliceB),
    zipped(SliceA, SliceB, Pairs),
    Pairs \== [].

seen_over(By, Variable, flat(Own, Table, Mask), View) :-
    (   Own == Variable
    ->  entries(flat(Own, Table, Mask), Entries),
        View = inner(Entries)
    ;   recall(Table, Values),
        (   Own == By
        ->  View = outer(Values, Mask)
        ;   recall(rows(Own), Wires),
            View = derived(Wires, Values, Mask)
        )
    ).

slice(inner(Entries), _, Entries).
slice(outer(Values, Mask), Case, every(Term)) :-
    term_at(Values, Mask, Case, Term).
slice(derived(Wires, Values, Mask), ByCase, Entries) :-
    member([Selected, _, Cases, Positions], Wires),
    getbit(Selected, ByCase) =:= 1,
    !,
    findall(Case, case_of(Cases, Case), Inputs),
    pairs_keys_values(Pairs, Inputs, Positions),
    findall(Case-Term,
            ( member(Case-Position, Pairs), term_at(Values, Mask, Position, Term) ),
            Entries).

term_at(Values, Mask, Case, Term) :-
    getbit(Mask, Case) =:= 1,
    At is Case + 1,
    arg(At, Values, Term).

zipped(every(X), Ys, Pairs) :-
    !,
    findall(Case-(X-Y), member(Case-Y, Ys), Pairs).
zipped(Xs, every(Y), Pairs) :-
    !,
    findall(Case-(X-Y), member(Case-X, Xs), Pairs).
zipped([I-X|Xs], [J-Y|Ys], Pairs0) :-
    !,
    (   I < J
    ->  zipped(Xs, [J-Y|Ys], Pairs0)
    ;   I > J
    ->  zipped([I-X|Xs], Ys, Pairs0)
    ;   Pairs0 = [I-(X-Y)|Pairs],
        zipped(Xs, Ys, Pairs)
    ).
zipped(_, _, []).
