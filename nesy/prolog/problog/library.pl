:- module(nesy_problog_library, []).
:- set_module(base(nesy_language)).
:- use_module(faults, []).
:- use_module(translation, []).

/** <module> What a program with ProbLog's meaning inherits

These are ProbLog's operators, and the predicates of its libraries that SWI-Prolog lacks or defines
otherwise. A program's own definition takes the place of any of them. The module counts as a
program's own, so inference follows its clauses.
*/

:- system:op(950, xfx, nesy_problog_library:(::)).
:- system:op(1200, xfx, nesy_problog_library:(<-)).
:- system:op(900, fy, nesy_problog_library:not).
:- system:op(700, xfx, nesy_problog_library:(~)).
:- system:op(500, yfx, nesy_problog_library:[#, ><]).

term_expansion(Term, Terms) :-
    '$current_source_module'(Module),
    nesy_translation:translated(Module, Term, Terms).

evaluated(Value, Expression0) :-
    nesy_goals:prolog_expression(Expression0, Expression),
    Value is Expression.

unknown(Action) :-
    must_be(oneof([fail, error]), Action),
    nesy_modules:running(KB),
    retractall(nesy_directives:unknown_fails(KB)),
    forall(Action == fail, assertz(nesy_directives:unknown_fails(KB))).

:- system:multifile(user:exception/3).

user:exception(undefined_predicate, Module:Name/Arity, retry) :-
    nesy_directives:unknown_fails(KB),
    nesy_modules:owner(Module, KB),
    \+ '$find_library'(Module, Name, Arity, _, _),
    system:dynamic(Module:Name/Arity).

:- assertz(nesy_modules:owner(nesy_problog_library, shared)).
