:- module(stance,
          [ stance/3                    % +Word, -Stance, -Reporters
          ]).
:- use_module(tree).
:- use_module(accusations).
:- use_module(clauses).
:- use_module(laws).
:- use_module(nouns).
:- use_module(parties).
:- use_module(scopes).
:- use_module(senses).
:- use_module(verbs).

/** <module> Whether the text asserts an act, and who vouches for it

The words above an act in the tree frame it: "there were no reports that", "the law prohibits",
"witnesses said". The frame that takes most away decides.
*/

%!  stance(+Word, -Stance, -Reporters) is det.
%
%   Word names an act. Stance is `asserted`, `alleged`, `hypothetical`, `denied`, or `negated` if
%   the text itself says that there was no such act. Reporters are the nouns for its nearest source.

stance(Word, Stance, Reporters) :-
    findall(Frame, ( frame(Word, Frame) ; scope(Word, Frame) ), Frames),
    once(( member(Stance, [negated, denied, hypothetical, alleged]), memberchk(Stance, Frames)
         ; Stance = asserted
         )),
    (   member(source(Source), Frames),
        members(Source, [First|More])
    ->  Reporters = [First|More]
    ;   Reporters = []
    ).

frame(Word, Frame) :-
    (   own(Word, Frame)
    ;   above(Word, Frame)
    ).

% ---- What a word's own dependents say

own(Word, Frame) :-
    dep(Word, Label, Dependent),
    marks(Label, Dependent, Word, Frame).
own(Verb, hypothetical) :-
    has(Verb, verb),
    (   governor(Verb, Governor),
        has(Governor, intending),
        \+ has_any(Governor, [kind(_), trying])
    ;   legal(Verb)
    ).
own(Noun, negated) :-
    has(Noun, noun),
    absent(Noun, _),
    \+ ( up(Noun, dobj, Verb), has_any(Verb, [giving, light, undergoing]),
         \+ has_any(Noun, [hearsay, measure, negative]) ).
own(Noun, denied) :-                                % "insufficient evidence that"
    spelt(Noun, [evidence, proof]),
    (   dep(Noun, amod, Word),
        ( has(Word, lacking) ; lemma(Word, little) )
    ;   up(Noun, pobj, Of),
        up(Of, prep, Lack),
        lemma(Lack, lack)
    ).
own(Verb, hypothetical) :-                          % "almost shot him"
    predicate(Verb),
    Before is Verb - 1,
    up(Before, advmod, Verb),
    spelt(Before, [almost, nearly]).
own(Verb, hypothetical) :-                          % "had the army attacked, many would have died"
    up(Verb, advcl, _),
    dep(Verb, aux, Had),
    dep_in(Verb, [nsubj, nsubjpass], Subject),
    Had < Subject,
    leftmost(Verb, Had).

marks(aux, Modal, Verb, hypothetical) :-
    has(Modal, modal),
    \+ ( spelt(Modal, [can, could, would]), negated(Verb) ),
    \+ habit(Modal, Verb).
marks(det, Any, Noun, hypothetical) :-
    lemma(Any, any),
    \+ has_any(Noun, [right, positive]).
marks(mark, Word, _, hypothetical) :-
    has(Word, condition).
marks(advcl, Condition, Verb, hypothetical) :-
    dep(Condition, mark, Word),
    has(Word, condition),
    \+ finite(Verb, past).
marks(Label, Word, _, Frame) :-
    memberchk(Label, [advmod, amod]),
    (   has(Word, hearsay)
    ->  Frame = alleged
    ;   has(Word, false),
        has_any(Word, [adjective])
    ->  Frame = denied
    ;   has(Word, possible),
        Frame = hypothetical
    ).
marks(prep, Preposition, Verb, Frame) :-
    lemma(Preposition, 'according to'),
    dep(Preposition, pobj, Source),
    (   law(Source),
        \+ ( has(Source, name), finite(Verb, past) )
    ->  Frame = hypothetical
    ;   attributed(Source, Frame)
    ).
marks(parataxis, Verb, _, Frame) :-                 % "Guards beat them, witnesses said"
    has(Verb, saying),
    said(Verb, Frame).

