:- module(nesy_split,
          [ split/5,                    % +Goal, +Observed, -Shared, -Live, -Test
            matches/5                   % +Answers, +Live, +Observed-Test, +Observations, -Nodes
          ]).
:- set_module(base(system)).
:- use_module(translate, [conjuncts/2, has_cut/1]).
:- use_module('../../prolog/dependencies', [definition/2, depends/1]).

/** <module> Deriving a goal once for many observations

Examples that differ only in an observed value, such as a sum, share all the work that comes before
the program looks at that value.
*/

:- thread_local live/3, match/3.

%!  split(+Goal, +Observed, -Shared, -Live, -Test) is semidet.
%
%   True when Goal, for any values of the variables Observed, holds in just the worlds where an
%   answer to Shared passes Test. Test consults no slot, and sees the answer's variables Live.

split(Goal, Observed, Goal, Observed, true) :-
    steadfast([Goal], Observed, []),
    !.
split(Goal, Observed, Shared, Live, Test) :-
    unfold([Goal], Observed, Before, After),
    comma_list(Shared, [true|Before]),
    comma_list(Test, After),
    term_variables(Before, Made),
    term_variables(After, Used),
    include(occurs_in(Used), Made, Live).

unfold([Goal|Goals], Observed, Before, After) :-
    (   \+ touches(Goal, Observed)
    ->  Before = [Goal|Later],
        unfold(Goals, Observed, Later, After)
    ;   \+ ( member(Each, [Goal|Goals]), depends(Each) )
    ->  Before = [],
        After = [Goal|Goals]
    ;   only_clause(Goal, Observed, Body),
        append(Body, Goals, Unfolded),
        \+ ( member(Inner, Body), same_predicate(Inner, Goal) ),
        unfold(Unfolded, Observed, Before, After)
    ).

only_clause(Goal, Observed, Goals) :-
    plain_definition(Goal, Module:Head),
    predicate_property(Module:Head, number_of_clauses(1)),
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    clause(Module:General, Body),
    \+ has_cut(Body),
    \+ \+ ( copy_term(Head, Copy), General = Copy, Copy =@= Head ),
    General = Head,
    is_most_general_term(Observed),
    qualified_goals(Module, Body, Goals).

same_predicate(_:A, _:B) :-
    callable(A),
    functor(A, Name, Arity),
    functor(B, Name, Arity).

plain_definition(Goal, Definition) :-
    definition(Goal, Definition),
    \+ predicate_property(Definition, ssu),
    \+ predicate_property(Definition, tabled),
    \+ predicate_property(Definition, transparent).

qualified_goals(Module, Body, Goals) :-
    conjuncts(Body, Plain),
    maplist(qualified(Module), Plain, Goals).

qualified(Module0, Goal0, Module:Goal) :-
    strip_module(Module0:Goal0, Module, Goal).

%!  steadfast(+Goals, +Outputs, +Assumed) is semidet.
%
%   True when leaving the variables Outputs unbound only adds answers to Goals: they meet
%   unification and arithmetic alone, and no cut follows. Arithmetic on an unbound variable
%   raises an error, which ends the attempt. Assumed are the calls being checked already.

steadfast(Goals, Outputs, Assumed) :-
    steadfast(Goals, Outputs, untested, Assumed).

steadfast([], _, _, _).
steadfast([Module:Goal|Goals], Outputs0, Tested, Assumed) :-
    (   touches(Goal, Outputs0)
    ->  nonvar(Goal),
        \+ ( Tested == untested, evaluates(Goal, Outputs0) ),
        passes(Goal, Module, Outputs0, Outputs, Assumed),
        steadfast(Goals, Outputs, tested, Assumed)
    ;   \+ ( Tested == tested, has_cut(Goal) ),
        steadfast(Goals, Outputs0, Tested, Assumed)
    ).

evaluates(Goal, Outputs) :-
    arithmetic(Goal, Evaluated),
    touches(Evaluated, Outputs).

arithmetic(_ is Expression, Expression) :-
    !.
arithmetic(Goal, Goal) :-
    memberchk(Goal, [_ < _, _ > _, _ =< _, _ >= _, _ =:= _, _ =\= _]).

passes(Goal, _, Outputs, Outputs, _) :-
    arithmetic(Goal, _),
    !.
passes(Goal, Module, Outputs0, Outputs, Assumed) :-
    term_variables(Outputs0-Goal, Outputs),     % any of them may now be an output's alias
    \+ has_cut(Goal),
    pure(Goal, Module, Outputs0, Assumed).

pure(_ = _, _, _, _) :-
    !.
pure(observe(_, _, _, _), nesy_worlds, _, _) :-
    !.
