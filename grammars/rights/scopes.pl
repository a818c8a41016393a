:- module(scopes,
          [ scope/2,                    % +Word, -Frame
            ends_scope/1                % +Word
          ]).
:- use_module(tree).
:- use_module(nouns).
:- use_module(verbs).

/** <module> The frames that the order of the words shows, where a tree may be wrong */

%   "No reports" reaches to the end of its clause, and so does "the law prohibits".

scope(Word, Frame) :-
    Last is Word - 1,
    between(1, Last, Opener),
    (   has_any(Opener, [hearsay, instance]),
        has(Opener, noun),
        absent(Opener, _)
    ->  Frame = negated,
        \+ ( between(Opener, Word, Break), ends_scope(Break) )
    ;   law(Opener),                                % "penalties for those who broke it"
        first_conjunct(Word, First),
        up(First, relcl, _),
        governing_verb(First, Verb),
        Verb > Word,
        up(Opener, _, Verb)
    ->  Frame = hypothetical
    ;   law(Opener),
        up(Opener, nsubj, Verb),
        Verb < Word,
        tense(Verb, present),
        Frame = hypothetical,
        \+ ( between(Verb, Word, Break), has(Break, past), \+ up(Break, amod, _),
             \+ up(Break, acl, _) ),
        \+ ( predicate(Word), tense(Word, past) ),
        \+ ( between(Verb, Word, Break), ends_scope(Break) )
    ).

ends_scope(Word) :-
    (   spelt(Word, [but, although, though, however, while, ;, except, yet, despite])
    ->  true
    ;   has(Word, comma),
        Next is Word + 1,
        lemma(Next, and),
        up(Next, cc, Verb),
        dep(Verb, conj, Other),
        Other > Next,
        dep_in(Other, [nsubj, nsubjpass, expl], _)
    ).
