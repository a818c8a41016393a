:- module(nesy_toplevel,
          [ toplevel/4,                 % +KB, +Commands, +Depth, -Done
            session/1,                  % -KB
            command/2,                  % +Request, -Reply
            public_text/2               % +Text0, -Text
          ]).
:- set_module(base(system)).
:- set_module(class(system)).           % keeps these frames out of the tracer
:- set_prolog_flag(generate_debug_info, false).
:- use_module(library(apply), [foldl/4, maplist/2]).     % a message hook must not autoload
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(host, [ask/2]).
:- use_module(messages, [message_text/3]).
:- use_module(queries, [with_source_asserts/3]).
:- use_module(engine, [catch_up/1, enter/2]).
:- use_module(load, []).
:- use_module(localise, [localise/3]).
:- use_module(modules, [owner/2]).
:- use_module(settings, [publish_settings/1]).
:- use_module(worlds, [in_likeliest_world/2, leave_world/1]).

/** <module> The top level, on one knowledge base

At a terminal this is SWI-Prolog's own loop. From a pipe it is a loop that prints every answer,
because SWI-Prolog's would take the next line as the reply to "more?".
*/

:- dynamic session/1.

%!  toplevel(+KB, +Commands, +Depth, -Done) is det.
%
%   Answer the goals on standard input, then halt. The exports of the module file Commands are
%   visible wherever KB does not define the same name.

toplevel(KB, Commands, Depth, true) :-
    assertz(session(KB)),
    enter(KB, Depth),
    catch_up(KB),
    set_module(nesy_prompt:base(nesy_language)),
    use_module(nesy_prompt:Commands),
    add_import_module(KB, nesy_prompt, start),
    maplist(write_with_operators(KB), [answer_write_options, debugger_write_options]),
    set_prolog_flag(nesy_may_halt, true),
    set_prolog_flag(debug_on_error, false),
    create_prolog_flag(backtrace, false, []),
    (   at_terminal
    ->  on_signal(int, _, interrupt),
        set_prolog_flag(toplevel_prompt, '~d~l~! ?- '),
        set_prolog_flag(verbose, normal),
        '$toplevel':setup_interactive,
        prolog
    ;   prompt(_, ''),
        write_in_full,
        set_stream(user_input, record_position(false)),
        answer_all(KB)
    ),
    halt(0).

write_with_operators(KB, Flag) :-
    current_prolog_flag(Flag, Options),
    set_prolog_flag(Flag, [module(KB)|Options]).

%   From a pipe, nobody can press `w` to see the rest of a long answer.

write_in_full :-
    current_prolog_flag(answer_write_options, Options),
    delete(Options, max_depth(_), Full),
    set_prolog_flag(answer_write_options, Full).

at_terminal :-
    stream_property(user_input, tty(true)).

:- public interrupt/1, run/2.

interrupt(_Signal) :-
    (   at_terminal
    ->  abort
    ;   halt(130)
    ).

answer_all(KB) :-
    repeat,
    catch(read_term(user_input, Query, [module(KB), variable_names(Bindings)]),
          error(syntax_error(What), _),
          ( print_message(error, error(syntax_error(What), _)), fail )),
    (   Query == end_of_file
    ->  !
    ;   catch(answer(KB, Query, Bindings), error(Formal, _), print_message(error, error(Formal, _))),
        fail
    ).

answer(KB, Query, Bindings) :-
    (   call_cleanup(run(KB, Query), Last = true),
        notrace,
        \+ \+ show_answer(KB, Last, Bindings),
        Last == true
    ->  true
    ;   notrace,
        print_message(query, query(no))
    ).

%   The first clause spares long runs of plain answers the cost of the message system.

show_answer(_, Last, [Binding|Bindings]) :-
    var(Last),
    maplist(plain_binding, [Binding|Bindings]),
    !,
    show_plain(Bindings, Binding).
show_answer(KB, Last, Bindings0) :-
    prolog:translate_bindings(Bindings0, Bindings, [], [], KB:Residuals),
    (   Last == true
    ->  print_message(query, query(yes(Bindings, true, Residuals)))
    ;   print_message(query, query(more(Bindings, true, Residuals))),
        format(user_output, ';~n', [])
    ).

plain_binding(_=Value) :-
    (   atom(Value)
    ->  \+ current_op(_, _, Value),
        \+ owner(Value, _)
    ;   number(Value)
    ).

show_plain([], Name=Value) :-
    format(user_output, '~N~w = ~q ;~n', [Name, Value]).
show_plain([Next|Bindings], Name=Value) :-
    format(user_output, '~N~w = ~q,~n', [Name, Value]),
    show_plain(Bindings, Next).

