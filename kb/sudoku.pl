% Learning to read a 4x4 Sudoku from one image, knowing only that it is filled in correctly.

:- neural(cell(+percept, between(1, 16), -label), [1,2,3,4]).

%!  sudoku(+Image, -Cells) is semidet.
%
%   True when Image shows Cells, row by row, and they are a solved Sudoku.

sudoku(Image, Cells) :-
    solved(Cells),
    numlist(1, 16, Places),
    maplist(cell(Image), Places, Cells).

solved([A,B,C,D, E,F,G,H, I,J,K,L, M,N,O,P]) :-
    maplist(permutation([1,2,3,4]),
            [ [A,B,C,D], [A,B,E,F], [E,F,G,H], [C,D,G,H], [A,E,I,M], [B,F,J,N],
              [I,J,K,L], [M,N,O,P], [I,J,M,N], [K,L,O,P], [C,G,K,O], [D,H,L,P] ]).
