:- module(nesy_host,
          [ ask/2,                      % +Request, -Reply
            route_output/0
          ]).
:- set_module(base(system)).
:- use_module(library(janus), [py_call/2]).
:- use_module(library(prolog_stream), [open_prolog_stream/4]).
:- use_module(codec, [decode/3, encode/3]).

/** <module> Calls from Prolog back into Python */

%!  ask(+Request, -Reply) is det.
%
%   True when the Python service named by the compound Request answers Reply.
%
%   @error nesy(host) if it raised. Python raises the original again when the goal returns.

ask(Request, Reply) :-
    encode(Request, [], Wire),
    py_call('nesy.prolog.runtime':serve(Wire), Replies),
    (   Replies = [ReplyWire]
    ->  decode(ReplyWire, Reply, _)
    ;   throw(nesy(host))
    ).

%!  route_output is det.
%
%   Send this engine's standard output to Python's `sys.stdout`.

route_output :-
    open_prolog_stream(nesy_host, write, Stream, []),
    set_stream(Stream, buffer(line)),
    set_stream(Stream, alias(user_output)),
    set_output(Stream),
    nb_setval(nesy_output, Stream).

:- public stream_write/2, stream_close/1.

stream_write(_, Text) :-
    py_call('nesy.prolog.runtime':show(Text), _).

stream_close(_).
