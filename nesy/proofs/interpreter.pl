:- module(nesy_interpreter,
          [ prove/3,                    % +KB, +Goal, -Steps
            justify/4,                  % +KB, +Call, +Answer, -Step
            furthest_failure/1          % -Steps
          ]).
:- set_module(base(system)).
:- use_module('../prolog/dependencies', [definition/2, qualified/4, rule_parts/3]).
:- use_module('../prolog/directives', [clause_source/7, given_predicate/3, problog/1,
                                       recursive/3]).
:- autoload('../prolog/problog/goals', [written_goal/2]).
:- autoload('../prolog/problog/introspection', [chosen_head/4]).
:- use_module('../prolog/tolerance', [intolerant/0, tolerant/2]).
:- use_module('../prolog/worlds', [consulted/0]).
:- use_module(steps, [clock/1, shallow/2]).
:- use_module(watches, [watch_library/5, watched/3]).

/** <module> Running a goal as Prolog does, and keeping its proof

The answers, their order and the side effects are those of call/1. A step is
`step(Kind, Goal, From-To, Steps)`, where From-To is the span of clock/1 in which it ran and Kind is

  - `clause(Ref)`, with the steps of its body
  - `annotated(Ref)`, the same for a ProbLog clause, whose head then has its weight
  - `perceived`, a neural or choice predicate
  - `function`, a predicate that Python answers
  - `built_in`, with the steps of the goals that it called, if it is one of watched/3
  - `negation`, for `\+` or a condition that failed
  - `tabled(Call)`, which justify/4 can open afterwards
  - `elided`, when the proof has grown past the bounds of in_bounds/1 and Prolog took over

A context is `at(KB, Module, Cut, Depth, Callers)`. Callers are the `Goal-Done` pairs above, with
the steps done before each, or `quiet` where a failure says nothing of why the whole goal fails.
*/

%!  prove(+KB, +Goal, -Steps) is nondet.

prove(KB, Goal, Steps) :-
    nb_setval(nesy_failure, failure([], [])),
    start,
    body(Goal, KB, KB, 0, [], Steps).

start :-
    nb_setval(nesy_tried, 0),
    b_setval(nesy_catching, false),
    b_setval(nesy_size, 0).

%!  justify(+KB, +Call, +Answer, -Step) is nondet.
%
%   Step derives the Answer of the tabled Call by one clause, from answers in the tables.

justify(KB, Module:Call, Answer, Step) :-
    start,
    resolve(Call, at(KB, Module, _, 0, quiet), [], Ref, Steps),
    Call =@= Answer,
    annotated(step(clause(Ref), Answer, 0-0, Steps), Step).

:- public body/6.

body(Goal, KB, Module, Depth, Callers, Steps) :-
    opaque(Goal, at(KB, Module, _, Depth, Callers), [], Done),
    reverse(Done, Steps).

opaque(Goal, at(KB, Module, _, Depth, Callers), Done0, Done) :-
    barrier(Cut),
    solve(Goal, at(KB, Module, Cut, Depth, Callers), Done0, Done).

%   A choice point of its own to cut back to: the caller's may be removed by a soft cut.

barrier(Cut) :-
    (   prolog_current_choice(Cut)
    ;   fail
    ).

%   Done is Done0 with the steps of Goal in front, the last first.

solve(Goal, at(_, Module, _, _, _), _, _) :-
    \+ callable(Goal),
    !,
    call(Module:Goal).
solve(true, _, Done, Done) :-
    !.
solve(!, at(_, _, Cut, _, _), Done, Done) :-
    !,
    prolog_cut_to(Cut).
solve((First, Second), At, Done0, Done) :-
    !,
    solve(First, At, Done0, Done1),
    solve(Second, At, Done1, Done).
solve((Left ; Right), At, Done0, Done) :-
    !,
    either(Left, Right, At, Done0, Done).
solve((If -> Then), At, Done0, Done) :-
    !,
    (   opaque(If, At, Done0, Done1)
    ->  solve(Then, At, Done1, Done)
    ).
solve((If *-> Then), At, Done0, Done) :-
    !,
    opaque(If, At, Done0, Done1),
    solve(Then, At, Done1, Done).
solve(Goal, At, Done0, Done) :-
    subsumes_term(nesy_worlds:observe(_, _, _, _), Goal),
    !,
    clock(From),
    (   call(Goal)
    ->  clock(To),
        chosen(Goal, At, Head),
        Done = [step(chosen, Head, From-To, [])|Done0]
    ;   clock(To),
        chosen(Goal, At, Head),
        note_failure(step(failed, Head, From-To, []), At, Done0),
        fail
    ).