habit(Modal, Verb) :-                               % "guards would often beat them"
    lemma(Modal, would),
    dep(Verb, advmod, Often),
    has(Often, quantity).

attributed(_, alleged).
attributed(Source, source(Noun)) :-
    (   has(Source, hearsay),
        author(Source, Author)
    ->  Noun = Author
    ;   Noun = Source
    ).

author(Report, Author) :-
    (   phrase_of(Report, Preposition, Author),
        spelt(Preposition, [from, by]),
        Preposition =:= Report + 1
    ;   dep_in(Report, [poss, compound], Author)
    ),
    party(Author),
    !.

% ---- What the words above it say

above(Word, Frame) :-
    (   up(Word, Label, Head)
    ->  (   link(Label, Word, Head, Frame)
        ;   inherited(Label, Word, Head, Frame)
        )
    ;   is_question,
        Frame = hypothetical
    ).

%   A clause in the past tense tells a fact of its own, even within one that is denied or planned.

inherited(Label, Word, Head, Frame) :-
    (   Label == conj,
        predicate(Word),
        \+ continues(Word, _)
    ->  (   own(Head, Frame),
            ( sourced(Frame) ; \+ tense(Word, past), \+ dep_in(Word, [nsubj, nsubjpass, expl], _) )
        ;   above(Head, Frame),
            ( sourced(Frame) ; \+ contrasts(Word) )
        )
    ;   Label == conj,                              % "false charges and illegal detention"
        has(Word, noun),
        dep(Word, amod, _),
        dep(Head, amod, Own),
        has(Own, false)
    ->  above(Head, Frame)
    ;   Label == dobj,                              % "to protest abuses by the army"
        has(Word, negative),
        spelt(Head, [protest, denounce, condemn]),
        \+ tense(Head, _),
        phrase_of(Word, By, _),
        lemma(By, by)
    ->  Frame = alleged
    ;   (   Label == relcl,                         % "the law compensates those whom police beat"
            generic(Head),
            in_rule(Head)
        ;   Label == ccomp,                         % "she must prove that he beat her"
            has(Head, proving),
            tense(Head, modal)
        )
    ->  ( Frame = hypothetical ; frame(Head, Frame) )
    ;   memberchk(Label, [relcl, advcl, parataxis, dep, ccomp, acl]),
        tense(Word, past),
        \+ has_any(Head, [hearsay, measure, saying, be]),
        \+ ( Label == ccomp, dep(Word, mark, _) )
    ->  frame(Head, Frame),
        ( sourced(Frame) ; Label == relcl, absent(Head, _) )
    ;   (   Label == advcl,
            tense(Word, past)
        ;   Label == acl,                           % "to try Ali, an officer accused of torture"
            passive(Word),
            ( has(Head, name) ; up(Head, appos, Name), has(Name, name) )
        )
    ->  frame(Head, Frame),
        sourced(Frame)
    ;   Label == prep,                              % "denied any involvement in the killing"
        spelt(Head, [responsibility, involvement, role]),
        dep(Word, pobj, Harm),
        has_any(Harm, [fatal, custodial, claimed]),
        has(Harm, base),
        dep(Harm, det, The),
        lemma(The, the)
    ->  frame(Head, Frame),
        sourced(Frame)
    ;   Label == prep,                              % "no progress in the killing of"
        has(Head, noun),
        \+ ( has_any(Head, [hearsay, measure]), \+ lemma(Word, in) ),
        \+ has(Word, listing),
        absent(Head, _)
    ->  frame(Head, Frame),
        Frame \== negated
    ;   frame(Head, Frame)
    ).

sourced(alleged).
sourced(source(_)).

contrasts(Verb) :-
    tense(Verb, past),
    (   joined_by(Verb, but)
    ->  true
    ;   dep_in(Verb, [nsubj, nsubjpass, expl], Subject),
        leftmost(Subject, First),
        Comma is First - 2,
        Comma > 0,
        has(Comma, comma),
        joined_by(Verb, and),
        \+ dep(Verb, mark, _)
    ).

