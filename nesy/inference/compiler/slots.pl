:- module(nesy_slots,
          [ with_slots/4,               % +KB, +Setting, :Goal, -Slots
            slot_id/2,                  % +Slot, -Id
            leaf/3,                     % +Id, +At, -Leaf
            in_world/6,                 % +Fixed, :Choose, ?Template, :Goal, -Results, -Fresh
            spent/1,                    % -Inferences
            label_set/2,                % +At, -Set
            member_leaves/3,            % +Id, +Set, -Leaves
            option/1                     % ?Option
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/clauses', [make_dynamic/2]).
:- use_module('../../prolog/worlds', [clear_tables/1, slot_tables/2, use_world/1]).

/** <module> Running a goal in a chosen world

Slots are numbered from 0 as they are first consulted, and labels from 1. A *leaf* is a slot with
a label, as one negative integer, and a *set* of labels is an integer's bits. Labels are chosen outside the goal, so cut, negation and findall
see an ordinary deterministic predicate.
*/

:- meta_predicate with_slots(+, +, 0, -), in_world(+, 5, ?, 0, -, -).

%!  with_slots(+KB, +Setting, :Goal, -Slots) is semidet.
%
%   Run Goal once, with a fresh numbering; Slots are those it numbered, in order. Setting is
%   `[Facts, Options]`: facts that hold only meanwhile, and the terms that option/1 gives.

with_slots(KB, [Facts, Options], Goal, Slots) :-
    b_setval(nesy_options, Options),
    memberchk(width(Width), Options),
    b_setval(nesy_width, Width),
    nb_setval(nesy_work, 0),
    setup_call_cleanup(trie_new(Trie),
                       ( b_setval(nesy_slots, Trie),
                         with_facts(KB, Facts, with_tables(KB, Goal)),
                         findall(Id-Slot, trie_gen(Trie, Slot, Id), Pairs)
                       ),
                       trie_destroy(Trie)),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Slots).

with_facts(_, [], Goal) :-
    !,
    once(Goal).
with_facts(KB, Facts, Goal) :-
    forall(member(Fact, Facts), make_dynamic(KB, Fact)),
    setup_call_cleanup(abolish_private_tables,
                       snapshot(( forall(member(Fact, Facts), assertz(KB:Fact)), Goal )),
                       abolish_private_tables).

with_tables(KB, Goal) :-
    slot_tables(KB, Heads),
    b_setval(nesy_tables, Heads),
    call_cleanup(once(Goal), clear_tables(Heads)).

%!  option(?Option) is semidet.

option(Option) :-
    b_getval(nesy_options, Options),
    memberchk(Option, Options).

%!  slot_id(+Slot, -Id) is det.

slot_id(Slot, Id) :-
    b_getval(nesy_slots, Trie),
    (   trie_lookup(Trie, Slot, Known)
    ->  Id = Known
    ;   trie_property(Trie, value_count(Id)),
        option(slots(Most)),
        (   Id < Most
        ->  trie_insert(Trie, Slot, Id)
        ;   Slot = [Name|_],
            throw(error(resource_error(nesy_slots(Name, Most)), _))
        )
    ).

:- multifile prolog:error_message//1.

prolog:error_message(resource_error(nesy_slots(Name, Most))) -->
    [ 'The goal calls ~q on ever more inputs; limits.SLOTS is ~D.'-[Name, Most] ].

%!  leaf(+Id, +At, -Leaf) is det.

leaf(Id, At, Leaf) :-
    b_getval(nesy_width, Width),
    Leaf is -(Id * Width + At).

%!  label_set(+At, -Set) is det.
%!  member_leaves(+Id, +Set, -Leaves) is det.

label_set(At, Set) :-
    Set is 1 << (At - 1).

member_leaves(_, 0, []) :-
    !.
member_leaves(Id, Set, [Leaf|Leaves]) :-
    At is lsb(Set) + 1,
    leaf(Id, At, Leaf),
    Rest is Set /\ (Set - 1),
    member_leaves(Id, Rest, Leaves).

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
    functor(Trail, trail, 1),
    nb_setarg(1, Trail, []),
    findall(Template,
            ( use_world(nesy_slots:label(Fixed, Choose, Trail)), Goal ),
            Results),
    arg(1, Trail, Fresh),
    length(Fixed, Old),
    length(Fresh, New),
    nb_getval(nesy_work, Work0),
    Work is Work0 + (Old + New) ^ 2 // 8,
    nb_setval(nesy_work, Work).

%!  spent(-Inferences) is det.
%
%   The inferences so far, with an allowance for looking up labels, which is done in C.

spent(Inferences) :-
    statistics(inferences, Counted),
    nb_getval(nesy_work, Work),
    Inferences is Counted + Work.

:- public label/6.

label(Fixed, Choose, Trail, Slot, Labels, Label) :-
    slot_id(Slot, Id),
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
        nb_linkarg(1, Trail, [fresh(Id, Set, Note)|Fresh]),  % must outlive backtracking
        Set /\ (Set - 1) =:= 0
    ),
    At is lsb(Set) + 1,
    arg(At, Labels, Label).

asked(Label, Labels, Asked) :-
    (   ground(Label),
        arg(At, Labels, Label)
    ->  label_set(At, Asked)
    ;   Asked = 0
    ).
