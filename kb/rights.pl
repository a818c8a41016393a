% Who did what to whom, over the facts of `nesy parse`.
%
% Every answer is a reading of a text, not a finding of fact.
%
% event(Id, Relation, Actor, Recipient)
%     Relation is support, suppress or neutral. A party is a lower-case atom of the text's words,
%     without article or count, or is `unknown`. A sentence's main event comes first. "A and B beat
%     C" gives an event for each actor, but a list of more than eight stays one party. Where an act
%     without force is aimed at no party, its place or its subject matter is the recipient.
%     Identifiers differ between documents, so the output of several runs can be loaded together.
% source(Id, File, Start, End)
%     The sentence, in characters from 0. A line end counts as one character, and a BOM as none.
% stance(Id, Stance)
%     asserted; alleged ("reportedly", "witnesses said"); denied; or hypothetical (planned, urged,
%     risked, conditional, asked about, or laid down by law).
% act(Id, Word, Kind)              The act's word, and its kind: violence, coercion, aid, ...
% valence(Id, Positive, Negative)  The two counts that give the relation.
% cue(Id, Word)                    The verb, and each word that counted.
% negation(Id, Word)               "not", "no", "failed to".
% judgment(Id, Of, Word)           Of presence ("continued"), quantity, giving or taking.
% aspect(Id, Specific, General)    The right at stake, such as torture and physical_integrity.
% date(Id, Year, Month)            Where the clause gives a year. An unknown month is 0.
% time(Id, Text)                   The date as written.
% place(Id, Name)                  The place that the clause names.
% count(Id, N)                     The number of recipients.
% reporter(Id, Name)               Who is said to have reported the event.
% page(Id, N), row(Id, Line)       The page of a PDF, or the row of a table.
% mention(Id, Role, Start, End)    The actor, act or recipient in the sentence, put on one line.
% inanimate(Id, Role)              The actor or recipient is a law, a place or a thing.
% owner(Id, Name)                  Whose thing the recipient is.
% no_abuse(Id, Reason)             No rights are harmed: enforcement, a mere charge, or routine.
% unread(File, Start, End, Reason) Text that gave no event.

:- dynamic event/4, source/4, stance/2, act/3, valence/3, cue/2, aspect/3, judgment/3, negation/2,
           date/3, time/2, place/2, count/2, reporter/2, mention/4, inanimate/2, owner/2,
           no_abuse/2, page/2, row/2, unread/4.

% severe/1, learned from the training split of PLV: python benchmarks/plv.py --save kb/severity.pl
% Read it with the stance, for a killing that is denied is still severe.
:- include(severity).

%!  support(?Supporter, ?Beneficiary) is nondet.
%!  suppress(?Actor, ?Recipient) is nondet.
%
%   The text asserts or alleges such an act. Support that is withheld or fails is suppression.

support(Actor, Recipient) :-
    distinct(Actor-Recipient, reported(_, support, Actor, Recipient)).

suppress(Actor, Recipient) :-
    distinct(Actor-Recipient, reported(_, suppress, Actor, Recipient)).

reported(Event, Relation, Actor, Recipient) :-
    event(Event, Relation, Actor, Recipient),
    happened(Event).

happened(Event) :-
    stance(Event, Stance),
    memberchk(Stance, [asserted, alleged]).

%!  perpetrator(?Who) is nondet.
%!  victim(?Who) is nondet.
%!  supporter(?Who) is nondet.
%!  beneficiary(?Who) is nondet.

perpetrator(Who) :- named(Who, harm(_, Who, _)).
victim(Who)      :- named(Who, harm(_, _, Who)).
supporter(Who)   :- named(Who, reported(_, support, Who, _)).
beneficiary(Who) :- named(Who, reported(_, support, _, Who)).

named(Who, Goal) :-
    distinct(Who, Goal),
    Who \== unknown.

%!  harm(?Event, ?Perpetrator, ?Victim) is nondet.
%
%   Suppression that harms somebody's rights: to accuse the army, or to jail a killer, makes nobody
%   a perpetrator. A law, a place or a thing is no party, but harm to a thing is harm to its owner.

