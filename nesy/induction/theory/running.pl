:- module(nesy_theory, [with_theory/4]).
:- set_module(base(system)).

/** <module> Writing a learned theory, and running it on examples

A theory runs from its text, in a temporary module over the program, so the
result is that of the exported file whatever the program has installed.
*/

:- use_module(library(apply)).
:- use_module(library(listing)).
:- use_module(library(lists)).
:- use_module(library(modules)).
:- use_module(library(ordsets)).
:- use_module(library(prolog_code)).

%!  texts(+M, +Clauses, -Texts) is det.
%
%   Texts are the Clauses as source text. No two clauses share a variable.

texts(_, Clauses, Texts) :-
    maplist(clause_text, Clauses, Texts).

clause_text(Clause, Text) :-
    with_output_to(atom(Text), portray_clause(current_output, Clause, [module(system), portray(false)])).

%!  proofs(+M, +Source, +Name, +Arity, +Clauses, +Arguments, +Throws, -Result) is det.
%
%   Arguments joins the arguments of some examples. Result is Thrown-Proved.
%   Proved holds a list of example numbers, from 0, for the predicate Name of
%   the text Source, and then one for each text of Clauses: the examples that
%   it fires on. Where the clauses call one another, so are those that need it
%   for their proof.
%
%   If Throws is `fail`, an example on which the text throws is not proved,
%   and Thrown has its `[Number, Error]`.

proofs(M, Source, Name, Arity, Texts, Arguments, Throws, Thrown-[Proved|Covered]) :-
    source_terms(Source, Terms),
    examples(Arguments, Name, Arity, 0, Examples),
    maplist(term_to_atom, Clauses, Texts),
    functor(Head, Name, Arity),
    running(M, Terms, Throws-Examples, [(Head :- Head)|Clauses], [Proved|Fired], [Thrown|_]),
    (   layered(Clauses)
    ->  maplist(needed(M, Terms, Throws-Examples, Head-Proved), Clauses, Fired, Covered)
    ;   Covered = Fired
    ).

running(M, Terms, Examples, Clauses, Proved, Thrown) :-
    with_terms(M, Terms, Scratch, maplist(proved(Scratch, Examples), Clauses, Proved, Thrown)).

%!  with_theory(+M, +Source, -Scratch, :Goal) is semidet.
%
%   Call Goal once, while the module Scratch over M holds the text Source.

:- meta_predicate with_theory(+, +, -, 0), with_terms(+, +, -, 0).

with_theory(M, Source, Scratch, Goal) :-
    source_terms(Source, Terms),
    with_terms(M, Terms, Scratch, Goal).

with_terms(M, Terms, Scratch, Goal) :-
    in_temporary_module(Scratch,
                        add_import_module(Scratch, M, start),
                        running_in(Scratch, Terms, Goal)).

running_in(M, Terms, Goal) :-
    findall(M:Tabled, member((:- table(Tabled)), Terms), Tables),
    forall(( member(Term, Terms), Term \= (:- _) ), assertz(M:Term)),
    setup_call_cleanup(maplist(table, Tables), once(Goal), maplist(untable, Tables)).

layered(Clauses) :-
    member((_ :- Body), Clauses),
    comma_list(Body, Goals),
    member(Goal, Goals),
    member(Clause, Clauses),
    parts(Clause, Head, _),
    functor(Head, Name, Arity),
    functor(Goal, Name, Arity),
    !.

needed(M, Terms, Examples, Target-Proved, Clause, Fired, Covered) :-
    parts(Clause, Head, _),
    exclude(=@=(Clause), Terms, Others),
    running(M, [(Head :- fail)|Others], Examples, [(Target :- Target)], [Still], _),
    ord_subtract(Proved, Still, Lost),
    ord_union(Fired, Lost, Covered).

source_terms(Source, Terms) :-
    setup_call_cleanup(open_string(Source, Stream), read_all(Stream, Terms), close(Stream)).

read_all(Stream, Terms) :-
    read_term(Stream, Term, []),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term|Rest],
        read_all(Stream, Rest)
    ).

parts(Clause, Head, Body) :-
    (   Clause = (Head :- Body)
    ->  true
    ;   Head = Clause,
        Body = true
    ).

examples([], _, _, _, []).
examples([First|Rest0], Name, Arity, Number, [Number-Example|Examples]) :-
    length(Own, Arity),
    append(Own, Rest, [First|Rest0]),
    Example =.. [Name|Own],
    Next is Number + 1,
    examples(Rest, Name, Arity, Next, Examples).

proved(M, Throws-Examples, Clause, Numbers, Thrown) :-
    parts(Clause, Head, Body),
    findall([Number, Error],
            ( member(Number-Head, Examples), outcome(Throws, M:Body, Error) ),
            Outcomes),
    findall(Number, member([Number, none], Outcomes), Numbers),
    exclude(subsumes_term([_, none]), Outcomes, Thrown).

outcome(throw, Goal, none) :-
    once(Goal).
outcome(fail, Goal, Error) :-
    catch(( once(Goal), Error = none ), error(Error, _), true).
