:- module(nesy_goals,
          [ prolog_goal/2,              % +Goal0, -Goal
            prolog_expression/2,        % +Expression0, -Expression
            outer_variables/2           % +Goal, -Variables
          ]).
:- set_module(base(system)).
:- use_module(faults, [refuse/1]).

/** <module> The goals and functions that ProbLog reads otherwise than Prolog */

%!  prolog_goal(+Goal0, -Goal) is det.

prolog_goal(Goal0, Goal) :-
    (   compound(Goal0),
        compound_name_arguments(Goal0, Name, Arguments),
        goal(Name, Arguments, Own)
    ->  Goal = Own
    ;   Goal = Goal0
    ).

goal(Name, [First|Others], \+ Goal) :-
    memberchk(Name, [\+, not]),
    foldl(conjoined, Others, First, Conjunction),
    prolog_goal(Conjunction, Goal).
goal(once, [Goal0], call(Goal)) :-
    prolog_goal(Goal0, Goal).
goal(is, [Value, Expression0], Goal) :-
    (   var(Expression0)
    ->  Goal = nesy_problog_library:evaluated(Value, Expression0)
    ;   prolog_expression(Expression0, Expression),
        Goal = (Value is Expression)
    ).
goal(Name, Sides0, Goal) :-
    memberchk(Name, [<, >, =<, >=, =:=, =\=]),
    maplist(prolog_expression, Sides0, Sides),
    Goal =.. [Name|Sides].
goal(write, [First, Second], (write(First), write(' '), write(Second))).
goal(writeln, [First, Second], writenl(First, Second)).
goal(clause, [Head, Body], written_clause(Head, Body, _)).
goal(clause, [Head, Body, Weight], written_clause(Head, Body, Weight)).
goal(Name, Arguments, _) :-
    length(Arguments, Arity),
    memberchk(Name/Arity, [ subquery/2, subquery/3, subquery/5, subquery_in_scope/_, call_in_scope/_,
                            create_scope/2, find_scope/2, sample_uniform1/3
                          ]),
    refuse(lacking(Name/Arity)).
goal(Name, Arguments0, Goal) :-
    same_length(Arguments0, Kinds),
    Spec =.. [Name|Kinds],
    calls(Spec),
    maplist(argument, Kinds, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

conjoined(Last, First, (First, Last)).

%   What an argument is: a `goal`, an `inner` goal or a `local` term whose bindings are undone, or a `term`.

calls((goal, goal)).
calls((goal ; goal)).
calls((goal -> goal)).
calls((goal *-> goal)).
calls(call(goal)).
calls(term^goal).
calls(\+ inner).
calls(not(inner)).
calls(forall(inner, inner)).
calls(findall(local, inner, term)).
calls(all(local, inner, term)).
calls(all_or_none(local, inner, term)).
calls(aggregate_all(local, inner, term)).

argument(Kind, Argument0, Argument) :-
    (   memberchk(Kind, [goal, inner])
    ->  prolog_goal(Argument0, Argument)
    ;   Argument = Argument0
    ).

%!  outer_variables(+Goal, -Variables) is det.
%
%   Variables are those that Goal can leave bound.

outer_variables(Goal, Variables) :-
    outer(goal, Goal, Parts),
    term_variables(Parts, Variables).

outer(goal, Goal, Parts) :-
    (   compound(Goal),
        compound_name_arguments(Goal, Name, Arguments),
        same_length(Arguments, Kinds),
        Spec =.. [Name|Kinds],
        ( calls(Spec) ; memberchk(Name, [\+, not]), maplist(=(inner), Kinds) )
    ->  maplist(outer, Kinds, Arguments, Parts)
    ;   Parts = Goal
    ).
outer(term, Term, Term).
outer(inner, _, []).
outer(local, _, []).

%!  prolog_expression(+Expression0, -Expression) is det.

prolog_expression(Expression0, Expression) :-
    (   compound(Expression0)
    ->  Expression0 =.. [Name|Arguments0],
        maplist(prolog_expression, Arguments0, Arguments),
        Same =.. [Name|Arguments],
        ( function(Same, Own) -> Expression = Own ; Expression = Same )
    ;   Expression = Expression0
    ).

function(X / Y, float(X / Y)).
function(X // Y, X div Y).
function(X rem Y, X mod Y).
function(X ^ Y, X ** Y).
function(exp(X, Y), X ** Y).
function(#(X, Y), X xor Y).
function(><(X, Y), X xor Y).
function(integer(X), truncate(X)).
function(round(X), round(X) - truncate(sign(X)) * (round(X) mod 2) * truncate(2 * abs(X - round(X)))).   % halves go to the even side
