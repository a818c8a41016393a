:- module(nesy_facts,
          [ dump/2,                     % +KB, -Dump
            held/2,                     % +KB, -Done
            restore/5                   % +KB, +Text, +State, +Percepts, -Done
          ]).
:- set_module(base(system)).
:- use_module('../prolog/clauses', [learned/3]).
:- use_module('../prolog/directives', [note_rules/1, source/6]).
:- use_module('../prolog/expansion', [assertable/2]).
:- use_module('../prolog/localise', [localise/3]).
:- use_module('../prolog/modules', [claimed_source/2, own_predicate/2]).
:- use_module(marks, [check_storable/2, mark/4, module_mark/3, read_stored/2, terms_text/2, unmark/4]).
:- use_module(state, [dump_state/4, hold_state/1, restore_state/3]).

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
%   Dump is `[Text, State, Percepts, Handles]`. In the texts, `'$percept'(N)` is the Nth of
%   Percepts. State and Handles are those of dump_state/4.

dump(KB, [Text, State, Percepts, Handles]) :-
    findall(Module:Name/Arity, changeable(KB, Module:Name/Arity), Predicates0),
    sort(Predicates0, Predicates),
    trie_new(Numbers),
    with_output_to(string(Text),
                   forall(member(Predicate, Predicates), write_predicate(KB, Numbers, Predicate))),
    dump_state(KB, Numbers, State, Handles),
    findall(Number-'$percept'(Serial), trie_gen(Numbers, Serial, Number), Pairs0),
    keysort(Pairs0, Pairs),
    pairs_values(Pairs, Percepts).

changeable(KB, Module:Name/Arity) :-
    own_predicate(KB, Module:Head),
    functor(Head, Name, Arity, _),
    (   predicate_property(Module:Head, dynamic)
    ->  \+ predicate_property(Module:Head, thread_local)
    ;   \+ source(KB, Name, _, _, _, _),
        without_source(KB, Module:Head)
    ).

%   As after compile_predicates/1, or load_files/2 from a stream.

without_source(KB, Head) :-
    nth_clause(Head, 1, Ref),
    \+ ( clause_property(Ref, source(Id)), claimed_source(KB, Id) ).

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

%   A handle, such as a stream, is written as <Type>(Address).

needs_marks(KB, _, Text) :-
    member(Private, [KB, '$percept', '>(']),
    sub_string(Text, _, _, _, Private),
    !.
needs_marks(KB, Head, _) :-
    learned(KB, _, _),
    !,
    nth_clause(Head, _, Ref),
    learned(KB, _, Ref),
    !.

marked_clause(KB, Numbers, Head, Origin, Clause) :-
    nth_clause(Head, _, Ref),
    rule(Head, Rule, Ref),
    assertable(Rule, Clause0),
    Head = _:Plain,
    functor(Plain, Name, Arity, _),
    check_storable(Clause0, Name/Arity),
    mapsubterms(mark(KB, Numbers), Clause0, Clause),
    (   learned(KB, Target, Ref)
    ->  Origin = learned(Target)
    ;   Origin = given
    ).

%!  held(+KB, -Done) is det.
%
%   Note what KB has before a model is loaded into it. restore/5 leaves that.

held(KB, true) :-
    retractall(kept(_, KB)),
    forall(( own_predicate(KB, Head), nth_clause(Head, _, Ref) ), assertz(kept(Ref, KB))),
    hold_state(KB).

%!  restore(+KB, +Text, +State, +Percepts, -Done) is det.
%
%   The predicates in Text take the clauses that it gives, in place of those from the sources.
%   Likewise for the items in State, which is `none` for a model that has none.

restore(KB, Text, State, PerceptList, true) :-
    compound_name_arguments(Percepts, percepts, PerceptList),
    setup_call_cleanup(open_string(Text, In),
                       ( restore_state(KB, State, PerceptList),
                         restore_predicates(In, KB, Percepts)
                       ),
                       ( close(In), retractall(kept(_, KB)) )),
    note_rules(KB).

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

add_stored(plain, KB, Module, _, Stored) :-
    own_modules(KB, Stored, Clause),
    assertz(Module:Clause).
add_stored(marked, KB, Module, Percepts, Origin-Marked) :-
    mapsubterms(unmark(KB, Percepts), Marked, Stored),
    own_modules(KB, Stored, Clause),
    assertz(Module:Clause, Ref),
    forall(Origin = learned(Target), assertz(learned(KB, Target, Ref))).

own_modules(KB, Stored, Clause) :-
    (   Stored = (_ :- _)
    ->  localise(KB, Stored, Clause)
    ;   Clause = Stored
    ).
