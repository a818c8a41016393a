:- module(nesy_translation,
          [ translated/3,               % +Module, +Term, -Terms
            annotated/1,                % +Term
            alternatives/3,             % +Term, -Pairs, -Body
            allow_head/2,               % +Module, +Head
            as_pattern/1                % :Goal
          ]).
:- set_module(base(system)).
:- use_module('../directives', [note_rules/1, problog/1]).
:- use_module('../modules', [owner/2, renamed/3, running/1]).
:- use_module(annotations, [forget_source/2, slot_goals/7]).
:- use_module(faults, [refuse/1]).
:- use_module(goals, [conjunction/2, prolog_goal/2]).
:- use_module(negation, [make_preventable/2, negated/2, prolog_head/2, unprevented/3]).

/** <module> ProbLog's clauses as Prolog's

Each head of an annotated clause gets a clause of its own, which runs the body and then asks the
clause's slot for that head.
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
        (   directive(Directive, Terms)
        ->  true
        ;   prolog_goal(Directive, Goal),
            ( Goal \== Directive ; memberchk(Goal, [(_, _), fail]) )
        ->  Terms = [(:- ignore(Goal))]
        )
    ;   Term == begin_of_file
    ->  owner(Module, KB),
        prolog_load_context(source, Source),
        forget_source(KB, Source),
        fail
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

%   Every program has the libraries that ProbLog wrote in Prolog. Its use_module/1 takes any file.

directive(Directive, Terms) :-
    Directive =.. [Load, Spec|Imports],
    memberchk(Load, [use_module, consult, ensure_loaded]),
    ground(Spec),
    (   Spec = library(Name)
    ->  (   memberchk(Name, [aproblog, assert, collect, db, nlp4plp, record, scope, string])
        ->  refuse(lacking(Spec))
        ;   memberchk(Name, [aggregate, apply, control, cut, lists]),
            findall(Alias, alias(Imports, Alias), Terms)
        )
    ;   ( atom(Spec) ; string(Spec) ),
        file_name_extension(_, py, Spec)
    ->  refuse(python(Spec))
    ;   Directive = use_module(_),
        Terms = [(:- ensure_loaded(Spec))]
    ).

alias([Imports], (Head :- Goal)) :-
    ground(Imports),
    ( Imports = except(List) -> true ; List = Imports ),
    member(Name/Arity as Alias, List),
    length(Arguments, Arity),
    Head =.. [Alias|Arguments],
    Goal =.. [Name|Arguments].

%!  alternatives(+Term, -Pairs, -Body) is semidet.
%
%   True when Term is a clause. Each head has a pair: `weight(Weight)-Head` or `certain-Head`.

alternatives(Term, Pairs, Body) :-
    (   ( Term = (Heads :- Body) ; Term = <-(Heads, Body) )
    ->  true
    ;   \+ memberchk(Term, [ (:- _), (?- _), (_ --> _), (_ => _), [], [_|_], end_of_file ]),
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

check_head(Head) :-
    (   negated(Head, Atom)
    ->  check_head(Atom)
    ;   ( \+ callable(Head) ; memberchk(Head, [(_, _), (_ ; _), (_ :- _), ::(_, _)]) )
    ->  refuse(head(Head))
    ;   Head = ~(_, Distribution)
    ->  refuse(continuous(Distribution))
    ;   Head = Scope:_,
        \+ ( atom(Scope), is_module(Scope) )
    ->  refuse(lacking(library(scope)))
    ;   reserved(Head)
    ->  functor(Head, Name, Arity),
        refuse(reserved(Name/Arity))
    ;   true
    ).

is_module(Name) :-
    (   memberchk(Name, [user, prolog, system])
    ;   running(KB),
        renamed(KB, Name, _)
    ;   module_property(Name, file(_))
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
reserved(Head) :-                       % each knowledge base imports its own
    memberchk(Head, [op(_, _, _), dynamic(_), abolish(_), set_prolog_flag(_, _)]).

head_clause(Module, Body0, Head0, Chosen, Clause) :-
    prolog_head(Head0, Head),
    unprevented(Module, Head, Allowed),
    conjunction([Body0, Chosen, Allowed], Body),
    ( Body == true -> Clause = Head ; Clause = (Head :- Body) ).

%!  allow_head(+Module, +Head) is det.
%
%   Prepare Module for a clause with Head. A source does this for all its heads before it loads,
%   because the clauses before that one depend on it.

allow_head(Module, Head) :-
    (   negated(Head, Atom)
    ->  forall(( callable(Atom), \+ reserved(Atom) ),
               ( allow_head(Module, Atom), make_preventable(Module, Atom) ))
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
