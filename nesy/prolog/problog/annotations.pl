:- module(nesy_annotations,
          [ slot_goals/7,               % +Use, +KB, +Module, +Pairs, +Body, -Declarations, -Goals
            forget_source/2,            % +KB, +Source
            clause_slot/3,              % +Body, -Written, -Number
            named_variables/3,          % +KB, ?Written, +Number
            written_text/2              % +Written, -Text
          ]).
:- set_module(base(system)).
:- use_module('../directives', [slot_source/6]).
:- use_module(faults, [refuse/1]).
:- use_module(goals, [outer_variables/2]).
:- use_module(negation, [prolog_head/2]).
:- use_module(weights, [weights/2]).

/** <module> The slot of an annotated clause

A clause with weights has the slot `[Source, Weights, Written, Number]`. Written is the clause as
the user wrote it, so each grounding of its variables has a slot. Number tells apart clauses that
would otherwise share one.

  | Annotation  | Source |
  | Numbers     | `::` for one head, and `::N` for a disjunction with N outcomes. The slot holds the weights. |
  | `t(_)`      | One for the clause, named after it. |
  | `nn/3,4`    | One for the clause, named after the network. The slot holds only its inputs. |
*/

:- dynamic numbered/6.                  % Hash, KB, Unweighted, Number, Names, Source
:- dynamic name_from/3.                 % KB, Name, Source
:- multifile nesy_modules:forget/1.

nesy_modules:forget(KB) :-
    retractall(numbered(_, KB, _, _, _, _)),
    retractall(name_from(KB, _, _)).

%!  forget_source(+KB, +Source) is det.
%
%   Free the names and numbers of a source that is about to be loaded again.

forget_source(KB, Source) :-
    retractall(numbered(_, KB, _, _, _, Source)),
    forall(retract(name_from(KB, Name, Source)),
           retractall(nesy_directives:clause_source(KB, Name, _, _, _, _, _))).

loading_source(Source) :-
    ( source_location(_, _), prolog_load_context(source, Source) -> true ; Source = none ).

%!  slot_goals(+Use, +KB, +Module, +Pairs, +Body, -Declarations, -Goals) is det.
%
%   Each of Goals is true where the slot chooses that head of Pairs. Use is `clause` or `pattern`.

slot_goals(Use, KB, _, [weight(Network)-Head], Body, Declarations, [Goal]) :-
    compound(Network),
    compound_name_arguments(Network, nn, Arguments),
    !,
    written([weight(Network)-Head], Body, Written),
    network_goal(Arguments, Use, KB, Written, Declarations, Goal).
slot_goals(Use, KB, Module, Pairs, Body, Declarations, Goals) :-
    written(Pairs, Body, Written),
    maplist(weight_and_head, Pairs, Given, Heads),
    (   member(Weight, Given),
        learned(Weight)
    ->  Weights = [],
        Weigh = true,
        starts(Given, Starts, Fixed),
        named(Written, NamedClause),
        unweighted(NamedClause, Shown),
        ( Shown = (Left :- _) -> true ; Left = Shown ),
        semicolon_list(Left, NamedHeads),
        written_text(Shown, Wanted),
        foldl(head_label, NamedHeads, Own, [], _),
        labels(Own, none, Starts, Labels),
        fresh_name(Use, KB, Wanted, Name),
        written_text(NamedClause, Text),
        Declarations = [(:- '$source'(Name, learned(Fixed), [term, term, term], Labels, Starts, Text))]
    ;   given_weights(Given, Written, Weights, Outcomes, Weigh),
        length(Heads, Count),
        numlist(1, Count, Own),
        succ(Count, None),
        labels(Own, None, Outcomes, Labels),
        shared_source(KB, Labels, Name, Declarations)
    ),
    clause_number(Use, KB, Module, Heads, Written, Number),
    Choices =.. [labels|Labels],
    same_length(Heads, Chosen),
    append(Chosen, _, Labels),
    maplist(choice_goal(Weigh, Name, [Weights, Written, Number], Choices), Chosen, Goals).

weight_and_head(weight(Weight)-Head, Weight, Head).

choice_goal(Weigh, Name, Inputs, Choices, Label, Goal) :-
    Observe = nesy_worlds:observe(Name, Inputs, Choices, Label),
    ( Weigh == true -> Goal = Observe ; Goal = (Weigh, Observe) ).

labels([_], _, _, [true, false]) :-
    !.
labels(Own, None, Outcomes, Labels) :-
    (   same_length(Own, Outcomes)
    ->  Labels = Own
    ;   append(Own, [None], Labels)
    ).

