:- module(nesy_cuts,
          [ open_scope/1,               % -Cut
            reaches_cut/2,              % :Goal, -Guard
            cut/1,                      % +Cut
            uncut/1,                    % +Cut
            close_scope/1               % +Cut
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(guards, [as_literal/2, either/2, restrict/1, negation/2, normal_guard/2, refute_guard/1]).
:- use_module(answers, [settled/3, unsupported/1]).

/** <module> A cut that is reached in some worlds only

Such a cut removes only the choice points made under its guard. The others still run, guarded by its
not having been reached: `p :- a, !, b.  p :- c.` is (a and b) or (not a and c). They are removed
once the cuts so far cover every world.

Cut is `cut(Scope)`. After a cut, the rest of the clause has a scope of its own. A scope is
`scope(Choice, Domains, Before, Record)`: where it began, and the literals up to there. Record,
which survives backtracking, is `record(Count, Open, Recent)`: the number of cuts so far, the guard
that none was reached or `closed`, and a guard under which the last few were. An answer's guard
begins with `cut-Mask`, which is no literal but marks the cut that it passed first.
*/

:- meta_predicate reaches_cut(0, -).

%!  open_scope(-Cut) is det.

open_scope(cut(Scope)) :-
    scope([], record(0, [], []), Scope).

scope(Before, Record, scope(Choice, Domains, Before, Record)) :-
    prolog_current_choice(Choice),
    b_getval(nesy_domains, Domains).

%!  uncut(+Cut) is semidet.
%
%   Narrow the domains of an alternative to the worlds that reach it.

uncut(none).
uncut(cut(scope(_, _, _, record(_, Open, _)))) :-
    maplist(restrict, Open).

%!  cut(+Cut) is semidet.

cut(Cut) :-
    uncut(Cut),
    Cut = cut(scope(Choice, Domains, Before0, Record)),
    Record = record(Count0, Open0, Recent0),
    b_getval(nesy_guard, Literals),
    normal_guard(Literals, Guard),
    (   nb_getval(nesy_oldest, inf)
    ->  true
    ;   unsupported(unfinished_table)
    ),
    (   Guard == []
    ->  Reached = [],
        Open = closed
    ;   as_literal(Guard, Literal),
        Reached = [Literal],
        still_open(Literal, Domains, Open0, Open)
    ),
    Count is Count0 + 1,
    nb_setarg(1, Record, Count),
    nb_setarg(2, Record, Open),
    (   Open == closed
    ->  Kept = Choice
    ;   widest(Recent0, Guard, Domains, Recent),
        nb_setarg(3, Record, Recent),
        b_getval(nesy_posts, Posts),
        newest_needed(Posts, Recent, Choice, Kept)
    ),
    prolog_cut_to(Kept),
    (   Before0 == []
    ->  Mark is 1 << Count0,
        Earlier = [cut-Mark]
    ;   Earlier = Before0
    ),
    append([Reached, Open0, Earlier], Before),
    b_setval(nesy_guard, []),
    scope(Before, record(0, [], []), Scope),
    setarg(1, Cut, Scope).

%   Cuts under guards that differ in one variable join, so `between(0, inf, N), N >= Label, !` ends.

widest(Recent, Guard, Domains, Widest) :-
    (   ord_symdiff(Recent, Guard, [Variable-_, Variable-_])
    ->  findall(Either, ( b_setval(nesy_domains, Domains), either([Recent, Guard], Either) ), [Widest])
    ;   Widest = Guard
    ).

%   Guard was complete when the choice point Kept was the newest, so all later ones are under it.

newest_needed(Posts, Guard, Oldest, Kept) :-
    (   member(Posted-(Variable-_), Posts),
        memberchk(Variable-_, Guard)
    ->  Bound is max(Posted, Oldest)
    ;   Bound = Oldest
    ),
    prolog_current_choice(Newest),
    not_after(Newest, Bound, Kept).

not_after(Choice, Bound, Kept) :-
    (   Choice =< Bound
    ->  Kept = Choice
    ;   prolog_choice_attribute(Choice, parent, Parent),
        not_after(Parent, Bound, Kept)
    ).

still_open(Literal, Domains, Open0, Open) :-
    negation(Literal, Negation),
    (   normal_guard([Negation|Open0], Guard),
        \+ \+ ( b_setval(nesy_domains, Domains), maplist(restrict, Guard) )
    ->  (   length(Guard, 9)
        ->  as_literal(Guard, Short),
            Open = [Short]
        ;   Open = Guard
        )
    ;   Open = closed
    ).

%!  close_scope(+Cut) is semidet.
%
%   Complete the guard of an answer.

close_scope(Cut) :-
    uncut(Cut),
    Cut = cut(scope(_, _, Before0, record(Count, Open, _))),
    (   Before0 == []
    ->  Mark is -1 << Count,
        Before = [cut-Mark]
    ;   Before = Before0
    ),
    b_getval(nesy_guard, Literals),
    append([Literals, Open, Before], Guard),
    b_setval(nesy_guard, Guard).

%!  reaches_cut(:Goal, -Guard) is semidet.
%
%   Goal has an answer where Guard holds. It is stopped once its answers cover every world.

reaches_cut(Goal, Guard) :-
    Record = record(0, [], []),
    settled([], ( scope([], Record, Scope), Goal, cut(cut(Scope)), fail ), _),
    arg(2, Record, Open),
    (   Open == closed
    ->  Guard = []
    ;   findall(Literals,
                ( b_setval(nesy_guard, []), refute_guard(Open), b_getval(nesy_guard, Literals) ),
                [Guard])
    ).
