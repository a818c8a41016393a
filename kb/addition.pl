% Learning to read digits from their sums.

:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).

%!  addition(+X, +Y, ?Sum) is semidet.
%
%   True when the images X and Y show digits that add up to Sum.

addition(X, Y, Sum) :-
    digit(X, A),
    digit(Y, B),
    Sum is A + B.

%!  long_addition(+Xs, +Ys, ?Sum) is semidet.
%
%   True when two equally long lists of images, most significant first, show numbers that add up
%   to the integer Sum. Each column is checked against Sum, so only a carry passes to the next.

long_addition(Xs, Ys, Sum) :-
    reverse(Xs, LowXs),
    reverse(Ys, LowYs),
    columns(LowXs, LowYs, 0, Sum).

columns([], [], Carry, Carry).
columns([X|Xs], [Y|Ys], Carry0, Sum) :-
    digit(X, A),
    digit(Y, B),
    Total is A + B + Carry0,
    Digit is Total mod 10,
    Carry is Total // 10,
    (   integer(Sum)
    ->  Sum mod 10 =:= Digit,
        Rest is Sum // 10,
        columns(Xs, Ys, Carry, Rest)
    ;   columns(Xs, Ys, Carry, Rest),
        Sum is 10 * Rest + Digit
    ).
