:- module(nesy_effects,
          [ effect/3                    % +Goal, ?Effect, -Indicator
          ]).
:- set_module(base(system)).
:- use_module(dependencies, [body_of/2, called/2, callee/2]).
:- use_module(modules, [own_predicate/2, running/1]).

/** <module> What a goal may do besides giving answers */

%!  effect(+Goal, ?Effect, -Indicator) is nondet.
%
%   True when Goal may call Indicator, which has one of these effects:
%
%     | `input`        | It reads something other than the knowledge base, such as a file. |
%     | `state`        | It changes clauses, global variables, terms or what is read next. |
%     | `unrepeatable` | It draws random numbers, or makes a change that cannot be undone. |
%
%   A goal that is unknown until run time may read anything, and change what any clause may.

effect(Goal, Effect, Indicator) :-
    called(Goal, Called),
    effect_of(Called, Found, Culprit),  % one table for each predicate
    Effect-Indicator = Found-Culprit.

:- table effect_of/3.

effect_of(built_in(Indicator, Module), Effect, Indicator) :-
    built_in_effect(Module, Indicator, Effect).
effect_of(unknown, Effect, Indicator) :-
    unknown_effect(Effect, Indicator).
effect_of(Module:Caller, Effect, Indicator) :-
    callee(Module:Caller, Called),
    effect_of(Called, Effect, Indicator).

unknown_effect(input, call/1).
unknown_effect(state, Indicator) :-
    changes_state(Indicator).

:- table changes_state/1.

changes_state(Indicator) :-
    running(KB),
    own_predicate(KB, Head),
    body_of(Head, Body),
    sub_term(Part, Body),
    callable(Part),
    functor(Part, Name, Given, _),      % a closure has fewer arguments
    Indicator = Name/Arity,
    state(Indicator),
    ( Given =:= Arity ; Given < Arity, \+ memberchk(Name, [see, erase]) ).     % also plain words

built_in_effect(Module, Name/Arity, Effect) :-
    (   (   memberchk(Module, [random, gensym])
        ;   unrepeatable(Name/Arity)
        ;   memberchk(Module, [rdf_db, rdf11, persistency]),
            sub_atom(Name, _, _, _, Part),
            memberchk(Part, [assert, retract, update, load])
        )
    ->  Effect = unrepeatable
    ;   ( state(Name/Arity) ; memberchk(Module, [nb_set, nb_rbtrees, hashtable]) )
    ->  Effect = state
    ;   \+ self_contained(Module, Name),
        Effect = input
    ).

state(Indicator) :-
    member(Indicator,
           [ assert/1, assert/2, asserta/1, asserta/2, assertz/1, assertz/2, retract/1,
             retractall/1, erase/1, b_setval/2, nb_setval/2, nb_linkval/2, nb_delete/1, setarg/3,
             nb_setarg/3, nb_linkarg/3, b_set_dict/3, nb_set_dict/3, nb_link_dict/3, see/1,
             set_input/1, open_string/2, engine_create/3, engine_create/4, new_memory_file/1
           ]).

unrepeatable(Indicator) :-
    memberchk(Indicator,
              [ random/1, random_float/0, abolish/1, abolish/2, flag/3, set_flag/2, recorda/2,
                recorda/3, recordz/2, recordz/3, trie_insert/2, trie_insert/3, trie_update/3,
                set_prolog_flag/2, op/3, setenv/2, set_setting/2, uuid/1, uuid/2
              ]).

self_contained(Module, Name) :-
    (   module_property(Module, class(system))
    ->  \+ ( outside(Part), sub_atom(Name, _, _, _, Part), Name \== read_term_from_atom )
    ;   Module == nesy_language
    ->  \+ memberchk(Name, [recorded, current_key])     % erase/1 leaves no trace
    ;   memberchk(Module, [ aggregate, apply, assoc, backward_compatibility, clpb, clpfd,
                            dcg_basics, dcg_high_order, dicts, dif, error, heaps, lists,
                            nesy_faults, nesy_goals, nesy_python, nesy_twins, nesy_weights,
                            nesy_worlds, occurs, ordsets, pairs, prolog_debug, prolog_format,
                            rbtrees, solution_sequences, sort, strings, terms, ugraphs, when, yall
                          ])
    ).

%   The system's predicates that read files, streams, the clock or the environment have one of
%   these in their names.

outside(Part) :-
    member(Part, [ open, see, read, peek, get_byte, get_char, get_code, time, file, directory,
                   getenv, shell, instance, statistics
                 ]).
