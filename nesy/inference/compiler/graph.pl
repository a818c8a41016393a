:- module(nesy_graph,
          [ graph/4,                    % +Goal, ?Answer, -Calls, -Answers
            worlds_graph/3              % +Worlds, -Calls, -Answers
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(slots, [leaf/3, member_leaves/3, option/1, slot_id/2]).
:- use_module(table, [worlds/3]).
:- use_module(translate, [goal_code/4, predicate_code/2]).
:- use_module('../../prolog/dependencies', [extended/3]).
:- use_module('../../prolog/modules', [generation/2]).
:- use_module('../../prolog/worlds', [use_world/1]).

/** <module> The graph form: each subgoal that depends on a slot is derived once

A *call* is a subgoal up to variance, a *node* one of its answers, and an *edge* one way to derive
that answer: a list of leaves and nodes. A call is reported as `[Kind, Nodes]`, after those that it
uses, with each node as `[Id|Edges]`. Kind is what is known of it:

  | `exclusive` | It was run world by world, and no world has two answers. |
  | `worlds`    | It was run world by world. |
  | `clauses`   | Nothing. |
  | `recursive` | It is tabled and calls itself. |
  | `raising`   | Its first node stands for an arithmetic error. |

Python checks whether the edges may be added up as probabilities.
*/

:- thread_local derivation/5, translated/2, translated_at/1.
:- thread_local answer/3, error_node/2, error_edge/2, reentered/1, finished/1, set_node/3.
:- thread_local complete/1, ground_call/1.
:- public subgoal/3, label/5, decide/4, passes_over/5, late/3, late/4, raised/1, unforeseen/3.

%!  graph(+Goal, ?Answer, -Calls, -Answers) is det.
%
%   Calls ends with that of Goal, whose nodes Answers lists as `[Id, Answer]`.
%
%   @throws nesy_unsound or nesy_too_large, or any error of the program.

graph(KB:Goal, Answer, Calls, Answers) :-
    forget_stale_code(KB),
    option(explanations(Most)),
    nb_setval(nesy_room, room(Most)),
    nb_setval(nesy_nodes, 0),
    setup_call_cleanup(( trie_new(Memo), trie_new(Nodes) ),
                       ( b_setval(nesy_calls, Memo-Nodes),
                         b_setval(nesy_open, []),
                         use_world(nesy_graph:unforeseen),
                         derive(0, Answer, late(KB:Goal, [], Children), Children),
                         findall(Call, finished(Call), Calls),
                         findall([Node, Found], answer(0, Found, Node), Answers)
                       ),
                       ( trie_destroy(Memo), trie_destroy(Nodes), forget_calls )).

forget_stale_code(KB) :-
    generation(KB, Generation),
    (   translated_at(Generation),
        \+ current_transaction(_)
    ->  true
    ;   retractall(derivation(_, _, _, _, _)),
        retractall(translated(_, _)),
        retractall(translated_at(_)),
        assertz(translated_at(Generation))
    ).

forget_calls :-
    retractall(answer(_, _, _)),
    retractall(error_node(_, _)),
    retractall(error_edge(_, _)),
    retractall(reentered(_)),
    retractall(finished(_)),
    retractall(complete(_)),
    retractall(ground_call(_)),
    retractall(set_node(_, _, _)).

unforeseen(_, _, _) :-
    throw(nesy_unsound).

%   What the translated code calls.

label(Slot, Labels, Label, Children, [Leaf|Children]) :-
    (   ground(Slot)
    ->  slot_id(Slot, Id)
    ;   throw(nesy_unsound)
    ),
    leaf(Id, 0, Base),
    arg(At, Labels, Label),
    count_inference,
    Leaf is Base - At.

subgoal(Goal, Children, [Node|Children]) :-
    b_getval(nesy_calls, Memo-_),
    (   trie_lookup(Memo, Goal, Call)
    ->  resume(Goal, Call),
        (   ground_call(Call)           % spares a second walk over a long argument
        ->  Answer = []
        ;   term_variables(Goal, Answer)
        )
    ;   trie_property(Memo, value_count(Count)),
        Call is Count + 1,
        trie_insert(Memo, Goal, Call),
        term_variables(Goal, Answer),
        (   Answer == []
        ->  assertz(ground_call(Call))
        ;   true
        ),
        \+ \+ expand(Goal, Call, Answer),
        assertz(complete(Call))
    ),
    (   answer(Call, Answer, Node),
        count_inference                 % a redo alone does not count towards the budget
    ;   error_node(Call, Error),
        raised([Error|Children])
    ).

count_inference.

decide(Condition, Branch, Children0, Children) :-
    subgoal(opaque(nesy_graph:(Condition -> Taken = then ; Taken = else)), Children0, Children),
    Branch = Taken.

passes_over(Call, Head, Guard, Children0, Children) :-
    (   copy_term(Call, Head)
    ->  decide(Guard, else, Children0, Children)
    ;   Children = Children0
    ).

late(Closure, Arguments, Children0, Children) :-
    extended(Closure, Arguments, Goal),
    late(Goal, Children0, Children).

late(Goal, Children0, Children) :-
    goal_code(Goal, Children0, Children, Code),
    call(Code).

raised(Children) :-
    b_getval(nesy_call, Call),
    assertz(error_edge(Call, Children)),
    fail.

%   Of the calls still open, a tabled goal may meet only its own: that is left recursion.

resume(Goal, Call) :-
    (   ( complete(Call) ; reentered(Call), b_getval(nesy_call, Call) )
    ->  true
    ;   b_getval(nesy_call, Call),
        predicate_property(Goal, tabled)
    ->  assertz(reentered(Call))
    ;   throw(nesy_unsound)
    ).

expand(Module:Goal, Call, Answer) :-
    has_code(Module:Goal),
    !,
    functor(Goal, Name, Arity),
    b_getval(nesy_open, Open),
    b_setval(nesy_open, [Name/Arity|Open]),
    derive(Call, Answer, derivation(Goal, Module, 0, [], Children), Children).
expand(Opaque, Call, Answer) :-
    (   Opaque = opaque(Goal)
    ->  true
    ;   Goal = Opaque
    ),
    worlds(Result,
           catch(( Goal, Result = Answer ), error(evaluation_error(_), _), Result = error),
           Worlds),
    world_edges(Worlds, Kind, Pairs0),
    partition(is_error, Pairs0, Errors, Pairs),
    forall(member(_-Edge, Errors), assertz(error_edge(Call, Edge))),
    nodes(Call, Pairs, Nodes),
    finish(Call, Kind, Nodes).

is_error(Result-_) :-
    Result == error.

has_code(Module:Goal) :-
    functor(Goal, Name, Arity),
    (   translated(Name/Arity-Module, Known)
    ->  Known == true
    ;   functor(Head, Name, Arity),
        predicate_code(Module:Head, Clauses)
    ->  current_prolog_flag(optimise, Before),
        setup_call_cleanup(set_prolog_flag(optimise, true),
                           transaction(maplist(assertz, Clauses)),
                           set_prolog_flag(optimise, Before)),
        assertz(translated(Name/Arity-Module, true))
    ;   assertz(translated(Name/Arity-Module, false)),
        fail
    ).

derive(Call, Answer, Derivation, Children) :-
    b_setval(nesy_call, Call),
    nb_getval(nesy_room, Room),
    findall(Answer-Children, ( Derivation, take_room(Room) ), Pairs),
    nb_getval(nesy_nodes, Before),
    check_growth(Pairs),
    nodes(Call, Pairs, Nodes),
    (   \+ reentered(Call)
    ->  finish(Call, clauses, Nodes)
    ;   error_edge(Call, _)
    ->  throw(nesy_unsound)
    ;   nb_getval(nesy_nodes, Before)
    ->  finish(Call, recursive, Nodes)
    ;   derive(Call, Answer, Derivation, Children)
    ).

%   A call that is large already, with several levels of its recursion still to come, will not fit.

check_growth(Pairs) :-
    length(Pairs, Edges),
    (   Edges > 1000,
        option(explanations(Most)),
        b_getval(nesy_open, [Own|Open]),
        aggregate_all(count, member(Own, Open), Levels),
        Levels >= 3,
        Edges > Most / 20
    ->  throw(nesy_too_large)
    ;   true
    ).

take_room(Room) :-
    arg(1, Room, Edges0),
    (   succ(Edges, Edges0)
    ->  nb_setarg(1, Room, Edges)
    ;   throw(nesy_too_large)
    ).

nodes(Call, Pairs, Nodes) :-
    b_getval(nesy_calls, _-Known),
    number_answers(Pairs, Call, Known, Numbered),
    keysort(Numbered, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(node, Groups, Nodes).

node(Id-Edges, [Id|Edges]).

number_answers([], _, _, []).
number_answers([Answer-Edge|Pairs], Call, Known, [Node-Edge|Numbered]) :-
    (   trie_lookup(Known, Call-Answer, Node)
    ->  true
    ;   new_node(Node),
        trie_insert(Known, Call-Answer, Node),
        assertz(answer(Call, Answer, Node))
    ),
    number_answers(Pairs, Call, Known, Numbered).

new_node(Node) :-
    nb_getval(nesy_nodes, Node),
    Next is Node + 1,
    nb_setval(nesy_nodes, Next).

finish(Call, Kind, Nodes) :-
    findall(Edge, retract(error_edge(Call, Edge)), Edges),
    (   Edges == []
    ->  assertz(finished([Kind, Nodes]))
    ;   new_node(Error),
        assertz(error_node(Call, Error)),
        (   Kind == exclusive
        ->  Raising = Kind
        ;   Raising = raising
        ),
        assertz(finished([Raising, [[Error|Edges]|Nodes]]))
    ).

world_edges(Worlds, Kind, Pairs) :-
    findall(Result-Edge,
            ( member(Results-Labels, Worlds),
              maplist(child, Labels, Edge),
              distinct_member(Result, Results)
            ),
            Pairs),
    (   same_length(Worlds, Pairs)
    ->  Kind = exclusive
    ;   Kind = worlds
    ).

%   A set of several labels is a node, with an edge for each.

child(Id-Set, Child) :-
    (   set_node(Id, Set, Known)
    ->  Child = Known
    ;   member_leaves(Id, Set, Leaves),
        (   Leaves = [Child]
        ->  true
        ;   new_node(Child),
            findall([Leaf], member(Leaf, Leaves), Edges),
            assertz(finished([exclusive, [[Child|Edges]]]))
        ),
        assertz(set_node(Id, Set, Child))
    ).

distinct_member(Result, [Only]) :-
    !,
    Result = Only.
distinct_member(Result, Results) :-
    distinct(Result, member(Result, Results)).

%!  worlds_graph(+Worlds, -Calls, -Answers) is det.
%
%   The graph whose last call has Worlds as its edges.

worlds_graph(Worlds, Calls, Answers) :-
    nb_setval(nesy_nodes, 0),
    setup_call_cleanup(trie_new(Known),
                       ( b_setval(nesy_calls, none-Known),
                         world_edges(Worlds, Kind, Pairs),
                         nodes(0, Pairs, Nodes),
                         findall(Call, finished(Call), Calls, [[Kind, Nodes]]),
                         findall([Node, Found], answer(0, Found, Node), Answers)
                       ),
                       ( trie_destroy(Known), forget_calls )).
