:- module(links,
          [ first_link/5,               % +Lead, +Verbs, +After, -Link, -Fronted
            next_link/7,                % +Between, +Last, +Verbs-After, +Waiting, -Rest, -Link,
                                        % -Fronted
            passive/2                   % +Verbs, +After
          ]).
:- use_module(phrases).
:- use_module(valence, [noun_cue/2]).

/** <module> Where one clause ends and the next begins

  | main(Subject)             | A clause in its own right                                       |
  | under(Word, Subject)      | After "when", "if" and the like                                 |
  | reported(Subject)         | What was said, or what a noun holds: "reports that ..."         |
  | describes(Nouns, Waiting) | "men who fled", "men held by police". Waiting lacks its verb yet |
  | relative(Noun, Subject, Waiting) | "men whom police beat"                                   |
  | resumes(Subject)          | The verb that a subject was waiting for                         |
  | coordinate                | "... and beat them"                                             |
  | infinitive, gerund(Word)  | "... to beat them", "... by beating them"                       |

Fronted holds the phrases that come before the verbs, such as "according to witnesses".
*/

first_link(Lead, Verbs, After, Link, Lead) :-
    (   describing(Lead, Verbs, After, Nouns)
    ->  subject(Lead, Subject),
        Link = describes(Nouns, Subject)
    ;   append(Before, [Word|Own], Lead),
        link(Word, relative),
        last_noun(Before, Noun),
        subject(Before, Subject),
        subject(Own, Inner)
    ->  (   heads(Noun, hearsay)
        ->  Link = reported(Inner)
        ;   Link = relative(Noun, Inner, Subject)
        )
    ;   opening(Lead, Word, Own),
        \+ has(Word, stop),
        \+ ( member(np(_), Lead), Lead = [np(_)|_], has(Word, clausal) )
    ->  subject(Own, Subject),
        Link = under(Word, Subject)
    ;   subject(Lead, Subject),
        Link = main(Subject)
    ).

next_link(Between, Last, Verbs-After, Waiting, Rest, Link, Fronted) :-
    (   finite(Verbs)
    ->  once(finite_link(Between, Last, Verbs-After, Waiting, Rest, Link))
    ;   once(nonfinite_link(Between, Verbs, Rest, Link))
    ),
    append(Rest, Fronted, Between).

finite(Verbs) :-
    but_adverbs(Verbs, [First|_]),
    \+ has(First, to),
    \+ has(First, ing),
    \+ ( lemma(First, Lemma), memberchk(Lemma, [being, having]) ).

nonfinite_link(Between, _, Rest, coordinate) :-
    trailing(Between, conjunction, Rest).
nonfinite_link(Between, Verbs, Between, infinitive) :-
    but_adverbs(Verbs, [First|_]),
    has(First, to).
nonfinite_link(Between, _, Between, gerund(Word)) :-
    last(Between, pp(Word, none)).
nonfinite_link(Between, _, Rest, gerund(Word)) :-
    append(Rest, [link(Word)], Between).
nonfinite_link(Between, _, Between, describes([Noun], none)) :-
    last_noun(Between, Noun).
nonfinite_link(Between, _, Between, coordinate).

finite_link(Between, _, _, _, Rest, coordinate) :-
    trailing(Between, conjunction, Rest).
finite_link(Between, Last, Verbs-After, _, Rest, describes(Nouns, Waiting)) :-
    describing(Between, Verbs, After, Nouns),
    (   new_subject(Between, Last, Rest, Link)
    ->  link_subject(Link, Waiting)
    ;   Rest = Between,
        Waiting = none
    ).
finite_link(Between, Last, _, _, Rest, Link) :-
    new_subject(Between, Last, Rest, Link).
finite_link(Between, _, Verbs-_, Waiting, Between, resumes(Waiting)) :-
    Waiting \== none,
    (   Waiting \== []
    ;   \+ memberchk(np(_), Between)
    ),
    \+ ( any(Verbs, saying), append(_, [link(_), np(_)], Between) ).
finite_link(Between, _, _, _, Rest, main(Subject)) :-
    second_clause(Between, Rest, Own),
    subject(Own, Subject).
finite_link(Between, _, _, _, Rest, coordinate) :-
    trailing(Between, _, Rest).
finite_link(Between, _, _, _, Rest, relative(Noun, [Subject], none)) :-
    append(Rest, [np(Subject)], Between),
    last_noun(Rest, Noun).
finite_link(Between, _, [Verb]-After, _, Between, describes([Noun], none)) :-
    has(Verb, past),                                    % "a fund set up in May"
    After \= [np(_)|_],
    last_noun(Between, Noun).
finite_link([np(Noun)|Phrases], Last, _, _, [], reported(Subject)) :-
    any(Last, saying),
    subject([np(Noun)|Phrases], Subject).
finite_link(Between, _, _, _, Between, coordinate).

link_subject(main(Subject), Subject).
link_subject(under(_, Subject), Subject).
link_subject(reported(Subject), Subject).
link_subject(relative(_, Subject, _), Subject).

%   Phrases is Rest, then a link of Class, with any commas around it.

trailing(Phrases, Class, Rest) :-
    append(Rest, Links, Phrases),
    \+ ( member(Other, Links), Other \= link(_) ),
    member(Link, Links),
    link(Link, Class),
    !.

