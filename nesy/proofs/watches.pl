:- module(nesy_watches,
          [ watched/3,                  % +Goal, -Keep, -Places
            watch_library/5             % +Keep, +Places, +Goal, +At, -Steps
          ]).
:- set_module(base(system)).
:- use_module('../prolog/clauses', [learned/3]).
:- use_module('../prolog/dependencies', [extended/3]).

/** <module> Proofs inside findall/3, maplist/3 and their like

The library predicate runs as usual, but its goal is wrapped so that the interpreter runs it. The
steps gather in a term `watch(Keep, KB, Module, Depth, Kept, Done)`, for the first 100 calls.
*/

%!  watched(+Goal, -Keep, -Places) is semidet.
%
%   True when the library's Goal calls its arguments at Places. Of those calls the proof keeps all
%   `solutions`, or the `calls` that led to the answer, or goes `through` Goal and shows only them.

watched(Goal, Keep, Places) :-
    functor(Goal, Name, Arity, _),
    watched(Name, Arities, Keep, Places),
    memberchk(Arity, Arities),
    !.

watched(call,          [1,2,3,4,5,6,7], through,   [1]).
watched(once,          [1],             through,   [1]).
watched(ignore,        [1],             through,   [1]).
watched(catch,         [3],             through,   [1,3]).
watched(>>,            [2,3,4,5,6,7],   through,   [2]).
watched(phrase,        [2,3],           through,   [grammar]).
watched(maplist,       [2,3,4,5],       calls,     [1]).
watched(foldl,         [4,5,6],         calls,     [1]).
watched(include,       [3],             calls,     [1]).
watched(exclude,       [3],             calls,     [1]).
watched(partition,     [4],             calls,     [1]).
watched(convlist,      [3],             calls,     [1]).
watched(limit,         [2],             calls,     [2]).
watched(distinct,      [2],             calls,     [2]).
watched(findall,       [3,4],           solutions, [2]).
watched(bagof,         [3],             solutions, [2]).
watched(setof,         [3],             solutions, [2]).
watched(aggregate,     [3],             solutions, [2]).
watched(aggregate_all, [3],             solutions, [2]).
watched(aggregate_all, [4],             solutions, [3]).
watched(forall,        [2],             solutions, [2]).

%!  watch_library(+Keep, +Places, +Goal, +At, -Steps) is nondet.
%
%   Calls Goal in the interpreter's context At. Steps are those of its arguments at Places.

watch_library(Keep, Places, Goal, at(KB, Module, _, Depth, Callers), Steps) :-
    Watch = watch(Keep, KB, Module, Depth, 0, []),
    b_setval(nesy_callers, Callers),
    watch_arguments(Places, Watch, Goal, Watched),
    call(Module:Watched),
    arg(6, Watch, Reversed),
    reverse(Reversed, Steps).

watch_arguments([grammar], Watch, Goal, Watched) :-
    !,
    Goal =.. [phrase, Body|Lists],
    (   callable(Body),
        dcg_translate_rule((start --> Body), (start(S0, S) :- Call))
    ->  Watched0 = nesy_watches:phrased(S0, S, nesy_watches:watch(Watch, Call))
    ;   Watched0 = Body
    ),
    Watched =.. [phrase, Watched0|Lists].
watch_arguments(Places, Watch, Goal, Watched) :-
    Goal =.. [Name|Arguments0],
    foldl(watch_argument(Places, Watch), Arguments0, Arguments, 1, _),
    Watched =.. [Name|Arguments].

watch_argument(Places, Watch, Argument, Watched, Place, Next) :-
    Next is Place + 1,
    (   memberchk(Place, Places)
    ->  watch_goal(Argument, Watch, Watched)
    ;   Watched = Argument
    ).

watch_goal(Goal, Watch, Watched) :-
    (   subsumes_term(_^_, Goal)
    ->  Goal = Variables^Inner,
        Watched = Variables^Rest,
        watch_goal(Inner, Watch, Rest)
    ;   ( \+ callable(Goal) ; subsumes_term(_:(_^_), Goal) )
    ->  Watched = Goal
    ;   Watched = nesy_watches:watch(Watch, Goal)
    ).

:- public phrased/5, watch/2, watch/3, watch/4, watch/5, watch/6, watch/7, watch/8.

phrased(S0, S, Goal, S0, S) :-
    call(Goal).

watch(W, G)                   :- watch_call(W, G, []).
watch(W, G, A)                :- watch_call(W, G, [A]).
watch(W, G, A, B)             :- watch_call(W, G, [A, B]).
watch(W, G, A, B, C)          :- watch_call(W, G, [A, B, C]).
watch(W, G, A, B, C, D)       :- watch_call(W, G, [A, B, C, D]).
watch(W, G, A, B, C, D, E)    :- watch_call(W, G, [A, B, C, D, E]).
watch(W, G, A, B, C, D, E, F) :- watch_call(W, G, [A, B, C, D, E, F]).

%   Watch is ground at first, so bagof/3 finds no free variable in it and a lambda does not copy
%   it. That is why the callers travel apart.

watch_call(Watch, Closure, Arguments) :-
    Watch = watch(Keep, KB, Module, Depth, Kept, _),
    extended(Closure, Arguments, Goal),
    (   Kept < 100
    ->  b_getval(nesy_callers, Callers),
        nesy_interpreter:body(Goal, KB, Module, Depth, Callers, Steps),
        b_setval(nesy_callers, Callers),
        keep(Keep, Watch, Steps)
    ;   call(Module:Goal)
    ).

%   Each clause of a learned vote is kept once, however many there are.

keep(solutions, Watch, [Step]) :-
    Step = step(clause(Ref), _, _, _),
    Watch = watch(_, KB, _, _, _, Done),
    learned(KB, _, Ref),
    clause_property(Ref, predicate(_:Name/Arity)),
    \+ ( format(atom(Target), '~w/~w', [Name, Arity]), learned(KB, Target, Ref) ),
    !,
    (   memberchk(step(clause(Ref), _, _, _), Done)
    ->  true
    ;   nb_setarg(6, Watch, [Step|Done])
    ).
keep(Keep, Watch, Steps) :-
    Watch = watch(_, _, _, _, Kept0, Done0),
    Kept is Kept0 + 1,
    (   Kept0 >= 100
    ->  true
    ;   (   Kept == 100
        ->  Done = [step(more, '...', 0-0, [])|Done0]
        ;   reverse(Steps, Reversed),
            append(Reversed, Done0, Done)
        ),
        (   Keep == solutions
        ->  nb_setarg(5, Watch, Kept),
            nb_setarg(6, Watch, Done)
        ;   setarg(5, Watch, Kept),
            setarg(6, Watch, Done)
        )
    ).
