:- module(nesy_wording,
          [ fault//1                    % +Fault
          ]).
:- set_module(base(system)).
:- use_module('../modules', [own_predicate/2, running/1]).

/** <module> The wording of faults in ProbLog programs */

fault(in(Part, Fault)) -->
    place(Part),
    fault(Fault).
fault(bare_head) -->
    [ 'Every head of a disjunction needs a weight, as in 0.3::a; 0.7::b.' ].
fault(head(Head)) -->
    term(Head),
    [ ' cannot be the head of a clause.' ].
fault(reserved(Indicator)) -->
    [ '~q is built in, so it takes no clauses.'-[Indicator] ].
fault(weight(Weight)) -->
    [ 'The weight ' ],
    term(Weight),
    (   { var(Weight) }
    ->  [ ' is not bound. The call or the body must bind it.' ]
    ;   { Weight == ? }
    ->  [ ' marks a decision, and nesy does not have decision-theoretic ProbLog.' ]
    ;   [ ' is not a number.' ]
    ).
fault(range(Weight)) -->
    [ 'The weight ' ],
    term(Weight),
    [ ' is not between 0 and 1.' ].
fault(total(Total)) -->
    [ 'The weights of a disjunction sum to at most 1; these sum to ~6g.'-[Total] ].
fault(learned(Weight)) -->
    [ 'nesy cannot learn a clause with the weight ' ],
    term(Weight),
    [ '. Write t(_), or t(0.1) to start from a number. All groundings of the clause share it.' ].
fault(network(Network)) -->
    term(Network),
    [ ' is neither nn(Network, Inputs, Label, Labels), with a list of distinct labels, nor',
      ' nn(Network, Inputs).'
    ].
fault(embedding(Network)) -->
    term(Network),
    [ ' passes a tensor into the program, and nesy does not have nn/3 of that kind.',
      ' Make that network a part of those that read its output.'
    ].
fault(continuous(Distribution)) -->
    [ 'nesy does not have continuous distributions, such as ' ],
    term(Distribution),
    [ '.' ].
fault(python(File)) -->
    [ 'nesy does not load ProbLog''s Python modules, such as ~w.'-[File] ].
fault(lacking(What)) -->
    [ 'nesy does not have ProbLog''s ~q.'-[What] ].
fault(not_ground(Written)) -->
    term(Written),
    [ ' still has a variable when its body has run. Each grounding is a choice of its own,',
      ' so the call or the body must bind them all.'
    ].
fault(negative_cycle(Goal)) -->
    term(Goal),
    [ ' depends on itself through a negation or a findall, so it has no meaning.' ].
fault(not_relaxed(Indicator)) -->
    [ 'all/3, possible/1 and aggregates cannot follow ~q over probabilistic goals.'-[Indicator] ].
fault(raised([])) -->
    [].
fault(raised([Part|Parts])) -->
    [ '~w'-[Part] ],
    fault(raised(Parts)).

term(Term) -->
    { copy_term_nat(Term, Copy),
      numbervars(Copy, 0, _, [singletons(true)])
    },
    [ '~W'-[Copy, [ quoted(true), numbervars(true), max_depth(12), spacing(next_argument),
                    module(nesy_problog_library)
                  ]]
    ].

%   The place of a clause that has a term like Part in its body, or that defines `head(Part)`.

place(Part0) -->
    { copy_term(Part0, Part),
      running(KB),
      own_predicate(KB, Module:Head),
      \+ predicate_property(Module:Head, number_of_rules(0)),
      clause(Module:Head, Body, Ref),
      (   Part = head(Goal)
      ->  Goal = Head,
          Body \== true
      ;   sub_term(Own, Body),
          nonvar(Own),
          Own = Part
      ),
      clause_property(Ref, file(File)),
      clause_property(Ref, line_count(Line))
    },
    !,
    [ '~w:~d: '-[File, Line] ].
place(_) -->
    [].
