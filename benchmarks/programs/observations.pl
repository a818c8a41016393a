% Things that can be observed of a few percepts, each of which has one of some hidden labels.

:- neural(digit/2, between(0, 9)).
:- neural(bit/2, [0, 1]).
:- neural(party/2, [0, 1, 2]).
:- neural(amount/2, between(0, 29)).

sum(Xs, Sum) :-
    maplist(digit, Xs, Digits),
    sum_list(Digits, Sum).

last_digit(Xs, Digit) :-
    sum(Xs, Sum),
    Digit is Sum mod 10.

product([X, Y], Product) :-
    digit(X, A),
    digit(Y, B),
    Product is A * B.

less([X, Y]) :-
    digit(X, A),
    digit(Y, B),
    A < B.

same([X, Y]) :-
    digit(X, Digit),
    digit(Y, Digit).

greatest(Xs, Greatest) :-
    maplist(digit, Xs, Digits),
    max_list(Digits, Greatest).

ascending(Xs) :-
    maplist(digit, Xs, Digits),
    msort(Digits, Digits).

any(Xs) :-
    member(X, Xs),
    bit(X, 1).

parity(Xs, Parity) :-
    maplist(bit, Xs, Bits),
    sum_list(Bits, Sum),
    Parity is Sum mod 2.

majority(Xs, Winner) :-
    member(Winner, [0, 1, 2]),
    aggregate_all(count, ( member(X, Xs), party(X, Winner) ), Votes),
    length(Xs, Voters),
    2 * Votes > Voters.

bill([X, Y], Sum) :-
    amount(X, A),
    amount(Y, B),
    Sum is A + B.
