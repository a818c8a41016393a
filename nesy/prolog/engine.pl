:- module(nesy_engine,
          [ open_engine/3,              % +KB, +Depth, -Engine
            close_engine/2,             % +Engine, -Done
            exchange/4,                 % +Engine, +Interruptible, +Request, -Reply
            why_stopped/2,              % +Engine, -Reason
            parse/4                     % +KB, +Text, -Term, -Names
          ]).
:- set_module(base(system)).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- autoload(library(time), [alarm/4, remove_alarm/1]).
:- use_module(codec, [decode/3, encode/3]).
:- use_module(host, [route_output/0]).
:- use_module(modules, [adopt_settings/1, generation/2, localise/3]).
:- use_module(load, []).
:- use_module(clauses, []).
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

serve(KB, Depth) :-
    nb_setval(nesy_depth, Depth),
    nb_setval(nesy_alarm, none),
    nb_setval(nesy_generation, none),
    adopt_settings(KB),
    setup_call_cleanup(route_output, serve(KB), close_down).

close_down :-
    disarm,
    nb_getval(nesy_output, Stream),
    close(Stream, [force(true)]).

serve(KB) :-
    repeat,
    engine_fetch(Seconds-Job),
    forget_stale_tables(KB),
    (   catch(run(KB, Seconds, Job, Reply0), Error, failure(KB, Error, Reply0))
    ->  Reply = Reply0
    ;   Reply = [none, []]
    ),
    leave_world(KB),
    reply(Reply),
    fail.

forget_stale_tables(KB) :-
    generation(KB, Generation),
    (   nb_getval(nesy_generation, Generation)
    ->  true
    ;   abolish_private_tables,
        nb_setval(nesy_generation, Generation)
    ).

%   Succeeds with the final reply; earlier answers are yielded on the way.

run(KB, Seconds, Job, Reply) :-
    arm(Seconds),
    job(Job, KB, Goal, Answer, Names),
    call_cleanup(Goal, Last = true),
    encode(Answer, Names, Wire),
    (   Last == true
    ->  Reply = [last, Wire]
    ;   reply([more, Wire]),
        engine_fetch(Remaining-Command),
        (   Command == next
        ->  arm(Remaining),
            fail
        ;   Reply = [none, []]
        )
    ).

job([text, Text, Wire], KB, in_likeliest_world(KB, Goal), Outputs, Names) :-
    !,
    parse(KB, Text, Goal, Names),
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

%!  parse(+KB, +Text, -Term, -Names) is det.
%
%   True when Text is the one term Term under the operators of KB. The full stop is optional.

parse(KB, Text, Term, Names) :-
    catch(term_string(Read, Text, [module(KB), variable_names(Names), subterm_positions(At)]),
          error(syntax_error(What), Where),
          throw(nesy(goal_syntax(Text, What, Where)))),
    (   Read == end_of_file
    ->  throw(nesy(empty_goal))
    ;   arg(2, At, End),
        sub_string(Text, End, _, 0, Rest),
        more_than_a_full_stop(Rest)
    ->  throw(nesy(second_goal(Text)))
    ;   localise(KB, Read, Term)
    ).

more_than_a_full_stop(Rest) :-
    Rest \== "",
    string_concat("x ", Rest, Text),
    setup_call_cleanup(open_string(Text, In),
                       ( catch(read(In, _), error(syntax_error(_), _), fail),
                         \+ catch(read(In, end_of_file), error(syntax_error(_), _), fail)
                       ),
                       close(In)).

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
