% The cheapest way across a square map, paying for each tile on it.

:- choice(price(+term, -label), [1-0.5, 2-0.3, 5-0.2]).
:- table onward(_, _, min).

cheapest(Size, Cost) :-
    onward(Size, 1/1, Cost).

onward(Size, Size/Size, Cost) :-
    price(Size/Size, Cost).
onward(Size, Row/Column, Cost) :-
    between(1, Size, NextRow),
    between(1, Size, NextColumn),
    abs(NextRow - Row) + abs(NextColumn - Column) =:= 1,
    onward(Size, NextRow/NextColumn, Later),
    price(Row/Column, Here),
    Cost is Here + Later.
