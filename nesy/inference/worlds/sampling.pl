:- module(nesy_sampling,
          [ sample/5                    % +Budget, ?Template, :Goal, -Worlds, -Count
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/host', [ask/2]).
:- use_module('../grounding/formula', [remembered/3, spent/1]).
:- use_module(runs, [in_world/6, with_runs/2]).

/** <module> Running a goal in worlds that are drawn by their weights */

:- meta_predicate sample(+, ?, 0, -, -).

%!  sample(+Budget, ?Template, :Goal, -Worlds, -Count) is det.
%
%   Of Count worlds, Goal has results in Worlds, which are as in worlds/3. Budget is
%   `[Draws, Inferences, Seed]`. The program's own random numbers go on where they were.

sample([Draws, Inferences, Seed], Template, Goal, Worlds, Count) :-
    spent(Start),
    Last is Start + Inferences,
    random_property(state(State)),
    setup_call_cleanup(set_random(seed(Seed)),
                       with_runs(Goal, draws(0, Draws, Last, Template-Goal, Worlds, Count)),
                       set_random(state(State))).

draws(Count0, Draws, Last, Template-Goal, Worlds, Count) :-
    (   Count0 < Draws,
        spent(Now),
        Now < Last
    ->  in_world([], drawn, Template, Goal, Results, Fresh),
        (   Results == []
        ->  Worlds = Later
        ;   findall(Id-Set, member(fresh(Id, Set, _), Fresh), Labels),
            Worlds = [Results-Labels|Later]
        ),
        Count1 is Count0 + 1,
        draws(Count1, Draws, Last, Template-Goal, Later, Count)
    ;   Worlds = [],
        Count = Count0
    ).

drawn(Slot-Id, _, _, Set, none) :-
    remembered(weights(Id), ask(weights(Slot), Weights), Weights),
    Point is random_float,
    label_at(Weights, Point, 1, Set).

label_at([Weight|Weights], Point0, Set0, Set) :-
    Point is Point0 - exp(max(Weight, -700)),
    (   ( Point < 0 ; Weights == [] )
    ->  Set = Set0
    ;   Next is Set0 << 1,
        label_at(Weights, Point, Next, Set)
    ).
