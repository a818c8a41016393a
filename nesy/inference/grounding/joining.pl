:- module(nesy_joining,
          [ one_term/3,                 % +Guards, +Frozen, -Whole
            closed/1,                   % +Frozen
            nested/3                    % +Selector, +Terms, -Value
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [keep/2]).
:- use_module(guards, [selector/3]).
:- use_module(flats, [value_count/2]).
:- use_module(pairing, [pairing/4]).
:- use_module(functions, [combined/4, mapped/3, switched/3]).
:- use_module(sums, [spread_beyond/2, tabulated/2]).
:- use_module(values, [attached/2, frozen_apart/2, frozen_term/2, thaw_apart/2]).

/** <module> One symbolic term for several that exclude one another

A *selector* `Variable-Masks` has, for each term, the cases of Variable in which it is the one.
*/

%!  one_term(+Guards, +Frozen, -Whole) is semidet.
%
%   Where one of Guards holds, the frozen Whole is the corresponding one of Frozen. What those
%   have in common stays as it is.

one_term(Guards, Frozen, Whole) :-
    selector(Guards, Variable, Masks),
    maplist(thaw_apart, Frozen, Terms),
    (   together(Terms, Variable-Masks, Term)
    ->  true
    ;   common(Terms, Variable-Masks, Term)
    ),
    frozen_term(Term, Whole).

%!  closed(+Frozen) is semidet.
%
%   True when every variable of Frozen is symbolic.

closed(Copy-Equations) :-
    term_variables(Copy, Variables),
    same_length(Variables, Equations).

%   Results that were computed from one another become tables for one variable. Joined apart, they
%   would later be combined in every way, most of which no world has. Once that has made a table too
%   large, the goal is grounded again with all results together.

together(Tuples, Variable-Masks, Terms) :-
    Tuples = [[_, _|_]|_],
    maplist(maplist(flat_or_constant), Tuples, Parts),
    findall(At, ( member(Own, Parts), nth1(At, Own, flat(_, _, _)) ), Symbolic),
    sort(Symbolic, [_, _|_]),
    maplist(tuple_value, Parts, Values),
    pairs_keys_values(Rows, Masks, Values),
    switched(Variable, Rows, Whole),
    Tuples = [First|_],
    foldl(projection(Whole), First, Terms, 0, _).

tuple_value(Parts, Value) :-
    reverse(Parts, Reversed),
    foldl(with_part, Reversed, constant([]), Value).

with_part(Part, Rest, Value) :-
    (   ( Part = constant(_) ; Rest = constant(_) ; pairing(Part, Rest, over(_, _), _) )
    ;   b_getval(nesy_crowded, true)
    ),
    !,
    combined(Part, Rest, [X, Xs]-true-[X|Xs], Value-_).

projection(Whole, _, Term, At, Next) :-
    mapped(Whole, [Tuple]-nth0(At, Tuple, Part)-Part, Value-_),
    standing_for(Value, Term),
    Next is At + 1.

standing_for(constant(Term), Term) :-
    !.
standing_for(Value, Term) :-
    put_attr(Term, nesy_values, Value).

common([First|Others], Selector, Term) :-
    (   maplist(==(First), Others)
    ->  Term = First
    ;   compound(First),
        \+ is_dict(First),
        compound_name_arity(First, Name, Arity),
        maplist(has_functor(Name, Arity), Others)
    ->  compound_name_arity(Term, Name, Arity),
        common_arguments(Arity, [First|Others], Selector, Term)
    ;   maplist(attached, [First|Others], Values),
        one_value(Values, Value)
    ->  put_attr(Term, nesy_values, Value)
    ;   maplist(flat_or_constant, [First|Others], Values),
        Selector = Variable-Masks,
        pairs_keys_values(Rows, Masks, Values),
        switched(Variable, Rows, Value),
        worth_listing([First|Others], Values, Value)
    ->  standing_for(Value, Term)
    ;   nested(Selector, [First|Others], Value),
        put_attr(Term, nesy_values, Value)
    ).

has_functor(Name, Arity, Term) :-
    compound(Term),
    compound_name_arity(Term, Name, Arity).

common_arguments(0, _, _, _) :-
    !.
common_arguments(At, Terms, Selector, Term) :-
    maplist(arg(At), Terms, Arguments),
    arg(At, Term, Argument),
    common(Arguments, Selector, Argument),
    Before is At - 1,
    common_arguments(Before, Terms, Selector, Term).

%   The same table under other masks is the same value.

one_value([First|Others], Value) :-
    foldl(same_value, Others, First, Value).

same_value(Next, Value0, Value) :-
    (   Next == Value0
    ->  Value = Value0
    ;   Next =.. [Kind, Variable, Table, Mask1],
        Kind \== sum,
        Value0 =.. [Kind, Variable, Table, Mask0],
        Mask is Mask0 \/ Mask1,
        Value =.. [Kind, Variable, Table, Mask]
    ).

flat_or_constant(Term, Value) :-
    (   ground(Term)
    ->  Value = constant(Term)
    ;   attached(Term, Stored)
    ->  Stored \= nested(_, _, _),
        \+ spread_beyond(Stored, 10_000),
        tabulated(Stored, Value)
    ;   term_attvars(Term, [Part]),
        attached(Part, Flat),
        Flat = flat(_, _, _),
        value_count(Flat, Count),
        Count =< 1_000,
        copy_term_nat(Part-Term, Input-Copy),
        mapped(Flat, [Input]-true-Copy, Value-_)
    ).

%   Terms round a symbolic part are listed whole only if many coincide, as the states of a stack
%   do. The ways to filter a list would double with each element.

worth_listing(Terms, Values, Value) :-
    (   member(Term, Terms),
        compound(Term),
        \+ ground(Term)
    ->  maplist(value_count, [Value|Values], [Distinct|Counts]),
        sum_list(Counts, All),
        4 * Distinct =< 3 * All
    ;   true
    ).

%!  nested(+Selector, +Terms, -Value) is det.

nested(Variable-Masks, Terms, nested(Variable, Table, Mask)) :-
    maplist(nested_row, Masks, Terms, Rows),
    sum_list(Masks, Mask),
    variant_sha1(Rows, Table),
    keep(Table, Rows).

nested_row(Mask, Term, Mask-Frozen) :-
    frozen_apart(Term, Frozen).
