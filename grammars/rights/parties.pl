:- module(parties,
          [ objects/2,                  % +Phrases, -Nouns
            recipients/4,               % +Verb, +Phrases, +Later, -Nouns
            someone/1,                  % +Noun
            after/3,                    % +Prepositions, +Phrases, -Nouns
            party/2,                    % +Noun, -Party
            noun_name/3                 % +Text, +Noun, -Name
          ]).
:- use_module(phrases).
:- use_module(valence, [noun_cue/2]).

/** <module> Entity extraction: who an act is done to, and what to call them */

objects([np(Noun)|Phrases], Nouns) :-
    conjuncts(Noun, Phrases, Nouns, _).

%!  recipients(+Verb, +Phrases, +Later, -Nouns) is det.
%
%   Nouns receive the act of Verb. Phrases follow it, and then come the clauses Later.

recipients(Verb, All, Following, Nouns) :-
    (   append(Phrases, [Setting|_], All),
        setting(Setting)
    ->  Later = []
    ;   Phrases = All,
        Later = Following
    ),
    (   author(Phrases, Later, Nouns)
    ->  true
    ;   named_recipients(Verb, Phrases, Nouns)
    ->  true
    ;   \+ ( member(Phrase, Phrases), link(Phrase, comma) ),
        beyond(Later, Nouns)
    ->  true
    ;   other_recipients(Verb, Phrases, Later, Nouns)
    ->  true
    ;   beyond(Later, Nouns)
    ->  true
    ;   Nouns = []
    ).

author([np(Noun)], [Next|_], Nouns) :-                  % "rejected a plan drawn up by them"
    \+ party(Noun, _),
    \+ heads(Noun, kind(violence)),
    Next.link = describes(_, _),
    Next.voice == passive,
    Nouns = Next.subject,
    Nouns = [Agent|_],
    someone(Agent).

setting(pp(Word, _)) :-
    has(Word, setting).
setting(link(Word)) :-
    has(Word, subordinator),
    \+ lemma(Word, whether).

named_recipients(Verb, [np(n(Owner, Words, Of))|Phrases], [n(Owner, Words, Source)]) :-
    has(Verb, kind(rejection)),                         % "rejected a motion by them"
    heads(n(Owner, Words, Of), thing),
    (   Phrases = [pp(w(by, _, _, _), Source)|_]
    ->  true
    ;   Owner \== none,
        Source = Of
    ).
named_recipients(_, [np(Noun)|Phrases], Parties) :-    % "gave them food"
    conjuncts(Noun, Phrases, Nouns, [np(_)|_]),
    convlist(party, Nouns, Parties),
    Parties = [First|_],
    someone(First).
named_recipients(Verb, Phrases, Nouns) :-               % "sent troops to Mali"
    transfer(Verb),
    \+ ( Phrases = [np(Noun)|_], heads(Noun, negative), inner_party(Noun, Party), someone(Party) ),
    targets(Phrases, Nouns).
named_recipients(Verb, Phrases, Parties) :-
    objects(Phrases, Nouns),
    convlist(object_party(Verb), Nouns, Parties),
    Parties = [First|_],
    (   someone(First),
        \+ ( has(Verb, moving), after([from, to], Phrases, _) ),
        \+ ( has(Verb, giving), \+ has(Verb, ditransitive) )
    ;   direct(Verb),
        \+ transfer(Verb)
    ).
named_recipients(Verb, [np(Noun)|Phrases], [Noun]) :-   % "condemned the attack"
    remark(Verb),
    \+ ( has(Verb, prohibition), heads(Noun, negative) ),
    \+ heads(Noun, right),
    \+ ( heads(Noun, positive), targets(Phrases, _) ),
    \+ ( Phrases = [pp(w(Lemma, _, _, _), _)|_], memberchk(Lemma, [by, from, with, against]) ).
named_recipients(_, Phrases, Nouns) :-
    targets(Phrases, Nouns).
