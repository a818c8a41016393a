:- module(nesy_clauses,
          [ add/4,                      % +KB, +Terms, +Bindings, -Done
            remove/4,                   % +KB, +Patterns, +Bindings, -Removed
            run_directive/3,            % +KB, +Module, +Directive
            assert_source/3,            % +Assert, +KB, +Term
            define/5,                   % +KB, +Indicator, +Head, +Text, -Replaced
            keep_only/3,                % +KB, +Predicates, -Done
            learned/3,                  % ?KB, ?Indicator, ?Ref
            learned_table/3,            % +KB, +Indicator, -Tabled
            make_dynamic/3,             % +KB, +Clause, -Done
            make_dynamic/2              % +KB, +Clause
          ]).
:- set_module(base(system)).
:- autoload(library(solution_sequences), [distinct/2]).
:- use_module(directives, [directive/4, given_predicate/3, note_rules/1, problog/1, source/6]).
:- autoload('problog/meaning', [use_problog/1]).
:- autoload('problog/translation', [as_pattern/1]).
:- autoload(python, [declare_function/3]).
:- use_module(expansion,
              [ assertable/2, check_bindings/3, directive_goal/2, expanded/3, expands_facts/1,
                given_term/4, special/1
              ]).
:- use_module(modules, [own_predicate/2, owner/2, touch/1]).
:- use_module(settings, [note_declaration/2, publish_settings/1]).

/** <module> Changing the clauses of a loaded knowledge base */

:- dynamic learned/3.
:- multifile nesy_modules:forget/1.

nesy_modules:forget(KB) :-
    retractall(learned(KB, _, _)).

%!  add(+KB, +Terms, +Bindings, -Done) is det.
%
%   Add Terms as if a file held them: they are expanded, and directives run. Predicates from files
%   take clauses too. If a term is faulty, no clause is added. A string stands for the term that it
%   spells, whose variables have the values in the `[Name, Value]` pairs of Bindings.

add(KB, Terms, Bindings, true) :-
    check_bindings(KB, Terms, Bindings),
    add_terms(Terms, KB, Bindings),
    publish_settings(KB).

%   A directive or an expansion rule bears on the terms after it, so those are added afterwards.

add_terms([], _, _) :-
    !.
add_terms(Terms, KB, Bindings) :-
    (   expands_facts(KB)
    ->  Facts = expanded
    ;   Facts = plain
    ),
    first_clauses(Terms, KB-Bindings-Facts, Clauses, Directives, Rest),
    add_clauses(KB, Clauses, Refs),
    catch(( maplist(run_directive(KB, KB), Directives), add_terms(Rest, KB, Bindings) ),
          Error,
          ( maplist(erase, Refs), throw(Error) )).

first_clauses([], _, [], [], []).
first_clauses([Given|Terms], Context, Clauses0, Directives, Rest) :-
    source_terms(Given, Context, Expanded),
    leading_clauses(Expanded, Clauses0, Clauses, Later),
    (   Later == []
    ->  first_clauses(Terms, Context, Clauses, Directives, Rest)
    ;   Later = [Last|Others],
        findall('$expanded'(Other), member(Other, Others), Marked),
        append(Marked, Terms, Rest0),
        last_term(Last, Clauses, Directives, Rest0, Rest)
    ).

last_term(Term, [], Directives, Rest0, Rest) :-
    directive_goal(Term, Goal),
    !,
    (   initialization_goal(Goal, Deferred)
    ->  Directives = [],
        append(Rest0, ['$expanded'((:- Deferred))], Rest)
    ;   Directives = [Goal],
        Rest = Rest0
    ).
last_term(Clause, [Clause], [], Rest, Rest).

%   Terms are what Given would become in a file. Expanding a fact costs more than adding it, so
%   that is left out unless the program has rules for it.

source_terms(Given, KB-Bindings-Facts, Terms) :-
    given_term(Given, KB, Bindings, Term),
    must_be(callable, Term),
    (   Term = '$expanded'(Done)
    ->  Terms = [Done]
    ;   Facts == plain,
        \+ special(Term)
    ->  Terms = [Term]
    ;   expanded(KB, Term, Terms)
    ).

leading_clauses([], Clauses, Clauses, []).
leading_clauses([Term|Terms], Clauses0, Clauses, Later) :-
    (   bears_on_others(Term)
    ->  Clauses0 = Clauses,
        Later = [Term|Terms]
    ;   Clauses0 = [Term|Clauses1],
        leading_clauses(Terms, Clauses1, Clauses, Later)
    ).

bears_on_others((:- _)).
bears_on_others((?- _)).
bears_on_others((Head :- _)) :-
    nonvar(Head),
    bears_on_others(Head).
bears_on_others(_:Head) :-
    nonvar(Head),
    bears_on_others(Head).
bears_on_others(term_expansion(_, _)).
bears_on_others(goal_expansion(_, _)).

%   Outside a file, SWI-Prolog would keep the goal, and run it after each later load.

initialization_goal(initialization(Goal), Goal).
initialization_goal(initialization(Goal, after_load), Goal).
initialization_goal(initialization(_, main), true).

