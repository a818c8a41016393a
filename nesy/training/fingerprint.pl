:- module(nesy_fingerprint,
          [ clauses_behind/3            % +KB, +Goals, -Clauses
          ]).
:- set_module(base(system)).
:- use_module('../prolog/dependencies', [reachable/2]).
:- use_module('../prolog/directives', [declared/3, source/6]).
:- use_module('../prolog/modules', [own_predicate/2]).

/** <module> The part of a program that some examples depend on */

%!  clauses_behind(+KB, +Goals, -Clauses) is det.
%
%   Clauses are the constraints of KB, and the clauses that they or Goals may use. Left out are
%   those of neural and choice predicates, which are nesy's, and parameter/2, which training sets.

clauses_behind(KB, Goals, Clauses) :-
    findall(Constraint, declared(KB, constraint(Constraint), _), Constraints),
    append(Constraints, Goals, Roots),
    findall(Called, ( member(Root, Roots), reachable(KB:Root, Called) ), Reached0),
    sort(Reached0, Reached),
    findall(Predicate, used(KB, Reached, Predicate), Predicates0),
    sort(Predicates0, Predicates),
    findall(Clause,
            ( member(Module:Name/Arity, Predicates),
              functor(Head, Name, Arity),
              \+ ( source(KB, Name, _, Arguments, _, _), length([_|Arguments], Arity) ),
              rule(Module:Head, Clause)
            ),
            Clauses,
            Constraints).

used(KB, Reached, Module:Name/Arity) :-
    (   ( memberchk(unknown, Reached) ; memberchk(built_in(clause/_, _), Reached) )
    ->  own_predicate(KB, Module:Head),
        functor(Head, Name, Arity)
    ;   member(Module:Name/Arity, Reached)
    ),
    Name/Arity \== parameter/2.
