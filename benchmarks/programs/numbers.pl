% Arithmetic on whole numbers that are read digit by digit.

:- neural(digit/2, between(0, 9)).

add(Left, Right, Sum) :-
    reading(Left, 0, A),
    reading(Right, 0, B),
    Sum =:= A + B.

reading([], Number, Number).
reading([Image|Images], Before, Number) :-
    digit(Image, Digit),
    After is Before * 10 + Digit,
    reading(Images, After, Number).

total(Images, Total) :-
    aggregate_all(sum(Digit), ( member(Image, Images), digit(Image, Digit) ), Total).