add_clauses(KB, Clauses, Refs) :-
    foldl(prepare(KB), Clauses, none, _),
    transaction(maplist(assert_in(KB), Clauses, Refs)).

prepare(KB, Clause, Previous, Name/Arity) :-
    must_be(callable, Clause),
    functor(Clause, Name, Arity),
    (   Previous == Name/Arity,
        \+ memberchk(Name, [:-, :, =>, ?=>])
    ->  true
    ;   make_dynamic(KB, Clause)
    ).

assert_in(KB, Clause, Ref) :-
    assertz(KB:Clause, Ref).

%!  run_directive(+KB, +Module, +Directive) is det.
%
%   Run Directive, which may be one of nesy's, in Module and outside any file.

run_directive(KB, _, Directive) :-
    Directive == '$problog',
    !,
    use_problog(KB).
run_directive(KB, _, Directive) :-
    subsumes_term('$function'(_, _, _), Directive),
    !,
    Directive = '$function'(Name, Arity, Inputs),
    declare_function(KB, Name/Arity, Inputs),
    note_declaration(KB, Directive).
run_directive(KB, Module, Directive) :-
    must_be(callable, Directive),
    check_undefined(KB, Directive),
    (   directive(KB, Module:Directive, 'kb.add', Terms)
    ->  maplist(add_declared(KB, Module), Terms),
        note_declaration(Module, Directive)
    ;   (   initialization_goal(Directive, Goal)
        ->  call(Module:Goal)
        ;   call(Module:Directive)
        )
    ->  true
    ;   throw(nesy(directive_failed(Directive)))
    ).

check_undefined(KB, Directive) :-
    (   Directive =.. [Kind, Signature, _],
        memberchk(Kind, [neural, choice]),
        ground(Signature),
        once(( Signature = Name/Arity ; functor(Signature, Name, Arity) )),
        \+ source(KB, Name, _, _, _, _),
        current_predicate(KB:Name/Arity),
        functor(Head, Name, Arity),
        nth_clause(KB:Head, 1, _)
    ->  throw(error(nesy(not_facts(Name/Arity, Kind)), _))
    ;   true
    ).

add_declared(_, Module, (:- Goal)) :-
    !,
    @(system:Goal, Module).
add_declared(_, Module, (Head :- Body)) :-      % that of a neural or choice predicate
    !,
    functor(Head, Name, Arity),
    (   current_predicate(Module:Name/Arity),
        nth_clause(Module:Head, 1, _)
    ->  true
    ;   assertz(Module:(Head :- Body)),
        compile_predicates([Module:Name/Arity])
    ).
add_declared(KB, _, Fact) :-
    assertz(KB:Fact).

%!  assert_source(+Assert, +KB, +Term) is det.
%
%   As Assert, which is `asserta` or `assertz`, but for a Term that only means something in a file.

assert_source(Assert, KB, Term) :-
    expanded(KB, Term, Terms),
    forall(member(Each, Terms),
           (   directive_goal(Each, Goal)
           ->  run_directive(KB, KB, Goal)
           ;   call(Assert, KB:Each)
           )).

%!  make_dynamic(+KB, +Clause) is det.
%!  make_dynamic(+KB, +Clause, -Done) is det.
%
%   Make the predicate of Clause take changes, where KB defines it.

make_dynamic(KB, Clause, true) :-
    make_dynamic(KB, Clause).

make_dynamic(KB, Clause) :-
    clause_head(Clause, Head0),
    strip_module(KB:Head0, Module0, Head),
    must_be(callable, Head),
    functor(Head, Name, Arity, _),
    (   given_predicate(KB, Name/Arity, Kind)
    ->  throw(error(nesy(not_facts(Name/Arity, Kind)), _))
    ;   current_predicate(Module0:Name/Arity),
        predicate_property(Module0:Head, imported_from(Module)),
        owner(Module, KB)
    ->  dynamic(Module:Name/Arity)
    ;   owner(Module0, KB)
    ->  dynamic(Module0:Name/Arity)
    ;   permission_error(modify, module, Module0)
    ).

clause_head(Clause, Head) :-
    (   compound(Clause),
        compound_name_arguments(Clause, Neck, [Left, _]),
        memberchk(Neck, [:-, =>, ?=>])
    ->  Head = Left
    ;   subsumes_term(_:_, Clause)
    ->  Clause = Module:Inner,
        Head = Module:InnerHead,
        clause_head(Inner, InnerHead)
    ;   Head = Clause
    ).

%!  keep_only(+KB, +Predicates, -Done) is det.
%
%   Undefine each predicate that has no clause, and whose `[Name, Arity]` is not in Predicates.

keep_only(KB, Predicates, true) :-
    forall(( own_predicate(KB, Module:Head),
             functor(Head, Name, Arity),
             \+ memberchk([Name, Arity], Predicates),
             \+ nth_clause(Module:Head, _, _)
           ),
           ( system:'$set_predicate_attribute'(Module:Head, dynamic, false),
             system:abolish(Module:Name/Arity),
             touch(KB)
           )).

