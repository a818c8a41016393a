:- module(nesy_background, []).
:- set_module(base(system)).

/** <module> What the rule learner asks of a background program

The first argument of each entry point is the module of the program.
*/

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(occurs)).
:- autoload(library(sandbox), [safe_goal/1]).
:- use_module('../../prolog/clauses', [learned/3]).
:- use_module('../../prolog/dependencies', [definition/2, reachable/2]).
:- use_module('../../prolog/modules', [own_predicate/2]).

%!  kind(+M, +Goal, -Kind) is det.
%
%   Kind is `undefined`, `facts` if the predicate of Goal is a table of
%   ground facts, or else `rules`.

kind(M, Goal, Kind) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    (   \+ predicate_property(M:Head, defined)
    ->  Kind = undefined
    ;   predicate_property(M:Head, number_of_rules(0)),
        \+ predicate_property(M:Head, foreign),
        \+ predicate_property(M:Head, system),
        \+ ( M:Head, \+ ground(Head) )
    ->  Kind = facts
    ;   Kind = rules
    ).

%!  facts(+M, +Goal, +Variables, -Table) is det.
%
%   Table is Count-Values: Goal has Count answers, and Values joins their
%   instances of Variables.

facts(M, Goal, Variables, Count-Values) :-
    findall(Variables, M:Goal, Rows),
    length(Rows, Count),
    append(Rows, Values).

%!  answers(+M, +Goal, +Inputs, +Outputs, +Calls, +[Inferences, Room], -Result) is det.
%
%   Call Goal once for each value of Inputs in Calls. Result is
%   ok(Counts, Values), with the number of distinct answers of each call and
%   their joined instances of Outputs, or failed(Call, Cause) for the first
%   call that throws, needs over Inferences, leaves an output unbound or
%   brings the answers past Room.

answers(M, Goal, Inputs, Outputs, Calls, [Inferences, Room], Result) :-
    catch(( foldl(call_answers(M, Goal-Inputs-Outputs, Inferences), Calls, Answers, Room, _),
            maplist(length, Answers, Counts),
            append(Answers, Rows),
            append(Rows, Values),
            Result = ok(Counts, Values)
          ),
          failed(Call, Cause),
          Result = failed(Call, Cause)).

call_answers(M, Pattern, Inferences, Inputs, Answers, Room0, Room) :-
    copy_term(Pattern, Goal-Inputs-Outputs),
    catch(call_with_inference_limit(distinct_answers(Outputs, M:Goal, Answers), Inferences, End),
          error(Formal, Context),
          thrown(Goal, error(Formal, Context))),
    (   End == inference_limit_exceeded
    ->  throw(failed(Goal, endless))
    ;   \+ ground(Answers)
    ->  throw(failed(Goal, unbound))
    ;   length(Answers, Count),
        Room is Room0 - Count,
        Room >= 0
    ->  true
    ;   throw(failed(Goal, many))
    ).

distinct_answers([], Goal, Answers) :-
    (   \+ Goal
    ->  Answers = []
    ;   Answers = [[]]
    ).
distinct_answers([Output|Outputs], Goal, Answers) :-
    findall([Output|Outputs], Goal, All),
    sort(All, Answers).

thrown(Goal, error(resource_error(_), _)) :-
    !,
    throw(failed(Goal, endless)).
thrown(Goal, error(existence_error(procedure, Qualified), _)) :-
    !,
    strip_module(Qualified, _, Indicator),
    throw(failed(Goal, unknown(Indicator))).
thrown(Goal, error(Formal, _)) :-
    throw(failed(Goal, threw(Formal))).

%!  predicates(+M, -Predicates) is det.
%
%   Predicates are the Name/Arity that the program defines and M can call.
%   The helpers of a theory are left out, as they go when it is replaced.

predicates(M, Predicates) :-
    findall(Name/Arity,
            ( own_predicate(M, Home:Head),
              functor(Head, Name, Arity),
              \+ sub_atom(Name, _, _, 0, ' tabled'),
              definition(M:Head, Home:_),
              \+ helper(M, Home:Head, Name/Arity)
            ),
            Found),
    sort(Found, Predicates).

helper(M, Head, Name/Arity) :-
    predicate_property(Head, dynamic),
    nth_clause(Head, 1, Ref),
    learned(M, Target, Ref),
    \+ atomic_list_concat([Name, /, Arity], Target),
    \+ term_to_atom(Name/Arity, Target).

%!  reaches(+M, +Name, +Arity, -Reached) is det.
%
%   Reached are the Name/Arity that a call of this predicate can lead to,
%   itself included.

reaches(M, Name, Arity, Reached) :-
    functor(Head, Name, Arity),
    findall(Predicate,
            ( reachable(M:Head, Called),
              ( Called = _:Predicate ; Called = built_in(Predicate, _) )
            ),
            Found),
    sort(Found, Reached).