named_recipients(_, [np(Act), Phrase|Phrases], Nouns) :-    % "sanctions on exports"
    noun_cue(Act, _),
    Phrase = pp(w(Preposition, _, _, _), _),
    memberchk(Preposition, [on, against]),
    after([Preposition], [Phrase|Phrases], Nouns).
named_recipients(Verb, [np(_), pp(Word, Noun)|_], [Noun]) :-    % "accepted demands by them"
    \+ has(Verb, light),
    lemma(Word, by),
    someone(Noun).

targets(Phrases, Nouns) :-
    (   append(Before, [Against|More], Phrases),
        Against = pp(w(against, _, _, _), _),
        \+ memberchk(link(_), Before),
        after([against], [Against|More], Nouns)
    ;   append(_, [Phrase|More], Phrases),
        Phrase = pp(_, _),
        aimed(Prepositions),
        after(Prepositions, [Phrase], [Noun|_]),
        someone(Noun),
        after(Prepositions, [Phrase|More], Nouns)
    ),
    !.

aimed([ against, on, to, with, into, at, upon, for, from, of, toward, towards, between, among,
        'in relation to'
      ]).

%   Someone in the clauses that depend on the verb's own.

beyond([Next|Later], Nouns) :-
    (   Next.link = reported(Subject)                   % "demanded that they leave"
    ->  Nouns = Subject,
        Nouns \== []
    ;   memberchk(Next.link, [infinitive, gerund(_), describes(_, _), relative(_, _, _)]),
        (   Next.voice == active,                       % "used gas to disperse them"
            Next.link \= relative(_, _, _),
            objects(Next.rest, Objects),
            convlist(any_party, Objects, Nouns),
            Nouns = [First|_],
            someone(First)
        ;   targets(Next.rest, Nouns)
        ;   Next.link = relative(_, Nouns, _),          % "the rule that they register"
            Nouns = [First|_],
            \+ heads(First, pronoun)
        ;   beyond(Later, Nouns)
        )
    ).

other_recipients(_, Phrases, _, Nouns) :-
    aimed(Prepositions),
    after([in, across, throughout, along|Prepositions], Phrases, Nouns),
    Nouns = [First|_],
    someone(First).
other_recipients(_, _, [Next|_], Nouns) :-
    memberchk(Next.link, [infinitive, gerund(_), describes(_, _)]),
    after([in], Next.rest, Nouns),
    Nouns = [First|_],
    someone(First).
other_recipients(_, Phrases, _, Nouns) :-
    after([against, on, to, with, into, at, upon, for, from], Phrases, Nouns).
other_recipients(_, [np(n(_, Words, _))|_], _, [n(none, Names, none)]) :-   % "a Cuban visa"
    findall(Word, ( member(Word, Words), has(Word, name) ), Names),
    Names \== [].
other_recipients(Verb, Phrases, _, Parties) :-
    objects(Phrases, Nouns),
    convlist(object_party(Verb), Nouns, Parties),
    Parties \== [].
other_recipients(_, [np(n(Owner, Words, Of))|_], _, [Owner]) :-    % "ordered Ali's release"
    Owner \== none,
    noun_cue(n(Owner, Words, Of), _).
other_recipients(Verb, [np(Noun)|_], _, [Noun]) :-     % "restricted free speech"
    has(Verb, kind(_)),
    \+ has(Verb, giving),
    \+ ( heads(Noun, negative), has(Verb, prohibition) ).

transfer(Verb) :-
    member(Class, [giving, moving, light, taking]),
    has(Verb, Class),
    !.

remark(Verb) :-
    has(Verb, kind(Kind)),
    memberchk(Kind, [criticism, praise, rejection, protest, prosecution]).

%   Whatever the object of Verb is, it bears the act.

direct(Verb) :-
    (   remark(Verb)
    ->  true
    ;   has(Verb, kind(Kind)),
        memberchk(Kind, [violence, coercion, sanction, protection, aid, threat, concession])
    ).

