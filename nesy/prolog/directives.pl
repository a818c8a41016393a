:- module(nesy_directives,
          [ directive/4,                % +KB, +Module:Directive, +Place, -Clauses
            declarations/3,             % +KB, +Name, -Declarations
            declared/3,                 % ?KB, ?Declaration, ?Place
            source/6,                   % ?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior
            python_predicate/2,         % ?KB, ?Indicator
            given_predicate/3,          % +KB, ?Indicator, -Kind
            slot_source/6,              % ?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior
            clause_source/7,            % ?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior, ?Text
            problog/1,                  % ?Module
            note_rules/1,               % +KB
            new_rules/1,                % ?KB
            recursive/3                 % ?KB, ?Indicator, ?Component
          ]).
:- set_module(base(system)).

/** <module> The directives that nesy adds to Prolog

They are expanded while a file loads, so they need no import and take no predicate names.
*/

:- dynamic declared/3, source/6, clause_source/7, python_predicate/2.
:- dynamic problog/1, new_rules/1, unknown_fails/1, recursive/3.
:- multifile nesy_modules:forget/1.

nesy_modules:forget(KB) :-
    retractall(declared(KB, _, _)),
    retractall(source(KB, _, _, _, _, _)),
    retractall(clause_source(KB, _, _, _, _, _, _)),
    retractall(python_predicate(KB, _)),
    forall(nesy_modules:owner(Module, KB), retractall(problog(Module))),
    maplist(retractall, [new_rules(KB), unknown_fails(KB), recursive(KB, _, _)]).

%!  problog(?Module) is nondet.
%!  new_rules(?KB) is nondet.
%!  unknown_fails(?KB) is nondet.
%!  recursive(?KB, ?Indicator, ?Component) is nondet.
%
%   What the files in problog/ note, so that others can ask without loading them: Module has
%   ProbLog's meaning; KB has rules that were not yet searched for cycles; it has declared
%   `unknown(fail)`; and the predicate may meet a variant of its own call.

%!  note_rules(+KB) is det.

note_rules(KB) :-
    (   problog(KB),
        \+ new_rules(KB)
    ->  assertz(new_rules(KB))
    ;   true
    ).

%!  source(?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior) is nondet.
%
%   True when Name is a `neural` or `choice` predicate. Each of Arguments is `percept`, `term`
%   or the list of an index's values. Prior is a list of weights, or `[]` if none was given.

%!  python_predicate(?KB, ?Indicator) is nondet.
%!  given_predicate(+KB, ?Indicator, -Kind) is nondet.
%
%   A predicate that a function answers; and any whose one clause is nesy's.

given_predicate(KB, Name/Arity, Kind) :-
    (   source(KB, Name, Kind, Arguments, _, _),
        length([_|Arguments], Arity)
    ;   python_predicate(KB, Name/Arity),
        Kind = 'Python'
    ).

%!  slot_source(?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior) is nondet.
%!  clause_source(?KB, ?Name, ?Kind, ?Arguments, ?Labels, ?Prior, ?Text) is nondet.
%
%   All that slots are named after: those predicates, and the sources of annotated clauses, which
%   problog/annotations.pl describes. Text is the clause.

slot_source(KB, Name, Kind, Arguments, Labels, Prior) :-
    (   source(KB, Name, Kind, Arguments, Labels, Prior)
    ;   clause_source(KB, Name, Kind, Arguments, Labels, Prior, _)
    ).
slot_source(KB, ::, weighted, [term, term, term], [true, false], []) :-
    problog(KB).

%!  declarations(+KB, +Name, -Declarations) is det.
%
%   Declarations are the `[Directive, Place]` pairs of the directives called Name, in order.

declarations(KB, Name, Declarations) :-
    findall([Term, Place], ( declared(KB, Term, Place), functor(Term, Name, _) ), Declarations).

%!  directive(+KB, +Directive, +Place, -Clauses) is semidet.
%
%   True when the module-qualified Directive is one of nesy's and Clauses take its place.
%
%   @error nesy(malformed(Directive, Fault))

directive(KB, _:Directive, _, []) :-
    subsumes_term('$source'(_, _, _, _, _, _), Directive),
    !,
    Directive = '$source'(Name, Kind, Arguments, Labels, Prior, Text),
    retractall(clause_source(KB, Name, _, _, _, _, _)),
    assertz(clause_source(KB, Name, Kind, Arguments, Labels, Prior, Text)).
directive(KB, Module:Directive, Place, Clauses) :-
    compound(Directive),
    compound_name_arity(Directive, Name, Arity),
    (   aleph_declaration(Name/Arity)
    ->  \+ current_predicate(Module:Name/Arity),
        Usual = Arity
    ;   memberchk(Name/Usual, [ neural/2, choice/2, constraint/1, modeh/2, modeb/2,
                                determination/2, set/2, parameter/2
                              ])
    ),
    (   Arity == Usual
    ->  catch(declare(Directive, KB, Module, Declaration, Clauses),
              malformed(Fault),
              throw(error(nesy(malformed(Directive, Fault)), _))),
        assertz(declared(KB, Declaration, Place))
    ;   \+ current_predicate(Module:Name/Arity),
        throw(error(nesy(malformed(Directive, arity(Usual))), _))
    ).

%   These are common words, so a predicate of the program goes first.

aleph_declaration(Indicator) :-
    memberchk(Indicator, [ mode/2, aleph_set/2, noset/1, lazy_evaluate/1, positive_only/1, model/1,
                           commutative/1, symmetric/1, abducible/1, text/2
                         ]).

