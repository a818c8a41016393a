:- module(nesy_flow,
          [ shows_percepts/4            % +KB, +Goals, +Facts, -Done
          ]).
:- set_module(base(system)).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module('../prolog/dependencies', [definition/2, extended/3, inner_goal/2, rule_parts/3]).
:- use_module('../prolog/effects', [effect/3]).

/** <module> Whether a goal's percepts may reach a Python function

Terms that may share a part fall into one *class*, as in Steensgaard's analysis of pointers. A class
is a variable, so unifying two joins them. Each argument of each predicate has one, and so do the
percepts and the inputs of all functions. The state is an assoc from each predicate to its classes.
*/

%!  shows_percepts(+KB, +Goals, +Facts, -Done) is semidet.
%
%   True when a hole of Goals, or of the Facts that hold for them, may be an input of a function.

shows_percepts(KB, Goals0, Facts0, true) :-
    mapsubterms(hole(Percepts), Goals0-Facts0, Goals-Facts),
    Context = context(KB, Facts, Percepts, Shown),
    empty_assoc(Classes),
    foldl(walk(Context, KB), Goals, Classes, _),
    Percepts == Shown.

hole(Percepts, '$hole'(_), Percepts).

walk(Context, Module0, Goal0) -->
    { strip_module(Module0:Goal0, Module, Goal),
      Context = context(_, Facts, Percepts, Shown)
    },
    (   { var(Goal) ; Goal = _:_ }
    ->  { Percepts = Shown }
    ;   { Module:Goal = nesy_python:function(_, Inputs, _) }
    ->  { join(Inputs, Shown) }
    ;   { \+ callable(Goal) ; Module:Goal = nesy_worlds:observe(_, _, _, _) }
    ->  []
    ;   { definition(Module:Goal, Home:_) }
    ->  predicate(Context, Home, Goal)
    ;   { member(Fact, Facts), parts(Fact, Head, _), same_functor(Head, Goal) }
    ->  predicate(Context, Module, Goal)
    ;   { acts_as(Goal, Goals) }
    ->  foldl(walk(Context, Module), Goals)
    ;   { effect(Module:Goal, state, _) }
    ->  { Percepts = Shown }
    ;   { findall(Goal-Inner, inner_goal(Module:Goal, Inner), Pairs),
          pairs_values(Pairs, Inners),
          join(Goal-Pairs, _)
        },
        foldl(walk(Context, Module), Inners)
    ).

predicate(Context, Home, Goal, Classes0, Classes) :-
    Goal =.. [Name|Arguments],
    same_length(Arguments, Own),
    length(Own, Arity),
    (   get_assoc(Home:Name/Arity, Classes0, Own)
    ->  Classes = Classes0
    ;   put_assoc(Home:Name/Arity, Classes0, Own, Classes1),
        functor(Head, Name, Arity),
        findall(Rule, ( rule(Home:Head, Rule), \+ ( ground(Rule), parts(Rule, _, true) ) ), Rules),
        arg(2, Context, Facts),
        append(Facts, Rules, All),
        foldl(clause_of(Context, Home:Head, Own), All, Classes1, Classes)
    ),
    maplist(join, Arguments, Own).

clause_of(Context, Home:Called, Own, Rule) -->
    (   { parts(Rule, Head, Body), same_functor(Head, Called) }
    ->  { Head =.. [_|Arguments], maplist(join, Arguments, Own) },
        walk(Context, Home, Body)
    ;   []
    ).

parts(Rule, Head, Body) :-
    (   Rule = (Head :- Body)
    ->  true
    ;   Rule = (_ => _)
    ->  rule_parts(Rule, Head, Body)
    ;   Head-Body = Rule-true
    ).

join(Term, Class) :-
    term_variables(Term, Variables),
    maplist(=(Class), Variables).

%   These built-ins keep their arguments apart. Any other may pass parts of each to the rest.

acts_as(Goal, Goals) :-
    Goal =.. [Name|Arguments],
    memberchk(Name, [',', ;, ->, *->, \+, not, once, ignore, forall]),
    Goals = Arguments.
acts_as(Goal, []) :-
    functor(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=, ==, \==, \=, @<, @>, @=<, @>=, length, same_length]).
acts_as(Goal, [Called]) :-
    Goal =.. [Name, Closure|Arguments],
    memberchk(Name, [call, maplist]),
    extended(Closure, Arguments, Called).
acts_as(Goal, [Called, Start = End]) :-
    Goal =.. [foldl, Closure|Arguments],
    append(_, [Start, End], Arguments),
    extended(Closure, Arguments, Called).
acts_as(Goal, [Called, List = Kept]) :-
    memberchk(Goal, [include(Closure, List, Kept), exclude(Closure, List, Kept)]),
    extended(Closure, [List], Called).
acts_as(Goal, [Body|Bindings]) :-
    Goal =.. [>>, Parameters, Body|Arguments],
    is_list(Parameters),
    maplist(equal, Parameters, Arguments, Bindings).
acts_as(Goal, [Inner, Template = Result]) :-
    Goal =.. [Name, Template, Inner, Result],
    memberchk(Name, [findall, bagof, setof, aggregate_all]).
acts_as(_^Goal, [Goal]).
acts_as(Goal, [Index = 0, List = Element]) :-
    memberchk(Goal, [nth0(Index, List, Element), nth1(Index, List, Element)]).
acts_as(phrase(Body, List), [phrase(Body, List, [])]).
acts_as(phrase(Body, List, Rest), [S0-S = List-Rest, Goal]) :-
    callable(Body),
    dcg_translate_rule((start --> Body), (start(S0, S) :- Goal)).

equal(A, B, A = B).
