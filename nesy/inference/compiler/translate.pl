:- module(nesy_translate,
          [ goal_code/4,                % +Goal, ?Children0, ?Children, -Code
            predicate_code/2,           % +Definition, -Clauses
            has_cut/1,                  % +Body
            conjuncts/2                 % +Body, -Goals
          ]).
:- set_module(base(system)).
:- use_module('../../prolog/dependencies', [definition/2, depends/1]).
:- use_module('../../prolog/directives', [source/6]).
:- use_module('../../prolog/modules', [owner/2]).
:- use_module('../../prolog/worlds', [moded/1]).

/** <module> From the user's clauses to code that lists their derivations

The code runs in nesy_graph. It backtracks over labels, and conses the leaves and subgoal answers
that it uses onto a list of *children*. Backtracking over labels would be wrong before a cut or
under a condition, negation or findall, so any such goal stays *opaque*: it is run world by world.
*/

%!  goal_code(+Goal, ?Children0, ?Children, -Code) is det.

goal_code(Qualified, Children0, Children, Code) :-
    strip_module(Qualified, Module, Goal),
    must_be(callable, Goal),
    (   body(Goal, Module, free, _, Children0, Children, Code0)
    ->  Code = Code0
    ;   Code = subgoal(opaque(Qualified), Children0, Children)
    ).

%!  predicate_code(+Definition, -Clauses) is semidet.
%
%   Clauses define derivation/5 for the predicate. False if the predicate must stay opaque.

predicate_code(Module:Head, Clauses) :-
    findall(Head-Body, clause(Module:Head, Body), Pairs),
    clauses(Pairs, Module, 0, Clauses).

%   A clause that commits after consulting a slot is a conditional whose else branch is the later
%   clauses. Those form the next Part of the predicate.

clauses([], _, _, []).
clauses([Head-Body|Pairs], Module, Part, [(derivation(Head, Module, Part, C0, C) :- Code)|Clauses]) :-
    body(Body, Module, free, _, C0, C, Code),
    !,
    clauses(Pairs, Module, Part, Clauses).
clauses([Head-Body|Pairs], Module, Part, [Then, Else|Clauses]) :-
    conjuncts(Body, Goals),
    once(( append(Before, [Cut|After], Goals), Cut == ! )),
    comma_list(Guard, [true|Before]),
    comma_list(Rest, [true|After]),
    \+ has_cut(Guard),
    body(Rest, Module, slots, _, C1, C, Code),
    Then = (derivation(Head, Module, Part, C0, C) :- decide(Module:Guard, then, C0, C1), Code),
    functor(Head, Name, Arity),
    functor(Call, Name, Arity),
    Next is Part + 1,
    Else = (derivation(Call, Module, Part, D0, D) :-
               passes_over(Call, Head, Module:Guard, D0, D1),
               derivation(Call, Module, Next, D1, D)),
    clauses(Pairs, Module, Next, Clauses).

%!  body(+Goal, +Module, +Seen0, -Seen, ?Children0, ?Children, -Code) is semidet.
%
%   Seen is `free` until a goal may have consulted a slot, and `slots` from then on, when a cut
%   can no longer be translated.

body(Goal, Module, _, slots, C0, C, late(Module:Goal, C0, C)) :-
    var(Goal),
    !.
body(Module:Goal, _, Seen0, Seen, C0, C, Code) :-
    atom(Module),
    !,
    body(Goal, Module, Seen0, Seen, C0, C, Code).
body(!, _, Seen, Seen, C, C, !) :-
    !,
    Seen == free.
body((A, B), Module, Seen0, Seen, C0, C, (CodeA, CodeB)) :-
    !,
    body(A, Module, Seen0, Seen1, C0, C1, CodeA),
    body(B, Module, Seen1, Seen, C1, C, CodeB).
body((If -> Then), Module, Seen0, Seen, C0, C, Code) :-
    !,
    body((If -> Then ; fail), Module, Seen0, Seen, C0, C, Code).
body((Left ; Else), Module, Seen0, Seen, C0, C, Code) :-
    subsumes_term((_ -> _), Left),
    !,
    Left = (If -> Then),
    (   consults(Module:If)
    ->  Code = (decide(Module:If, Branch, C0, C1), (Branch == then -> CodeA ; CodeB)),
        branches(Then, Else, Module, slots, Seen, C1, C, CodeA, CodeB)
    ;   plain(If, Module, C0, Test),
        Code = (Test -> CodeA ; CodeB),
        branches(Then, Else, Module, Seen0, Seen, C0, C, CodeA, CodeB)
    ).
body((A ; B), Module, Seen0, Seen, C0, C, (CodeA ; CodeB)) :-
    \+ subsumes_term((_ *-> _), A),
    !,
    branches(A, B, Module, Seen0, Seen, C0, C, CodeA, CodeB).
body(Goal, Module, Seen0, Seen, C0, C, Code) :-
    \+ has_cut(Goal),
    (   consults(Module:Goal)
    ->  Seen = slots,
        dependent(Goal, Module, C0, C, Code)
    ;   Seen = Seen0,
        C = C0,
        plain(Goal, Module, C0, Code)
    ).

