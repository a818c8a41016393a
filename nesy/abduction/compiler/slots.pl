:- module(nesy_slots,
          [ with_slots/4,               % +KB, +Setting, :Goal, -Slots
            slot_id/2,                  % +Slot, -Id
            leaf/3,                     % +Id, +At, -Leaf
            in_world/6,                 % +Fixed, :Default, ?Template, :Goal, -Results, -Fresh
            first_label/4,              % +Slot, +Id, +Count, -At
            option/1                     % ?Option
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/clauses', [make_dynamic/2]).
:- use_module('../../prolog/worlds', [clear_tables/1, slot_tables/2, use_world/1]).

/** <module> Running a goal in a chosen world

Slots are numbered from 0 as they are first consulted, and labels from 1. A *leaf* is a slot with
a label, as one negative integer. Labels are chosen outside the goal, so cut, negation and findall
see an ordinary deterministic predicate.
*/

:- meta_predicate with_slots(+, +, 0, -), in_world(+, 4, ?, 0, -, -).

%!  with_slots(+KB, +Setting, :Goal, -Slots) is semidet.
%
%   Run Goal once, with a fresh numbering; Slots are those it numbered, in order. Setting is
%   `[Facts, Options]`: facts that hold only meanwhile, and the terms that option/1 gives.

with_slots(KB, [Facts, Options], Goal, Slots) :-
    b_setval(nesy_options, Options),
    memberchk(width(Width), Options),
    b_setval(nesy_width, Width),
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

%!  in_world(+Fixed, :Default, ?Template, :Goal, -Results, -Fresh) is det.
%
%   Results are the instances of Template for Goal, in the world where the slots of the `Id-At`
%   pairs Fixed have those labels and any other has the one from `call(Default, Slot, Id, Count,
%   At)`. Fresh lists those others as `fresh(Id, At, Count)`, the last consulted first.

in_world(Fixed, Default, Template, Goal, Results, Fresh) :-
    b_getval(nesy_tables, Heads),
    clear_tables(Heads),
    functor(Trail, trail, 1),
    nb_setarg(1, Trail, []),
    findall(Template,
            ( use_world(nesy_slots:label(Fixed, Default, Trail)), Goal ),
            Results),
    arg(1, Trail, Fresh).

:- public label/6.

label(Fixed, Default, Trail, Slot, Labels, At) :-
    slot_id(Slot, Id),
    arg(1, Trail, Fresh),
    (   ( memberchk(Id-Known, Fixed) ; memberchk(fresh(Id, Known, _), Fresh) )
    ->  At = Known
    ;   functor(Labels, _, Count),
        call(Default, Slot, Id, Count, At),
        nb_linkarg(1, Trail, [fresh(Id, At, Count)|Fresh])  % must outlive backtracking
    ).

%!  first_label(+Slot, +Id, +Count, -At) is det.

first_label(_, _, _, 1).
