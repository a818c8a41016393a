:- module(nesy_introspection,
          [ possible_instances/2,       % +Goal, -Instances
            weighted_clause/3,          % +Head, ?Body, ?Weight
            chosen_head/4,              % +Written, +Labels, +Label, -Annotated
            listed_clauses/3,           % +KB, +Head, -Texts
            weighted_clauses/2          % +KB, -Texts
          ]).
:- set_module(base(system)).
:- use_module('../dependencies', [definition/2, depends/1, extended/3, qualified/4]).
:- use_module('../directives', [clause_source/7, recursive/3]).
:- use_module('../modules', [own_predicate/2]).
:- use_module(annotations, [clause_slot/3, named_variables/3, written_text/2]).
:- use_module(faults, [refuse/1]).
:- use_module(goals, [conjunction/2, written_goal/2]).
:- use_module(negation, [prevention/2]).

/** <module> Reading a translated program back: its clauses as written, and what it may prove */

%!  possible_instances(+Goal, -Instances) is det.
%
%   Instances are the distinct answers of Goal if every call of a slot may take any label, in the
%   order of their first proofs. They include its answers in every world.

possible_instances(Goal, Instances) :-
    findall(Goal, distinct(Goal, relaxed(Goal)), Instances).

relaxed(Qualified) :-
    strip_module(Qualified, Module, Goal),
    must_be(callable, Goal),
    (   depends(Module:Goal)
    ->  relaxed(Goal, Module)
    ;   call(Module:Goal)
    ).

relaxed((First, Second), Module) :-
    !,
    relaxed(Module:First),
    relaxed(Module:Second).
relaxed((Left ; Right), Module) :-
    !,
    (   subsumes_term((_ -> _), Left),
        Left = (If -> Then),
        \+ depends(Module:If)
    ->  ( call(Module:If) -> relaxed(Module:Then) ; relaxed(Module:Right) )
    ;   ( relaxed(Module:Left) ; relaxed(Module:Right) )
    ).
relaxed((If -> Then), Module) :-
    !,
    relaxed((If, Then), Module).
relaxed(observe(_, _, Labels, Label), nesy_worlds) :-
    !,
    arg(_, Labels, Label).
relaxed(findall(Template, Goal, List), Module) :-
    !,
    findall(Template, relaxed(Module:Goal), All),
    some_of(All, List).
relaxed(Goal, Module) :-
    (   memberchk(Goal, [\+ _, not(_), forall(_, _)])
    ->  true
    ;   Goal =.. [call, Closure|Arguments]
    ->  extended(Closure, Arguments, Called),
        relaxed(Module:Called)
    ;   predicate_property(Module:Goal, implementation_module(Home)),
        ( definition(Module:Goal, _) ; memberchk(Home, [apply, lists]) )
    ->  ( predicate_property(Home:Goal, meta_predicate(Spec)) -> true ; Spec = none ),
        qualified(Spec, Module, Goal, Call),
        functor(Goal, Name, Arity),
        (   ( recursive(_, Home:Name/Arity, _) ; predicate_property(Home:Goal, tabled) )
        ->  tabled(Home:Call)
        ;   by_clauses(Home:Call)
        )
    ;   functor(Goal, Name, Arity),
        refuse(not_relaxed(Name/Arity))
    ).

:- table tabled/1.

tabled(Goal) :-
    by_clauses(Goal).

by_clauses(Module:Goal) :-
    clause(Module:Goal, Body),
    relaxed(Module:Body).

some_of([], []).
some_of([Element|Elements], Some) :-
    ( Some = [Element|Rest] ; Some = Rest ),
    some_of(Elements, Rest).

%!  weighted_clause(+Head, ?Body, ?Weight) is nondet.
%
%   ProbLog's clause/3. A clause with no annotation has the weight 1.0.

weighted_clause(Module:Head, Body, Weight) :-
    clause(Module:Head, Translated),
    untranslated(Translated, Body),
    (   clause_slot(Translated, Written, _),
        sub_term(Part, Translated),
        subsumes_term(observe(_, _, _, _), Part)
    ->  Part = observe(_, _, Labels, Label),
        chosen_head(Written, Labels, Label, ::(Weight, _))
    ;   Weight = 1.0
    ).