pure(foldl(Step, List, Start, _), Module, Outputs, _) :-
    \+ definition(Module:foldl(_, _, _, _), _),
    !,
    \+ touches(Step-List-Start, Outputs).
pure((Left ; Right), Module, Outputs, Assumed) :-
    !,
    pure_branch(Left, Module, Outputs, Assumed),
    pure_branch(Right, Module, Outputs, Assumed).
pure((If -> Then), Module, Outputs, Assumed) :-
    !,
    pure_branch((If -> Then), Module, Outputs, Assumed).
pure(phrase(Body, List), Module, Outputs, Assumed) :-
    !,
    callable(Body),
    dcg_translate_rule((start --> Body), (start(List, []) :- Goal)),
    pure_branch(Goal, Module, Outputs, Assumed).
pure(Goal, Context, Outputs, Assumed) :-
    plain_definition(Context:Goal, Module:_),
    functor(Goal, Name, Arity),
    findall(At, ( arg(At, Goal, Argument), touches(Argument, Outputs) ), Places),
    (   memberchk(Module:Name/Arity-Places, Assumed)
    ->  true
    ;   functor(Head, Name, Arity),
        findall(Head-Body, clause(Module:Head, Body), Clauses),
        forall(append(_, [Clause|Later], Clauses),
               steadfast_clause(Clause, Later, Module, Places, [Module:Name/Arity-Places|Assumed]))
    ).

pure_branch(Branch, Module, Outputs, Assumed) :-
    (   subsumes_term((_ -> _), Branch)
    ->  Branch = (If -> Body),
        \+ touches(If, Outputs)
    ;   Body = Branch
    ),
    qualified_goals(Module, Body, Goals),
    steadfast(Goals, Outputs, Assumed).

steadfast_clause(Head-Body, Later, Module, Places, Assumed) :-
    Head =.. [_|Arguments],
    separate(Arguments, 1, Places, Given, Others),
    term_variables(Given, Outputs),
    qualified_goals(Module, Body, Goals0),
    (   is_most_general_term(Given),
        \+ touches(Others, Outputs)
    ->  steadfast(Goals0, Outputs, untested, Assumed)
    ;   Goals0 = [_:Cut|Goals],
        Cut == !,
        \+ ( member(Next-_, Later),
             Next =.. [_|NextArguments],
             separate(NextArguments, 1, Places, _, Others)
           ),
        \+ ( member(Other, Others), var(Other) )
    ->  steadfast(Goals, Outputs, tested, Assumed)  % the cut removes no clause that could match
    ;   steadfast(Goals0, Outputs, tested, Assumed)
    ).

separate([], _, _, [], []).
separate([Argument|Arguments], At, Places, Given0, Others0) :-
    (   memberchk(At, Places)
    ->  Given0 = [Argument|Given],
        Others0 = Others
    ;   Given0 = Given,
        Others0 = [Argument|Others]
    ),
    Next is At + 1,
    separate(Arguments, Next, Places, Given, Others).

touches(Term, Variables) :-
    term_variables(Term, Own),
    member(Variable, Own),
    occurs_in(Variables, Variable),
    !.

occurs_in(Variables, Variable) :-
    member(Each, Variables),
    Each == Variable,
    !.

%!  matches(+Answers, +Live, +Observed-Test, +Observations, -Nodes) is det.
%
%   For each of Observations, Nodes holds the ids of the `[Id, Answer]` pairs that pass the test.

matches(Answers, Live, Observed-Test, Observations, Nodes) :-
    (   Test == true,
        ground(Answers)
    ->  Index = term_hash
    ;   Index = unindexed
    ),
    conjuncts(Test, Goals0),
    maplist(compilable, Goals0, Goals),
    comma_list(Code, Goals),
    current_prolog_flag(optimise, Before),
    setup_call_cleanup(set_prolog_flag(optimise, true),
                       ( forall(member([Id, Answer], Answers),
                                ( call(Index, Answer, Key), assertz(live(Key, Answer, Id)) )),
                         assertz((match(Key, Observed, Id) :- live(Key, Live, Id), Code)),
                         maplist(matching(Index), Observations, Nodes)
                       ),
                       ( set_prolog_flag(optimise, Before),
                         retractall(live(_, _, _)),
                         retractall(match(_, _, _))
                       )).

unindexed(_, any).

compilable(true, true).
compilable(Module:Goal, Code) :-
    (   nonvar(Goal),
        arithmetic(Goal, _)
    ->  Code = Goal
    ;   Code = call(Module:Goal)
    ).

matching(Index, Observation, Ids) :-
    call(Index, Observation, Key),
    findall(Id, match(Key, Observation, Id), Found),
    sort(Found, Ids).
