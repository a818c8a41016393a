:- module(nesy_messages,
          [ describe/4,                 % +KB, +Error, -Kind, -Text
            message_text/3,             % +KB, +Message, -Text
            place/1                     % -Place
          ]).
:- set_module(base(system)).
:- use_module(modules, [own_predicate/2, owner/2]).
:- use_module(sites, [arithmetic_sites/3]).

/** <module> The wording of errors */

:- multifile prolog:message//1, prolog:error_message//1.

%!  describe(+KB, +Error, -Kind, -Text) is det.
%
%   Text says what the exception Error means. Kind is `load`, `limit` or `goal`.

describe(KB, Error, Kind, Text) :-
    (   subsumes_term(nesy(load(_)), Error)
    ->  Kind = load
    ;   ( subsumes_term(nesy(deep_term(_)), Error) ; subsumes_term(error(resource_error(_), _), Error) )
    ->  Kind = limit
    ;   Kind = goal
    ),
    message_text(KB, Error, Own),
    arithmetic_sites(KB, Error, Places),
    (   Places == []
    ->  Text = Own
    ;   findall(Place, ( member(File:Line, Places), atomic_list_concat([File, Line], :, Place) ), Each),
        atomic_list_concat(Each, ' or ', Where),
        format(string(Text), '~w: ~w', [Where, Own])
    ).

%!  place(-Place) is semidet.
%
%   Place is `File:Line`, as an atom, of the term being loaded.

place(Place) :-
    source_location(File, Line),
    format(atom(Place), '~w:~d', [File, Line]).

%!  message_text(+KB, +Message, -Text) is det.
%
%   Text is the wording of Message, without the private names of the modules of KB.

message_text(KB, Message0, Text) :-
    (   nonvar(Message0),
        reworded(Message0, KB, Message)
    ->  true
    ;   Message = Message0
    ),
    phrase(prolog:translate_message(Message), Lines),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    foldl(without(KB), ['~w:', '~w_', '#~w'], Printed, Plain),
    split_string(Plain, "", " \n", [Text]).

without(KB, Format, Text0, Text) :-
    format(atom(Private), Format, [KB]),
    atomic_list_concat(Parts, Private, Text0),
    atomic_list_concat(Parts, Text).

reworded(error(existence_error(procedure, Qualified), _), KB, nesy(unknown(Name/Arity, Near, Calls))) :-
    strip_module(Qualified, _, Name/Arity),
    findall(Indicator, limit(1, near(KB, Name/Arity, Indicator)), Near),
    findall(Place, limit(1, called_at(KB, Name/Arity, Place)), Calls).
reworded(error(resource_error(_), Context), _, nesy(overflow(Names))) :-
    is_dict(Context, stack_overflow),
    findall(Name/Arity, limit(1, busiest(Context, Name/Arity)), Names).
reworded(error(Formal, context(Culprit, Detail)), _, error(Formal, context(_, Detail))) :-
    nonvar(Culprit),
    (   Culprit = Module:_,
        atom(Module),
        sub_atom(Module, 0, _, _, nesy_),
        \+ owner(Module, _)
    ;   memberchk(Culprit, [_:catch/3, _:'<meta-call>'/1, prolog_stack(_)])
    ).
reworded(Ball, _, nesy(uncaught(Ball))) :-
    \+ source_location(_, _),
    \+ memberchk(Ball, [error(_, _), nesy(_), goal_failed(_, _), format(_, _)]).

busiest(Context, Name/Arity) :-
    member(Key, [cycle, non_terminating, stack]),
    get_dict(Key, Context, Frames),
    member(frame(_, Module:Goal, _), Frames),
    owner(Module, _),
    functor(Goal, Name, Arity).

near(KB, Name/_, Other/Arity) :-
    order_by([desc(Likeness)],
             ( own_predicate(KB, _:Head),
               functor(Head, Other, Arity),
               likeness(Name, Other, Likeness)
             )).

likeness(Name, Name, 2) :-
    !.
likeness(Name, Other, Likeness) :-
    isub(Name, Other, Likeness0, [zero_to_one(true), normalize(true), substring_threshold(1)]),
    (   dwim_match(Name, Other)
    ->  Likeness is Likeness0 + 1
    ;   Likeness0 > 0.75,
        Likeness = Likeness0
    ).

called_at(KB, Name/Arity, File:Line) :-
    own_predicate(KB, Head),
    (   \+ predicate_property(Head, number_of_rules(0)),
        clause(Head, Body, Ref)
    ;   Head = _:Stated,
        memberchk(Stated, [query(Body), evidence(Body), evidence(Body, _)]),
        clause(Head, _, Ref)
    ),
    sub_term(Goal, Body),
    callable(Goal),
    functor(Goal, Name, Called, _),
    Called =< Arity,
    clause_property(Ref, file(File)),
    clause_property(Ref, line_count(Line)).

