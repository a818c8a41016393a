:- module(nesy_intervals,
          [ passing/4                   % +Flat, +Test, -Sure, -Unsure
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [recall/2, remembered/3]).
:- use_module(guards, [case_of/2]).

/** <module> A comparison over a long sorted table, by halving

`abs(Value - Observed) < 1.0e-6` is asked of the same thousands of values for each observation.
Interval arithmetic settles whole ranges of them at once.
*/

%!  passing(+Flat, +Test, -Sure, -Unsure) is semidet.
%
%   The cases of the mask Sure pass Test, and of the rest only the `Case-Number` pairs of Unsure
%   may. False unless Test is a comparison that bounds/4 follows, over ascending numbers.

passing(flat(_, Table, Mask), Input-Goal, Sure, Unsure) :-
    Goal =.. [Name, Left, Right],
    signs(Name, Signs),
    bounds(Left - Right, Input, 0.0-0.0, _),
    recall(Table, Values),
    remembered(ascending(Table, Mask), ascending(Values, Mask, Ascending), Ascending),
    Ascending == true,
    findall(Part, part(Mask, Values, Input-(Left - Right), Signs, Part), Parts),
    aggregate_all(sum(Cases), member(sure(Cases), Parts), Sure),
    findall(Case-Number, member(Case-Number, Parts), Unsure).

signs(<, [-1]).
signs(=<, [-1]).
signs(>, [1]).
signs(>=, [1]).
signs(=:=, []).
signs(=\=, [-1, 1]).

ascending(Values, Mask, Ascending) :-
    findall(Value, ( case_of(Mask, Case), At is Case + 1, arg(At, Values, Value) ), Terms),
    (   maplist(ordinary, Terms),
        msort(Terms, Terms)
    ->  Ascending = true
    ;   Ascending = false
    ).

ordinary(Number) :-
    number(Number),
    abs(Number) < 1.0e100.

part(Mask, Values, Input-Difference, Signs, Part) :-
    Mask =\= 0,
    First is lsb(Mask) + 1,
    Last is msb(Mask) + 1,
    arg(First, Values, Least),
    arg(Last, Values, Most),
    (   First =:= Last
    ->  Case is First - 1,
        Part = Case-Least
    ;   bounds(Difference, Input, Least-Most, Low-High),
        ( Low > 0 -> Sign = 1 ; High < 0 -> Sign = -1 )
    ->  memberchk(Sign, Signs),
        Part = sure(Mask)
    ;   Lower is Mask /\ ((1 << ((First + Last) // 2)) - 1),
        ( Half = Lower ; Half is Mask - Lower ),
        part(Half, Values, Input-Difference, Signs, Part)
    ).

%   Each interval is widened by far more than any rounding.

bounds(Expression, Input, Range, Low-High) :-
    (   Expression == Input
    ->  Range = Low0-High0
    ;   ordinary(Expression)
    ->  Low0 = Expression,
        High0 = Expression
    ;   compound(Expression),
        compound_name_arguments(Expression, Name, Arguments),
        maplist(argument_bounds(Input, Range), Arguments, Ranges),
        operation(Name, Ranges, Low0, High0)
    ),
    Slack is 1.0e-12 * (abs(Low0) + abs(High0)),
    Low is Low0 - Slack,
    High is High0 + Slack.

argument_bounds(Input, Range, Argument, Bounds) :-
    bounds(Argument, Input, Range, Bounds).

operation(+, [A-B, C-D], A + C, B + D).
operation(-, [A-B, C-D], A - D, B - C).
operation(abs, [A-B], max(0, max(A, -B)), max(-A, B)).
