:- module(nesy_dependencies,
          [ depends/1,                  % +Goal
            definition/2,               % +Goal, -Definition
            reachable/2,                % +Goal, -Called
            called/2,                   % +Goal, -Called
            callee/2,                   % +Indicator, -Called
            inner_goal/2,               % +Goal, -Inner
            body_of/2,                  % +Definition, -Body
            rule_parts/3,               % +Rule, -Head, -Body
            qualified/4,                % +Spec, +Module, +Goal0, -Goal
            moded/1,                    % +Head
            clause_part/3,              % +KB, -Body, -Part
            file_name/3,                % +KB, +Suffixes, -Name
            extended/3                  % +Closure, +Arguments, -Goal
          ]).
:- set_module(base(system)).
:- use_module(directives, [recursive/3]).
:- use_module(modules, [own_predicate/2, owner/2]).

/** <module> What a goal may call, by reading the program

Goals here are module-qualified. The tables are dropped whenever the knowledge base changes.
*/

:- table reaches/2, needs_slot/1.

%!  depends(+Goal) is semidet.
%
%   True when Goal may consult a slot. A goal that is unknown until run time may.

depends(Goal) :-
    called(Goal, Called),
    needs_slot(Called),
    !.

needs_slot(unknown).
needs_slot(source(_)).
needs_slot(Indicator) :-                % grounding derives each call once, as ProbLog does
    recursive(_, Indicator, _).
needs_slot(Module:Indicator) :-
    callee(Module:Indicator, Called),
    needs_slot(Called).

%!  reachable(+Goal, -Called) is nondet.
%
%   True when Goal may call Called: `Module:Name/Arity` for a predicate of the knowledge base,
%   `source(Name)`, `built_in(Name/Arity, Module)` or `unknown`. It may succeed twice for one.

reachable(Goal, Called) :-
    called(Goal, First),
    reaches(First, Called).

reaches(Called, Called).
reaches(First, Called) :-
    reaches(First, Caller),
    callee(Caller, Called).

callee(Module:Name/Arity, Called) :-
    functor(Head, Name, Arity),
    (   body_of(Module:Head, Body)
    ;   moded(Module:Head),             % a lattice calls a predicate too
        clause(Module:'$table_update'(Head, _, _, _), Body)
    ),
    called(Module:Body, Called).

%!  body_of(+Definition, -Body) is nondet.
%
%   Body is that of a clause of Definition. Predicates with only facts are not searched.

body_of(Definition, Body) :-
    \+ predicate_property(Definition, number_of_rules(0)),
    (   predicate_property(Definition, ssu)
    ->  rule(Definition, Rule),
        rule_parts(Rule, _, Body)
    ;   clause(Definition, Body)
    ).

%!  rule_parts(+Rule, -Head, -Body) is det.
%
%   Once a goal matches Head, the `=>` Rule does what Body does.

rule_parts((Left => Right), Head, Body) :-
    (   Left = (Own, Guard)
    ->  Body = (Guard, !, Right)
    ;   Own = Left,
        Body = (!, Right)
    ),
    Head = Own.

%!  moded(+Head) is semidet.
%
%   True when the predicate of the qualified Head aggregates the answers in its table.

moded(Module:Goal) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    current_predicate(Module:'$table_mode'/3),
    Module:'$table_mode'(Head, Variant, _),
    Variant \=@= Head.

%!  definition(+Goal, -Definition) is semidet.
%
%   True when a knowledge base defines Goal, and Definition is Goal in the module that does.

definition(Qualified, Module:Goal) :-
    strip_module(Qualified, Context, Goal),
    callable(Goal),
    predicate_property(Context:Goal, implementation_module(Module)),
    owner(Module, _),
    predicate_property(Module:Goal, defined).

%!  called(+Goal, -Called) is nondet.
%
%   As reachable/2, for what Goal calls directly.

called(Qualified, Called) :-
    strip_module(Qualified, Module, Goal),
    (   ( var(Goal) ; Goal = _:_ ; subsumes_term(apply(_, _), Goal) )
    ->  Called = unknown
    ;   Module:Goal = nesy_worlds:observe(Name, _, _, _)
    ->  Called = source(Name)
    ;   Goal = '$value'(Value, Expression)      % ProbLog's is/2
    ->  called(Module:(Value is Expression), Called)
    ;   definition(Module:Goal, Home:_)
    ->  functor(Goal, Name, Arity, _),
        Called = Home:Name/Arity
    ;   callable(Goal),
        (   functor(Goal, Name, Arity, _),
            predicate_property(Module:Goal, implementation_module(Home)),
            \+ owner(Home, _),
            Called = built_in(Name/Arity, Home)
        ;   evaluated(Goal, Function),
            Called = built_in(Function, system)
        ;   inner_goal(Module:Goal, Inner),
            called(Module:Inner, Called)
        )
    ).