prolog:message(nesy(Fault)) -->
    fault(Fault).

prolog:error_message(nesy(Fault)) -->
    fault(Fault).

fault(load(Messages)) -->
    { length(Messages, Count),
      findall(Message, limit(10, member(Message, Messages)), First),
      atomic_list_concat(First, '\n', Text),
      More is Count - 10
    },
    [ '~w'-[Text] ],
    (   { More > 0 }
    ->  [ nl, '... and ~D more.'-[More] ]
    ;   []
    ).
fault(unknown(Indicator, Near, Calls)) -->
    each(Calls, '~w: '),
    [ 'Unknown predicate ~q.'-[Indicator] ],
    each(Near, ' Did you mean ~q?').
fault(overflow(Names)) -->
    [ 'The stack overflowed' ],
    each(Names, ' in ~q'),
    [ ': this is probably an endless recursion.' ].
fault(uncaught(Ball)) -->
    [ 'The goal threw ~W.'-[Ball, [quoted(true), max_depth(10)]] ].
fault(halt) -->
    [ 'halt is not allowed in a knowledge base: it would end the Python process.' ].
fault(host) -->
    [ 'A call into Python failed. Neural predicates answer only in the thread of their query.' ].
fault(cyclic_term) -->
    [ 'A cyclic term cannot be passed to Python.' ].
fault(deep_term(Limit)) -->
    [ 'A term is nested deeper than limits.TERM_DEPTH (~D).'-[Limit] ].
fault(no_variable(Name, Goal)) -->
    [ '~w is given a value, but is not a variable of the goal ~w'-[Name, Goal] ].
fault(no_variable(Name)) -->
    [ '~w is given a value, but is not a variable of the fact.'-[Name] ].
fault(only_in_a_file(directive(Indicator))) -->
    [ 'The directive ~q works only in a file. Put it in one, and load that.'-[Indicator] ].
fault(only_in_a_file(chr_rule)) -->
    [ 'A CHR rule works only in a file. Put it in one, and load that.' ].
fault(directive_failed(Goal)) -->
    [ 'The directive ~W failed.'-[Goal, [quoted(true), max_depth(10)]] ].
fault(directive_stays) -->
    [ 'A directive has run already, so it cannot be removed. Only clauses can.' ].
fault(not_an_example(End)) -->
    [ 'Only examples, written as facts, may stand before `:- ~w.`'-[End] ].
fault(empty_goal) -->
    [ 'The goal is empty.' ].
fault(second_goal(Text)) -->
    [ 'Text follows the full stop in ~w. Join goals with commas, and add clauses one by one.'-[Text] ].
fault(goal_syntax(Text, What, Where)) -->
    prolog:translate_message(error(syntax_error(What), _)),
    [ nl, '  ~w'-[Text] ],
    (   { Where = string(_, At) }
    ->  [ nl, '  ~*c^'-[At, 0'\s] ]
    ;   []
    ).
fault(not_facts(Indicator, Kind)) -->
    [ '~q is a ~w predicate, so it takes no clauses.'-[Indicator, Kind] ].
fault(unbound_input(Name)) -->
    [ '~q was called with an input that is not bound. Bind its inputs first.'-[Name] ].
fault(malformed(Directive, Fault)) -->
    { copy_term(Directive, Copy),
      numbervars(Copy, 0, _)
    },
    [ 'Malformed declaration ~W: '-[Copy, [quoted(true), numbervars(true), module(nesy_language)]] ],
    malformed(Fault).

malformed(arity(Usual)) --> [ 'it takes ~d argument(s).'-[Usual] ].
malformed(signature) -->
    [ 'write Name/Arity, or a term whose arguments are +percept, +term or an index ',
      '(a list or between(Low, High)), and one -label.'
    ].
malformed(values) --> [ 'labels and indices are a non-empty ground list or between(Low, High).' ].
malformed(repeats) --> [ 'a label or an index value is listed twice.' ].
malformed(no_input) --> [ 'a network needs a +percept or +term argument.' ].
malformed(twice(Name)) --> [ '~q is declared already, differently.'-[Name] ].
malformed(weights) --> [ 'give every label a weight, as Label-Weight, or none.' ].
malformed(total(Total)) --> [ 'weights are not negative and sum to 1; these sum to ~w.'-[Total] ].
malformed(constraint) --> [ 'a constraint is a goal.' ].
malformed(parameter) --> [ 'a parameter has a ground name and a number to start from.' ].
malformed(determination) --> [ 'both arguments are Name/Arity.' ].
malformed(predicate) --> [ 'its argument is Name/Arity.' ].
malformed(recall) --> [ 'the recall is * or a positive integer.' ].
malformed(mode) --> [ 'a mode is an atom whose arguments are +type, -type, #type or constants.' ].

each([], _) -->
    [].
each([Item|Items], Format) -->
    [ Format-[Item] ],
    each(Items, Format).
