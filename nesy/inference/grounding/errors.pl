:- module(nesy_errors,
          [ note_error/1,               % +Error
            note_if_all_raise/2,        % :Cases, :Goal
            undefined_case/0,
            inherit_error/1,            % +Call
            noted_error/1               % -Raised
          ]).
:- set_module(base(system)).
:- use_module('../../prolog/sites', [with_site/2]).
:- use_module('../../prolog/tolerance', [intolerant/0]).
:- use_module(formula, [keep/2, recall/2]).

/** <module> Arithmetic errors that arise whatever the labels are

Such an error is a fault of the program, and no misreading. A call is derived once for all its
callers, so it only notes an error that it meets on a branch with no condition. A caller on such a
branch inherits the note, and the goal raises it unless some world is seen to avoid it. `nesy_call`
names the call that is being derived.
*/

:- meta_predicate note_if_all_raise(0, 0).

%!  note_error(+Error) is det.
%!  inherit_error(+Call) is det.

note_error(Error) :-
    (   b_getval(nesy_catching, failing)
    ->  true
    ;   intolerant
    ->  throw(Error)
    ;   unconditional
    ->  with_site(Error, Raised),
        note(Raised)
    ;   true
    ).

inherit_error(Call) :-
    (   unconditional,
        recall(raised(Call), Raised)
    ->  note(Raised)
    ;   true
    ).

unconditional :-
    b_getval(nesy_domains, []).

note(Raised) :-
    b_getval(nesy_call, Call),
    keep(raised(Call), Raised).

%!  note_if_all_raise(:Cases, :Goal) is det.
%
%   Note the error of Goal, if it has one for each answer of Cases.

note_if_all_raise(Cases, Goal) :-
    (   b_getval(nesy_catching, false),
        unconditional,
        forall(Cases, raises(Goal, _))
    ->  forall(once(( Cases, raises(Goal, Error) )), note_error(Error))
    ;   true
    ).

raises(Goal, Error) :-
    Error = error(evaluation_error(_), _),
    catch(( once(Goal), fail ), Error, true).

%!  undefined_case is semidet.
%
%   A function of labels has an error in some case. True when that case may simply fail, which is
%   then noted in the formula.

undefined_case :-
    \+ b_getval(nesy_catching, true),
    keep(undefined_case, true).

%!  noted_error(-Raised) is semidet.
%
%   Raised is what the goal has inherited, for raise_again/1.

noted_error(Raised) :-
    b_getval(nesy_call, Call),
    recall(raised(Call), Raised).
