% A formula is read from left to right, keeping the finished terms apart from the present one.

:- neural(symbol/2, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, +, -, *, /]).

formula([Image|Images], Result) :-
    operand(Image, First),
    rest(Images, 0, First, Value),
    abs(Value - Result) < 1.0e-6.

rest([], Done, Term, Value) :-
    Value is Done + Term.
rest([Sign, Image|Images], Done0, Term0, Value) :-
    symbol(Sign, Operator),
    operand(Image, Number),
    take(Operator, Number, Done0, Term0, Done, Term),
    rest(Images, Done, Term, Value).

take(+, Number, Done0, Term, Done, Number) :- Done is Done0 + Term.
take(-, Number, Done0, Term0, Done, Term) :- Done is Done0 + Term0, Term is -Number.
take(*, Number, Done, Term0, Done, Term) :- Term is Term0 * Number.
take(/, Number, Done, Term0, Done, Term) :- Term is Term0 / Number.

operand(Image, Number) :-
    symbol(Image, Number),
    number(Number).
