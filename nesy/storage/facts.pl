:- module(nesy_facts,
          [ dump/2,                     % +KB, -Dump
            held/2,                     % +KB, -Done
            restore/4                   % +KB, +Text, +Percepts, -Done
          ]).
:- set_module(base(system)).

/** <module> The clauses of a knowledge base's dynamic predicates, as text

Whatever was added or removed, and by whom, is in a dynamic predicate, so these are saved whole.
The text is data: it is read and asserted, never consulted. Each predicate is a term
`predicate(Module, Name/Arity, Count, Form)` and Count terms after it. They are its clauses if Form
is `plain`. If it is `marked` they are `Origin-Clause`, where Origin is `given` or
`learned(Target)`, and names that hold in one process only are replaced by marks.
*/

:- dynamic kept/2.

%!  dump(+KB, -Dump) is det.
%
%   Dump is `[Text, Percepts]`. In Text, `'$percept'(N)` is the Nth of Percepts.

dump(KB, [Text, Percepts]) :-
    findall(Module:Name/Arity, changeable(KB, Module:Name/Arity), Predicates0),
    sort(Predicates0, Predicates),
    trie_new(Numbers),
    with_output_to(string(Text),
                   forall(member(Predicate, Predicates), write_predicate(KB, Numbers, Predicate))),
    findall(Number-'$percept'(Serial), trie_gen(Numbers, Serial, Number), Pairs0),
    keysort(Pairs0, Pairs),
    pairs_values(Pairs, Percepts).

changeable(KB, Module:Name/Arity) :-
    nesy_modules:own_predicate(KB, Module:Head),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, thread_local),
    functor(Head, Name, Arity, _).

write_predicate(KB, Numbers, Module:Name/Arity) :-
    functor(Head, Name, Arity),
    findall(Clause, stored_clause(Module:Head, Clause), Clauses),
    terms_text(Clauses, Plain),
    (   needs_marks(KB, Module:Head, Plain)
    ->  Form = marked,
        findall(Origin-Clause, marked_clause(KB, Numbers, Module:Head, Origin, Clause), Terms),
        terms_text(Terms, Text)
    ;   Form = plain,
        Terms = Clauses,
        Text = Plain
    ),
    length(Terms, Count),
    module_mark(KB, Module, Mark),
    terms_text([predicate(Mark, Name/Arity, Count, Form)], Heading),
    format('~s~s~n', [Heading, Text]).

stored_clause(Module:Head, Clause) :-
    (   predicate_property(Module:Head, number_of_rules(0)),
        \+ predicate_property(Module:Head, ssu)
    ->  clause(Module:Head, true),
        Clause = Head
    ;   rule(Module:Head, Rule),
        assertable(Rule, Clause)
    ).

assertable(((Head, Guard) => Body), ?=>(Head, (Guard, !, Body))) :-
    !.
assertable(Clause, Clause).

%   A handle, such as a stream, is written as <Type>(Address).

needs_marks(KB, _, Text) :-
    member(Private, [KB, '$percept', '>(']),
    sub_string(Text, _, _, _, Private),
    !.
needs_marks(KB, Head, _) :-
    nesy_clauses:learned(KB, _, _),
    !,
    nth_clause(Head, _, Ref),
    nesy_clauses:learned(KB, _, Ref),
    !.

marked_clause(KB, Numbers, Head, Origin, Clause) :-
    nth_clause(Head, _, Ref),
    rule(Head, Rule, Ref),
    assertable(Rule, Clause0),
    forall(sub_term(Part, Clause0), check_storable(Part, Head)),
    mapsubterms(mark(KB, Numbers), Clause0, Clause),
    (   nesy_clauses:learned(KB, Target, Ref)
    ->  Origin = learned(Target)
    ;   Origin = given
    ).

check_storable(Part, _:Head) :-
    (   blob(Part, Type),
        \+ memberchk(Type, [text, ucs_text, reserved_symbol])
    ->  functor(Head, Name, Arity, _),
        throw(format('~q holds a handle (~w), which cannot be saved. Remove that clause.',
                     [Name/Arity, Type]))
    ;   true
    ).

