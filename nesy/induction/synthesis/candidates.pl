:- module(nesy_candidates, [outcomes/7, tallies/5]).
:- set_module(base(system)).

/** <module> Running a candidate program on the examples
*/

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(ordsets)).
:- use_module(cases, [counted/2, known/3, modest/2, query/5, within/2]).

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
