:- module(nesy_worlds,
          [ in_likeliest_world/2,       % +KB, +Goal
            leave_world/1,              % +KB
            forbidden/2,                % +KB, -Place
            consulted/0,
            use_world/1,                % :Labeller
            slot_tables/2,              % +KB, -Heads
            clear_tables/1              % +Heads
          ]).
:- set_module(base(system)).
:- use_module(host, [ask/2]).
:- use_module(directives, [declared/3, source/6]).
:- use_module(modules, [own_predicate/2, running/1]).
:- use_module(tolerance, [tolerant/1, tolerant/2]).
:- autoload(dependencies, [depends/1, moded/1]).

/** <module> Worlds: where neural and choice predicates get their labels

A *slot* is such a predicate with ground inputs, written `[Name|Inputs]`. A *world* gives each slot
one label, so inside a world these predicates are functions and the program is plain Prolog. The
world is the likeliest one that the constraints allow, by Python's weights, unless use_world/1 has set another.
*/

:- meta_predicate use_world(3).
:- public observe/4, percept/2, index/2.

%!  observe(+Name, +Inputs, +Labels, ?Label) is semidet.
%
%   The body of a neural or choice predicate: true when the slot has Label in this world.

observe(Name, Inputs, Labels, Label) :-
    check_inputs(Name, Inputs),
    (   nb_current(nesy_world, Labeller),
        Labeller \== []
    ->  call(Labeller, [Name|Inputs], Labels, Label)
    ;   likeliest([Name|Inputs], At),
        arg(At, Labels, Label)
    ).

check_inputs(Name, Inputs) :-
    (   ground(Inputs)
    ->  true
    ;   running(KB),
        source(KB, Name, _, _, _, _)
    ->  throw(error(nesy(unbound_input(Name)), _))
    ;   ( Inputs = [_, Written, _], compound(Written) -> true ; Written =.. [Name|Inputs] ),
        throw(error(problog(in(observe(Name, Inputs, _, _), not_ground(Written))), _))
    ).

%!  percept(+Term, -Percept) is det.
%
%   Text stands for the file that it names, or else for itself.

percept(Term, Percept) :-
    (   ( atom(Term) ; string(Term) )
    ->  remembered(percept(Term), Percept)
    ;   Percept = Term
    ).

%!  index(?Value, +Values) is nondet.

index(Value, Values) :-
    (   ground(Value)
    ->  memberchk(Value, Values)
    ;   member(Value, Values)
    ).

likeliest(Slot, At) :-
    remembered(likeliest(Slot), At),
    (   At == none
    ->  throw(nesy(no_world))
    ;   true
    ).

:- multifile prolog:message//1.

prolog:message(nesy(no_world)) -->
    [ 'No labelling satisfies the constraints.' ].

remembered(Request, Reply) :-
    (   nb_current(nesy_seen, Seen),
        Seen \== []
    ->  true
    ;   trie_new(Seen),
        nb_setval(nesy_seen, Seen)
    ),
    (   trie_lookup(Seen, Request, Known)
    ->  Reply = Known
    ;   ask(Request, Reply),
        trie_insert(Seen, Request, Reply)
    ).

%!  consulted is semidet.
%
%   True when the present goal has consulted a slot in the likeliest world.

consulted :-
    nb_current(nesy_seen, Seen),
    Seen \== [].

%!  use_world(:Labeller) is det.
%
%   Until backtracking, `call(Labeller, Slot, Labels, Label)` is true when Slot has Label.

use_world(Labeller) :-
    b_setval(nesy_world, Labeller).

%!  in_likeliest_world(+KB, +Goal) is nondet.
%
%   True when Goal holds in the likeliest world. Until it consults a slot it is plain Prolog: no
%   constraint bears on it, and an arithmetic error is raised as usual.

in_likeliest_world(KB, Goal) :-
    catch(tolerant(KB:Goal, after_a_slot), nesy(no_world), fail).

after_a_slot(_) :-
    consulted.

%!  forbidden(+KB, -Place) is semidet.
%
%   True when this world violates the constraint at Place.

forbidden(KB, Place) :-
    declared(KB, constraint(Forbidden), Place),
    tolerant(Forbidden),
    !.

%!  leave_world(+KB) is det.
%
%   Forget the likeliest world: the next goal may meet other percepts or retrained networks.

leave_world(KB) :-
    (   consulted
    ->  nb_getval(nesy_seen, Seen),
        nb_setval(nesy_seen, []),
        trie_destroy(Seen),
        slot_tables(KB, Heads),
        clear_tables(Heads)
    ;   true
    ).

%!  slot_tables(+KB, -Heads) is det.
%!  clear_tables(+Heads) is det.
%
%   Heads are the tabled predicates whose answers hold in one world only.

slot_tables(KB, Heads) :-
    findall(Head,
            ( own_predicate(KB, Head), predicate_property(Head, tabled), depends(Head) ),
            Heads).

clear_tables([]).
clear_tables([Module:Head|Heads]) :-
    (   moded(Module:Head)              % its tables are filed under a shorter head
    ->  abolish_module_tables(Module)
    ;   abolish_table_subgoals(Module:Head)
    ),
    clear_tables(Heads).
