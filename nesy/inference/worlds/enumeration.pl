:- module(nesy_enumeration,
          [ worlds/3,                   % ?Template, :Goal, -Worlds
            first_label/5               % +Slot, +Asked, +Set, -Taken, -Others
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../grounding/formula', [limit/1, too_large/0]).
:- use_module(runs, [in_world/6, with_runs/2]).

/** <module> A goal run once in every world that it can tell apart

Grounding falls back on this. A call that asks for one label splits the worlds in two, those with
that label and all the rest, so ten such tests make 2^10 runs, not 10^10.
*/

:- meta_predicate worlds(?, 0, -).

%!  worlds(?Template, :Goal, -Worlds) is det.
%
%   Worlds holds `Results-Labels` for each class of worlds in which Goal has results. Labels has
%   an `Id-Set` pair for each slot consulted. No two classes share a world.

worlds(Template, Goal, Worlds) :-
    with_runs(Goal, classes(Template, Goal, Worlds)).

classes(Template, Goal, Worlds) :-
    Counter = count(0),
    findall(Results-Labels,
            ( world([], Template, Goal, Results, Decisions),
              count_world(Counter, Goal),
              Results \== [],
              sort(1, @<, Decisions, Labels)    % keeps the last decision on each slot
            ),
            Worlds).

%   Every other world first departs from this one at one of its fresh decisions.

world(Fixed, Template, Goal, Results, Decisions) :-
    in_world(Fixed, first_label, Template, Goal, Results0, Fresh),
    (   Results = Results0,
        fix(Fresh, Fixed, Decisions)
    ;   append(_, [fresh(Id, _, Others)|Earlier], Fresh),
        fix(Earlier, Fixed, Agreed),
        world([Id-Others|Agreed], Template, Goal, Results, Decisions)
    ).

%!  first_label(+Slot, +Asked, +Set, -Taken, -Others) is det.

first_label(_, Asked, Set, Taken, Others) :-
    (   Asked == 0
    ->  Taken is Set /\ -Set
    ;   Taken = Asked
    ),
    Others is Set - Taken.

fix([], Fixed, Fixed).
fix([fresh(Id, Set, _)|Fresh], Fixed, [Id-Set|Decisions]) :-
    fix(Fresh, Fixed, Decisions).

count_world(Counter, Goal) :-
    arg(1, Counter, Count0),
    Count is Count0 + 1,
    nb_setarg(1, Counter, Count),
    (   Count =:= 512,
        estimate(Goal, Estimate),
        limit(table(Most)),
        Estimate > 10 * Most
    ->  too_large
    ;   true
    ).

%   Knuth's estimate of the size of a search tree, from a few random descents.

estimate(Goal, Estimate) :-
    Probes = 32,
    aggregate_all(sum(Size),
                  ( between(1, Probes, Probe),
                    in_world([], random_label(Probe), [], Goal, _, Fresh),
                    foldl(times_count, Fresh, 1, Size)
                  ),
                  Total),
    Estimate is Total // Probes.

random_label(Probe, _-Id, Asked, Set, Taken, Count) :-
    term_hash(Probe-Id-Set, Hash),
    (   Asked == 0
    ->  High is msb(Set),
        findall(One, ( between(0, High, Bit), One is Set /\ (1 << Bit), One > 0 ), Options)
    ;   Others is Set - Asked,
        Options = [Asked, Others]
    ),
    length(Options, Count),
    At is Hash mod Count,
    nth0(At, Options, Taken).

times_count(fresh(_, _, Count), Size0, Size) :-
    Size is Size0 * Count.
