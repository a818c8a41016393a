:- module(nesy_goals,
          [ prolog_goal/2,              % +Goal0, -Goal
            written_goal/2,             % +Goal, -Written
            prolog_expression/2,        % +Expression0, -Expression
            rounded/2,                  % +Number, -Rounded
            outer_variables/2,          % +Goal, -Variables
            conjunction/2               % +Goals, -Goal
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
    conjunction([First|Others], Conjunction),
    prolog_goal(Conjunction, Goal).
goal(once, [Goal0], call(Goal)) :-
    prolog_goal(Goal0, Goal).
goal(is, [Value, Expression], '$is'(Value, Expression)) :-
    var(Expression),
    !.
goal(Name, [Left, Right], Goal) :-
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    maplist(arithmetic(Name, Left, Right), [integers, reals], [Whole, Real]),
    (   Whole == Real
    ->  Goal = Whole
    ;   divided(Left-Right, Operands),
        maplist(whole_if_its_variables_are, Operands)
    ->  term_variables(Operands, Variables),
        Goal = ('$integers'(Variables) -> Whole ; Real)
    ;   Goal = Real
    ).
goal(atom, [Term], (Term == [] -> true ; atom(Term))).
goal(rational, [_], fail).
goal(write, [First, Second|Others], '$write'([First, Second|Others])).
goal(writeln, [First, Second|Others], ('$write'([First, Second|Others]), nl)).
goal(writenl, [First|Others], ('$write'([First|Others]), nl)).
goal(debugprint, [First|Others],
     ( with_output_to(string(Text), '$write'([First|Others])), format(user_error, '~w~n', [Text]) )).
goal(error, [First|Others], throw(error(problog(raised([First|Others])), _))) :-
    length([First|Others], Arity),
    undefined(error/Arity).
goal(call_nc, [Closure|Arguments], Goal) :-
    Goal =.. [call, Closure|Arguments].
goal(try_call, [Closure|Arguments], catch(Goal, error(existence_error(procedure, _), _), fail)) :-
    Goal =.. [call, Closure|Arguments].
goal(clause, [Head, Body], '$clause'(Head, Body, _)).
goal(clause, [Head, Body, Weight], '$clause'(Head, Body, Weight)).
goal(numbervars, [Term, Numbered], '$numbered'(Term, 0, Numbered)).
goal(numbervars, [Term, Start, Numbered], '$numbered'(Term, Start, Numbered)).
goal(Name, Arguments, _) :-
    length(Arguments, Arity),
    memberchk(Name/Arity, [ subquery/2, subquery/3, subquery/5, subquery_in_scope/_, call_in_scope/_,
                            create_scope/2, find_scope/2, set_state/1, check_state/1, seq/1
                          ]),
    undefined(Name/Arity),
    refuse(lacking(Name/Arity)).
goal(Name, Arguments0, Goal) :-
    same_length(Arguments0, Kinds),
    Spec =.. [Name|Kinds],
    calls(Spec),
    maplist(argument(prolog_goal), Kinds, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

%!  written_goal(+Goal, -Written) is det.
%
%   Written is Goal with its arithmetic as ProbLog spells it. Of two spellings it has the first.

written_goal(Goal, Written) :-
    (   \+ compound(Goal)
    ->  Written = Goal
    ;   subsumes_term(('$integers'(_) -> _ ; _), Goal)
    ->  Goal = (_ -> Whole ; _),
        written_goal(Whole, Written)
    ;   memberchk(Goal, ['$is'(Value, Expression), '$value'(Value, Expression)])
    ->  written_goal(Value is Expression, Written)
    ;   compound_name_arguments(Goal, Name, Arguments0),
        (   memberchk(Name, [is, <, >, =<, >=, =:=, =\=])
        ->  maplist(written_expression, Arguments0, Arguments)
        ;   same_length(Arguments0, Kinds),
            Spec =.. [Name|Kinds],
            calls(Spec)
        ->  maplist(argument(written_goal), Kinds, Arguments0, Arguments)
        )
    ->  Written =.. [Name|Arguments]
    ;   Written = Goal
    ).

%   A function that merely stands for another, as `**` does for `^`, is more often written itself.

written_expression(Expression, Written) :-
    (   compound(Expression)
    ->  (   function(Given, _, Own),
            \+ memberchk(Given, [ _ rem _, _ ^ _, #(_, _), ><(_, _), integer(_),
                                  float_integer_part(_)
                                ]),
            subsumes_term(Own, Expression)
        ->  Own = Expression
        ;   Given = Expression
        ),
        mapargs(written_expression, Given, Written)
    ;   Written = Expression
    ).

%!  conjunction(+Goals, -Goal) is det.

conjunction([], true).
conjunction([First|Others], Goal) :-
    conjunction(Others, Rest),
    (   First == true
    ->  Goal = Rest
    ;   Rest == true
    ->  Goal = First
    ;   Goal = (First, Rest)
    ).

undefined(Indicator) :-
    '$current_source_module'(Module),
    \+ current_predicate(Module:Indicator).

%   A quotient is a float, and ProbLog takes remainders of those too. Prolog's own functions are
%   kept for integers, since they are exact and inference can follow them digit by digit.

arithmetic(Name, Left0, Right0, Domain, Goal) :-
    ( Name == is -> Left = Left0 ; expression(Domain, Left0, Left) ),
    expression(Domain, Right0, Right),
    ( Name == is -> Goal = '$value'(Left, Right) ; Goal =.. [Name, Left, Right] ).

divided(Term, Operands) :-
    (   \+ compound(Term)
    ->  Operands = []
    ;   Term =.. [Name|Arguments],
        (   memberchk(Name, [//, div, mod, rem])
        ->  Operands = Arguments
        ;   maplist(divided, Arguments, Lists),
            append(Lists, Operands)
        )
    ).

whole_if_its_variables_are(Term) :-
    (   compound(Term)
    ->  Term =.. [Name|Arguments],
        (   memberchk(Name, [floor, ceiling, round, truncate, integer])
        ->  true
        ;   memberchk(Name, [+, -, *, //, div, mod, rem, abs, min, max, **, ^, <<, >>, /\, \/, xor]),
            maplist(whole_if_its_variables_are, Arguments)
        )
    ;   ( var(Term) -> true ; integer(Term) )
    ).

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

argument(Convert, Kind, Argument0, Argument) :-
    (   memberchk(Kind, [goal, inner])
    ->  call(Convert, Argument0, Argument)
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

%!  rounded(+Number, -Rounded) is det.
%
%   ProbLog keeps 15 places of a float, so `0.3 is 0.1 + 0.2`. A tie goes to the even side.

rounded(Number, Rounded) :-
    (   float(Number),
        abs(Number) < 8                 % from here on, floats are further apart than that
    ->  Scaled is rational(Number) * 10^15,
        (   rational(Scaled, _, 2)
        ->  Whole is 2 * round(Scaled rdiv 2)
        ;   Whole is round(Scaled)
        ),
        Rounded is copysign(Whole / 1.0e15, Number)
    ;   Rounded = Number
    ).

%!  prolog_expression(+Expression0, -Expression) is det.

prolog_expression(Expression0, Expression) :-
    divided(Expression0, Operands),
    (   maplist(whole_if_its_variables_are, Operands)
    ->  expression(integers, Expression0, Expression)
    ;   expression(reals, Expression0, Expression)
    ).

expression(Domain, Expression0, Expression) :-
    (   compound(Expression0)
    ->  Expression0 =.. [Name|Arguments0],
        maplist(expression(Domain), Arguments0, Arguments),
        Same =.. [Name|Arguments],
        ( function(Same, Domain, Own) -> Expression = Own ; Expression = Same )
    ;   Expression = Expression0
    ).

function(X / Y, _, float(X / Y)).
function(X // Y, integers, X div Y).
function(X // Y, reals, floor(X / Y) + 0 * X * Y).      % a float if either is
function(X div Y, reals, floor(X / Y) + 0 * X * Y).
function(X rem Y, integers, X mod Y).
function(X rem Y, reals, X - Y * floor(X / Y)).
function(X mod Y, reals, X - Y * floor(X / Y)).
function(X ^ Y, _, X ** Y).
function(exp(X, Y), _, float(X ** Y)).
function(gamma(X), _, Near + (round(Near) - Near) * (1 - ceiling(X - floor(X)))) :-
    Below = truncate(max(0, -sign(X))),         % Euler's reflection serves below zero
    Near = exp((1 - 2 * Below) * lgamma(Below + abs(X))) * (pi / sin(pi * X)) ** Below.
function(#(X, Y), _, X xor Y).
function(><(X, Y), _, X xor Y).
function(integer(X), _, truncate(X)).
function(float_integer_part(X), _, truncate(X)).
function(sign(X), _, truncate(sign(X))).
function(round(X), _,                   % a half goes to the even side
         round(X) - truncate(sign(X)) * (round(X) mod 2) * truncate(2 * abs(X - round(X)))).
