:- module(nesy_table,
          [ worlds/3,                   % ?Template, :Goal, -Worlds
            check_budget/1              % +Start
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(slots, [first_label/4, in_world/6, leaf/3, option/1]).

/** <module> The table form: a goal run once in every world that it can tell apart

This is sound for any program without side effects.
*/

:- meta_predicate worlds(?, 0, -).

%!  worlds(?Template, :Goal, -Worlds) is det.
%
%   Worlds holds `Results-Leaves` for each labelling of the consulted slots under which Goal has
%   results. Any two of them disagree on some slot.
%
%   @throws nesy_too_large

worlds(Template, Goal, Worlds) :-
    statistics(inferences, Start),
    functor(Counter, count, 1),
    nb_setarg(1, Counter, 0),
    findall(Results-Leaves,
            ( world([], Template, Goal, Results, Labels),
              count_world(Counter, Start, Goal),
              Results \== [],
              leaves(Labels, Leaves)
            ),
            Worlds).

%   Every other world first departs from this one at one of its fresh slots.

world(Fixed, Template, Goal, Results, Labels) :-
    in_world(Fixed, first_label, Template, Goal, Results0, Fresh),
    (   Results = Results0,
        fix(Fresh, Fixed, Labels)
    ;   append(_, [fresh(Id, _, Count)|Earlier], Fresh),
        fix(Earlier, Fixed, Agreed),
        between(2, Count, At),
        world([Id-At|Agreed], Template, Goal, Results, Labels)
    ).

fix([], Fixed, Fixed).
fix([fresh(Id, At, _)|Fresh], Fixed, [Id-At|Labels]) :-
    fix(Fresh, Fixed, Labels).

leaves([], []).
leaves([Id-At|Labels], [Leaf|Leaves]) :-
    leaf(Id, At, Leaf),
    leaves(Labels, Leaves).

count_world(Counter, Start, Goal) :-
    arg(1, Counter, Count0),
    Count is Count0 + 1,
    nb_setarg(1, Counter, Count),
    (   Count mod 64 =:= 0
    ->  check_budget(Start),
        option(explanations(Most)),
        (   (   Count > Most
            ;   Count =:= 512,
                estimate(Goal, Estimate),
                Estimate > 10 * Most
            )
        ->  throw(nesy_too_large)
        ;   true
        )
    ;   true
    ).

%!  check_budget(+Start) is det.
%
%   @throws nesy_too_large if too many inferences have passed since the count was Start.

check_budget(Start) :-
    statistics(inferences, Now),
    option(inferences(Most)),
    (   Now - Start > Most
    ->  throw(nesy_too_large)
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

random_label(Probe, _, Id, Count, At) :-
    term_hash(Probe-Id, Hash),
    At is Hash mod Count + 1.

times_count(fresh(_, _, Count), Size0, Size) :-
    Size is Size0 * Count.
