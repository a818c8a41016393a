:- module(nesy_functions,
          [ where/3,                    % +Flat, +Test, -Literal
            mapped/3,                   % +Value, +Function, -Result
            combined/4,                 % +A, +B, +Function, -Result
            switched/3                  % +Variable, +Rows, -Result
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [keep/2, limit/1, recall/2, remembered/3, too_large/0, variable/3]).
:- use_module(errors, [note_if_all_raise/2, undefined_case/0]).
:- use_module(guards, [case_of/2, cases_mask/2]).
:- use_module(flats, [distinct_values/2, entries/2, flat/4, integer_range/3, term_of/2,
                      value_count/2]).
:- use_module(pairing, [pairing/4, pointwise/6]).
:- autoload(intervals, [passing/4]).

/** <module> Functions of flat values

A function of one value is another table for the same variable. A function of two is a new variable,
with a case for each distinct result, so a running count or a carry stays small however many slots
it depends on.

A function is `Inputs-Goal-Output`, where Goal is a built-in that is run on each combination. Its
result is `Value-Guard`: Guard excludes the cases in which Goal fails or has an arithmetic error.
The result is `none` if that is all of them.
*/

%!  where(+Flat, +Test, -Literal) is det.
%
%   Literal holds where Flat passes Test, which is `Input-Goal`.

where(flat(Variable, Table, Mask), Test, Variable-Passed) :-
    b_getval(nesy_catching, Catching),
    remembered(where(Table, Mask, Test, Catching),
               passed(flat(Variable, Table, Mask), Test, Passed),
               Passed),
    (   Passed == 0
    ->  copy_term(Test, Input-Goal),
        note_if_all_raise(term_of(flat(Variable, Table, Mask), Input), Goal)
    ;   true
    ).

passed(Flat, Input-Goal, Mask) :-
    (   value_count(Flat, Count),
        Count > 100,
        passing(Flat, Input-Goal, Sure, Unsure)
    ->  true
    ;   Sure = 0,
        entries(Flat, Unsure)
    ),
    results(Unsure, Input, Goal, true, Results),
    findall(Case, member(Case-true, Results), Cases),
    cases_mask(Cases, Tested),
    Mask is Sure \/ Tested.

%!  mapped(+Value, +Function, -Result) is det.

mapped(Value, [Input]-Goal-Output, Result) :-
    combined(constant([]), Value, [_, Input]-Goal-Output, Result).

%!  combined(+A, +B, +Function, -Result) is det.

combined(A, B, Function, Result) :-
    b_getval(nesy_catching, Catching),
    remembered(combined(A, B, Function, Catching), combine(A, B, Function, Found), Found),
    (   Found == none
    ->  Function = [X, Y]-Goal-_,
        note_if_all_raise(( term_of(A, X), term_of(B, Y) ), Goal)
    ;   true
    ),
    Result = Found.

combine(A, B, [X, Y]-Goal-Output, Result) :-
    pairing(A, B, Pairing, Count),
    limit(table(Most)),
    (   Count > Most
    ->  keep(crowded, true),
        too_large
    ;   true
    ),
    (   Pairing = over(By, Variable)
    ->  findall(row(Mask, flat(Variable, _, Cases), Results),
                ( pointwise(By, Variable, A, B, Mask, Pairs),
                  results(Pairs, X-Y, Goal, Output, Results),
                  pairs_keys(Results, Own),
                  cases_mask(Own, Cases)
                ),
                Rows)
    ;   (   Pairing == swapped
        ->  Outer = B-Y, Inner = A-X
        ;   Outer = A-X, Inner = B-Y
        ),
        crossed(Outer, Inner, Goal-Output, By, Rows)
    ),
    (   Rows == []
    ->  Result = none
    ;   (   By == none
        ->  Rows = [row(_, Value, Results)],
            on_variable(Value, Results, Whole)
        ;   from_rows(By, Rows, Whole)
        ),
        where_defined(Whole, Result)
    ).

crossed(Outer-X, Inner-Y, Goal-Output, By, Rows) :-
    (   Outer = flat(By, _, _)
    ->  true
    ;   By = none
    ),
    distinct_values(Outer, Terms),
    entries(Inner, Entries),
    findall(row(Mask, Inner, Results),
            ( member(X-Mask, Terms), results(Entries, Y, Goal, Output, Results) ),
            Rows).

results(Entries, Input, Goal, Output, Results) :-
    findall(Case-Result,
            (   member(Case-Input, Entries),
                (   catch(Goal, error(evaluation_error(What), Context), undefined(What, Context))
                ->  Result = Output
                ;   Result = '$undefined'
                )
            ),
            Results).

undefined(What, Context) :-
    \+ undefined_case,
    throw(error(evaluation_error(What), Context)).

where_defined(constant(Term), Result) :-
    (   Term == '$undefined'
    ->  Result = none
    ;   Result = constant(Term)-[]
    ).
where_defined(flat(Variable, Table, Mask), flat(Variable, Table, Defined)-Guard) :-
    recall(Table, Values),
    findall(Case, ( arg(At, Values, '$undefined'), Case is At - 1 ), Cases),
    cases_mask(Cases, Undefined),
    Defined is Mask /\ \Undefined,
    (   Defined =:= Mask
    ->  Guard = []
    ;   Guard = [Variable-Defined]
    ).

%!  switched(+Variable, +Rows, -Result) is det.
%
%   For each `Mask-Value` of Rows, the value Result is Value where Variable is within Mask.

switched(Variable, Rows, Result) :-
    remembered(switched(Variable, Rows), switch(Variable, Rows, Result), Result).

switch(Variable, Rows, Result) :-
    (   \+ \+ ( member(_-flat(Other, _, _), Rows), Other \== Variable ),
        pairs_values(Rows, Values),
        maplist(integer_range, Values, Lows, Highs),
        min_list(Lows, Low),
        max_list(Highs, High),
        High > Low,
        High - Low =< 2_000
    ->  switch_run(Variable, Rows, Low, High, Result)
    ;   maplist(value_row, Rows, Table),
        from_rows(Variable, Table, Result)
    ).

%   The table is the *run* of all integers from Low to High. A row that is a run too needs only an
%   offset, so passing a result up through a recursion costs nothing for each of its values.

switch_run(Id/_, Rows, Low, High, flat(New, Table, Mask)) :-
    foldl(run_row(Low), Rows, Wires, 0, Mask),
    Count is High - Low + 1,
    variable(function(Id, Wires), Count, New),
    remembered(run(Low, High),
               ( numlist(Low, High, Integers),
                 Values =.. [integers|Integers],
                 flat(_, Values, _, flat(_, Table, _)),
                 keep(run(Table), Low)
               ),
               Table).

run_row(Low, Selected-Value, [Selected, Id, Cases, Positions], Mask0, Mask) :-
    row_input(Value, Id, Cases),
    (   Value = flat(_, Table, _),
        recall(run(Table), First)
    ->  Positions is First - Low,
        Own is Cases << Positions
    ;   entries(Value, Entries),
        findall(Position, ( member(_-Integer, Entries), Position is Integer - Low ), Positions),
        cases_mask(Positions, Own)
    ),
    Mask is Mask0 \/ Own.

value_row(Mask-Value, row(Mask, Value, Entries)) :-
    entries(Value, Entries).

%   `row(Mask, Value, Results)` says that where Variable is within Mask, Results has the term for
%   each case of Value. In a definition it is `[Mask, Id, Cases, Positions]`, with -1 for no Id.
%   Positions lists the new case for each of Cases, or is the number to add to them.

from_rows(Variable, Rows, Result) :-
    forall(member(row(_, Value, _), Rows), ( Value = constant(_) ; Value = flat(Variable, _, _) )),
    !,
    findall(Case-Term,
            ( member(row(Mask, Value, Results), Rows),
              case_of(Mask, Case),
              (   Value = constant(_)
              ->  Results = [_-Term]
              ;   memberchk(Case-Term, Results)
              )
            ),
            Pairs),
    keysort(Pairs, Sorted),
    on_variable(flat(Variable, _, _), Sorted, Result).
from_rows(Id/Cases, Rows, Result) :-
    foldl(row_wire, Rows, Wires, Pairs, []),
    keysort(Pairs, Sorted),
    positions(Sorted, _, -1, Terms),
    (   Terms = [Term]
    ->  Result = constant(Term)
    ;   length(Terms, Count),
        variable(function(Id, Wires), Count, New),
        note_origin(New, Id/Cases, Rows, Wires, Pairs),
        Values =.. [values|Terms],
        All is (1 << Count) - 1,
        flat(New, Values, All, Result)
    ).

note_origin(New, By, Rows, Wires, Pairs) :-
    (   maplist(row_on(Variable), Rows)
    ->  length(Pairs, Count),
        keep(origin(New), By-Variable-Count),
        keep(rows(New), Wires)
    ;   true
    ).

row_on(Variable, row(_, flat(Variable, _, _), _)).

row_wire(row(Mask, Value, Results), [Mask, Id, Cases, Positions], Pairs0, Pairs) :-
    row_input(Value, Id, Cases),
    unplaced(Results, Positions, Pairs0, Pairs).

row_input(constant(_), -1, 1).
row_input(flat(Id/_, _, Cases), Id, Cases).

unplaced([], [], Pairs, Pairs).
unplaced([_-Term|Results], [Position|Positions], [Term-Position|Pairs0], Pairs) :-
    unplaced(Results, Positions, Pairs0, Pairs).

positions([], _, _, []).
positions([Term-Position|Pairs], Previous, Last, Terms0) :-
    (   Term == Previous
    ->  Position = Last,
        Terms0 = Terms
    ;   Position is Last + 1,
        Terms0 = [Term|Terms]
    ),
    positions(Pairs, Term, Position, Terms).

on_variable(_, [_-Term|Results], constant(Term)) :-
    \+ ( member(_-Other, Results), Other \== Term ),
    !.
on_variable(flat(Id/Count, _, _), Results, Flat) :-
    spread(Results, 0, Count, Terms),
    Values =.. [values|Terms],
    pairs_keys(Results, Cases),
    cases_mask(Cases, Mask),
    flat(Id/Count, Values, Mask, Flat).

spread(_, Count, Count, []) :-
    !.
spread(Results0, Case, Count, [Term|Terms]) :-
    (   Results0 = [Case-Term|Results]
    ->  true
    ;   Term = '$undefined',
        Results = Results0
    ),
    Next is Case + 1,
    spread(Results, Next, Count, Terms).
