% Questions about stories, over the facts of `nesy parse --grammar stories`.
%
% This file knows order in time, pronouns and converse relations. It has no rule that answers a
% question: answer/2 is learned from questions whose replies are given/2.

:- dynamic verb/2, role/3, marked/2, asks/2, source/4, given/2, answer/2.

%!  reply(+Question, -Words) is det.
%
%   Words are all the answers to Question. Where no rule applies, they are the commonest reply to
%   the given questions to which no rule applies.

reply(Question, Words) :-
    (   setof(Word, answer(Question, Word), Found)
    ->  Words = Found
    ;   usual_reply(Words)
    ).

:- table usual_reply/1.

usual_reply(Words) :-
    findall(Reply, ( given(Question, Reply), \+ answer(Question, _) ), Replies),
    (   aggregate_all(max(Count, Reply), aggregate(count, member(Reply, Replies), Count), Most)
    ->  Most = max(_, Words)
    ;   Words = []
    ).

pos(answer(Question, Word)) :-
    given(Question, Words),
    member(Word, Words).

% ---- Roles, with a pronoun standing for the subjects of the statement before

subject(Sentence, Word) :-
    role(Sentence, subject, Written),
    (   memberchk(Written, [he, she, it, they])
    ->  said_before(Sentence, [Previous|_]),
        subject(Previous, Word)
    ;   Word = Written
    ).

object(Sentence, Word)    :- role(Sentence, object, Word).
recipient(Sentence, Word) :- role(Sentence, recipient, Word).
place(Sentence, Word)     :- role(Sentence, place, Word).
quality(Sentence, Word)   :- role(Sentence, quality, Word).

mentions(Sentence, Word) :-
    (   subject(Sentence, Word)
    ;   role(Sentence, Role, Word),
        Role \== subject
    ),
    !.

% ---- Order in time

%   The statements that the story makes before Sentence, the last first.

said_before(Sentence, Statements) :-
    source(Sentence, Story, Position, _),
    findall(Start-Statement,
            ( source(Statement, Story, Start, _), Start < Position, \+ asks(Statement, _) ),
            Pairs),
    last_first(Pairs, Statements).

%   The same by when they happened, where the story says so.

:- table history/2.

history(Question, Statements) :-
    said_before(Question, Said),
    reverse(Said, InOrder),
    map_list_to_pairs(hour, InOrder, Pairs),
    last_first(Pairs, Statements).

last_first(Pairs, Values) :-
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Rising),
    reverse(Rising, Values).

hour(Statement, Hour) :-
    (   role(Statement, time, Time)
    ->  nth1(Hour, [yesterday, 'this morning', 'this afternoon', 'this evening', tonight], Time)
    ;   Hour = 0
    ).

%!  latest(+Question, +Word, +Role, -Statement) is semidet.
%!  previous(+Question, +Later, +Word, +Role, -Statement) is semidet.
%
%   Statement is the last one before Question, or before Later, that mentions Word and has a Role.

latest(Question, Word, Role, Statement) :-
    history(Question, Statements),
    first_about(Statements, Word, Role, Statement).

previous(Question, Later, Word, Role, Statement) :-
    history(Question, Statements),
    once(append(_, [Later|Earlier], Statements)),
    first_about(Earlier, Word, Role, Statement).

first_about(Statements, Word, Role, Statement) :-
    member(First, Statements),
    mentions(First, Word),
    role(First, Role, _),
    !,
    Statement = First.

% ---- Relations, each also read as its converse

told(Question, Subject, Relation, Object) :-
    history(Question, Statements),
    member(Statement, Statements),
    verb(Statement, Verb),
    (   Relation = Verb,
        object(Statement, Object),
        subject(Statement, Subject)
    ;   ( converse(Verb, Relation) ; converse(Relation, Verb) ),
        object(Statement, Subject),
        subject(Statement, Object)
    ).

converse(north, south).
converse(east, west).
converse(above, below).
converse(left, right).
converse(bigger, smaller).
converse(bigger, fit).

word(Word, Word).

% ---- The language of the answering rules

:- modeh(*, answer(+question, -word)).
:- modeb(1, word(+word, #word)).
:- modeb(1, asks(+question, #what)).
:- modeb(1, verb(+question, -verb)).
:- modeb(1, subject(+question, -word)).
:- modeb(1, object(+question, -word)).
:- modeb(1, recipient(+question, -word)).
:- modeb(1, place(+question, -word)).
:- modeb(1, verb(+statement, #verb)).
:- modeb(1, marked(+statement, #mark)).
:- modeb(*, subject(+statement, -word)).
:- modeb(1, object(+statement, -word)).
:- modeb(1, recipient(+statement, -word)).
:- modeb(*, place(+statement, -word)).
:- modeb(1, quality(+statement, -word)).
:- modeb(1, latest(+question, +word, place, -statement)).
:- modeb(1, latest(+question, +word, object, -statement)).
:- modeb(1, latest(+question, +word, recipient, -statement)).
:- modeb(1, latest(+question, +word, quality, -statement)).
:- modeb(1, previous(+question, +statement, +word, place, -statement)).
:- modeb(*, told(+question, +word, +verb, -word)).
:- modeb(*, told(+question, -word, +verb, +word)).
:- modeb(*, told(+question, +word, member, -word)).
:- modeb(*, told(+question, -word, member, +word)).
