:- module(nesy_synthesis, []).
:- set_module(base(system)).

/** <module> Running the parts of a synthesised program, and the program itself

Each entry point takes the module of the background, and the Key of one search, which
names a module over that one. Bodies arrive as
text that holds only numbers and variables. A goal there is `g(Operation, Inputs, Outputs)`, its
negation `n(Operation, Inputs)`, or the recursive call `r(Predicate-Inputs, Outputs)`, where the
target is predicate 0. Each result is paired with the inferences that it took, by which the search
measures its work.
*/

:- use_module(library(aggregate)).
:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(ordsets)).
:- use_module(library(pairs)).
:- use_module(library(solution_sequences)).
:- use_module(library(terms)).

:- dynamic operation/5, query/5, state/3, known/3.

%!  open(+M, +Key, +Operations, +Queries, -Shapes) is det.
%
%   Operations are `[Inputs, Outputs, Goal]` and Queries `[Inputs, Right, Wrong]`, each numbered
%   from 0. Right and Wrong are the outputs of the examples with those inputs.

open(M, Key, Operations, Queries, Work-true) :-
    Work = 0,
    set_module(Key:class(temporary)),
    add_import_module(Key, M, start),
    forall(nth0(Id, Operations, [In, Out, Goal]), assertz(operation(Id, Key, In, Out, Goal))),
    forall(nth0(Id, Queries, [In, Right0, Wrong0]),
           ( sort(Right0, Right), sort(Wrong0, Wrong), assertz(query(Id, Key, In, Right, Wrong)) )),
    findall(Size,
            ( query(_, Key, In, Right, _), member(Out, [[]|Right]), term_size(In-Out, Size) ),
            Sizes),
    max_list(Sizes, Largest),
    Room is 100 + 4 * Largest,
    assertz(known(Key, room, Room)),
    findall(Shape,
            ( query(_, Key, In, Right, _), member(Row, [In|Right]), member(Arg, Row),
              part(Arg, Part), shape(Part, Shape)
            ),
            Found),
    sort([atom, number, nil|Found], Shapes),
    assertz(known(Key, shapes, Shapes)).

close(_, Key, 0-true) :-
    retractall(operation(_, Key, _, _, _)),
    retractall(query(_, Key, _, _, _)),
    retractall(state(Key, _, _)),
    retractall(known(Key, _, _)),
    '$destroy_module'(Key).

:- meta_predicate counted(0, -).

counted(Goal, Work) :-
    statistics(inferences, Before),
    once(Goal),
    statistics(inferences, After),
    Work is After - Before.

%   True when Goal succeeds within Limit inferences, and throws nothing.

:- meta_predicate within(+, 0).

within(Limit, Goal) :-
    catch(catch(call_with_inference_limit(Goal, Limit, End), error(_, _), fail), runaway, fail),
    !,
    End \== inference_limit_exceeded.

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

%   A value that has doubled at every step would fill the memory before any limit on inferences.
%   One whose halves are shared takes few cells, but not once it is copied part by part.

modest(Values, Room) :-
    (   term_size(Values, Size),
        Size =< Room,
        \+ ( member(Value, Values), swollen(Value, Room) )
    ->  true
    ;   throw(runaway)
    ).

swollen(Value, Room) :-
    \+ ( number(Value) ; Value = [First|_], atomic(First) ),
    Length is 10 * Room,
    \+ write_length(Value, _, [max_length(Length)]).

body([], _, _, true).
body([Part|Parts], Key, Run, (Goal, Goals)) :-
    goal(Part, Key, Run, Goal),
    body(Parts, Key, Run, Goals).

goal(g(Id, In, Out), Key, _, Goal) :-
    once(operation(Id, Key, In, Out, Goal)).
goal(n(Id, In), Key, _, \+ Goal) :-
    once(operation(Id, Key, In, _, Goal)).
goal(r(In, Out), _, Run, nesy_synthesis:solve(Run, In, Out)).

%!  define(+M, +Key, +Texts, -Done) is det.
%
%   Each text is `c(Id, Predicate-Inputs, Outputs, Body)`, a case that candidates may then name.

define(_, Key, Texts, Work-true) :-
    counted(maplist(define(Key), Texts), Work).

define(Key, Text) :-
    term_string(c(Id, In, Out, Parts), Text),
    body(Parts, Key, Run, Body),
    assertz(Key:('$case'(Id, Run, In, Out) :- Body)).

