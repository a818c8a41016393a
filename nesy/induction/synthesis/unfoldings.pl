:- module(nesy_unfoldings, [unfoldings/5]).
:- set_module(base(system)).

/** <module> Following the recursive calls of a skeleton
*/

:- use_module(library(aggregate)).
:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(terms)).
:- use_module(cases, [counted/2, known/3, modest/2, query/5, within/2]).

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
