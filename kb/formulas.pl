% Learning to read handwritten formulas, such as 7 - 6 / 4, from their values.

:- neural(symbol/2, [1,2,3,4,5,6,7,8,9,+,-,*,/]).

%!  formula(+Images, +Result) is semidet.
%
%   True when Images show a formula whose value is Result, which may be a rounded float.

formula(Images, Result) :-
    value(Images, Value),
    abs(Value - Result) < 1.0e-6.

%!  value(+Images, -Value) is semidet.
%
%   True when Images show digits and operators in turn, and Value is their exact value.

value([Image|Images], Value) :-
    digit(Image, Digit),
    operations(Images, Factor, Rest),
    Value is Digit * Factor + Rest.

%   As * and / bind first, what follows a digit multiplies it by Factor and then adds Rest.

operations([], 1, 0).
operations([Sign, Image|Images], Factor, Rest) :-
    symbol(Sign, Operator),
    digit(Image, Digit),
    operations(Images, Factor0, Rest0),
    operation(Operator, Digit, Factor0, Rest0, Factor, Rest).

operation(+, Digit, Factor, Rest0, 1, Rest) :- Rest is Rest0 + Digit * Factor.
operation(-, Digit, Factor, Rest0, 1, Rest) :- Rest is Rest0 - Digit * Factor.
operation(*, Digit, Factor0, Rest, Factor, Rest) :- Factor is Factor0 * Digit.
operation(/, Digit, Factor0, Rest, Factor, Rest) :- Factor is Factor0 rdiv Digit.

digit(Image, Digit) :-
    symbol(Image, Digit),
    integer(Digit).
