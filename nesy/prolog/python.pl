:- module(nesy_python,
          [ declare_function/3,         % +KB, +Indicator, +Inputs
            function/3                  % +Indicator, +Inputs, ?Output
          ]).
:- set_module(base(system)).
:- use_module(directives, [python_predicate/2]).
:- use_module(host, [ask/2]).
:- use_module(modules, [owner/2]).

/** <module> Predicates that Python functions answer; `functions.py` is the other half */

%!  declare_function(+KB, +Indicator, +Inputs) is det.
%
%   A function of the first so many arguments answers the predicate. If it takes all, it gives `true`.

declare_function(KB, Name/Arity, Inputs) :-
    functor(Head, Name, Arity),
    (   \+ python_predicate(KB, Name/Arity),
        current_predicate(KB:Name/Arity),
        predicate_property(KB:Head, implementation_module(Home)),
        owner(Home, KB),
        ( Home \== KB ; nth_clause(KB:Head, 1, _) )
    ->  throw(error(nesy(has_clauses(Name/Arity)), _))
    ;   current_predicate(system:Name/Arity),
        predicate_property(system:Head, iso)
    ->  throw(error(nesy(built_in(Name/Arity)), _))
    ;   '$c_current_predicate'(_, KB:Head),
        '$get_predicate_attribute'(KB:Head, imported, _)
    ->  system:abolish(KB:Name/Arity)   % a library's, which was called before
    ;   true
    ),
    Head =.. [_|Arguments],
    length(Given, Inputs),
    ( append(Given, [Output], Arguments) -> true ; Given-Output = Arguments-true ),
    dynamic(KB:Name/Arity),
    transaction(( retractall(KB:Head),
                  assertz(KB:(Head :- nesy_python:function(Name/Arity, Given, Output)))
                )),
    compile_predicates([KB:Name/Arity]),
    retractall(python_predicate(KB, Name/Arity)),
    assertz(python_predicate(KB, Name/Arity)).

%!  function(+Indicator, +Inputs, ?Output) is nondet.
%
%   The body of such a predicate. A generator is asked for more only on backtracking.
%
%   @error python_error(Type, Message) if the function raises, but evaluation_error(_) for an
%   ArithmeticError, so that it counts as Prolog's own do.

function(Indicator, Inputs, Output) :-
    (   ground(Inputs)
    ->  ask(function(Indicator, Inputs), Reply)
    ;   throw(error(nesy(unbound_input(Indicator)), _))
    ),
    answer(Reply, Indicator, Output).

answer([Value|Values], _, Output) :-
    member(Output, [Value|Values]).
answer(more(Value, Generator), Indicator, Output) :-
    (   Output = Value
    ;   ask(resume(Generator), Reply),
        answer(Reply, Indicator, Output)
    ).
answer(raised(Formal, Detail), Indicator, _) :-
    throw(error(Formal, context(Indicator, Detail))).

:- multifile prolog:error_message//1.

prolog:error_message(nesy(built_in(Indicator))) -->
    [ '~q is built into Prolog. Give the function another name.'-[Indicator] ].
prolog:error_message(nesy(has_clauses(Indicator))) -->
    [ 'The program defines ~q already. Give the function another name.'-[Indicator] ].
