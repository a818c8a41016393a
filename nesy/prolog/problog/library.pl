:- module(nesy_problog_library, []).
:- set_module(base(nesy_language)).
:- use_module(deferred, []).
:- use_module(translation, []).

/** <module> What a program with ProbLog's meaning inherits

These are ProbLog's operators, its built-in predicates, and those of its libraries that SWI-Prolog
lacks. A program's own definition takes the place of any of them. The module counts as a part of
each program, so inference follows its clauses. A helper's name starts with `$`.
*/

:- system:op(950, xfx, nesy_problog_library:(::)).
:- system:op(1200, xfx, nesy_problog_library:(<-)).
:- system:op(900, fy, nesy_problog_library:not).
:- system:op(700, xfx, nesy_problog_library:(~)).
:- system:op(500, yfx, nesy_problog_library:[#, ><]).

:- forall(member(Spec, [ all(?, 0, -), all_or_none(?, 0, -), possible(0), '$clause'(:, ?, ?), cut(:),
                         cut(:, ?), cut(:, +, ?), on_fail(0, 0), foldl_noinit(3, +, -), convlist(2, ?, ?),
                         scanl(3, ?, ?, ?), scanl(4, ?, ?, ?, ?), scanl(5, ?, ?, ?, ?, ?),
                         scanl(6, ?, ?, ?, ?, ?, ?), aggregate(2, ?, ?, 0, ?)
                       ]),
          system:meta_predicate(nesy_problog_library:Spec)).

%   Arithmetic on what is known only at run time

'$is'(Value, Given) :-
    (   compound(Given)
    ->  nesy_goals:prolog_expression(Given, Expression),
        '$value'(Value, Expression)
    ;   '$value'(Value, Given)
    ).

'$value'(Value, Expression) :-
    Exact is Expression,
    (   float(Exact)
    ->  nesy_goals:rounded(Exact, Value)
    ;   Value = Exact
    ).

'$integers'([]).
'$integers'([Number|Numbers]) :-
    integer(Number),
    '$integers'(Numbers).

%   Built-in predicates

all(Template, Goal, List) :-
    all_or_none(Template, Goal, List),
    List \== [].

all_or_none(Template, Goal, List) :-
    nesy_deferred:possible_instances(Goal, Instances),
    findall(Template, ( member(Goal, Instances), \+ \+ Goal ), List).

possible(Goal) :-
    nesy_deferred:possible_instances(Goal, Instances),
    member(Goal, Instances).

'$clause'(Head, Body, Weight) :-
    nesy_deferred:weighted_clause(Head, Body, Weight).

sample_uniform1(Key, Values, Value) :-
    select_uniform(sample_uniform1(Key), Values, Value, _).

'$numbered'(Term, Start, Numbered) :-
    copy_term(Term, Copy),
    numbervars(Copy, Start, _, [functor_name('$Var')]),
    Numbered = Copy.

varnumbers(Numbered, Term) :-
    mapsubterms('$usual_variable', Numbered, Usual),
    varnumbers(Usual, 0, Term).

'$usual_variable'('$Var'(Number), '$VAR'(Number)).

simple(Term) :-
    \+ compound(Term).
primitive(Term) :-
    atomic(Term).
dbreference(_) :-
    fail.
db_reference(_) :-
    fail.
subsumes_chk(General, Specific) :-
    subsumes_term(General, Specific).
nocache(_, _).
cmd_args([]).

unknown(Action) :-
    must_be(oneof([fail, error]), Action),
    nesy_modules:running(KB),
    retractall(nesy_directives:unknown_fails(KB)),
    forall(Action == fail, assertz(nesy_directives:unknown_fails(KB))),
    nesy_settings:note_declaration(KB, unknown(Action)).

:- system:multifile(user:exception/3).

user:exception(undefined_predicate, Module:Name/Arity, retry) :-
    nesy_directives:unknown_fails(KB),
    nesy_modules:owner(Module, KB),
    \+ '$find_library'(Module, Name, Arity, _, _),
    system:dynamic(Module:Name/Arity).

'$write'([First|Others]) :-
    write(First),
    forall(member(Other, Others), ( write(' '), write(Other) )).

%   library(lists)

select_uniform(Id, Values, Value, Rest) :-
    findall(1, member(_, Values), Weights),
    select_weighted(Id, Weights, Values, Value, Rest).

select_weighted(Id, Pairs, Value, Rest) :-
    unzip(Pairs, Weights, Values),
    select_weighted(Id, Weights, Values, Value, Rest).

select_weighted(Id, Weights, Values, Value, Rest) :-
    sum_list(Weights, Total),
    Total > 0,
    '$select'(Weights, Values, selected(Id, Weights, Values), Value, Rest).

%   Each value in turn is taken with its share of the weight that is left.

'$select'([_], [Value], _, Value, []).
'$select'([Weight, Next|Weights], [First|Values], selected(Id, All, Given), Value, Rest) :-
    sum_list([Weight, Next|Weights], Left),
    ( Left > 0 -> Share is Weight / Left ; Share = 0 ),
    length(Values, Later),
    length(Given, Count),
    Position is Count - Later,
    Written = (Share::selected(Id, All, Given, Position)),
    nesy_weights:weights([Share], Written, Chances),
    (   nesy_worlds:observe(::, [Chances, Written, 1], labels(true, false), true),
        Value = First,
        Rest = Values
    ;   nesy_worlds:observe(::, [Chances, Written, 1], labels(true, false), false),
        Rest = [First|Others],
        '$select'([Next|Weights], Values, selected(Id, All, Given), Value, Others)
    ).

unzip([], [], []).
unzip([(Left, Right)|Pairs], [Left|Lefts], [Right|Rights]) :-
    unzip(Pairs, Lefts, Rights).

zip(Lefts, Rights, Pairs) :-
    unzip(Pairs, Lefts, Rights).

make_list(Length, Element, List) :-
    length(List, Length),
    maplist(=(Element), List).

sub_list(List, Before, Length, After, Part) :-
    append(Front, Rest, List),
    length(Front, Before),
    append(Part, Back, Rest),
    length(Part, Length),
    length(Back, After).

enum_groups(Groups, Values, Group, Members) :-
    zip(Groups, Values, Pairs),
    enum_groups(Pairs, Group, Members).

enum_groups(Pairs, Group, Members) :-
    setof(Key, Value^member((Key, Value), Pairs), Keys),
    member(Group, Keys),
    findall(Member, member((Group, Member), Pairs), Members).

%   library(apply)

convlist(_, [], []).
convlist(Convert, [Item|Items], Converted0) :-
    (   call(Convert, Item, Own),
        Converted0 = [Own|Converted]
    ;   \+ call(Convert, Item, _),
        Converted0 = Converted
    ),
    convlist(Convert, Items, Converted).

scanl(Step, A, Start, Values) :-
    apply:scanl(Step, A, Start, [_|Values]).
scanl(Step, A, B, Start, Values) :-
    apply:scanl(Step, A, B, Start, [_|Values]).
scanl(Step, A, B, C, Start, Values) :-
    apply:scanl(Step, A, B, C, Start, [_|Values]).
scanl(Step, A, B, C, D, Start, Values) :-
    apply:scanl(Step, A, B, C, D, Start, [_|Values]).

foldl_noinit(_, [], []).
foldl_noinit(Step, [First|Others], Result) :-
    foldl(Step, Others, First, Result).

%   library(cut), and library(control), whose cut/2 is given the indexes

cut(Goal) :-
    cut(Goal, _).

cut(Module:Goal, Index) :-
    (   is_list(Index)
    ->  cut(Module:Goal, Index, _)
    ;   Goal =.. [Name|Arguments],
        Rule =.. [Name, Each|Arguments],
        findall(Each, '$clause'(Module:Rule, _, _), Found),
        sort(Found, Indexes),
        cut(Module:Goal, Indexes, Index)
    ).

cut(Module:Goal, [First|Later], Index) :-
    Goal =.. [Name|Arguments],
    Rule =.. [Name, First|Arguments],
    (   Module:Rule,
        Index = First
    ;   \+ Module:Rule,
        cut(Module:Goal, Later, Index)
    ).

on_fail(Goal, Otherwise) :-
    (   Goal
    ;   \+ Goal,
        Otherwise
    ).

%   library(aggregate)

aggregate(Function, Value, Group, Goal, (Group, Result)) :-
    nesy_deferred:possible_instances(Goal, Instances),
    setof(Group, Goal^member(Goal, Instances), Groups),
    member(Group, Groups),
    findall(Value, ( member(Goal, Instances), \+ \+ Goal ), Values),
    Values \== [],
    call(Function, Values, Result).

sum(Values, Sum) :-
    sum_list(Values, Exact),
    '$value'(Sum, Exact).
avg(Values, Mean) :-
    sum_list(Values, Sum),
    length(Values, Count),
    '$value'(Mean, float(Sum / Count)).
min(Values, Least) :-
    min_list(Values, Least).
max(Values, Greatest) :-
    max_list(Values, Greatest).

term_expansion(Term, Terms) :-
    '$current_source_module'(Module),
    nesy_translation:translated(Module, Term, Terms).

:- forall(member(Module, [nesy_problog_library, nesy_goals]), assertz(nesy_modules:owner(Module, nesy_shared))).
