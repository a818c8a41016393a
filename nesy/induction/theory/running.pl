:- module(nesy_theory, []).
:- set_module(base(system)).

/** <module> Writing a learned theory, and running it on examples

A theory runs from its text, in a temporary module over the program, so the
result is that of the exported file whatever the program has installed.
*/

:- use_module(library(apply)).
:- use_module(library(listing)).
:- use_module(library(lists)).
:- use_module(library(modules)).

%!  texts(+M, +Clauses, -Texts) is det.
%
%   Texts are the Clauses as source text. No two clauses share a variable.

texts(_, Clauses, Texts) :-
    maplist(clause_text, Clauses, Texts).

clause_text(Clause, Text) :-
    with_output_to(atom(Text), portray_clause(current_output, Clause, [module(system), portray(false)])).

%!  proofs(+M, +Source, +Name, +Arity, +Clauses, +Arguments, -Proved) is det.
%
%   Arguments joins the arguments of some examples. Proved holds a list of
%   example numbers, from 0, for the predicate Name of the text Source, and
%   then one for each text of Clauses, alone.

proofs(M, Source, Name, Arity, Clauses, Arguments, Proved) :-
    in_temporary_module(Scratch,
                        add_import_module(Scratch, M, start),
                        proofs_in(Scratch, Source, Name, Arity, Clauses, Arguments, Proved)).

proofs_in(M, Source, Name, Arity, Texts, Arguments, Proved) :-
    setup_call_cleanup(open_string(Source, Stream), assert_all(Stream, M), close(Stream)),
    examples(Arguments, Name, Arity, 0, Examples),
    maplist(term_to_atom, Clauses, Texts),
    functor(Head, Name, Arity),
    maplist(proved(M, Examples), [(Head :- Head)|Clauses], Proved).

assert_all(Stream, M) :-
    read_term(Stream, Clause, []),
    (   Clause == end_of_file
    ->  true
    ;   assertz(M:Clause),
        assert_all(Stream, M)
    ).

examples([], _, _, _, []).
examples([First|Rest0], Name, Arity, Number, [Number-Example|Examples]) :-
    length(Own, Arity),
    append(Own, Rest, [First|Rest0]),
    Example =.. [Name|Own],
    Next is Number + 1,
    examples(Rest, Name, Arity, Next, Examples).

proved(M, Examples, Clause, Numbers) :-
    (   Clause = (Head :- Body)
    ->  true
    ;   Head = Clause,
        Body = true
    ),
    findall(Number, ( member(Number-Head, Examples), \+ \+ M:Body ), Numbers).
