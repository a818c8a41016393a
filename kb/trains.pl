% Which trains go east? A made-up rule-learning task after Michalski's trains.

:- modeh(1, eastbound(+train)).
:- modeb(*, has_car(+train, -car)).
:- modeb(1, short(+car)).
:- modeb(1, closed(+car)).
:- modeb(1, colour(+car, #colour)).
:- modeb(1, weight(+car, -tonnes)).

has_car(Train, Car) :- car(Car, Train, _, _, _, _).
short(Car)          :- car(Car, _, short, _, _, _).
closed(Car)         :- car(Car, _, _, closed, _, _).
colour(Car, Colour) :- car(Car, _, _, _, Colour, _).
weight(Car, Tonnes) :- car(Car, _, _, _, _, Tonnes).

%!  car(?Car, ?Train, ?Length, ?Roof, ?Colour, ?Tonnes) is nondet.

:- dynamic car/6.

car(t1a, t1, short, closed, blue, 35).        car(t1b, t1, short, open, green, 21).
car(t2a, t2, long, open, green, 16).          car(t2b, t2, long, open, red, 43).
car(t2c, t2, long, closed, blue, 19).         car(t3a, t3, long, open, green, 44).
car(t3b, t3, short, open, blue, 45).          car(t3c, t3, long, closed, green, 48).
car(t4a, t4, short, open, green, 46).         car(t4b, t4, short, closed, green, 19).
car(t5a, t5, long, open, red, 23).            car(t5b, t5, long, closed, red, 7).
car(t6a, t6, short, closed, blue, 6).         car(t6b, t6, long, open, blue, 25).
car(t7a, t7, long, open, blue, 6).            car(t7b, t7, long, open, blue, 12).
car(t8a, t8, long, closed, blue, 43).         car(t8b, t8, long, open, green, 16).
car(t8c, t8, long, closed, blue, 21).         car(t9a, t9, long, closed, red, 42).
car(t9b, t9, short, open, green, 21).         car(t10a, t10, short, open, red, 22).
car(t10b, t10, short, open, green, 45).       car(t11a, t11, short, open, green, 41).
car(t11b, t11, short, closed, green, 46).     car(t12a, t12, long, closed, blue, 25).
car(t12b, t12, long, closed, green, 6).       car(t13a, t13, long, closed, red, 29).
car(t13b, t13, long, closed, blue, 29).       car(t14a, t14, short, open, blue, 41).
car(t14b, t14, long, closed, red, 9).         car(t14c, t14, long, closed, red, 27).
car(t15a, t15, short, open, green, 23).       car(t15b, t15, long, open, blue, 7).
car(t16a, t16, long, open, green, 9).         car(t16b, t16, long, closed, blue, 29).
car(t17a, t17, short, open, red, 35).         car(t17b, t17, short, open, blue, 37).
car(t18a, t18, long, closed, blue, 31).       car(t18b, t18, short, closed, red, 17).
car(t19a, t19, long, closed, green, 37).      car(t19b, t19, long, closed, blue, 42).
car(t20a, t20, short, closed, blue, 42).      car(t20b, t20, long, closed, blue, 20).
car(t20c, t20, short, closed, red, 9).        car(t21a, t21, long, open, green, 20).
car(t21b, t21, long, closed, red, 35).        car(t21c, t21, long, open, red, 13).
car(t22a, t22, long, open, green, 23).        car(t22b, t22, long, closed, green, 45).
car(t23a, t23, long, open, red, 42).          car(t23b, t23, long, open, red, 7).
car(t24a, t24, short, open, blue, 35).        car(t24b, t24, long, closed, blue, 14).
car(t24c, t24, short, open, blue, 29).        car(t25a, t25, long, open, green, 11).
car(t25b, t25, short, open, green, 18).       car(t26a, t26, short, open, red, 48).
car(t26b, t26, long, closed, blue, 24).

pos(eastbound(t1)).   pos(eastbound(t2)).   pos(eastbound(t4)).   pos(eastbound(t6)).
pos(eastbound(t9)).   pos(eastbound(t11)).  pos(eastbound(t17)).  pos(eastbound(t18)).
pos(eastbound(t20)).  pos(eastbound(t21)).  pos(eastbound(t23)).  pos(eastbound(t26)).

neg(eastbound(t3)).   neg(eastbound(t5)).   neg(eastbound(t7)).   neg(eastbound(t8)).
neg(eastbound(t10)).  neg(eastbound(t12)).  neg(eastbound(t13)).  neg(eastbound(t14)).
neg(eastbound(t15)).  neg(eastbound(t16)).  neg(eastbound(t19)).  neg(eastbound(t22)).
neg(eastbound(t24)).  neg(eastbound(t25)).
