:- module(nesy_prover,
          [ explain/5                   % +KB, +Goal, +Template, +Effects, -Outcome
          ]).
:- set_module(base(system)).
:- use_module('../prolog/directives', [declared/3]).
:- use_module('../prolog/settings', [publish_settings/1]).
:- use_module('../prolog/host', [ask/2]).
:- use_module('../prolog/worlds', [consulted/0, forbidden/2]).
:- use_module(interpreter, [furthest_failure/1, justify/4, prove/3]).
:- use_module(steps, [shallow/2, start_clock/1]).

/** <module> The proof of a goal's first answer, or the reason that it has none */

%!  explain(+KB, +Goal, +Template, +Effects, -Outcome) is det.
%
%   Outcome is `[Verdict, Content, Steps]`: `holds` with the instance of Template, `forbidden` with
%   the place of a constraint if no world is allowed, `undefined` with an arithmetic error, or `fails`. Effects says
%   whether to `keep` or `discard` the changes that Goal makes to clauses.

explain(KB, Goal, Template, discard, Outcome) :-
    !,
    aside(outcome(KB, Goal, Template, Outcome)).
explain(KB, Goal, Template, keep, Outcome) :-
    findall(Template-Found, once(outcome(KB, Goal, Template, Found)), [Template-Outcome]),
    publish_settings(KB).               % findall/3 has undone b_setval/2

outcome(KB, Goal, Template, Outcome) :-
    start_clock(KB),
    nb_setval(nesy_undefined, []),
    (   prove(KB, Goal, Steps)
    ->  (   consulted,
            ask(any_world(), false),
            forbidden(KB, Place)
        ->  once(( declared(KB, constraint(Forbidden), Place), prove(KB, Forbidden, Violation) )),
            shown(KB, Violation, Shown),
            Outcome = [forbidden, Place, Shown]
        ;   shown(KB, Steps, Shown),
            Outcome = [holds, Template, Shown]
        )
    ;   furthest_failure(Failure),
        nb_getval(nesy_undefined, What),
        (   What == []
        ->  Outcome = [fails, [], Failure]
        ;   Outcome = [undefined, What, Failure]
        )
    ).

aside(Goal) :-
    with_output_to(string(_), snapshot(Goal)).

shown(KB, Steps0, Shown) :-
    foldl(opened(KB), Steps0, Steps, 20, _),
    maplist(deep, Steps, Shown).

deep(Step, [Kind, Text, Detail, Slots, Shown]) :-
    shallow(Step, [Kind, Text, Detail, Slots, []]),
    arg(4, Step, Below),
    maplist(deep, Below, Shown).

%   A table keeps answers but not their proofs, so the first few are derived again. One that takes
%   too long, or that no single clause gives, stays as it is.

opened(KB, Step0, Step, Left0, Left) :-
    Step0 = step(Kind, Goal, Span, Below0),
    (   Kind = tabled(_),
        Left0 > 0
    ->  Left is Left0 - 1,
        Derive = call_with_inference_limit(derived(KB, [], Step0, Step), 500_000, Result),
        (   catch(aside(Derive), error(_, _), fail),
            Result \== inference_limit_exceeded
        ->  true
        ;   Step = Step0
        )
    ;   Step = step(Kind, Goal, Span, Below),
        foldl(opened(KB), Below0, Below, Left0, Left)
    ).

%   No answer may rest on itself. Above are the tabled answers that rest on this step.

derived(KB, Above, step(tabled(Call), Answer, Span, []), Step) :-
    !,
    \+ ( member(Other, Above), Other =@= Answer ),
    (   length(Above, 20)
    ->  Step = step(tabled(Call), Answer, Span, [])
    ;   copy_term(Call, Fresh),
        justify(KB, Fresh, Answer, Derivation),
        derived(KB, [Answer|Above], Derivation, Step)
    ).
derived(KB, Above, step(Kind, Goal, Span, Below0), step(Kind, Goal, Span, Below)) :-
    maplist(derived(KB, Above), Below0, Below).
