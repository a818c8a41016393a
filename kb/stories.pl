% Questions about stories, over the facts of `nesy parse --grammar stories`.
%
% This file knows order in time, pronouns, converse relations, who has what, how to count and how
% to find a way. It has no rule that answers a question: answer/2 is learned from questions
% whose replies are given/2. Each sentence has verb/2, role/3 and marked/2, and a question asks/2.

:- dynamic verb/2, role/3, marked/2, asks/2, source/4, given/2, answer/2.

%!  reply(+Question, -Words) is det.
%
%   Words are the answers to Question. If no given reply is a list, the answer with the most
%   proofs is taken, and among those the one mentioned last. Where no rule applies, Words are the
%   commonest reply to the given questions to which no rule applies.

reply(Question, Words) :-
    findall(Word, answer(Question, Word), Found),
    (   Found == []
    ->  usual_reply(Words)
    ;   given(_, [_, _|_])
    ->  sort(Found, Words)
    ;   findall(Proofs-Moments-Word,
                ( aggregate(count, member(Word, Found), Proofs),
                  history(Question, Word, Moments)
                ),
                Ranked),
        max_member(_-_-Best, Ranked),
        Words = [Best]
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
    ->  aggregate_all(max(At, Other), said_before(Sentence, Other, At), max(_, Previous)),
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
    ).

% ---- Order in time

%   The story makes Statement before Sentence, at Position in its text.

said_before(Sentence, Statement, Position) :-
    source(Sentence, Story, Start, _),
    source(Statement, Story, Position, _),
    Position < Start,
    \+ asks(Statement, _).

%   Moments sort by the time of day, where the story tells it, and then by the order of telling.

moment(Statement, Hour-Position) :-
    source(Statement, _, Position, _),
    (   role(Statement, time, Time)
    ->  Times = [yesterday, 'this morning', 'this afternoon', 'this evening', tonight],
        once(nth1(Hour, Times, Time))
    ;   Hour = 0
    ).

%   Pairs has Moment-Statement for what was said of Word before Question, the last first.

:- table history/3.

history(Question, Word, Pairs) :-
    findall(Moment-Statement,
            ( said_before(Question, Statement, _),
              once(mentions(Statement, Word)),
              moment(Statement, Moment)
            ),
            Found),
    sort(1, @>=, Found, Pairs).

%!  latest(+Question, +Word, +Role, -Statement) is semidet.
%!  previous(+Question, +Later, +Word, +Role, -Statement) is semidet.
%
%   Statement is the last one before Question, or before Later, that mentions Word and has a Role.

latest(Question, Word, Role, Statement) :-
    last_before(now-0, Question, Word, Role, Statement).

previous(Question, Later, Word, Role, Statement) :-
    moment(Later, Moment),
    last_before(Moment, Question, Word, Role, Statement).

last_before(Limit, Question, Word, Role, Statement) :-
    history(Question, Word, Pairs),
    member(Moment-Last, Pairs),
    Moment @< Limit,
    role(Last, Role, _),
    !,
    Statement = Last.

% ---- Relations, each also read as its converse

told(Question, Subject, Relation, Object) :-
    said_before(Question, Statement, _),
    verb(Statement, Verb),
    (   Relation = Verb,
        object(Statement, Object),
        subject(Statement, Subject)
    ;   ( converse(Verb, Relation) ; converse(Relation, Verb) ),
        object(Statement, Subject),
        subject(Statement, Object)
    ).

%   A thing stays with whoever last took it or was given it.

told(Question, Holder, Relation, Thing) :-
    verb(Question, carry),
    Relation = carry,
    distinct(Thing, ( said_before(Question, Earlier, _), object(Earlier, Thing) )),
    latest(Question, Thing, object, Last),
    (   verb(Last, take)
    ->  subject(Last, Holder)
    ;   recipient(Last, Holder)
    ).

converse(north, south).
converse(east, west).
converse(above, below).
converse(left, right).
converse(bigger, smaller).
converse(bigger, fit).

% ---- Numbers and ways, for the questions that ask for one

%   Subject has Relation to as many things as Numeral says.

count(Question, Subject, Relation, Numeral) :-
    asks(Question, how_many),
    aggregate_all(count, distinct(Thing, told(Question, Subject, Relation, Thing)), Count),
    nth0(Count, [none, one, two, three, four, five, six, seven, eight, nine, ten], Numeral).

%   Headings, such as [north, east], lead from From to To and pass no place twice.

route(Question, From, To, Headings) :-
    asks(Question, how),
    roads(Question, Roads),
    route(Roads, From, To, [From], Headings).

route(Roads, From, To, Passed, [Heading|Headings]) :-
    member(road(From, Heading, Next), Roads),
    \+ memberchk(Next, Passed),
    (   Next = To,
        Headings = []
    ;   route(Roads, Next, To, [Next|Passed], Headings)
    ).

:- table roads/2.

roads(Question, Roads) :-
    findall(road(From, Heading, To), told(Question, To, Heading, From), Roads).

%   The headings north and east are spelled 'n,e'.

spelled(Headings, Word) :-
    findall(Initial, ( member(Heading, Headings), sub_atom(Heading, 0, 1, _, Initial) ), Initials),
    atomic_list_concat(Initials, ',', Word).

% ---- The language of the answering rules

:- modeh(*, answer(+question, #word)).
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
:- modeb(1, quality(+statement, #word)).
:- modeb(1, latest(+question, +word, place, -statement)).
:- modeb(1, latest(+question, +word, object, -statement)).
:- modeb(1, latest(+question, +word, recipient, -statement)).
:- modeb(1, latest(+question, +word, quality, -statement)).
:- modeb(1, previous(+question, +statement, +word, place, -statement)).
:- modeb(*, told(+question, +word, +verb, -word)).
:- modeb(*, told(+question, -word, +verb, +word)).
:- modeb(*, told(+question, +word, member, -word)).
:- modeb(*, told(+question, -word, member, +word)).
:- modeb(1, count(+question, +word, +verb, -word)).
:- modeb(*, route(+question, +word, +word, -headings)).
:- modeb(1, spelled(+headings, -word)).
