:- module(nesy_tabling,
          [ with_calls/1,               % :Goal
            call_answers/7              % +Kind, +Goal, +Mode, ?Template, :Derive, :Fallback, -Answer
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [define/2, keep/2, limit/1, new_variable/2, next/2, recall/2, spend/1]).
:- use_module(errors, [inherit_error/1]).
:- use_module(values, [concrete/1, frozen_term/2, restrict_value/1]).
:- use_module(answers, [collect/4, concrete_answers/2, grouped/2, merged/3, unsupported/1]).
:- autoload(optima, [optima/5]).

/** <module> Each call is derived once, and a call that meets itself gets a table

Calls are numbered as they begin. One that meets an unfinished call is unfinished too, and the
oldest of them repeats them all until no table grows, as in Tarjan's algorithm. An answer in such a
table is a variable of the formula that may depend on itself, and `diagrams.py` solves the cycle.

Kind is `plain`, or `optimum(Order)` for a table that keeps a least or greatest argument.
*/

:- meta_predicate with_calls(0), call_answers(+, +, +, ?, 0, 0, -).

:- thread_local running/2.              % Hash, Number
:- thread_local unfinished/5.           % Hash, Number, Pass, Oldest, Answers
:- thread_local met_again/2.            % Hash, Kind
:- thread_local table_answer/4.         % Hash, Place, Variable, Frozen
:- thread_local best_so_far/2.          % Hash, Answers

%!  with_calls(:Goal) is semidet.

with_calls(Goal) :-
    forall(member(Counter, [nesy_calls, nesy_pass, nesy_growth]), nb_setval(Counter, 0)),
    nb_setval(nesy_oldest, inf),
    next(goals, Number),
    b_setval(nesy_goal, Number),
    b_setval(nesy_guard, []),
    b_setval(nesy_domains, []),
    b_setval(nesy_posts, []),
    b_setval(nesy_call, Number),
    b_setval(nesy_catching, false),
    ( recall(crowded, Crowded) -> true ; Crowded = false ),
    b_setval(nesy_crowded, Crowded),
    ( limit(widened(1)) -> Widened = true ; Widened = false ),
    b_setval(nesy_widened, Widened),
    b_setval(nesy_callers, []),
    b_setval(nesy_recursing, false),
    call_cleanup(once(Goal), forget_calls).

forget_calls :-
    retractall(running(_, _)),
    retractall(unfinished(_, _, _, _, _)),
    retractall(met_again(_, _)),
    retractall(table_answer(_, _, _, _)),
    retractall(best_so_far(_, _)).

count(Counter, Number) :-
    nb_getval(Counter, Last),
    Number is Last + 1,
    nb_setval(Counter, Number).

%!  call_answers(+Kind, +Goal, +Mode, ?Template, :Derive, :Fallback, -Answer) is nondet.
%
%   Answer is one of those of Derive, which runs Goal. If that meets what grounding cannot follow,
%   or an exception, they are those of Fallback, and `nesy_obstacle` holds the ball.

call_answers(Kind, Goal, Mode, Template, Derive, Fallback, Answer) :-
    frozen_term(Goal-Template, Frozen),
    b_getval(nesy_catching, Catching),
    b_getval(nesy_crowded, Crowded),
    b_getval(nesy_widened, Widened),
    variant_sha1(call(Mode, Catching, Crowded, Widened, Frozen), Hash),
    term_size(Frozen, Size),
    Work is Size // 8,
    spend(Work),
    (   recall(Hash, Answers)
    ->  inherit_error(Hash),
        member(Answer, Answers)
    ;   running(Hash, Number)
    ->  meet_again(Kind, Mode, Hash, Number),
        answer_so_far(Hash, Answer)
    ;   unfinished(Hash, _, Pass, Oldest, Answers),
        nb_getval(nesy_pass, Pass)
    ->  depend_on(Oldest),
        member(Answer, Answers)
    ;   findall(Answers,
                derived_call(call(Kind, Hash, Mode, Template), Goal, Frozen, Derive, Fallback, Answers),
                [Answers]),
        inherit_error(Hash),
        member(Answer, Answers)
    ).

meet_again(Kind, Mode, Hash, Number) :-
    (   Mode \== set
    ->  unsupported(endless_recursion)
    ;   met_again(Hash, _)
    ->  true
    ;   assertz(met_again(Hash, Kind))
    ),
    depend_on(Number).

depend_on(Number) :-
    nb_getval(nesy_oldest, Oldest),
    (   Number @< Oldest
    ->  nb_setval(nesy_oldest, Number)
    ;   true
    ).

%   The answers are fetched one by one, so a left recursion sees those that it adds.

answer_so_far(Hash, Answer) :-
    (   best_so_far(Hash, Answers)
    ->  member(Answer, Answers)
    ;   answer_from(Hash, 1, Answer)
    ).

answer_from(Hash, Place, Answer) :-
    table_answer(Hash, Place, Variable, Frozen),
    !,
    (   Answer = [Variable-2]-Frozen
    ;   Next is Place + 1,
        answer_from(Hash, Next, Answer)
    ).

derived_call(Call, Goal, _-Equations, Derive, Fallback, Answers) :-
    Call = call(_, Hash, Mode, Template),
    b_setval(nesy_call, Hash),
    b_setval(nesy_domains, []),
    maplist(restrict_value, Equations),
    count(nesy_calls, Number),
    nb_getval(nesy_oldest, Outer),
    asserta(running(Hash, Number), Reference),
    catch(passes(Call, Number, Outer, Derive, Answers), Ball, true),
    erase(Reference),
    (   var(Ball)
    ->  true
    ;   recoverable(Ball)
    ->  debug(nesy, 'Run world by world: ~W', [Goal-Ball, [quoted(true), max_depth(12)]]),
        nb_setval(nesy_oldest, Outer),
        forall(since(Number, Abandoned, _), retractall(met_again(Abandoned, _))),
        retractall(met_again(Hash, _)),
        b_setval(nesy_obstacle, Ball),
        collect(Template, Fallback, Found, _),
        merged(Mode, Found, Answers),
        keep(Hash, Answers)
    ;   throw(Ball)
    ).

%   An exception proves nothing here, as no world may reach it. If it is real it comes again.

recoverable(Ball) :-
    \+ memberchk(Ball, [ nesy_too_large(_), nesy_whole(_), nesy_impatient,
                         nesy(_), error(resource_error(_), _),
                         inference_limit_exceeded, '$aborted', unwind(_)
                       ]).

passes(Call, Number, Outer, Derive, Answers) :-
    Call = call(Kind, Hash, Mode, Template),
    nb_getval(nesy_growth, Growth),
    (   Kind \= optimum(_),
        met_again(Hash, _)
    ->  collect(Template, ( Derive, concrete(Template), add_answer(Hash, Template-[], _) ), Found, Oldest)
    ;   collect(Template, Derive, Found, Oldest)
    ),
    (   Oldest == inf
    ->  finished(Kind, Mode, Found, Answers),
        keep(Hash, Answers)
    ;   Mode \== set
    ->  unsupported(unfinished_table)
    ;   so_far(Kind, Hash, Found, SoFar),
        (   Oldest < Number
        ->  nb_getval(nesy_pass, Pass),
            retractall(unfinished(Hash, _, _, _, _)),
            asserta(unfinished(Hash, Number, Pass, Oldest, SoFar)),
            Answers = SoFar
        ;   nb_setval(nesy_oldest, Outer),
            (   nb_getval(nesy_growth, Growth)
            ->  forall(since(Number, Member, Its), finish(Member, Its)),
                finish(Hash, SoFar),
                Answers = SoFar
            ;   count(nesy_pass, _),
                passes(Call, Number, Outer, Derive, Answers)
            )
        )
    ).

finished(optimum(Order), _, Found, Answers) :-
    !,
    optima(Order, finished, [], Found, Answers).
finished(_, Mode, Found, Answers) :-
    merged(Mode, Found, Answers).

so_far(optimum(Order), Hash, Found, Answers) :-
    !,
    (   met_again(_, plain)
    ->  unsupported(mixed_tables)
    ;   retract(best_so_far(Hash, Before))
    ->  true
    ;   Before = []
    ),
    optima(Order, growing, Before, Found, Answers),
    assertz(best_so_far(Hash, Answers)),
    (   Answers =@= Before
    ->  true
    ;   count(nesy_growth, _)
    ).
so_far(_, Hash, Found, Answers) :-
    met_again(Hash, _),
    !,
    concrete_answers(Found, Distinct),
    maplist(table_entry(Hash), Distinct, Answers).
so_far(_, _, Found, Answers) :-
    grouped(Found, Answers).

table_entry(Hash, Guard-Frozen, [Variable-2]-Frozen) :-
    add_answer(Hash, Frozen, Variable),
    keep(guard(Variable), Guard).

add_answer(Hash, Frozen, Variable) :-
    b_getval(nesy_goal, Goal),
    variant_sha1(answer(Goal, Hash, Frozen), Key),
    (   recall(Key, Known)
    ->  Variable = Known
    ;   new_variable(2, Variable),
        keep(Key, Variable),
        next(answers(Goal, Hash), Earlier),
        Place is Earlier + 1,
        assertz(table_answer(Hash, Place, Variable, Frozen)),
        count(nesy_growth, _)
    ).

%   Removes each unfinished call that began after Number.

since(Number, Hash, Answers) :-
    unfinished(Hash, Later, _, _, Answers),
    Later > Number,
    retractall(unfinished(Hash, _, _, _, _)).

finish(Hash, Answers) :-
    keep(Hash, Answers),
    retractall(met_again(Hash, _)),
    retractall(best_so_far(Hash, _)),
    forall(retract(table_answer(Hash, _, Variable, _)),
           (   recall(guard(Variable), Guard)
           ->  define(Variable, answer([Guard]))
           ;   define(Variable, answer([]))
           )).
