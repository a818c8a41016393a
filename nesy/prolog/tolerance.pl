:- module(nesy_tolerance,
          [ intolerant/0,
            tolerant/1,                 % :Goal
            tolerant/2                  % :Goal, :When
          ]).
:- set_module(base(system)).
:- use_module(directives, [clause_source/7, problog/1, source/6]).
:- use_module(modules, [running/1]).
:- autoload(retry, [retry/3]).

/** <module> An arithmetic error that fails only its own goal

A network may read a divisor as zero. The division then fails, as a false comparison does, and the
other answers in that world still count. Prolog runs the goal until such an error is not caught.
*/

:- meta_predicate tolerant(0), tolerant(0, 1).

%!  intolerant is semidet.
%
%   True when the running program has only ProbLog's weights. It misreads nothing, so every
%   arithmetic error is raised, as ProbLog raises it.

intolerant :-
    running(KB),
    problog(KB),
    \+ source(KB, _, _, _, _, _),
    \+ clause_source(KB, _, neural, _, _, _, _).

%!  tolerant(:Goal) is nondet.
%!  tolerant(:Goal, :When) is nondet.
%
%   The answers of Goal. The error is raised as usual unless `call(When, Error)` is true at the time.

tolerant(Goal) :-
    tolerant(Goal, nonvar).

tolerant(Goal, When) :-
    Given = given(_),
    nb_setarg(1, Given, 0),
    Error = error(evaluation_error(_), _),
    catch(( Goal, count(Given) ), Error, recover(When, Goal, Given, Error)).

count(Given) :-
    arg(1, Given, Count0),
    Count is Count0 + 1,
    nb_setarg(1, Given, Count).

recover(When, Goal, given(Count), Error) :-
    (   \+ intolerant,
        call(When, Error)
    ->  retry(Goal, Count, Error)
    ;   throw(Error)
    ).
