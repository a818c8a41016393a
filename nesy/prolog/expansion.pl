:- module(nesy_expansion,
          [ directive_goal/2,           % +Term, -Goal
            expands_facts/1,            % +KB
            given_term/4,               % +Given, +KB, +Bindings, -Term
            check_bindings/3,           % +KB, +Terms, +Bindings
            special/1,                  % +Term
            expanded/3,                 % +KB, +Term, -Terms
            assertable/2                % +Term, -Clause
          ]).
:- set_module(base(system)).
:- use_module(directives, [problog/1]).
:- autoload('problog/negation', [negated_heads/1]).
:- autoload('problog/meaning', [problog_clause/3]).
:- use_module(modules, [owner/2]).
:- use_module(reading, [parse/4]).

/** <module> What a term that is given at run time would become in a file */

%!  directive_goal(+Term, -Goal) is semidet.

directive_goal(Term, Goal) :-
    memberchk(Term, [(:- Goal), (?- Goal)]),
    must_be(callable, Goal).

%!  expands_facts(+KB) is semidet.
%
%   True when KB has rules of its own for expanding terms.

expands_facts(KB) :-
    problog(KB),
    negated_heads(KB),
    !.
expands_facts(KB) :-
    member(Arity, [2, 4]),
    functor(Head, term_expansion, Arity),
    '$c_current_predicate'(_, KB:Head),
    !.

%!  given_term(+Given, +KB, +Bindings, -Term) is det.
%
%   Term is Given, or what it spells if it is a string, with the `[Name, Value]` pairs of Bindings.

given_term(Given0, KB, Bindings, Term) :-
    (   may_be_problog(Given0, KB)
    ->  problog_clause(KB, Given0, Given)
    ;   Given = Given0
    ),
    (   string(Given)
    ->  parse(KB, Given, Term, Names),
        b_setval('$variable_names', Names),
        bind(Bindings, Names)
    ;   Term = Given
    ).

may_be_problog(Given, KB) :-
    (   string(Given)
    ->  ( sub_string(Given, _, _, _, "::") ; problog(KB), sub_string(Given, _, _, _, "-") )
    ;   nonvar(Given),
        memberchk(Given, [::(_, _), (_ ; _), (::(_, _) :- _), (_ ; _ :- _)])
    ).

bind([], _).
bind([[Name, Value]|Bindings], Names) :-
    ignore(memberchk(Name=Value, Names)),
    bind(Bindings, Names).

%!  check_bindings(+KB, +Terms, +Bindings) is det.
%
%   Refuse a binding that no text among Terms has a variable for.
%   A text that does not parse yet may be waiting for an operator that an earlier one declares.

check_bindings(KB, Terms, Bindings) :-
    findall(Name, member([Name, _], Bindings), Names),
    check_names(Terms, KB, Names).

check_names(_, _, []) :-
    !.
check_names([], _, [Name|_]) :-
    throw(nesy(no_variable(Name))).
check_names([Text|Terms], KB, Names0) :-
    (   \+ string(Text)
    ->  Names = Names0
    ;   catch(parse(KB, Text, _, Variables), nesy(goal_syntax(_, _, _)), fail)
    ->  findall(Name, ( member(Name, Names0), \+ memberchk(Name=_, Variables) ), Names)
    ;   findall(Name, ( member(Name, Names0), \+ sub_string(Text, _, _, _, Name) ), Names)
    ),
    check_names(Terms, KB, Names).

%!  special(+Term) is semidet.
%
%   True when Term may be other than a plain fact.

special((_ :- _)).
special((_ --> _)).
special((_ => _)).
special((:- _)).
special((?- _)).
special(_:_).
special([_|_]).
special(<=>(_, _)).
special(==>(_, _)).
special(@(_, _)).
special(::(_, _)).
special(<-(_, _)).
special((_ ; _)).
special(\+ _).
special(not(_)).

%!  expanded(+KB, +Term, -Terms) is det.
%
%   Terms are the directives and the clauses, fit to assert, that Term would become in a file.

expanded(KB, Term, Terms) :-
    (   only_in_a_file(KB, Term, Kind)
    ->  throw(nesy(only_in_a_file(Kind)))
    ;   subsumes_term((:- table(_)), Term)      % its expansion needs a file
    ->  Terms = [Term]
    ;   Term = (:- Goal),
        compound(Goal),
        Goal =.. [autoload|Arguments]           % so does this
    ->  Load =.. [use_module|Arguments],
        Terms = [(:- Load)]
    ;   is_list(Term)
    ->  maplist(expanded(KB), Term, Lists),
        append(Lists, Terms)
    ;   expand_term(Term, Expanded),
        flatten([Expanded], Found),
        convlist(assertable, Found, Terms),
        forall(( Term = (:- Goal), member(Module:_, Terms), \+ owner(Module, KB) ),
               ( functor(Goal, Name, Arity), throw(nesy(only_in_a_file(directive(Name/Arity)))) ))
    ).

only_in_a_file(_, (:- Goal), directive(Name/Arity)) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    memberchk(Name, [module, include, encoding, if, elif, else, endif, chr_constraint]).
only_in_a_file(KB, Rule, chr_rule) :-
    compound(Rule),
    compound_name_arity(Rule, Name, 2),
    memberchk(Name, [<=>, ==>, @]),
    current_op(_, _, KB:chr_constraint).

%!  assertable(+Term, -Clause) is semidet.
%
%   Clause is the form of Term that assertz/1 takes. It fails for a term that needs no asserting.

assertable((:- non_terminal(_)), _) :-  % part of the expansion of a grammar rule
    !,
    fail.
assertable((Left => Body), ?=>(Head, (Guard, !, Body))) :-
    subsumes_term((_, _), Left),
    !,
    Left = (Head, Guard).
assertable(Term, Term).
