:- module(scopes,
          [ scope/2,                    % +Word, -Frame
            ends_scope/1                % +Word
          ]).
:- use_module(tree).
:- use_module(nouns).
:- use_module(verbs).

/** <module> The frames that the order of the words shows, where a tree may be wrong */

%   "No reports" reaches to the end of its clause, and so do "vulnerable to" and "the law bans".

scope(Word, Frame) :-
    Last is Word - 1,
    between(1, Last, Opener),
    (   has_any(Opener, [hearsay, instance]),
        has(Opener, noun),
        absent(Opener, _)
    ->  Frame = negated,
        \+ main_clause_after(Opener, Word),
        \+ ( between(Opener, Word, Break), ends_scope(Break) )
    ;   has(Opener, risk),                          % a danger is not yet a harm
        Next is Opener + 1,
        spelt(Next, [to, of, for])
    ->  Frame = hypothetical,
        \+ ( between(Next, Word, Break),
             ( ends_scope(Break) ; has(Break, setting) ; predicate(Break), tense(Break, _) ) )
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
        \+ main_clause_after(Opener, Word),
        \+ ( between(Verb, Word, Break), has(Break, past), \+ up(Break, amod, _),
             \+ up(Break, acl, _) ),
        \+ ( predicate(Word), tense(Word, past) ),
        \+ ( between(Verb, Word, Break), ends_scope(Break) )
    ).

%   "Although there were no reports of torture, guards beat inmates."

main_clause_after(Opener, Word) :-
    governing_verb(Opener, Verb),
    first_conjunct(Verb, First),
    up(First, advcl, Main),
    dep(First, mark, Although),
    spelt(Although, [although, though, while]),
    dep_in(Main, [nsubj, nsubjpass, expl], Subject),
    leftmost(Subject, Start),
    Start > Opener,
    Start =< Word,
    Comma is Start - 1,
    has(Comma, comma).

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
