:- module(nesy_translation,
          [ translated/3,               % +Module, +Term, -Terms
            annotated/1,                % +Term
            alternatives/3,             % +Term, -Pairs, -Body
            allow_head/2,               % +Module, +Head
            prevention/2,               % ?Atom, ?Prevented
            negated_heads/1,            % +Module
            as_pattern/1                % :Goal
          ]).
:- set_module(base(system)).
:- use_module('../directives', [note_rules/1, problog/1]).
:- use_module('../modules', [owner/2]).
:- use_module(annotations, [slot_goals/7]).
:- use_module(faults, [refuse/1]).
:- use_module(goals, [prolog_goal/2]).

/** <module> ProbLog's clauses as Prolog's

Each head of an annotated clause gets a clause of its own, which runs the body and then asks the
clause's slot for that head. A negated head `\+ p(X)` becomes `'prevented p'(X)`, and every clause
of `p/1` ends by ruling that out.
*/

:- meta_predicate as_pattern(0).

%!  translated(+Module, +Term, -Terms) is semidet.
%
%   True when Module has ProbLog's meaning, under which Term stands for Terms.

translated(Module, Term, Terms) :-
    problog(Module),
    nonvar(Term),
    (   Term = (:- Directive)
    ->  nonvar(Directive),
        directive(Directive, Terms)
    ;   aggregated(Term, Plain)
    ->  translated(Module, Plain, Terms)
    ;   alternatives(Term, Pairs, Body0),
        owner(Module, KB),
        pairs_keys_values(Pairs, Annotations, Heads),
        maplist(check_head, Heads),
        forall(( adding, member(Head, Heads) ), allow_head(Module, Head)),
        prolog_goal(Body0, Body),
        (   Annotations == [certain]
        ->  Declarations = [],
            Goals = [true]
        ;   memberchk(certain, Annotations)
        ->  refuse(bare_head)
        ;   ( nb_current(nesy_pattern, true) -> Use = pattern ; Use = clause ),
            slot_goals(Use, KB, Module, Pairs, Body0, Declarations, Goals)
        ),
        maplist(head_clause(Module, Body), Heads, Goals, Clauses),
        append(Declarations, Clauses, Terms),
        ( Body == true -> true ; note_rules(KB) )
    ).

%!  as_pattern(:Goal) is semidet.
%
%   While Goal runs, a translation matches that of any such clause, and declares nothing.

as_pattern(Goal) :-
    b_setval(nesy_pattern, true),
    once(Goal),
    b_setval(nesy_pattern, false).

adding :-
    \+ nb_current(nesy_pattern, true).

%   A head such as `total(Shop, sum<Price>)` has one answer for each value of its other variables.

aggregated((Head0 :- Body), (Head :- aggregate(Function, Value, Group, Goal, (Group, Result)))) :-
    compound(Head0),
    Head0 =.. [Name|Arguments0],
    append(Before, [Aggregate|After], Arguments0),
    subsumes_term('$aggregate'(_, _), Aggregate),
    !,
    Aggregate = '$aggregate'(Function, Value),
    term_variables(Before-After, Group),
    append(Before, [Result|After], Arguments),
    Head =.. [Name|Arguments],
    prolog_goal(Body, Goal).

%   Every program has the libraries that ProbLog wrote in Prolog.

directive(Directive, []) :-
    Directive =.. [Load, Spec|_],
    memberchk(Load, [use_module, consult, ensure_loaded]),
    ground(Spec),
    (   Spec = library(Name)
    ->  (   memberchk(Name, [aproblog, assert, collect, control, db, nlp4plp, record, scope, string])
        ->  refuse(lacking(Spec))
        ;   memberchk(Name, [aggregate, apply, cut, lists])
        )
    ;   ( atom(Spec) ; string(Spec) ),
        file_name_extension(_, py, Spec),
        refuse(python(Spec))
    ).

%!  alternatives(+Term, -Pairs, -Body) is semidet.
%
%   True when Term is a clause. Each head has a pair: `weight(Weight)-Head` or `certain-Head`.

alternatives(Term, Pairs, Body) :-
    (   ( Term = (Heads :- Body) ; Term = <-(Heads, Body) )
    ->  true
    ;   \+ memberchk(Term, [ (:- _), (?- _), (_ --> _), (_ => _), [], [_|_], begin_of_file, end_of_file ]),
        Heads = Term,
        Body = true
    ),
    phrase(heads(Heads), Pairs).

heads(Heads) -->
    (   { subsumes_term((_ ; _), Heads) }
    ->  { Heads = (First ; Others) },
        heads(First),
        heads(Others)
    ;   { subsumes_term(::(_, _), Heads) }
    ->  { Heads = ::(Weight, Head) },
        [ weight(Weight)-Head ]
    ;   [ certain-Heads ]
    ).

