:- module(nesy_callers,
          [ live_variables/3,           % +Goal, +Next, -Live
            at_end/2,                   % +Template, -Next
            in_place/1,                 % +Next
            branched/1,                 % +Next
            enter/3,                    % +Home, +Goal, -Recursive
            often_seen/1                % +Goal
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/modules', [owner/2]).
:- use_module(formula, [keep/2, next/2, recall/2]).
:- use_module(values, [derived/1, free_variables/2, frozen_term/2]).

/** <module> Where a call stands: what comes after it, and what has called it

Next is what may look at the bindings afterwards: `then(Goal, Next)`, or
`last(Template, Choice, Steps)` at the end of a call.
*/

%!  live_variables(+Goal, +Next, -Live) is det.
%
%   Live are the unbound variables of Goal that Next holds. Answers that differ only in the others
%   are one answer.

live_variables(Goal, Next, Live) :-
    free_variables(Goal, Free),
    (   Free == []
    ->  Live = []
    ;   term_variables(Next, Later),
        term_variables(Later-Free, Both),
        append(Later, Dead, Both),
        term_variables(Dead-Free, DeadFirst),
        append(Dead, Live, DeadFirst)
    ).

%!  at_end(+Template, -Next) is det.
%!  in_place(+Next) is semidet.
%!  branched(+Next) is det.
%
%   The last call of the only branch needs no answers of its own, so a loop over a list is run in
%   place. Every so often it is remembered all the same, which finds a loop that never ends.

at_end(Template, last(Template, Choice, Steps)) :-
    prolog_current_choice(Choice),
    functor(Steps, steps, 1),
    nb_setarg(1, Steps, 1000).

in_place(last(_, Choice, Steps)) :-
    b_getval(nesy_widened, false),
    arg(1, Steps, Left),
    Left > 0,
    prolog_current_choice(Condition),   % that of the caller's if-then-else
    prolog_choice_attribute(Condition, parent, Choice),
    Fewer is Left - 1,
    nb_setarg(1, Steps, Fewer).

branched(last(_, _, Steps)) :-
    !,
    nb_setarg(1, Steps, 0).
branched(_).

%!  enter(+Home, +Goal, -Recursive) is det.
%
%   Note a call. If the formula grows too large, the innermost recursion is blamed.

enter(Home, Goal, Recursive) :-
    functor(Goal, Name, Arity, _),
    b_getval(nesy_callers, Callers),
    (   memberchk(Name/Arity, Callers)
    ->  Recursive = true
    ;   Recursive = false,
        b_setval(nesy_callers, [Name/Arity|Callers])
    ),
    (   owner(Home, _),
        ( Recursive == true ; \+ b_getval(nesy_recursing, true) )
    ->  b_setval(nesy_blamed, Name/Arity),
        b_setval(nesy_recursing, Recursive)
    ;   true
    ).

%!  often_seen(+Goal) is semidet.
%
%   A recursion that passes on another derived value down each of its branches would never meet a
%   call twice. After a few such calls with the same other arguments, its cases are passed instead.
%   In a goal that is `widened` they always are.

often_seen(_) :-
    b_getval(nesy_widened, true),
    !.
often_seen(Home:Goal) :-
    frozen_term(Goal, Copy-Equations),
    partition(is_derived, Equations, [_|_], Plain),
    b_getval(nesy_goal, Number),
    functor(Goal, Name, Arity),
    (   recall(branching(Number, Home:Name/Arity), _)
    ->  true
    ;   variant_sha1(seen(Number, Home, Copy, Plain), Hash),
        next(Hash, Times),
        Times >= 16,
        keep(branching(Number, Home:Name/Arity), true)
    ).

is_derived(_=Value) :-
    derived(Value).
