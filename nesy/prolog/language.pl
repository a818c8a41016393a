:- module(nesy_language, []).
:- set_module(base(system)).
:- use_module(load, []).
:- use_module(stores, []).
:- use_module(settings, []).

/** <module> What every knowledge base inherits

These built-in predicates keep their effect outside the module that calls them, where another
knowledge base would see it, or where a saved model would lack it. The versions here mean the same
to a program. Libraries go on using the originals.

A knowledge base sees every name in this module, so it imports nothing and has no helpers.
*/

:- op(200, fy, #).

:- forall(member(Head,
                 [ recorda(_, _), recorda(_, _, _), recordz(_, _), recordz(_, _, _), recorded(_, _),
                   recorded(_, _, _), current_key(_), flag(_, _, _), get_flag(_, _), set_flag(_, _),
                   current_flag(_), op(_, _, _), set_prolog_flag(_, _), create_prolog_flag(_, _, _),
                   table(_), untable(_), dynamic(_), dynamic(_, _), thread_local(_),
                   thread_initialization(_), meta_predicate(_), abolish(_), abolish(_, _),
                   unload_file(_), engine_create(_, _, _), engine_create(_, _, _, _)
                 ]),
          redefine_system_predicate(Head)).

recorda(Key, Term) :-
    recorda(Key, Term, _).
recorda(Key, Term, Ref) :-
    nesy_stores:record(recorda, Key, Term, Ref).
recordz(Key, Term) :-
    recordz(Key, Term, _).
recordz(Key, Term, Ref) :-
    nesy_stores:record(recordz, Key, Term, Ref).
recorded(Key, Term) :-
    recorded(Key, Term, _).
recorded(Key, Term, Ref) :-
    nesy_stores:own_record(Key, Term, Ref).
current_key(Key) :-
    nesy_stores:known_key(record, Key, Private),
    once(system:recorded(Private, _)).

flag(Key, Old, New) :-
    nesy_stores:private_key(flag, Key, Private),
    system:flag(Private, Old, New),
    nesy_stores:changed_from(Old, Private).
get_flag(Key, Value) :-
    flag(Key, Value0, Value0),
    Value = Value0.
set_flag(Key, Value) :-
    flag(Key, _, Value).
current_flag(Key) :-
    nesy_stores:known_key(flag, Key, _).

gensym(Base, Symbol) :-
    atom_concat('$gs_', Base, Key),
    flag(Key, Count, Count + 1),
    succ(Count, Number),
    atom_concat(Base, Number, Symbol).
reset_gensym(Base) :-
    atom_concat('$gs_', Base, Key),
    set_flag(Key, 0).
reset_gensym :-
    forall(( current_flag(Key), atom(Key), atom_concat('$gs_', _, Key) ), set_flag(Key, 0)).

op(Priority, Type, Module:Names) :-
    nesy_settings:declare(Module, op(Priority, Type, Module:Names)).
table(Module:Specs) :-
    nesy_settings:declare(Module, table(Module:Specs)).
untable(Module:Specs) :-
    nesy_settings:declare(Module, untable(Module:Specs)).
dynamic(Module:Specs) :-
    nesy_settings:declare(Module, dynamic(Module:Specs)).
dynamic(Module:Specs, Options) :-
    nesy_settings:declare(Module, dynamic(Module:Specs, Options)).
abolish(Module:Spec) :-
    nesy_settings:declare(Module, abolish(Module:Spec)).
abolish(Module:Name, Arity) :-
    nesy_settings:declare(Module, abolish(Module:Name, Arity)).
meta_predicate(Module:Specs) :-
    nesy_settings:declare(Module, meta_predicate(Module:Specs)).
thread_local(Module:Specs) :-
    nesy_settings:declare(Module, thread_local(Module:Specs)),
    nesy_settings:watch_thread_locals.
thread_initialization(Module:Goal) :-
    nesy_settings:initialise_threads(Module, Goal).

unload_file(Spec) :-
    nesy_load:unload(Spec).

%   A thread belongs to the knowledge base that started it. An engine has to be told.

engine_create(Template, Goal, Engine) :-
    engine_create(Template, Goal, Engine, []).
engine_create(Template, Goal, Engine, Options) :-
    nesy_modules:running(KB),
    system:engine_create(Template, ( '$set_typein_module'(KB), Goal ), Engine, Options).

set_prolog_flag(Flag, Value) :-
    nesy_settings:set_flag_by(set_prolog_flag(Flag, Value)).
create_prolog_flag(Flag, Value, Options) :-
    nesy_settings:set_flag_by(create_prolog_flag(Flag, Value, Options)).

%   SWI-Prolog lets only the system declare or export a predicate that has one of its own names.
%   They stay built in, for a program that interprets its own clauses.

:- current_prolog_flag(access_level, Level),
   system:set_prolog_flag(access_level, system),
   forall(member(Spec, [ op(+, +, :), table(:), untable(:), dynamic(:), dynamic(:, +),
                         thread_local(:), thread_initialization(0), meta_predicate(:), abolish(:),
                         abolish(:, +), engine_create(?, 0, ?), engine_create(?, 0, ?, +)
                       ]),
          system:meta_predicate(nesy_language:Spec)),
   export((op/3, set_prolog_flag/2, (dynamic)/1, abolish/1)),
   forall(( current_predicate(_, nesy_language:Head),
            \+ predicate_property(nesy_language:Head, imported_from(_))
          ),
          '$set_predicate_attribute'(nesy_language:Head, system, true)),
   system:set_prolog_flag(access_level, Level).
