:- module(nesy_formula,
          [ with_formula/4,             % +KB, +Formula, +Limits, :Goal
            drop_formula/3,             % +KB, +Formula, -Done
            remembered/3,               % +Key, :Goal, -Value
            recall/2,                   % +Hash, -Value
            keep/2,                     % +Hash, +Value
            variable/3,                 % +Definition, +Count, -Variable
            new_variable/2,             % +Count, -Variable
            define/2,                   % +Variable, +Definition
            slot_variable/3,            % +Slot, +Labels, -Variable
            guard_wire/2,               % +Guard, -Wire
            news/1,                     % -Definitions
            limit/1,                    % ?Limit
            spend/1,                    % +Work
            spent/1,                    % -Inferences
            too_large/0,
            next/2                      % +Counter, -Number
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).

/** <module> The formula that grounding builds, and what it remembers

A *variable* `Id/Count` takes one of Count *cases*, numbered from 0, in each world. A *literal*
`Variable-Mask` holds where the case is one of Mask's bits, and a *guard* is a list of literals that
must all hold. A variable has one of these definitions, which `formula.py` evaluates:

  | `slot(Slot)`             | The position of the slot's label. |
  | `gate(Guards)`           | 1 if one of Guards holds, else 0. |
  | `answer(Guards)`         | The same for a table's answer. Only these may form cycles. |
  | `cases(Guards)`          | Which of Guards holds; they exclude one another. |
  | `first(Guards)`          | The first of Guards that holds; each implies the next. |
  | `function(By, Rows)`     | A function of other variables; see functions.pl. |
  | `sum(Constant, Terms)`   | Not a variable but an integer; see sums.pl. |
  | `sign(Sum)`              | 0, 1 or 2 as the sum is below, at or above zero. |

Goals that are grounded in one formula share all that is remembered here.
*/

:- meta_predicate with_formula(+, +, +, 0), remembered(+, 0, -).
:- dynamic formula/3.                   % KB, Formula, Trie
:- multifile nesy_modules:forget/1, prolog:error_message//1.

nesy_modules:forget(KB) :-
    retractall(formula(KB, _, _)).

prolog:error_message(resource_error(nesy_slots(Name, Most))) -->
    [ 'The goal calls ~q on ever more inputs; limits.SLOTS is ~D.'-[Name, Most] ].

%!  with_formula(+KB, +Formula, +Limits, :Goal) is semidet.
%
%   Run Goal once, adding to the formula with this number, or to a `scratch` one.

with_formula(KB, Formula, Limits, Goal) :-
    (   formula(KB, Formula, Trie)
    ->  true
    ;   trie_new(Trie),
        forall(member(Counter, [variables, defined, reported]), trie_insert(Trie, Counter, 0)),
        (   Formula == scratch
        ->  true
        ;   assertz(formula(KB, Formula, Trie))
        )
    ),
    trie_update(Trie, slots, 0),
    nb_setval(nesy_work, 0),
    spent(Start),
    b_setval(nesy_formula, Trie),
    memberchk(inferences(Most), Limits),
    Last is Start + Most - Most // 20,  % short of the hard limit, which blames no predicate
    b_setval(nesy_limits, [last(Last)|Limits]),
    b_setval(nesy_blamed, goal),
    b_setval(nesy_patience, inf),
    once(Goal).

%!  drop_formula(+KB, +Formula, -Done) is det.

drop_formula(KB, Formula, true) :-
    forall(retract(formula(KB, Formula, Trie)), trie_destroy(Trie)).

%!  remembered(+Key, :Goal, -Value) is semidet.
%
%   Value is what Goal makes it, the first time that a variant of Key is asked for. A large Key
%   is better hashed first.

remembered(Key, Goal, Value) :-
    b_getval(nesy_formula, Trie),
    (   trie_lookup(Trie, Key, Known)
    ->  Value = Known
    ;   once(Goal),
        trie_update(Trie, Key, Value)
    ).

%!  recall(+Hash, -Value) is semidet.
%!  keep(+Hash, +Value) is det.

recall(Hash, Value) :-
    b_getval(nesy_formula, Trie),
    trie_lookup(Trie, Hash, Value).

keep(Hash, Value) :-
    b_getval(nesy_formula, Trie),
    trie_update(Trie, Hash, Value).

%!  next(+Counter, -Number) is det.

next(Counter, Number) :-
    (   recall(Counter, Number)
    ->  true
    ;   Number = 0
    ),
    Next is Number + 1,
    keep(Counter, Next).

%!  variable(+Definition, +Count, -Variable) is det.
%
%   Variable is the one variable that has Definition.

variable(Definition, Count, Variable) :-
    variant_sha1(Definition, Hash),
    remembered(Hash, ( new_variable(Count, Variable), define(Variable, Definition) ), Variable).

%!  new_variable(+Count, -Variable) is det.
%!  define(+Variable, +Definition) is det.

new_variable(Count, Id/Count) :-
    next(variables, Id).

define(Id/Count, Definition) :-
    Definition =.. [Kind|Parts],
    wire(Kind, Parts, Wire),
    b_getval(nesy_blamed, Blamed),
    next(defined, Number),
    keep(Number, [Id, Count, Blamed, Kind|Wire]).

wire(Kind, Parts, Wire) :-
    (   memberchk(Kind, [gate, answer, cases, first])
    ->  Parts = [Guards],
        maplist(guard_wire, Guards, Wire)
    ;   Wire = Parts
    ).

%!  guard_wire(+Guard, -Wire) is det.
%
%   Wire has the number and the mask of each literal in turn.

guard_wire([], []).
guard_wire([Id/_-Mask|Guard], [Id, Mask|Wire]) :-
    guard_wire(Guard, Wire).

%!  slot_variable(+Slot, +Labels, -Variable) is det.

slot_variable(Slot, Labels, Variable) :-
    (   recall(Slot, Known)
    ->  Variable = Known
    ;   next(slots, Earlier),
        limit(slots(Most)),
        (   Earlier < Most
        ->  functor(Labels, _, Count),
            new_variable(Count, Variable),
            define(Variable, slot(Slot)),
            keep(Slot, Variable)
        ;   Slot = [Name|_],
            throw(error(resource_error(nesy_slots(Name, Most)), _))
        )
    ).

%!  news(-Definitions) is det.
%
%   Definitions are those made since the last call, each as `[Id, Count, Blamed, Kind|Parts]`.

news(Definitions) :-
    recall(reported, First),
    recall(defined, Count),
    keep(reported, Count),
    Last is Count - 1,
    b_getval(nesy_formula, Trie),
    findall(Definition,
            ( between(First, Last, Number), trie_delete(Trie, Number, Definition) ),
            Definitions).

%!  limit(?Limit) is semidet.

limit(Limit) :-
    b_getval(nesy_limits, Limits),
    memberchk(Limit, Limits).

%!  spend(+Work) is det.
%!  spent(-Inferences) is det.
%
%   Work that is done in C, such as hashing a large term, counts as so many inferences.
%
%   @throws nesy_too_large(Blamed) once the limit is passed, or `nesy_impatient` past the count in
%   `nesy_patience`.

spend(Work) :-
    nb_getval(nesy_work, Work0),
    Work1 is Work0 + Work,
    nb_setval(nesy_work, Work1),
    statistics(inferences, Counted),
    b_getval(nesy_limits, [last(Last)|_]),
    (   Counted + Work1 > Last
    ->  too_large
    ;   b_getval(nesy_patience, Patience),
        Counted + Work1 > Patience
    ->  throw(nesy_impatient)
    ;   true
    ).

spent(Inferences) :-
    statistics(inferences, Counted),
    nb_getval(nesy_work, Work),
    Inferences is Counted + Work.

%!  too_large is det.
%
%   @throws nesy_too_large(Blamed), naming the predicate that is being grounded.

too_large :-
    b_getval(nesy_blamed, Blamed),
    throw(nesy_too_large(Blamed)).
