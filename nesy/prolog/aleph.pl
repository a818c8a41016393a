:- module(nesy_aleph,
          [ begin_source/2,             % +KB, +Name
            aleph_term/3                % +KB, +Term, -Clauses
          ]).
:- set_module(base(system)).
:- use_module(directives, [declared/3, directive/4]).
:- use_module(messages, [place/1]).

/** <module> What Aleph's files hold besides Prolog and declarations

A program is Aleph's if it has a file that ends in `.b`, or says `:- aleph.` as the one-file format
of the SWI-Prolog pack does. Either is noted as the declaration `aleph`.
*/

%!  begin_source(+KB, +Name) is det.
%
%   Get ready to load the file Name.

begin_source(KB, Name) :-
    (   file_name_extension(_, Extension, Name),
        downcase_atom(Extension, b)
    ->  begin_aleph(KB, Name)
    ;   true
    ).

begin_aleph(KB, Place) :-
    assertz(nesy_directives:declared(KB, aleph, Place)).

%!  aleph_term(+KB, +Term, -Clauses) is semidet.
%
%   True when the Term being loaded is Aleph's, and Clauses take its place. A constraint gets the
%   name that the pack gives it, as `false` is built in.

aleph_term(KB, (Head :- Body), [(aleph_false :- Body)]) :-
    Head == false,
    once(( member(Kind, [aleph, mode(_, _), modeh(_, _), modeb(_, _)]), declared(KB, Kind, _) )).
aleph_term(KB, (:- Directive), Clauses) :-
    prolog_load_context(module, Module),
    \+ ( atom(Directive), current_predicate(Module:Directive/0) ),
    place(Place),
    command(Directive, KB, Module, Place, Clauses).

command(use_module(Library), _, _, _, []) :-
    Library == library(aleph).
command(aleph, KB, _, Place, []) :-
    begin_aleph(KB, Place).
command((First, Rest), KB, Module, Place, Clauses) :-
    callable(First),
    functor(First, Name, 2),
    memberchk(Name, [mode, modeh, modeb, determination, set, aleph_set]),
    directive(KB, Module:First, Place, []),
    (   command(Rest, KB, Module, Place, Clauses)
    ->  true
    ;   directive(KB, Module:Rest, Place, Clauses)
    ->  true
    ;   Clauses = [(:- Rest)]
    ).
command(Begin, _, Module, _, Examples) :-
    section(Begin, End, Label),
    prolog_load_context(stream, In),
    examples(In, Module, End, Label, Examples).
command(Marker, _, _, _, []) :-
    memberchk(Marker, [begin_bg, end_bg, aleph_read_all]).

section(begin_in_pos, end_in_pos, pos).
section(begin_in_neg, end_in_neg, neg).

examples(In, Module, End, Label, Examples) :-
    read_term(In, Term, [module(Module)]),
    (   ( Term == (:- End) ; Term == end_of_file )
    ->  Examples = []
    ;   ( var(Term) ; Term = (:- _) ; Term = (_ :- _) )
    ->  throw(error(nesy(not_an_example(End)), _))
    ;   Example =.. [Label, Term],
        Examples = [Example|Rest],
        examples(In, Module, End, Label, Rest)
    ).
