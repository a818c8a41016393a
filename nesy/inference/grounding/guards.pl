:- module(nesy_guards,
          [ domain/2,                   % +Variable, -Mask
            post/1,                     % +Literal
            restrict/1,                 % +Literal
            require_guard/1,            % +Guard
            refute_guard/1,             % +Guard
            as_literal/2,               % +Guard, -Literal
            negation/2,                 % +Literal, -Negation
            normal_guard/2,             % +Literals, -Guard
            either/2,                   % +Guards, -Guard
            exclusive/1,                % +Guards
            selector/3,                 % +Guards, -Variable, -Masks
            case_of/2,                  % +Mask, -Case
            cases_mask/2                % +Cases, -Mask
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [variable/3]).

/** <module> The guard of the branch being run

The backtrackable `nesy_guard` holds the literals that the branch needs since its answers began to
be collected. `nesy_domains` holds the cases that each variable can still take, whatever the reason.
`nesy_posts` pairs each literal with the newest choice point at the time, for a cut to use.

A branch fails once a domain is empty. One that is impossible for a deeper reason goes on, and the
decision diagram finds its guard false. If it never ends, enumeration has its turn; see requests.pl.
*/

%!  domain(+Variable, -Mask) is det.

domain(Variable, Mask) :-
    b_getval(nesy_domains, Domains),
    (   memberchk(Variable-Known, Domains)
    ->  Mask = Known
    ;   Variable = _/Count,
        Mask is (1 << Count) - 1
    ).

%!  post(+Literal) is semidet.
%
%   Go on in the worlds where Literal holds.

post(Literal) :-
    narrow(Literal, Narrowed),
    (   Narrowed == none
    ->  true
    ;   b_getval(nesy_guard, Guard),
        b_setval(nesy_guard, [Narrowed|Guard]),
        prolog_current_choice(Choice),
        b_getval(nesy_posts, Posts),
        b_setval(nesy_posts, [Choice-Narrowed|Posts])
    ).

%!  restrict(+Literal) is semidet.
%
%   Note a literal that follows from the guard.

restrict(Literal) :-
    narrow(Literal, _).

narrow(Variable-Mask, Narrowed) :-
    domain(Variable, Old),
    New is Old /\ Mask,
    (   New =:= Old
    ->  Narrowed = none
    ;   New =\= 0,
        Narrowed = Variable-New,
        b_getval(nesy_domains, Domains),
        b_setval(nesy_domains, [Narrowed|Domains])
    ).

%!  require_guard(+Guard) is semidet.
%!  refute_guard(+Guard) is semidet.
%
%   Go on where Guard holds, or where it does not. The two post opposite literals, so that
%   exclusive/1 and either/2 can tell how their branches are related.

require_guard([]) :-
    !.
require_guard(Guard) :-
    as_literal(Guard, Literal),
    post(Literal),
    maplist(restrict, Guard).

refute_guard(Guard) :-
    Guard \== [],
    as_literal(Guard, Literal),
    negation(Literal, Negation),
    post(Negation).

%!  as_literal(+Guard, -Literal) is det.

as_literal([Literal], Literal) :-
    !.
as_literal(Guard, Gate-2) :-
    variable(gate([Guard]), 2, Gate).

%!  negation(+Literal, -Negation) is det.

negation(Id/Count-Mask, Id/Count-Others) :-
    Others is ((1 << Count) - 1) xor Mask.

%!  normal_guard(+Literals, -Guard) is semidet.
%
%   Guard has one literal for each variable, in order. False if Literals contradict one another.

normal_guard(Literals, Guard) :-
    keysort(Literals, Sorted),
    intersected(Sorted, Guard).

intersected([], []).
intersected([Variable-Mask|Literals], Guard) :-
    (   Literals = [Variable-Other|Rest]
    ->  Both is Mask /\ Other,
        Both =\= 0,
        intersected([Variable-Both|Rest], Guard)
    ;   Guard = [Variable-Mask|Later],
        intersected(Literals, Later)
    ).

%!  either(+Guards, -Guard) is det.
%
%   Guard holds where one of Guards does. Branches that differ only in one variable are joined,
%   so the two sides of a test give the empty guard.

either([Guard], Guard) :-
    !.
either(Guards, []) :-
    memberchk([], Guards),
    !.
either(Guards, Guard) :-
    shared_variable(Guards, Variable, Groups),
    !,
    maplist(joined_group, Groups, Joined),
    keysort(Joined, Sorted),
    group_pairs_by_key(Sorted, ByRest),
    domain(Variable, Domain),
    maplist(with_masks(Variable, Domain), ByRest, Fewer),
    gate(Fewer, Guard).
either(Guards, Guard) :-
    list_to_set(Guards, Distinct),
    gate(Distinct, Guard).

joined_group(Mask-Rests, Rest-Mask) :-
    either(Rests, Rest).

with_masks(Variable, Domain, Rest-Masks, Guard) :-
    foldl(mask_union, Masks, 0, Mask),
    (   Domain /\ \Mask =:= 0
    ->  Guard = Rest
    ;   ord_union([Variable-Mask], Rest, Guard)
    ).

mask_union(Mask, Union0, Union) :-
    Union is Union0 \/ Mask.

gate([Guard], Guard) :-
    !.
gate(Guards, []) :-
    memberchk([], Guards),
    !.
gate(Guards, [Gate-2]) :-
    variable(gate(Guards), 2, Gate).

%   Every guard has a literal on Variable. Groups pairs each mask with the rest of its guards.

shared_variable(Guards, Variable, Groups) :-
    Guards = [First|_],
    member(Variable-_, First),
    maplist(without(Variable), Guards, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

without(Variable, Guard, Mask-Rest) :-
    selectchk(Variable-Mask, Guard, Rest).

%!  exclusive(+Guards) is semidet.
%
%   True when the literals of Guards show that no world satisfies two of them.

exclusive([_]) :-
    !.
exclusive(Guards) :-
    shared_variable(Guards, _, Groups),
    foldl(overlapping, Groups, 0-[], _-Parts),
    (   Parts = [_, _|_]
    ;   Groups = [_]
    ),
    !,
    forall(member(_-Rests, Parts), exclusive(Rests)).

overlapping(Mask-Rests, Seen0-Parts0, Seen-[Part|Apart]) :-
    Seen is Seen0 \/ Mask,
    (   Seen0 /\ Mask =:= 0
    ->  Part = Mask-Rests,
        Apart = Parts0
    ;   partition(meets(Mask), Parts0, Met, Apart),
        pairs_keys_values([Mask-Rests|Met], Masks, Lists),
        foldl(mask_union, Masks, 0, Union),
        append(Lists, All),
        Part = Union-All
    ).

meets(Mask, Other-_) :-
    Other /\ Mask =\= 0.

%!  selector(+Guards, -Variable, -Masks) is det.
%
%   Where one of the exclusive Guards holds, Variable is within the corresponding one of Masks.

selector(Guards, Variable, Masks) :-
    shared_variable(Guards, Variable, Groups),
    same_length(Groups, Guards),
    foldl(overlapping, Groups, 0-[], _-Parts),
    same_length(Parts, Guards),
    !,
    maplist(mask_on(Variable), Guards, Masks).
selector(Guards, Variable, Masks) :-
    length(Guards, Count),
    variable(cases(Guards), Count, Variable),
    findall(Mask, ( between(1, Count, At), Mask is 1 << (At - 1) ), Masks).

mask_on(Variable, Guard, Mask) :-
    memberchk(Variable-Mask, Guard).

%!  case_of(+Mask, -Case) is nondet.
%!  cases_mask(+Cases, -Mask) is det.

case_of(Mask, Case) :-
    Low is lsb(Mask),
    High is msb(Mask),
    between(Low, High, Case),
    getbit(Mask, Case) =:= 1.

cases_mask(Cases, Mask) :-
    foldl(with_case, Cases, 0, Mask).

with_case(Case, Mask0, Mask) :-
    Mask is Mask0 \/ (1 << Case).
