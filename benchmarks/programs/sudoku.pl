% A board of images is a solved Sudoku if no two cells that see each other are alike.

:- neural(small/2, between(1, 4)).
:- neural(large/2, between(1, 9)).

valid(Box, Board) :-
    \+ ( cell(Board, Row1, Column1, Digit),
         cell(Board, Row2, Column2, Digit),
         Row1-Column1 @< Row2-Column2,
         (   Row1 == Row2
         ;   Column1 == Column2
         ;   Row1 // Box =:= Row2 // Box,
             Column1 // Box =:= Column2 // Box
         )
       ).

cell(Board, Row, Column, Digit) :-
    nth0(Row, Board, Images),
    nth0(Column, Images, Image),
    (   length(Board, 4)
    ->  small(Image, Digit)
    ;   large(Image, Digit)
    ).