harm(Event, Perpetrator, Victim) :-
    reported(Event, suppress, Actor, Recipient),
    \+ ( kind(Event, Kind), memberchk(Kind, [criticism, demand, protest, rejection]) ),
    \+ no_abuse(Event, _),
    party(Event, actor, Actor, Perpetrator),
    party(Event, recipient, Recipient, Victim).

party(Event, Role, Name, Party) :-
    (   \+ inanimate(Event, Role)
    ->  Party = Name
    ;   Role == recipient,
        owner(Event, _)
    ->  owner(Event, Party)
    ;   Party = unknown
    ).

%!  standing(?Actor, ?Recipient, ?Relation) is nondet.
%
%   Relation is that of the last act of Actor toward Recipient: a later act overrides an earlier
%   one. This is a view of its own, so later aid erases no abuse from the predicates above.
%   Acts go by date if all have one, and otherwise by file name and place in the text.

standing(Actor, Recipient, Relation) :-
    distinct(Actor-Recipient, sided(_, _, Actor, Recipient)),
    Actor \== unknown,
    Recipient \== unknown,
    findall(Event, sided(Event, _, Actor, Recipient), Events),
    (   maplist(moment(dated), Events, Moments)
    ->  true
    ;   maplist(moment(written), Events, Moments)
    ),
    pairs_keys_values(Pairs, Moments, Events),
    keysort(Pairs, Sorted),
    last(Sorted, _-Last),
    event(Last, Relation, _, _).

sided(Event, Relation, Actor, Recipient) :-
    reported(Event, Relation, Actor, Recipient),
    Relation \== neutral.

moment(written, Event, File-Start) :-
    source(Event, File, Start, _).
moment(dated, Event, Year-Month-Place) :-
    date(Event, Year, Month),
    moment(written, Event, Place).

%!  incident(?Actor, ?Act, ?Recipient, ?Relation, ?Stance, ?Severity, ?File, ?Start) is nondet.
%
%   One row an event, for a table.

incident(Actor, Act, Recipient, Relation, Stance, Severity, File, Start) :-
    event(Event, Relation, Actor, Recipient),
    act(Event, Act, _),
    stance(Event, Stance),
    severity(Event, Severity),
    source(Event, File, Start, _).

%!  severity(?Event, ?Severity) is nondet.

severity(Event, Severity) :-
    event(Event, _, _, _),
    (   severe(Event)
    ->  Severity = severe
    ;   Severity = non_severe
    ).

%!  main_event(?File, ?Event) is nondet.
%
%   Event is the one that the text File tells first and foremost.

main_event(File, Event) :-
    distinct(File, source(First, File, _, _)),
    Event = First.

%!  because(+Goal, -Clause) is nondet.
%
%   Clause is a rule that proves Goal, with its variables bound: because(severe(Event), Clause).

because(Goal, (Goal :- Body)) :-
    clause(Goal, Body),
    distinct(Goal, Body).

% ---- The language of learned clauses: severe/1, or any other class of events

relation(Event, Relation) :-
    event(Event, Relation, _, _).

kind(Event, Kind) :-
    act(Event, _, Kind).

general_aspect(Event, General) :-
    aspect(Event, _, General).

actor(Event, Actor) :-
    event(Event, _, Actor, _).

recipient(Event, Recipient) :-
    event(Event, _, _, Recipient).

%   Another event of the same sentence.

beside(Event, Other) :-
    source(Event, File, Start, _),
    source(Other, File, Start, _),
    Other \== Event.

:- modeh(1, severe(+event)).
:- modeb(1, relation(+event, #relation)).
:- modeb(1, kind(+event, #kind)).
:- modeb(1, stance(+event, #stance)).
:- modeb(1, happened(+event)).
:- modeb(*, cue(+event, #word)).
:- modeb(*, general_aspect(+event, #aspect)).
:- modeb(1, actor(+event, -party)).
:- modeb(1, recipient(+event, -party)).
:- modeb(*, beside(+event, -event)).
