:- module(nesy_tolerance,
          [ tolerant/1,                 % :Goal
            tolerant/2                  % :Goal, :When
          ]).
:- set_module(base(system)).
:- autoload(retry, [retry/3]).

/** <module> An arithmetic error that fails only its own goal

A network may read a divisor as zero. The division then fails, as a false comparison does, and the
other answers in that world still count. Prolog runs the goal until such an error is not caught.
*/

:- meta_predicate tolerant(0), tolerant(0, 1).

%!  tolerant(:Goal) is nondet.
%!  tolerant(:Goal, :When) is nondet.
%
%   The answers of Goal. The error is raised as usual unless `call(When, What)` is true of its
%   kind at the time.

tolerant(Goal) :-
    tolerant(Goal, atom).

tolerant(Goal, When) :-
    Given = given(_),
    nb_setarg(1, Given, 0),
    catch(( Goal, count(Given) ),
          error(evaluation_error(What), Context),
          recover(call(When, What), Goal, Given, error(evaluation_error(What), Context))).

count(Given) :-
    arg(1, Given, Count0),
    Count is Count0 + 1,
    nb_setarg(1, Given, Count).

recover(When, Goal, given(Count), Error) :-
    (   call(When)
    ->  retry(Goal, Count, Error)
    ;   throw(Error)
    ).
