:- module(nesy_reading,
          [ parse/4                     % +KB, +Text, -Term, -Names
          ]).
:- set_module(base(system)).
:- use_module(localise, [localise/3]).

/** <module> Reading a goal or a clause that Python gives as text */

%!  parse(+KB, +Text, -Term, -Names) is det.
%
%   True when Text is the one term Term under the operators of KB. The full stop is optional.

parse(KB, Text, Term, Names) :-
    catch(term_string(Read, Text, [module(KB), variable_names(Names), subterm_positions(At)]),
          error(syntax_error(What), Where),
          throw(nesy(goal_syntax(Text, What, Where)))),
    (   Read == end_of_file
    ->  throw(nesy(empty_goal))
    ;   arg(2, At, End),
        sub_string(Text, End, _, 0, Rest),
        more_than_a_full_stop(Rest)
    ->  throw(nesy(second_goal(Text)))
    ;   localise(KB, Read, Term)
    ).

more_than_a_full_stop(Rest) :-
    Rest \== "",
    string_concat("x ", Rest, Text),
    setup_call_cleanup(open_string(Text, In),
                       ( catch(read(In, _), error(syntax_error(_), _), fail),
                         \+ catch(read(In, end_of_file), error(syntax_error(_), _), fail)
                       ),
                       close(In)).