link(Label, Word, Verb, Frame) :-                   % "said that", "reported abuses"
    memberchk(Label, [ccomp, xcomp, dobj, nsubjpass, csubjpass, oprd]),
    has(Verb, saying),
    \+ ( Label == dobj, ( has(Verb, inflicting) ; has(Verb, denying), sense(Verb, _) ) ),
    \+ ( Label == ccomp, Word < Verb, between(Word, Verb, Stop), lemma(Stop, ;) ),
    \+ ( Label == nsubjpass, party(Word) ),
    \+ ( Label == dobj, negated(Verb), dep(Word, det, The), lemma(The, the) ),
    \+ ( has(Verb, kind(_)), \+ has(Verb, denying), governor(Word, Verb) ),
    said(Verb, Frame).
link(Label, Noun, Verb, denied) :-                  % "rejected claims that"
    memberchk(Label, [dobj, nsubj, nsubjpass]),
    has(Noun, hearsay),
    (   negated(Verb)
    ->  Label \== nsubj,
        has(Verb, proving)
    ;   Label \== nsubj,
        has_any(Verb, [denying, false])
    ;   ( Label \== dobj ; has(Verb, judging) ),
        called_false(Noun, Verb)
    ).
link(Label, Deed, Verb, hypothetical) :-            % a confession under torture shows nothing
    memberchk(Label, [ccomp, xcomp, prep]),
    lemma(Verb, confess),
    between(1, Verb, Word),
    ( spelt(Word, [torture, duress]) ; has(Word, harmful) ),
    \+ ( Label == prep, \+ lemma(Deed, to) ).
link(Label, _, Verb, Frame) :-                      % "blamed the killing on the army"
    memberchk(Label, [dobj, nsubjpass]),
    spelt(Verb, [attribute, blame]),
    said(Verb, Frame).
link(Label, _, Be, Frame) :-                        % "it is false that"
    memberchk(Label, [ccomp, csubj, nsubj, nsubjpass]),
    dep_in(Be, [acomp, attr, oprd], Verdict),
    (   has(Verdict, false)
    ->  \+ negated(Be),
        Frame = denied
    ;   has(Verdict, possible)
    ->  Frame = hypothetical
    ;   has(Verdict, true),
        negated(Be),
        Frame = denied
    ).
link(xcomp, Saying, Head, denied) :-                % "it is wrong to say that"
    has(Saying, saying),
    ( Verdict = Head ; dep_in(Head, [acomp, attr], Verdict) ),
    ( has(Verdict, false) ; spelt(Verdict, [wrong, misleading, absurd]) ),
    \+ negated(Head).
link(acl, Clause, Charge, Frame) :-                 % "dismissed charges that"
    lemma(Charge, charge),
    dep(Clause, mark, _),
    (   governing_verb(Charge, Verb),
        has(Verb, denying),
        \+ negated(Verb)
    ->  Frame = denied
    ;   Frame = alleged
    ).
link(pcomp, _, Of, negated) :-                      % "stopped short of arresting them"
    Short is Of - 1,
    Short > 0,
    lemma(Short, short).
link(ccomp, _, Verdict, Frame) :-
    has(Verdict, adjective),
    (   has(Verdict, false)
    ->  Frame = denied
    ;   has(Verdict, possible)
    ->  Frame = hypothetical
    ;   has(Verdict, true),
        negated(Verdict),
        Frame = denied
    ).
link(Label, Noun, Verb, negated) :-                 % "torture did not occur"
    memberchk(Label, [nsubj, nsubjpass, attr, dobj]),
    has(Noun, noun),
    \+ party(Noun),
    (   has_any(Verb, [presence, be])
    ;   has(Noun, hearsay),
        has_any(Verb, [undergoing, light, saying])
    ),
    negated(Verb).
link(dobj, Noun, Verb, negated) :-                  % "did not exercise violence"
    has(Verb, light),
    has(Noun, negative),
    generic(Noun),
    negated(Verb).
link(Label, Word, Noun, Frame) :-                   % "reports that", "the risk of"
    has(Noun, noun),
    (   memberchk(Label, [acl, ccomp, relcl])
    ->  true
    ;   Label == prep,
        \+ has(Word, setting)
    ),
    (   has(Noun, hearsay)
    ->  attributed(Noun, Frame),
        Frame \== source(Noun)
    ;   has_any(Noun, [topic, law, legal]),
        \+ ( Label == prep, lemma(Word, by) ),
        \+ ( lemma(Word, of), has(Noun, course) ),
        \+ ( has(Noun, authority), ( has(Word, ing) ; has(Noun, s) ) ),
        \+ tense(Word, past),
        \+ used_for(Word, _),
        Frame = hypothetical
    ).
