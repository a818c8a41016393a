% Trains that can only be seen: a car's shape is shown as an image of a digit from 0 to 4, and its
% load as one from 5 to 9. Which trains go east is for nesy to find out.

:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).

:- modeh(1, eastbound(+train)).
:- modeb(*, has_car(+train, -car)).
:- modeb(1, shape(+car, #shape)).
:- modeb(1, load(+car, #load)).

% A train is a list of car(ShapeImage, LoadImage).

has_car(Train, Car) :-
    member(Car, Train).

shape(car(Image, _), Shape) :-
    nth0(Digit, [rectangle, bucket, ellipse, hexagon, u_shaped], Shape),
    digit(Image, Digit).

load(car(_, Image), Load) :-
    nth0(Place, [circle, triangle, square, diamond, star], Load),
    Digit is 5 + Place,
    digit(Image, Digit).
