:- module(nesy_tables,
          [ forget_stale_tables/1       % +KB
          ]).
:- set_module(base(system)).
:- use_module(modules, [generation/2, owner/2]).
:- use_module(worlds, [clear_tables/1]).
:- autoload(effects, [effect/3]).

/** <module> Dropping tables whose answers may no longer hold */

%!  forget_stale_tables(+KB) is det.
%
%   Call it before a goal. All tables go if KB has changed. Those that rest on something outside
%   its clauses, such as a file, go in any case.

forget_stale_tables(KB) :-
    generation(KB, Generation),
    (   nb_getval(nesy_generation, Generation)
    ->  volatile(KB, Heads),
        clear_tables(Heads)
    ;   abolish_private_tables,
        forall(( tabled(KB, Module:Head), predicate_property(Module:Head, tabled(shared)) ),
               abolish_module_tables(Module)),
        nb_setval(nesy_volatile, unknown),
        nb_setval(nesy_generation, Generation)
    ).

volatile(KB, Heads) :-
    nb_getval(nesy_volatile, Known),
    (   Known == unknown
    ->  findall(Head, ( tabled(KB, Head), once(effect(Head, input, _)) ), Heads),
        nb_setval(nesy_volatile, Heads)
    ;   Heads = Known
    ).

tabled(KB, Module:Head) :-
    owner(Module, KB),
    current_predicate(Module:'$tabled'/2),
    Module:'$tabled'(Head, _).
