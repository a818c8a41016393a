:- module(nesy_sums,
          [ linear/3,                   % +Constant, +Terms, -Sum
            tabulated/2,                % +Value, -Flat
            remainder/3,                % +Sum, +Modulus, -Flat
            quotient/3,                 % +Sum, +Divisor, -Value
            spread_beyond/2,            % +Value, +Count
            listable/1,                 % +Value
            order/4                     % +Kind, +A, +B, -Order
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [define/2, keep/2, new_variable/2, recall/2, remembered/3, variable/3]).
:- use_module(flats, [entries/2, flat/4, integer_range/3, value_count/2]).
:- use_module(functions, [combined/4, mapped/3]).

/** <module> Integers that are linear in other values

A number of 100 digits has too many values to list. It is kept as `sum(Id, Low, High)`: a constant
plus multiples of flat values and of other sums. A comparison of sums is a variable that
`formula.py` builds from partial sums, and a remainder has no more cases than its modulus.
*/

%!  linear(+Constant, +Terms, -Sum) is det.
%
%   Sum is Constant plus each `Factor-Value` of Terms multiplied out.

linear(Constant, Terms, Sum) :-
    remembered(sum(Constant, Terms), new_sum(Constant, Terms, Sum), Sum).

new_sum(Constant, Terms, sum(Id, Low, High)) :-
    foldl(add_range, Terms, Constant-Constant, Low-High),
    maplist(term_wire, Terms, Wires),
    new_variable(0, Id/0),
    define(Id/0, sum(Constant, Wires)),
    keep(sum(Id), Constant-Terms).

add_range(Factor-Value, Low0-High0, Low-High) :-
    integer_range(Value, Least, Most),
    Low is Low0 + min(Factor * Least, Factor * Most),
    High is High0 + max(Factor * Least, Factor * Most).

term_wire(Factor-sum(Id, _, _), [Factor, Id]) :-
    !.
term_wire(Factor-Flat, [Factor, Id, Cases, Integers]) :-
    Flat = flat(Id/_, _, _),
    entries(Flat, Entries),
    pairs_keys_values(Entries, Cases, Integers).

%!  spread_beyond(+Value, +Count) is semidet.
%
%   True when Value is a sum whose range has more than Count integers.

spread_beyond(sum(_, Low, High), Count) :-
    High - Low >= Count.

%!  listable(+Value) is semidet.
%
%   True when Value has at most 10,000 values, however far apart they lie.

listable(sum(Id, _, _)) :-
    !,
    recall(sum(Id), Constant-Terms),
    remembered(listable(Id),
               ( foldl(add_listable, Terms, constant(Constant), _) -> Few = true ; Few = false ),
               Few),
    Few == true.
listable(_).

add_listable(Factor-Value, Flat0, Flat) :-
    listable(Value),
    tabulated(Value, Term),
    maplist(value_count, [Flat0, Term], [Before, Own]),
    Before * Own =< 100_000,
    add_term(none, Factor-Term, Flat0, Flat),
    value_count(Flat, Count),
    Count =< 10_000.

%!  tabulated(+Value, -Flat) is det.
%!  remainder(+Sum, +Modulus, -Flat) is det.
%
%   Flat, which may be a constant, lists the values of a sum or of its remainder.

tabulated(Value, Flat) :-
    reduced(none, Value, Flat).

remainder(Sum, Modulus, Flat) :-
    reduced(Modulus, Sum, Flat).

reduced(Modulus, sum(Id, _, _), Flat) :-
    !,
    remembered(reduced(Id, Modulus),
               ( recall(sum(Id), Constant-Terms),
                 foldl(add_term(Modulus), Terms, constant(Constant), Flat)
               ),
               Flat).
reduced(_, Flat, Flat).

add_term(Modulus, Factor-Value, Flat0, Flat) :-
    reduced(Modulus, Value, Term),
    (   Modulus == none
    ->  Expression = X + Factor * Y
    ;   Expression = (X + Factor * Y) mod Modulus
    ),
    combined(Flat0, Term, [X, Y]-(Z is Expression)-Z, Flat-_).

%!  quotient(+Sum, +Divisor, -Value) is det.
%
%   Value is `Sum div Divisor`: the whole multiples in each term, and the carry from what is left.

quotient(Sum, Divisor, Value) :-
    phrase(multiplied_out(1-Sum), Terms),
    maplist(divided(Divisor), Terms, Wholes, Rests),
    foldl(add_term(none), Rests, constant(0), Left),
    mapped(Left, [X]-(Y is X div Divisor)-Y, Carry-_),
    foldl(with_term, [1-Carry|Wholes], 0-[], Constant-Parts),
    linear(Constant, Parts, Value).

multiplied_out(Factor-sum(Id, _, _)) -->
    !,
    { recall(sum(Id), Constant-Terms),
      findall(Product-Value, ( member(Own-Value, [Constant-constant(1)|Terms]), Product is Factor * Own ),
              Scaled)
    },
    foldl(multiplied_out, Scaled).
multiplied_out(Term) -->
    [Term].

divided(Divisor, Factor-Value, Whole-Value, 1-Rest) :-
    divmod(Factor, Divisor, Whole, Part),
    mapped(Value, [X]-(Y is Part * X)-Y, Rest-_).

%!  order(+Kind, +A, +B, -Order) is det.
%
%   Order is a value that is `<`, `=` or `>`, as A stands to B in the `standard` order of terms or
%   in the `arithmetic` one. There it is `unordered` for NaN. The variable is the same whichever
%   way round A and B are given, which shows that `A < B` and `B =< A` exclude one another.

order(Kind, A, B, Order) :-
    (   A @> B
    ->  order(Kind, B, A, Reversed),
        mapped(Reversed, [X]-(nesy_sums:reversed(X, Y))-Y, Order-_)
    ;   integer_range(A, LowA, HighA),
        integer_range(B, LowB, HighB),
        HighA - LowA + HighB - LowB > 64
    ->  foldl(with_term, [1-A, -1-B], 0-[], Constant-Terms),
        linear(Constant, Terms, sum(Id, Low, High)),
        variable(sign(Id), 3, Variable),
        Possible is (2 << (1 + sign(High))) - (1 << (1 + sign(Low))),
        flat(Variable, values(<, =, >), Possible, Order)
    ;   tabulated(A, FlatA),
        tabulated(B, FlatB),
        combined(FlatA, FlatB, [X, Y]-(nesy_sums:compared(Kind, X, Y, Z))-Z, Order-_)
    ).

with_term(Factor-Value, Constant0-Terms0, Constant-Terms) :-
    (   Value = constant(Integer)
    ->  Constant is Constant0 + Factor * Integer,
        Terms = Terms0
    ;   Constant = Constant0,
        Terms = [Factor-Value|Terms0]
    ).

:- public reversed/2, compared/4.

reversed(<, >).
reversed(=, =).
reversed(>, <).
reversed(unordered, unordered).

compared(standard, X, Y, Order) :-
    compare(Order, X, Y).
compared(arithmetic, X, Y, Order) :-
    (   X < Y
    ->  Order = (<)
    ;   X > Y
    ->  Order = (>)
    ;   X =:= Y
    ->  Order = (=)
    ;   Order = unordered
    ).