declare(neural(Spec, Values), KB, _, neural(Spec, Values), [Clause]) :-
    values(Values, Labels),
    declare_source(KB, neural, Spec, Labels, [], Clause).
declare(choice(Spec, Values), KB, _, choice(Spec, Values), [Clause]) :-
    values(Values, Items),
    weighted(Items, Labels, Prior),
    declare_source(KB, choice, Spec, Labels, Prior, Clause).
declare(constraint(Goal), _, Module, constraint(Module:Goal), []) :-
    require(callable(Goal), constraint).
declare(parameter(Name, Value), KB, _, parameter(Name, Value),
        [(:- dynamic(KB:parameter/2)), (:- discontiguous(KB:parameter/2)), KB:parameter(Name, Value)]) :-
    require(( ground(Name), number(Value) ), parameter).
declare(modeh(Recall, Atom), _, _, modeh(Recall, Atom), []) :-
    check_mode(Recall, Atom).
declare(modeb(Recall, Atom), _, _, modeb(Recall, Atom), []) :-
    check_mode(Recall, Atom).
declare(determination(Head, Body), _, _, determination(Head, Body), []) :-
    require(( indicator(Head), indicator(Body) ), determination).
declare(set(Name, Value), _, Module, set(Name, Value), []) :-
    \+ current_predicate(Module:set/2).
declare(mode(Recall, Atom), _, _, mode(Recall, Atom), []) :-
    check_mode(Recall, Atom).
declare(aleph_set(Name, Value), _, _, set(Name, Value), []).
declare(noset(Name), _, _, noset(Name), []).
declare(text(Atom, Words), _, _, text(Atom, Words), []).
declare(Property, _, _, Property, []) :-
    Property =.. [Name, Indicator],
    memberchk(Name, [lazy_evaluate, positive_only, model, commutative, symmetric, abducible]),
    require(indicator(Indicator), predicate).

require(Goal, Fault) :-
    (   call(Goal)
    ->  true
    ;   throw(malformed(Fault))
    ).

indicator(Term) :-
    subsumes_term(_/_, Term),
    Term = Name/Arity,
    atom(Name),
    integer(Arity).

check_mode(Recall, Atom) :-
    require(( Recall == (*) ; integer(Recall), Recall > 0 ), recall),
    require(callable(Atom), mode),
    require(ground(Atom), mode).

values(Spec, Values) :-
    require(ground(Spec), values),
    (   Spec = between(Low, High)
    ->  require(( integer(Low), integer(High), numlist(Low, High, Values) ), values)
    ;   require(( is_list(Spec), Spec \== [] ), values),
        Values = Spec
    ).

weighted(Items, Labels, Prior) :-
    (   \+ ( member(_-Weight, Items), number(Weight) )
    ->  Labels = Items,
        Prior = []
    ;   require(( pairs_keys_values(Items, Labels, Prior), maplist(number, Prior) ), weights),
        sum_list(Prior, Total),
        require(( min_list(Prior, Least), Least >= 0, abs(Total - 1) < 1.0e-3 ), total(Total))
    ).

declare_source(KB, Kind, Spec, Labels, Prior, (Head :- Body)) :-
    require(ground(Spec), signature),
    require(signature(Kind, Spec, Name, Arguments, At), signature),
    require(forall(member(Values, [Labels|Arguments]), ( atom(Values) ; is_set(Values) )), repeats),
    require(( Kind == choice ; member(Input, Arguments), atom(Input) ), no_input),
    forall(source(KB, Name, Kind0, Arguments0, Labels0, _),
           require(Kind0-Arguments0-Labels0 == Kind-Arguments-Labels, twice(Name))),
    require(\+ clause_source(KB, Name, _, _, _, _, _), twice(Name)),
    retractall(source(KB, Name, _, _, _, _)),
    assertz(source(KB, Name, Kind, Arguments, Labels, Prior)),
    same_length(Arguments, Given),
    nth1(At, HeadArguments, Label, Given),
    Head =.. [Name|HeadArguments],
    Choices =.. [labels|Labels],
    body(Arguments, Given, Inputs, nesy_worlds:observe(Name, Inputs, Choices, Label), Body).

%   At is the position of the label among the arguments.

signature(Kind, Name/Arity, Name, Arguments, Arity) :-
    !,
    indicator(Name/Arity),
    succ(Inputs, Arity),
    length(Arguments, Inputs),
    (   Kind == neural
    ->  maplist(=(percept), Arguments)
    ;   maplist(=(term), Arguments)
    ).
signature(_, Spec, Name, Arguments, At) :-
    compound(Spec),
    compound_name_arguments(Spec, Name, Specs0),
    nth1(At, Specs0, -label, Specs),
    maplist(argument, Specs, Arguments).

argument(+percept, percept).
argument(+term, term).
argument(Spec, Values) :-
    ( is_list(Spec) ; Spec = between(_, _) ),
    values(Spec, Values).

body([], [], [], Observe, Observe).
body([term|Arguments], [Term|Given], [Term|Inputs], Observe, Body) :-
    !,
    body(Arguments, Given, Inputs, Observe, Body).
body([percept|Arguments], [Term|Given], [Percept|Inputs], Observe,
     (nesy_worlds:percept(Term, Percept), Body)) :-
    !,
    body(Arguments, Given, Inputs, Observe, Body).
body([Values|Arguments], [Index|Given], [Index|Inputs], Observe,
     (nesy_worlds:index(Index, Values), Body)) :-
    body(Arguments, Given, Inputs, Observe, Body).
