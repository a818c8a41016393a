:- module(nesy_applying,
          [ apply_function/3            % +Indicator, +Inputs, ?Output
          ]).
:- set_module(base(system)).
:- use_module('../../prolog/host', [ask/2]).
:- use_module(errors, [note_if_all_raise/2, undefined_case/0]).
:- use_module(formula, [limit/1, remembered/3, variable/3]).
:- use_module(guards, [cases_mask/2, post/1]).
:- use_module(flats, [distinct_values/2, flat/4, term_of/2]).
:- use_module(sums, [tabulated/2]).
:- use_module(values, [expand/1, free_variables/2, stands_for/2, times_cases/3, value/2]).
:- use_module(answers, [unsupported/1]).
:- use_module(native, [natively/1]).

/** <module> A Python function of symbolic terms

Python calls it on every combination of their values, and returns the least automaton that reads
those in turn and ends in the outcome; see `outcomes.py`. Its state after each is a variable.
*/

%!  apply_function(+Indicator, +Inputs, ?Output) is nondet.

apply_function(Indicator, Inputs, Output) :-
    term_attvars(Inputs, Parts),
    (   \+ free_variables(Inputs, [])
    ->  unsupported(unbound_input)
    ;   Parts == []
    ->  natively(nesy_python:function(Indicator, Inputs, Output))
    ;   member(Part, Parts),
        value(Part, nested(_, _, _))
    ->  expand(Part),
        apply_function(Indicator, Inputs, Output)
    ;   limit(table(Most)),
        foldl(times_cases, Parts, 1, Count),
        maplist(flat_value, Parts, Flats),
        (   entangled(Parts, Flats, Part)
        ->  expand(Part),
            apply_function(Indicator, Inputs, Output)
        ;   Count > Most
        ->  throw(nesy_too_large(Indicator))
        ;   copy_term_nat(Parts-Inputs, Places-Template),
            b_getval(nesy_catching, Catching),
            variant_sha1(applied(Indicator, Places-Template, Flats, Catching), Hash),
            remembered(Hash, results(Indicator, Places-Template, Flats, Results), Results),
            (   Results == []
            ->  note_if_all_raise(maplist(term_of, Flats, Places),
                                  nesy_python:function(Indicator, Template, _))
            ;   true
            ),
            member(Result, Results),
            Result = flat(Variable, _, Mask),
            post(Variable-Mask),
            stands_for(Output, Result)
        )
    ).

flat_value(Part, Flat) :-
    value(Part, Value),
    tabulated(Value, Flat).

%   Part has one value, or the same variable as another.

entangled(Parts, Flats, Part) :-
    nth1(At, Flats, Flat, Others),
    \+ ( Flat = flat(Variable, _, _), \+ memberchk(flat(Variable, _, _), Others) ),
    nth1(At, Parts, Part).

%   Results has a flat value for the first answer, one for the second, and so on.

results(Indicator, Places-Template, Flats, Results) :-
    maplist(distinct_values, Flats, Pairs),
    maplist(pairs_keys, Pairs, Columns),
    repeat,                             % Python returns now and then, so that it can be stopped
    ask(tabulate(Indicator, Places, Template, Columns), Reply),
    Reply \== unfinished,
    !,
    (   Reply = [Steps, Outcomes],
        ground(Outcomes),
        ( memberchk(undefined, Outcomes) -> undefined_case ; true )
    ->  foldl(step, Flats, Pairs, Steps, -1/1, Last),
        nth_answers(Outcomes, Last, Results)
    ;   Reply == lazy                   % only the whole goal knows how many answers it takes
    ->  throw(nesy_whole(Indicator))
    ;   unsupported(function_raised)
    ).

step(flat(Id/_, _, _), Pairs, [Count, Moves], Before/States, After) :-
    All is (1 << States) - 1,
    findall([Mask, Before, All, Next], ( nth1(At, Pairs, _-Mask), nth1(At, Moves, Next) ), Rows),
    variable(function(Id, Rows), Count, After).

nth_answers(Outcomes, Variable, Results) :-
    findall(Case, nth0(Case, Outcomes, [_|_]), Cases),
    (   Cases == []
    ->  Results = []
    ;   maplist(first_answer, Outcomes, Firsts, Rests),
        Values =.. [values|Firsts],
        cases_mask(Cases, Mask),
        flat(Variable, Values, Mask, Result),
        Results = [Result|Later],
        nth_answers(Rests, Variable, Later)
    ).

first_answer(Outcome, First, Rest) :-
    (   Outcome = [First|Rest]
    ->  true
    ;   First-Rest = '$undefined'-[]
    ).
