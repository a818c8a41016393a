:- module(facts,
          [ statements/3                % +Tree, +Text, -Statements
          ]).
:- use_module(tree).
:- use_module(abuses).
:- use_module(circumstances).
:- use_module(events).
:- use_module(mentions).
:- use_module(nouns).
:- use_module(parties).
:- use_module(stance).
:- use_module(valence).
:- use_module(verbs).

/** <module> The facts of a sentence, in the ontology of the Relational Tsetlin Machine paper */

%!  statements(+Tree, +Text, -Statements) is det.
%
%   Statements has a list of facts for each event of the sentence Text, the main event first.
%   nesy puts the event's identifier in front of each fact's arguments. Where a sentence takes a
%   few hundred times the usual work, Statements is the reason for leaving it unread.

statements(Tree, Text, Statements) :-
    call_with_inference_limit(
        findall(Statement, ( use_tree(Tree, Text), statement(Statement) ), All), 2_000_000, Result),
    (   Result == inference_limit_exceeded
    ->  Statements = 'too many clauses or parties'
    ;   list_to_set(All, Statements)
    ).

statement([event(Relation, Actor, Recipient)|Facts]) :-
    events(Events),
    member(Event, Events),
    Event.judgment = judgment(Relation, _, _, _),
    findall(Fact, fact(Event, Fact), Repeated),
    list_to_set(Repeated, Shared),
    role(Event, actor, Event.actors, Actor, OfActor),
    role(Event, recipient, Event.recipients, Recipient, OfRecipient),
    append([Shared, OfActor, OfRecipient], Facts).

%   A long list stays one party, or a sentence could yield its length squared in events.

role(_, _, [], unknown, []).
role(Event, Role, [First|More], Name, Facts) :-
    (   length([First|More], Count),
        Count > 8
    ->  findall(Each, ( member(Noun, [First|More]), mention(Noun, Each, _, _) ), Names),
        atomic_list_concat(Names, ', ', Name),
        Noun = First
    ;   member(Noun, [First|More]),
        mention(Noun, Name, _, _)
    ),
    findall(Fact, party_fact(Event, Role, Noun, Fact), Facts).

party_fact(_, Role, Noun, mention(Role, Start, End)) :-
    mention(Noun, _, Start, End).
party_fact(Event, Role, Noun, Fact) :-
    \+ animate(Event, Role, Noun),
    (   Fact = inanimate(Role)
    ;   Role == recipient,
        owners(Noun, Owners),
        member(Owner, Owners),
        \+ memberchk(Owner, Event.actors),
        mention(Owner, Name, _, _),
        Fact = owner(Name)
    ).
party_fact(_, recipient, Noun, count(Count)) :-
    count(Noun, Count).

fact(Event, stance(Stance)) :-
    Stance = Event.stance.
fact(Event, Fact) :-
    (   Event.judgment = judgment(_, _, _, [Word-Kind|_])
    ->  true
    ;   Word = Event.head,
        Kind = other
    ),
    (   lemma(Word, Act),
        Fact = act(Act, Kind)
    ;   span(Word, Word, Start, End),
        Fact = mention(act, Start, End)
    ).
fact(Event, valence(Positive, Negative)) :-
    Event.judgment = judgment(_, Positive, Negative, _).
fact(Event, cue(Lemma)) :-
    member(Word, [Event.head|Event.cues]),
    lemma(Word, Lemma).
fact(Event, aspect(Specific, General)) :-
    member(Word, Event.cues),
    (   has(Word, aspect(General))
    ->  true
    ;   has(Word, right),
        General = rights
    ),
    lemma(Word, Specific).
fact(Event, Fact) :-
    judging(Event, Word),
    judges(Class, Lemma, Fact),
    has(Word, Class),
    lemma(Word, Lemma).
fact(Event, no_abuse(Reason)) :-
    no_abuse(Event, Reason).
fact(Event, reporter(Name)) :-
    member(Noun, Event.reporters),
    mention(Noun, Name, _, _).
fact(Event, date(Year, Month)) :-
    date(Event.head, Year, Month, _),
    Year > 0.
fact(Event, time(Text)) :-
    date(Event.head, _, _, Text).
fact(Event, place(Name)) :-
    location(Event.head, Noun),
    mention(Noun, Name, _, _).

judging(Event, Word) :-
    (   member(Word, Event.cues)
    ;   member(Noun, Event.nouns),
        dep_in(Noun, [amod, det], Word)
    ;   (   has(Event.head, verb)
        ->  Verb = Event.head
        ;   up(Event.head, _, Verb),
            has_any(Verb, [be, presence])
        ),
        chain(Verb, Chain),
        (   member(Word, Chain)
        ;   dep(Verb, acomp, Word)
        )
    ).

judges(negation, Word, negation(Word)).
judges(failure, Word, negation(Word)).
judges(presence, Word, judgment(presence, Word)).
judges(be, Word, judgment(presence, Word)).
judges(quantity, Word, judgment(quantity, Word)).
judges(giving, Word, judgment(giving, Word)).
judges(doing, Word, judgment(giving, Word)).
judges(taking, Word, judgment(taking, Word)).
