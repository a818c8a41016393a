:- module(nesy_settings,
          [ publish_settings/1,         % +KB
            has_settings/1,             % +KB
            adopt_settings/1,           % +KB
            setting/3,                  % ?KB, ?Key, ?Value
            apply_setting/3,            % +KB, +Key, +Value
            watch_thread_locals/0,
            declaration/4,              % ?KB, ?Sources, ?Module, ?Goal
            note_declaration/2,         % +Module, +Goal
            source_count/2              % +KB, -Count
          ]).
:- set_module(base(system)).
:- use_module(modules, [claimed_source/2, own_predicate/2, owner/2, running/1, touch/1]).

/** <module> What goals change in a knowledge base, beside its clauses

A *setting* is a global variable, a flag or a thread-local predicate. SWI-Prolog keeps these in
the engine that set them. An engine publishes its changes when a query ends, and the other engines
of the knowledge base adopt them before their next.

A *declaration*, such as `table/1` or `op/3`, is noted when a goal makes it, so that a saved model
can make it again. Those of a source file come back with the file.
*/

:- dynamic setting/3, version/2, watched/2, noted/5.
:- multifile nesy_modules:forget/1.
:- public declare/2, set_flag_by/1, initialise_threads/2.

nesy_modules:forget(KB) :-
    retractall(setting(KB, _, _)),
    retractall(version(KB, _)),
    retractall(watched(KB, _)),
    retractall(noted(_, KB, _, _, _)).

%!  setting(?KB, ?Key, ?Value) is nondet.
%
%   Key is `global(Name)`, `flag(Name)` or `clauses(Module:Name/Arity)`. Value is `set(Term)`, or
%   `unset` for a variable that was deleted.

%!  publish_settings(+KB) is det.
%
%   Make this engine's changes those of KB. Call it where no b_setval/2 is in force.

publish_settings(KB) :-
    \+ has_settings(KB),
    !.
publish_settings(KB) :-
    stamps(KB, Now),
    nb_getval(nesy_settings, Known),
    (   Now == Known
    ->  true
    ;   remember(Now),
        findall(Key-Value, changed(Known, Now, Key, Value), Changes),
        with_mutex(nesy_settings, publish(Changes, KB))
    ).

%!  has_settings(+KB) is semidet.

has_settings(KB) :-
    (   nb_getval(nesy_settings, [])
    ->  \+ \+ key(KB, _)
    ;   true
    ).

%   Stamps has a `Key-Stamp` pair for each setting of this engine. A stamp changes with the value,
%   and where it can be helped costs no more for a large one: a term is `==` to itself at once.

stamps(KB, Stamps) :-
    findall(Key, key(KB, Key), Keys),
    stamps(Keys, KB, Stamps).

stamps([], _, []).
stamps([Key|Keys], KB, [Key-Stamp|Stamps]) :-
    (   stamp(Key, KB, Found)
    ->  Stamp = Found
    ;   Stamp = none
    ),
    stamps(Keys, KB, Stamps).

key(_, global(Name)) :-
    nb_current(Name, _),
    \+ sub_atom(Name, 0, _, _, nesy_),
    \+ ( sub_atom(Name, 0, _, _, $), \+ sub_atom(Name, 1, _, _, chr_) ).    % CHR's empty stores
key(KB, Key) :-
    watched(KB, Key).

stamp(global(Name), KB, Stamp) :-
    nb_getval(Name, Value),
    (   compound(Value),
        changes_in_place(KB),
        catch(variant_sha1(Value, Hash), error(_, _), fail)
    ->  Stamp = Hash
    ;   Stamp = Value
    ).
stamp(flag(Name), _, Value) :-
    current_prolog_flag(Name, Value).
stamp(clauses(Module:Name/Arity), _, Generation) :-
    functor(Head, Name, Arity),
    '$get_predicate_attribute'(Module:Head, last_modified_generation, Generation).

%   True when a clause or a query of KB has named a predicate that overwrites part of a term.

changes_in_place(KB) :-
    owner(Module, KB),
    member(Goal, [ nb_setarg(_, _, _), nb_linkarg(_, _, _), nb_set_dict(_, _, _),
                   nb_link_dict(_, _, _), add_nb_set(_, _), add_nb_set(_, _, _),
                   nb_rb_insert(_, _, _), nb_rb_set_node_value(_, _)
                 ]),
    '$c_current_predicate'(_, Module:Goal),
    !.

remember(Stamps) :-
    findall(Key-_, member(Key-_, Stamps), Blank),
    nb_setval(nesy_settings, Blank),
    nb_getval(nesy_settings, Known),
    link_stamps(Stamps, Known).