solve(Goal, at(_, Module, _, _, _), Done, Done) :-     % what the translation of ProbLog added
    member(Added, [nesy_worlds:percept(_, _), nesy_weights:_, '$integers'(_)]),
    subsumes_term(Added, Goal),
    !,
    call(Module:Goal).
solve(Module:Goal, at(KB, _, Cut, Depth, Callers), Done0, Done) :-
    atom(Module),
    !,
    solve(Goal, at(KB, Module, Cut, Depth, Callers), Done0, Done).
solve(Goal, At, Done0, Done) :-
    clock(From),
    kind(Goal, At, Kind),
    as_written(Goal, At, Written),
    (   step(Kind, Goal, At, Done0, Shown, Steps)
    *-> clock(To),
        add_step(step(Shown, Written, From-To, Steps), Done0, Done)
    ;   clock(To),
        note_failure(step(failed, Written, From-To, []), At, Done0),
        fail
    ).

%   The goal that was asked, at depth 0, has not been translated.

as_written(Goal, at(_, Module, _, Depth, _), Written) :-
    (   Depth > 0,
        problog(Module)
    ->  written_goal(Goal, Written)
    ;   Written = Goal
    ).

either(Left, Else, At, Done0, Done) :-
    clock(From),
    quiet(At, Quiet),
    (   subsumes_term((_ -> _), Left)
    ->  Left = (If -> Then),
        (   opaque(If, Quiet, Done0, Done1)
        ->  solve(Then, At, Done1, Done)
        ;   otherwise(If, From, Else, At, Done0, Done)
        )
    ;   subsumes_term((_ *-> _), Left)
    ->  Left = (If *-> Then),
        (   opaque(If, Quiet, Done0, Done1)
        *-> solve(Then, At, Done1, Done)
        ;   otherwise(If, From, Else, At, Done0, Done)
        )
    ;   (   solve(Left, At, Done0, Done)
        ;   solve(Else, At, Done0, Done)
        )
    ).

otherwise(If, From, Else, At, Done0, Done) :-
    clock(To),
    (   subsumes_term('$integers'(_), If)
    ->  Done1 = Done0
    ;   as_written(If, At, Written),
        as_called(Written, Failed),
        Done1 = [step(negation, \+ Failed, From-To, [])|Done0]
    ),
    solve(Else, At, Done1, Done).

quiet(at(KB, Module, Cut, Depth, _), at(KB, Module, Cut, Depth, quiet)).

%   A negated goal is shown as it was called, whatever binds its variables later.

as_called(Goal, Copy) :-
    copy_term_nat(Goal, Copy).

add_step(step(through, _, _, Steps), Done0, Done) :-
    !,
    reverse(Steps, Reversed),
    append(Reversed, Done0, Done).
add_step(step(negation, Goal, Span, []), Done, [step(negation, Copy, Span, [])|Done]) :-
    !,
    as_called(Goal, Copy).
add_step(Step0, Done, [Step|Done]) :-
    annotated(Step0, Step).

%   Head is what a ProbLog clause asks of its slot: a head with its weight, or a network's label.

chosen(_:observe(Name, Inputs, Labels, Label), at(KB, _, _, _, _), Head) :-
    (   clause_source(KB, Name, neural, _, _, _, _)
    ->  Head = nn(Name, Inputs, Label)
    ;   Inputs = [_, Written, _],
        (   chosen_head(Written, Labels, Label, Head)
        ->  true
        ;   Head = (\+ Written)
        )
    ).

annotated(Step0, Step) :-
    (   Step0 = step(clause(Ref), Goal, _, Steps0),
        selectchk(step(chosen, Head, Span, _), Steps0, Steps)
    ->  ( Head = ::(_, _) -> Shown = Head ; Shown = Goal ),
        Step = step(annotated(Ref), Shown, Span, Steps)
    ;   Step = Step0
    ).

kind(Goal, at(KB, Module, _, Depth, _), Kind) :-
    (   memberchk(Goal, ['$is'(_, _), '$value'(_, _)])
    ->  Kind = native(built_in)
    ;   definition(Module:Goal, Home:_)
    ->  own_kind(Goal, KB, Home, Depth, Kind)
    ;   ( Goal = (\+ _) ; Goal = not(_) ; Goal = tnot(_) )
    ->  Kind = native(negation)
    ;   watched(Goal, Keep, Places),
        in_bounds(Depth)
    ->  Kind = watched(Keep, Places)
    ;   Kind = native(built_in)
    ).

own_kind(Goal, KB, Home, Depth, Kind) :-
    functor(Goal, Name, Arity, _),
    (   given_predicate(KB, Name/Arity, Given)
    ->  ( Given == 'Python' -> Kind = native(function) ; Kind = native(perceived) )
    ;   ( predicate_property(Home:Goal, tabled) ; recursive(KB, Home:Name/Arity, _) )
    ->  as_called(Goal, Call),
        Kind = native(tabled(Home:Call))
    ;   \+ needs_its_frame(Home:Goal),
        ( predicate_property(Home:Goal, number_of_rules(0)) ; in_bounds(Depth) )
    ->  Kind = clauses(Home)
    ;   Kind = native(elided)
    ).

