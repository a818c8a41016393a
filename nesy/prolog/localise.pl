:- module(nesy_localise,
          [ localise/3                  % +KB, +Term0, -Term
          ]).
:- set_module(base(system)).
:- use_module(modules, [adopt_module/3, renamed/3, running/1]).

/** <module> The names of modules in a user's clauses and goals

`user` stands for the main module of the knowledge base, and a module file for its private name.
A module that is only named, as in `assertz(cache:seen(1))`, comes to belong to the knowledge base.
*/

:- set_module(nesy_autoloads:base(system)).

%   These hooks serve only the knowledge base that defines them.

:- multifile user:file_search_path/2, user:portray/1.

user:file_search_path(Alias, Folder) :-
    own_hook(file_search_path(Alias, Folder)).
user:portray(Term) :-
    own_hook(portray(Term)).

own_hook(Goal) :-
    running(KB),
    KB \== user,
    functor(Goal, Name, Arity),
    current_predicate(KB:Name/Arity),   % current_predicate/2 would autoload, and so come back here
    KB:Goal.

%!  localise(+KB, +Term0, -Term) is det.
%
%   Term is the clause, directive or goal Term0 with its modules called as KB knows them.

localise(KB, Term0, Term) :-
    (   qualifies(Term0)
    ->  goal(KB, Term0, Term1),
        in_data(KB, Term1, Term)
    ;   Term = Term0
    ).

qualifies(Term) :-
    compound(Term),
    (   Term = _:_
    ->  true
    ;   arg(_, Term, Argument),
        qualifies(Argument)
    ->  true
    ).

%   A goal of a module file may be passed around as data. `user:ann` is more likely to be data.

in_data(KB, Term0, Term) :-
    (   renamed(KB, _, _)
    ->  mapsubterms(private_goal(KB), Term0, Term)
    ;   Term = Term0
    ).

private_goal(KB, Name:Goal0, Module:Goal) :-
    atom(Name),
    callable(Goal0),
    renamed(KB, Name, Module),
    in_data(KB, Goal0, Goal).

goal(_, Goal, Goal) :-
    \+ qualifies(Goal),
    !.
goal(KB, Name:Goal0, Module:Goal) :-
    !,
    goal(KB, Goal0, Goal),
    (   Name == user
    ->  user_module(KB, Goal, Module)
    ;   atom(Name),
        adopt_module(KB, Name, Module)
    ->  true
    ;   Module = Name
    ).
goal(KB, multifile(Specs0), multifile(Specs)) :-    % another library's hook keeps its module
    !,
    mapsubterms(user_spec(KB), Specs0, Specs).
goal(KB, Goal0, Goal) :-
    Goal0 =.. [Name|Arguments0],
    (   kinds(KB, Goal0, Kinds)
    ->  maplist(argument(KB), Kinds, Arguments0, Arguments),
        (   Arguments = [Head, Body0],
            memberchk(Name, [:-, -->, =>])
        ->  compilable(KB, Body0, Body),
            Goal =.. [Name, Head, Body]
        ;   Goal =.. [Name|Arguments]
        )
    ;   Goal = Goal0
    ).

%   The main module is temporary, so the compiler refuses to link a call that names it.

compilable(KB, Body0, Body) :-
    (   subsumes_term(KB:_, Body0)
    ->  Body = call(Body0)
    ;   compound(Body0),
        compound_name_arguments(Body0, Name, Parts0),
        memberchk(Name, [',', ;, '|', ->, *->, \+, :, {}])
    ->  maplist(compilable(KB), Parts0, Parts),
        compound_name_arguments(Body, Name, Parts)
    ;   Body = Body0
    ).

user_spec(KB, Name:Spec, Local) :-
    Name == user,
    goal(KB, user:Spec, Local).

kinds(_, Term, Kinds) :-
    member(Spec, [ (:- 0), (head :- 0), (head --> 0), (head => 0), {0}, [data|data], (0 as data),
                   dynamic(specs), dynamic(specs, data), discontiguous(specs), constraint(0),
                   initialization(0), current_predicate(0), data^0, format(data, data),
                   format(data, data, data)
                 ]),
    same_functor(Term, Spec),
    !,
    Spec =.. [_|Kinds].
kinds(KB, Goal, Kinds) :-
    compound_name_arity(Goal, Name, Arity),
    (   current_predicate(KB:Name/Arity)
    ->  Module = KB
    ;   Module = nesy_autoloads         % in KB it would be imported, and could not be defined
    ),
    predicate_property(Module:Goal, meta_predicate(Spec)),
    Spec =.. [_|Kinds].

argument(KB, Kind, Argument0, Argument) :-
    (   Kind == specs,
        is_list(Argument0)
    ->  maplist(goal(KB), Argument0, Argument)
    ;   (   integer(Kind)
        ;   memberchk(Kind, [specs, :, ^, //])
        ;   Kind == head,
            ( subsumes_term(_:_, Argument0) ; subsumes_term((_, _), Argument0) )
        )
    ->  goal(KB, Argument0, Argument)
    ;   Argument = Argument0
    ).

%   A hook that SWI-Prolog looks for in `user`, such as exception/3, stays there, unless it can be
%   served from KB. Like all hooks it then takes clauses from anywhere.

user_module(KB, Term, Module) :-
    (   hook(Term, Name/Arity)
    ->  (   memberchk(Name, [term_expansion, goal_expansion, file_search_path, portray])
        ->  dynamic(KB:Name/Arity),
            Module = KB
        ;   Module = user
        )
    ;   Module = KB
    ).

hook(Term, Name/Arity) :-
    nonvar(Term),
    (   Term = (Head :- _)
    ->  hook(Head, Name/Arity)
    ;   (   Term = Name/Arity
        ->  atom(Name),
            integer(Arity)
        ;   callable(Term),
            functor(Term, Name, Arity, _)
        ),
        functor(Head, Name, Arity),
        '$c_current_predicate'(_, user:Head),
        once(( '$get_predicate_attribute'(user:Head, multifile, 1)
             ; '$get_predicate_attribute'(user:Head, dynamic, 1)
             ))
    ).
