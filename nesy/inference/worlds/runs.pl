:- module(nesy_runs,
          [ with_runs/2,                % +Goal, :Runs
            in_world/6                  % +Fixed, :Choose, ?Template, :Goal, -Results, -Fresh
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/effects', [effect/3]).
:- use_module('../../prolog/modules', [own_predicate/2, running/1]).
:- use_module('../../prolog/worlds', [clear_tables/1, slot_tables/2, use_world/1]).
:- use_module('../grounding/formula', [slot_variable/3, spend/1]).

/** <module> Running a goal in a chosen world

A slot is known by its variable in the formula, and a *set* of its labels is an integer's bits.
Labels are chosen outside the goal, so cut, negation and findall see an ordinary deterministic
predicate.
*/

:- meta_predicate with_runs(+, 0), in_world(+, 5, ?, 0, -, -).

%!  with_runs(+Goal, :Runs) is semidet.
%
%   Call Runs once, which runs Goal in several worlds. No run sees what another has changed.

with_runs(Goal, Runs) :-
    running(KB),
    (   ( effect(Goal, state, _) ; effect(Goal, input, call/1) )
    ->  findall(Head, ( own_predicate(KB, Head), predicate_property(Head, tabled) ), Heads),
        findall(Name-Value, global(Name, Value), Globals),
        b_setval(nesy_runs, undone(Globals))
    ;   slot_tables(KB, Heads),
        b_setval(nesy_runs, plain)
    ),
    b_setval(nesy_tables, Heads),
    call_cleanup(once(Runs), clear_tables(Heads)).

global(Name, Value) :-
    nb_current(Name, Value),
    \+ sub_atom(Name, 0, _, _, nesy_),
    \+ sub_atom(Name, 0, _, _, $).

run(plain, Template, Goal, Results) :-
    findall(Template, Goal, Results).
run(undone(Globals), Template, Labelled, Results) :-
    Labelled = (World, Goal),
    duplicate_term(Template-Goal, Own-Copy),
    call_cleanup(snapshot(findall(Own, (World, Copy), Results)), restore(Globals)).

restore(Globals) :-
    forall(( global(Name, _), \+ memberchk(Name-_, Globals) ), nb_delete(Name)),
    forall(member(Name-Value, Globals), nb_setval(Name, Value)).

%!  in_world(+Fixed, :Choose, ?Template, :Goal, -Results, -Fresh) is det.
%
%   Results are the instances of Template for Goal, where the first `Id-Set` pair of Fixed for a
%   slot has the labels that it may take. Where that leaves a call open, `call(Choose, Slot-Id,
%   Asked, Set, Taken, Note)` narrows the set to one label, or to labels that the call does not ask
%   for. Asked is the one label that it asks for, as a set, or 0 if it takes several. Fresh lists
%   these decisions as `fresh(Id, Taken, Note)`, the last first.

in_world(Fixed, Choose, Template, Goal, Results, Fresh) :-
    b_getval(nesy_tables, Heads),
    clear_tables(Heads),
    nb_setval(nesy_consulted, false),
    functor(Trail, trail, 1),
    nb_setarg(1, Trail, []),
    b_getval(nesy_runs, How),
    run(How, Template, (use_world(nesy_runs:label(Fixed, Choose, Trail)), Goal), Results),
    arg(1, Trail, Fresh),
    length(Fixed, Old),
    length(Fresh, New),
    Lookups is (Old + New) ^ 2 // 8,
    spend(Lookups).

:- public label/6.

label(Fixed, Choose, Trail, Slot, Labels, Label) :-
    nb_setval(nesy_consulted, true),
    slot_variable(Slot, Labels, Id),
    arg(1, Trail, Fresh),
    (   ( memberchk(fresh(Id, Set0, _), Fresh) ; memberchk(Id-Set0, Fixed) )
    ->  true
    ;   functor(Labels, _, Count),
        Set0 is (1 << Count) - 1
    ),
    (   Set0 /\ (Set0 - 1) =:= 0
    ->  Set = Set0
    ;   asked(Label, Labels, Asked),
        ( Asked == 0 -> true ; Asked /\ Set0 =\= 0 ),
        call(Choose, Slot-Id, Asked, Set0, Set, Note),
        duplicate_term(fresh(Id, Set, Note), Decision),
        nb_linkarg(1, Trail, [Decision|Fresh]),  % must outlive backtracking
        Set /\ (Set - 1) =:= 0
    ),
    At is lsb(Set) + 1,
    arg(At, Labels, Label).

asked(Label, Labels, Asked) :-
    (   ground(Label),
        arg(At, Labels, Label)
    ->  Asked is 1 << (At - 1)
    ;   Asked = 0
    ).
