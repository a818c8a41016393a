:- module(nesy_cycles,
          [ find_cycles/1               % +KB
          ]).
:- set_module(base(system)).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../dependencies', [body_of/2, called/2]).
:- use_module('../modules', [own_predicate/2, touch/1]).
:- use_module('../directives', [problog/1]).
:- autoload(recursion, [recur/3]).

/** <module> The predicates that may meet a variant of their own call

ProbLog gives such a cycle its least fixed point. These predicates are wrapped in recur/3, and
inference follows their clauses even if they consult no slot. A predicate with a cut or a table is
Prolog's, and one that takes an argument apart at each step has no cycle.
*/

%!  find_cycles(+KB) is det.

find_cycles(KB) :-
    with_mutex(nesy_cycles, forall(retract(nesy_directives:new_rules(KB)), wrap_cycles(KB))).

wrap_cycles(KB) :-
    findall(Node, candidate(KB, Node), Nodes),
    findall(Node-Callees, ( member(Node, Nodes), callees(Node, Callees) ), Graph),
    components([unknown-Nodes|Graph], Components),
    forall(retract(nesy_directives:recursive(KB, Module:Name/Arity, _)),
           ignore(unwrap_predicate(Module:Name/Arity, nesy))),
    forall(( member(Component, Components), cyclic(Component), member(Node, Component) ),
           wrap(KB, Component, Node)),
    touch(KB).

candidate(KB, Module:Name/Arity) :-
    own_predicate(KB, Module:Head),
    problog(Module),
    \+ predicate_property(Module:Head, number_of_rules(0)),
    \+ predicate_property(Module:Head, tabled),
    \+ predicate_property(Module:Head, ssu),
    functor(Head, Name, Arity).

callees(Module:Name/Arity, Callees) :-
    functor(Head, Name, Arity),
    findall(Called, ( body_of(Module:Head, Body), called(Module:Body, Called) ), All),
    (   memberchk(built_in(!/0, _), All)
    ->  Callees = []
    ;   sort(All, Callees)
    ).

cyclic([_, _|_]).
cyclic([Node]) :-
    Node = Module:Name/Arity,
    callees(Node, Callees),
    memberchk(Node, Callees),
    functor(Head, Name, Arity),
    \+ ( between(1, Arity, At), forall(clause(Module:Head, Body), shrinks(Body, Head, At, Node)) ).

%   Each call of Node in Body has a proper part of Head's argument at the same place.

shrinks(Body, Head, At, Node) :-
    Node = Module:Name/Arity,
    (   \+ called(Module:Body, Node)
    ->  true
    ;   nonvar(Body),
        memberchk(Body, [(First, Second), (First ; Second), (First -> Second)])
    ->  shrinks(First, Head, At, Node),
        shrinks(Second, Head, At, Node)
    ;   functor(Body, Name, Arity),
        arg(At, Body, Part),
        arg(At, Head, Whole),
        Part \== Whole,
        contains_var(Part, Whole)
    ).

wrap(_, _, unknown).
wrap(KB, [First|_], Module:Name/Arity) :-
    functor(Head, Name, Arity),
    assertz(nesy_directives:recursive(KB, Module:Name/Arity, First)),
    wrap_predicate(Module:Head, nesy, Clauses, nesy_cycles:recur(First, Module:Head, Clauses)).

%   Kosaraju's algorithm, on `Node-Successors` pairs. A successor that has no pair is left out.

components(Graph, Components) :-
    findall(To-From, ( member(From-Successors, Graph), member(To, Successors) ), Edges),
    keysort(Edges, Sorted),
    group_pairs_by_key(Sorted, Reversed),
    pairs_keys(Graph, Nodes),
    unvisited(Graph, Forward),
    foldl(visit(Forward), Nodes, [], Order),
    unvisited(Reversed, Backward),
    findall(Component, ( member(Node, Order), visit(Backward, Node, [], Component) ), Components).

unvisited(Graph, Trie) :-
    trie_new(Trie),
    forall(member(Node-Successors, Graph), trie_insert(Trie, Node, Successors)).

visit(Unvisited, Node, Done0, Done) :-
    (   trie_delete(Unvisited, Node, Successors)
    ->  foldl(visit(Unvisited), Successors, Done0, Done1),
        Done = [Node|Done1]
    ;   Done = Done0
    ).
