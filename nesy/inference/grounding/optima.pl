:- module(nesy_optima,
          [ optima/5,                   % +Order, +Stage, +Before, +Found, -Answers
            canonical/2                 % +Guards0, -Guards
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module('../../prolog/host', [ask/2]).
:- use_module(formula, [news/1, variable/3]).
:- use_module(guards, [cases_mask/2, either/2, normal_guard/2]).
:- use_module(flats, [entries/2, flat/4]).
:- use_module(sums, [tabulated/2]).
:- use_module(values, [concrete/1, value/2]).
:- use_module(answers, [collect/4, resume/2, unmarked/2, unsupported/1]).

/** <module> Tables that keep the least or the greatest argument

For each value, such a table keeps the guard "at least as good as this". Round a cycle there are
ever more ways to a cost, so the decision diagram is asked which guards are the same function. That
drops the costs that are never the best, and shows when the table has stopped changing.
*/

%!  optima(+Order, +Stage, +Before, +Found, -Answers) is det.
%
%   The template is `[Value|Keys]`. Answers has, for each Keys, the `min` or `max` of the values in
%   Before and Found. Stage is `growing` inside a cycle, and else `finished`.

optima(Order, Stage, Before, Found, Answers) :-
    append(Before, Found, Marked),
    maplist(unmarked, Marked, All),
    collect(Keys-Candidate, ( resume(All, [Term|Keys]), concrete(Keys), candidate(Term, Candidate) ),
            Candidates, _),
    (   ground(Candidates)
    ->  true
    ;   unsupported(unbound_key)
    ),
    findall(Keys-(Guard-Candidate), member(Guard-((Keys-Candidate)-_), Candidates), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    convlist(optimum(Order, Stage), Groups, Answers).

candidate(Term, Value) :-
    (   value(Term, Stored),
        Stored \= nested(_, _, _)
    ->  tabulated(Stored, Value)
    ;   concrete(Term),
        Value = constant(Term)
    ).

optimum(Order, Stage, Keys-Candidates, Last-Frozen) :-
    maplist(with_entries, Candidates, Listed),
    findall(Term, ( member(candidate(_, _, Entries), Listed), member(_-Term, Entries) ), Terms),
    direction(Order, Ascending, AsGood),
    sort(0, Ascending, Terms, Bounds),
    maplist(reached(AsGood, Listed), Bounds, Guards0),
    (   Stage == growing
    ->  canonical(Guards0, Guards)
    ;   Guards = Guards0
    ),
    pairs_keys_values(Steps0, Guards, Bounds),
    rising(Steps0, never, Steps),
    pairs_keys_values(Steps, Ladder, Values),
    last(Ladder, Last),
    (   Values = [Only]
    ->  Frozen = [Only|Keys]-[]
    ;   length(Ladder, Count),
        variable(first(Ladder), Count, Variable),
        Table =.. [values|Values],
        Mask is (1 << Count) - 1,
        flat(Variable, Table, Mask, Flat),
        Frozen = [Best|Keys]-[Best=Flat]
    ).

direction(min, @<, @=<).
direction(max, @>, @>=).

with_entries(Guard-Value, candidate(Guard, Value, Entries)) :-
    entries(Value, Entries).

reached(AsGood, Candidates, Bound, Guard) :-
    convlist(within(AsGood, Bound), Candidates, Guards),
    either(Guards, Guard).

within(AsGood, Bound, candidate(Guard0, Value, Entries), Guard) :-
    findall(Case, ( member(Case-Term, Entries), call(AsGood, Term, Bound) ), Cases),
    Cases \== [],
    (   same_length(Cases, Entries)
    ->  Guard = Guard0
    ;   Value = flat(Variable, _, _),
        cases_mask(Cases, Mask),
        normal_guard([Variable-Mask|Guard0], Guard)
    ).

%!  canonical(+Guards0, -Guards) is det.
%
%   Guards that hold in the same worlds become the same, and those that hold in none `never`.

canonical(Guards0, Guards) :-
    news(News),
    maplist(maplist(literal_wire), Guards0, Wires),
    ask(canonical(News, Wires), Canonical),
    maplist(canonical_guard, Canonical, Guards).

literal_wire(Id/Count-Mask, [Id, Count, Mask]).

canonical_guard(never, never) :-
    !.
canonical_guard(Wires, Guard) :-
    maplist(literal_wire, Guard, Wires).

rising([], _, []).
rising([Guard-Bound|Steps0], Previous, Steps) :-
    (   Guard == Previous
    ->  Steps = Later
    ;   Steps = [Guard-Bound|Later]
    ),
    rising(Steps0, Guard, Later).
