:- module(nesy_predicates,
          [ know_predicates/1,          % +Version
            predicate_kind/3,           % +Module, +Goal, -Kind
            slot_free/2,                % +Slots, +Goal
            has_cut/1,                  % +Body
            allow/1,                    % +Goal
            repeatable/1                % +Goal
          ]).
:- set_module(base(system)).
:- use_module('../../prolog/dependencies', [body_of/2, definition/2, depends/1, moded/1]).
:- use_module('../../prolog/effects', [effect/3]).
:- use_module('../../prolog/directives', [source/6]).
:- use_module('../../prolog/modules', [owner/2]).
:- use_module(twins, []).

/** <module> How each predicate is grounded */

:- thread_local known/5.                % Name, Arity, Module, Kind, Lasting

%!  know_predicates(+Version) is det.
%
%   Forget the kinds that were found for another version of the program, or for a `changing` one.

know_predicates(Version) :-
    (   Version \== changing,
        nb_current(nesy_known, Version)
    ->  true
    ;   retractall(known(_, _, _, _, _)),
        nb_setval(nesy_known, Version)
    ).

%!  predicate_kind(+Module, +Goal, -Kind) is det.
%
%   Kind is `kind(Slots, Spec, How)`. Slots says whether a call consults one: `never`, `always`
%   that it may, `by_goal` if its goal arguments decide, or `by_closure` for a library's own helper,
%   which may be passed a closure. Spec is its meta-predicate declaration or `none`. How is one of:
%
%     | `source(Home)`                 | A neural or choice predicate. |
%     | `clauses(Home, Table, Commit)` | Its clauses, which have `cuts`, are `rules`, or `none`. |
%     | `twin(Otherwise)`              | twins.pl may have a stand-in. |
%     | `opaque`                       | It is run as it is, for each case and world. |

predicate_kind(Module, Goal, Kind) :-
    functor(Goal, Name, Arity, _),
    (   known(Name, Arity, Module, Known, Lasting)
    ->  Kind = Known
    ;   functor(Head, Name, Arity),
        kind(Module:Head, Kind),
        (   Kind = kind(never, _, _)
        ->  allowed(Module:Head, Lasting)
        ;   repeatable(Module:Head),    % the rest of what it calls is seen to when it does
            Lasting = true
        ),
        assertz(known(Name, Arity, Module, Kind, Lasting))
    ),
    note_lasting(Lasting).

kind(Module:Head, kind(Slots, Spec, How)) :-
    (   predicate_property(Module:Head, meta_predicate(Spec))
    ->  true
    ;   Spec = none
    ),
    (   definition(Module:Head, Home:_)
    ->  ( depends(Home:Head) -> Slots = always ; Slots = never ),
        own(Home:Head, Spec, How)
    ;   Module == nesy_twins,
        predicate_property(Module:Head, implementation_module(Module)),
        predicate_property(Module:Head, defined)
    ->  Slots = always,
        by_clauses(Module:Head, plain, How)
    ;   (   depends(Module:Head)
        ->  Slots = by_goal
        ;   plain_library(Module)
        ->  Slots = by_closure
        ;   Slots = never
        ),
        (   predicate_property(Module:Head, defined),
            predicate_property(Module:Head, implementation_module(Home)),
            plain_library(Home),
            \+ predicate_property(Home:Head, foreign)
        ->  by_clauses(Home:Head, plain, Otherwise)
        ;   Otherwise = opaque
        ),
        (   \+ \+ clause(nesy_twins:twin(Head, _, _), _)
        ->  How = twin(Otherwise)
        ;   How = Otherwise
        )
    ).

own(Home:Head, Spec, How) :-
    functor(Head, Name, Arity),
    (   owner(Home, KB),
        source(KB, Name, _, Arguments, _, _),
        length([_|Arguments], Arity)
    ->  How = source(Home)
    ;   Spec == none,
        predicate_property(Home:Head, transparent)
    ->  How = opaque
    ;   moded(Home:Head)
    ->  (   optimum(Home:Head, Table)
        ->  by_clauses(Home:Head, Table, How)
        ;   How = opaque
        )
    ;   member(Restraint, [max_answers, answer_abstract, subgoal_abstract]),
        '$get_predicate_attribute'(Home:Head, Restraint, _)
    ->  How = opaque
    ;   predicate_property(Home:Head, tabled)
    ->  by_clauses(Home:Head, tabled, How)
    ;   by_clauses(Home:Head, plain, How)
    ).

%   Other modes, and lattices, may depend on the order in which the table meets its answers.

optimum(Home:Head, optimum(Order, At)) :-
    copy_term(Head, Copy),
    Home:'$table_mode'(Copy, _, Moded),
    var(Moded),
    arg(At, Copy, Argument),
    Argument == Moded,
    clause(Home:'$table_update'(Copy, _, _, _), '$tabling':Update),
    functor(Update, Order, 3),
    memberchk(Order, [min, max]),
    !.

by_clauses(Home:Head, Table, clauses(Home, Table, Commit)) :-
    (   predicate_property(Home:Head, ssu)
    ->  Commit = rules
    ;   \+ \+ ( body_of(Home:Head, Body), has_cut(Body) )
    ->  Commit = cuts
    ;   Commit = none
    ).

%   These libraries keep no state, so their clauses can be followed like the user's.

plain_library(Module) :-
    memberchk(Module, [ lists, apply, pairs, ordsets, assoc, ugraphs, error, sort, yall,
                        dcg_basics, dcg_high_order
                      ]).

%!  slot_free(+Slots, +Goal) is semidet.
%
%   True when Goal, whose predicate's kind has Slots, is sure to consult none.

slot_free(never, _).
slot_free(by_goal, Goal) :-
    \+ depends(Goal),
    allow(Goal).
slot_free(by_closure, _:Goal) :-
    \+ ( compound(Goal), arg(_, Goal, Argument), subsumes_term(_:_, Argument) ).

%!  allow(+Goal) is det.
%
%   Note what Goal may do besides giving answers.
%
%   @throws nesy_whole(Indicator) if it may change what later goals see.

allow(Goal) :-
    allowed(Goal, Lasting),
    note_lasting(Lasting).

allowed(Goal, Lasting) :-
    repeatable(Goal),
    (   effect(Goal, state, Indicator)
    ->  throw(nesy_whole(Indicator))
    ;   effect(Goal, input, _)
    ->  Lasting = false
    ;   Lasting = true
    ).

%!  repeatable(+Goal) is det.
%
%   @error nesy(unrepeatable(Indicator)) if Goal may answer differently each time in one world.

repeatable(Goal) :-
    (   effect(Goal, unrepeatable, Indicator)
    ->  throw(nesy(unrepeatable(Indicator)))
    ;   true
    ).

note_lasting(true).
note_lasting(false) :-
    nb_setval(nesy_lasting, false).

:- multifile prolog:message//1.

prolog:message(nesy(unrepeatable(Indicator))) -->
    [ 'The goal may call ~q, whose side effect or random result makes it answer differently'-[Indicator],
      ' each time, so it has no probability. Declare what is uncertain with choice/2.'
    ].

%!  has_cut(+Body) is semidet.
%
%   True when Body holds a cut that commits to its clause.

has_cut(Body) :-
    nonvar(Body),
    cut_in(Body),
    !.

cut_in(!).
cut_in((A, B)) :- ( has_cut(A) ; has_cut(B) ).
cut_in((A ; B)) :- ( has_cut(A) ; has_cut(B) ).
cut_in((_ -> B)) :- has_cut(B).
cut_in((_ *-> B)) :- has_cut(B).
cut_in(_:B) :- has_cut(B).
