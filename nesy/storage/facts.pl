:- module(nesy_facts,
          [ dump/2,                     % +KB, -Dump
            held/2,                     % +KB, -Done
            redeclare/4,                % +KB, +State, +Percepts, -Done
            restore/5                   % +KB, +Text, +State, +Percepts, -Done
          ]).
:- set_module(base(system)).
:- use_module('../prolog/clauses', [learned/3, run_directive/3]).
:- use_module('../prolog/host', [ask/2]).
:- use_module('../prolog/messages', [message_text/3]).
:- use_module('../prolog/localise', [localise/3]).
:- use_module('../prolog/modules', [adopt_module/3, own_predicate/2, renamed/3]).
:- use_module('../prolog/settings',
              [apply_setting/3, declaration/4, publish_settings/1, setting/3, source_count/2]).
:- use_module('../prolog/stores', [empty_stores/1, store/2, stored/2]).

/** <module> What has changed in a knowledge base since its sources loaded, as text

Whatever was added or removed, and by whom, is in a dynamic predicate, so these are saved whole.
The text is data: it is read and asserted, never consulted. Each predicate is a term
`predicate(Module, Name/Arity, Count, Form)` and Count terms after it. They are its clauses if Form
is `plain`. If it is `marked` they are `Origin-Clause`, where Origin is `given` or
`learned(Target)`, and names that hold in one process only are replaced by marks.

A second text holds the rest of the *state*, a marked term for each item: `declaration(Sources,
Module, Goal)` and `setting(Key, Value)` as in settings.pl, and the items of stores.pl.
*/

:- dynamic kept/2, kept_item/2, declared_up_to/3.

%!  dump(+KB, -Dump) is det.
%
%   Dump is `[Text, State, Percepts, Handles]`. In the texts, `'$percept'(N)` is the Nth of
%   Percepts. Handles names the global variables that are left out because they hold one.

dump(KB, [Text, State, Percepts, Handles]) :-
    findall(Module:Name/Arity, changeable(KB, Module:Name/Arity), Predicates0),
    sort(Predicates0, Predicates),
    trie_new(Numbers),
    with_output_to(string(Text),
                   forall(member(Predicate, Predicates), write_predicate(KB, Numbers, Predicate))),
    publish_settings(KB),
    findall(Marked, ( state_item(KB, Item), mapsubterms(mark(KB, Numbers), Item, Marked) ), Items),
    terms_text(Items, Lines),
    string_concat("% Declarations, variables, records, counters and triples.\n", Lines, State),
    findall(Name, ( setting(KB, global(Name), Value), handle(Value, _) ), Handles),
    findall(Number-'$percept'(Serial), trie_gen(Numbers, Serial, Number), Pairs0),
    keysort(Pairs0, Pairs),
    pairs_values(Pairs, Percepts).

%   A directive that opened a stream for a global variable opens it again. Flags are declarations.

state_item(KB, declaration(Sources, Module, Goal)) :-
    declaration(KB, Sources, Module, Goal),
    check_storable(Goal, 'A declaration').
state_item(KB, setting(Key, Value)) :-
    setting(KB, Key, Value),
    (   Key = clauses(_:Indicator)
    ->  check_storable(Value, Indicator)
    ;   Key = global(Name),
        \+ sub_atom(Name, 0, _, _, $),
        \+ handle(Value, _)
    ).
state_item(KB, Item) :-
    stored(KB, Item),
    check_storable(Item, 'A record').

changeable(KB, Module:Name/Arity) :-
    own_predicate(KB, Module:Head),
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

check_storable(Term, Holder) :-
    (   handle(Term, Type)
    ->  throw(format('~w holds a handle (~w), which cannot be saved. Remove that first.',
                     [Holder, Type]))
    ;   true
    ).

handle(Term, Type) :-
    sub_term(Part, Term),
    blob(Part, Type),
    \+ memberchk(Type, [text, ucs_text, reserved_symbol]),
    !.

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
    module_mark(KB, Module, Mark),
    Mark \== file(Module).

