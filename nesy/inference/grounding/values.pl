:- module(nesy_values,
          [ value/2,                    % +Term, -Value
            attached/2,                 % +Term, -Value
            stands_for/2,               % -Term, +Value
            restrict_value/1,           % +Equation
            frozen_term/2,              % +Term, -Frozen
            frozen_apart/2,             % +Term, -Frozen
            thaw/2,                     % +Frozen, -Term
            thaw_apart/2,               % +Frozen, -Term
            free_variables/2,           % +Term, -Variables
            expand/1,                   % ?Term
            expose/1,                   % ?Term
            concrete/1,                 % ?Term
            widen/1,                    % ?Term
            times_cases/3,              % +Term, +Count0, -Count
            derived/1,                  % +Value
            optional/4,                 % +List, -Literal, -Frozen, -Rest
            require_order/4,            % +Kind, +A, +B, +Orders
            guard_of/2                  % :Goal, -Guard
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [recall/2, remembered/3, spend/1]).
:- use_module(flats, [distinct_values/2, value_count/2]).
:- use_module(functions, [where/3]).
:- use_module(guards, [restrict/1, domain/2, either/2, normal_guard/2, post/1]).
:- use_module(sums, [order/4, tabulated/2]).

/** <module> Symbolic terms: labels that have not been chosen yet

A symbolic term is an attributed variable that stands for a ground term, which depends on the world.
Its attribute is a flat value, a sum, or `nested(Variable, Table, Mask)`. A nested value's table
holds frozen terms with further symbolic parts, such as a list with or without its first element.

Prolog's own unification, in clause heads too, posts the guard under which it succeeds. No other
built-in may see a symbolic term, which it would take for a variable: the interpreter first splits
the branch into one for each case.
*/

:- meta_predicate guard_of(0, -).

%!  value(+Term, -Value) is semidet.
%
%   True when Term is symbolic. Value has only the cases that this branch allows.

value(Term, Value) :-
    get_attr(Term, nesy_values, Stored),
    (   Stored = sum(_, _, _)
    ->  Value = Stored
    ;   Stored =.. [Kind, Variable, Table, Mask0],
        domain(Variable, Domain),
        Mask is Mask0 /\ Domain,
        Mask =\= 0,
        Value =.. [Kind, Variable, Table, Mask]
    ).

%!  attached(+Term, -Value) is semidet.
%
%   As value/2, with all the cases that Term was made with.

attached(Term, Value) :-
    get_attr(Term, nesy_values, Value).

%!  stands_for(-Term, +Value) is semidet.

stands_for(Term, constant(Constant)) :-
    !,
    Term = Constant.
stands_for(Term, Value) :-
    attach(New=Value),
    Term = New.

attach(Equation) :-
    attach_apart(Equation),
    restrict_value(Equation).

%!  restrict_value(+Equation) is semidet.
%
%   Narrow the branch to the cases that the value in `Term=Value` has.

restrict_value(_=Value) :-
    (   Value = sum(_, _, _)
    ->  true
    ;   arg(1, Value, Variable),
        arg(3, Value, Mask),
        restrict(Variable-Mask)
    ).

%!  frozen_term(+Term, -Frozen) is semidet.
%!  frozen_apart(+Term, -Frozen) is det.
%!  thaw(+Frozen, -Term) is semidet.
%!  thaw_apart(+Frozen, -Term) is det.
%
%   Frozen is `Copy-Values`, with no attributes, so it can be stored and compared. A symbolic part
%   that has one case left is first replaced by it. frozen_apart/2 and thaw_apart/2 leave the
%   domains alone, for a term that belongs to another branch.

frozen_term(Term, Frozen) :-
    term_attvars(Term, Symbolic),
    (   Symbolic == []
    ->  Frozen = Term-[]
    ;   maplist(value, Symbolic, Values),
        (   foldl(settle, Symbolic, Values, false, true)
        ->  frozen_term(Term, Frozen)
        ;   frozen_with(Term, Symbolic, Values, Frozen)
        )
    ).

frozen_apart(Term, Frozen) :-
    term_attvars(Term, Symbolic),
    maplist(attached, Symbolic, Values),
    frozen_with(Term, Symbolic, Values, Frozen).

frozen_with(Term, Symbolic, Values, Copy-Equations) :-
    copy_term_nat(Term-Symbolic, Copy-Variables),
    maplist(equation, Variables, Values, Equations).

settle(Term, Value, Settled0, Settled) :-
    (   Value \= sum(_, _, _),
        arg(3, Value, Mask),
        popcount(Mask) =:= 1
    ->  once(expand(Term)),
        Settled = true
    ;   Settled = Settled0
    ).

equation(Variable, Value, Variable=Value).

thaw(Copy-Equations, Term) :-
    maplist(attach, Equations),
    Term = Copy.

thaw_apart(Copy-Equations, Copy) :-
    maplist(attach_apart, Equations).

attach_apart(Term=Value) :-
    put_attr(Term, nesy_values, Value).

%!  free_variables(+Term, -Variables) is det.
%
%   Variables are those of Term that are really unbound.

free_variables(Term, Variables) :-
    term_attvars(Term, Symbolic),
    term_variables(Symbolic-Term, All),
    append(Symbolic, Variables, All).

%!  expand(?Term) is nondet.
%!  expose(?Term) is nondet.
%!  concrete(?Term) is nondet.
%
%   Split the branch by the cases of a symbolic Term: once; until its functor shows; or until no
%   part of it is symbolic.

expand(Term) :-
    (   attvar(Term)
    ->  value(Term, Value),
        del_attr(Term, nesy_values),
        case(Value, Term)
    ;   true
    ).

case(sum(Id, Low, High), Term) :-
    tabulated(sum(Id, Low, High), Flat),
    stands_for(Symbolic, Flat),
    expand(Symbolic),
    Term = Symbolic.
case(flat(Variable, Table, Mask), Term) :-
    distinct_values(flat(Variable, Table, Mask), Pairs),
    member(Case-Cases, Pairs),
    post(Variable-Cases),
    Term = Case.
case(nested(Variable, Table, Mask), Term) :-
    spend(0),
    recall(Table, Rows),
    member(Row-Frozen, Rows),
    Cases is Row /\ Mask,
    post(Variable-Cases),
    thaw(Frozen, Term).

expose(Term) :-
    (   attvar(Term)
    ->  expand(Term),
        expose(Term)
    ;   true
    ).

concrete(Term) :-
    term_attvars(Term, Symbolic),
    (   Symbolic == []
    ->  true
    ;   spend(0),
        maplist(expand, Symbolic),
        concrete(Symbolic)
    ).

%!  widen(?Term) is nondet.
%!  derived(+Value) is semidet.
%
%   Split the branch by the derived values in Term, if there are some and they have few cases.
%   Labels are finitely many, but derived values can multiply where their cases would repeat.
%   A goal that is `widened` is split by a few labels too, and by nested values.

widen(Term) :-
    term_attvars(Term, Symbolic),
    (   b_getval(nesy_widened, true),
        few_cases(Symbolic, 1000)
    ->  maplist(expand, Symbolic)
    ;   include(derived_term, Symbolic, Derived),
        few_cases(Derived, 10_000)
    ->  maplist(expand, Derived)
    ;   b_getval(nesy_widened, true),
        include(nested_term, Symbolic, [Nested|_]),
        expand(Nested)
    ).

few_cases(Terms, Most) :-
    Terms \== [],
    foldl(times_cases, Terms, 1, Count),
    Count =< Most.

nested_term(Term) :-
    value(Term, nested(_, _, _)).

derived_term(Term) :-
    value(Term, Value),
    derived(Value).

derived(sum(_, _, _)).
derived(flat(_, Table, _)) :-
    \+ recall(lists_labels(Table), _).

%!  times_cases(+Term, +Count0, -Count) is semidet.
%
%   False if the symbolic Term is nested.

times_cases(Term, Count0, Count) :-
    value(Term, Value),
    (   Value = sum(_, Low, High)
    ->  Cases is High - Low + 1
    ;   value_count(Value, Cases)
    ),
    Count is Count0 * Cases.

%!  optional(+List, -Literal, -Frozen, -Rest) is semidet.
%
%   True when the symbolic List has a Frozen element before Rest where Literal holds, and else is Rest.

optional(List, Variable-With, Element-Own, Rest) :-
    value(List, nested(Variable, Table, _)),
    recall(Table, Rows),
    permutation_of_two(Rows, With-(Longer-Equations), _-(Rest-RestEquations)),
    nonvar(Longer),
    Longer = [Element|Tail],
    append(Own, TailEquations, Equations),
    Tail-TailEquations =@= Rest-RestEquations,
    term_variables(Element, Parts),
    same_length(Parts, Own),
    !,
    maplist(attach, RestEquations).

permutation_of_two([A, B], A, B).
permutation_of_two([A, B], B, A).

%!  require_order(+Kind, +A, +B, +Orders) is semidet.
%
%   Go on where the values A and B stand in one of Orders; see order/4.

require_order(Kind, A, B, Orders) :-
    order(Kind, A, B, Order),
    (   Order = constant(Known)
    ->  memberchk(Known, Orders)
    ;   Order = flat(Variable, _, Possible),
        restrict(Variable-Possible),
        where(Order, X-memberchk(X, Orders), Literal),
        post(Literal)
    ).

%!  guard_of(:Goal, -Guard) is semidet.
%
%   Goal, which may split the branch, succeeds where Guard holds. False if that is nowhere.

guard_of(Goal, Guard) :-
    findall(Normal,
            ( b_setval(nesy_guard, []),
              Goal,
              b_getval(nesy_guard, Literals),
              normal_guard(Literals, Normal)
            ),
            Guards),
    Guards \== [],
    either(Guards, Guard).

:- public attr_unify_hook/2.

attr_unify_hook(Stored, Other) :-
    put_attr(Term, nesy_values, Stored),
    value(Term, Value),
    (   attvar(Other)
    ->  value(Other, Second),
        (   Value == Second
        ->  true
        ;   ( Value = nested(_, _, _) ; Second = nested(_, _, _) )
        ->  unify_by_cases(Value, Term, Other)
        ;   require_order(standard, Value, Second, [=])
        )
    ;   Value = sum(_, _, _)
    ->  integer(Other),
        require_order(standard, Value, constant(Other), [=])
    ;   Value = flat(_, _, _),
        ground(Other)
    ->  where(Value, X-(X == Other), Literal),
        post(Literal)
    ;   unify_by_cases(Value, Term, Other)
    ).

%   Where nothing is left to bind, the cases join again: equal lists can arise in many ways.

unify_by_cases(Value, Term, Other) :-
    (   free_variables(Other, [])
    ->  frozen_term(Term-Other, Frozen),
        variant_sha1(equal(Frozen), Hash),
        remembered(Hash, equality(Frozen, Value, Outcome), Outcome),
        Outcome = where(Guard),
        maplist(post, Guard)
    ;   expand(Term),
        Term = Other
    ).

equality(Frozen, Value, Outcome) :-
    copy_term(Frozen, Copy),
    findall(Guard,
            ( b_setval(nesy_domains, []),
              thaw(Copy, A-B),
              guard_of(( ( Value = nested(_, _, _) -> true ; expand(B) ), expand(A), A = B ), Guard)
            ),
            Guards),
    (   Guards = [Guard]
    ->  Outcome = where(Guard)
    ;   Outcome = never
    ).
