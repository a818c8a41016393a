:- module(nesy_sites,
          [ arithmetic_sites/3,         % +KB, +Error, -Places
            with_site/2,                % +Error, -Raised
            raise_again/1               % +Raised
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
    copy_term_nat(raised(Formal, Goal, [whole]), Raised),
    nb_setval(nesy_raised, Raised),
    fail.

%!  with_site(+Error, -Raised) is det.
%!  raise_again(+Raised) is det.
%
%   Raised keeps the Error that has just been caught, so that its place can be named later.

with_site(Error, Error-Site) :-
    (   nb_current(nesy_raised, raised(Formal, Goal, _))
    ->  Site = raised(Formal, Goal, [whole, part])
    ;   Site = none
    ).

raise_again(Error-Site) :-
    nb_setval(nesy_raised, Site),
    throw(Error).

%!  arithmetic_sites(+KB, +Error, -Places) is det.
%
%   Places has `File:Line` for each of the first few clauses that may have raised Error.

arithmetic_sites(KB, Error, Places) :-
    (   nb_current(nesy_raised, raised(Formal, Goal, Extents)),
        nb_delete(nesy_raised),
        subsumes_term(error(Formal, context(_, _)), Error),
        Error = error(_, context(Culprit, _)),
        built_in(Culprit),
        member(Extent, Extents),
        findall(Place, limit(3, distinct(Place, site(KB, Extent, Goal, Place))), Places),
        Places \== []
    ->  true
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

%   Inference may work out an expression over several labels one part at a time.

site(KB, Extent, Goal, File:Line) :-
    own_predicate(KB, Head),
    \+ predicate_property(Head, number_of_rules(0)),
    clause(Head, Body, Ref),
    sub_term(Part, Body),
    compound(Part),
    (   Extent == part
    ->  Goal = (_ is Expression),
        mapargs(open_operand, Part, Operation),
        subsumes_term(Operation, Expression)
    ;   Goal = (_ is Expression)
    ->  memberchk(Part, [_ is Own, '$value'(_, Own)]),
        subsumes_term(Own, Expression)
    ;   subsumes_term(Part, Goal)
    ),
    clause_property(Ref, file(File)),
    clause_property(Ref, line_count(Line)).

open_operand(Operand, Open) :-
    ( compound(Operand) -> true ; Open = Operand ).