%   The arithmetic functions whose value is not fixed by their arguments.

evaluated(Goal, Name/Arity) :-
    compound(Goal),
    compound_name_arity(Goal, Operator, 2),
    memberchk(Operator, [is, <, >, =<, >=, =:=, =\=]),
    sub_term(Part, Goal),
    callable(Part),
    functor(Part, Name, Arity, _),
    memberchk(Name/Arity, [random/1, random_float/0, cputime/0, realtime/0]).

%!  inner_goal(+Goal, -Inner) is nondet.
%
%   True when the built-in Goal calls Inner.

inner_goal(_:Lambda, Inner) :-
    compound(Lambda),
    compound_name_arguments(Lambda, >>, [Parameters0, Body|Arguments]),
    !,
    (   subsumes_term(_/_, Parameters0)
    ->  Parameters0 = _/Parameters
    ;   Parameters = Parameters0
    ),
    (   is_list(Parameters),
        same_length(Parameters, Taken),
        append(Taken, Rest, Arguments)
    ->  extended(Body, Rest, Inner)
    ;   Inner = Body
    ).
inner_goal(Module:Goal, Inner) :-
    predicate_property(Module:Goal, meta_predicate(Spec)),
    arg(At, Spec, Kind),
    arg(At, Goal, Argument),
    argument_goal(Kind, Argument, Inner).

argument_goal(Extra, Closure, Goal) :-
    integer(Extra),
    length(Arguments, Extra),
    extended(Closure, Arguments, Goal).
argument_goal(^, Quantified, Goal) :-
    (   subsumes_term(_^_, Quantified)
    ->  Quantified = _^Inner,
        argument_goal(^, Inner, Goal)
    ;   Goal = Quantified
    ).
argument_goal(//, Body, Goal) :-
    (   var(Body)
    ->  true
    ;   catch(dcg_translate_rule((start --> Body), (_ :- Goal)), error(_, _), true)
    ).

%!  extended(+Closure, +Arguments, -Goal) is det.
%
%   Goal is what call/N makes of Closure and Arguments; unbound if Closure is.

extended(Closure, Arguments, Goal) :-
    (   Arguments == []
    ->  Goal = Closure
    ;   \+ callable(Closure)
    ->  true
    ;   Closure = Module:Inner
    ->  Goal = Module:Extended,
        extended(Inner, Arguments, Extended)
    ;   Closure =.. Parts0,
        append(Parts0, Arguments, Parts),
        Goal =.. Parts
    ).

%!  qualified(+Spec, +Module, +Goal0, -Goal) is det.
%
%   Goal is Goal0 as a meta-predicate with this Spec, or `none`, gets it from Module.

qualified(none, _, Goal, Goal) :-
    !.
qualified(Spec, Module, Goal0, Goal) :-
    Spec =.. [_|Kinds],
    Goal0 =.. [Name|Arguments0],
    maplist(qualified_argument(Module), Kinds, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

qualified_argument(Module, Kind, Argument, Qualified) :-
    (   ( integer(Kind) ; memberchk(Kind, [:, ^, //]) )
    ->  strip_module(Module:Argument, Innermost, Plain),
        Qualified = Innermost:Plain
    ;   Qualified = Argument
    ).

%!  clause_part(+KB, -Body, -Part) is nondet.
%
%   Part is a subterm of a clause of KB whose body is Body.

clause_part(KB, Body, Part) :-
    own_predicate(KB, Head),
    clause(Head, Body),
    sub_term(Part, Head-Body).

%!  file_name(+KB, +Suffixes, -Name) is nondet.
%
%   True when a clause of KB mentions the atom Name, which ends in one of Suffixes in any case.

file_name(KB, Suffixes, Name) :-
    clause_part(KB, _, Name),
    atom(Name),
    file_name_extension(_, Extension, Name),
    Extension \== '',
    downcase_atom(Extension, Lower),
    atom_concat('.', Lower, Suffix),
    memberchk(Suffix, Suffixes).