link_stamps([], []).
link_stamps([_-Stamp|Stamps], [Pair|Pairs]) :-
    nb_linkarg(2, Pair, Stamp),
    link_stamps(Stamps, Pairs).

changed(Known, Now, Key, set(Value)) :-
    member(Key-Stamp, Now),
    \+ ( memberchk(Key-Old, Known), Old == Stamp ),
    value(Key, Value).
changed(Known, Now, Key, unset) :-
    member(Key-_, Known),
    \+ memberchk(Key-_, Now).

value(global(Name), Value) :-
    nb_getval(Name, Value),
    acyclic_term(Value).
value(flag(Name), Value) :-
    current_prolog_flag(Name, Value).
value(clauses(Module:Name/Arity), Clauses) :-
    functor(Head, Name, Arity),
    findall((Head :- Body), clause(Module:Head, Body), Clauses).

publish([], _) :-
    !.
publish(Changes, KB) :-
    forall(member(Key-Value, Changes),
           ( retractall(setting(KB, Key, _)), assertz(setting(KB, Key, Value)) )),
    (   version(KB, Old)
    ->  true
    ;   Old = 0
    ),
    New is Old + 1,
    asserta(version(KB, New)),
    retractall(version(KB, Old)),
    (   nb_getval(nesy_version, Old)
    ->  nb_setval(nesy_version, New)
    ;   true
    ),
    touch(KB).

%!  adopt_settings(+KB) is det.
%
%   Take over what the other engines of KB have published.

adopt_settings(KB) :-
    (   once(version(KB, Version)),
        \+ nb_getval(nesy_version, Version)
    ->  with_mutex(nesy_settings, findall(Key-Value, setting(KB, Key, Value), Settings)),
        forall(member(Key-Value, Settings), apply_setting(KB, Key, Value)),
        stamps(KB, Now),
        remember(Now),
        nb_setval(nesy_version, Version)
    ;   true
    ).

%!  apply_setting(+KB, +Key, +Value) is det.

apply_setting(_, global(Name), Setting) :-
    (   Setting = set(Value)
    ->  nb_setval(Name, Value)
    ;   nb_delete(Name)
    ).
apply_setting(KB, flag(Name), Setting) :-
    watch(KB, flag(Name)),
    forall(( Setting = set(Value), \+ current_prolog_flag(Name, Value) ),
           set_prolog_flag(Name, Value)).
apply_setting(_, clauses(Module:Name/Arity), set(Clauses)) :-
    functor(Head, Name, Arity),
    retractall(Module:Head),
    forall(member(Clause, Clauses), assertz(Module:Clause)).

watch(KB, Key) :-
    (   watched(KB, Key)
    ->  true
    ;   assertz(watched(KB, Key))
    ).

%!  watch_thread_locals is det.
%
%   Count the thread-local predicates that are declared by now among the settings.

watch_thread_locals :-
    running(KB),
    forall(( own_predicate(KB, Module:Head), predicate_property(Module:Head, thread_local) ),
           ( functor(Head, Name, Arity), watch(KB, clauses(Module:Name/Arity)) )).

set_flag_by(Goal) :-
    running(KB),
    declare(KB, Goal),
    arg(1, Goal, Qualified),
    strip_module(Qualified, _, Name),
    watch(KB, flag(Name)).

initialise_threads(Module, Goal) :-
    running(KB),
    thread_initialization(( running(KB) -> Module:Goal ; true )),
    note_declaration(Module, thread_initialization(Module:Goal)).

declare(Module, Goal) :-
    system:Goal,
    note_declaration(Module, Goal).

%!  declaration(?KB, ?Sources, ?Module, ?Goal) is nondet.
%
%   True when Goal was called in Module, at a time when KB had loaded this many Sources.

declaration(KB, Sources, Module, Goal) :-
    noted(_, KB, Sources, Module, Goal).

%!  note_declaration(+Module, +Goal) is det.
%
%   Note Goal, unless a file is being loaded. A repeat replaces the earlier note.

note_declaration(Module, Goal) :-
    (   owner(Module, KB),
        \+ prolog_load_context(source, _)
    ->  source_count(KB, Sources),
        copy_term_nat(Goal, Plain),
        variant_sha1(Sources-Module-Plain, Hash),
        retractall(noted(Hash, _, _, _, _)),
        assertz(noted(Hash, KB, Sources, Module, Plain)),
        touch(KB)
    ;   true
    ).

%!  source_count(+KB, -Count) is det.

source_count(KB, Count) :-
    findall(Id, claimed_source(KB, Id), Ids),
    length(Ids, Count).
