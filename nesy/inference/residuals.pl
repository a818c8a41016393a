:- module(nesy_residuals,
          [ residuals/3,                % +KB, +Jobs, -Residuals
            parameters/2,               % +KB, -Parameters
            set_parameters/3,           % +KB, +Parameters, -Done
            uses_parameters/3           % +KB, +Goal, -Done
          ]).
:- set_module(base(system)).
:- use_module('../prolog/dependencies', [reachable/2]).
:- use_module('../prolog/directives', [declared/3]).

/** <module> Numeric errors of answers, and the parameters that they depend on */

%!  residuals(+KB, +Jobs, -Residuals) is det.
%
%   Each job is `[Variables, Goal, Error, Answers]`. Its residuals are the value of Error after
%   Goal, for Variables bound to each of Answers; `none` where Goal fails.

residuals(KB, Jobs, Residuals) :-
    maplist(job_residuals(KB), Jobs, Residuals).

job_residuals(KB, [Variables, Goal, Error, Answers], Residuals) :-
    findall(Residual,
            ( member(Variables, Answers), residual(KB:Goal, Error, Residual) ),
            Residuals).

residual(Goal, Error, Residual) :-
    (   catch(Goal, error(evaluation_error(_), _), fail)
    ->  must_be(number, Error),
        Residual is float(Error)
    ;   Residual = none
    ).

%!  parameters(+KB, -Parameters) is det.
%!  set_parameters(+KB, +Parameters, -Done) is det.
%
%   Parameters are the `[Name, Value]` pairs of those that KB declares.

parameters(KB, Parameters) :-
    findall([Name, Value],
            distinct(Name, ( declared(KB, parameter(Name, _), _), call(KB:parameter(Name, Value)) )),
            Parameters).

set_parameters(KB, Parameters, true) :-
    transaction(forall(member([Name, Value], Parameters),
                       ( retractall(KB:parameter(Name, _)), assertz(KB:parameter(Name, Value)) ))).

%!  uses_parameters(+KB, +Goal, -Done) is semidet.

uses_parameters(KB, Goal, true) :-
    reachable(KB:Goal, KB:parameter/2),
    !.
