:- module(nesy_search,
          [ search/5                    % +Budget, ?Template, :Goal, -Worlds, -Complete
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module('../grounding/formula', [spent/1]).
:- use_module(runs, [in_world/6, with_runs/2]).
:- use_module('../../prolog/host', [ask/2]).

/** <module> Searching: revising the predicted labels, the cheapest revision first

The *regret* of a world is the log weight that it gives up against the likeliest one. A heap entry
`revise(Agreed, Id, Rank, Base)` stands for the worlds that keep the labels Agreed, whose regret is
Base, and give slot Id its label of that rank or a worse one.
*/

:- meta_predicate search(+, ?, 0, -, -).
:- thread_local ranked/4.               % Id, Rank, Set, Regret

%!  search(+Budget, ?Template, :Goal, -Worlds, -Complete) is det.
%
%   Worlds holds `Results-Labels` as in worlds/3, for the worlds tried within the budget.
%   That is `[Tries, Inferences, Slack]`, where Slack is the regret allowed beyond that of the first
%   world found. Complete is `true` if those were all.

search([Tries, Inferences, Slack], Template, Goal, Worlds, Complete) :-
    retractall(ranked(_, _, _, _)),
    spent(Start),
    Last is Start + Inferences,
    empty_heap(Heap),
    Budget = budget(Tries, Last, Slack, 1.0e300),
    with_runs(Goal, try([], 0.0, Heap, Template-Goal, Budget, Worlds, Complete)).

try(Fixed, Regret, Heap0, Template-Goal, budget(Tries0, Last, Slack, Worst0), Worlds, Complete) :-
    in_world(Fixed, likeliest, Template, Goal, Results, Fresh),
    branch(Fresh, Fixed, Regret, Labels, Heap0, Heap),
    (   Results == []
    ->  Worlds = Later,
        Worst = Worst0
    ;   Worlds = [Results-Labels|Later],
        Worst is min(Worst0, Regret + Slack)
    ),
    Tries is Tries0 - 1,
    next(Heap, Template-Goal, budget(Tries, Last, Slack, Worst), Later, Complete).

next(Heap0, Task, Budget, Worlds, Complete) :-
    (   get_from_heap(Heap0, Regret, revise(Agreed, Id, Rank, Base), Heap1)
    ->  (   within(Budget, Regret)
        ->  once(ranked(Id, Rank, Set, _)),
            Worse is Rank + 1,
            offer(Agreed, Id, Worse, Base, Heap1, Heap),
            try([Id-Set|Agreed], Regret, Heap, Task, Budget, Worlds, Complete)
        ;   Worlds = [],
            Complete = false
        )
    ;   Worlds = [],
        Complete = true
    ).

within(budget(Tries, Last, _, Worst), Regret) :-
    Tries > 0,
    Regret =< Worst,
    spent(Now),
    Now < Last.

branch([], Fixed, _, Fixed, Heap, Heap).
branch([fresh(Id, Set, _)|Earlier], Fixed, Regret, [Id-Set|Agreed], Heap0, Heap) :-
    branch(Earlier, Fixed, Regret, Agreed, Heap0, Heap1),
    offer(Agreed, Id, 2, Regret, Heap1, Heap).

offer(Agreed, Id, Rank, Base, Heap0, Heap) :-
    (   ranked(Id, Rank, _, Cost)
    ->  Regret is Base + Cost,
        add_to_heap(Heap0, Regret, revise(Agreed, Id, Rank, Base), Heap)
    ;   Heap = Heap0
    ).

likeliest(Slot-Id, _, _, Set, none) :-
    (   ranked(Id, 1, _, _)
    ->  true
    ;   ask(weights(Slot), Weights),
        findall(Weight-One, ( nth0(At, Weights, Weight), One is 1 << At ), Pairs),
        sort(1, @>=, Pairs, Sorted),
        Sorted = [Best-_|_],
        forall(nth1(Rank, Sorted, Weight-One),
               ( Cost is Best - Weight, assertz(ranked(Id, Rank, One, Cost)) ))
    ),
    once(ranked(Id, 1, Set, _)).