% ---- States: bindings of a clause's inputs and results, on which its parts are compared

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

% ---- Skeletons

%!  unfoldings(+M, +Key, +Pairs, +Queries, -Unfoldings) is det.
%
%   Pairs are `[Case, Depth]`, where the outputs of Case are the inputs of a recursive call. Each
%   is followed from each of Queries. Its unfolding is `[Calls, Shrinks, Merges]`: the most
%   calls from one query, a bit for each input that always gets smaller, and whether a call was met
%   twice. It is `[]` if that throws or goes deeper than Depth.

unfoldings(_, Key, Pairs, Ids, Work-Unfoldings) :-
    findall(In, ( member(Id, Ids), query(Id, Key, In, _, _) ), Inputs),
    known(Key, room, Room),
    counted(maplist(unfolding(Key, Inputs, Room), Pairs, Unfoldings), Work).

unfolding(Key, Inputs, Room, [Case, Depth], Unfolding) :-
    Seen = seen(0, -1, 0),
    (   forall(member(In, Inputs), within(1_000_000, unfold_all(Key-Case-Room, Depth, Seen, In)))
    ->  Seen =.. [_|Unfolding]
    ;   Unfolding = []
    ).

unfold_all(Step, Depth, Seen, In) :-
    trie_new(Trie),
    unfold(Step, Depth, Seen, Trie, In),
    aggregate_all(count, trie_gen(Trie, _), Count),
    trie_destroy(Trie),
    arg(1, Seen, Most0),
    Most is max(Most0, Count - 1),
    nb_setarg(1, Seen, Most).

unfold(_, _, Seen, Trie, In) :-
    \+ trie_insert(Trie, In),
    !,
    nb_setarg(3, Seen, 1).
unfold(Key-Case-Room, Depth, Seen, Trie, In) :-
    Depth > 0,
    Deeper is Depth - 1,
    forall(Key:'$case'(Case, _, 0-In, Next),
           ( ground(Next),
             modest(Next, Room),
             foldl(smaller, Next, In, 0-1, Now-_),
             arg(2, Seen, Before),
             Shrinks is Before /\ Now,
             nb_setarg(2, Seen, Shrinks),
             unfold(Key-Case-Room, Deeper, Seen, Trie, Next)
           )).

smaller(New, Old, Bits0-Bit, Bits-Next) :-
    Next is Bit << 1,
    (   (   integer(Old)
        ->  integer(New), New < Old
        ;   ( atom(Old) ; string(Old) )
        ->  atomic(New), string_length(New, Less), string_length(Old, More), Less < More
        ;   compound(Old), term_size(New, Less), term_size(Old, More), Less < More
        )
    ->  Bits is Bits0 \/ Bit
    ;   Bits = Bits0
    ).

% ---- Candidates

%!  solve(+Run, +Inputs, -Outputs) is nondet.
%
%   The candidate, run as Prolog would (`plain`), or as a table would. For tail calls it is enough
%   to make each call once (`visiting`). Other calls have their answers kept (`keeping`).

solve(Run, In, Out) :-
    Run = run(Method, Cases, Room, Trie),
    In = _-Inputs,
    modest(Inputs, Room),
    solve(Method, Cases, Room, Trie, Run, In, Out).

solve(plain, Key:Cases, Room, _, Run, In, Out) :-
    member(Case, Cases),
    Key:'$case'(Case, Run, In, Out),
    modest(Out, Room).
solve(visiting, Key:Cases, _, Trie, Run, In, Out) :-
    trie_insert(Trie, In),
    member(Case, Cases),
    Key:'$case'(Case, Run, In, Out).
solve(keeping, Cases, Room, Trie, Run, In, Out) :-
    (   trie_lookup(Trie, In, Answers)
    ->  ( Answers == open -> throw(runaway) ; true )
    ;   trie_insert(Trie, In, open),
        findall(Each, solve(plain, Cases, Room, Trie, Run, In, Each), Found),
        sort(Found, Answers),
        length(Answers, Count),
        ( Count > Room -> throw(runaway) ; true ),
        trie_update(Trie, In, Answers)
    ),
    member(Out, Answers).
solve(once, Cases, Room, Trie, Run, In, Out) :-
    ( trie_insert(Trie, In) -> true ; throw(runaway) ),
    solve(plain, Cases, Room, Trie, Run, In, Out).

