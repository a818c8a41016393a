:- module(nesy_sites,
          [ arithmetic_sites/3          % +KB, +Error, -Places
          ]).
:- set_module(base(system)).
:- use_module(modules, [own_predicate/2]).

/** <module> Where an arithmetic error arose

The frame of its clause may be gone by then. So the goal is noted, and sought among the clauses.
*/

:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.

prolog:prolog_exception_hook(error(Formal, _), _, Frame, _, _) :-
    prolog_frame_attribute(Frame, predicate_indicator, system:Name/2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    prolog_frame_attribute(Frame, goal, Qualified),
    strip_module(Qualified, _, Goal),
    copy_term_nat(Formal-Goal, Raised),
    nb_setval(nesy_raised, Raised),
    fail.

%!  arithmetic_sites(+KB, +Error, -Places) is det.
%
%   Places has `File:Line` for each of the first few clauses that may have raised Error.

arithmetic_sites(KB, Error, Places) :-
    (   nb_current(nesy_raised, Formal-Goal),
        nb_delete(nesy_raised),
        subsumes_term(error(Formal, context(_, _)), Error),
        Error = error(_, context(Culprit, _)),
        built_in(Culprit)
    ->  findall(Place, limit(3, distinct(Place, site(KB, Goal, Place))), Places)
    ;   Places = []
    ).

%   A type error names the predicate, and a division by zero the function.

built_in(Culprit) :-
    (   subsumes_term(system:_, Culprit)
    ->  true
    ;   ground(Culprit),
        Culprit = Name/Arity,
        current_arithmetic_function(Function),
        functor(Function, Name, Arity)
    ->  true
    ).

site(KB, Goal, File:Line) :-
    own_predicate(KB, Head),
    \+ predicate_property(Head, number_of_rules(0)),
    clause(Head, Body, Ref),
    sub_term(Part, Body),
    compound(Part),
    (   Goal = (_ is Expression)
    ->  memberchk(Part, [_ is Own, '$value'(_, Own)]),
        subsumes_term(Own, Expression)
    ;   subsumes_term(Part, Goal)
    ),
    clause_property(Ref, file(File)),
    clause_property(Ref, line_count(Line)).
