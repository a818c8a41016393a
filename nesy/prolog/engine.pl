:- module(nesy_engine,
          [ open_engine/3,              % +KB, +Depth, -Engine
            close_engine/2,             % +Engine, -Done
            exchange/4,                 % +Engine, +Interruptible, +Request, -Reply
            why_stopped/2,              % +Engine, -Reason
            enter/2,                    % +KB, +Depth
            catch_up/1,                 % +KB
            change_folder/2             % +Folder, -Done
          ]).
:- set_module(base(system)).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- autoload(library(time), [alarm/4, remove_alarm/1]).
:- use_module(codec, [decode/3, encode/3]).
:- use_module(directives, [new_rules/1]).
:- autoload('problog/cycles', [find_cycles/1]).
:- use_module(host, [route_output/0]).
:- use_module(language, []).
:- use_module(load, []).
:- use_module(queries, [expand_query_goal/4]).
:- use_module(reading, [parse/4]).
:- use_module(settings, [adopt_settings/1, has_settings/1, publish_settings/1]).
:- use_module(stores, [open_stores/1]).
:- use_module(tables, [forget_stale_tables/1]).
:- use_module(messages, [describe/4]).
:- use_module(worlds, [in_likeliest_world/2, leave_world/1]).

/** <module> Engines that run goals for Python

Each knowledge base has its own engines, so flags, tables and global variables stay apart. An
engine serves one goal at a time and is then used again. It replies `[Status, Content]`, where
Status is `more` or `last` with an answer, `none`, or the kind of an error with its message.
*/

:- dynamic stopped/2.

%   halt/1 would end Python. The top level sets the flag nesy_may_halt.

:- create_prolog_flag(nesy_may_halt, false, [type(boolean), keep(true)]).
:- wrap_predicate(system:halt(_), nesy, Halt,
                  (   current_prolog_flag(nesy_may_halt, true)
                  ->  Halt
                  ;   throw(error(nesy(halt), _))
                  )).

%   An abort runs the recovery goal of each catch/3 on its way out, which may be a retry loop.

:- wrap_predicate(system:'$recover_and_rethrow'(_, Ball), nesy, Recover,
                  (   thread_self(Self),
                      nesy_engine:stopped(Self, _)
                  ->  throw(Ball)
                  ;   Recover
                  )).

%   An alarm does not wake an engine, so under a time limit it sleeps in short naps.

:- wrap_predicate(system:sleep(Seconds), nesy, Sleep,
                  (   nb_current(nesy_alarm, Alarm),
                      Alarm \== none,
                      Seconds > 0.05
                  ->  Naps is ceiling(min(Seconds, 1.0e9) / 0.04),
                      forall(between(1, Naps, _), ( Nap is min(0.04, Seconds / Naps), sleep(Nap) ))
                  ;   Sleep
                  )).

:- set_prolog_flag(encoding, utf8).
:- forall(member(Stream, [user_input, user_output, user_error]),
          set_stream(Stream, encoding(utf8))).

%!  open_engine(+KB, +Depth, -Engine) is det.

open_engine(KB, Depth, Engine) :-
    flag(nesy_engines, N, N + 1),
    atom_concat(nesy_engine_, N, Engine),
    engine_create(_, serve(KB, Depth), _, [alias(Engine)]).

%!  close_engine(+Engine, -Done) is det.

close_engine(Engine, true) :-
    (   is_engine(Engine)
    ->  engine_destroy(Engine)
    ;   true
    ).

%!  exchange(+Engine, +Interruptible, +Request, -Reply) is det.
%
%   True when Engine answers Request with Reply. Ctrl-C and time limits abort the engine,
%   because any other exception could be swallowed by the user's catch/3.

exchange(Engine, 0, Request, Reply) :-
    !,
    engine_post(Engine, Request, Reply).
exchange(Engine, 1, Request, Reply) :-
    setup_call_cleanup(on_signal(int, Before, interrupt),
                       engine_post(Engine, Request, Reply),
                       on_signal(int, _, Before)).

:- public interrupt/1.

interrupt(_Signal) :-
    stop(interrupt).

stop(Reason) :-
    thread_self(Self),
    assertz(stopped(Self, Reason)),
    abort.

%!  why_stopped(+Engine, -Reason) is det.
%
%   Reason is `interrupt`, `time`, or `abort` when the user's own program aborted.

why_stopped(Engine, Reason) :-
    thread_self(Self),
    (   ( retract(stopped(Engine, Reason)) ; retract(stopped(Self, Reason)) )
    ->  retractall(stopped(Engine, _))
    ;   Reason = abort
    ).

