:- module(nesy_grammar,
          [ outcome/4                   % +KB, +Tree, +Text, -Outcome
          ]).
:- set_module(base(system)).

/** <module> What a grammar's rules make of one sentence */

%!  outcome(+KB, +Tree, +Text, -Outcome) is nondet.
%
%   Outcome is the reason for leaving Text unread, or its statements with each fact as a list
%   `[Name|Arguments]`. janus 1.5 never frees the parts of a compound that it hands to Python, so
%   facts would cost 3 kB a sentence for as long as the process lives.

outcome(KB, Tree, Text, Outcome) :-
    KB:statements(Tree, Text, Statements),
    (   ( atom(Statements) ; string(Statements) )
    ->  Outcome = Statements
    ;   must_be(list(list(callable)), Statements),
        maplist(maplist(=..), Statements, Outcome)
    ).
