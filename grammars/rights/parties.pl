:- module(parties,
          [ objects/2,                  % +Phrases, -Nouns
            recipients/3,               % +Verb, +Phrases, -Nouns
            after/3,                    % +Prepositions, +Phrases, -Nouns
            party/2,                    % +Noun, -Party
            noun_name/3                 % +Text, +Noun, -Name
          ]).
:- use_module(phrases).
:- use_module(valence, [noun_cue/2, verbal/1]).

/** <module> Entity extraction: who an act is done to, and what to call them */

objects([np(Noun)|Phrases], Nouns) :-
    conjuncts(Noun, Phrases, Nouns, _).

%!  recipients(+Verb, +Phrases, -Nouns) is semidet.
%
%   Nouns receive the act of Verb, which Phrases follow.

recipients(Verb, Phrases, Nouns) :-
    once(candidates(Verb, Phrases, Nouns)).

candidates(_, [np(Noun), np(_)|_], [Party]) :-          % "gave them food"
    party(Noun, Party).
candidates(Verb, Phrases, Nouns) :-                     % "sent troops to Mali"
    once(( has(Verb, giving) ; has(Verb, moving) ; has(Verb, light) ; has(Verb, kind(consultation)) )),
    \+ ( has(Verb, kind(consultation)), \+ lemma(Verb, discuss), objects(Phrases, [Noun|_]), party(Noun, _) ),
    \+ ( Phrases = [np(Noun)|_], noun_cue(Noun, _), inner_party(Noun, _), \+ heads(Noun, positive) ),
    (   has(Verb, taking)
    ->  after([against, on, to, from, with, for], Phrases, Nouns)
    ;   after([against, to, with, into, on, for], Phrases, Nouns)
    ).
candidates(Verb, Phrases, Parties) :-
    objects(Phrases, Nouns),
    convlist(object_party(Verb), Nouns, Parties),
    Parties \== [].
candidates(Verb, [np(Noun)|Phrases], Nouns) :-          % "rejected a request from them"
    remark(Verb),
    \+ ( has(Verb, prohibition), heads(Noun, negative) ),
    (   Phrases = [pp(Word, _)|_],
        lemma(Word, Preposition),
        memberchk(Preposition, [by, from, against, with])
    ->  after([Preposition], Phrases, Nouns)
    ;   Nouns = [Noun]
    ).
candidates(_, Phrases, Nouns) :-
    after([against, on, to, with, into, at, upon, for, from, of, toward, towards, between], Phrases, Nouns).
candidates(_, [np(n(_, Words, _))|_], [n(none, Names, none)]) :-    % "gave Canada permission"
    findall(Word, ( member(Word, Words), has(Word, name) ), Names),
    Names \== [].

remark(Verb) :-
    has(Verb, kind(Kind)),
    memberchk(Kind, [criticism, praise, rejection, protest, prosecution]).

object_party(Verb, Noun, Party) :-
    (   has(Verb, blaming),                             % "accused them of murder"
        Noun = n(Owner, Words, Of),
        Of \== none,
        \+ party(Of, _),
        party(n(Owner, Words, none), Party)
    ->  true
    ;   party(Noun, Party)
    ->  true
    ;   \+ has(Verb, light),
        Noun = n(Party, _, _),
        Party \== none
    ->  true
    ;   \+ ( remark(Verb), \+ has(Verb, prohibition), heads(Noun, negative) ),
        inner_party(Noun, Party)
    ).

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
    ;   has(Head, person)
    ->  Party = Noun
    ;   \+ noun_cue(Noun, _),
        \+ ( member(Class, [thing, hearsay, instrument, period, adjective]), has(Head, Class) ),
        \+ lemma(Head, there),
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
    downcase_atom(Written, Lower),
    normalize_space(atom(Name), Lower).

bare([Word, Next|Words0], Words) :-
    (   has(Word, number)
    ;   has(Word, determiner),
        \+ ( lemma(Word, Lemma), memberchk(Lemma, [his, her, its, their, our, my, your]) )
    ),
    !,
    bare([Next|Words0], Words).
bare(Words, Words).
