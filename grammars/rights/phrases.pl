:- module(phrases,
          [ phrases/3,                  % +Tree, -Phrases, -Adverbs
            has/2,                      % +Word, ?Class
            lemma/2,                    % ?Word, ?Lemma
            any/2,                      % +Words, ?Class
            but_adverbs/2,              % +Words, -Others
            head/2,                     % +Noun, -Word
            heads/2,                    % +Noun, ?Class
            noun_words/2,               % +Noun, -Words
            noun_in/2,                  % +Phrase, -Noun
            conjuncts/4,                % +Noun, +Phrases, -Nouns, -Rest
            link/2,                     % +Phrase, ?Class
            start/2                     % +Phrase, -Start
          ]).

/** <module> The phrases of grammar.lark, in the form that the other rules read

  | w(Lemma, Classes, Start, End) | A word. Its classes are its tag, its form and its lists' |
  | n(Owner, Words, Of)           | A noun. Owner and Of are nouns, or `none`                |
  | np(Noun), pp(Word, Noun)      | A noun phrase, and one after a preposition               |
  | verbs(Words), link(Word)      | A verb with its helpers; a conjunction or a mark         |
*/

%!  phrases(+Tree, -Phrases, -Adverbs) is det.
%
%   Adverbs are those that stand apart from any verb.

phrases(start(Trees), Phrases, Adverbs) :-
    phrases_(Trees, Phrases, Adverbs).

phrases_([], [], []).
phrases_([verbs(Words)|Trees], Phrases, Adverbs) :-
    \+ any(Words, verb),
    \+ any(Words, auxiliary),
    !,
    append(Words, More, Adverbs),
    phrases_(Trees, Phrases, More).
phrases_([Tree|Trees], [Phrase|Phrases], Adverbs) :-
    tree_phrase(Tree, Phrase),
    phrases_(Trees, Phrases, Adverbs).

tree_phrase(np(Parts), np(Noun)) :-
    noun(Parts, Noun).
tree_phrase(pp([Word|Trees]), pp(Word, Noun)) :-
    (   Trees = [np(Parts)]
    ->  noun(Parts, Noun)
    ;   Noun = none
    ).
tree_phrase(verbs(Words), verbs(Words)).
tree_phrase(link([Word]), link(Word)).

noun([nominal(Parts)|More], n(Owner, Words, Of)) :-
    (   Parts = [owner([Nominal, _])|Own]
    ->  noun([Nominal], Owner)
    ;   Owner = none,
        Own = Parts
    ),
    (   append(Words, [Last], Own),             % "a truce effective from May"
        has(Last, adjective),
        any(Words, noun)
    ->  true
    ;   Words = Own
    ),
    (   More = [_Of, Next|Rest]
    ->  noun([Next|Rest], Of)
    ;   Of = none
    ).

has(w(_, Classes, _, _), Class) :-
    memberchk(Class, Classes).

lemma(w(Lemma, _, _, _), Lemma).

%!  any(+Words, ?Class) is semidet.

any(Words, Class) :-
    member(Word, Words),
    has(Word, Class),
    !.

but_adverbs([], []).
but_adverbs([Word|Words], Others) :-
    (   has(Word, adverb)
    ->  Others = More
    ;   Others = [Word|More]
    ),
    but_adverbs(Words, More).

%!  head(+Noun, -Word) is semidet.

head(n(Owner, Words, _), Head) :-
    (   last(Words, Last)
    ->  Head = Last
    ;   head(Owner, Head)
    ).

%!  heads(+Noun, ?Class) is semidet.
%
%   True when the head of Noun is in Class.

heads(Noun, Class) :-
    head(Noun, Head),
    has(Head, Class).

noun_words(none, []).
noun_words(n(Owner, Own, Of), Words) :-
    noun_words(Owner, Before),
    noun_words(Of, After),
    append([Before, Own, After], Words).

noun_in(np(Noun), Noun).
noun_in(pp(_, Noun), Noun) :-
    Noun \== none.

link(link(Word), Class) :-
    has(Word, Class).

%!  conjuncts(+Noun, +Phrases, -Nouns, -Rest) is det.
%
%   Nouns is the list that Noun begins: "A, B and C". Without its "and", a row of nouns is an
%   apposition, which names one party.

conjuncts(Noun, Phrases, [Noun|Nouns], Rest) :-
    (   phrase(listed(Listed), Phrases, After),
        (   apposition(Phrases, Noun, Listed)
        ->  Phrases = [_, _, Comma|_],
            link(Comma, comma),
            Listed = [_|Others]
        ;   Others = Listed
        )
    ->  Nouns = Others,
        Rest = After
    ;   Nouns = [],
        Rest = Phrases
    ).

listed([Noun|Nouns]) -->
    mark(comma),
    [np(Noun)],
    listed(Nouns).
listed([Noun|Nouns]) -->
    ( mark(comma) -> [] ; [] ),
    [link(Word), np(Noun)],
    { has(Word, conjunction), \+ lemma(Word, but) },
    ( \+ mark(comma), listed(Nouns) -> [] ; { Nouns = [] } ).

mark(Class) -->
    [link(Word)],
    { has(Word, Class) }.

apposition([Comma|_], First, [Second|_]) :-     % "Ana Ruiz, a lawyer and mother"
    link(Comma, comma),
    heads(First, name),
    Second = n(_, [Word|_], _),
    lemma(Word, Article),
    memberchk(Article, [a, an]).

start(np(Noun), Start) :-
    noun_words(Noun, [w(_, _, Start, _)|_]).
start(pp(w(_, _, Start, _), _), Start).
start(link(w(_, _, Start, _)), Start).
start(verbs([w(_, _, Start, _)|_]), Start).