%!  computes(+M, +Goal, -Answer) is det.
%
%   Answer is `no` if the only built-ins that Goal can reach test or select, and make no new value.

computes(M, Goal, Answer) :-
    (   reachable(M:Goal, Called),
        (   Called = built_in(Name/_, _)
        ->  \+ memberchk(Name, [',', ;, ->, \+, !, true, fail, once, =, \=, ==, \==, dif, <, >, =<,
                                >=, =:=, =\=, @<, @>, member, memberchk, nonvar, atom, integer])
        ;   Called == unknown
        )
    ->  Answer = yes
    ;   Answer = no
    ).

%!  looks_up(+M, +Goal, +Output, -Answer) is det.
%
%   Answer is `yes` if every way to prove Goal takes Output from the text of a clause, such as a
%   fact, whatever else it computes.

looks_up(M, Goal, Output, Answer) :-
    ( looks_up_(M, [], Output, Goal) -> Answer = yes ; Answer = no ).

looks_up_(M, Callers, Output, Goal) :-
    (   ground(Output)
    ->  true
    ;   var(Goal)
    ->  fail
    ;   ( Goal = (One, Other) ; Goal = (One -> Other) )
    ->  ( looks_up_(M, Callers, Output, One) -> true ; looks_up_(M, Callers, Output, Other) )
    ;   Goal = (One ; Other)
    ->  maplist(looks_up_(M, Callers, Output), [One, Other])
    ;   contains_var(Output, Goal),
        definition(M:Goal, Home:Head),
        functor(Head, Name, Arity),
        \+ memberchk(Name/Arity, Callers),
        \+ predicate_property(Home:Head, ssu),
        forall(clause(Home:Head, Body), looks_up_(Home, [Name/Arity|Callers], Output, Body))
    ).

%!  takes_apart(+M, +Goal, +Whole, +Part, -Answer) is det.
%
%   Answer is `yes` if every clause of Goal has, in its head, Part strictly inside Whole.

takes_apart(M, Goal, Whole, Part, Answer) :-
    Inside = ( Whole \== Part, sub_term(Inner, Whole), Inner == Part ),
    (   (   Goal = (Left = Right)
        ->  forall(Left = Right, Inside)
        ;   definition(M:Goal, Definition),
            \+ predicate_property(Definition, ssu),
            forall(clause(Definition, _), Inside)
        )
    ->  Answer = yes
    ;   Answer = no
    ).

%!  is_built_in(+M, +Name, +Arity, -Answer) is det.
%
%   Answer is `yes` if Prolog lets no file define this predicate.

is_built_in(_, Name, Arity, Answer) :-
    functor(Head, Name, Arity),
    ( predicate_property(system:Head, iso) -> Answer = yes ; Answer = no ).

%!  effects(+M, +Name, +Arity, -Effects) is det.
%
%   Effects are the built-in and library predicates that this predicate can
%   reach and that may do more than answer. Of a meta-predicate, only the
%   goals count. A goal that is unknown until run time may do anything.

effects(M, Name, Arity, Effects) :-
    functor(Head, Name, Arity),
    findall(Effect, reachable(M:Head, built_in(Effect, _)), Found),
    sort(Found, Reached),
    include(has_effect(M), Reached, Known),
    (   reachable(M:Head, unknown)
    ->  Effects = [call/1|Known]
    ;   Effects = Known
    ).

has_effect(M, Name/Arity) :-
    functor(Head, Name, Arity),
    (   memberchk(Name, [writeln, print_message, gensym, sleep, random, random_between,
                         random_member, py_call])            % the sandbox may allow these
    ->  true
    ;   \+ memberchk(Name, [>>, b_setval, current_predicate, debug, divmod, exists_file,
                            get_flag, predicate_property, rdf, rdf_has, rdf_reachable, re_match,
                            re_matchsub, re_replace, re_split, recorded, text_to_string,
                            wildcard_match]),                % it does not know these
        predicate_property(M:Head, defined),
        \+ ( predicate_property(M:Head, meta_predicate(Spec)),
             arg(_, Spec, Kind),
             ( integer(Kind) ; Kind == (^) ; Kind == (//) )
           ),
        \+ catch(safe_goal(M:Head), error(_, _), fail)
    ).

%!  written(+M, +Name, +Arity, -Clauses) is det.
%
%   Clauses are those of the predicate that were not learned.

written(M, Name, Arity, Clauses) :-
    functor(Head, Name, Arity),
    findall((Head :- Body),
            ( definition(M:Head, Definition),
              clause(Definition, Body, Ref),
              \+ learned(M, _, Ref)
            ),
            Clauses).
