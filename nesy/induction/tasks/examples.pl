:- module(nesy_tasks, []).
:- set_module(base(system)).

/** <module> Reading files of examples

Examples are read as terms, not loaded, so they never become background.
*/

:- use_module(library(lists)).

%!  terms(+M, +Text, -Result) is det.
%
%   Result is ok(Runs) for the terms of Text, or fault(Line, Message). Each
%   run is run(Label, Name, Arity, Line, Arguments): adjacent atoms of one
%   predicate, the first at Line, with their arguments joined. Label is `pos`
%   or `neg` for an atom inside pos/1 or neg/1, `declaration` for a
%   directive that changes no example, `rule` for any other directive or a
%   rule, and otherwise `bare`.

terms(M, Text, Result) :-
    catch(setup_call_cleanup(open_string(Text, In), read_runs(In, M, Runs), close(In)),
          error(syntax_error(Message), stream(_, Line, _, _)),
          true),
    (   var(Message)
    ->  Result = ok(Runs)
    ;   Result = fault(Line, Message)
    ).

read_runs(In, M, Runs) :-
    read_term(In, Term, [module(M)]),
    runs(Term, In, M, Runs).

runs(Term, _, _, []) :-
    Term == end_of_file,
    !.
runs(Term, In, M, [run(Label, Name, Arity, Line, Arguments)|Runs]) :-
    line_count(In, Line),
    labelled(Term, Label, Atom),
    functor(Atom, Name, Arity),
    run(Term, In, M, Label, Name, Arity, Arguments, Next),
    runs(Next, In, M, Runs).

run(Term, In, M, Label, Name, Arity, Arguments, Next) :-
    Term \== end_of_file,
    labelled(Term, Label, Atom),
    functor(Atom, Name, Arity),
    !,
    Atom =.. [_|Own],
    append(Own, Rest, Arguments),
    read_term(In, Following, [module(M)]),
    run(Following, In, M, Label, Name, Arity, Rest, Next).
run(Next, _, _, _, _, _, [], Next).

labelled(Term, Label, Atom) :-
    (   var(Term)
    ->  Label-Atom = bare-'_'
    ;   Term = pos(Inner), nonvar(Inner)
    ->  Label-Atom = pos-Inner
    ;   Term = neg(Inner), nonvar(Inner)
    ->  Label-Atom = neg-Inner
    ;   Term = (:- Goal),
        callable(Goal),
        functor(Goal, Name, 1),
        memberchk(Name, [discontiguous, dynamic, multifile, style_check, encoding])
    ->  Label-Atom = declaration-Term
    ;   ( Term = (:- _) ; Term = (?- _) ; Term = (_ :- _) )
    ->  Label-Atom = rule-Term
    ;   Label-Atom = bare-Term
    ).
