:- module(nesy_queries,
          [ expand_query_goal/4,        % +KB, +Text, +Goal0, -Goal
            with_source_asserts/3       % +KB, +Goal0, -Goal
          ]).
:- set_module(base(system)).
:- use_module(directives, [problog/1]).
:- autoload(clauses, [assert_source/3]).

/** <module> The goal that a query stands for */

%!  expand_query_goal(+KB, +Text, +Goal0, -Goal) is det.
%
%   Goal is what the top level makes of Goal0, which was read from Text. Expanding costs more than
%   a small query, so it is left out where it can only be an optimisation.

expand_query_goal(KB, Text, Goal0, Goal) :-
    with_source_asserts(KB, Goal0, Goal1),
    (   (   '$c_current_predicate'(_, KB:goal_expansion(_, _))
        ;   sub_atom(Text, _, _, _, '.'),
            sub_term(Part, Goal1),
            compound(Part),
            compound_name_arity(Part, '.', 2)   % a dict's field or function
        )
    ->  expand_goal(Goal1, Goal)
    ;   Goal = Goal1
    ).

%!  with_source_asserts(+KB, +Goal0, -Goal) is det.
%
%   Goal is the query Goal0, in which asserting a directive, a grammar rule or a rule with a guard
%   does what it says. Prolog would add a fact of :-/1 or -->/2, which nothing reads.

with_source_asserts(KB, Goal0, Goal) :-
    (   compound(Goal0),
        source_assert(Goal0, KB, Goal1)
    ->  Goal = Goal1
    ;   Goal = Goal0
    ).

source_assert((A0, B0), KB, (A, B)) :-
    with_source_asserts(KB, A0, A),
    with_source_asserts(KB, B0, B).
source_assert((A0 ; B0), KB, (A ; B)) :-
    source_assert((A0, B0), KB, (A, B)).
source_assert((A0 -> B0), KB, (A -> B)) :-
    source_assert((A0, B0), KB, (A, B)).
source_assert(forall(A0, B0), KB, forall(A, B)) :-
    source_assert((A0, B0), KB, (A, B)).
source_assert((:- Directive), KB, nesy_queries:assert_any(assertz, KB, (:- Directive))).
source_assert(initialization(Goal), _, Goal).
source_assert(assert(Term), KB, nesy_queries:assert_any(assertz, KB, Term)).
source_assert(assertz(Term), KB, nesy_queries:assert_any(assertz, KB, Term)).
source_assert(asserta(Term), KB, nesy_queries:assert_any(asserta, KB, Term)).

:- public assert_any/3.

assert_any(Assert, KB, Term) :-
    (   nonvar(Term),
        ( Term = (:- _) ; Term = (?- _) ; Term = (_ --> _) ; Term = (_ => _)
        ; problog(KB), \+ \+ ( Term = (Head :- _) -> annotation(Head) ; annotation(Term) )
        )
    ->  assert_source(Assert, KB, Term)
    ;   call(Assert, KB:Term)
    ).

annotation(Head) :-
    nonvar(Head),
    memberchk(Head, [::(_, _), (_ ; _), <-(_, _), \+ _]).
