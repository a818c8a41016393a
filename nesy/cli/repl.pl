:- module(nesy_commands,
          [ probability/2,              % +Goal, -Probability
            distribution/2,             % ?Goal, -Probability
            abduce/2,                   % ?Goal, -Labels
            abduce/3,                   % ?Goal, -Labels, -Probability
            most_probable/2,            % ?Goal, -Labels
            most_probable/3,            % ?Goal, -Labels, -Probability
            sample/3,                   % ?Goal, +Count, -Labels
            infer/0,
            why/1,                      % +Goal
            fit/2,                      % +Name, +Examples
            fit/3,                      % +Name, +Examples, +Options
            learn/0,
            learn/1,                    % +Indicator
            learn/2,                    % +Indicator, +Options
            save/1,                     % +Folder
            save/2,                     % +Indicator, +File
            make/0,
            listing/0,
            listing/1,                  % +Spec
            help/0
          ]).
:- set_module(base(system)).
:- set_module(class(system)).
:- use_module('../prolog/toplevel', [command/2, public_text/2, session/1]).
:- use_module('../prolog/clauses', [learned/3]).
:- use_module('../prolog/directives', [declared/3, problog/1]).
:- autoload('../prolog/problog/introspection', [listed_clauses/3]).
:- use_module('../prolog/modules', [claimed_source/2, own_predicate/2]).
:- autoload(library(listing), [listing/2, portray_clause/1]).

/** <module> What the top level adds to Prolog; `repl.py` does the work

In place of the Goal of a question, `(Goal | Evidence)` asks it given that Evidence holds.
*/

question(Question, Goal, Given) :-
    must_be(callable, Question),
    (   Question = '|'(Goal, Evidence)
    ->  must_be(callable, Goal),
        must_be(callable, Evidence),
        Given = [Evidence]
    ;   Goal = Question,
        Given = []
    ).

%!  probability(+Goal, -Probability) is det.
%
%   Probability is the total weight of the worlds where Goal holds.

probability(Question, Probability) :-
    question(Question, Goal, Given),
    command(probability(Goal, Given), [Probability|Bounds]),
    print_bounds(Bounds).

print_bounds([]).
print_bounds([Lower, Upper]) :-
    format('~N% An estimate. With 99.9% confidence, the probability is from ~4g to ~4g.~n', [Lower, Upper]).

%!  distribution(?Goal, -Probability) is nondet.
%
%   True when the worlds that give this instance of Goal weigh Probability; the likeliest first.

distribution(Question, Probability) :-
    question(Question, Goal, Given),
    command(distribution(Goal, Given), Answers),
    member([Goal, [Probability|Bounds]], Answers),
    print_bounds(Bounds).

%!  abduce(?Goal, -Labels) is nondet.
%!  abduce(?Goal, -Labels, -Probability) is nondet.
%
%   True when Goal holds given Labels, a list of `Call=Label`; the likeliest first.

abduce(Goal, Labels) :-
    abduce(Goal, Labels, _).

abduce(Question, Labels, Probability) :-
    question(Question, Goal, Given),
    setup_call_cleanup(command(abduce(Goal, Given), Search),
                       ( command(next(Search), [First]),
                         explanation(Search, First, [Goal, Labels, Probability])
                       ),
                       command(forget(Search), _)).

explanation(Search, Current, Explanation) :-
    (   command(next(Search), [Next])
    ->  (   Explanation = Current
        ;   explanation(Search, Next, Explanation)
        )
    ;   Explanation = Current
    ).

%!  most_probable(?Goal, -Labels) is semidet.
%!  most_probable(?Goal, -Labels, -Probability) is semidet.
%
%   Labels are the likeliest world in which Goal holds, over all the calls that it depends on.

most_probable(Goal, Labels) :-
    most_probable(Goal, Labels, _).

most_probable(Question, Labels, Probability) :-
    question(Question, Goal, Given),
    command(most_probable(Goal, Given), Found),
    Found = [Goal, Labels, Probability].

%!  sample(?Goal, +Count, -Labels) is nondet.
%
%   True for each of Count worlds drawn from those where Goal holds. set_random/1 sets the seed.

sample(Question, Count, Labels) :-
    question(Question, Goal, Given),
    must_be(nonneg, Count),
    Seed is random(1 << 62),
    command(sample(Goal, Given, Count, Seed), Worlds),
    member([Goal, Labels, _], Worlds).

%!  infer is det.
%
%   Print the probability of each query/1 of the program, given its evidence.

infer :-
    command(infer(), Results),
    forall(member([Text, [Probability|Bounds]], Results),
           ( format('~w:\t~8g~n', [Text, Probability]), print_bounds(Bounds) )).

%!  why(+Goal) is det.
%
%   Print the proof of Goal, or the nearest relabelling that would make it hold.

why(Goal) :-
    must_be(callable, Goal),
    report(why(Goal)).

%!  fit(+Name, +Examples) is det.
%!  fit(+Name, +Examples, +Options) is det.
%
%   Train on Examples of the predicate Name: a table's file name, or lists of arguments.

fit(Name, Examples) :-
    fit(Name, Examples, []).

fit(Name, Examples, Options) :-
    must_be(ground, Name-Examples-Options),
    command(fit(Name, Examples, Options), _).

%!  learn is det.
%!  learn(+Indicator) is det.
%!  learn(+Indicator, +Options) is det.
%
%   Learn clauses for a predicate, by default the one with a modeh/2, and print them.

learn :-
    report(learn([], [])).

learn(Indicator) :-
    learn(Indicator, []).

learn(Indicator, Options) :-
    must_be(ground, Indicator-Options),
    report(learn(Indicator, Options)).

