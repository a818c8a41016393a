:- module(story_facts,
          [ statements/3                % +Tree, +Text, -Statements
          ]).

/** <module> The facts of a sentence of a story */

%!  statements(+Tree, +Text, -Statements) is det.
%
%   Statements holds the one list of facts of the sentence: its verb, its roles and their words.

statements(Tree, _, [Facts]) :-
    Tree =.. [Mood, Parts],
    maplist(fact, Parts, Found),
    defaults(Mood, Defaults),
    exclude(given(Found), Defaults, Missing),
    append(Found, Missing, Facts).

defaults(statement, [verb(be)]).
defaults(question, [verb(be), asks(whether)]).

given(Facts, Default) :-
    functor(Default, Name, Arity),
    functor(Fact, Name, Arity),
    memberchk(Fact, Facts).

fact(Part, Fact) :-
    Part =.. [Rule, Words],
    findall(Lemma, member(w(Lemma, _, _, _), Words), Lemmas),
    atomic_list_concat(Lemmas, ' ', Value),
    once(fact(Rule, Value, Fact)).

fact(relation, Relation, verb(Relation)).
fact(receive, _, verb(give)).
fact(Rule, _, verb(Rule)) :-
    memberchk(Rule, [move, take, drop, give, carry, member]).
fact(Rule, _, marked(Rule)) :-
    memberchk(Rule, [negation, either, before]).
fact(Rule, Value, role(Rule, Value)) :-
    memberchk(Rule, [subject, object, recipient, place, quality, time]).
fact(Rule, _, asks(Rule)).
