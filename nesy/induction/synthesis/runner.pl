:- module(nesy_synthesis, []).
:- set_module(base(system)).

/** <module> Opening and closing a search, and the entry points that `runner.py` calls

Each entry point takes the module of the background, and the Key of one search, which
names a module over that one. Each result is paired with the inferences that it took, by which the
search measures its work.
*/

:- use_module(library(lists)).
:- use_module(library(terms)).
:- use_module(candidates, [outcomes/7, tallies/5]).
:- use_module(cases, [define/4, known/3, operation/5, query/5]).
:- use_module(states, [part/2, shape/2, signatures/4, state/3, states/5]).
:- use_module(unfoldings, [unfoldings/5]).

%!  open(+M, +Key, +Operations, +Queries, -Shapes) is det.
%
%   Operations are `[Inputs, Outputs, Goal]` and Queries `[Inputs, Right, Wrong]`, each numbered
%   from 0. Right and Wrong are the outputs of the examples with those inputs.

open(M, Key, Operations, Queries, Work-true) :-
    Work = 0,
    set_module(Key:class(temporary)),
    add_import_module(Key, M, start),
    forall(nth0(Id, Operations, [In, Out, Goal]), assertz(operation(Id, Key, In, Out, Goal))),
    forall(nth0(Id, Queries, [In, Right0, Wrong0]),
           ( sort(Right0, Right), sort(Wrong0, Wrong), assertz(query(Id, Key, In, Right, Wrong)) )),
    findall(Size,
            ( query(_, Key, In, Right, _), member(Out, [[]|Right]), term_size(In-Out, Size) ),
            Sizes),
    max_list(Sizes, Largest),
    Room is 100 + 4 * Largest,
    assertz(known(Key, room, Room)),
    findall(Shape,
            ( query(_, Key, In, Right, _), member(Row, [In|Right]), member(Arg, Row),
              part(Arg, Part), shape(Part, Shape)
            ),
            Found),
    sort([atom, number, nil|Found], Shapes),
    assertz(known(Key, shapes, Shapes)).

close(_, Key, 0-true) :-
    retractall(operation(_, Key, _, _, _)),
    retractall(query(_, Key, _, _, _)),
    retractall(state(Key, _, _)),
    retractall(known(Key, _, _)),
    '$destroy_module'(Key).
