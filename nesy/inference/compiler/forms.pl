:- module(nesy_forms,
          [ compile/7,                  % +KB, +Form, +Wanted, +Setting, +Goal, ?Answer, -Result
            compile_shared/5,           % +KB, +Setting, +Goal, +Observed, -Result
            select_nodes/4,             % +KB, +Selector, +Observations, -Nodes
            run_worlds/7,               % +KB, +Setting, +Goal, ?Answer, +Slots, +Worlds, -Result
            file_names/3,               % +KB, +Suffixes, -Use
            predicates/2                % +KB, -Predicates
          ]).
:- set_module(base(system)).
:- use_module(slots, [in_world/6, label_set/2, option/1, slot_id/2, with_slots/4]).
:- use_module(table, [first_label/5, worlds/3]).
:- use_module(graph, [graph/4, worlds_graph/3]).
:- autoload(search, [search/4]).
:- autoload(split, [matches/5, split/5]).
:- use_module('../../prolog/dependencies', [clause_part/3, file_name/3]).
:- use_module('../../prolog/directives', [declared/3]).
:- use_module('../../prolog/modules', [own_predicate/2]).
:- use_module('../../prolog/worlds', [holds/2]).

/** <module> What Python asks of the three forms */

%!  compile(+KB, +Form, +Wanted, +Setting, +Goal, ?Answer, -Result) is semidet.
%
%   Result is `[Slots, Calls, Answers, Complete, Inferences]` for Goal in Form: `graph`, `table`
%   or `search`. Wanted is `first` or `all` answers in each world. False if Form cannot do it.

compile(KB, Form, Wanted, Setting, Goal, Answer, [Slots, Calls, Answers, Complete, Inferences]) :-
    statistics(inferences, Start),
    catch(with_slots(KB, Setting, form(Form, Wanted, KB:Goal, Answer, Calls, Answers, Complete), Slots),
          nesy_too_large,
          fail),
    statistics(inferences, End),
    Inferences is End - Start.

form(graph, _, KB:Goal, Answer, Calls, Answers, true) :-
    findall(\+ Forbidden, declared(KB, constraint(Forbidden), _), Checks),
    comma_list(Checked, [Goal|Checks]),
    option(inferences(Most)),
    attempt(call_with_inference_limit(graph(KB:Checked, Answer, Calls, Answers), Most, Outcome)),
    Outcome \== inference_limit_exceeded.
form(table, Wanted, Goal, Answer, Calls, Answers, true) :-
    worlds(Answer, wanted(Wanted, Goal), Worlds),
    worlds_graph(Worlds, Calls, Answers).
form(search, Wanted, Goal, Answer, Calls, Answers, Complete) :-
    search(Answer, wanted(Wanted, Goal), Worlds, Complete),
    worlds_graph(Worlds, Calls, Answers).

wanted(first, KB:Goal) :-
    once(holds(KB, Goal)).
wanted(all, KB:Goal) :-
    holds(KB, Goal).

%   A shortcut runs code that plain Prolog may never reach, so its errors prove nothing. If they
%   are real, the table meets them again.

attempt(Goal) :-
    catch(Goal, Ball, abandon(Ball)).

abandon(Ball) :-
    debug(nesy, 'Shortcut abandoned: ~W', [Ball, [quoted(true), max_depth(8)]]),
    Ball == nesy(host),
    throw(Ball).

%!  compile_shared(+KB, +Setting, +Goal, +Observed, -Result) is semidet.
%
%   Result is `[Graph, Live, Observed-Test]`: the graph of the part of Goal that does not depend
%   on the variables Observed, as from compile/7, and what select_nodes/4 needs.

compile_shared(KB, Setting, Goal, Observed, [Graph, Live, Observed-Test]) :-
    attempt(call_with_inference_limit(split(KB:Goal, Observed, Shared, Live, Test), 1_000_000, Outcome)),
    Outcome \== inference_limit_exceeded,
    compile(KB, graph, first, Setting, Shared, Live, Graph).

%!  select_nodes(+KB, +Selector, +Observations, -Nodes) is semidet.

select_nodes(_, [Answers, Live, Test], Observations, Nodes) :-
    attempt(matches(Answers, Live, Test, Observations, Nodes)).

%!  run_worlds(+KB, +Setting, +Goal, ?Answer, +Slots0, +Worlds, -Result) is det.
%
%   Each of Worlds gives the label positions of Slots0. Result is `[Slots, Outcomes]`, with an
%   outcome for each world: a list of its first answer, an empty list, or `unknown` if it
%   consulted a further slot. Such a slot takes its first label, so that the run can find more.

run_worlds(KB, Setting, Goal, Answer, Slots0, Worlds, [Slots, Outcomes]) :-
    with_slots(KB, Setting,
               ( maplist(slot_id, Slots0, Ids),
                 maplist(outcome(KB:Goal, Answer, Ids), Worlds, Outcomes)
               ),
               Slots).

outcome(Goal, Answer, Ids, World, Outcome) :-
    maplist(label_set, World, Sets),
    pairs_keys_values(Fixed, Ids, Sets),
    in_world(Fixed, first_label, Answer-Error,
             catch(wanted(first, Goal), error(Formal, Context), Error = error(Formal, Context)),
             Results, Fresh),
    (   Fresh \== []
    ->  Outcome = unknown
    ;   Results = [_-Raised],
        nonvar(Raised)
    ->  throw(Raised)
    ;   pairs_keys(Results, Outcome)
    ).

%!  file_names(+KB, +Suffixes, -Use) is det.
%
%   Use is what the program does with atoms that end in one of Suffixes: `mentioned` if a clause
%   holds one, `inspected` if one may be taken apart, or else `opaque`.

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
    member(Part, [atom_, atomic_, '_atom', string, text, file, name, format]),
    sub_atom(Name, _, _, _, Part),
    predicate_property(system:Goal, defined).

%!  predicates(+KB, -Predicates) is det.
%
%   Predicates are the `[Name, Arity]` pairs that KB defines and its goals can call.

predicates(KB, Predicates) :-
    findall([Name, Arity],
            ( own_predicate(KB, _:Head),
              functor(Head, Name, Arity),
              current_predicate(KB:Name/Arity)
            ),
            Found),
    sort(Found, Predicates).
