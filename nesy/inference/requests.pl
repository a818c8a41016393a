:- module(nesy_requests,
          [ ground/7,                   % +KB, +Setting, +Formula, +Wanted, +Goal, ?Template, -Result
            explore/8,                  % +KB, +Setting, +How, +Budget, +Wanted, +Goal, ?Template, -Result
            run_worlds/7,               % +KB, +Setting, +Goal, ?Template, +Slots, +Worlds, -Result
            stated_at/4,                % +KB, +Name, +Goal, -Place
            file_names/3                % +KB, +Suffixes, -Use
          ]).
:- set_module(base(system)).
:- use_module('../prolog/dependencies', [clause_part/3, file_name/3]).
:- use_module('../prolog/directives', [declared/3, problog/1, python_predicate/2, slot_source/6]).
:- use_module('../prolog/modules', [generation/2]).
:- use_module('../prolog/sites', [raise_again/1]).
:- use_module('../prolog/tolerance', [intolerant/0, tolerant/2]).
:- use_module('../prolog/worlds', [forbidden/2]).
:- autoload('../prolog/expansion', [expanded/3]).
:- autoload('../prolog/clauses', [make_dynamic/2]).
:- use_module('grounding/formula', [guard_wire/2, news/1, recall/2, slot_variable/3, spend/1,
                                    with_formula/4]).
:- autoload('grounding/errors', [noted_error/1]).
:- autoload('grounding/tabling', [with_calls/1]).
:- autoload('grounding/grounder', [enumerate_goal/4, ground_goal/4]).
:- autoload('grounding/predicates', [know_predicates/1]).
:- autoload('worlds/runs', [in_world/6, with_runs/2]).
:- autoload('worlds/enumeration', [first_label/5, worlds/3]).
:- autoload('worlds/sampling', [sample/5]).
:- autoload('worlds/search', [search/5]).

/** <module> What Python asks about a goal

Setting is `[Facts, Limits]`: the facts that hold for this goal alone, and the terms that limit/1
gives. Wanted is `all` the answers in each world, or the `first`.
*/

%!  ground(+KB, +Setting, +Formula, +Wanted, +Goal, ?Template, -Result) is det.
%
%   Result is `[News, Answers, Lasting]`, with a `[Guard, Template]` for each answer, or else
%   `too_large(Blamed)`. A goal that is too large to ground may still tell few worlds apart.
%   Lasting is false if the result may change while KB does not.

ground(KB, Setting, Formula, Wanted, Goal, Template, Result) :-
    nb_setval(nesy_lasting, true),
    allowed(KB, Goal, Allowed),
    Setting = [Facts, _],
    (   member(Fact, Facts),
        memberchk(Fact, [(_ :- _), <-(_, _), ::(_, _), \+ _])
    ->  Version = changing
    ;   generation(KB, Version)
    ),
    know_predicates(Version),
    Setting = [_, Limits],
    memberchk(inferences(Most), Limits),
    Job = job(KB, Setting, Formula, Wanted, KB:Allowed, Template),
    (   memberchk(widened(1), Limits)
    ->  turn(Job, ground_goal, Most, Result)
    ;   by_turns(Job, 400_000, Most, Result),
        seek_error(Job, Most)
    ).

%   A function of labels may be undefined in a case that no world reaches, so grounding goes on.
%   Where such an error is to be raised, some worlds are run to find it.

seek_error(job(KB, [Facts, Limits], Formula, Wanted, Goal, _), Most) :-
    (   intolerant,
        with_formula(KB, Formula, Limits, recall(undefined_case, _))
    ->  wanted(Wanted, Goal, Run),
        within(KB, [Facts, [inferences(400_000)|Limits]], Most, scratch, worlds([], Run, _), _, _)
    ;   true
    ).

%   What grounding has derived is remembered, so each turn goes on from the last. A function
%   with too many inputs to list has as many worlds.

