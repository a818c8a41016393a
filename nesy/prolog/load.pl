:- module(nesy_load,
          [ load_file/3,                % +KB, +Path, -Warnings
            load_text/4                 % +KB, +Name, +Text, -Warnings
          ]).
:- set_module(base(system)).
:- use_module(host, [ask/2]).
:- use_module(modules,
              [ claim_module/3, claim_source/2, claimed_source/2, own_predicate/2, owner/2, running/1,
                touch/1, unload_source/2
              ]).
:- use_module(localise, [localise/3]).
:- use_module(settings, [note_declaration/2, publish_settings/1, watch_thread_locals/0]).
:- use_module(stores, [use_triples/1]).
:- use_module(messages, [message_text/3, place/1]).
:- use_module(directives, [directive/4, given_predicate/3, problog/1]).
:- use_module(aleph, [aleph_term/3, begin_source/2]).
:- autoload('problog/meaning', [problog_source/4]).

/** <module> Loading source files into a knowledge base

SWI-Prolog loads a file into one module only, and reports a fault by printing it. Here each file
is loaded from a stream under an id of its own, and faults are collected and thrown.
*/

:- thread_local loading/1, noted/2, reading/2, including/1, deferred/3.

%!  load_file(+KB, +Path, -Warnings) is det.
%!  load_text(+KB, +Name, +Text, -Warnings) is det.
%
%   @error nesy(load(Messages)) if a clause or a directive was faulty.

load_file(KB, Path, Warnings) :-
    checked(KB, load_path(KB, KB, Path, []), Warnings).

load_text(KB, Name, Text, Warnings) :-
    checked(KB, load_source(KB, KB, Name, Text, []), Warnings).

checked(KB, Goal, Warnings) :-
    retractall(noted(_, _)),
    setup_call_cleanup(asserta(loading(KB), Ref),
                       catch(Goal, Error, note_escape(KB, Error)),
                       erase(Ref)),
    watch_thread_locals,
    publish_settings(KB),
    touch(KB),                          % the file may hold only declarations
    forall(overridden(KB, Place, Fault), note_at(Place, KB, error(nesy(Fault), _), error)),
    findall(Text, retract(noted(warning, Text)), Warnings),
    findall(Text, retract(noted(error, Text)), Errors),
    (   Errors == []
    ->  true
    ;   throw(nesy(load(Errors)))
    ).

%   A ball that is no error term ends the load, and with it SWI-Prolog's record of the place.

note_escape(KB, Ball) :-
    (   Ball \= nesy(host),
        nb_current(nesy_directive, Place)
    ->  note_at(Place, KB, Ball, error)
    ;   note(KB, Ball, error)
    ).

overridden(KB, Place, not_facts(Name/Arity, Kind)) :-
    given_predicate(KB, Name/Arity, Kind),
    functor(Head, Name, Arity),
    own_predicate(KB, Module:Head),
    once(( clause(Module:Head, Body, Ref),
           \+ ( sub_term(Goal, Body),
                ( subsumes_term(nesy_worlds:_, Goal) ; subsumes_term(nesy_python:_, Goal) )
              )
         )),
    clause_property(Ref, file(File)),
    clause_property(Ref, line_count(Line)),
    format(atom(Place), '~w:~d', [File, Line]).

load_path(KB, Module, Path, Options) :-
    ask(source(Path), Text),
    load_source(KB, Module, Path, Text, Options).

load_source(KB, Module, Name, Text, Options) :-
    source_id(KB, Name, Id),
    claim_source(KB, Id),
    begin_source(KB, Name),
    allow_more_clauses(KB, Module),
    setup_call_cleanup(open_source(KB, Module, Name, Text, In),
                       load_files(Module:Id, [stream(In), silent(true)|Options]),
                       close(In)),
    forall(( reading(Closed, KB), \+ is_stream(Closed) ), retract(reading(Closed, KB))),
    allow_more_clauses(KB, Module),
    forall(retract(deferred(Name, Place, Goal)), initialise(KB, Place, Goal)),
    forall(generated_initialization(KB, Name, Place, Goal), initialise(KB, Place, Goal)).

%   A library, such as CHR, may write the directive itself, out of reach of expand/3.

generated_initialization(KB, Name, Name, Module:Goal) :-
    clause(system:'$init_goal'(Name, Module:Goal, _), true, Ref),
    owner(Module, KB),
    erase(Ref).