module_mark(KB, KB, main) :-
    !.
module_mark(KB, Module, file(Name)) :-
    (   atom(Name)
    ->  adopt_module(KB, Name, Module)
    ;   once(renamed(KB, Name, Module))
    ).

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
%   Note what KB has before a model is loaded into it. restore/5 leaves that.

held(KB, true) :-
    forget_held(KB),
    forall(( own_predicate(KB, Head), nth_clause(Head, _, Ref) ), assertz(kept(Ref, KB))),
    forall(stored(KB, Item), assertz(kept_item(KB, Item))),
    source_count(KB, Before),
    assertz(declared_up_to(KB, Before, -1)).

forget_held(KB) :-
    retractall(kept(_, KB)),
    retractall(kept_item(KB, _)),
    retractall(declared_up_to(KB, _, _)).

%!  redeclare(+KB, +State, +Percepts, -Done) is det.
%
%   Make the declarations in State that came before the next source, which may need them.

redeclare(_, none, _, true) :-
    !.
redeclare(KB, State, Percepts, true) :-
    declared_up_to(KB, Before, _),
    source_count(KB, Count),
    Loaded is Count - Before,
    declare_up_to(KB, State, Percepts, Loaded).

declare_up_to(KB, State, Percepts, Loaded) :-
    retract(declared_up_to(KB, Before, Done)),
    assertz(declared_up_to(KB, Before, Loaded)),
    forall(( saved_item(KB, State, Percepts, declaration(Sources, Name, Goal0)),
             Sources > Done,
             Sources =< Loaded
           ),
           ( localise(KB, Name:Goal0, Module:Goal), declare_again(KB, Module, Goal) )),
    publish_settings(KB).

%   It worked once, so a fault now comes from what lay around it, such as a library that is not
%   installed here. That must not lock the user out of the model.

declare_again(KB, Module, Goal) :-
    forall(( Goal = untable(Home:Specs), sub_term(Indicator, Specs), Indicator = _/_ ),
           ( current_predicate(Home:Indicator) ; dynamic(Home:Indicator) )),    % its clauses come later
    catch(run_directive(KB, Module, Goal),
          Error,
          ( message_text(KB, Error, Text),
            string_concat("A declaration of the model no longer works: ", Text, Warning),
            ask(warn(Warning), _)
          )).

saved_item(KB, State, PerceptList, Item) :-
    compound_name_arguments(Percepts, percepts, PerceptList),
    setup_call_cleanup(open_string(State, In), stored_term(In, Marked), close(In)),
    (   nonvar(Item)                    % the declarations come first
    ->  ( Marked = declaration(_, _, _) -> true ; !, fail )
    ;   true
    ),
    mapsubterms(unmark(KB, Percepts), Marked, Item).

stored_term(In, Term) :-
    repeat,
    read_stored(In, Term),
    (   Term == end_of_file
    ->  !,
        fail
    ;   true
    ).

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
                       ( close(In), forget_held(KB) )).

restore_state(_, none, _) :-
    !.
restore_state(KB, State, Percepts) :-
    declare_up_to(KB, State, Percepts, inf),
    empty_stores(KB),
    forall(kept_item(KB, Item), store(KB, Item)),
    forall(saved_item(KB, State, Percepts, Item), restore_item(Item, KB)),
    publish_settings(KB).

restore_item(declaration(_, _, _), _) :-
    !.
restore_item(setting(Key, Value), KB) :-
    !,
    apply_setting(KB, Key, Value).
restore_item(Item, KB) :-
    store(KB, Item).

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

unmark(_, Percepts, '$percept'(Number), Percept) :-
    integer(Number),
    !,
    compound_name_arity(Percepts, _, Count),
    must_be(between(1, Count), Number),
    arg(Number, Percepts, Percept).
unmark(KB, _, '$module'(Mark), Module) :-
    module_mark(KB, Module, Mark).
