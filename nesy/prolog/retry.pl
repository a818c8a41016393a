:- module(nesy_retry,
          [ retry/3                     % +Goal, +Given, +Error
          ]).
:- set_module(base(system)).
:- use_module(dependencies, [definition/2, extended/3, moded/1, rule_parts/3]).
:- use_module(effects, [effect/3]).

/** <module> Running a goal again, past its arithmetic errors */

%!  retry(+Goal, +Given, +Error) is nondet.
%
%   The answers of Goal after the first Given, if each arithmetic error fails where it arises.
%
%   @throws Error if Goal makes changes or reaches outside, which it must not do twice.

retry(Goal, Given, Error) :-
    (   effect(Goal, _, Indicator),
        Indicator \== call/1
    ->  throw(Error)
    ;   abolish_table_subgoals(tabled(_)),
        catch(offset(Given, step(Goal)), nesy_undefined(Real), throw(Real))
    ).

:- meta_predicate step(:), step(:, ?), step(:, ?, ?), step(:, ?, ?, ?), step(:, ?, ?, ?, ?).
:- public step/2, step/3, step/4, step/5.

step(Module:Goal) :-
    prolog_current_choice(Choice),
    solve(Goal, Module, Choice).

step(Closure, A) :- apply_step(Closure, [A]).
step(Closure, A, B) :- apply_step(Closure, [A, B]).
step(Closure, A, B, C) :- apply_step(Closure, [A, B, C]).
step(Closure, A, B, C, D) :- apply_step(Closure, [A, B, C, D]).

apply_step(Closure, Arguments) :-
    extended(Closure, Arguments, Goal),
    step(Goal).

solve(Goal, _, _) :-
    var(Goal),
    !,
    instantiation_error(Goal).
solve(!, _, Choice) :-
    !,
    prolog_cut_to(Choice).
solve(Module:Goal, _, Choice) :-
    !,
    solve(Goal, Module, Choice).
solve((A, B), Module, Choice) :-
    !,
    solve(A, Module, Choice),
    solve(B, Module, Choice).
solve((Left ; Else), Module, Choice) :-
    !,
    (   subsumes_term((_ -> _), Left)
    ->  Left = (If -> Then),
        ( step(Module:If) -> solve(Then, Module, Choice) ; solve(Else, Module, Choice) )
    ;   subsumes_term((_ *-> _), Left)
    ->  Left = (If *-> Then),
        ( step(Module:If) *-> solve(Then, Module, Choice) ; solve(Else, Module, Choice) )
    ;   ( solve(Left, Module, Choice) ; solve(Else, Module, Choice) )
    ).
solve((If -> Then), Module, Choice) :-
    !,
    solve((If -> Then ; fail), Module, Choice).
solve((If *-> Then), Module, Choice) :-
    !,
    solve((If *-> Then ; fail), Module, Choice).
solve(phrase(Body, List), Module, Choice) :-
    !,
    solve(phrase(Body, List, []), Module, Choice).
solve(phrase(Body, List, Rest), Module, _) :-
    !,
    dcg_translate_rule((start --> Body), (start(List, Rest) :- Goal)),
    step(Module:Goal).
solve(Goal, Module, _) :-
    definition(Module:Goal, Definition),
    !,
    (   moded(Definition)               % its table cannot be filled from here
    ->  catch(Definition, error(evaluation_error(What), Where),
              throw(nesy_undefined(error(evaluation_error(What), Where))))
    ;   predicate_property(Definition, tabled)
    ->  tabled(Definition)
    ;   by_clauses(Definition)
    ).
solve(Goal0, Module, _) :-
    stepwise(Goal0, Module, Goal),
    catch(Module:Goal, error(evaluation_error(_), _), fail).

:- table tabled/1.

tabled(Definition) :-
    by_clauses(Definition).

by_clauses(Module:Goal) :-
    prolog_current_choice(Choice),
    (   predicate_property(Module:Goal, ssu)
    ->  rule(Module:Goal, Rule),
        rule_parts(Rule, Head, Body),
        subsumes_term(Head, Goal),
        Head = Goal
    ;   clause(Module:Goal, Body)
    ),
    solve(Body, Module, Choice).

%   The goals that a built-in calls are run here too, unless it may catch their errors itself.

stepwise(Goal0, Module, Goal) :-
    Goal0 =.. [Name|Arguments0],
    (   Name == (>>)
    ->  Arguments0 = [Parameters, Body|Extra],
        Arguments = [Parameters, nesy_retry:step(Module:Body)|Extra]
    ;   \+ ( sub_atom(Name, 0, _, _, catch), Arguments0 = [_, error(evaluation_error(_), _), _] ),
        predicate_property(Module:Goal0, meta_predicate(Spec))
    ->  Spec =.. [_|Kinds],
        maplist(stepped(Module), Kinds, Arguments0, Arguments)
    ;   Arguments = Arguments0
    ),
    Goal =.. [Name|Arguments].

stepped(Module, Kind, Argument0, Argument) :-
    (   Kind == (^),
        subsumes_term(_^_, Argument0)
    ->  Argument0 = Variables^Inner0,
        Argument = Variables^Inner,
        stepped(Module, ^, Inner0, Inner)
    ;   memberchk(Kind, [^, 0, 1, 2, 3, 4])
    ->  Argument = nesy_retry:step(Module:Argument0)
    ;   Argument = Argument0
    ).