%!  save(+Folder) is det.
%!  save(+Indicator, +File) is det.
%
%   Save the whole model, or one learned predicate as plain Prolog.

save(Folder) :-
    must_be(atomic, Folder),
    command(save(Folder), _).

save(Indicator, File) :-
    must_be(ground, Indicator),
    must_be(atomic, File),
    command(save_theory(Indicator, File), _).

report(Request) :-
    command(Request, Text),
    writeln(Text).

%!  make is det.
%
%   Load again the source files that were edited, with the files that include them.

make :-
    session(KB),
    command(edited(), Paths),
    forall(member(Path, Paths), forget_declarations(KB, Path)),
    forall(distinct(Source, ( member(Path, Paths), loaded_by(KB, Path, Source) )),
           ( forget_declarations(KB, Source), load_files(KB:Source, []) )).

loaded_by(KB, Path, Source) :-
    (   nesy_load:source_id(KB, Path, Id),
        claimed_source(KB, Id)
    ->  Source = Path
    ;   source_file_property(Path, included_in(Parent, _)),
        public_text(Parent, Includer),
        loaded_by(KB, Includer, Source)
    ).

forget_declarations(KB, Path) :-
    atom_concat(Path, :, Prefix),
    forall(( declared(KB, Declaration, Place), string_prefix(Prefix, Place) ),
           retractall(nesy_directives:declared(KB, Declaration, Place))).

%!  listing is det.
%!  listing(+Spec) is det.
%
%   As in library(listing), but a neural or choice predicate shows as its declaration, a learned
%   one with its helpers, and none with what nesy declared in order to load it.

listing :-
    session(KB),
    forall(order_by([asc(Name)],
                    ( specified(KB, Name/_, Head), \+ learned_helper(KB, Head) )),
           list_predicate(KB, Head)).

listing(Spec) :-
    session(KB),
    (   var(Spec)
    ->  listing
    ;   is_list(Spec)
    ->  maplist(listing, Spec)
    ;   findall(Head, specified(KB, Spec, Head), Heads),
        Heads \== []
    ->  maplist(list_predicate(KB), Heads)
    ;   catch(listing(KB:Spec, []),
              error(existence_error(_, _), _),
              throw(error(nesy_said('There is no such predicate to list.'), _)))
    ).

specified(KB, Qualified, Module:Head) :-
    (   Qualified = Module:Spec
    ->  true
    ;   Spec = Qualified
    ),
    (   Spec = Name/Arity
    ->  true
    ;   Spec = Name//Given
    ->  ignore(( integer(Given), Arity is Given + 2 ))
    ;   atom(Spec)
    ->  Name = Spec
    ;   Head = Spec
    ),
    own_predicate(KB, Module:Head),
    functor(Head, Name, Arity).

list_predicate(KB, Module:Head) :-
    functor(Head, Name, Arity),
    (   source_declaration(KB, Name/Arity, Declaration)
    ->  format(':- ~W.~n~n', [Declaration, [quoted(true), spacing(next_argument)]])
    ;   once(( clause(Module:Head, _, Own), learned(KB, Indicator, Own) ))
    ->  forall(( learned(KB, Indicator, Ref), clause(Module:Left, Right, Ref) ),
               portray_clause((Left :- Right))),
        nl
    ;   problog(Module)
    ->  listed_clauses(KB, Module:Head, Texts),
        forall(member(Text, Texts), ( public_text(Text, Public), format('~w.~n', [Public]) )),
        ( Texts == [] -> true ; nl )
    ;   with_output_to(string(Text), listing(Module:Head, [])),
        public_text(Text, Public),
        split_string(Public, "\n", "", Lines0),
        exclude(string_prefix(":- multifile "), Lines0, Lines1),
        atomic_list_concat(Lines1, '\n', Listed),
        split_string(Listed, "", "\n", [Trimmed]),
        format('~w~n~n', [Trimmed])
    ).

string_prefix(Prefix, String) :-
    sub_string(String, 0, _, _, Prefix).

source_declaration(KB, Name/Arity, Declaration) :-
    declared(KB, Declaration, _),
    ( Declaration = neural(Spec, _) ; Declaration = choice(Spec, _) ),
    ( Spec = Name/Arity ; functor(Spec, Name, Arity) ).

%   True when Head is not the first predicate of the theory that defines it.

learned_helper(KB, Module:Head) :-
    once(clause(Module:Head, _, Ref)),
    learned(KB, Indicator, Ref),
    \+ once(( learned(KB, Indicator, First), !, First == Ref )).

%!  help is det.

help :-
    forall(usage(Goal, Meaning), format('~w~t~38|~w~n', [Goal, Meaning])).

usage('probability(Goal, P).', 'how likely Goal is').
usage('distribution(Goal, P).', 'each answer, the likeliest first').
usage('abduce(Goal, Labels, P).', 'the labellings under which Goal holds').
usage('most_probable(Goal, Labels, P).', 'the likeliest world where Goal holds').
usage('sample(Goal, Count, Labels).', 'such worlds, drawn at random').
usage('probability((Goal | Evidence), P).', 'any of those, given Evidence').
usage('infer.', 'the probability of each query/1').
usage('why(Goal).', 'its proof, or what would make it hold').
usage('fit(Name, \'table.csv\', Options).', 'train the networks on examples of Name').
usage('learn(Name/Arity, Options).', 'learn clauses from pos/1 and neg/1').
usage('listing(Name).', 'show clauses, learned or written').
usage('save(Folder).', 'save the model').
usage('save(Name/Arity, \'rules.pl\').', 'save learned clauses as plain Prolog').
usage('make.', 'load edited files again').
usage('halt.', 'leave; so does Ctrl-D').