needs_its_frame(Goal) :-
    (   predicate_property(Goal, det)
    ;   predicate_property(Goal, transparent),
        \+ predicate_property(Goal, meta_predicate(_))
    ).

%   Bounds on the depth and the size of the proof, and on the calls tried in search of it.

in_bounds(Depth) :-
    Depth < 40,
    b_getval(nesy_size, Size0),
    Size0 < 1_000,
    nb_getval(nesy_tried, Tried0),
    Tried0 < 100_000,
    Size is Size0 + 1,
    Tried is Tried0 + 1,
    b_setval(nesy_size, Size),
    nb_setval(nesy_tried, Tried).

step(native(Kind), Goal, at(_, Module, _, _, _), _, Kind, []) :-
    tolerant(Module:Goal, undefined).
step(clauses(Home), Goal, at(KB, Module, _, Depth, Callers), Done, clause(Ref), Steps) :-
    (   predicate_property(Home:Goal, meta_predicate(Spec))
    ->  qualified(Spec, Module, Goal, Call)
    ;   Call = Goal
    ),
    resolve(Call, at(KB, Home, _, Depth, Callers), Done, Ref, Steps).
step(watched(Keep, Places), Goal, at(KB, Module, _, Depth0, Callers0), Done, Kind, Steps) :-
    Depth is Depth0 + 1,
    (   Keep == solutions
    ->  Callers = quiet
    ;   below(Callers0, Goal, Done, Callers)
    ),
    b_getval(nesy_catching, Before),
    (   Goal = catch(_, _, _)
    ->  b_setval(nesy_catching, true)
    ;   true
    ),
    Error = error(evaluation_error(_), _),
    catch(watch_library(Keep, Places, Goal, at(KB, Module, _, Depth, Callers), Steps),
          Error,
          ( \+ undefined(Error), throw(Error) )),
    b_setval(nesy_catching, Before),
    (   Keep == through
    ->  Kind = through
    ;   Kind = built_in
    ).

%   As in a query, an arithmetic error fails its own goal once a slot has been consulted.

undefined(error(evaluation_error(What), _)) :-
    consulted,
    \+ intolerant,
    b_getval(nesy_catching, false),
    nb_setval(nesy_undefined, What).

resolve(Goal, at(KB, Module, _, Depth0, Callers0), Done, Ref, Steps) :-
    Depth is Depth0 + 1,
    below(Callers0, Goal, Done, Callers),
    barrier(Cut),
    clause_body(Module:Goal, Body, Ref),
    solve(Body, at(KB, Module, Cut, Depth, Callers), [], Reversed),
    reverse(Reversed, Steps).

clause_body(Module:Goal, Body, Ref) :-
    predicate_property(Module:Goal, ssu),
    !,
    functor(Goal, Name, Arity, Type),
    functor(Head, Name, Arity, Type),
    (   rule(Module:Head, Rule, Ref),
        rule_parts(Rule, Pattern, Body),
        subsumes_term(Pattern, Goal),
        Pattern = Goal
    ;   existence_error(matching_rule, Module:Goal)
    ).
clause_body(Goal, Body, Ref) :-
    clause(Goal, Body, Ref).

below(quiet, _, _, quiet) :-
    !.
below(Callers, Goal, Done, [Goal-Done|Callers]).

%!  furthest_failure(-Steps) is det.
%
%   Steps, ready to show, lead to the call that failed after the last prove/3 had got furthest.

furthest_failure(Steps) :-
    nb_getval(nesy_failure, failure(_, Steps)).

note_failure(_, at(_, _, _, _, quiet), _) :-
    !.
note_failure(Step, at(_, _, _, _, Callers), Done) :-
    foldl(position, [_-Done|Callers], [], Path),
    nb_getval(nesy_failure, failure(Furthest, _)),
    (   Path @> Furthest
    ->  beside(Done, Step, [], Steps0),
        foldl(under, Callers, Steps0, Steps),
        nb_setval(nesy_failure, failure(Path, Steps))
    ;   true
    ).

position(_-Done, Path, [Position|Path]) :-
    length(Done, Position).

under(Goal-Done, Below, Steps) :-
    beside(Done, step(failed, Goal, 0-0, []), Below, Steps).

beside(Done, Step, Below, Steps) :-
    shallow(Step, [Kind, Text, Detail, Slots, []]),
    maplist(shallow, Done, Shown),
    reverse([[Kind, Text, Detail, Slots, Below]|Shown], Steps).
