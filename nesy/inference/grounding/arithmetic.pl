:- module(nesy_arithmetic,
          [ evaluate/2,                 % +Expression, -Value
            compare_numbers/3,          % +Name, +Left, +Right
            comparison/2                % ?Name, ?Orders
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(flats, [integer_range/3, value_count/2]).
:- use_module(functions, [combined/4, mapped/3, where/3]).
:- use_module(guards, [post/1]).
:- use_module(sums, [linear/3, listable/1, quotient/3, remainder/3, spread_beyond/2, tabulated/2]).
:- use_module(values, [attached/2, concrete/1, expand/1, require_order/4, stands_for/2, value/2]).

/** <module> Arithmetic on symbolic terms

Every number is computed by Prolog's own is/2, so floats, rationals and errors are as they would be
in each world. Only integer addition and scaling, which are exact, are put off.
*/

%!  comparison(?Name, ?Orders) is nondet.

comparison(<, [<]).
comparison(>, [>]).
comparison(=<, [<, =]).
comparison(>=, [>, =]).
comparison(=:=, [=]).
comparison(=\=, [<, >, unordered]).

%!  compare_numbers(+Name, +Left, +Right) is nondet.
%
%   Go on where the comparison called Name holds.

compare_numbers(Name, Left, Right) :-
    Goal0 =.. [Name, Left, Right],
    (   around(Goal0, Core, Hole, Goal),
        compound(Core),
        Core \== Goal0,
        \+ summands(Core, 1, 0, _, _, [])
    ->  evaluate(Core, Value),
        stands_for(Hole, Value),
        comparing(Goal)
    ;   comparing(Goal0)
    ).

%   Core is the least part of Term that holds all that is symbolic, and Outer has Hole in its place.
%   Goals that differ in an observed value then share the table of Core.

around(Term, Core, Hole, Outer) :-
    (   compound(Term),
        compound_name_arguments(Term, Name, Arguments),
        Name \== '[|]',
        select(Inner, Arguments, Part, Parts),
        term_variables(Parts, [_])
    ->  compound_name_arguments(Outer, Name, Parts),
        around(Inner, Core, Hole, Part)
    ;   Core = Term,
        Outer = Hole
    ).

comparing(Goal) :-
    Goal =.. [Name, Left, Right],
    (   of_one_flat(Goal, Flat, Input, Test)
    ->  where(Flat, Input-Test, Literal),
        post(Literal)
    ;   evaluate(Left, A0),
        evaluate(Right, B0),
        comparison(Name, Orders0),
        (   whole_bound(A0, B0, Orders0, B, Orders)
        ->  require_order(arithmetic, A0, B, Orders)
        ;   require_order(arithmetic, A0, B0, Orders0)
        )
    ).

%   A sum is compared with the integer at or below a fraction, where a float holds it exactly.

whole_bound(sum(_, Low, High), constant(Bound), Orders0, constant(Whole), Orders) :-
    \+ integer(Bound),
    max(abs(Bound), max(-Low, High)) < 2 ** 53,
    Whole is floor(Bound),
    (   Whole =:= Bound
    ->  Orders = Orders0
    ;   findall(Order,
                ( member(Wanted-Order, [(<)-(<), (<)-(=), (>)-(>)]), memberchk(Wanted, Orders0) ),
                Orders)
    ).

of_one_flat(Term, Flat, Input, Copy) :-
    term_attvars(Term, [Symbolic]),
    value(Symbolic, Flat),
    Flat = flat(_, _, _),
    copy_term_nat(Symbolic-Term, Input-Copy).

%!  evaluate(+Expression, -Value) is nondet.

evaluate(Expression, Value) :-
    (   term_attvars(Expression, [])
    ->  mapped(constant(Expression), [X]-(Y is X)-Y, Value-_)
    ;   of_one_flat(Expression, Flat, Input, Copy)
    ->  mapped(Flat, [Input]-(Y is Copy)-Y, Result),
        defined(Result, Value)
    ;   attvar(Expression)
    ->  value(Expression, Stored),
        (   Stored = sum(_, _, _)
        ->  Value = Stored
        ;   expand(Expression),
            evaluate(Expression, Value)
        )
    ;   summands(Expression, 1, 0, Constant, Terms, [])
    ->  linear(Constant, Terms, Value)
    ;   compound_name_arguments(Expression, Name, Arguments),
        ( Arguments = [_] ; Arguments = [_, _] ),
        Name \== '[|]'
    ->  maplist(operand, Arguments, Values),
        operation(Name, Values, Value)
    ;   concrete(Expression),
        evaluate(Expression, Value)
    ).

operand(Expression, Value) :-
    (   number(Expression)
    ->  Value = constant(Expression)
    ;   value(Expression, Value),
        integer_range(Value, _, _)
    ->  true
    ;   evaluate(Expression, Value)
    ).

%   True when Expression adds up integers and multiples of symbolic ones.
%   Those keep the cases that they were made with, so the sum is the same whatever was tested since.

summands(Expression, Factor, Constant0, Constant, Terms0, Terms) :-
    (   attvar(Expression)
    ->  attached(Expression, Value),
        integer_range(Value, _, _),
        Constant = Constant0,
        Terms0 = [Factor-Value|Terms]
    ;   integer(Expression)
    ->  Constant is Constant0 + Factor * Expression,
        Terms0 = Terms
    ;   compound(Expression),
        linear_step(Expression, Factor, Constant0, Constant, Terms0, Terms)
    ).

linear_step(A + B, Factor, C0, C, T0, T) :-
    summands(A, Factor, C0, C1, T0, T1),
    summands(B, Factor, C1, C, T1, T).
linear_step(A - B, Factor, C0, C, T0, T) :-
    Opposite is -Factor,
    summands(A, Factor, C0, C1, T0, T1),
    summands(B, Opposite, C1, C, T1, T).
linear_step(-A, Factor, C0, C, T0, T) :-
    Opposite is -Factor,
    summands(A, Opposite, C0, C, T0, T).
linear_step(A * B, Factor0, C0, C, T0, T) :-
    (   integer(A)
    ->  Factor is Factor0 * A,
        summands(B, Factor, C0, C, T0, T)
    ;   integer(B),
        Factor is Factor0 * B,
        summands(A, Factor, C0, C, T0, T)
    ).

operation(Name, Values, Value) :-
    (   memberchk(Name, [+, -, *]),
        maplist(integer_valued, Values),
        maplist(stands_for, Terms, Values),
        Expression =.. [Name|Terms],
        summands(Expression, 1, 0, Constant, Parts, []),
        Parts \== []
    ->  linear(Constant, Parts, Value)
    ;   Values = [Sum, constant(Modulus)],
        spread_beyond(Sum, 64),
        integer(Modulus),
        Modulus > 0,
        ( Name == mod ; Name == rem, arg(2, Sum, Low), Low >= 0 )
    ->  remainder(Sum, Modulus, Flat),
        defined(Flat-[], Value)
    ;   Values = [Sum, constant(Divisor)],
        spread_beyond(Sum, 10_000),
        integer(Divisor),
        Divisor > 0,
        ( Name == div ; Name == (//), arg(2, Sum, Low), Low >= 0 ),
        \+ listable(Sum)
    ->  quotient(Sum, Divisor, Value)
    ;   Name == (*),
        select(Sum, Values, [Few]),
        spread_beyond(Sum, 10_000),
        Few = flat(_, _, _),
        value_count(Few, Count),
        Count =< 100,
        \+ listable(Sum)
    ->  stands_for(Factor, Few),
        expand(Factor),
        operation(*, [constant(Factor), Sum], Value)
    ;   member(Sum, Values),
        spread_beyond(Sum, 10_000),
        maplist(integer_valued, Values),
        piecewise(Name, Values, A, B)
    ->  (   require_order(arithmetic, A, B, [<]),
            piece(Name, <, A, B, Value)
        ;   require_order(arithmetic, A, B, [=, >]),
            piece(Name, >, A, B, Value)
        )
    ;   maplist(tabulated, Values, Flats),
        same_length(Values, Inputs),
        Expression =.. [Name|Inputs],
        (   Flats = [A, B]
        ->  combined(A, B, Inputs-(Y is Expression)-Y, Result)
        ;   Flats = [A],
            mapped(A, Inputs-(Y is Expression)-Y, Result)
        ),
        defined(Result, Value)
    ).

integer_valued(Value) :-
    integer_range(Value, _, _).

piecewise(abs, [A], A, constant(0)).
piecewise(min, [A, B], A, B).
piecewise(max, [A, B], A, B).

piece(abs, <, A, _, Value) :- linear(0, [-1-A], Value).
piece(abs, >, A, _, A).
piece(min, <, A, _, A).
piece(min, >, _, B, B).
piece(max, <, _, B, B).
piece(max, >, A, _, A).

defined(Whole-Guard, Value) :-
    maplist(post, Guard),
    stands_for(Term, Whole),
    (   attvar(Term)
    ->  value(Term, Value)
    ;   Value = Whole
    ).
