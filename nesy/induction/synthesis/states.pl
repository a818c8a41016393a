:- module(nesy_states, [part/2, shape/2, signatures/4, state/3, states/5]).
:- set_module(base(system)).

/** <module> The states on which the parts of a clause are compared

A state binds the clause's inputs and results.
*/

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(ordsets)).
:- use_module(library(pairs)).
:- use_module(library(solution_sequences)).
:- use_module(library(terms)).
:- use_module(cases, [body/4, counted/2, known/3, modest/2, operation/5, within/2]).

:- dynamic state/3.

%!  states(+M, +Key, +Columns, +Count, -Shapes) is det.
%
%   Make Count states. Each of Columns is `[Values, Operations]` for one variable. Its values are
%   joined by those that repeating an operation leads to, such as the tails of a list.
%   Shapes are each column's.

states(_, Key, Columns, Count, Work-Shapes) :-
    counted(maplist(pool(Key), Columns, Pools, Shapes), Work),
    forall(between(1, Count, Number),
           ( foldl(drawn(Number), Pools, State, 0, _), assertz(state(Key, Number, State)) )).

pool(Key, [Given, Operations], Seeds-Reached, Shapes) :-
    shapes(Given, Own),
    findall(Shape, ( member(Each, Own), ( Shape = Each ; ends_in(Each, Shape) ) ), Allowed),
    known(Key, room, Room),
    findall(Value,
            ( member(Id, Operations),
              operation(Id, Key, [In], Out, Goal),
              member(Next, Out),
              limit(40, member(Seed, Given)),
              within(50_000, walk(In-Next-(Key:Goal), Allowed-Room, 120, [Seed], Walk)),
              ( Walk = [_|_], length(Walk, Length), Length < 120 -> member(Value, Walk) )
            ),
            Found),
    append(Given, Found, All),
    map_list_to_pairs(weight, All, Weighed),
    sort(Weighed, Sorted),
    pairs_values(Sorted, Ordered),
    shapes(Ordered, Shapes),
    Seeds =.. [values|Given],
    Reached =.. [values|Ordered].

ends_in(list(_), nil).
ends_in(compound, atom).

walk(Step, Allowed-Room, Left, [Value|Before], Walk) :-
    (   Left > 0,
        copy_term(Step, Value-Next-Goal),
        call(Goal),
        ground(Next),
        shape(Next, Shape),
        memberchk(Shape, Allowed),
        \+ memberchk(Next, [Value|Before])
    ->  modest([Next], Room),
        Fewer is Left - 1,
        walk(Step, Allowed-Room, Fewer, [Next, Value|Before], Walk)
    ;   Walk = [Value|Before]
    ).

weight(Value, Weight) :-
    (   number(Value)
    ->  Weight is abs(Value)
    ;   term_size(Value, Weight)
    ).

%   A quarter of the states are examples, and a quarter hold the least values, where recursions end.

drawn(Number, Seeds-Reached, Value, Column, Next) :-
    Next is Column + 1,
    term_hash(Number-Column, Random),
    functor(Seeds, _, Given),
    functor(Reached, _, Size),
    (   Number mod 4 =:= 0
    ->  At is Number // 4 mod Given + 1,
        arg(At, Seeds, Value)
    ;   ( Number mod 4 =:= 1 -> Among is min(Size, 1 + Number // 16) ; Among = Size ),
        At is Random mod Among + 1,
        arg(At, Reached, Value)
    ).

%!  signatures(+M, +Key, +Texts, -Signatures) is det.
%
%   Each text is `s(State, Outputs, Body)`. Its signature is `[Holds, Truth, Values]`. Body holds
%   in that many states, Truth hashes in which, and Values has the `[Hash, Shapes]` of each output.
%   It is `[]` for a body that mostly throws, does not end, or gives a kind of term that no example
%   has.

signatures(_, Key, Texts, Work-Signatures) :-
    findall(Number-State, state(Key, Number, State), States),
    known(Key, shapes, Shapes),
    counted(maplist(signature(Key, States, Shapes), Texts, Signatures), Work).

signature(Key, States, Allowed, Text, Signature) :-
    term_string(s(State, Outputs, Parts), Text),
    body(Parts, Key, _, Body),
    retractall(Key:'$probe'(_, _)),
    assertz(Key:('$probe'(State, Outputs) :- Body)),
    length(States, Count),
    Limit is 3000 * Count,
    (   within(Limit, findall(Row, row(Key, States, credit(8), Row), Found)),
        ground(Found),
        sort(1, @<, Found, Holding),
        length(Holding, Holds),
        pairs_keys(Holding, Truths),
        variant_hash(Truths, Truth),
        foldl(output(Found, Holding, Allowed), Outputs, Values, 1, _)
    ->  Signature = [Holds, Truth, Values]
    ;   Signature = []
    ).

row(Key, States, Credit, Number-Outputs) :-
    member(Number-State, States),
    catch(Key:'$probe'(State, Outputs), error(_, _), ( earn(Credit, -1), fail )),
    earn(Credit, 1).

earn(Credit, Amount) :-
    arg(1, Credit, Before),
    After is Before + Amount,
    ( After > 0 -> nb_setarg(1, Credit, After) ; throw(runaway) ).

output(Rows, First, Allowed, _, [Hash, Shapes], At, Next) :-
    Next is At + 1,
    findall(Number-Value, ( member(Number-Row, Rows), nth1(At, Row, Value) ), All),
    sort(All, Column),
    variant_sha1(Column, Hash),
    findall(Value, ( member(_-Row, First), nth1(At, Row, Value) ), Values),
    shapes(Values, Shapes),
    ord_subset(Shapes, Allowed).

part(Term, Term).
part(Term, Part) :-
    shape(Term, Shape),
    (   Shape = list(_)
    ->  member(Inner, Term)
    ;   Shape == compound,
        arg(_, Term, Inner)
    ),
    part(Inner, Part).

shape(Term, Shape) :-
    (   Term = [First|_]
    ->  (   is_list(Term)
        ->  ( is_list(First) -> Inner = list ; shape(First, Inner) ),
            Shape = list(Inner)
        ;   Shape = improper
        )
    ;   Term == []
    ->  Shape = nil
    ;   number(Term)
    ->  Shape = number
    ;   Term = '$percept'(_)
    ->  Shape = percept
    ;   compound(Term)
    ->  Shape = compound
    ;   Shape = atom
    ).

shapes(Values, Shapes) :-
    maplist(shape, Values, Found),
    sort(Found, Shapes).
