:- module(nesy_weights,
          [ weights/2,                  % +Expressions, -Weights
            weights/3                   % +Expressions, +Written, -Weights
          ]).
:- set_module(base(system)).
:- use_module(faults, [refuse/1]).
:- use_module(goals, [prolog_expression/2]).

/** <module> The weights of a clause's heads */

%!  weights(+Expressions, -Weights) is det.
%!  weights(+Expressions, +Written, -Weights) is det.
%
%   Weights are the values of Expressions, and then what they leave of 1. The second form is for
%   weights that are known only when the clause Written is called.

weights(Expressions, Weights) :-
    maplist(weight, Expressions, Own),
    sum_list(Own, Total),
    (   Total > 1 + 1.0e-6
    ->  refuse(total(Total))
    ;   Total > 1 - 1.0e-12
    ->  Left = 0.0
    ;   Left is 1.0 - Total
    ),
    append(Own, [Left], Weights).

weights(Expressions, Written, Weights) :-
    catch(weights(Expressions, Weights), error(problog(Fault), _), refuse(in(Written, Fault))).

weight(Given, Weight) :-
    (   prolog_expression(Given, Expression),
        catch(Value is float(Expression), error(_, _), fail)
    ->  (   Value >= -1.0e-9,
            Value =< 1 + 1.0e-9
        ->  Weight is max(0.0, min(1.0, Value))
        ;   refuse(range(Given))
        )
    ;   compound(Given),
        functor(Given, Name, _),
        memberchk(Name, [normal, gaussian, uniform, beta, gamma, exponential, poisson, triangular])
    ->  refuse(continuous(Given))
    ;   refuse(weight(Given))
    ).