shared_source(_, [true, false], ::, []) :-
    !.
shared_source(KB, Labels, Name, Declarations) :-
    length(Labels, Count),
    atom_concat(::, Count, Name),
    (   slot_source(KB, Name, _, _, _, _)
    ->  Declarations = []
    ;   Declarations = [(:- '$source'(Name, weighted, [term, term, term], Labels, [], ''))]
    ).

given_weights(Given, Written, Weights, Outcomes, Weigh) :-
    (   ground(Given)
    ->  weights(Given, All),
        without_nothing(All, Weights),
        Outcomes = Weights,
        Weigh = true
    ;   forall(( member(Weight, Given), callable(Weight), \+ current_arithmetic_function(Weight) ),
               weights([Weight], _)),
        Outcomes = [_|Given],
        Weigh = nesy_weights:weights(Given, Written, Weights)
    ).

%   A disjunction whose weights sum to 1 always chooses a head.

without_nothing(All, Weights) :-
    (   All = [_, _, _|_],
        append(Own, [Nothing], All),
        Nothing =:= 0
    ->  Weights = Own
    ;   Weights = All
    ).

%   Learned weights

learned(Weight) :-
    compound(Weight),
    compound_name_arity(Weight, t, _).

%   The heads with t(_) share what the others leave. A lone one shares that with no head at all.

starts(Given, Starts, Fixed) :-
    maplist(start, Given, Known),
    findall(At, ( nth0(At, Given, Weight), \+ learned(Weight) ), Fixed),
    partition(var, Known, Open, Stated),
    weights(Stated, Weights),
    last(Weights, Left),
    length(Open, Count),
    (   Count == 0
    ->  true
    ;   include(learned, Given, [_])
    ->  Open = [Left / 2]
    ;   maplist(=(Left / Count), Open)
    ),
    weights(Known, All),
    without_nothing(All, Starts).

start(Weight, Start) :-
    (   Weight = t(Given),
        nonvar(Weight)
    ->  ( var(Given) -> true ; ground(Given) -> Start = Given ; refuse(learned(Weight)) )
    ;   ground(Weight),
        \+ learned(Weight)
    ->  Start = Weight
    ;   refuse(learned(Weight))
    ).

head_label(Head, Label, Taken, [Label|Taken]) :-
    written_text(Head, Text),
    suffixed(Text, Label),
    \+ memberchk(Label, [none|Taken]),
    !.

fresh_name(pattern, _, _, _).
fresh_name(clause, KB, Wanted, Name) :-
    suffixed(Wanted, Name),
    \+ slot_source(KB, Name, _, _, _, _),
    !,
    loading_source(Source),
    assertz(name_from(KB, Name, Source)).

suffixed(Name, Name).
suffixed(Name, Suffixed) :-
    between(2, inf, Number),
    atomic_list_concat([Name, ' #', Number], Suffixed).

%   Networks

network_goal([Network, Inputs|Rest], Use, KB, Written, [(:- Declaration)], Goal) :-
    atom(Network),
    is_list(Inputs),
    Inputs \== [],
    (   Rest == []
    ->  Labels = [false, true],
        Label = true
    ;   Rest = [Label, Labels],
        is_list(Labels),
        Labels \== [],
        ground(Labels),
        is_set(Labels)
    ),
    !,
    term_variables(Inputs-Label, Known),
    term_variables(Known-Written, All),
    append(Known, Others, All),
    maplist(percept_goal, Inputs, Percepts, Kinds0, Reads),
    (   Others == []
    ->  Slot = Percepts,
        Kinds = Kinds0
    ;   append(Percepts, [Others], Slot),
        append(Kinds0, [instance], Kinds)
    ),
    once(fresh_name(Use, KB, Network, Name)),
    named(Written, Named),
    written_text(Named, Text),
    Declaration = '$source'(Name, neural, Kinds, Labels, [], Text),
    Choices =.. [labels|Labels],
    append(Reads, [nesy_worlds:observe(Name, Slot, Choices, Label)], Goals),
    comma_list(Goal, Goals).
network_goal(Arguments, _, _, _, _, _) :-
    Network =.. [nn|Arguments],
    (   Arguments = [_, _, _]
    ->  refuse(embedding(Network))
    ;   refuse(network(Network))
    ).

percept_goal(Input, Percept, percept, nesy_worlds:percept(Input, Percept)).

%   The clause as it was written

%   A variable that never leaves a negation or a findall/3 is no part of a grounding, nor is that of t(_).

