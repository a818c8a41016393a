:- module(nesy_modules,
          [ create/1,                   % -KB
            dispose/2,                  % +KB, -Done
            owner/2,                    % ?Module, ?KB
            claim_module/3,             % +KB, +Name, -Module
            claim_source/2,             % +KB, +Id
            claimed_source/2,           % ?KB, ?Id
            own_predicate/2,            % +KB, ?Module:Head
            own_predicates/2,           % +KB, -Pairs
            localise/3,                 % +KB, +Term0, -Term
            generation/2,               % +KB, -Generation
            keep_settings/1,            % +KB
            adopt_settings/1            % +KB
          ]).
:- set_module(base(system)).

/** <module> The modules that make up a knowledge base

A knowledge base is named by its main module, which plays the part of `user`. Each module file
that it loads gets a private name, so that the same file can be loaded by another.
*/

:- dynamic owner/2, renamed/3, claimed_source/2, setting/2.
:- multifile forget/1.

%!  forget(+KB) is nondet.
%
%   Hook: drop what is recorded about KB.

:- set_module(nesy_language:base(system)).
:- op(200, fy, nesy_language:(#)).

%!  create(-KB) is det.

create(KB) :-
    flag(nesy_knowledge_bases, N, N + 1),
    atom_concat(nesy_kb_, N, KB),
    set_module(KB:class(temporary)),
    set_module(KB:base(nesy_language)),
    assertz(owner(KB, KB)).

%!  dispose(+KB, -Done) is det.

dispose(KB, true) :-
    forall(forget(KB), true),
    forall(( own_predicate(KB, Head), predicate_property(Head, dynamic) ), retractall(Head)),
    forall(( own_predicate(KB, Head), predicate_property(Head, tabled) ), untable_head(Head)),
    forall(retract(renamed(KB, _, Module)), set_module(Module:base(system))),
    forall(retract(claimed_source(KB, Id)), unload_source(Id)),
    retractall(owner(_, KB)),
    retractall(setting(KB, _)),
    retractall(system:'$load_context_module'(_, KB, _)),
    '$destroy_module'(KB).

untable_head(Module:Head) :-
    functor(Head, Name, Arity),
    untable(Module:Name/Arity).

unload_source(Id) :-
    '$unload_file'(Id),
    '$clear_source_admin'(Id).

%!  claim_module(+KB, +Name, -Module) is det.
%
%   True when Module is the private name in KB of the module that its file calls Name.

claim_module(KB, Name, Module) :-
    renamed(KB, Name, Module),
    !.
claim_module(KB, Name, Module) :-
    atomic_list_concat([KB, Name], '_', Module),
    assertz(renamed(KB, Name, Module)),
    assertz(owner(Module, KB)).

%!  claim_source(+KB, +Id) is det.

claim_source(KB, Id) :-
    (   claimed_source(KB, Id)
    ->  true
    ;   assertz(claimed_source(KB, Id))
    ).

%!  own_predicate(+KB, ?Head) is nondet.
%
%   True when the module-qualified Head is defined by KB itself.

own_predicate(KB, Module:Head) :-
    owner(Module, KB),
    current_predicate(Name, Module:Head),
    \+ predicate_property(Module:Head, imported_from(_)),
    \+ sub_atom(Name, 0, 1, _, $).

%!  own_predicates(+KB, -Pairs) is det.
%
%   Pairs are the `[Name, Arity]` of each predicate that KB defines.

own_predicates(KB, Pairs) :-
    findall([Name, Arity], ( own_predicate(KB, _:Head), functor(Head, Name, Arity, _) ), Pairs).

%!  localise(+KB, +Term0, -Term) is det.
%
%   Term is Term0 with the module files of KB called by their private names.

localise(KB, Term0, Term) :-
    (   renamed(KB, _, _)
    ->  mapsubterms(private_goal(KB), Term0, Term)
    ;   Term = Term0
    ).

private_goal(KB, Name:Goal0, Module:Goal) :-
    atom(Name),
    callable(Goal0),
    renamed(KB, Name, Module),
    localise(KB, Goal0, Goal).

%!  generation(+KB, -Generation) is det.
%
%   Generation is a number that changes whenever a clause of KB does.

generation(KB, Generation) :-
    (   renamed(KB, _, _)
    ->  aggregate_all(max(Each), ( owner(Module, KB), modified(Module, Each) ), Generation)
    ;   modified(KB, Generation)
    ).

modified(Module, Generation) :-
    '$module_property'(Module, last_modified_generation(Generation)).

%!  keep_settings(+KB) is det.
%!  adopt_settings(+KB) is det.
%
%   Flags and global variables belong to the engine that loaded the file. These copy them to
%   the other engines of KB, and to the top level.

keep_settings(KB) :-
    retractall(setting(KB, _)),
    forall(current_setting(Goal), assertz(setting(KB, Goal))).

adopt_settings(KB) :-
    forall(setting(KB, Goal), Goal).

current_setting(set_prolog_flag(Flag, Value)) :-
    member(Flag, [ prefer_rationals, occurs_check, iso, float_overflow, float_zero_div,
                   float_undefined, float_rounding, stack_limit, table_space
                 ]),
    current_prolog_flag(Flag, Value).
current_setting(nb_setval(Key, Value)) :-
    nb_current(Key, Value),
    \+ sub_atom(Key, 0, _, _, $),
    \+ sub_atom(Key, 0, _, _, nesy_).
