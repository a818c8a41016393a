:- module(facts,
          [ statements/3                % +Tree, +Text, -Statements
          ]).
:- use_module(phrases).
:- use_module(clauses, [clauses/3]).
:- use_module(events, [events/2]).
:- use_module(parties, [noun_name/3]).

/** <module> The facts of a sentence, in the ontology of the Relational Tsetlin Machine paper */

%!  statements(+Tree, +Text, -Statements) is det.
%
%   Statements has a list of facts for each event of the sentence Text, the main event first.
%   nesy puts the event's identifier in front of each fact's arguments.

statements(Tree, Text, Statements) :-
    phrases(Tree, Phrases, Adverbs),
    clauses(Phrases, Adverbs, Clauses),
    events(Clauses, Found),
    maplist(asked(Text), Found, Events),
    findall([event(Relation, Actor, Recipient)|Facts],
            ( member(Event, Events),
              Event.judgment = judgment(Relation, _, _, _),
              findall(Fact, fact(Event, Fact), Repeated),
              list_to_set(Repeated, Facts),
              named(Event.actors, Text, Actor),
              named(Event.recipients, Text, Recipient)
            ),
            All),
    list_to_set(All, Statements).

asked(Text, Found, Event) :-
    (   sub_atom(Text, _, 1, 0, ?)
    ->  Event = Found.put(stance, hypothetical)
    ;   Event = Found
    ).

%   A long list stays one party, or a sentence could yield its length squared in events.

named([], _, unknown).
named([First|Nouns], Text, Name) :-
    maplist(noun_name(Text), [First|Nouns], Names),
    (   length(Names, Count),
        Count > 8
    ->  atomic_list_concat(Names, ', ', Name)
    ;   member(Name, Names)
    ).

fact(Event, stance(Stance)) :-
    Stance = Event.stance.
fact(Event, act(Act, Kind)) :-
    (   Event.judgment = judgment(_, _, _, [Word-Kind|_])
    ->  true
    ;   Word = Event.verb,
        Kind = other
    ),
    lemma(Word, Act).
fact(Event, valence(Positive, Negative)) :-
    Event.judgment = judgment(_, Positive, Negative, _).
fact(Event, cue(Lemma)) :-
    (   Word = Event.verb
    ;   member(Word, Event.cues)
    ),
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
    member(Word, Event.words),
    lemma(Word, Lemma),
    judges(Class, Lemma, Fact),
    has(Word, Class).
fact(Event, date(Year, Month)) :-
    once(( member(Word, Event.times), has(Word, year) )),
    lemma(Word, Digits),
    atom_number(Digits, Year),
    (   member(w(Name, Classes, _, _), Event.times),
        memberchk(month, Classes),
        sub_atom(Name, 0, 3, _, Short),
        nth1(Month, [jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec], Short)
    ->  true
    ;   Month = 0
    ).

judges(negation, Word, negation(Word)).
judges(failure, Word, negation(Word)).
judges(presence, Word, judgment(presence, Word)).
judges(be, Word, judgment(presence, Word)).
judges(quantity, Word, judgment(quantity, Word)).
judges(giving, Word, judgment(giving, Word)).
judges(doing, Word, judgment(giving, Word)).
judges(taking, Word, judgment(taking, Word)).