mark(_, Numbers, '$percept'(Serial), '$percept'(Number)) :-
    integer(Serial),
    !,
    (   trie_lookup(Numbers, Serial, Number)
    ->  true
    ;   trie_property(Numbers, value_count(Count)),
        Number is Count + 1,
        trie_insert(Numbers, Serial, Number)
    ).
mark(KB, _, Module, '$module'(Mark)) :-
    atom(Module),
    module_mark(KB, Module, Mark).

module_mark(KB, KB, main) :-
    !.
module_mark(KB, Module, file(Name)) :-
    nesy_modules:renamed(KB, Name, Module),
    !.

terms_text(Terms, Text) :-
    Options = [ quoted(true), fullstop(true), nl(true), numbervars(false), module(system),
                spacing(next_argument)
              ],
    with_output_to(string(Text), forall(member(Term, Terms), write_stored(Term, Options))).

write_stored(Term, Options) :-
    term_variables(Term, Variables),
    foldl(variable_name, Variables, Names, 0, _),
    write_term(Term, [variable_names(Names)|Options]).

variable_name(Variable, Name=Variable, N0, N) :-
    atom_concat('V', N0, Name),
    N is N0 + 1.

%!  held(+KB, -Done) is det.
%
%   Note the clauses that KB has before a model is loaded into it. restore/4 leaves them.

held(KB, true) :-
    retractall(kept(_, KB)),
    forall(( nesy_modules:own_predicate(KB, Head), nth_clause(Head, _, Ref) ), assertz(kept(Ref, KB))).

%!  restore(+KB, +Text, +Percepts, -Done) is det.
%
%   The predicates in Text take the clauses that it gives, in place of those from the sources.

restore(KB, Text, PerceptList, true) :-
    compound_name_arguments(Percepts, percepts, PerceptList),
    setup_call_cleanup(open_string(Text, In),
                       restore_predicates(In, KB, Percepts),
                       ( close(In), retractall(kept(_, KB)) )).

restore_predicates(In, KB, Percepts) :-
    read_stored(In, Heading),
    (   Heading == end_of_file
    ->  true
    ;   Heading = predicate(Mark, Name/Arity, Count, Form),
        module_mark(KB, Module, Mark),
        dynamic(Module:Name/Arity),
        functor(Head, Name, Arity),
        findall(Ref, ( nth_clause(Module:Head, _, Ref), \+ kept(Ref, KB) ), Loaded),
        restore_clauses(Count, In, Loaded, Module:Head, add_stored(Form, KB, Module, Percepts)),
        restore_predicates(In, KB, Percepts)
    ).

%   The clauses that the sources Loaded stay, with their file and line, up to the first difference.

restore_clauses(0, _, Loaded, _, _) :-
    !,
    maplist(erase, Loaded).
restore_clauses(Count0, In, Loaded0, Head, Add) :-
    succ(Count, Count0),
    read_stored(In, Term),
    (   Loaded0 = [Ref|Loaded],
        \+ \+ ( rule(Head, Clause, Ref), Clause =@= Term )
    ->  true
    ;   maplist(erase, Loaded0),
        Loaded = [],
        once(call(Add, Term))
    ),
    restore_clauses(Count, In, Loaded, Head, Add).

read_stored(In, Term) :-
    read_term(In, Term, [module(system), double_quotes(string)]).

add_stored(plain, _, Module, _, Clause) :-
    assertz(Module:Clause).
add_stored(marked, KB, Module, Percepts, Origin-Marked) :-
    mapsubterms(unmark(KB, Percepts), Marked, Clause),
    assertz(Module:Clause, Ref),
    forall(Origin = learned(Target), assertz(nesy_clauses:learned(KB, Target, Ref))).

unmark(_, Percepts, '$percept'(Number), Percept) :-
    integer(Number),
    !,
    compound_name_arity(Percepts, _, Count),
    must_be(between(1, Count), Number),
    arg(Number, Percepts, Percept).
unmark(KB, _, '$module'(Mark), Module) :-
    module_mark(KB, Module, Mark).