object_party(Verb, Noun, Party) :-
    (   has(Verb, blaming),                             % "accused them of murder"
        Noun = n(Owner, Words, Of),
        Of \== none,
        \+ someone(Of),
        party(n(Owner, Words, none), Party),
        someone(Party)
    ->  true
    ;   party(Noun, Party)
    ->  true
    ;   \+ has(Verb, light),
        \+ has(Verb, giving),
        \+ ( remark(Verb), heads(Noun, negative), \+ heads(Noun, thing) ),
        Noun = n(Party, _, _),
        Party \== none,
        \+ heads(Party, period),
        \+ heads(Party, weekday)
    ->  true
    ;   (   \+ remark(Verb)
        ;   has(Verb, prohibition)
        ;   heads(Noun, right)
        ;   heads(Noun, thing)
        ),
        inner_party(Noun, Party)
    ).

%!  someone(+Noun) is semidet.
%
%   True when Noun is known to be a person, a body or a place.

someone(Noun) :-
    head(Noun, Head),
    member(Class, [name, party, pronoun]),
    has(Head, Class),
    !,
    \+ has(Head, month),
    \+ has(Head, weekday).

inner_party(n(_, _, Of), Party) :-                      % "the arrest of the leaders"
    Of \== none,
    any_party(Of, Party).

any_party(Noun, Party) :-
    (   party(Noun, Party)
    ->  true
    ;   inner_party(Noun, Party)
    ).

%!  after(+Prepositions, +Phrases, -Nouns) is semidet.
%
%   Nouns are the first parties to follow one of Prepositions, within the clause.

after(Prepositions, [Phrase|Phrases], Parties) :-
    (   Phrase = pp(Word, Noun),
        Noun \== none,
        lemma(Word, Preposition),
        memberchk(Preposition, Prepositions),
        conjuncts(Noun, Phrases, Nouns, _),
        convlist(any_party, Nouns, Parties),
        Parties \== []
    ->  true
    ;   \+ link(Phrase, stop),
        after(Prepositions, Phrases, Parties)
    ).

%!  party(+Noun, -Party) is semidet.
%
%   True when Noun names someone, and not an act or a thing. Party is Noun without its measure:
%   "dozens of", "a group of".

party(Noun, Party) :-
    head(Noun, Head),
    (   Noun = n(_, _, Of),
        Of \== none,
        once(( member(Class, [number, determiner, measure, pronoun]), has(Head, Class) ))
    ->  party(Of, Party)
    ;   (   has(Head, party)
        ;   Noun = n(_, [w(the, _, _, _), Head], _),    % "the displaced"
            has(Head, adjective)
        )
    ->  Party = Noun
    ;   \+ noun_cue(Noun, _),
        \+ ( member(Class, [thing, hearsay, instrument, period, adjective, amount]),
             has(Head, Class)
           ),
        \+ lemma(Head, there),
        \+ ( has(Head, determiner), \+ memberchk(Head, [w(her, _, _, _), w(those, _, _, _)]) ),
        Party = Noun
    ).

%!  noun_name(+Text, +Noun, -Name) is det.
%
%   Name is the words of Noun in Text, in lower case, without articles and counts.

noun_name(Text, Noun0, Name) :-
    (   party(Noun0, Noun)
    ->  true
    ;   Noun = Noun0
    ),
    noun_words(Noun, Words0),
    bare(Words0, [First|Words]),
    last([First|Words], w(_, _, _, End)),
    First = w(_, _, Start, _),
    Length is End - Start,
    sub_atom(Text, Start, Length, _, Written),
    downcase_atom(Written, Name).

bare([Word, Next|Words0], Words) :-
    (   has(Word, number)
    ;   has(Word, determiner),
        \+ ( lemma(Word, Lemma), memberchk(Lemma, [his, her, its, their, our, my, your]) )
    ),
    !,
    bare([Next|Words0], Words).
bare(Words, Words).
