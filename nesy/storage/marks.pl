:- module(nesy_marks,
          [ check_storable/2,           % +Term, +Holder
            handle/2,                   % +Term, -Type
            mark/4,                     % +KB, +Numbers, +Term, -Mark
            unmark/4,                   % +KB, +Percepts, +Mark, -Term
            module_mark/3,              % +KB, ?Module, ?Mark
            terms_text/2,               % +Terms, -Text
            read_stored/2               % +In, -Term
          ]).
:- set_module(base(system)).
:- use_module('../prolog/modules', [adopt_module/3, renamed/3]).

/** <module> Terms as the text of a saved model

A percept and the private name of a module hold in one process only, so a *mark* takes their place.
Numbers is a trie that numbers the percepts, and Percepts a compound that has them in that order.
A handle, such as a stream, cannot be saved.
*/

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

unmark(_, Percepts, '$percept'(Number), Percept) :-
    integer(Number),
    !,
    compound_name_arity(Percepts, _, Count),
    must_be(between(1, Count), Number),
    arg(Number, Percepts, Percept).
unmark(KB, _, '$module'(Mark), Module) :-
    module_mark(KB, Module, Mark).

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

read_stored(In, Term) :-
    read_term(In, Term, [module(system), double_quotes(string)]).