initialise(KB, Place, Goal) :-
    (   catch(Goal, Error, note_at(Place, KB, Error, error))
    ->  true
    ;   note_at(Place, KB, goal_failed(directive, Goal), error)
    ).

%   unload_file/1. The file's predicates become dynamic, so a saved model has them as they now are.

:- public unload/1.

unload(Spec) :-
    running(KB),
    forall(( absolute_file_name(Spec, Path, [file_type(prolog), access(exist), file_errors(fail)]),
             source_id(KB, Path, Id),
             claimed_source(KB, Id)
           ),
           ( forall(( own_predicate(KB, Module:Head), once(defined_in(Module:Head, Path)) ),
                    ( functor(Head, Name, Arity, _), dynamic(Module:Name/Arity) )),
             unload_source(KB, Id),
             touch(KB)
           )).

defined_in(Head, Path) :-
    nth_clause(Head, _, Ref),
    clause_property(Ref, file(Path)).

source_id(KB, Name, Id) :-
    atomic_list_concat([Name, KB], #, Id).

%   A string opens as Latin-1 if it can, and include/1 needs both files in one encoding.

open_source(KB, Module, Name, Text0, In) :-
    (   once(( problog(KB) ; member(Mark, ["::", "unknown(fail)"]), sub_string(Text0, _, _, _, Mark) )),
        problog_source(KB, Module, Text0, Text)
    ->  true
    ;   Text = Text0
    ),
    string_concat(Text, " % \u2026", Wide),
    open_string(Wide, In),
    set_stream(In, file_name(Name)),
    asserta(reading(In, KB)).

%   Otherwise a second file with clauses for a predicate would wipe those of the first.

allow_more_clauses(KB, Module) :-
    forall(( own_predicate(KB, Module:Head), functor(Head, Name, Arity) ),
           multifile(Module:Name/Arity)).

:- multifile user:prolog_load_file/2, prolog:open_source_hook/3, user:message_hook/3.

user:prolog_load_file(Module:Spec, Options) :-
    owner(Module, KB),
    \+ memberchk(stream(_), Options),
    (   Spec = library(Name)
    ->  (   ground(Name),
            memberchk(Name, [nesy, gensym])     % every knowledge base has these
        ->  true
        ;   note_library(KB, Module, Name, Options),
            fail
        )
    ;   locate(Spec, Path),
        load_nested(KB, Module, Path, Options)
    ).

note_library(KB, Module, Name, Options) :-
    exists_source(library(Name)),
    note_declaration(Module, load_files(library(Name), Options)),
    format(atom(Path), '~w', [Name]),
    sub_atom(Path, 0, _, _, 'semweb/'),
    use_triples(KB).

%   True when Spec names the user's file Path. Python keeps the links, for saved models.

locate(Spec, Path) :-
    (   absolute_file_name(Spec, Found, [file_type(prolog), access(read), file_errors(fail)])
    ->  \+ part_of_swi_prolog(Found)
    ;   Found = ''
    ),
    (   prolog_load_context(file, Origin)
    ->  true
    ;   loading(_)
    ->  Origin = after_load
    ;   Origin = query
    ),
    format(atom(Name), '~k', [Spec]),
    ask(locate(Origin, Name, Found), Path),
    Path \== ''.

load_nested(KB, Module, Path, Options) :-
    source_id(KB, Path, Id),
    (   claimed_source(KB, Id),
        memberchk(if(When), Options),
        When \== true
    ->  forall(( owner(Loaded, KB), module_property(Loaded, file(File)), memberchk(File, [Id, Path]) ),
               '$import_from_loaded_module'(Loaded, Module, Options))
    ;   load_path(KB, Module, Path, Options)
    ).

part_of_swi_prolog(Path) :-
    current_prolog_flag(home, Home),
    sub_atom(Path, 0, _, _, Home).

%   For include/1, which does not pass through user:prolog_load_file/2.

prolog:open_source_hook(Path, In, _Options) :-
    retract(including(KB)),
    ask(source(Path), Text),
    prolog_load_context(module, Module),
    open_source(KB, Module, Path, Text, In).

user:message_hook(Message, Kind, _Lines) :-
    loading(KB),
    !,
    note(KB, Message, Kind).

note(_, Message, warning) :-
    functor(Message, discontiguous, _),
    !.
note(KB, Style, warning) :-
    memberchk(Style, [singletons(_, _), multitons(_, _), compiler_warnings(_, _)]),
    problog(KB),
    !.
note(_, goal_failed(_, _), warning) :-  % it failed because of the error just noted
    place(Place),
    atom_concat(Place, :, Prefix),
    noted(error, Text),
    sub_atom(Text, 0, _, _, Prefix),
    !.
note(KB, Message, Kind0) :-
    severity(Kind0, Message, Kind),
    (   \+ subsumes_term(error(syntax_error(_), file(_, _, _, _)), Message),
        place(Place)
    ->  note_at(Place, KB, Message, Kind)
    ;   message_text(KB, Message, Text),
        assertz(noted(Kind, Text))
    ).

note_at(Place, KB, Message, Kind) :-
    message_text(KB, Message, Text0),
    (   atom_concat(Place, :, Prefix),
        sub_atom(Text0, 0, _, _, Prefix)
    ->  Text = Text0
    ;   format(string(Text), '~w: ~w', [Place, Text0])
    ),
    assertz(noted(Kind, Text)).

severity(error, _, error).
severity(warning, Message, Kind) :-
    (   Message = goal_failed(_, _)
    ->  Kind = error
    ;   Kind = warning
    ).

expand((:- module(Name, Exports)), KB, [(:- module(Module, Exports)), (:- set_module(base(KB)))]) :-
    !,
    claim_module(KB, Name, Module).
expand((:- encoding(_)), _, []) :-      % the text is decoded already
    !.
expand((:- include(File)), KB, (:- include(Path))) :-
    !,
    (   locate(File, Path)
    ->  true
    ;   absolute_file_name(File, Path, [file_type(prolog), access(read)])
    ),
    assertz(including(KB)).
expand((:- initialization(_, main)), _, []) :-  % a script's entry point; it ends in halt
    !.
expand((:- Directive), KB, []) :-       % SWI-Prolog files these by name, and would look by id
    memberchk(Directive, [initialization(Goal0), initialization(Goal0, after_load)]),
    !,
    localise(KB, Goal0, Goal),
    prolog_load_context(source, Name),
    prolog_load_context(module, Module),
    place(Place),
    assertz(deferred(Name, Place, Module:Goal)).
expand((:- Directive0), KB, (:- Directive)) :-  % a unit of tests is a module, so it has one owner
    Directive0 =.. [Name, Unit|Options],
    memberchk(Name, [begin_tests, end_tests]),
    current_predicate(plunit:current_unit/4),
    plunit:current_unit(Unit, _, Module, _),
    \+ owner(Module, KB),
    !,
    atomic_list_concat([Unit, KB], '_', Private),
    Directive =.. [Name, Private|Options].
expand(Term, KB, Clauses) :-
    aleph_term(KB, Term, Clauses),
    !.
expand((:- Directive0), KB, Clauses) :-
    localise(KB, Directive0, Directive),
    prolog_load_context(module, Module),
    place(Place),
    directive(KB, Module:Directive, Place, Clauses),
    !.
expand(Clause, _, _) :-                 % SWI-Prolog would drop it, as it redefines an import
    ( Clause = (Head :- _) ; Head = Clause ),
    callable(Head),
    functor(Head, Name, Arity, _),
    memberchk(Name/Arity, [op/3, set_prolog_flag/2, (dynamic)/1, abolish/1]),
    permission_error(modify, static_procedure, Name/Arity).
expand(Term0, KB, Term) :-
    localise(KB, Term0, Term),
    Term \== Term0.

own_term(Term0, Term) :-
    once(prolog_load_context(stream, In)),
    reading(In, KB),
    (   Term0 = (:- _)
    ->  place(Place),
        nb_setval(nesy_directive, Place)
    ;   true
    ),
    expand(Term0, KB, Term).

:- multifile system:term_expansion/2.

system:term_expansion((:- Directive), Term) :-
    nonvar(Directive),
    own_term((:- Directive), Term).
system:term_expansion((Head :- Body), Term) :-
    own_term((Head :- Body), Term).
system:term_expansion((Head => Body), Term) :-
    own_term((Head => Body), Term).
system:term_expansion(Module:Clause, Term) :-
    own_term(Module:Clause, Term).
system:term_expansion((Head --> Body), Term) :-
    own_term((Head --> Body), Term).
system:term_expansion(op(A, B, C), Term) :-
    own_term(op(A, B, C), Term).
system:term_expansion(set_prolog_flag(A, B), Term) :-
    own_term(set_prolog_flag(A, B), Term).
system:term_expansion(dynamic(A), Term) :-
    own_term(dynamic(A), Term).
system:term_expansion(abolish(A), Term) :-
    own_term(abolish(A), Term).