by_turns(Job, Inferences0, Most, Result) :-
    Inferences is min(Inferences0, Most),
    turn(Job, ground_goal, Inferences, Outcome),
    Brief is max(Inferences // 3, Inferences * (Inferences // Most)),
    arg(1, Job, KB),
    (   \+ ( Outcome = too_large(Blamed), \+ python_predicate(KB, Blamed) )
    ->  Result = Outcome
    ;   turn(Job, enumerate_goal, Brief, Result),
        Result \= too_large(_)
    ->  true
    ;   Inferences < Most
    ->  More is 15 * Inferences,
        by_turns(Job, More, Most, Result)
    ;   Result = Outcome
    ).

%   Only the limit for all turns interrupts Prolog, which may be loading a library.

turn(Job, How, Inferences, Result) :-
    Job = job(KB, [Facts, Limits], Formula, Wanted, Goal, Template),
    memberchk(inferences(Most), Limits),
    within(KB, [Facts, [inferences(Inferences)|Limits]], Most, Formula,
           answers(call(How, Wanted, Goal, Template), Found, Raised), Found, Outcome),
    (   Outcome = too_large(_)
    ->  Result = Outcome
    ;   nonvar(Raised),
        \+ avoids_errors(Job, Most)
    ->  raise_again(Raised)
    ;   with_formula(KB, Formula, Limits, news(News)),
        Result = [News|Outcome]
    ).

%   Grounding derives all the answers of a call, so it meets errors in clauses that a caller's cut
%   keeps Prolog from. Such an error is told by the world of first labels, or that of last ones.

avoids_errors(job(KB, [Facts, Limits], _, _, Goal, _), Most) :-
    member(Choose, [first_label, last_label]),
    Run = with_runs(Goal, in_world([], Choose, [], Goal, _, _)),
    catch(within(KB, [Facts, Limits], Most, scratch, Run, ended, Outcome), error(_, _), fail),
    Outcome == ended.

last_label(_, _, Set, Taken, _) :-
    Taken is 1 << msb(Set).

answers(Grounding, [Answers, Lasting], Raised) :-
    with_calls(call(Grounding, Found)),
    ignore(noted_error(Raised)),
    spend(0),                           % the program may have caught the inference limit
    findall([Wire, Values], ( member(Guard-(Values-_), Found), guard_wire(Guard, Wire) ), Answers),
    nb_getval(nesy_lasting, Lasting).

allowed(KB, Goal, Allowed) :-
    findall(\+ Forbidden, declared(KB, constraint(Forbidden), _), Checks),
    comma_list(Allowed, [call(Goal)|Checks]).

within(KB, [Facts, Limits], Most, Formula, Goal, Success, Result) :-
    catch(( call_with_inference_limit(with_formula(KB, Formula, Limits, with_facts(KB, Facts, Goal)),
                                      Most, Outcome),
            (   Outcome == inference_limit_exceeded
            ->  Result = too_large(goal)
            ;   Result = Success
            )
          ),
          Ball,
          refusal(Ball, Result)).

refusal(Ball, too_large(Blamed)) :-
    (   Ball = nesy_too_large(Blamed)
    ->  true
    ;   Ball = error(resource_error(_), Context),
        is_dict(Context, stack_overflow)
    ->  Blamed = goal
    ;   throw(Ball)
    ).

with_facts(_, [], Goal) :-
    !,
    once(Goal).
with_facts(KB, Facts, Goal) :-
    forall(( \+ problog(KB), member(Fact, Facts) ), make_dynamic(KB, Fact)),
    setup_call_cleanup(abolish_private_tables,
                       snapshot(( forall(member(Fact, Facts), assume(KB, Fact)), Goal )),
                       abolish_private_tables).

assume(KB, Fact) :-
    (   problog(KB)
    ->  expanded(KB, Fact, Clauses),
        (   memberchk((:- _), Clauses)
        ->  throw(format('A disjunction, t(_) or nn cannot hold for one goal alone. Use kb.add.', []))
        ;   forall(member(Clause, Clauses), ( make_dynamic(KB, Clause), assertz(KB:Clause) ))
        )
    ;   memberchk(Fact, [::(_, _), (::(_, _) :- _)]),
        \+ current_op(_, _, KB:(::))
    ->  throw(format('A fact with :: needs a program that uses ::, or load_kb(..., problog=True).', []))
    ;   assertz(KB:Fact)
    ).

%!  explore(+KB, +Setting, +How, +Budget, +Wanted, +Goal, ?Template, -Result) is det.
%
%   Result is `[Slots, Worlds, Extent]` as from the predicate How, `search` or `sample`, with each
%   world as `[Results, Labels]`. Or it is `too_large(Blamed)`, if one run seems not to end.

explore(KB, Setting, How, Budget, Wanted, Goal, Template, Result) :-
    allowed(KB, Goal, Allowed),
    wanted(Wanted, KB:Allowed, Run),
    Setting = [_, Limits],
    memberchk(inferences(Most), Limits),
    within(KB, Setting, Most, scratch,
           ( call(How, Budget, Template, Run, Found, Extent),
             findall([Results, Wire],
                     ( member(Results-Labels, Found), guard_wire(Labels, Wire) ),
                     Worlds),
             slots(Slots)
           ),
           [Slots, Worlds, Extent], Result).

wanted(first, Goal, once(Run)) :-
    wanted(all, Goal, Run).
wanted(all, Goal, tolerant(Goal, after_a_slot)).

after_a_slot(_) :-
    nb_getval(nesy_consulted, true).

slots(Slots) :-
    news(News),
    findall(Slot, member([_, _, _, slot, Slot], News), Slots).

%!  run_worlds(+KB, +Setting, +Goal, ?Template, +Slots0, +Worlds, -Result) is det.
%
%   Each of Worlds gives the label positions of Slots0, from 0. Result is `[Slots, Outcomes]`, with
%   an outcome for each world: a list of its first answer or an empty list; `forbidden` if Goal
%   consulted a slot and a constraint is violated; or `unknown` if a further slot was consulted.
%   Such a slot takes its first label, so that the run can find more.

run_worlds(KB, [Facts, Limits], Goal, Template, Slots0, Worlds, [Slots, Outcomes]) :-
    allowed(KB, Goal, Whole),
    Runs = ( maplist(known_slot(KB), Slots0, Ids),
             maplist(outcome(KB:Goal, Template, Ids), Worlds, Outcomes),
             slots(Slots)
           ),
    with_facts(KB, Facts, with_formula(KB, scratch, Limits, with_runs(KB:Whole, Runs))).

known_slot(KB, [Name|Inputs], Id) :-
    once(slot_source(KB, Name, _, _, List, _)),
    Labels =.. [labels|List],
    slot_variable([Name|Inputs], Labels, Id).

outcome(Goal, Template, Ids, World, Outcome) :-
    maplist(fixed, Ids, World, Fixed),
    in_world(Fixed, first_label, Verdict,
             catch(verdict(Goal, Template, Verdict), error(Formal, Context),
                   Verdict = error(Formal, Context)),
             [Found], Fresh),
    (   Fresh \== []
    ->  Outcome = unknown
    ;   Found = error(_, _)
    ->  throw(Found)
    ;   Outcome = Found
    ).

fixed(Id, At, Id-Set) :-
    Set is 1 << At.

verdict(KB:Goal, Template, Verdict) :-
    wanted(first, KB:Goal, Run),
    findall(Template, Run, Answers),
    (   nb_getval(nesy_consulted, true),
        forbidden(KB, _)
    ->  Verdict = forbidden
    ;   Verdict = Answers
    ).

%!  stated_at(+KB, +Name, +Goal, -Place) is det.
%
%   Place is "File:Line: " for the last `query` or `evidence` clause about Goal, or else "".

stated_at(KB, Name, Goal, Place) :-
    unsigned(Goal, Atom),
    findall(Line-File,
            ( current_predicate(Name, KB:Head),
              clause(KB:Head, _, Clause),
              arg(1, Head, Stated),
              unsigned(Stated, Atom),
              clause_property(Clause, file(File)),
              clause_property(Clause, line_count(Line))
            ),
            Places),
    (   max_member(Line-File, Places)
    ->  format(string(Place), '~w:~d: ', [File, Line])
    ;   Place = ""
    ).

unsigned(Goal, Atom) :-
    (   nonvar(Goal),
        ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  unsigned(Inner, Atom)
    ;   Atom = Goal
    ).

%!  file_names(+KB, +Suffixes, -Use) is det.
%
%   Use is what the program does with atoms that end in one of Suffixes: `mentioned` if a clause
%   holds one, `inspected` if one may be taken apart, tested or ordered, or else `opaque`.

file_names(KB, Suffixes, Use) :-
    (   file_name(KB, Suffixes, _)
    ->  Use = mentioned
    ;   clause_part(KB, Body, Goal),
        Body \== true,
        reads_text(Goal)
    ->  Use = inspected
    ;   Use = opaque
    ).

reads_text(Goal) :-
    compound(Goal),
    functor(Goal, Name, _),
    (   memberchk(Name, [ atom, atomic, compound, functor, =.., compare, @<, @=<, @>, @>=, sort, msort,
                          keysort, predsort, setof, max_member, min_member
                        ])
    ;   member(Part, [atom_, atomic_, '_atom', string, text, file, name, format]),
        sub_atom(Name, _, _, _, Part),
        predicate_property(system:Goal, defined)
    ).
