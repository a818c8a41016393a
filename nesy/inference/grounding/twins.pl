:- module(nesy_twins, []).
:- set_module(base(system)).
:- use_module(guards, [refute_guard/1, require_guard/1]).
:- use_module(values, [concrete/1, expand/1, expose/1, free_variables/2, require_order/4]).
:- use_module(inspection, [guarded/1, head/1, identical/3, key/1, next_item/3, present/2, scalar/2,
                           spine/1, typed/2, unreachable/0]).

/** <module> Stand-ins for built-ins that would otherwise split every label

`twin(Goal, Module, Body)` says that the interpreter may run Body in place of Goal. The other
predicates here are interpreted too. In them, `native(Goal)` is run by Prolog itself, and
`distinct_answers(Template, Goal, List)` is a sorted findall/3 without repeats.
*/

:- public twin/3.

%   Control, and all solutions.

twin(once(Goal), M, (M:Goal -> true)).
twin(ignore(Goal), M, (M:Goal -> true ; true)).
twin(not(Goal), M, \+ M:Goal).
twin(tnot(Goal), M, stratified(\+ M:Goal)) :-
    free_variables(Goal, []).
twin(forall(Condition, Action), M, \+ (M:Condition, \+ M:Action)).
twin(findall(Template, Goal, List, Tail), M, (findall(Template, M:Goal, Own), append(Own, Tail, List))).
twin(apply(Closure, Arguments), M, M:Goal) :-
    is_list(Arguments),
    Goal =.. [call, Closure|Arguments].
twin(phrase(Body, List), M, M:phrase(Body, List, [])).
twin(phrase(Body, List, Rest), M, (S0 = List, S = Rest, call(M:Goal))) :-
    nonvar(Body),
    dcg_translate_rule((start --> Body), (start(S0, S) :- Goal)).
twin(bagof(Template, Goal, List), M, Body) :-
    by_witness(M, Template, Goal, Inner, findall(Template, Inner, List), List, Body).
twin(setof(Template, Goal, List), M, Body) :-
    by_witness(M, Template, Goal, Inner, distinct_answers(Template, Inner, List), List, Body).
twin(aggregate_all(Spec, Goal, Result), M, Body) :-
    (   subsumes_term(set(_), Spec)
    ->  Spec = set(Template),
        Body = distinct_answers(Template, M:Goal, Result)
    ;   aggregation(Spec, Template, List, Result, Fold),
        Body = (findall(Template, M:Goal, List), Fold)
    ).
twin(aggregate_all(Spec, Discriminator, Goal, Result), M, Body) :-
    aggregation(Spec, Template, List, Result, Fold),
    Body = ( distinct_answers(Discriminator-Template, M:Goal, Pairs),
             findall(Each, member(_-Each, Pairs), List),
             Fold
           ).
twin(aggregate(Spec, Goal, Result), M, (bagof(Template, M:Goal, List), Fold)) :-
    aggregation(Spec, Template, List, Result, Fold).

%   A symbolic term is never a variable.

twin(var(Term), _, native((var(Term), \+ attvar(Term)))).
twin(nonvar(Term), _, native(\+ (var(Term), \+ attvar(Term)))).
twin(must_be(Type, Term), _, (is_of_type(Type, Term) -> true ; native(unreachable))).
twin(ground(Term), _, native(free_variables(Term, []))).
twin(term_variables(Term, Variables), _, (native(free_variables(Term, Free)), Variables = Free)).
twin(copy_term(Term, Copy), _, native(copy_term(Term, Copy))).
twin(copy_term_nat(Term, Copy), _, native(copy_term(Term, Copy))).
twin(atom(Term), _, native(typed(atom, Term))).
twin(atomic(Term), _, native(typed(atomic, Term))).
twin(callable(Term), _, native(typed(callable, Term))).
twin(compound(Term), _, native(typed(compound, Term))).
twin(float(Term), _, native(typed(float, Term))).
twin(integer(Term), _, native(typed(integer, Term))).
twin(number(Term), _, native(typed(number, Term))).
twin(rational(Term), _, native(typed(rational, Term))).
twin(string(Term), _, native(typed(string, Term))).

%   Comparing terms.

twin(A == B, _, native(( identical(A, B, Guard), require_guard(Guard) ))).
twin(A \== B, _, native(( identical(A, B, Guard) -> refute_guard(Guard) ; true ))).
twin(A \= B, _, \+ A = B).
twin(dif(A, B), _, A \== B) :-
    free_variables(A-B, []).
twin(A @< B, _, ordered(A, B, [<])).
twin(A @=< B, _, ordered(A, B, [<, =])).
twin(A @> B, _, ordered(A, B, [>])).
twin(A @>= B, _, ordered(A, B, [>, =])).
twin(compare(Order, A, B), _, (order_of(A, B, Found), Order = Found)).

%   These look only at the outside of a term.

twin(functor(Term, Name, Arity), _,
     native(( maplist(expose, [Term, Name, Arity]), functor(Term, Name, Arity) ))).
