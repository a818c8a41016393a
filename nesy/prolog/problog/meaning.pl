:- module(nesy_problog,
          [ use_problog/1,              % +KB
            use_problog/2,              % +KB, -Done
            problog_source/4,           % +KB, +Module, +Text0, -Text
            problog_clause/3,           % +KB, +Given0, -Given
            anticipate/3                % +KB, +Text, -Done
          ]).
:- set_module(base(system)).
:- use_module('../directives', [problog/1]).
:- use_module('../host', [ask/2]).
:- use_module('../modules', [claim_module/3, touch/1]).
:- use_module('../settings', [note_declaration/2]).
:- use_module(library, []).
:- use_module(translation, [alternatives/3, allow_head/2, annotated/1]).

/** <module> Which programs have ProbLog's meaning

A knowledge base has it from the first source that annotates a head with `::` or says
`:- unknown(fail)`, unless the program has made that operator its own. It then inherits from
library.pl, which translates what it loads.
A module file without `::` stays Prolog.
*/

%!  use_problog(+KB) is det.
%!  use_problog(+KB, -Done) is det.

use_problog(KB, true) :-
    use_problog(KB).

use_problog(KB) :-
    (   problog(KB)
    ->  true
    ;   set_module(KB:base(nesy_problog_library)),
        assertz(nesy_directives:problog(KB)),
        note_declaration(KB, '$problog'),
        KB:set_prolog_flag(float_overflow, infinity),   % so that inf + 1 is inf
        touch(KB)
    ).

%!  anticipate(+KB, +Text, -Done) is det.
%
%   If Text, which is loaded later, asks for ProbLog's meaning, the sources before it get that too.

anticipate(KB, Text, true) :-
    ignore(asks_for_problog(KB, Text, _, _)).

asks_for_problog(KB, Text0, Text, Terms) :-
    ( problog(KB) -> true ; \+ current_op(_, _, KB:(::)) ),
    ask(respelled(Text0), Text),
    readable_terms(KB, Text, Terms),
    (   problog(KB)
    ->  true
    ;   once(( ( Read = Terms ; heads_alone(KB, Text, Read) ), member(Term, Read), only_problog(Term) )),
        \+ ( member((:- Directive), Terms), declares_annotation(Directive) ),
        use_problog(KB)
    ).

only_problog(Term) :-
    ( annotated(Term) ; Term == (:- unknown(fail)) ).

%   A body may have a syntax error, or an operator from a library. Here each becomes a directive.

heads_alone(KB, Text, Terms) :-
    atomic_list_concat(Parts, :-, Text),
    atomic_list_concat(Parts, ' . :-', Parted),
    readable_terms(KB, Parted, Terms).

%   Reader has the operators of KB, of ProbLog and of Text so far. Loading reports the faults.

readable_terms(KB, Text, Terms) :-
    in_temporary_module(Reader, true, nesy_problog:readable_terms(KB, Reader, Text, Terms)).

readable_terms(KB, Reader, Text, Terms) :-
    set_module(Reader:base(KB)),
    add_import_module(Reader, nesy_problog_library, end),
    setup_call_cleanup(open_string(Text, In),
                       findall(Term, ( readable(In, Reader, Term), declare_operators(Term, Reader) ), Terms),
                       close(In)).

declare_operators(Term, Reader) :-
    forall(( Term = (:- Directive), operator(Directive, op(Priority, Type, Names)) ),
           catch(op(Priority, Type, Reader:Names), error(_, _), true)).

operator(Directive, op(Priority, Type, Names)) :-
    sub_term(Part, Directive),
    subsumes_term(op(_, _, _), Part),
    Part = op(Priority, Type, Qualified),
    strip_module(Qualified, _, Names).

readable(In, Reader, Term) :-
    repeat,
    read_term(In, Term, [module(Reader), syntax_errors(quiet)]),
    (   Term == end_of_file
    ->  !,
        fail
    ;   nonvar(Term)
    ).

declares_annotation(Directive) :-
    operator(Directive, op(_, _, Names)),
    contains_var(::, Names).

%!  problog_source(+KB, +Module, +Text0, -Text) is semidet.
%
%   True when the source Text0 has ProbLog's meaning, and is to be loaded into Module as Text.

problog_source(KB, Module0, Text0, Text) :-
    asks_for_problog(KB, Text0, Text, Terms),
    (   memberchk((:- module(Name, _)), Terms)
    ->  once(( member(Clause, Terms), annotated(Clause) )),
        claim_module(KB, Name, Module),
        assertz(nesy_directives:problog(Module))
    ;   problog(Module0),
        Module = Module0
    ),
    forall(( member(Term, Terms), alternatives(Term, Pairs, _), member(_-Head, Pairs) ),
           allow_head(Module, Head)).

%!  problog_clause(+KB, +Given0, -Given) is det.
%
%   Given is the term or the text Given0, ready to be added to KB, which it may give ProbLog's meaning.

problog_clause(KB, Given0, Given) :-
    (   string(Given0)
    ->  string_concat(Given0, "\n.", Text),
        (   asks_for_problog(KB, Text, _, _)
        ->  ask(respelled(Given0), Given)
        ;   Given = Given0
        )
    ;   Given = Given0,
        (   \+ current_op(_, _, KB:(::)),
            annotated(Given)
        ->  use_problog(KB)
        ;   true
        )
    ).
