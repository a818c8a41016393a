:- module(nesy_tables,
          [ forget_stale_tables/1       % +KB
          ]).
:- set_module(base(system)).
:- use_module(modules, [generation/2, owner/2]).
:- use_module(worlds, [clear_tables/1]).
:- autoload(dependencies, [reachable/2]).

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
    ->  findall(Head, ( tabled(KB, Head), reads_outside(KB, Head) ), Heads),
        nb_setval(nesy_volatile, Heads)
    ;   Heads = Known
    ).

tabled(KB, Module:Head) :-
    owner(Module, KB),
    current_predicate(Module:'$tabled'/2),
    Module:'$tabled'(Head, _).

reads_outside(KB, Head) :-
    reachable(Head, Called),
    (   Called = built_in(Name/Arity)
    ->  functor(Goal, Name, Arity),
        owner(Caller, KB),
        predicate_property(Caller:Goal, implementation_module(Module)),
        \+ owner(Module, KB),
        \+ pure(Module, Name)
    ;   Called == unknown
    ),
    !.

pure(Module, Name) :-
    (   module_property(Module, class(system))
    ->  \+ ( outside(Part), sub_atom(Name, _, _, _, Part) )
    ;   Module == nesy_language
    ->  \+ memberchk(Name, [recorded, current_key])     % erase/1 leaves no trace
    ;   memberchk(Module, [ aggregate, apply, assoc, clpb, clpfd, dcg_basics, dicts, dif, error, heaps,
                            lists, occurs, ordsets, pairs, random, rbtrees, solution_sequences,
                            sort, strings, terms, ugraphs, when, yall
                          ])
    ).

%   The system's predicates that read files, streams, the clock or the environment have one of
%   these in their names.

outside(Part) :-
    member(Part, [ open, see, read, peek, get_byte, get_char, get_code, get_time, file, directory,
                   getenv, shell, instance
                 ]).
