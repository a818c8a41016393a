:- module(nesy_writing, []).
:- set_module(base(system)).

/** <module> Making a synthesised clause's unifications in its text
*/

:- use_module(library(apply)).

%!  unified(+M, +Clauses, -Plain) is det.
%
%   Plain are the `[Head, Goals]` of Clauses with their unifications made.

unified(_, Clauses, Plain) :-
    maplist(unified, Clauses, Plain).

unified(Clause, [Head, Rest]) :-
    copy_term(Clause, [Head, Goals]),
    exclude(unifies, Goals, Rest).

unifies(Left = Right) :-
    unify_with_occurs_check(Left, Right).
