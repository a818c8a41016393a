:- module(nesy_native,
          [ natively/1,                 % +Goal
            arithmetic/1,               % +Goal
            patience/2,                 % +Goal, -Inferences
            impatiently/2,              % +Inferences, :Goal
            in_each_world/3,            % +Mode, +Goal, ?Template
            by_worlds/3                 % +Wanted, +Goal, ?Template
          ]).
:- set_module(base(system)).
:- use_module('../../prolog/tolerance', [tolerant/2]).
:- autoload('../worlds/enumeration', [worlds/3]).
:- use_module(formula, [spent/1]).
:- use_module(errors, [note_error/1]).
:- use_module(guards, [post/1]).
:- use_module(values, [concrete/1, times_cases/3]).
:- use_module(answers, [unsupported/1]).
:- use_module(predicates, [allow/1]).

/** <module> The goals that grounding leaves to Prolog itself

An arithmetic error fails its goal, unless `nesy_catching` is `true`: the program may catch it.
It may still be raised in the end, as errors.pl says, but not if that is `failing`: the program
catches it and fails.
*/

:- meta_predicate impatiently(+, 0).

%!  arithmetic(+Goal) is semidet.

arithmetic(Goal) :-
    (   b_getval(nesy_catching, true)
    ->  call(Goal)
    ;   Error = error(evaluation_error(_), _),
        catch(Goal, Error, ( note_error(Error), fail ))
    ).

%!  natively(+Goal) is nondet.
%
%   Goal consults no slot and has no symbolic part.

natively(Goal) :-
    (   b_getval(nesy_catching, true)
    ->  call(Goal)
    ;   tolerant(Goal, note_error)
    ),
    (   term_attvars(Goal, [])
    ->  true
    ;   unsupported(coroutine)
    ),
    (   nb_getval(nesy_lasting, false),
        sub_term(Handle, Goal),
        blob(Handle, Type),
        memberchk(Type, [stream, thread, message_queue])
    ->  throw(nesy_whole(goal))         % the branches would share its position
    ;   true
    ).

%!  patience(+Goal, -Inferences) is semidet.
%!  impatiently(+Inferences, :Goal) is nondet.
%
%   A loop that ends by comparing two labels may not end while they are symbolic. So a call that
%   consults no slot, and whose arguments have few cases, is given only so long.

patience(Goal, Inferences) :-
    b_getval(nesy_patience, inf),
    term_attvars(Goal, Symbolic),
    Symbolic = [_, _|_],
    \+ Symbolic = [_, _, _, _, _|_],
    foldl(times_cases, Symbolic, 1, Cases),
    Cases =< 10_000,
    Inferences is 50_000 + 200 * Cases.

impatiently(Inferences, Goal) :-
    spent(Now),
    Patience is Now + Inferences,
    b_setval(nesy_patience, Patience),
    catch(Goal, nesy_impatient, unsupported(slow)).

%!  in_each_world(+Mode, +Goal, ?Template) is nondet.

in_each_world(Mode, Goal, Template) :-
    allow(Goal),
    (   Template == [],
        Mode \== all
    ->  by_worlds(first, Goal, Template)
    ;   by_worlds(all, Goal, Template)
    ).

%!  by_worlds(+Wanted, +Goal, ?Template) is nondet.
%
%   Ground Goal by running it once in each world that it can tell apart.

by_worlds(Wanted, Goal, Template) :-
    concrete(Goal),
    (   b_getval(nesy_catching, true)
    ->  Run = Goal
    ;   Run = nesy_native:tolerant(Goal, note_before_a_slot)
    ),
    (   Wanted == first
    ->  worlds(Template, once(Run), Worlds)
    ;   worlds(Template, Run, Worlds)
    ),
    member(Results-Guard, Worlds),
    maplist(post, Guard),
    member(Result, Results),
    (   term_attvars(Result, [])
    ->  Template = Result
    ;   unsupported(coroutine)
    ).

:- public note_before_a_slot/1.

note_before_a_slot(Error) :-
    (   nb_getval(nesy_consulted, true)
    ->  true
    ;   note_error(Error)
    ).
