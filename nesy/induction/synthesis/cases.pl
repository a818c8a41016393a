:- module(nesy_cases, [body/4, counted/2, define/4, known/3, modest/2, operation/5, query/5, within/2]).
:- set_module(base(system)).

/** <module> The cases of a search as clauses, and the bounds within which they run

Bodies arrive as text that holds only numbers and variables. A goal there is
`g(Operation, Inputs, Outputs)`, its negation `n(Operation, Inputs)`, or the recursive call
`r(Predicate-Inputs, Outputs)`, where the target is predicate 0.
*/

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(terms)).

:- dynamic operation/5, query/5, known/3.

%!  define(+M, +Key, +Texts, -Done) is det.
%
%   Each text is `c(Id, Predicate-Inputs, Outputs, Body)`, a case that candidates may then name.

define(_, Key, Texts, Work-true) :-
    counted(maplist(define(Key), Texts), Work).

define(Key, Text) :-
    term_string(c(Id, In, Out, Parts), Text),
    body(Parts, Key, Run, Body),
    assertz(Key:('$case'(Id, Run, In, Out) :- Body)).

body([], _, _, true).
body([Part|Parts], Key, Run, (Goal, Goals)) :-
    goal(Part, Key, Run, Goal),
    body(Parts, Key, Run, Goals).

goal(g(Id, In, Out), Key, _, Goal) :-
    once(operation(Id, Key, In, Out, Goal)).
goal(n(Id, In), Key, _, \+ Goal) :-
    once(operation(Id, Key, In, _, Goal)).
goal(r(In, Out), _, Run, nesy_candidates:solve(Run, In, Out)).

:- meta_predicate counted(0, -).

counted(Goal, Work) :-
    statistics(inferences, Before),
    once(Goal),
    statistics(inferences, After),
    Work is After - Before.

%   True when Goal succeeds within Limit inferences, and throws nothing.

:- meta_predicate within(+, 0).

within(Limit, Goal) :-
    catch(catch(call_with_inference_limit(Goal, Limit, End), error(_, _), fail), runaway, fail),
    !,
    End \== inference_limit_exceeded.

%   A value that has doubled at every step would fill the memory before any limit on inferences.
%   One whose halves are shared takes few cells, but not once it is copied part by part.

modest(Values, Room) :-
    (   term_size(Values, Size),
        Size =< Room,
        \+ ( member(Value, Values), swollen(Value, Room) )
    ->  true
    ;   throw(runaway)
    ).

swollen(Value, Room) :-
    \+ ( number(Value) ; Value = [First|_], atomic(First) ),
    Length is 10 * Room,
    \+ write_length(Value, _, [max_length(Length)]).