link(Label, Word, Verb, hypothetical) :-            % "to prevent torture"
    memberchk(Label, [dobj, nsubjpass, prep, ccomp, xcomp]),
    has(Verb, verb),
    has_any(Verb, [averting, stipulating]),
    \+ ( Label == prep, \+ spelt(Word, [from, against, for, as, on, to, with]) ),
    \+ ( Label \== prep, party(Word) ),
    \+ achieved(Word, Verb),
    \+ governor(Word, Verb),
    \+ ( has(Verb, averting), \+ has(Verb, prohibition), negated(Verb) ).
link(Label, Word, Head, hypothetical) :-            % "urged them to", "in order to"
    memberchk(Label, [xcomp, ccomp, advcl, acl, relcl, csubj]),
    \+ tense(Word, past),
    \+ governor(Word, _),
    (   infinitive(Word)
    ->  \+ ( has(Head, causing), \+ negated(Head) ),
        \+ ( has(Head, saying), \+ has(Head, directing), Label \== advcl ),
        \+ has(Head, failure),
        \+ ( used_for(Word, Use), \+ negated(Use) ),
        \+ achieved(Word, Head)
    ;   has_any(Head, [directing, intending, kind(demand)]),
        Label \== advcl
    ).
link(Label, Word, _, hypothetical) :-               % "Arresting them is ..."
    memberchk(Label, [csubj, csubjpass]),
    has(Word, ing).
link(pobj, _, Preposition, negated) :-              % "without harassment"
    has(Preposition, negation).
link(Label, Word, Preposition, Frame) :-
    memberchk(Label, [pcomp, pobj]),
    up(Preposition, _, _),
    (   accused(Word, Verb)
    ->  charged(Verb, Frame)
    ;   recounted(Word, Verb)
    ->  said(Verb, Frame)
    ;   has(Preposition, condition),
        \+ ( up(Preposition, _, Rise), has(Rise, noun), finite(Rise, past) )
    ->  Frame = hypothetical
    ;   Label == pcomp,
        spelt(Preposition, [for, from, to, on, at, 'aimed at', about, toward, against]),
        \+ governor(Word, _),
        \+ ( up(Preposition, _, Verb), has(Verb, averting), negated(Verb) ),
        Frame = hypothetical
    ).

%   "The claim proved false", "called the claim a lie". The parser often misplaces the verdict.

called_false(Claim, Verb) :-
    word(Verdict),
    Verdict > max(Claim, Verb),
    has(Verdict, false),
    \+ has(Verdict, adverb),
    \+ ( between(Verb, Verdict, Break), ends_scope(Break) ),
    \+ ( up(Verdict, amod, Noun), \+ lemma(Noun, news) ),
    \+ ( has(Verdict, verb), dep(Verdict, dobj, _) ),
    ( Claim > Verb ; Verdict - Verb =< 4 ).

%   "Raided the office to intimidate the staff" tells an intimidation.

achieved(Purpose, Verb) :-
    ( up(Purpose, advcl, Verb) ; up(Purpose, xcomp, Verb), dep(Verb, dobj, _) ),
    has(Purpose, kind(coercion)),
    \+ has(Purpose, judicial),
    tense(Verb, past),
    \+ negated(Verb),
    \+ has_any(Verb, [intending, directing, positive, saying, kind(criticism), kind(rejection)]),
    agent(Verb, Agent),
    ( sort_of(Agent, authority) ; sort_of(Agent, offender) ).

said(Verb, Frame) :-
    (   negated(Verb)
    ->  (   has(Verb, denying)
        ->  Frame = alleged
        ;   Frame = negated
        )
    ;   ( has(Verb, denying) ; falsely(Verb) )
    ->  Frame = denied
    ;   has(Verb, intending)
    ->  Frame = hypothetical
    ;   \+ has(Verb, confirming),
        Frame = alleged
    ).
said(Verb, source(Noun)) :-
    agent(Verb, Speaker),
    attributed(Speaker, source(Noun)).
