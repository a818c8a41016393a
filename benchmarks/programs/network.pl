% The reliability of a square grid whose links each work six times in ten.

:- choice(link(+term, -label), [up-0.6, down-0.4]).
:- table live/2.

connected(Size) :-
    live(Size, at(Size, Size)).

live(_, at(1, 1)).
live(Size, Node) :-
    neighbour(Size, Node, Other),
    msort([Node, Other], Ends),
    link(Ends, up),
    live(Size, Other).

neighbour(Size, at(Row0, Column0), at(Row, Column)) :-
    member(Down-Across, [0-1, 1-0, 0-(-1), -1-0]),
    Row is Row0 + Down,
    Column is Column0 + Across,
    between(1, Size, Row),
    between(1, Size, Column).
