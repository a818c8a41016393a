:- module(nesy_flats,
          [ flat/4,                     % +Variable, +Values, +Mask, -Flat
            entries/2,                  % +Value, -Pairs
            term_of/2,                  % +Value, -Term
            distinct_values/2,          % +Value, -Pairs
            value_count/2,              % +Value, -Count
            integer_range/3             % +Value, -Low, -High
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [keep/2, recall/2, remembered/3]).
:- use_module(guards, [case_of/2, cases_mask/2]).

/** <module> Values with few enough cases to list

A value is `constant(Term)`, or `flat(Variable, Table, Mask)`: the ground term that Table lists for
the case of Variable, which lies within Mask.
*/

%!  flat(+Variable, +Values, +Mask, -Flat) is det.
%
%   The arguments of Values are the table.

flat(Variable, Values, Mask, flat(Variable, Table, Mask)) :-
    variant_sha1(Values, Table),
    keep(Table, Values).

%!  entries(+Value, -Pairs) is det.
%
%   Pairs has `Case-Term` for each possible case.

entries(constant(Term), [0-Term]).
entries(flat(_, Table, Mask), Pairs) :-
    recall(Table, Values),
    findall(Case-Term, ( case_of(Mask, Case), At is Case + 1, arg(At, Values, Term) ), Pairs).

%!  term_of(+Value, -Term) is nondet.

term_of(Value, Term) :-
    entries(Value, Entries),
    member(_-Term, Entries).

%!  distinct_values(+Value, -Pairs) is det.
%
%   Pairs has `Term-Mask` for each term that Value may be, in the order of their first cases.

distinct_values(Value, Pairs) :-
    entries(Value, Entries),
    transpose_pairs(Entries, ByTerm),
    group_pairs_by_key(ByTerm, Groups),
    sort(2, @<, Groups, InOrder),
    maplist(group_mask, InOrder, Pairs).

group_mask(Term-Cases, Term-Mask) :-
    cases_mask(Cases, Mask).

%!  value_count(+Value, -Count) is det.

value_count(constant(_), 1).
value_count(flat(_, _, Mask), Count) :-
    Count is popcount(Mask).

%!  integer_range(+Value, -Low, -High) is semidet.
%
%   True when Value, which may also be a sum, is always an integer from Low to High.

integer_range(constant(Integer), Integer, Integer) :-
    integer(Integer).
integer_range(sum(_, Low, High), Low, High).
integer_range(flat(Variable, Table, Mask), Low, High) :-
    (   recall(run(Table), First)
    ->  Low is First + lsb(Mask),
        High is First + msb(Mask)
    ;   remembered(range(Table, Mask), flat_range(flat(Variable, Table, Mask), Range), Range),
        Range = Low-High
    ).

flat_range(Flat, Range) :-
    entries(Flat, Entries),
    pairs_values(Entries, Terms),
    (   maplist(integer, Terms)
    ->  min_list(Terms, Low),
        max_list(Terms, High),
        Range = Low-High
    ;   Range = none
    ).