%   A subject that a word such as "that" or "when" introduces, or that follows "said".

new_subject(Between, Last, Rest, Link) :-
    opening(Between, Word, Own),
    !,
    once(( append(Rest, [Phrase|_], Between), arg(1, Phrase, Word) )),
    subject(Own, Subject),
    (   has(Word, stop)
    ->  Link = main(Subject)
    ;   \+ has(Word, relative)
    ->  Link = under(Word, Subject)
    ;   \+ any(Last, saying),
        last_noun(Rest, Noun),
        \+ heads(Noun, hearsay)
    ->  Link = relative(Noun, Subject, none)
    ;   Link = reported(Subject)
    ).
new_subject(Between, Last, [], reported(Subject)) :-
    last(Last, Verb),
    has(Verb, saying),
    \+ has(Verb, kind(_)),
    (   Between = [np(Noun)|_],
        \+ ( has(Verb, light), noun_cue(Noun, _) )
    ;   lemma(Verb, say),
        memberchk(np(_), Between)
    ),
    \+ ( \+ lemma(Verb, say), second_clause(Between, _, _) ),
    subject(Between, Subject).

%   Word is the last word in Phrases that opens a clause, and Own has the clause's subject.

opening(Phrases, Word, Own) :-
    append(_, [Phrase|After], Phrases),
    opens(Phrase, After, Word, Own),
    \+ ( append(_, [Later|Others], After), opens(Later, Others, _, _) ),
    !.

opens(link(Word), After, Word, After) :-
    \+ has(Word, comma),
    \+ has(Word, conjunction),
    memberchk(np(_), After).
opens(pp(Word, Noun), After, Word, [np(Noun)|After]) :-
    has(Word, clausal),
    Noun \== none,
    \+ ( After = [Comma|_], link(Comma, comma) ),
    conjuncts(Noun, After, _, Rest),
    \+ memberchk(np(_), Rest).

%   "..., and police", "..., the army", "... and troops"

second_clause(Between, Rest, Own) :-
    (   append(Rest, [Comma, And|Own], Between),
        link(Comma, comma),
        link(And, conjunction)
    ;   append(Rest, [Comma|Own], Between),
        link(Comma, comma),
        Own = [np(Noun)|More],
        conjuncts(Noun, More, _, After),
        (   \+ memberchk(link(_), After)
        ;   trailing(After, comma, _)
        )
    ;   append(Rest, [link(_)|Own], Between),
        \+ memberchk(link(_), Own)
    ),
    memberchk(np(_), Own),
    !.

%   The verbs describe a noun in Lead: they follow "who", or are a bare participle.

describing(Lead, Verbs, After, Nouns) :-
    (   trailing(Lead, relative, Before)
    ->  true
    ;   (   \+ finite(Verbs)
        ;   \+ any(Verbs, auxiliary),
            passive(Verbs, After)
        )
    ->  Before = Lead
    ),
    (   described(Before, Noun)
    ->  Nouns = [Noun]
    ;   \+ finite(Verbs),
        Nouns = []
    ).

described(Phrases, Noun) :-
    (   append(Before, [pp(Word, Place)], Phrases),     % "a man in Cairo who ..."
        lemma(Word, Lemma),
        memberchk(Lemma, [in, at, from, near]),
        heads(Place, name),
        last_noun(Before, Earlier)
    ->  Noun = Earlier
    ;   last_noun(Phrases, Noun)
    ).

last_noun(Phrases, Noun) :-
    reverse(Phrases, Reversed),
    member(Phrase, Reversed),
    noun_in(Phrase, Noun),
    !.

%!  subject(+Lead, -Nouns) is det.
%
%   Nouns is the subject among the phrases before a verb, past datelines and fronted phrases.

subject(Lead, Nouns) :-
    (   append(_, [Stop|Own], Lead),
        link(Stop, stop),
        memberchk(np(_), Own)
    ->  subject(Own, Nouns)
    ;   Lead = [First|More],
        (   First = pp(_, _)
        ;   First = np(Noun),
            ( heads(Noun, period) ; heads(Noun, adjective) )
        ),
        second_clause(More, _, Own)
    ->  subject(Own, Nouns)
    ;   append(_, [np(Own)|After], Lead)
    ->  conjuncts(Own, After, Nouns, _)
    ;   Nouns = []
    ).

%!  passive(+Verbs, +After) is semidet.

passive(Verbs, After) :-
    but_adverbs(Verbs, Chain),
    (   append(_, [Helper, Verb|Later], Chain),
        ( has(Helper, be) ; lemma(Helper, get) ),
        has(Verb, verb),
        \+ has(Verb, ing),
        (   Later == []
        ;   has(Verb, kind(_))
        ),
        \+ has(Verb, failure)
    ->  true
    ;   Chain = [Verb],
        has(Verb, past),
        After = [pp(Word, _)|_],
        (   lemma(Word, by)
        ;   has(Verb, kind(_)),
            \+ has(Verb, intransitive),
            lemma(Verb, Lemma),
            \+ sub_atom(Lemma, _, _, _, ' '),
            \+ ( After = [_, np(_)|_] )
        )
    ->  true
    ).
