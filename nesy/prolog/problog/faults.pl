:- module(nesy_faults,
          [ refuse/1                    % +Fault
          ]).
:- set_module(base(system)).
:- autoload(wording, [fault//1]).

/** <module> What is wrong with a ProbLog program. Its wording loads when it is needed */

:- multifile prolog:error_message//1.

refuse(Fault) :-
    throw(error(problog(Fault), _)).

prolog:error_message(problog(Fault)) -->
    fault(Fault).