%!  chosen_head(+Written, +Labels, +Label, -Annotated) is semidet.
%
%   Annotated is the head of the clause Written that Label stands for, with its weight.

chosen_head(Written, Labels, Label, Annotated) :-
    ( Written = (Heads :- _) -> true ; Heads = Written ),
    semicolon_list(Heads, List),
    once(arg(At, Labels, Label)),
    nth1(At, List, Annotated).

%   Goal is Translated without the goals that translation added.

untranslated(Translated, Goal) :-
    comma_list(Translated, Goals0),
    exclude(added, Goals0, Goals1),
    maplist(written_goal, Goals1, Goals2),
    mapsubterms(original, Goals2, Goals),
    conjunction(Goals, Goal).

added(Goal) :-
    nonvar(Goal),
    (   Goal = Module:_
    ->  atom(Module),
        memberchk(Module, [nesy_worlds, nesy_weights])
    ;   Goal = (\+ Prevented),
        callable(Prevented),
        prevention(_, Prevented)
    ).

original(Translated, Goal) :-
    member(Form-Goal, [ '$numbered'(Term, Start, Numbered)-numbervars(Term, Start, Numbered),
                        '$clause'(Head, Body, Weight)-clause(Head, Body, Weight)
                      ]),
    subsumes_term(Form, Translated),
    !,
    Form = Translated.

%!  listed_clauses(+KB, +Head, -Texts) is det.
%
%   Texts are the clauses for the qualified Head, and for its negation, as the user wrote them.

listed_clauses(KB, Module:Head, Texts) :-
    prevention(Head, Prevented),
    functor(Prevented, Name, Arity),
    findall(Key-Text,
            (   \+ prevention(_, Head),
                (   clause(Module:Head, Body, Ref),
                    Shown = Head
                ;   current_predicate(Module:Name/Arity),
                    clause(Module:Prevented, Body, Ref),
                    Shown = (\+ Head)
                ),
                clause_text(KB, Shown, Body, Ref, Key, Text)
            ),
            Pairs),
    each_once(Pairs, Texts).

%!  weighted_clauses(+KB, -Texts) is det.
%
%   Texts are the clauses of KB whose weights are given, and not learned.

weighted_clauses(KB, Texts) :-
    findall(Line-(Key-Text),
            ( own_predicate(KB, Head),
              \+ predicate_property(Head, number_of_rules(0)),
              clause(Head, Body, Ref),
              clause_slot(Body, Written, Number),
              \+ own_source(KB, Body, _, _),
              slot_text(KB, Written, Number, Key, Text),
              ( clause_property(Ref, line_count(Line)) -> true ; Line = added )
            ),
            Placed),
    keysort(Placed, Sorted),
    pairs_values(Sorted, Pairs),
    each_once(Pairs, Texts).

%   The heads of a disjunction have a clause each, with one key.

each_once(Pairs, Texts) :-
    list_to_set(Pairs, Distinct),
    pairs_values(Distinct, Texts).

clause_text(KB, Head, Body, Ref, Key, Text) :-
    (   own_source(KB, Body, Key, Text)
    ->  true
    ;   clause_slot(Body, Written, Number)
    ->  slot_text(KB, Written, Number, Key, Text)
    ;   Key = Ref,
        untranslated(Body, Goal),
        ( Goal == true -> Clause = Head ; Clause = (Head :- Goal) ),
        numbervars(Clause, 0, _, [singletons(true)]),
        written_text(Clause, Text)
    ).

slot_text(KB, Written, Number, Number, Text) :-
    named_variables(KB, Written, Number),
    written_text(Written, Text).

own_source(KB, Body, Name, Text) :-
    sub_term(Part, Body),
    subsumes_term(nesy_worlds:observe(_, _, _, _), Part),
    Part = _:observe(Name, _, _, _),
    clause_source(KB, Name, Kind, _, _, _, Text),
    Kind \== weighted,
    !.