%!  change_folder(+Folder, -Done) is det.
%
%   SWI-Prolog remembers the working folder, so it has to be told when Python changes that.

change_folder(Folder, true) :-
    working_directory(_, Folder).

%!  enter(+KB, +Depth) is det.
%
%   Make this engine, or the top level, one of KB. Depth bounds the terms that go to Python.

enter(KB, Depth) :-
    '$set_typein_module'(KB),
    '$set_source_module'(KB),
    set_prolog_flag(max_integer_size, infinite),    % a new engine has 0, which means 1,000 bytes
    nb_setval(nesy_depth, Depth),
    nb_setval(nesy_generation, none),
    nb_setval(nesy_settings, []),
    nb_setval(nesy_version, 0).

%!  catch_up(+KB) is det.
%
%   Before a goal, take in what has changed since the last.

catch_up(KB) :-
    adopt_settings(KB),
    open_stores(KB),
    ( new_rules(KB) -> find_cycles(KB) ; true ),
    forget_stale_tables(KB).

serve(KB, Depth) :-
    enter(KB, Depth),
    nb_setval(nesy_alarm, none),
    setup_call_cleanup(route_output, serve(KB), close_down(KB)).

close_down(KB) :-
    disarm,
    publish_settings(KB),
    nb_getval(nesy_output, Stream),
    close(Stream, [force(true)]).

serve(KB) :-
    repeat,
    engine_fetch(Seconds-Job),
    (   outcome(KB, Seconds, Job, Reply),
        (   Job = [text|_],
            has_settings(KB)
        ->  nb_setval(nesy_reply, Reply),
            fail                        % undo b_setval/2
        ;   true
        )
    ->  true
    ;   publish_settings(KB),
        nb_getval(nesy_reply, Reply),
        nb_delete(nesy_reply)
    ),
    leave_world(KB),
    reply(Reply),
    fail.

outcome(KB, Seconds, Job, Reply) :-
    (   catch(run(KB, Seconds, Job, Reply0), Error, failure(KB, Error, Reply0))
    ->  Reply = Reply0
    ;   Reply = [none, []]
    ),
    disarm.

%   Succeeds with the final reply; earlier answers are yielded on the way.

run(KB, Seconds, Job, Reply) :-
    catch_up(KB),
    arm(Seconds),
    job(Job, KB, Goal, Answer, Names),
    call_cleanup(Goal, Last = true),
    encode(Answer, Names, Wire),
    (   Last == true
    ->  Reply = [last, Wire]
    ;   reply([more, Wire]),
        engine_fetch(Remaining-Command),
        (   Command == next
        ->  open_stores(KB),
            arm(Remaining),
            fail
        ;   Reply = [none, []]
        )
    ).

job([text, Text, Wire], KB, in_likeliest_world(KB, Goal), Outputs, Names) :-
    !,
    parse(KB, Text, Read, Names),
    expand_query_goal(KB, Text, Read, Goal),
    decode(Wire, Inputs, _),
    outputs(Names, Inputs, Outputs),
    bind(Inputs, Names, Text).
job([term, Wire], KB, KB:Goal, Answer, Names) :-
    decode(Wire, [Answer, Goal], Names).

outputs([], _, []).
outputs([Name=Var|Names], Inputs, Outputs0) :-
    (   ( memberchk([Name, _], Inputs) ; sub_atom(Name, 0, 1, _, '_') )
    ->  Outputs0 = Outputs
    ;   Outputs0 = [[Name, Var]|Outputs]
    ),
    outputs(Names, Inputs, Outputs).

bind([], _, _).
bind([[Name, Value]|Inputs], Names, Text) :-
    (   memberchk(Name=Var, Names)
    ->  Var = Value
    ;   throw(nesy(no_variable(Name, Text)))
    ),
    bind(Inputs, Names, Text).

failure(KB, Error, [Kind, Message]) :-
    describe(KB, Error, Kind, Message).

reply(Reply) :-
    disarm,
    flush_output(user_output),
    engine_yield(Reply).

arm(Seconds) :-
    (   Seconds == none
    ->  true
    ;   alarm(Seconds, stop(time), Alarm, []),
        nb_setval(nesy_alarm, Alarm)
    ).

disarm :-
    nb_getval(nesy_alarm, Alarm),
    (   Alarm == none
    ->  true
    ;   nb_setval(nesy_alarm, none),
        remove_alarm(Alarm)
    ).