%!  remove(+KB, +Patterns, +Bindings, -Removed) is det.
%
%   Removed are the clauses that matched one of Patterns, and are now gone. Patterns are given as
%   for add/4, and stand for the clauses that it would make of them.

remove(KB, Given, Bindings, Removed) :-
    check_bindings(KB, Given, Bindings),
    findall(Pattern,
            ( member(Each, Given), given_term(Each, KB, Bindings, Term), pattern(KB, Term, Pattern) ),
            Patterns),
    forall(member(Pattern, Patterns), ( check_defined(KB, Pattern), make_dynamic(KB, Pattern) )),
    findall(Pattern, ( member(Pattern, Patterns), retract_rule(KB, Pattern) ), Removed).

pattern(KB, Term, Pattern) :-
    must_be(callable, Term),
    (   directive_goal(Term, _)
    ->  throw(nesy(directive_stays))
    ;   Term = (Head --> Body),
        var(Body)
    ->  dcg_translate_rule((Head --> []), Translated),
        clause_head(Translated, Called),
        Called =.. [Name|Arguments0],
        append(Given, [_, _], Arguments0),
        append(Given, [_, _], Arguments),
        Any =.. [Name|Arguments],
        Pattern = (Any :- _)
    ;   Term = (_ :- Body),
        var(Body)
    ->  Pattern = Term
    ;   ( special(Term) ; expands_facts(KB) )
    ->  Expand = expanded(KB, Term, Patterns),
        ( problog(KB) -> as_pattern(Expand) ; call(Expand) ),
        member(Pattern, Patterns),
        \+ directive_goal(Pattern, _)
    ;   Pattern = Term
    ).

retract_rule(KB, Pattern) :-
    (   memberchk(Pattern, [(Head => _), ?=>(Head, _)])
    ->  functor(Head, Name, Arity),
        functor(Any, Name, Arity),
        rule(KB:Any, Rule, Ref),
        assertable(Rule, Pattern),
        erase(Ref)
    ;   retract(KB:Pattern)
    ;   Pattern = (Head :- _),
        functor(Head, Name, Arity),
        functor(Any, Name, Arity),
        clause(KB:Any, Body, Ref),
        unified(Pattern, Same),
        unified((Any :- Body), Same),
        erase(Ref)
    ).

%   A clause from a file is compiled with some of its leading unifications moved into its head.

unified((Head :- Body), Clause) :-
    (   subsumes_term((_ = _, _), Body)
    ->  Body = (Same = Same, Rest),
        unified((Head :- Rest), Clause)
    ;   subsumes_term(_ = _, Body)
    ->  Body = (Same = Same),
        Clause = (Head :- true)
    ;   Clause = (Head :- Body)
    ).

check_defined(KB, Pattern) :-
    clause_head(Pattern, Head0),
    strip_module(KB:Head0, Module, Head),
    must_be(callable, Head),
    functor(Head, Name, Arity, _),
    (   current_predicate(Module:Name/Arity)
    ->  true
    ;   existence_error(procedure, Module:Name/Arity)
    ).

%!  define(+KB, +Indicator, +Head, +Text, -Replaced) is det.
%
%   The clauses in Text replace those of Head, the predicate Indicator, and those of any helper
%   that was last defined with it. Replaced is the text of what is gone.

define(KB, Indicator, Head, Text, Replaced) :-
    setup_call_cleanup(open_string(Text, In), read_terms(In, KB, Terms), close(In)),
    partition(is_directive, Terms, Directives, Clauses),
    make_dynamic(KB, Head),
    findall(Ref, ( learned(KB, Indicator, Ref) ; clause(KB:Head, _, Ref) ), Refs0),
    exclude(erased, Refs0, Refs1),
    list_to_set(Refs1, Old),
    with_output_to(string(Replaced), forall(member(Ref, Old), write_clause(KB, Ref))),
    forall(learned_table(KB, Indicator, Tabled), KB:untable(Tabled)),
    forall(member((:- Directive), Directives), run_theory_directive(Directive, KB)),
    add_clauses(KB, Clauses, New),
    maplist(erase, Old),
    note_rules(KB),
    retractall(learned(KB, Indicator, _)),
    forall(member(Ref, New), assertz(learned(KB, Indicator, Ref))).

learned_table(KB, Indicator, Name/Arity) :-
    distinct(Name/Arity, ( learned(KB, Indicator, Ref), clause_property(Ref, predicate(_:Name/Arity)) )),
    functor(Head, Name, Arity),
    predicate_property(KB:Head, tabled).

erased(Ref) :-
    clause_property(Ref, erased).

write_clause(KB, Ref) :-
    clause(KB:Head, Body, Ref),
    format('~k .~n', [(Head :- Body)]).

is_directive((:- _)).

run_theory_directive(encoding(_), _) :-
    !.
run_theory_directive(Directive, KB) :-
    once(KB:Directive).

read_terms(In, KB, Terms) :-
    read_term(In, Term, [module(KB)]),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term|Rest],
        read_terms(In, KB, Rest)
    ).