branches(A, B, Module, Seen0, Seen, C0, C, (CodeA, C = CA), (CodeB, C = CB)) :-
    body(A, Module, Seen0, SeenA, C0, CA, CodeA),
    body(B, Module, Seen0, SeenB, C0, CB, CodeB),
    (   SeenA == free
    ->  Seen = SeenB
    ;   Seen = slots
    ).

%   Inside library(apply), the recursion is assumed to reach the user's closure.

consults(apply:Goal) :-
    recursion(apply:Goal, apply:_),
    !.
consults(Goal) :-
    depends(Goal).

dependent(observe(Name, Inputs, Labels, Label), nesy_worlds, C0, C, Code) :-
    !,
    Code = label([Name|Inputs], Labels, Label, C0, C).
dependent(Goal, Module, C0, C, late(Module:Closure, Arguments, C0, C)) :-
    compound(Goal),
    compound_name_arguments(Goal, call, [Closure|Arguments]),
    !.
dependent(phrase(Body, List), Module, C0, C, Code) :-
    !,
    dependent(phrase(Body, List, []), Module, C0, C, Code).
dependent(phrase(Body, List, Rest), Module, C0, C, late(Module:Goal, C0, C)) :-
    nonvar(Body),
    dcg_translate_rule((start --> Body), (start(List, Rest) :- Goal)),
    !.
dependent(Goal, Module, C0, C, Code) :-
    recursion(Module:Goal, Home:Qualified),
    !,
    (   declared_source(Home:Goal, Body)
    ->  body(Body, Home, free, _, C0, C, Code)
    ;   Code = subgoal(Home:Qualified, C0, C)
    ).
dependent(Goal, Module, C0, C, subgoal(opaque(Module:Goal), C0, C)).

%   A neural or choice predicate has one clause, whose head takes any arguments.

declared_source(Home:Goal, Body) :-
    owner(Home, KB),
    functor(Goal, Name, Arity),
    source(KB, Name, _, Arguments, _, _),
    length([_|Arguments], Arity),
    once(clause(Home:Goal, Body)).

%   True when Goal is defined by clauses that can be followed: the user's, or maplist and its kin.

recursion(Module:Goal, Home:Qualified) :-
    (   definition(Module:Goal, Home:_)
    ->  \+ predicate_property(Home:Goal, ssu),
        \+ moded(Home:Goal)
    ;   predicate_property(Module:Goal, defined),
        predicate_property(Module:Goal, implementation_module(apply)),
        Home = apply
    ),
    (   Module \== Home,
        predicate_property(Home:Goal, meta_predicate(Spec))
    ->  Spec =.. [_|Kinds],
        Goal =.. [Name|Arguments0],
        maplist(qualify(Module), Kinds, Arguments0, Arguments),
        Qualified =.. [Name|Arguments]
    ;   Qualified = Goal
    ).

qualify(Module, Kind, Argument, Qualified) :-
    (   ( integer(Kind) ; memberchk(Kind, [:, ^, //]) )
    ->  Qualified = Module:Argument
    ;   Qualified = Argument
    ).

%   An arithmetic error is a derivation too: it makes the goal false in those worlds.

plain(Goal, _, _, Goal) :-
    harmless(Goal),
    !.
plain(Goal, nesy_worlds, _, nesy_worlds:Goal) :-
    !.
plain(Goal, Module, Children, catch(Module:Goal, error(evaluation_error(_), _), raised(Children))).

harmless(true).
harmless(fail).
harmless(_ = _).
harmless(_ \= _).
harmless(_ == _).
harmless(_ \== _).
harmless(Test) :-
    memberchk(Test, [integer(_), number(_), atom(_), atomic(_), var(_), nonvar(_)]).
harmless(_ is Expression) :-
    total(Expression).
harmless(Comparison) :-
    compound(Comparison),
    compound_name_arguments(Comparison, Name, [Left, Right]),
    memberchk(Name, [<, >, =<, >=, =:=, =\=]),
    total(Left),
    total(Right).

total(Expression) :-
    (   compound(Expression)
    ->  compound_name_arguments(Expression, Name, Arguments),
        (   memberchk(Name, [+, -, *, abs, min, max])
        ->  true
        ;   memberchk(Name, [/, //, mod, div, rem]),
            Arguments = [_, Divisor],
            number(Divisor),
            Divisor =\= 0
        ),
        maplist(total, Arguments)
    ;   ( var(Expression) ; number(Expression) )
    ->  true
    ).

%!  has_cut(+Body) is semidet.
%
%   True when Body holds a cut that commits to its clause.

has_cut(Body) :-
    nonvar(Body),
    (   Body == !
    ->  true
    ;   memberchk(Body, [(A, B), (A ; B), (_ -> B), (_ *-> B), _:B]),
        ( has_cut(A) ; has_cut(B) )
    ->  true
    ).

%!  conjuncts(+Body, -Goals) is det.

conjuncts(Body, Goals) :-
    phrase(conjuncts(Body), Goals).

conjuncts(Body) -->
    (   { subsumes_term((_, _), Body) }
    ->  { Body = (A, B) },
        conjuncts(A),
        conjuncts(B)
    ;   [Body]
    ).