:- multifile user:expand_query/4, user:message_hook/3, user:prolog_trace_interception/4,
             prolog:error_message//1.

user:expand_query(Query, nesy_toplevel:run(KB, Query), Bindings, Bindings) :-
    session(KB),
    nonvar(Query),
    \+ memberchk(Query, [end_of_file, trace, notrace, debug, nodebug]).

%!  run(+KB, +Query) is nondet.
%
%   True when Query holds as it would for `kb.query`. Its errors are worded as they are there.

run(KB, Query) :-
    notrace(prepare(KB, Query, Goal)),
    catch(Goal, Error, notrace(reword(KB, Error))).

prepare(KB, Query, Goal) :-
    must_be(callable, Query),
    leave_world(KB),
    publish_settings(KB),
    catch_up(KB),
    ask(begin(), _),
    localise(KB, Query, Own),
    with_source_asserts(KB, Own, Local),
    (   consulted_tables(Local, Files)
    ->  Goal = nesy_toplevel:command(add_tables(Files), _)
    ;   expand_goal(Local, Expanded),
        Goal = nesy_worlds:in_likeliest_world(KB, Expanded)
    ).

%   True when Query consults only Files that are tables, which Prolog must not read as a program.

consulted_tables(Query, Files) :-
    (   Query = consult(Spec)
    ->  flatten([Spec], Files)
    ;   is_list(Query),
        Files = Query
    ),
    forall(member(File, Files),
           ( ( atom(File) ; string(File) ),
             file_name_extension(_, Extension, File),
             downcase_atom(Extension, Lower),
             memberchk(Lower, [csv, tsv, xlsx, xlsm])
           )).

reword(_, Error) :-
    ( Error == '$aborted' ; subsumes_term(unwind(_), Error) ),
    !,
    throw(Error).
reword(KB, Error) :-
    (   Error == nesy(host)
    ->  ask(fault(), Text)
    ;   message_text(KB, Error, Text)
    ),
    (   Text == interrupt
    ->  interrupt(int)
    ;   throw(error(nesy_said(Text), _))
    ).

prolog:error_message(nesy_said(Text)) -->
    { split_string(Text, "\n", "", [First|Rest]) },
    [ '~w'-[First] ],
    further_lines(Rest).

further_lines([]) -->
    [].
further_lines([Line|Lines]) -->
    [ nl, '~w'-[Line] ],
    further_lines(Lines).

%!  command(+Request, -Reply) is det.
%
%   As ask/2, for long work: Python, not Prolog, hears Ctrl-C meanwhile.

command(Request, Reply) :-
    flush_output(user_output),
    session(KB),
    publish_settings(KB),
    setup_call_cleanup(on_signal(int, Handler, default),
                       ask(Request, Reply),
                       on_signal(int, _, Handler)).

%   Messages, answers and the tracer call modules by the names that their files gave them.

user:message_hook(Message, Kind, Lines0) :-
    session(KB),
    Kind \== silent,
    \+ nesy_load:loading(_),
    acyclic_term(Lines0),
    mapsubterms(public_term(KB), Lines0, Lines),
    Lines \== Lines0,
    '$messages':print_system_message(Message, Kind, Lines).

public_term(KB, Option, Option) :-
    Option == module(KB),
    !.
public_term(KB, Qualified, Term) :-
    subsumes_term(KB:_, Qualified),
    !,
    Qualified = _:Inner,
    mapsubterms(public_term(KB), Inner, Term).
public_term(KB, Private, Name) :-
    atom(Private),
    sub_atom(Private, _, _, _, KB),
    (   Private == KB
    ->  Name = user
    ;   public_text(Private, Name)
    ).

%   The tracer passes over nesy's own frames, and the built-in predicates that they call.

user:prolog_trace_interception(_Port, Frame, _Choice, continue) :-
    (   frame_module(Frame, Module),
        owner(Module, _)
    ->  fail
    ;   (   frame_module(Frame, Module)
        ;   prolog_frame_attribute(Frame, parent, Parent),
            frame_module(Parent, Module)
        ;   prolog_frame_attribute(Frame, goal, Goal),
            strip_module(Goal, _, catch(Module:_, _, _))
        ),
        atom(Module),
        sub_atom(Module, 0, _, _, nesy_),
        \+ owner(Module, _)
    ).

frame_module(Frame, Module) :-
    prolog_frame_attribute(Frame, predicate_indicator, Module:_).

%!  public_text(+Text0, -Text) is det.
%
%   Text is Text0 without the private names of modules.

public_text(Text0, Text) :-
    session(KB),
    foldl(nesy_messages:without(KB), ['~w:', '~w_', '#~w'], Text0, Text).
