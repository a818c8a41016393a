:- module(acts,
          [ is_cue/1,                   % +Word
            harm/1,                     % +Word
            harmful/1,                  % +Path
            verbal/1,                   % +Word
            noun_cue/2,                 % +Noun, -Word
            named_act/2,                % +Verb, -Path
            object_act/2                % +Verb, -Path
          ]).
:- use_module(tree).
:- use_module(clauses).
:- use_module(complements).
:- use_module(nouns).
:- use_module(parties).

/** <module> The words that name an act, and the nouns that name it for a verb */

%   An act of speech about its object, which then adds no valence.

verbal(Word) :-
    has(Word, kind(Kind)),
    memberchk(Kind, [criticism, demand, prosecution, protest, threat, consultation]).

%!  harm(+Word) is semidet.

harm(Noun) :-
    (   has(Noun, noun)
    ->  noun_cue(Noun, Word)
    ;   Word = Noun
    ),
    has_any(Word, [kind(violence), kind(coercion), kind(threat), kind(deprivation)]),
    \+ has(Word, party).

harmful(Path) :-
    last(Path, Noun),
    noun_cue(Noun, Cue),
    harm(Cue).

is_cue(Word) :-
    (   has_any(Word, [positive, negative, negation, failure, taking, trying, kind(_)])
    ->  true
    ;   has(Word, lacking),
        up(Word, amod, _)
    ).

%   Path has the nouns that lead to an act, in "ordered the release of" or "lifted the ban".

named_act(Verb, Path) :-
    (   has_any(Verb, [be, staying]),               % "were victims of"
        dep_in(Verb, [attr, acomp], Word),
        has(Word, undergoing)
    ->  oblique_act(Word, [of, to], Path)
    ;   has_any(Verb, [light, giving, taking, undergoing])
    ->  (   \+ \+ object_act(Verb, _)
        ->  object_act(Verb, Path)
        ;   carried_by(Verb, Prepositions),
            oblique_act(Verb, Prepositions, Path),
            \+ ( harmful(Path), dep(Verb, dobj, Topic), has(Topic, topic) )
        ),
        last(Path, Noun),
        \+ ( Path = [_], harm(Noun), \+ has(Noun, loose),
             \+ has_any(Verb, [inflicting, staying, undergoing, giving, taking, kind(_)]) )
    ;   lemma(Verb, find)                           % "found him guilty of theft"
    ->  once(( near(Verb, 10, Word), lemma(Word, 'guilty of') )),
        Path = [Word]
    ;   has(Verb, be)
    ->  oblique_act(Verb, [on, in, under, 'responsible for', 'guilty of', 'involved in',
                           'implicated in', 'complicit in'], Path)
    ;   has(Verb, kind(_)),
        ( \+ verbal(Verb) ; has(Verb, prohibition) ),
        (   object_act(Verb, Path)
        ;   has(Verb, depriving),
            oblique_act(Verb, [of, with, on, upon], Path)
        ),
        last(Path, Noun),
        \+ ( has(Noun, negative), verbal(Noun) )
    ).

carried_by(Verb, Prepositions) :-
    (   has(Verb, undergoing)
    ->  Prepositions = [in, of, from, under, to, 'due to', 'as a result of']
    ;   has(Verb, taking)
    ->  Prepositions = [from, of]
    ;   lemma(Verb, use)
    ->  Prepositions = [as, in, for]
    ;   lemma(Verb, 'claim responsibility')
    ->  Prepositions = [for]
    ;   lemma(Verb, commit)
    ->  Prepositions = []
    ;   spelt(Verb, [respond, act, operate])
    ->  Prepositions = [with]
    ;   Prepositions = [in, to, on, into, under, as]
    ).

object_act(Verb, Path) :-
    object(Verb, Object),
    path(Object, Path).

oblique_act(Head, Prepositions, Path) :-
    once(( ( oblique(Head, Preposition, Noun) ; phrase_of(Head, Preposition, Noun) ),
           Preposition > Head,
           spelt(Preposition, Prepositions),
           up(Preposition, _, Above),
           once(( Above == Head ; party(Above) ; has_any(Above, [period, verb, pronoun]) )),
           path(Noun, _)
         )),
    path(Noun, Path).

path(Noun, Path) :-
    listed(Noun, Item),
    (   noun_cue(Item, _)
    ->  (   has_any(Item, [taking, prohibition]),
            phrase_of(Item, Of, Inner),
            spelt(Of, [of, to]),
            path(Inner, Rest)
        ->  Path = [Item|Rest]
        ;   Path = [Item]
        )
    ;   \+ has(Item, hearsay),
        content(Item, Inner),
        path(Inner, Path)
    ).

%!  noun_cue(+Noun, -Word) is semidet.
%
%   Word makes Noun an act or a right: "attack", or "aid" in "aid package".

noun_cue(Noun, Cue) :-
    (   has_any(Noun, [noun, preposition]),
        is_cue(Noun),
        \+ has(Noun, negation),
        \+ ( dep(Noun, conj, Topic), has(Topic, topic),     % "rape and violence awareness"
             dep(Topic, compound, _), \+ dep(Topic, det, _), \+ has(Topic, kind(_)) )
    ->  (   has(Noun, place)                        % "in prison", but not "the prison"
        ->  up(Noun, pobj, Preposition),
            Noun =:= Preposition + 1,
            has(Noun, base),
            spelt(Preposition, [in, to])
        ;   true
        ),
        Cue = Noun
    ;   has_any(Noun, [measure, thing, period]),
        \+ has_any(Noun, [law, topic]),
        Cue is Noun - 1,
        up(Cue, compound, Noun),
        has(Cue, kind(_))
    ->  true
    ;   has(Noun, noun),                            % "discriminatory practices"
        \+ has_any(Noun, [law, party]),
        dep(Noun, amod, First),
        conjunct(First, Cue),
        (   has(Cue, harmful)
        ;   has(Cue, harsh),
            spelt(Noun, [condition, tactic, treatment])
        )
    ->  true
    ).
