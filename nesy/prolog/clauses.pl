:- module(nesy_clauses,
          [ add/2,                      % +KB, +Clauses
            remove/3,                   % +KB, +Patterns, -Removed
            define/4,                   % +KB, +Indicator, +Text, -Replaced
            learned/3,                  % ?KB, ?Indicator, ?Ref
            make_dynamic/2              % +KB, +Clause
          ]).
:- set_module(base(system)).
:- use_module(modules, [owner/2]).

/** <module> Changing the clauses of a loaded knowledge base */

:- dynamic learned/3.
:- multifile nesy_modules:forget/1.

nesy_modules:forget(KB) :-
    retractall(learned(KB, _, _)).

%!  add(+KB, +Clauses) is det.
%
%   Add all of Clauses, or none if one is faulty. Predicates from files take them too.

add(KB, Clauses) :-
    add(Clauses, KB, _).

add(Clauses, KB, Refs) :-
    foldl(prepare(KB), Clauses, none, _),
    add_each(Clauses, KB, Refs).

prepare(KB, Clause, Previous, Name/Arity) :-
    must_be(callable, Clause),
    functor(Clause, Name, Arity),
    (   Previous == Name/Arity,
        \+ memberchk(Name, [:-, :])
    ->  true
    ;   make_dynamic(KB, Clause)
    ).

add_each(Clauses, KB, Refs) :-
    transaction(maplist(assert_in(KB), Clauses, Refs)).

assert_in(KB, Clause, Ref) :-
    assertz(KB:Clause, Ref).

%!  make_dynamic(+KB, +Clause) is det.
%
%   Make the predicate of Clause take changes, where KB defines it.

make_dynamic(KB, Clause) :-
    clause_head(Clause, Head0),
    strip_module(KB:Head0, Module0, Head),
    must_be(callable, Head),
    functor(Head, Name, Arity, _),
    (   nesy_directives:source(KB, Name, Kind, Arguments, _, _),
        length([_|Arguments], Arity)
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
    (   subsumes_term((_ :- _), Clause)
    ->  Clause = (Head :- _)
    ;   Head = Clause
    ).

%!  remove(+KB, +Patterns, -Removed) is det.
%
%   Removed are the clauses that matched one of Patterns, and are now gone.

remove(KB, Patterns, Removed) :-
    forall(member(Pattern, Patterns), check_defined(KB, Pattern)),
    findall(Pattern,
            ( member(Pattern, Patterns),
              make_dynamic(KB, Pattern),
              retract(KB:Pattern)
            ),
            Removed).

check_defined(KB, Pattern) :-
    clause_head(Pattern, Head0),
    strip_module(KB:Head0, Module, Head),
    must_be(callable, Head),
    functor(Head, Name, Arity, _),
    (   current_predicate(Module:Name/Arity)
    ->  true
    ;   existence_error(procedure, Module:Name/Arity)
    ).

%!  define(+KB, +Indicator, +Text, -Replaced) is det.
%
%   The clauses in Text replace those of the predicate Indicator, and those of any helper that
%   was last defined with it. Replaced is the text of what is gone.

define(KB, Indicator, Text, Replaced) :-
    setup_call_cleanup(open_string(Text, In), read_terms(In, KB, Terms), close(In)),
    partition(is_directive, Terms, Directives, Clauses),
    atomic_list_concat(Parts, /, Indicator),
    once(append(NameParts, [Count], Parts)),
    atom_number(Count, Arity),
    atomic_list_concat(NameParts, /, Name0),
    (   catch(term_to_atom(Name, Name0), error(_, _), fail),
        atom(Name)
    ->  true
    ;   Name = Name0
    ),
    functor(Head, Name, Arity),
    make_dynamic(KB, Head),
    findall(Ref, ( learned(KB, Indicator, Ref) ; clause(KB:Head, _, Ref) ), Refs0),
    exclude(erased, Refs0, Refs1),
    list_to_set(Refs1, Old),
    with_output_to(string(Replaced), forall(member(Ref, Old), write_clause(KB, Ref))),
    forall(member((:- Directive), Directives), run_directive(Directive, KB)),
    add(Clauses, KB, New),
    maplist(erase, Old),
    retractall(learned(KB, Indicator, _)),
    forall(member(Ref, New), assertz(learned(KB, Indicator, Ref))).

erased(Ref) :-
    clause_property(Ref, erased).

write_clause(KB, Ref) :-
    clause(KB:Head, Body, Ref),
    format('~k .~n', [(Head :- Body)]).

is_directive((:- _)).

run_directive(encoding(_), _) :-
    !.
run_directive(Directive, KB) :-
    once(KB:Directive).

read_terms(In, KB, Terms) :-
    read_term(In, Term, [module(KB)]),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term|Rest],
        read_terms(In, KB, Rest)
    ).
