:- module(nesy_steps,
          [ start_clock/1,              % +KB
            clock/1,                    % -Time
            shallow/2                   % +Step, -Shown
          ]).
:- set_module(base(system)).
:- use_module('../prolog/clauses', [learned/3]).
:- use_module('../prolog/host', [ask/2]).
:- use_module('../prolog/worlds', [use_world/1]).

/** <module> One step of a proof, as Python gets it

That is `[Kind, Text, Detail, Slots, Steps]`. Text is abridged, so a step costs little however large
its goal. Slots are those that the step consulted and no step below it shows.
*/

%!  start_clock(+KB) is det.
%!  clock(-Time) is det.
%
%   Time counts the consultations of slots since start_clock/1. Backtracking does not undo them.

start_clock(KB) :-
    trie_new(Log),
    nb_setval(nesy_log, Log),
    nb_setval(nesy_clock, 0),
    nb_setval(nesy_explained, KB),
    use_world(consult_slot).

clock(Time) :-
    nb_getval(nesy_clock, Time).

consult_slot(Slot, Labels, Label) :-
    nesy_worlds:likeliest(Slot, At),
    clock(Time0),
    (   Time0 < 200_000
    ->  Time is Time0 + 1,
        nb_setval(nesy_clock, Time),
        nb_getval(nesy_log, Log),
        trie_insert(Log, Time, Slot)
    ;   true
    ),
    arg(At, Labels, Label).

%!  shallow(+Step, -Shown) is det.
%
%   Shown is Step without the steps below it.

shallow(step(Kind0, Goal, Span, Below), [Kind, Text, Detail, Slots, []]) :-
    nb_getval(nesy_explained, KB),
    goal_text(KB, Goal, Text),
    detail(Kind0, KB, Kind, Detail),
    (   ( Below == [] ; Kind == annotated )
    ->  slots(Kind, Span, Slots)
    ;   Slots = []
    ).

detail(clause(Ref), KB, learned, [Target, Name, Number]) :-
    learned(KB, Target, Ref),
    !,
    clause_property(Ref, predicate(_:Name/_)),
    nth_clause(_, Number, Ref).
detail(clause(Ref), _, Kind, Place) :-
    !,
    (   clause_property(Ref, fact)
    ->  Kind = fact
    ;   Kind = rule
    ),
    place(Ref, Place).
detail(annotated(Ref), _, annotated, Place) :-
    !,
    place(Ref, Place).
detail(chosen, _, perceived, []) :-
    !.
detail(Kind, _, Name, []) :-
    functor(Kind, Name, _).

place(Ref, Place) :-
    (   clause_property(Ref, file(File)),
        clause_property(Ref, line_count(Line))
    ->  Place = [File, Line]
    ;   Place = []
    ).

slots(Kind, From-To, Slots) :-
    nb_getval(nesy_log, Log),
    (   memberchk(Kind, [fact, rule, learned])
    ->  Slots = []
    ;   (   Kind == perceived           % an open index tried other slots before this one
        ->  First is max(From + 1, To)
        ;   First is From + 1
        ),
        Last is min(To, First + 1_000),
        findall(Slot,
                limit(21, distinct(Slot, ( between(First, Last, At), trie_lookup(Log, At, Slot) ))),
                Slots)
    ).

goal_text(KB, Goal, Text) :-
    subsumes_term(_ is _ + _, Goal),    % the compiler turns N - 1 into N + -1
    Goal = (Value is Left + Right),
    integer(Right),
    Right < 0,
    !,
    Size is -Right,
    goal_text(KB, Value is Left - Size, Text).
goal_text(KB, Goal, Text) :-
    format(string(Text), '~W',
           [ Goal,
             [ quoted(true), max_depth(12), spacing(next_argument), module(KB), cycles(true),
               attributes(ignore), numbervars(true), portray_goal(nesy_steps:portray_part)
             ]
           ]).

:- public portray_part/2.

portray_part('$percept'(Serial), _) :-
    integer(Serial),
    ask(name('$percept'(Serial)), Name),
    write(Name).
