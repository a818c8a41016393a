:- module(nesy_answers,
          [ collect/4,                  % ?Template, :Goal, -Answers, -Oldest
            settled/3,                  % ?Template, :Goal, -Answers
            resume/2,                   % +Answers, ?Template
            merged/3,                   % +Mode, +Answers0, -Answers
            unmarked/2,                 % +Answer0, -Answer
            grouped/2,                  % +Answers0, -Answers
            concrete_answers/2,         % +Answers0, -Answers
            guarded_list/2,             % +Answers, -List
            unsupported/1               % +What
          ]).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).
:- use_module(guards, [as_literal/2, either/2, exclusive/1, negation/2, normal_guard/2, post/1]).
:- use_module(values, [concrete/1, frozen_term/2, stands_for/2, thaw/2, thaw_apart/2, widen/1]).
:- use_module(joining, [closed/1, nested/3, one_term/3]).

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
    ;   maplist(unmarked, Answers0, Apart),
        joined_runs(Apart, Plain),
        (   Mode == first
        ->  without_repeats(Plain, Answers1)
        ;   Answers1 = Plain
        )
    ),
    maplist(shortened, Answers1, Answers).

%!  unmarked(+Answer0, -Answer) is det.
%
%   Answer lacks the mark of a cut.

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

%   Neighbours that come from one split have the same variables in their guards.

joined_runs([], []).
joined_runs([Guard-Frozen|Answers0], Answers) :-
    pairs_keys(Guard, Variables),
    run(Answers0, Variables, [Guard], Others, Rest),
    (   Others \== [],
        joinable([Guard-Frozen|Others])
    ->  joined([Guard-Frozen|Others], Run)
    ;   Run = [Guard-Frozen|Others]
    ),
    append(Run, Later, Answers),
    joined_runs(Rest, Later).

run([Guard-Frozen|Answers], Variables, Seen, [Guard-Frozen|Run], Rest) :-
    pairs_keys(Guard, Variables),
    \+ memberchk(Guard, Seen),
    !,
    run(Answers, Variables, [Guard|Seen], Run, Rest).
run(Rest, _, _, [], Rest).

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
        findall(Guard-Whole, one_term(Guards, Frozen, Whole), Answers)
    ;   Answers = Distinct
    ).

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
