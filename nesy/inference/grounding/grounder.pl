:- module(nesy_grounder,
          [ ground_goal/4,              % +Wanted, +Goal, ?Template, -Answers
            enumerate_goal/4            % +Wanted, +Goal, ?Template, -Answers
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/dependencies', [depends/1, extended/3, qualified/4, rule_parts/3]).
:- use_module('../../prolog/directives', [recursive/3]).
:- use_module('../../prolog/worlds', [use_world/1]).
:- use_module(formula, [keep/2, remembered/3, slot_variable/3]).
:- use_module(guards, [either/2, refute_guard/1, require_guard/1]).
:- use_module(flats, [flat/4, integer_range/3]).
:- use_module(functions, [mapped/3]).
:- use_module(values, [concrete/1, expose/1, free_variables/2, stands_for/2, widen/1]).
:- use_module(arithmetic, [compare_numbers/3, comparison/2, evaluate/2]).
:- use_module(answers, [collect/4, concrete_answers/2, guarded_list/2, merged/3, resume/2,
                        settled/3, unsupported/1]).
:- autoload(applying, [apply_function/3]).
:- use_module(cuts, [close_scope/1, cut/1, open_scope/1, reaches_cut/2, uncut/1]).
:- use_module(tabling, [call_answers/7]).
:- use_module(native, [arithmetic/1, by_worlds/3, impatiently/2, in_each_world/3, natively/1,
                       patience/2]).
:- use_module(callers, [at_end/2, branched/1, enter/3, in_place/1, live_variables/3, often_seen/1]).
:- use_module(predicates, [allow/1, has_cut/1, predicate_kind/3, repeatable/1, slot_free/2]).

/** <module> Running a goal once for all worlds

`solve(Goal, Module, Mode, Cut, Next)` succeeds once for each branch, with its guard posted. A call
that consults no slot and has no symbolic argument is run by Prolog itself. Mode is as in answers.pl,
Cut as in cuts.pl, and Next as in callers.pl.
*/

%!  ground_goal(+Wanted, +Goal, ?Template, -Answers) is det.
%
%   Answers are the concrete instances of Template: `all` that Goal has, or the `first` in each world.

ground_goal(Wanted, Module:Goal, Template, Answers) :-
    repeatable(Module:Goal),
    use_world(nesy_grounder:unforeseen),
    (   Wanted == first
    ->  Top = (Goal -> true)
    ;   Top = Goal
    ),
    catch(( collect(Template,
                    ( call_answers(plain, top(Module:Top), set, Template,
                                   in_call(Top, Module, set, Template), throw(nesy_whole(goal)), Answer),
                      resume([Answer], Template)
                    ),
                    Found, _),
            concrete_answers(Found, Answers)
          ),
          nesy_whole(Blamed),
          ( b_setval(nesy_blamed, Blamed), enumerate_goal(Wanted, Module:Goal, Template, Answers) )).

%!  enumerate_goal(+Wanted, +Goal, ?Template, -Answers) is det.
%
%   As ground_goal/4, by running the whole of Goal in each world. Only this allows for state.

enumerate_goal(Wanted, Goal, Template, Answers) :-
    catch(allow(Goal), nesy_whole(_), nb_setval(nesy_lasting, false)),
    collect(Plain, by_worlds(Wanted, ( Goal, copy_term_nat(Template, Plain) ), Plain), Found, _),
    concrete_answers(Found, Answers).

:- public unforeseen/3.

unforeseen(Slot, _, _) :-
    unsupported(unforeseen(Slot)).

in_call(Goal, Module, Mode, Template) :-
    (   has_cut(Goal)
    ->  open_scope(Cut),
        at_end(Template, Last),
        solve(Goal, Module, Mode, Cut, Last),
        close_scope(Cut)
    ;   at_end(Template, Last),
        solve(Goal, Module, Mode, none, Last)
    ).

solve(Goal, Module, Mode, _, Next) :-
    var(Goal),
    !,
    solve(call(Goal), Module, Mode, none, Next).
solve(true, _, _, _, _) :-
    !.
solve((A, B), Module, Mode, Cut, Next) :-
    !,
    mode_before(Cut, B, Mode, ModeA),
    solve(A, Module, ModeA, Cut, then(B, Next)),
    solve(B, Module, Mode, Cut, Next).
solve(!, _, _, Cut, _) :-
    !,
    cut(Cut).
solve(Module:Goal, _, Mode, Cut, Next) :-
    atom(Module),
    !,
    solve(Goal, Module, Mode, Cut, Next).
solve((If -> Then), Module, Mode, Cut, Next) :-
    !,
    conditional(If, Then, fail, Module, Mode, Cut, Next).
solve((If *-> Then), Module, Mode, Cut, Next) :-
    !,
    solve((call(If), Then), Module, Mode, Cut, Next).
solve((Left ; Else), Module, Mode, Cut, Next) :-
    !,
    (   nonvar(Left),
        Left = (If -> Then)
    ->  conditional(If, Then, Else, Module, Mode, Cut, Next)
    ;   nonvar(Left),
        Left = (If *-> Then)
    ->  mode_before(Cut, Then, Mode, ModeIf),
        inner_answers(If, Module, ModeIf, then(Then, Next), Template, Answers),
        branch(Answers, Template, Then, Else, Module, Mode, Cut, Next)
    ;   (   solve(Left, Module, Mode, Cut, Next)
        ;   uncut(Cut),
            solve(Else, Module, Mode, Cut, Next)
        )
    ).
solve(\+ Goal, Module, _, _, _) :-
    !,
    (   provable(Goal, Module, Guard)
    ->  refute_guard(Guard)
    ;   true
    ).
solve(A = B, _, _, _, _) :-
    !,
    A = B.
solve(Result is Expression, _, _, _, _) :-
    !,
    (   ground(Expression)
    ->  arithmetic(Number is Expression),
        Result = Number
    ;   evaluate(Expression, Value),
        stands_for(Result, Value)
    ).
solve('$value'(Result, Expression), Module, _, _, _) :-
    !,
    (   ground(Expression)
    ->  arithmetic(Module:'$value'(Number, Expression)),
        Result = Number
    ;   evaluate(Expression, Exact),
        (   integer_range(Exact, _, _)
        ->  Value = Exact
        ;   mapped(Exact, [X]-(nesy_goals:rounded(X, Y))-Y, Value-_)
        ),
        stands_for(Result, Value)
    ).
solve(native(Goal), nesy_twins, _, _, _) :-
    !,
    nesy_twins:Goal.
solve(stratified(Negation), nesy_twins, Mode, _, Next) :-
    !,
    catch(solve(Negation, nesy_twins, Mode, none, Next),
          nesy_unsupported(unfinished_table),
          throw(nesy_whole(goal))).     % only Prolog's own tables know what is undefined
solve(distinct_answers(Template, Goal, List), nesy_twins, _, _, _) :-
    !,
    settled(Template, in_call(Goal, nesy_twins, set, Template), Found),
    concrete_answers(Found, Distinct),
    (   ground(Distinct)
    ->  sort(2, @<, Distinct, Sorted),
        guarded_list(Sorted, Elements),
        List = Elements
    ;   unsupported(unbound_element)
    ).
solve(observe(Name, Inputs, Labels, Label), nesy_worlds, _, _, _) :-
    !,
    concrete(Inputs),
    (   ground(Inputs)
    ->  slot_variable([Name|Inputs], Labels, Id/Count),
        All is (1 << Count) - 1,
        remembered(labels(Name),
                   ( flat(_, Labels, _, flat(_, Table, _)), keep(lists_labels(Table), true) ),
                   Table),
        stands_for(Label, flat(Id/Count, Table, All))
    ;   unsupported(unbound_input)
    ).
solve(function(Indicator, Inputs, Output), nesy_python, _, _, _) :-
    !,
    apply_function(Indicator, Inputs, Output).
solve(Goal, Module, Mode, _, Next) :-
    (   compound(Goal),
        compound_name_arguments(Goal, Name, Arguments),
        special(Name, Arguments)
    ->  special(Name, Arguments, Module, Mode, Next)
    ;   callable(Goal),
        Goal \= _:_
    ->  predicate_kind(Module, Goal, kind(Slots, Spec, How)),
        (   Slots \== always,
            term_attvars(Goal, []),
            slot_free(Slots, Module:Goal)
        ->  natively(Module:Goal)
        ;   Slots == never,
            How = clauses(_, _, _),
            patience(Goal, Patience)
        ->  remembered_call(system:call(Module:Goal), Mode, Next, Template,
                            impatiently(Patience, ( at_end(Template, Last),
                                                    solve_as(How, Spec, Goal, Module, Mode, Last) )))
        ;   solve_as(How, Spec, Goal, Module, Mode, Next)
        )
    ;   unsupported(not_callable)
    ).

%   What comes before a cut has its order observed.

mode_before(none, _, Mode, Mode).
mode_before(cut(_), Later, Mode0, Mode) :-
    (   \+ has_cut(Later)
    ->  Mode = Mode0
    ;   ( Mode0 \== all ; comma_list(Later, Goals), member(Goal, Goals), Goal == ! )
    ->  Mode = first
    ;   Mode = all
    ).

special(call, [_|_]).
special(findall, [_, _, _]).
special(catch, [_, _, _]).
special(Name, [_, _]) :-
    comparison(Name, _).

special(call, [Closure|Arguments], Module, Mode, Next) :-
    !,
    strip_module(Module:Closure, Home, Plain),
    expose(Plain),
    (   callable(Plain)
    ->  extended(Plain, Arguments, Goal)
    ;   unsupported(not_callable)
    ),
    (   has_cut(Goal)
    ->  inner_answers(Goal, Home, Mode, Next, Template, Answers),
        resume(Answers, Template)
    ;   solve(Goal, Home, Mode, none, Next)
    ).
special(findall, [Template, Goal, List], Module, _, _) :-
    !,
    settled(Template, in_call(Goal, Module, all, Template), Found),
    merged(all, Found, Answers),
    guarded_list(Answers, Elements),
    List = Elements.
special(catch, [Goal, Catcher, Recovery], Module, Mode, Next) :-
    !,
    (   Catcher \= error(evaluation_error(_), _)
    ->  b_getval(nesy_catching, Catching)
    ;   memberchk(Recovery, [fail, false]),
        nonvar(Recovery),
        subsumes_term(Catcher, error(evaluation_error(_), _)),
        compound(Goal),
        compound_name_arity(Goal, Name, 2),
        ( Name == is ; comparison(Name, _) )
    ->  Catching = failing              % the error fails the goal either way
    ;   Catching = true
    ),
    Whole = Module:catch(Goal, Catcher, Recovery),
    remembered_call(Whole, Mode, Next, Template,
                    ( b_setval(nesy_catching, Catching), in_call(Goal, Module, Mode, Template) )).
special(Name, [Left, Right], _, _, _) :-
    (   ground(Left-Right)
    ->  Goal =.. [Name, Left, Right],
        arithmetic(Goal)
    ;   compare_numbers(Name, Left, Right)
    ).

%   Conditions

conditional(If, Then, Else, Module, Mode, Cut, Next) :-
    live_variables(If, then(Then, Next), Template),
    (   Template == []
    ->  (   provable(If, Module, Guard)
        ->  Answers = [Guard-([]-[])]
        ;   Answers = []
        )
    ;   settled(Template, in_call((call(If), !), Module, first, Template), Found),
        merged(first, Found, Answers)
    ),
    (   Next = then(_, _),
        Answers = [[_|_]-_|_],
        Else \== fail,
        \+ has_cut((Then ; Else))
    ->  live_variables(If-Then-Else, Next, Live),
        collect(Live,
                ( at_end(Live, Last), branch(Answers, Template, Then, Else, Module, Mode, none, Last) ),
                Branches, Oldest),
        (   Oldest == inf
        ->  merged(Mode, Branches, Joined)
        ;   Joined = Branches
        ),
        resume(Joined, Live)
    ;   branch(Answers, Template, Then, Else, Module, Mode, Cut, Next)
    ).

branch([], _, _, Else, Module, Mode, Cut, Next) :-
    !,
    solve(Else, Module, Mode, Cut, Next).
branch(Answers, Template, Then, Else, Module, Mode, Cut, Next) :-
    pairs_keys(Answers, Guards),
    either(Guards, Some),
    (   ( Some == [] ; Else == fail )
    ->  Side = then
    ;   ( Side = then ; Side = else )
    ),
    (   Side == then
    ->  require_guard(Some),
        resume(Answers, Template),
        solve(Then, Module, Mode, Cut, Next)
    ;   refute_guard(Some),
        uncut(Cut),
        solve(Else, Module, Mode, Cut, Next)
    ).

provable(Goal, Module, Guard) :-
    (   ground(Goal),
        compound(Goal),
        compound_name_arity(Goal, Name, 2),
        ( comparison(Name, _) ; Name == (==) )
    ->  arithmetic(Goal),
        Guard = []
    ;   reaches_cut(solve(call(Goal), Module, set, none, then([], [])), Guard)
    ).

inner_answers(Goal, Module, Mode, Next, Template, Answers) :-
    live_variables(Goal, Next, Template),
    settled(Template, in_call(Goal, Module, Mode, Template), Found),
    merged(Mode, Found, Answers).

%   Calls

solve_as(source(Home), _, Goal, _, Mode, Next) :-
    once(clause(Home:Goal, Body)),
    solve(Body, Home, Mode, none, Next).
solve_as(twin(Otherwise), Spec, Goal, Module, Mode, Next) :-
    (   nesy_twins:twin(Goal, Module, Body)
    ->  solve(Body, nesy_twins, Mode, none, Next)
    ;   solve_as(Otherwise, Spec, Goal, Module, Mode, Next)
    ).
solve_as(opaque, _, Goal, Module, Mode, Next) :-
    (   depends(Module:Goal)
    ->  remembered_call(Module:Goal, Mode, Next, _, unsupported(opaque))
    ;   allow(Module:Goal),
        concrete(Goal),
        natively(Module:Goal)
    ).
solve_as(clauses(Home, Table, Commit), Spec, Goal0, Module, Mode, Next) :-
    qualified(Spec, Module, Goal0, Goal),
    (   Table == plain,
        Commit == none,
        \+ ( Mode \== set, component(Home:Goal, _) ),
        in_place(Next)
    ->  enter(Home, Goal, _),
        clause(Home:Goal, Body),
        solve(Body, Home, Mode, none, Next)
    ;   branched(Next),
        by_table(Table, Home, Goal, Commit, Mode, Next)
    ).

by_table(plain, Home, Goal, Commit, Mode0, Next) :-
    live_variables(Goal, Next, Template),
    (   Mode0 == first,
        Template == []
    ->  Mode = set
    ;   Mode = Mode0
    ),
    call_answers(plain, Home:Goal, Mode, Template, derive(plain, Home, Goal, Commit, Mode, Template),
                 otherwise(Home, Goal, Commit, Mode, Template), Answer),
    resume([Answer], Template).
by_table(tabled, Home, Goal, Commit, Mode, _) :-
    free_variables(Goal, Template),
    Answers = call_answers(plain, Home:Goal, set, Template,
                           derive(tabled, Home, Goal, Commit, set, Template),
                           in_each_world(set, Home:Goal, Template), Answer),
    (   Mode == set
    ->  call(Answers),
        resume([Answer], Template)
    ;   settled(Template, ( Answers, resume([Answer], Template) ), Found),
        concrete_answers(Found, Distinct),
        resume(Distinct, Template)
    ).
by_table(optimum(Order, At), Home, Goal, Commit, _, _) :-
    arg(At, Goal, Value),
    free_variables(Goal, Free),
    (   Free \== [],
        free_variables(Value, [Value]),
        occurrences_of_var(Value, Goal, 1)
    ->  term_variables(Value-Free, Template)
    ;   unsupported(bound_mode)
    ),
    call_answers(optimum(Order), Home:Goal, set, Template,
                 derive(optimum(Order, At), Home, Goal, Commit, set, Template),
                 in_each_world(set, Home:Goal, Template), Answer),
    resume([Answer], Template).

%   Under ProbLog's meaning, the outermost call of a recursion that has a cycle gets a table.

otherwise(Home, Goal, Commit, Mode, Template) :-
    (   Mode \== set,
        b_getval(nesy_obstacle, nesy_unsupported(endless_recursion)),
        component(Home:Goal, Component)
    ->  b_getval(nesy_callers, Callers),
        (   member(Caller, Callers),
            recursive(_, _:Caller, Component)
        ->  unsupported(endless_recursion)
        ;   by_table(tabled, Home, Goal, Commit, Mode, _)
        )
    ;   in_each_world(Mode, Home:Goal, Template)
    ).

component(Home:Goal, Component) :-
    functor(Goal, Name, Arity, _),
    recursive(_, Home:Name/Arity, Component).

remembered_call(Goal, Mode, Next, Template, Derive) :-
    live_variables(Goal, Next, Template),
    call_answers(plain, Goal, Mode, Template, Derive, in_each_world(Mode, Goal, Template), Answer),
    resume([Answer], Template).

derive(Table, Home, Goal, Commit, Mode, Template) :-
    enter(Home, Goal, Recursive),
    (   Recursive == true,
        often_seen(Home:Goal),
        widen(Goal)
    *-> at_end(Template, Last),
        branched(Last),
        by_table(Table, Home, Goal, Commit, Mode, Last)
    ;   by_clauses(Commit, Home, Goal, Mode, Template)
    ).

by_clauses(none, Home, Goal, Mode, Template) :-
    at_end(Template, Last),
    clause(Home:Goal, Body),
    solve(Body, Home, Mode, none, Last).
by_clauses(cuts, Home, Goal, Mode, Template) :-
    open_scope(Cut),
    at_end(Template, Last),
    clause(Home:Goal, Body),
    uncut(Cut),
    solve(Body, Home, Mode, Cut, Last),
    close_scope(Cut).
by_clauses(rules, Home, Goal, Mode, Template) :-
    findall(Rule, rule(Home:Goal, Rule), Rules),
    findall(At,
            ( member(Rule, Rules), rule_parts(Rule, Head, _), arg(At, Head, Part), nonvar(Part) ),
            Places),
    maplist(expose_argument(Goal), Places),
    collect(Template, by_rules(Rules, Home, Goal, Mode, Template), Found, _),
    merged(Mode, Found, Answers),
    resume(Answers, Template).

expose_argument(Goal, At) :-
    arg(At, Goal, Argument),
    expose(Argument).

by_rules(Rules, Home, Goal, Mode, Template) :-
    open_scope(Cut),
    at_end(Template, Last),
    free_variables(Goal, Free),
    (   member(Rule, Rules),
        rule_parts(Rule, Goal, Body),
        free_variables(Free, Still),
        Still == Free,
        uncut(Cut),
        solve(Body, Home, Mode, Cut, Last),
        close_scope(Cut)
    ;   uncut(Cut),
        unsupported(no_matching_rule)
    ).
