:- module(nesy_recursion,
          [ recur/3                     % +Component, +Goal, +Clauses
          ]).
:- set_module(base(system)).
:- use_module('../dependencies', [definition/2, extended/3]).
:- use_module('../directives', [recursive/3]).
:- use_module(faults, [refuse/1]).

/** <module> Running a recursion that may have a cycle, within one world

It runs as Prolog does, with the same answers in the same order, until a call meets a variant of
itself. Its outermost call then takes its remaining answers from a table. Tabling every recursion
would list each value of a long number, and lose the duplicates that findall/3 keeps.

The variable `nesy_recursion` is `within(Component, Run, Ancestors, Negated)`. Run numbers the
outermost call. Negated are the tabled calls that wait for a negation or a findall/3 to finish.
*/

:- table tabled/4.

%!  recur(+Component, +Goal, +Clauses) is nondet.
%
%   The answers of Goal, which Clauses runs. Component names the predicates that it may recur through.

recur(Component, Goal, Clauses) :-
    (   nb_current(nesy_recursion, Outer),
        Outer = within(_, _, _, _)
    ->  true
    ;   Outer = within(none, 0, t, [])
    ),
    Outer = within(Current, Run, Ancestors, Negated),
    hash(Goal, Hash),
    (   memberchk(Hash, Negated)
    ->  Goal = _:Plain,
        refuse(in(head(Plain), negative_cycle(Plain)))
    ;   Current \== Component
    ->  outermost(Component, Hash, Goal, Clauses, Negated)
    ;   get_assoc(Hash, Ancestors, _)
    ->  throw(nesy_cycle(Run))
    ;   descend(Outer, Hash, Clauses)
    ),
    b_setval(nesy_recursion, Outer).

hash(Goal, Hash) :-
    copy_term(Goal, Plain, Constraints),
    variant_sha1(Plain-Constraints, Hash).

descend(within(Component, Run, Ancestors0, Negated), Hash, Clauses) :-
    put_assoc(Hash, Ancestors0, true, Ancestors),
    b_setval(nesy_recursion, within(Component, Run, Ancestors, Negated)),
    call(Clauses).

outermost(Component, Hash, Goal, Clauses, Negated) :-
    flag(nesy_recursions, Run, Run + 1),
    trie_new(Given),
    empty_assoc(Ancestors),
    catch(( descend(within(Component, Run, Ancestors, Negated), Hash, Clauses),
            hash(Goal, Answer),
            trie_update(Given, Answer, true)
          ),
          nesy_cycle(Run),
          ( from_table(Component, Run, Negated, Goal), hash(Goal, Answer), \+ trie_lookup(Given, Answer, _) )).

from_table(Component, Run, Negated, Goal) :-
    call_cleanup(findall(Goal, tabled(Run, Component, Negated, Goal), Answers),
                 abolish_table_subgoals(tabled(Run, _, _, _))),
    msort(Answers, Sorted),
    member(Goal, Sorted).

tabled(Run, Component, Negated, Module:Goal) :-
    hash(Module:Goal, Hash),
    clause(Module:Goal, Body),
    solve(Body, Module, table(Run, Component, Negated, Hash)).

solve(Goal, _, _) :-
    var(Goal),
    !,
    instantiation_error(Goal).
solve(Module:Goal, _, Table) :-
    !,
    solve(Goal, Module, Table).
solve((First, Second), Module, Table) :-
    !,
    solve(First, Module, Table),
    solve(Second, Module, Table).
solve((Left ; Right), Module, Table) :-
    !,
    (   subsumes_term((_ -> _), Left)
    ->  Left = (If -> Then),
        ( apart(Module:If, Table) -> solve(Then, Module, Table) ; solve(Right, Module, Table) )
    ;   subsumes_term((_ *-> _), Left)
    ->  apart(Module:(Left ; Right), Table)
    ;   ( solve(Left, Module, Table) ; solve(Right, Module, Table) )
    ).
solve(Call, Module, Table) :-
    Call =.. [call, Closure|Arguments],
    !,
    extended(Closure, Arguments, Goal),
    solve(Goal, Module, Table).
solve(Goal, Module, Table) :-
    Table = table(Run, Component, Negated, _),
    functor(Goal, Name, Arity, _),
    (   recursive(_, Home:Name/Arity, Component),
        definition(Module:Goal, Home:_)
    ->  tabled(Run, Component, Negated, Home:Goal)
    ;   apart(Module:Goal, Table)
    ).

%   Goal must have all its answers without waiting for the table.

apart(Goal, table(_, _, Negated, Hash)) :-
    b_setval(nesy_recursion, within(none, 0, t, [Hash|Negated])),
    call(Goal).
