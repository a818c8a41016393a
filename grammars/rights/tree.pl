:- module(tree,
          [ use_tree/2,                 % +Arcs, +Text
            word/1,                     % -Word
            lemma/2,                    % +Word, ?Lemma
            spelt/2,                    % +Word, +Lemmas
            has/2,                      % +Word, ?Class
            has_any/2,                  % +Word, +Classes
            dep/3,                      % +Head, ?Label, ?Dependent
            dep_in/3,                   % +Head, +Labels, ?Dependent
            up/3,                       % +Dependent, ?Label, ?Head
            conjunct/2,                 % +Word, -Conjunct
            first_conjunct/2,           % +Word, -First
            joined_by/2,                % +Conjunct, -Conjunction
            phrase_of/3,                % +Head, ?Preposition, -Noun
            near/3,                     % +Word, +Distance, -Later
            leftmost/2,                 % +Word, -First
            span/4,                     % +First, +Last, -Start, -End
            text/3,                     % +Start, +End, -Text
            is_question/0
          ]).

/** <module> The dependency tree of the sentence that is being read

A word is its position, from 1. The labels are those of spaCy's English parser: nsubj, dobj, prep,
pobj, conj and so on.
*/

%!  use_tree(+Arcs, +Text) is det.
%
%   Until backtracking, the other predicates are about this sentence.

use_tree(Arcs, Text) :-
    findall(Head-(Label-Word), nth1(Word, Arcs, arc(Head, Label, _)), Unsorted),
    keysort(Unsorted, Sorted),
    group_pairs_by_key(Sorted, Groups),
    foldl(node(Groups), Arcs, Nodes, 1, _),
    compound_name_arguments(Tree, tree, Nodes),
    b_setval(tree, Tree),
    b_setval(text, Text).

node(Groups, arc(Head, Label, w(Lemma, Classes, Start, End)),
     node(Lemma, Classes, Head, Label, Below, Start-End), Word, Next) :-
    Next is Word + 1,
    (   memberchk(Word-Found, Groups)
    ->  Below = Found
    ;   Below = []
    ).

word(Word) :-
    b_getval(tree, Tree),
    arg(Word, Tree, _).

lemma(Word, Lemma) :-
    b_getval(tree, Tree),
    arg(Word, Tree, node(Lemma, _, _, _, _, _)).

spelt(Word, Lemmas) :-
    lemma(Word, Lemma),
    memberchk(Lemma, Lemmas).

has(Word, Class) :-
    b_getval(tree, Tree),
    arg(Word, Tree, node(_, Classes, _, _, _, _)),
    memberchk(Class, Classes).

has_any(Word, Wanted) :-
    b_getval(tree, Tree),
    arg(Word, Tree, node(_, Classes, _, _, _, _)),
    member(Class, Wanted),
    memberchk(Class, Classes),
    !.

dep(Head, Label, Word) :-
    b_getval(tree, Tree),
    arg(Head, Tree, node(_, _, _, _, Below, _)),
    member(Label-Word, Below).

dep_in(Head, Labels, Word) :-
    dep(Head, Label, Word),
    memberchk(Label, Labels).

up(Word, Label, Head) :-
    b_getval(tree, Tree),
    arg(Word, Tree, node(_, _, Head, Label, _, _)),
    Head > 0.

%!  conjunct(+Word, -Conjunct) is multi.
%
%   Conjunct is Word, or is listed after it.

conjunct(Word, Word).
conjunct(Word, Conjunct) :-
    dep(Word, conj, Next),
    conjunct(Next, Conjunct).

first_conjunct(Word, First) :-
    (   up(Word, conj, Earlier)
    ->  first_conjunct(Earlier, First)
    ;   First = Word
    ).

%!  joined_by(+Conjunct, -Conjunction) is semidet.
%
%   Conjunction, such as `but`, joins Conjunct to what it follows. In "a, b or c" both have `or`.

joined_by(Word, Conjunction) :-
    up(Word, conj, Earlier),
    (   aggregate_all(max(Each), ( dep(Earlier, cc, Each), Each < Word ), Joint)
    ->  true
    ;   conjunct(Word, Later),
        dep(Later, cc, Joint)
    ->  true
    ),
    lemma(Joint, Conjunction).

%!  phrase_of(+Head, ?Preposition, -Noun) is nondet.
%
%   The phrase "Preposition Noun" depends on Head. Preposition is a word, not its lemma.

phrase_of(Head, Preposition, Noun) :-
    dep_in(Head, [prep, agent, dative], First),
    conjunct(First, Preposition),
    dep(Preposition, pobj, Noun).

%!  near(+Word, +Distance, -Later) is nondet.
%
%   Later is one of the Distance words after Word, the nearest first.

near(Word, Distance, Later) :-
    First is Word + 1,
    Last is Word + Distance,
    between(First, Last, Later).

leftmost(Word, First) :-
    (   once(dep(Word, _, Before)),
        Before < Word
    ->  leftmost(Before, First)
    ;   First = Word
    ).

%!  span(+First, +Last, -Start, -End) is det.
%
%   The words from First to Last are the characters from Start to End.

span(First, Last, Start, End) :-
    b_getval(tree, Tree),
    arg(First, Tree, node(_, _, _, _, _, Start-_)),
    arg(Last, Tree, node(_, _, _, _, _, _-End)).

text(Start, End, Text) :-
    b_getval(text, Sentence),
    Length is End - Start,
    sub_atom(Sentence, Start, Length, _, Text).

is_question :-
    b_getval(text, Sentence),
    sub_atom(Sentence, _, 1, 0, ?).