%!  outcomes(+M, +Key, +Texts, +Probes, +Queries, +Limit, -Tallies) is det.
%
%   Each text is a candidate, `Method-Cases`. Its tally is on Queries; `runner.py` says what that
%   holds. It is `[]` unless the candidate proves a positive of Probes, if there are any, and
%   needs at most Limit inferences a query on average. One query may take ten times as many, or a
%   candidate that does not end there would use up the allowance of all.

outcomes(_, Key, Texts, ProbeIds, QueryIds, Limit, Work-Tallies) :-
    maplist(queries(Key), [ProbeIds, QueryIds], [Probes, Queries]),
    known(Key, room, Room),
    counted(maplist(outcome(Key-Room, Probes, Queries, Limit), Texts, Tallies), Work).

outcome(Key-Room, Probes, Queries, Limit, Text, Tally) :-
    term_to_atom(Method-Cases, Text),
    Run = run(Method, Key:Cases, Room),
    length(Queries, Count),
    Total is Limit * Count,
    Most is Limit * 10,
    (   ( Probes == [] -> true ; within(Limit, proves_one(Probes, Run)) ),
        within(Total, foldl(tally(Most, Run), Queries, [0, 0, 0, 0], Tally))
    ->  true
    ;   Tally = []
    ).

queries(Key, Ids, Queries) :-
    findall(q(In, Right, Wrong), ( member(Id, Ids), query(Id, Key, In, Right, Wrong) ), Queries).

proves_one(Probes, Run) :-
    member(q(In, Right, _), Probes),
    catch(all_answers(Run, In, Answers), error(Formal, _), ( recoverable(Formal), fail )),
    ord_intersect(Right, Answers),
    !.

recoverable(Formal) :-
    ( Formal = resource_error(_) -> throw(runaway) ; true ).

all_answers(run(Method, Cases, Room), In, Answers) :-
    (   Method == plain
    ->  findall(Out, solve(run(plain, Cases, Room, _), 0-In, Out), Found)
    ;   trie_new(Trie),
        findall(Out, solve(run(Method, Cases, Room, Trie), 0-In, Out), Found),
        trie_destroy(Trie)
    ),
    sort(Found, Answers).

tally(Limit, Run, Query, Tally0, Tally) :-
    within(Limit, tally(Run, Query, Tally0, Tally)).

tally(Run, q(In, Positives, Negatives), Tally0, Tally) :-
    catch(all_answers(Run, In, Answers), error(Formal, _), recoverable(Formal)),
    (   nonvar(Formal)                  % a throw proves nothing, and is a wrong reply to a negative
    ->  Tally0 = [Right, Wrong0|Rest],
        length(Negatives, Fault),
        Wrong is Wrong0 + Fault,
        Tally = [Right, Wrong|Rest]
    ;   Answers == []
    ->  Tally = Tally0
    ;   ground(Answers),
        Tally0 = [Right0, Wrong0, Surplus0, Answered0],
        Tally = [Right, Wrong, Surplus, Answered],
        ord_intersection(Positives, Answers, Hits),
        ord_intersection(Negatives, Answers, Faults),
        length(Hits, Hit),
        length(Faults, Fault),
        length(Answers, All),
        Right is Right0 + Hit,
        Wrong is Wrong0 + Fault,
        Surplus is Surplus0 + Hit * log(All / max(Hit, 1)) / log(2),
        ( Positives == [] -> Answered = Answered0 ; Answered is Answered0 + 1 )
    ).

%!  tallies(+M, +Key, +Method, +Cases, -Tallies) is det.
%
%   Tallies has the tally of one candidate on each query, or is empty.

tallies(_, Key, Method, Cases, Work-Tallies) :-
    known(Key, room, Room),
    findall(q(In, Right, Wrong), query(_, Key, In, Right, Wrong), Queries),
    counted(( maplist(one_tally(run(Method, Key:Cases, Room)), Queries, Tallies) ; Tallies = [] ), Work).

one_tally(Run, Query, Tally) :-
    tally(20_000_000, Run, Query, [0, 0, 0, 0], Tally).

%!  unified(+M, +Clauses, -Plain) is det.
%
%   Plain are the `[Head, Goals]` of Clauses with their unifications made.

unified(_, Clauses, Plain) :-
    maplist(unified, Clauses, Plain).

unified(Clause, [Head, Rest]) :-
    copy_term(Clause, [Head, Goals]),
    exclude(unifies, Goals, Rest).

unifies(Left = Right) :-
    unify_with_occurs_check(Left, Right).