twin(arg(At, Term, Argument), _, native(( expose(At), expose(Term), arg(At, Term, Argument) ))).
twin(Term =.. List, _,
     native(( expose(Term), ( var(Term) -> spine(List), head(List) ; true ), Term =.. List ))).
twin(is_list(List), _, proper(List)).
twin('$skip_list'(Length, List, Tail), _, native(( spine(List), '$skip_list'(Length, List, Tail) ))).
twin('$seek_list'(At, List, Left, Rest), _,
     native(( expose(At), spine(List), '$seek_list'(At, List, Left, Rest) ))).

%   Lists, whose length may depend on the world.

twin(length(List, Length), _, Body) :-
    '$skip_list'(_, List, Tail),
    (   attvar(Tail)
    ->  Body = (fold(count, List, 0, Count), Length = Count)
    ;   Tail == []
    ->  Body = (native(length(List, Count)), Length = Count)
    ;   Body = native(( expose(Length), length(List, Length) ))
    ).
twin(sum_list(List, Sum), _, (fold(add, List, 0, Total), Sum = Total)) :-
    guarded(List).
twin(sumlist(List, Sum), _, sum_list(List, Sum)).
twin(max_list(List, Max), _, (fold(extreme(max), List, [], Found), Found = [Max])) :-
    guarded(List).
twin(min_list(List, Min), _, (fold(extreme(min), List, [], Found), Found = [Min])) :-
    guarded(List).
twin(member(Element, List), _, element(List, Element)) :-
    guarded(List).
twin(memberchk(Element, List), _, (member(Element, List) -> true)).
twin(is_set(List), _, (proper(List), apart(List))).
twin(all_different(List), _, apart(List)) :-
    free_variables(List, []).
twin(all_distinct(List), _, apart(List)) :-
    free_variables(List, []).
twin(sort(List, Set), _, (must_be(list, List), distinct_answers(X, member(X, List), Set))) :-
    free_variables(List, []).
twin(msort(List, Sorted), _, sort(0, @=<, List, Sorted)).
twin(sort(Key, Order, List, Sorted), _, (sorted(Key, Order, List, Found), Sorted = Found)) :-
    integer(Key),
    ( Order == (@=<) ; Order == (@>=) ),
    free_variables(List, []),
    !.
twin(keysort(Pairs, Sorted), _, (maplist(must_be(pair), Pairs), sort(1, @=<, Pairs, Sorted))) :-
    free_variables(Pairs, []),
    !.
twin(keysort(Pairs, Sorted), _, native(( spine(Pairs), maplist(key, Pairs), keysort(Pairs, Sorted) ))).
twin(list_to_set(List, Set), _, firsts(List, Set)) :-
    free_variables(List, []).
twin(transpose(Rows, Columns), M, (maplist(same_length(First), Rows), columns(First, Rows, Columns))) :-
    predicate_property(M:transpose(_, _), imported_from(clpfd)),
    is_list(Rows),
    Rows = [First|_].

%   Integers.

twin(between(Low, High, N), _,
     (integer(N), integer(Low), integer(High) -> N >= Low, N =< High ; Split)) :-
    Split = native(( concrete(Low-High-N), between(Low, High, N) )).
twin(succ(A, B), _, (integer(A), var(B), A >= 0 -> B is A + 1 ; native(( concrete(A-B), succ(A, B) )))).
twin(plus(A, B, C), _, (integer(A), integer(B), var(C) -> C is A + B ; Split)) :-
    Split = native(( concrete(A-B-C), plus(A, B, C) )).

%   What a program prints changes no answer.

twin(write(_), _, true).
twin(writeln(_), _, true).
twin(print(_), _, true).
twin(format(_, _), _, true).
twin(debug(_, _, _), _, true).

%   Run by Prolog itself.

native(Goal) :-
    call(Goal).

by_witness(M, Template, Quantified, Inner, Collect, List, Body) :-
    unquantified(M:Quantified, Bound, Goal),
    free_variables(Template-Bound, Local),
    free_variables(Local-Goal, All),
    append(Local, Witness, All),
    (   Witness == []
    ->  Inner = Goal,
        Body = (Collect, List \== [])
    ;   Inner = member(Witness-Template, Pairs),
        Body = ( findall(Witness-Template, Goal, Pairs),
                 distinct_answers(Each, member(Each-_, Pairs), Witnesses),
                 member(Witness, Witnesses),
                 Collect
               )
    ).

unquantified(Qualified, Bound, Goal) :-
    strip_module(Qualified, Module, Plain),
    (   nonvar(Plain),
        Plain = Variables^Inner
    ->  Bound = [Variables|More],
        unquantified(Module:Inner, More, Goal)
    ;   Bound = [],
        Goal = Module:Plain
    ).

aggregation(Spec, Template, List, Result, Fold) :-
    nonvar(Spec),
    aggregates(Spec, Template, List, Result, Fold).