%!  annotated(+Term) is semidet.

annotated(Term) :-
    alternatives(Term, Pairs, _),
    memberchk(weight(_)-_, Pairs).

negated(Head, Atom) :-
    nonvar(Head),
    ( Head = (\+ Atom) ; Head = not(Atom) ),
    !.

check_head(Head) :-
    (   negated(Head, Atom)
    ->  check_head(Atom)
    ;   ( \+ callable(Head) ; memberchk(Head, [(_, _), (_ ; _), (_ :- _), ::(_, _)]) )
    ->  refuse(head(Head))
    ;   Head = ~(_, Distribution)
    ->  refuse(continuous(Distribution))
    ;   Head = Scope:_,
        \+ atom(Scope)
    ->  refuse(lacking(library(scope)))
    ;   reserved(Head)
    ->  functor(Head, Name, Arity),
        refuse(reserved(Name/Arity))
    ;   true
    ).

%   ProbLog keeps these for itself too.

reserved(Head) :-
    functor(Head, Name, Arity, _),
    (   Arity == 0
    ->  memberchk(Name, [!, true, fail, false])
    ;   Name == call
    ->  true
    ;   Arity == 1
    ->  memberchk(Name, [once, var, nonvar, atom, atomic, number, integer, float, compound, callable, ground])
    ;   Arity == 2
    ->  memberchk(Name, [is, =, \=, ==, \==, <, >, =<, >=, =:=, =\=, @<, @>, @=<, @>=, =.., ->, *->])
    ;   Name/Arity == findall/3
    ).

head_clause(Module, Body0, Head0, Chosen, Clause) :-
    (   negated(Head0, Atom)
    ->  prevention(Atom, Head),
        Allowed = true
    ;   ( subsumes_term(query(not(_)), Head0) -> Head0 = query(not(Goal)), Head = query(\+ Goal) ; Head = Head0 ),
        (   preventable(Module, Head, Prevented)
        ->  Allowed = (\+ Prevented)
        ;   Allowed = true
        )
    ),
    foldl(conjoined, [Chosen, Allowed], Body0, Body),
    (   Body == true
    ->  Clause = Head
    ;   Clause = (Head :- Body)
    ).

conjoined(Last, First, Both) :-
    (   Last == true
    ->  Both = First
    ;   First == true
    ->  Both = Last
    ;   Both = (First, Last)
    ).

%!  prevention(?Atom, ?Prevented) is semidet.
%
%   Prevented is true where a clause with the head `\+ Atom` applies.

prevention(Atom, Prevented) :-
    (   nonvar(Atom)
    ->  Atom =.. [Name|Arguments],
        atom_concat('prevented ', Name, Other),
        Prevented =.. [Other|Arguments]
    ;   Prevented =.. [Other|Arguments],
        atom_concat('prevented ', Name, Other),
        Atom =.. [Name|Arguments]
    ).

%!  negated_heads(+Module) is semidet.

negated_heads(Module) :-
    current_predicate(_, Module:Head),
    prevention(_, Head),
    !.

preventable(Module, Atom, Prevented) :-
    prevention(Atom, Prevented),
    functor(Prevented, Name, Arity),
    current_predicate(Module:Name/Arity).

%!  allow_head(+Module, +Head) is det.
%
%   Prepare Module for a clause with Head. A source does this for all its heads before it loads,
%   because the clauses before that one depend on it.

allow_head(Module, Head) :-
    (   negated(Head, Atom)
    ->  (   callable(Atom),
            \+ preventable(Module, Atom, _)
        ->  allow_head(Module, Atom),
            functor(Atom, Name, Arity),
            make_preventable(Module, Name/Arity)
        ;   true
        )
    ;   callable(Head),
        '$c_current_predicate'(_, system:Head),
        \+ reserved(Head),
        \+ memberchk(Head, [_:_, (_, _), term_expansion(_, _), goal_expansion(_, _)]),
        predicate_property(Module:Head, imported_from(Home)),
        \+ owner(Home, _)
    ->  redefine_system_predicate(Module:Head)
    ;   callable(Head),
        functor(Head, Name, Arity, _),
        memberchk(Name, [error, seq, set_state, check_state])   % or goals.pl takes them for ProbLog's
    ->  discontiguous(Module:Name/Arity)
    ;   true
    ).

make_preventable(Module, Name/Arity) :-
    functor(Atom, Name, Arity),
    prevention(Atom, Prevented),
    functor(Prevented, Other, Arity),
    dynamic([Module:Name/Arity, Module:Other/Arity]),
    multifile([Module:Name/Arity, Module:Other/Arity]),
    forall(retract(Module:(Atom :- Body)),
           ( conjoined(\+ Prevented, Body, Guarded), assertz(Module:(Atom :- Guarded)) )).
