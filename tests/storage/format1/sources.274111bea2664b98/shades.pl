:- use_module(lib/flip).
:- include(things).
:- neural(shade/2, [dark, light]).
:- neural(voted/2, [dark, light]).
:- choice(coin/1, [heads, tails]).
:- modeh(1, warm(+thing)).
:- modeb(1, red(+thing)).

tossed(X, Other, Side) :- shade(X, Shade), flip(Shade, Other), coin(Side).
