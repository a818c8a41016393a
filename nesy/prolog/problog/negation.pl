:- module(nesy_negation,
          [ negated/2,                  % +Head, -Atom
            prevention/2,               % ?Atom, ?Prevented
            prolog_head/2,              % +Head0, -Head
            unprevented/3,              % +Module, +Head, -Goal
            make_preventable/2,         % +Module, +Atom
            negated_heads/1             % +Module
          ]).
:- set_module(base(system)).
:- use_module(goals, [conjunction/2]).

/** <module> Negated heads

An atom is true when a clause for it applies and no clause for its negation does. So the head
`\+ p(X)` becomes `'prevented p'(X)`, and every clause of `p/1` ends by ruling that out.
*/

%!  negated(+Head, -Atom) is semidet.

negated(Head, Atom) :-
    nonvar(Head),
    ( Head = (\+ Atom) ; Head = not(Atom) ),
    !.

%!  prevention(?Atom, ?Prevented) is semidet.
%
%   Prevented is true where a clause with the head `\+ Atom` applies.

prevention(Atom, Prevented) :-
    (   nonvar(Atom)
    ->  Atom =.. [Name|Arguments],
        atom_concat('prevented ', Name, Other),
        Prevented =.. [Other|Arguments]
    ;   Prevented =.. [Other|Arguments],
        atom_concat('prevented ', Name, Other),
        Atom =.. [Name|Arguments]
    ).

%!  prolog_head(+Head0, -Head) is det.
%
%   A query of `not Goal` is named as one of `\+ Goal`.

prolog_head(Head0, Head) :-
    (   negated(Head0, Atom)
    ->  prevention(Atom, Head)
    ;   Head0 = query(Query),
        negated(Query, Goal)
    ->  Head = query(\+ Goal)
    ;   Head = Head0
    ).

%!  unprevented(+Module, +Head, -Goal) is det.
%
%   Goal is the last of a clause for Head.

unprevented(Module, Head, Goal) :-
    prevention(Head, Prevented),
    functor(Prevented, Name, Arity),
    ( current_predicate(Module:Name/Arity) -> Goal = (\+ Prevented) ; Goal = true ).

%!  make_preventable(+Module, +Atom) is det.
%
%   Let the predicate of Atom take negated heads. They bear on the clauses that it has already.

make_preventable(Module, Atom) :-
    (   unprevented(Module, Atom, true)
    ->  functor(Atom, Name, Arity),
        functor(Head, Name, Arity),
        prevention(Head, Prevented),
        functor(Prevented, Other, Arity),
        dynamic([Module:Name/Arity, Module:Other/Arity]),
        multifile([Module:Name/Arity, Module:Other/Arity]),
        forall(retract(Module:(Head :- Body)),
               ( conjunction([Body, \+ Prevented], Guarded), assertz(Module:(Head :- Guarded)) ))
    ;   true
    ).

%!  negated_heads(+Module) is semidet.

negated_heads(Module) :-
    current_predicate(Name, Module:_),
    sub_atom(Name, 0, _, _, 'prevented '),
    !.
