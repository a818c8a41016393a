:- module(nesy_stores,
          [ stored/2,                   % +KB, -Item
            store/2,                    % +KB, +Item
            empty_stores/1,             % +KB
            use_triples/1,              % +KB
            open_stores/1               % +KB
          ]).
:- set_module(base(system)).
:- use_module(modules, [running/1, touch/1]).

/** <module> Records, counters and RDF triples, for each knowledge base apart

SWI-Prolog has one store of each for the whole process. Records and the counters of flag/3 are
filed under private keys. RDF has no such key, so the store holds the triples of the knowledge base
that ran last, and those of the others are set aside.
*/

:- dynamic key/5, uses_triples/1, holds_triples/1, set_aside/2.
:- multifile nesy_modules:forget/1.
:- public record/4, own_record/3, private_key/3, known_key/3, changed_from/2.

nesy_modules:forget(KB) :-
    empty_stores(KB),
    retractall(key(_, _, KB, _, _)),
    retractall(uses_triples(KB)),
    retractall(holds_triples(KB)).

%!  stored(+KB, -Item) is nondet.
%!  store(+KB, +Item) is det.
%
%   Item is `record(Key, Term)`, `counter(Key, Value)` or `triple(Subject, Predicate, Object, Graph)`.
%   KB is the knowledge base that is running.

stored(_, record(Key, Term)) :-
    own_record(Key, Term, _).
stored(_, counter(Key, Value)) :-
    known_key(flag, Key, Private),
    get_flag(Private, Value).
stored(KB, triple(Subject, Predicate, Object, Graph)) :-
    holds_triples(KB),
    rdf_db:rdf(Subject, Predicate, Object, Graph).

store(_, record(Key, Term)) :-
    record(recordz, Key, Term, _).
store(_, counter(Key, Value)) :-
    private_key(flag, Key, Private),
    set_flag(Private, Value).
store(KB, triple(Subject, Predicate, Object, Graph)) :-
    use_triples(KB),
    rdf_db:rdf_assert(Subject, Predicate, Object, Graph).

%!  empty_stores(+KB) is det.

empty_stores(KB) :-
    forall(( key(_, _, KB, record, Private), recorded(Private, _, Ref) ), erase(Ref)),
    forall(key(_, _, KB, flag, Private), set_flag(Private, 0)),
    retractall(set_aside(KB, _)),
    forall(holds_triples(KB), unload_triples).

%   Of a compound key, only the name and the arity count.

private_key(Store, Key, Private) :-
    running(KB),
    key_parts(Key, Name, Arity),
    (   key(Name, Arity, KB, Store, Private)
    ->  true
    ;   format(atom(Private), '~w ~q/~w', [KB, Name, Arity]),
        with_mutex(nesy_stores, add_key(key(Name, Arity, KB, Store, Private)))
    ).

add_key(Key) :-
    (   call(Key)
    ->  true
    ;   assertz(Key)
    ).

key_parts(Key, Name, Arity) :-
    (   ( atom(Key) ; integer(Key) ; Key == [] )
    ->  Name = Key,
        Arity = 0
    ;   must_be(compound, Key),
        compound_name_arity(Key, Name, Arity)
    ).

known_key(Store, Key, Private) :-
    running(KB),
    (   var(Key)
    ->  key(Name, Arity, KB, Store, Private),
        functor(Key, Name, Arity)
    ;   key_parts(Key, Name, Arity),
        once(key(Name, Arity, KB, Store, Private))
    ).

%   A table may count its own work. Any other change of a counter makes the tables stale.

changed_from(Old, Private) :-
    (   ( nb_current(nesy_counted, true) ; get_flag(Private, Old) ; '$tbl_scc'(_) )
    ->  true
    ;   nb_setval(nesy_counted, true),  % once for each goal is enough
        running(KB),
        touch(KB)
    ).

record(Add, Key, Term, Ref) :-
    private_key(record, Key, Private),
    call(Add, Private, Term, Ref),
    running(KB),
    touch(KB).

own_record(Key, Term, Ref) :-
    known_key(record, Key, Private),
    recorded(Private, Term, Ref).

%!  use_triples(+KB) is det.
%
%   Put the triples of KB in the RDF store, now and before each of its goals.

use_triples(KB) :-
    (   holds_triples(KB)
    ->  true
    ;   use_module(library(semweb/rdf_db), []),
        retractall(uses_triples(KB)),
        assertz(uses_triples(KB)),
        with_mutex(nesy_stores, exchange_triples(KB))
    ).

%!  open_stores(+KB) is det.
%
%   Call it before a goal of KB runs, or goes on.

open_stores(KB) :-
    nb_setval(nesy_counted, false),
    (   uses_triples(KB)
    ->  use_triples(KB)
    ;   true
    ).

exchange_triples(KB) :-
    forall(holds_triples(Other),
           ( forall(rdf_db:rdf(S, P, O, Graph), assertz(set_aside(Other, rdf_assert(S, P, O, Graph)))),
             unload_triples
           )),
    retractall(holds_triples(_)),
    forall(retract(set_aside(KB, Assert)), rdf_db:Assert),
    assertz(holds_triples(KB)).

unload_triples :-
    findall(Graph, rdf_db:rdf_graph(Graph), Graphs),
    forall(member(Graph, Graphs), rdf_db:rdf_unload_graph(Graph)).
