:- module(nesy_constraints, []).
:- set_module(base(system)).

/** <module> Aleph's prune/1 and integrity constraints

The first argument of each entry point is the module of the program. Constraints are the clauses of
aleph_false/0. They run in a snapshot where the target has the clauses that are being judged.
*/

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(theory/running, [with_theory/4]).
:- use_module('../prolog/clauses', [define/5, learned_table/3]).
:- use_module('../prolog/dependencies', [reachable/2]).
:- use_module('../prolog/directives', [declared/3]).

%!  kinds(+M, -Kinds) is det.
%
%   Kinds holds `prune` if the program has Aleph's prune/1, `clause` if a constraint asks for the
%   hypothesis, and `theory` if one does not.

kinds(M, Kinds) :-
    (   current_predicate(M:aleph_false/0),
        \+ current_predicate(M:hypothesis/3)
    ->  dynamic(M:hypothesis/3)
    ;   true
    ),
    findall(Kind, ( prunes(M), Kind = prune ; constraint(M, Kind, _) ), Kinds).

prunes(M) :-
    current_predicate(M:prune/1),
    clause(M:prune(Clause), _),
    (   var(Clause)
    ->  member(Declaration, [aleph, mode(_, _), modeh(_, _), modeb(_, _), determination(_, _)]),
        declared(M, Declaration, _)
    ;   Clause = (_ :- _)
    ),
    !.

constraint(M, Kind, M:Body) :-
    current_predicate(M:aleph_false/0),
    clause(M:aleph_false, Body),
    (   reachable(M:Body, _:hypothesis/3)
    ->  Kind = clause
    ;   Kind = theory
    ).

%!  pruned(+M, +Clause, -Pruned) is semidet.
%
%   True when prune/1 rules out Clause, or a clause that it extends.

pruned(M, (Head :- Body), true) :-
    comma_list(Body, Goals0),
    spelling(Goals0, Goals),
    append([First|Others], _, Goals),
    comma_list(Start, [First|Others]),
    \+ \+ M:prune((Head :- Start)),
    !.

%   Aleph's modes write a negation as not/1, and a test may look for either.

spelling(Goals, Goals).
spelling(Goals0, Goals) :-
    maplist(as_not, Goals0, Goals),
    Goals \== Goals0.

as_not(Goal0, Goal) :-
    (   Goal0 = (\+ Negated)
    ->  Goal = not(Negated)
    ;   Goal = Goal0
    ).

%!  rejected(+M, +Clause, +Positives, +Negatives, -Rejected) is semidet.
%
%   True when a constraint is violated by the hypothesis Clause, which covers so many examples.

rejected(M, (Head :- Body0), Positives, Negatives, true) :-
    comma_list(Body0, Goals0),
    exclude(==(true), Goals0, Literals),
    length([Head|Literals], Length),
    functor(Head, Name, Arity),
    format(string(Text), '~k .', [(Head :- Body0)]),
    spelling(Goals0, Goals),
    comma_list(Body, Goals),
    supposing(M, Name/Arity, Text,
              ( assertz(M:hypothesis(Head, Body, [Positives, Negatives, Length])),
                constraint(M, clause, Violation),
                call(Violation)
              )),
    !.

%!  violations(+M, +Name, +Arity, +Text, +Most, -Violations) is det.
%
%   Each of up to Most Violations holds the arguments of the target's atoms that a proof of a
%   constraint uses, given the theory Text.

violations(M, Name, Arity, Text, Most, Violations) :-
    functor(Head, Name, Arity),
    with_theory(M, Text, Scratch,
                supposing(M, Name/Arity, "",
                          ( assertz(M:(Head :- nesy_constraints:use(Scratch, Head))),
                            findall(Used, limit(Most, distinct(Used, violation(M, Used))), Violations)
                          ))).

violation(M, Used) :-
    b_setval(nesy_used, []),
    constraint(M, theory, Violation),
    call(Violation),
    b_getval(nesy_used, Atoms),
    include(ground, Atoms, Ground),
    sort(Ground, Used).

:- public use/2.

use(Scratch, Atom) :-
    call(Scratch:Atom),
    Atom =.. [_|Arguments],
    b_getval(nesy_used, Used),
    b_setval(nesy_used, [Arguments|Used]).

%   A snapshot restores the clauses of the present theory, but not its tables.

supposing(M, Name/Arity, Text, Goal) :-
    functor(Head, Name, Arity),
    atomic_list_concat([Name, Arity], /, Indicator),
    findall(Tabled, learned_table(M, Indicator, Tabled), Tables),
    setup_call_cleanup(maplist(M:untable, Tables),
                       snapshot(( define(M, Indicator, Head, Text, _), Goal )),
                       ( forget_closed_inputs, maplist(M:table, Tables) )).

%   A library that is autoloaded in a snapshot stays on record as being read, so table/1 would throw.

forget_closed_inputs :-
    forall(( clause(system:'$load_input'(_, Stream), true, Ref), \+ is_stream(Stream) ), erase(Ref)).
