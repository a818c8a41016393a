% Learning to read digits from sums, some of which are made up. How many is learned too.

:- neural(digit/2, [0,1,2,3,4,5,6,7,8,9]).
:- choice(record(+term, -label), [honest, random]).
:- choice(random_sum(+term, -label), [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18]).

%!  recorded_sum(+X, +Y, ?Sum) is semidet.
%
%   True when Sum was recorded for the images X and Y. Each pair has choices of its own.

recorded_sum(X, Y, Sum) :-
    record(X-Y, honest),
    digit(X, A),
    digit(Y, B),
    Sum is A + B.
recorded_sum(X, Y, Sum) :-
    record(X-Y, random),
    random_sum(X-Y, Sum).