aggregates(count, x, List, Count, length(List, Count)).
aggregates(sum(X), X, List, Sum, sum_list(List, Sum)).
aggregates(bag(X), X, List, Bag, Bag = List).
aggregates(set(X), X, List, Set, sort(List, Set)).
aggregates(max(X), X, List, Max, best(max(X), List, Max)).
aggregates(min(X), X, List, Min, best(min(X), List, Min)).
aggregates(max(X, W), X-W, List, max(Max, Witness), fold(witnessed(>), List, [], [Max-Witness])).
aggregates(min(X, W), X-W, List, min(Min, Witness), fold(witnessed(<), List, [], [Min-Witness])).

%   Interpreted.

ordered(A, B, Orders) :-
    (   native(( scalar(A, X), scalar(B, Y) ))
    ->  native(( scalar(A, X), scalar(B, Y), require_order(standard, X, Y, Orders) ))
    ;   order_of(A, B, Order),
        memberchk(Order, Orders)
    ).

order_of(A, B, Order) :-
    (   native(( scalar(A, _), scalar(B, _) ))
    ->  member(Order, [<, =, >]),
        ordered(A, B, [Order])
    ;   native(( expose(A), expose(B) )),
        (   native(( compound(A), compound(B), \+ is_dict(A),
                     compound_name_arguments(A, Name, As), compound_name_arguments(B, Name, Bs),
                     same_length(As, Bs) ))
        ->  first_difference(As, Bs, Order)
        ;   native(( ( is_dict(A), is_dict(B) -> concrete(A-B) ; true ), compare(Order, A, B) ))
        )
    ).

first_difference([], [], =).
first_difference([A|As], [B|Bs], Order) :-
    order_of(A, B, First),
    (   First == (=)
    ->  first_difference(As, Bs, Order)
    ;   Order = First
    ).

proper(List) :-
    native(( '$skip_list'(_, List, Tail), ( Tail == [] ; attvar(Tail) ) )),
    (   native(Tail == [])
    ->  true
    ;   native(expand(Tail)),
        proper(Tail)
    ).

element(List, Element) :-
    native(next_item(List, Item, Rest)),
    native(Item \== end),
    (   native(present(Item, Element))
    ;   element(Rest, Element)
    ).

fold(Step, List, State0, State) :-
    native(next_item(List, Item, Rest)),
    (   native(Item == end)
    ->  State = State0
    ;   call(Step, Item, State0, State1),
        fold(Step, Rest, State1, State)
    ).

count(Item, Count0, Count) :-
    (   native(present(Item, _))
    ->  One = 1
    ;   One = 0
    ),
    Count is Count0 + One.

add(Item, Sum0, Sum) :-
    (   native(present(Item, Element))
    ->  Term is Element
    ;   Term = 0
    ),
    Sum is Sum0 + Term.

best(Spec, List, Best) :-
    native(functor(Spec, Name, 1)),
    fold(extreme(Name), List, [], Found),
    (   Found = [Some]
    ->  Best = Some
    ;   native(( concrete(Spec-Best), aggregate_all(Spec, fail, Best) ))
    ).

%   The state is a list of the best so far, which is empty at first.

extreme(Name, Item, Found0, Found) :-
    (   native(present(Item, Element))
    ->  (   Found0 = [Old]
        ->  ( Name == max -> Best is max(Element, Old) ; Best is min(Element, Old) )
        ;   Best is Element
        ),
        Found = [Best]
    ;   Found = Found0
    ).

witnessed(Better, Item, Found0, Found) :-
    (   native(present(Item, Own-Witness)),
        must_be(number, Own),
        \+ ( Found0 = [Old-_], \+ call(Better, Own, Old) )
    ->  Found = [Own-Witness]
    ;   Found = Found0
    ).

apart([]).
apart([First|Others]) :-
    \+ ( member(Other, Others), Other == First ),
    apart(Others).

%   By insertion, with each exchange joined into one branch. Ties keep their order.

sorted(Key, Order, List, Sorted) :-
    must_be(list, List),
    reverse(List, Reversed),
    foldl(insert(Key, Order), Reversed, [], Sorted).

insert(Key, Order, X, List, Sorted) :-
    (   List = [Y|Ys]
    ->  key_of(Key, X, A),
        key_of(Key, Y, B),
        (   call(Order, A, B)
        ->  First = X, Next = Y
        ;   First = Y, Next = X
        ),
        Sorted = [First|Rest],
        insert(Key, Order, Next, Ys, Rest)
    ;   Sorted = [X]
    ).

key_of(Key, Term, Value) :-
    (   Key =:= 0
    ->  Value = Term
    ;   native(( expose(Term), is_dict(Term) ))
    ->  native(( get_dict(Key, Term, Value) -> true ; existence_error(key, Key, Term) ))
    ;   arg(Key, Term, Value)
    ->  true
    ;   existence_error(argument, Key, Term)
    ).

firsts(List, Set) :-
    findall(X, ( append(Before, [X|_], List), \+ memberchk(X, Before) ), Set).

columns([], _, []).
columns([_|More], Rows, [Column|Columns]) :-
    maplist(first_and_rest, Rows, Column, Rests),
    columns(More, Rests, Columns).

first_and_rest([First|Rest], First, Rest).
