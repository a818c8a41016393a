:- module(nesy_inspection,
          [ unreachable/0,
            guarded/1,                  % +List
            typed/2,                    % +Type, +Term
            identical/3,                % +A, +B, -Guard
            scalar/2,                   % +Term, -Value
            spine/1,                    % ?List
            head/1,                     % ?List
            key/1,                      % ?Pair
            next_item/3,                % +List, -Item, -Rest
            present/2                   % +Item, -Element
          ]).
:- set_module(base(system)).
:- use_module(functions, [where/3]).
:- use_module(guards, [normal_guard/2, post/1]).
:- use_module(values, [concrete/1, expand/1, expose/1, free_variables/2, guard_of/2, optional/4,
                       thaw/2, value/2]).
:- use_module(answers, [unsupported/1]).
:- autoload(optima, [canonical/2]).

/** <module> Looking into symbolic terms, and splitting the branch as little as that needs

The stand-ins of twins.pl have Prolog itself run these.
*/

%!  unreachable is failure.
%
%   A type error is real only if the decision diagram finds a world for this branch.

unreachable :-
    b_getval(nesy_guard, Literals),
    normal_guard(Literals, Guard),
    \+ ( nb_getval(nesy_oldest, inf), canonical([Guard], [never]) ),
    unsupported(type_error).

%!  guarded(+List) is semidet.
%
%   True when the length of List may depend on the world.

guarded(List) :-
    '$skip_list'(_, List, Tail),
    attvar(Tail).

%!  typed(+Type, +Term) is nondet.
%
%   Go on where Term passes the type test called Type.

typed(Type, Term) :-
    (   value(Term, Value)
    ->  (   Value = sum(_, _, _)
        ->  call(Type, 0)
        ;   Value = flat(_, _, _)
        ->  where(Value, X-call(Type, X), Literal),
            post(Literal)
        ;   expand(Term),
            typed(Type, Term)
        )
    ;   call(Type, Term)
    ).

%!  identical(+A, +B, -Guard) is semidet.
%
%   `A == B` where Guard holds. False if that is nowhere.

identical(A, B, Guard) :-
    free_variables(A-B, Free),
    guard_of(( foldl(stand_in, Free, 0, _), A = B ), Guard).

stand_in('$nesy_unbound'(N), N, Next) :-
    Next is N + 1.

%!  scalar(+Term, -Value) is semidet.
%
%   True when Term is ground, or symbolic and not nested.

scalar(Term, Value) :-
    (   ground(Term)
    ->  Value = constant(Term)
    ;   value(Term, Value),
        Value \= nested(_, _, _)
    ).

%!  spine(?List) is nondet.
%!  head(?List) is nondet.
%!  key(?Pair) is nondet.
%
%   Split the branch until the length of List, its first element or the key of Pair shows.

spine(List) :-
    '$skip_list'(_, List, Tail),
    (   attvar(Tail)
    ->  expand(Tail),
        spine(Tail)
    ;   true
    ).

head([Name|_]) :-
    expose(Name).

key(Pair) :-
    expose(Pair),
    (   compound(Pair)
    ->  arg(1, Pair, Key),
        concrete(Key)
    ;   true
    ).

%!  next_item(+List, -Item, -Rest) is nondet.
%!  present(+Item, -Element) is semidet.
%
%   A list with or without an element is taken apart with no split. Item is `end`, or what
%   present/2 makes an element of in the worlds that have it.

next_item(List, Item, Rest) :-
    (   optional(List, Literal, Frozen, Rest)
    ->  Item = where(Literal, Frozen)
    ;   attvar(List)
    ->  expand(List),
        next_item(List, Item, Rest)
    ;   List == []
    ->  Item = end
    ;   subsumes_term([_|_], List)
    ->  List = [Element|Rest],
        Item = always(Element)
    ;   type_error(list, List)
    ).

present(always(Element), Element).
present(where(Literal, Frozen), Element) :-
    post(Literal),
    copy_term(Frozen, Copy),
    thaw(Copy, Element).
