:- module(nesy_modules,
          [ create/1,                   % -KB
            dispose/2,                  % +KB, -Done
            owner/2,                    % ?Module, ?KB
            claim_module/3,             % +KB, +Name, -Module
            claim_source/2,             % +KB, +Id
            claimed_source/2,           % ?KB, ?Id
            unload_source/2,            % +KB, +Id
            own_predicate/2,            % +KB, ?Module:Head
            own_predicates/2,           % +KB, -Pairs
            adopt_module/3,             % +KB, +Name, -Module
            renamed/3,                  % ?KB, ?Name, ?Module
            running/1,                  % -KB
            generation/2,               % +KB, -Generation
            touch/1                     % +KB
          ]).
:- set_module(base(system)).

/** <module> The modules that make up a knowledge base

A knowledge base is named by its main module, which plays the part of `user`. Each module file
that it loads gets a private name, so that the same file can be loaded by another.
*/

:- dynamic owner/2, renamed/3, claimed_source/2, lent/1.
:- multifile forget/1.

%!  forget(+KB) is nondet.
%
%   Hook: drop what is recorded about KB.

%!  create(-KB) is det.

create(KB) :-
    flag(nesy_knowledge_bases, N, N + 1),
    atom_concat(nesy_kb_, N, KB),
    set_module(KB:class(temporary)),
    set_module(KB:base(nesy_language)),
    own(KB, KB).

%   The compiler links a call of an ISO predicate to the system's, past any module in between.

own(Module, KB) :-
    assertz(owner(Module, KB)),
    forall(member(Indicator, [op/3, set_prolog_flag/2, (dynamic)/1, abolish/1]),
           @(import(nesy_language:Indicator), Module)).

%!  dispose(+KB, -Done) is det.

dispose(KB, true) :-
    forall(forget(KB), true),
    forall(( own_predicate(KB, Head), predicate_property(Head, dynamic) ), retractall(Head)),
    forall(hook_clause(KB, Ref), erase(Ref)),
    forall(( own_predicate(KB, Head), predicate_property(Head, tabled) ), untable_head(Head)),
    forall(retract(renamed(KB, _, Module)), set_module(Module:base(system))),
    forall(claimed_source(KB, Id), unload_source(KB, Id)),
    retractall(owner(_, KB)),
    retractall(system:'$load_context_module'(_, KB, _)),
    '$destroy_module'(KB).

%   A rule that KB asserted for a hook of SWI-Prolog. It would call into a module that is gone.

hook_clause(KB, Ref) :-
    member(Home, [user, prolog]),
    '$c_current_predicate'(_, Home:Head),
    '$get_predicate_attribute'(Home:Head, dynamic, 1),
    nth_clause(Home:Head, _, Ref),
    clause_property(Ref, module(Module)),
    owner(Module, KB).

untable_head(Module:Head) :-
    functor(Head, Name, Arity),
    untable(Module:Name/Arity).

%!  unload_source(+KB, +Id) is det.

unload_source(KB, Id) :-
    retractall(claimed_source(KB, Id)),
    '$unload_file'(Id),
    '$clear_source_admin'(Id).

%!  claim_module(+KB, +Name, -Module) is det.
%
%   True when Module is the private name in KB of the module that its file calls Name.

claim_module(KB, Name, Module) :-
    renamed(KB, Name, Module),
    Module \== Name,
    !.
claim_module(KB, Name, Module) :-
    atomic_list_concat([KB, Name], '_', Module),
    asserta(renamed(KB, Name, Module)),
    own(Module, KB).

%!  adopt_module(+KB, +Name, -Module) is semidet.
%
%   True when Module stands for Name in KB, and is not a library's. A module with no file keeps
%   its name, as a program may compute that, unless another knowledge base has it already.

adopt_module(KB, Name, Module) :-
    (   renamed(KB, Name, Module)
    ->  true
    ;   renamed(_, Name, Name)
    ->  claim_module(KB, Name, Module),
        set_module(Module:base(KB))
    ;   (   lent(Name)
        ->  true
        ;   unused(Name),
            assertz(lent(Name))
        ),
        Module = Name,
        assertz(renamed(KB, Name, Name)),
        own(Name, KB),
        set_module(Name:base(KB))
    ).

%   A module that was named before its library loaded turns out to be the library's.

:- multifile user:message_hook/3.

user:message_hook(load_file(done(_, _, _, Name, _, _)), _, _) :-
    lent(Name),
    module_property(Name, file(_)),
    retractall(lent(Name)),
    retractall(renamed(_, Name, Name)),
    retractall(owner(Name, _)),
    set_module(Name:base(system)),
    fail.

unused(Name) :-
    \+ sub_atom(Name, 0, _, _, nesy_),
    \+ exists_source(library(Name)),
    \+ ( current_module(Name),
         (   module_property(Name, file(_))
         ;   \+ module_property(Name, class(user))
         ;   '$c_current_predicate'(_, Name:Head),
             '$get_predicate_attribute'(Name:Head, multifile, 1)
         )
       ).

%!  running(-KB) is det.
%
%   KB is the knowledge base of this engine or thread, or `user` outside any.

running(KB) :-
    '$current_typein_module'(KB).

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

%!  touch(+KB) is det.
%
%   Change the generation of KB, because something other than a clause has changed.

touch(KB) :-
    assertz(KB:'$touched', Ref),
    erase(Ref).
