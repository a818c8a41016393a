% What `nesy demo` is given. It is not told what any digit looks like, or what an aunt is.

:- ensure_loaded(addition).

:- modeh(1, aunt(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(*, parent(-person, +person)).
:- modeb(*, sibling(+person, -person)).
:- modeb(1, female(+person)).

sibling(X, Y) :-
    parent(Parent, X),
    parent(Parent, Y),
    X \== Y.

parent(ada, bea).   parent(ada, cyd).   parent(ada, dora).
parent(bea, eli).   parent(bea, fay).   parent(cyd, gus).
parent(cyd, hana).  parent(dora, ivo).  parent(eli, jun).
parent(fay, kai).   parent(gus, lea).   parent(hana, max).
parent(otto, pia).  parent(otto, rex).  parent(pia, sam).
parent(rex, tess).  parent(rex, uli).   parent(uli, vic).

female(ada).  female(bea).  female(dora).  female(fay).
female(hana). female(lea).  female(pia).   female(tess).

pos(aunt(bea, gus)).   pos(aunt(bea, hana)).  pos(aunt(bea, ivo)).
pos(aunt(dora, eli)).  pos(aunt(dora, fay)).  pos(aunt(dora, gus)).
pos(aunt(dora, hana)). pos(aunt(fay, jun)).   pos(aunt(hana, lea)).

neg(aunt(cyd, eli)).   neg(aunt(cyd, ivo)).   neg(aunt(eli, kai)).
neg(aunt(gus, max)).   neg(aunt(bea, eli)).   neg(aunt(dora, ivo)).
neg(aunt(ada, fay)).   neg(aunt(bea, cyd)).   neg(aunt(fay, gus)).
neg(aunt(hana, jun)).  neg(aunt(bea, lea)).   neg(aunt(lea, hana)).
neg(aunt(fay, lea)).   neg(aunt(dora, kai)).  neg(aunt(hana, ivo)).
neg(aunt(cyd, fay)).   neg(aunt(fay, kai)).   neg(aunt(dora, bea)).
