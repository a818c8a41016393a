% Deciphering twelve unknown symbols from equations, such as 2 + 9 = 11, marked true or false.

:- neural(symbol/2, [0,1,2,3,4,5,6,7,8,9,+,=]).

%!  equation(+Images) is semidet.
%
%   True when Images show a correct sum of two decimal numbers.

equation(Images) :-
    append([Xs, [Plus], Ys, [Equals], Zs], Images),
    Xs = [_|_], Ys = [_|_], Zs = [_|_],
    symbol(Plus, +),
    symbol(Equals, =),
    number(Xs, X),
    number(Ys, Y),
    Z is X + Y,
    number(Zs, Z).

%   No number but 0 itself begins with 0.

number([Image], Digit) :-
    digit(Image, Digit).
number([First, Next|Images], Number) :-
    digit(First, Digit),
    Digit > 0,
    foldl(append_digit, [Next|Images], Digit, Number).

append_digit(Image, Number0, Number) :-
    digit(Image, Digit),
    Number is 10 * Number0 + Digit.

digit(Image, Digit) :-
    symbol(Image, Digit),
    integer(Digit).
