:- module(nesy_answers,
          [ collect/4,                  % ?Template, :Goal, -Answers, -Oldest
            settled/3,                  % ?Template, :Goal, -Answers
            resume/2,                   % +Answers, ?Template
            merged/3,                   % +Mode, +Answers0, -Answers
            grouped/2,                  % +Answers0, -Answers
            concrete_answers/2,         % +Answers0, -Answers
            guarded_list/2,             % +Answers, -List
            unsupported/1               % +What
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(formula, [keep/2]).
:- use_module(guards, [as_literal/2, either/2, exclusive/1, negation/2, normal_guard/2, post/1,
                       selector/3]).
:- use_module(functions, [combined/4, mapped/3, pairing/4, switched/3, value_count/2]).
:- use_module(sums, [spread_beyond/2, tabulated/2]).
:- use_module(values, [concrete/1, frozen_term/2, stands_for/2, thaw/2, thaw_apart/2,
                       widen/1]).

/** <module> The answers of a goal in all worlds at once

An answer is `Guard-Frozen`. In any one world, the answers whose guards hold are Prolog's, in
Prolog's order. The *mode* says how much of that the caller can observe:

  | `set`   | Only which answers there are, as under a negation. |
  | `first` | Their order too, as before a cut. |
  | `all`   | Their repeats too, as in findall/3. |

Answers that exclude one another join into one, whose differing parts are symbolic. So a recursion
has one answer at each level, where running it label by label has exponentially many.
*/

:- meta_predicate collect(?, 0, -, -), settled(?, 0, -).

%!  unsupported(+What) is det.
%
%   Give up grounding the present call, which is then run world by world.

unsupported(What) :-
    throw(nesy_unsupported(What)).

%!  collect(?Template, :Goal, -Answers, -Oldest) is det.
%
%   Oldest numbers the oldest unfinished call that Goal met again, and is `inf` if there is none.

collect(Template, Goal, Answers, Oldest) :-
    nb_getval(nesy_oldest, Outer),
    nb_setval(nesy_oldest, inf),
    findall(Guard-Frozen,
            ( b_setval(nesy_guard, []),
              Goal,
              frozen_term(Template, Frozen),
              b_getval(nesy_guard, Literals),
              normal_guard(Literals, Guard)
            ),
            Answers),
    nb_getval(nesy_oldest, Oldest),
    (   Outer @< Oldest
    ->  nb_setval(nesy_oldest, Outer)
    ;   true
    ).

%!  settled(?Template, :Goal, -Answers) is det.
%
%   As collect/4, for a caller that must have all the answers.

settled(Template, Goal, Answers) :-
    collect(Template, Goal, Answers, Oldest),
    (   Oldest == inf
    ->  true
    ;   unsupported(unfinished_table)
    ).

%!  resume(+Answers, ?Template) is nondet.

resume(Answers, Template) :-
    member(Guard-Frozen, Answers),
    maplist(post, Guard),
    thaw(Frozen, Template).

%!  merged(+Mode, +Answers0, -Answers) is det.
%
%   No caller in Mode can tell Answers from Answers0, whose guards may begin with the mark of a cut.

merged(_, [], []) :-
    !.
merged(_, [Answer0], [Answer]) :-
    !,
    unmarked(Answer0, Answer1),
    shortened(Answer1, Answer).
merged(Mode, Answers0, Answers) :-
    (   joinable(Answers0)
    ->  joined(Answers0, Answers1)
    ;   Mode == set
    ->  widened(Answers0, Wide),
        alike(shape, Wide, Groups),
        maplist(joined_if_exclusive, Groups, Parts),
        append(Parts, Answers1)
    ;   maplist(unmarked, Answers0, Plain),
        (   Mode == first
        ->  without_repeats(Plain, Answers1)
        ;   Answers1 = Plain
        )
    ),
    maplist(shortened, Answers1, Answers).

unmarked([cut-_|Guard]-Frozen, Guard-Frozen) :-
    !.
unmarked(Answer, Answer).

%   A guard that grew with each level of a recursion would be copied at each.

shortened(Guard-Frozen, Short-Frozen) :-
    (   length(Guard, Length),
        Length > 8
    ->  as_literal(Guard, Literal),
        Short = [Literal]
    ;   Short = Guard
    ).

joinable(Answers) :-
    pairs_keys(Answers, Guards),
    exclusive(Guards).

joined_if_exclusive(Answers0, Answers) :-
    (   joinable(Answers0)
    ->  joined(Answers0, Answers)
    ;   grouped(Answers0, Answers)
    ).

%   As many answers as there are subsets, each a different sum, have few values among them.

widened(Answers0, Answers) :-
    (   length(Answers0, Count),
        Count > 64,
        \+ forall(member(_-(_-Equations), Answers0), Equations == [])
    ->  maplist(unmarked, Answers0, Plain),
        collect(Term, ( resume(Plain, Term), ( widen(Term) *-> true ; true ) ), Answers, _)
    ;   Answers = Answers0
    ).

%!  grouped(+Answers0, -Answers) is det.
%
%   Answers has each distinct answer once, where it first stands.

grouped(Answers0, Answers) :-
    alike(variant_sha1, Answers0, Groups),
    maplist(group_answer, Groups, Answers).

group_answer(Group, Guard-Frozen) :-
    maplist(unmarked, Group, Plain),
    pairs_keys_values(Plain, Guards, [Frozen|_]),
    either(Guards, Guard).

alike(Key, Answers, Groups) :-
    foldl(keyed(Key), Answers, Keyed, 0, _),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Pairs),
    pairs_values(Pairs, Numbered),
    sort(Numbered, InOrder),
    maplist(pairs_values, InOrder, Groups).

keyed(Key, Answer, Hash-(Place-Answer), Place, Next) :-
    Answer = _-Frozen,
    call(Key, Frozen, Hash),
    Next is Place + 1.

%   Answers of one shape differ at most in their numbers and symbolic parts.

shape(Terms-_, Hash) :-
    (   is_list(Terms)
    ->  maplist(argument_shape, Terms, Shape)
    ;   Shape = Terms
    ),
    variant_sha1(Shape, Hash).

argument_shape(Term, Shape) :-
    (   ( var(Term) ; number(Term) )
    ->  Shape = 0
    ;   Shape = Term
    ).

without_repeats([], []).
without_repeats([Guard0-Frozen|Answers0], [Guard-Frozen|Answers]) :-
    repeats(Answers0, Frozen, Guards, Rest),
    either([Guard0|Guards], Guard),
    without_repeats(Rest, Answers).

repeats([Guard-Next|Answers], Frozen, [Guard|Guards], Rest) :-
    Next =@= Frozen,
    !,
    repeats(Answers, Frozen, Guards, Rest).
repeats(Rest, _, [], Rest).

%   Exclusive answers become one, unless they hold unbound variables.

joined(Exclusive, Answers) :-
    grouped(Exclusive, Distinct),
    pairs_keys_values(Distinct, Guards, Frozen),
    (   Distinct = [_, _|_],
        maplist(closed, Frozen)
    ->  maplist(unmarked, Exclusive, Plain),
        pairs_keys(Plain, Branches),
        either(Branches, Guard),
        selector(Guards, Variable, Masks),
        findall(Whole,
                ( maplist(thaw_apart, Frozen, Terms),
                  (   together(Terms, Variable-Masks, Term)
                  ->  true
                  ;   common(Terms, Variable-Masks, Term)
                  ),
                  frozen_term(Term, Whole)
                ),
                Wholes),
        findall(Guard-Whole, member(Whole, Wholes), Answers)
    ;   Answers = Distinct
    ).

closed(Copy-Equations) :-
    term_variables(Copy, Variables),
    same_length(Variables, Equations).

%   Results that were computed from one another become tables for one variable. Joined apart, they
%   would later be combined in every way, most of which no world has. Once that has made a table too
%   large, the goal is grounded again with all results together.

together(Tuples, Variable-Masks, Terms) :-
    Tuples = [[_, _|_]|_],
    maplist(maplist(few_cases), Tuples, Parts),
    findall(At, ( member(Own, Parts), nth1(At, Own, flat(_, _, _)) ), Symbolic),
    sort(Symbolic, [_, _|_]),
    maplist(tuple_value, Parts, Values),
    pairs_keys_values(Rows, Masks, Values),
    switched(Variable, Rows, Whole),
    Tuples = [First|_],
    foldl(projection(Whole), First, Terms, 0, _).

tuple_value(Parts, Value) :-
    reverse(Parts, Reversed),
    foldl(with_part, Reversed, constant([]), Value).

with_part(Part, Rest, Value) :-
    (   ( Part = constant(_) ; Rest = constant(_) ; pairing(Part, Rest, over(_, _), _) )
    ;   b_getval(nesy_crowded, true)
    ),
    !,
    combined(Part, Rest, [X, Xs]-true-[X|Xs], Value-_).

projection(Whole, _, Term, At, Next) :-
    mapped(Whole, [Tuple]-nth0(At, Tuple, Part)-Part, Value-_),
    standing_for(Value, Term),
    Next is At + 1.

standing_for(constant(Term), Term) :-
    !.
standing_for(Value, Term) :-
    put_attr(Term, nesy_values, Value).

common([First|Others], Selector, Term) :-
    (   maplist(==(First), Others)
    ->  Term = First
    ;   compound(First),
        \+ is_dict(First),
        compound_name_arity(First, Name, Arity),
        maplist(has_functor(Name, Arity), Others)
    ->  compound_name_arity(Term, Name, Arity),
        common_arguments(Arity, [First|Others], Selector, Term)
    ;   maplist(stored, [First|Others], Values),
        one_value(Values, Value)
    ->  put_attr(Term, nesy_values, Value)
    ;   maplist(few_cases, [First|Others], Values),
        Selector = Variable-Masks,
        pairs_keys_values(Rows, Masks, Values),
        switched(Variable, Rows, Value),
        worth_listing([First|Others], Values, Value)
    ->  standing_for(Value, Term)
    ;   nested(Selector, [First|Others], Value),
        put_attr(Term, nesy_values, Value)
    ).

has_functor(Name, Arity, Term) :-
    compound(Term),
    compound_name_arity(Term, Name, Arity).

common_arguments(0, _, _, _) :-
    !.
common_arguments(At, Terms, Selector, Term) :-
    maplist(arg(At), Terms, Arguments),
    arg(At, Term, Argument),
    common(Arguments, Selector, Argument),
    Before is At - 1,
    common_arguments(Before, Terms, Selector, Term).

stored(Term, Value) :-
    get_attr(Term, nesy_values, Value).

%   The same table under other masks is the same value.

one_value([First|Others], Value) :-
    foldl(same_value, Others, First, Value).

same_value(Next, Value0, Value) :-
    (   Next == Value0
    ->  Value = Value0
    ;   Next =.. [Kind, Variable, Table, Mask1],
        Kind \== sum,
        Value0 =.. [Kind, Variable, Table, Mask0],
        Mask is Mask0 \/ Mask1,
        Value =.. [Kind, Variable, Table, Mask]
    ).

few_cases(Term, Value) :-
    (   ground(Term)
    ->  Value = constant(Term)
    ;   stored(Term, Stored)
    ->  Stored \= nested(_, _, _),
        \+ spread_beyond(Stored, 10_000),
        tabulated(Stored, Value)
    ;   term_attvars(Term, [Part]),
        stored(Part, Flat),
        Flat = flat(_, _, _),
        value_count(Flat, Count),
        Count =< 1_000,
        copy_term_nat(Part-Term, Input-Copy),
        mapped(Flat, [Input]-true-Copy, Value-_)
    ).

%   Terms round a symbolic part are listed whole only if many coincide, as the states of a stack
%   do. The ways to filter a list would double with each element.

worth_listing(Terms, Values, Value) :-
    (   member(Term, Terms),
        compound(Term),
        \+ ground(Term)
    ->  maplist(value_count, [Value|Values], [Distinct|Counts]),
        sum_list(Counts, All),
        4 * Distinct =< 3 * All
    ;   true
    ).

nested(Variable-Masks, Terms, nested(Variable, Table, Mask)) :-
    maplist(nested_row, Masks, Terms, Rows),
    sum_list(Masks, Mask),
    variant_sha1(Rows, Table),
    keep(Table, Rows).

nested_row(Mask, Term, Mask-(Copy-Equations)) :-
    term_attvars(Term, Symbolic),
    maplist(stored, Symbolic, Values),
    copy_term_nat(Term-Symbolic, Copy-Variables),
    maplist(equation, Variables, Values, Equations).

equation(Variable, Value, Variable=Value).

%!  concrete_answers(+Answers0, -Answers) is det.
%
%   Answers has each distinct answer once, with no symbolic part.

concrete_answers(Answers0, Answers) :-
    maplist(unmarked, Answers0, Plain),
    (   forall(member(_-(_-Equations), Plain), Equations == [])
    ->  Split = Plain
    ;   collect(Term, ( resume(Plain, Term), concrete(Term) ), Split, _)
    ),
    grouped(Split, Answers).

%!  guarded_list(+Answers, -List) is semidet.
%
%   In each world, List holds the answers whose guards are true.

guarded_list([], []).
guarded_list([Guard-Frozen|Answers], List) :-
    guarded_list(Answers, Rest),
    (   Guard == []
    ->  List = [Element|Rest],
        thaw(Frozen, Element)
    ;   closed(Frozen),
        \+ ( term_variables(Rest, Variables), member(Variable, Variables), \+ attvar(Variable) )
    ->  as_literal(Guard, Selector-With),
        negation(Selector-With, _-Without),
        thaw_apart(Frozen, Element),
        nested(Selector-[With, Without], [[Element|Rest], Rest], Value),
        stands_for(List, Value)
    ;   unsupported(unbound_element)
    ).