written(Pairs, Body, Written) :-
    maplist(annotated_head, Pairs, Annotated, Grounded),
    semicolon_list(Heads, Annotated),
    ( Body == true -> Clause = Heads ; Clause = (Heads :- Body) ),
    outer_variables(Body, Outer),
    term_variables(Grounded-Outer, Kept),
    named(Kept, Clause, Written).

annotated_head(weight(Weight)-Head, ::(Weight, Head), Grounded) :-
    ( learned(Weight) -> Grounded = Head ; Grounded = Weight-Head ).

named(Term, Named) :-
    named([], Term, Named).

named(Kept, Term, Named) :-
    variable_names(Names),
    copy_term(Kept-Names-Term, Kept-Own-Named),
    term_variables(Kept-Named, All),
    append(Kept, Local, All),
    foldl(name_variable(Own, Named), Local, 0, _).

name_variable(Names, Term, Variable, Number, Next) :-
    (   member(Name=Other, Names),
        Other == Variable
    ->  Next = Number
    ;   occurrences_of_var(Variable, Term, 1)
    ->  Name = '_',
        Next = Number
    ;   format(atom(Name), '~W', ['$VAR'(Number), [numbervars(true)]]),
        Next is Number + 1
    ),
    Variable = '$VAR'(Name).

variable_names(Names) :-
    ( nb_current('$variable_names', Names) -> true ; Names = [] ).

unweighted(::(_, Head), Head).
unweighted((First0 ; Others0), (First ; Others)) :-
    unweighted(First0, First),
    unweighted(Others0, Others).
unweighted((Heads0 :- Body), (Heads :- Body)) :-
    unweighted(Heads0, Heads).

%!  written_text(+Written, -Text) is det.

written_text(Written, Text) :-
    (   Written = (Heads :- Body)
    ->  comma_list(Body, Goals),
        maplist(part_text, Goals, Parts),
        atomic_list_concat(Parts, ', ', Right),
        written_text(Heads, Left),
        atomic_list_concat([Left, ' :- ', Right], Text)
    ;   semicolon_list(Written, Heads),
        maplist(part_text, Heads, Parts),
        atomic_list_concat(Parts, '; ', Text)
    ).

part_text(Term, Text) :-
    format(atom(Text), '~W',
           [ Term,
             [ quoted(true), numbervars(true), spacing(next_argument), priority(999),
               module(nesy_problog_library)
             ]
           ]).

%   Number is above that of each earlier clause that has a grounding in common with this one. Those
%   that a saved model brought back are found by their first head.

clause_number(pattern, _, _, _, _, _).
clause_number(clause, KB, Module, Heads, Written, Number) :-
    unweighted(Written, Key),
    ( ground(Key) -> term_hash(Key, Hash), Like = [Hash, open] ; Hash = open, Like = [_] ),
    findall(Earlier,
            (   member(Each, Like),
                numbered(Each, KB, Key, Earlier, _, _)
            ;   Heads = [First|_],
                prolog_head(First, Head),
                '$c_current_predicate'(_, Module:Head),
                predicate_property(Module:Head, dynamic),
                clause(Module:Head, Body),
                clause_slot(Body, Other, Earlier),
                unweighted(Other, Key)
            ),
            Numbers),
    sort(0, @>=, [0|Numbers], [Highest|_]),
    Number is Highest + 1,
    variable_names(Names),
    loading_source(Source),
    assertz(numbered(Hash, KB, Key, Number, Names, Source)).

%!  clause_slot(+Body, -Written, -Number) is semidet.
%
%   True when Body is that of a clause with weights.

clause_slot(Body, Written, Number) :-
    nonvar(Body),
    (   Body = (First, Rest)
    ->  ( clause_slot(Rest, Written, Number) -> true ; clause_slot(First, Written, Number) )
    ;   subsumes_term(nesy_worlds:observe(_, [_, _, _], _, _), Body),
        Body = _:observe(_, [_, Written, Number], _, _),
        integer(Number),
        compound(Written),
        unweighted(Written, _)
    ).

%!  named_variables(+KB, ?Written, +Number) is det.
%
%   Bind the variables of Written to the names that the user gave them, where those are known.

named_variables(KB, Written, Number) :-
    (   \+ ground(Written),
        unweighted(Written, Key),
        numbered(open, KB, Other, Number, Names, _),
        Other =@= Key
    ->  Other = Key
    ;   Names = []
    ),
    term_variables(Written, Variables),
    foldl(name_variable(Names, Written), Variables, 0, _).
