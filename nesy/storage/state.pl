:- module(nesy_state,
          [ dump_state/4,               % +KB, +Numbers, -State, -Handles
            hold_state/1,               % +KB
            redeclare/4,                % +KB, +State, +Percepts, -Done
            restore_state/3             % +KB, +State, +Percepts
          ]).
:- set_module(base(system)).
:- use_module('../prolog/clauses', [run_directive/3]).
:- use_module('../prolog/host', [ask/2]).
:- use_module('../prolog/localise', [localise/3]).
:- use_module('../prolog/messages', [message_text/3]).
:- use_module('../prolog/settings',
              [apply_setting/3, declaration/4, publish_settings/1, setting/3, source_count/2]).
:- use_module('../prolog/stores', [empty_stores/1, store/2, stored/2]).
:- use_module(marks, [check_storable/2, handle/2, mark/4, read_stored/2, terms_text/2, unmark/4]).

/** <module> The state of a knowledge base beside its clauses, as text

The text has a marked term for each item: first each `declaration(Sources, Module, Goal)`, then each
`setting(Key, Value)`, as in settings.pl, and then the items of stores.pl. State is `none` for a
model that has no such text.
*/

:- dynamic kept_item/2, declared_up_to/3.
:- multifile nesy_modules:forget/1.

nesy_modules:forget(KB) :-
    forget(KB).

forget(KB) :-
    retractall(kept_item(KB, _)),
    retractall(declared_up_to(KB, _, _)).

%!  dump_state(+KB, +Numbers, -State, -Handles) is det.
%
%   Handles names the global variables that are left out of State because they hold one.

dump_state(KB, Numbers, State, Handles) :-
    publish_settings(KB),
    findall(Marked, ( state_item(KB, Item), mapsubterms(mark(KB, Numbers), Item, Marked) ), Items),
    terms_text(Items, Lines),
    string_concat("% Declarations, variables, records, counters and triples.\n", Lines, State),
    findall(Name, ( setting(KB, global(Name), Value), handle(Value, _) ), Handles).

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

%!  hold_state(+KB) is det.
%
%   Note what KB has stored before a model is loaded into it. restore_state/3 leaves that.

hold_state(KB) :-
    forall(stored(KB, Item), assertz(kept_item(KB, Item))),
    source_count(KB, Before),
    assertz(declared_up_to(KB, Before, -1)).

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

%!  restore_state(+KB, +State, +Percepts) is det.
%
%   KB takes the items in State, in place of those that the sources stored.

restore_state(KB, none, _) :-
    !,
    forget(KB).
restore_state(KB, State, Percepts) :-
    declare_up_to(KB, State, Percepts, inf),
    empty_stores(KB),
    forall(kept_item(KB, Item), store(KB, Item)),
    forall(saved_item(KB, State, Percepts, Item), restore_item(Item, KB)),
    publish_settings(KB),
    forget(KB).

restore_item(declaration(_, _, _), _) :-
    !.
restore_item(setting(Key, Value), KB) :-
    !,
    apply_setting(KB, Key, Value).
restore_item(Item, KB) :-
    store(KB, Item).
