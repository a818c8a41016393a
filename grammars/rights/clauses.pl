:- module(clauses,
          [ own_subject/2,              % +Verb, -Noun
            subject/2,                  % +Verb, -Noun
            agent/2,                    % +Verb, -Noun
            object/2,                   % +Verb, -Noun
            recounted/2,                % +Verb, -Telling
            used_for/2                  % +Verb, -Use
          ]).
:- use_module(tree).
:- use_module(complements).
:- use_module(nouns).
:- use_module(verbs).

/** <module> The subject and the objects of a verb, wherever they stand

A tree gives a word one head, but "police tried to arrest and beat them" has one subject and one
object for several verbs.
*/

own_subject(Verb, Noun) :-
    aggregate_all(max(Each),                        % the parser may give it several
                  ( dep_in(Verb, [nsubj, nsubjpass, csubj, csubjpass], Each),
                    \+ ( spelt(Each, [him, her, them]), tense(Verb, _) ),
                    \+ ( has_any(Each, [place, noun]), \+ party(Each),
                         dep(Verb, nsubj, Other), Other < Each, party(Other) )
                  ),
                  Word),
    (   has(Word, relative)
    ->  antecedent(Verb, Noun)
    ;   Noun = Word
    ).

%   The noun that a relative clause is about. "Who" passes over things: "men in the cell who ...".

antecedent(Verb, Noun) :-
    first_conjunct(Verb, First),
    (   up(First, relcl, Whole),                    % "members of the party who"
        has(Whole, body),
        up(Whole, pobj, Of),
        up(Of, prep, Noun),
        has(Noun, part),
        dep(First, nsubj, Who),
        lemma(Who, who)
    ->  true
    ;   up(First, relcl, Near),
        (   has_any(Near, [party, pronoun, determiner, number])
        ;   has(Near, name),
            \+ has(Near, place)
        ;   \+ ( dep(First, _, Who), spelt(Who, [who, whom]) )
        )
    ->  Noun = Near
    ;   dep(First, _, Who),
        spelt(Who, [who, whom]),
        member(Body, [no, yes]),
        between(1, 10, Distance),
        Noun is Who - Distance,
        Noun > 0,
        has(Noun, party),
        \+ ( Body == no, has(Noun, body), \+ has(Noun, plural) ),
        \+ up(Noun, compound, _)
    ->  true
    ;   up(First, relcl, Noun)
    ).

%!  subject(+Verb, -Noun) is semidet.

subject(Verb, Noun) :-
    (   dep_in(Verb, [nsubj, nsubjpass, csubj, csubjpass, expl], _)
    ->  own_subject(Verb, Noun)
    ;   up(Verb, Label, Head),
        understood(Label, Verb, Head, Understood)
    ->  Noun = Understood
    ;   stray_subject(Verb, Noun)
    ->  true
    ).

%   The party before a verb that the parser has left with no subject.

stray_subject(Verb, Noun) :-
    (   has(Verb, ing)
    ->  up(Verb, acl, _),
        before(Verb, Noun),
        party(Noun)
    ;   has_any(Verb, [past, present, s]),
        complement(Verb, _, _),
        before(Verb, Noun),
        party(Noun),
        \+ up(Noun, pobj, _),
        ( has(Noun, authority), dep(Verb, dobj, _) ; \+ up(Noun, dobj, _), \+ up(Verb, acl, _) )
    ;   \+ up(Verb, _, _),
        tense(Verb, _),
        once(( between(1, Verb, Distance),
               Noun is Verb - Distance,
               Noun > 0,
               (   predicate(Noun)
               ;   up(Noun, Label, _),
                   memberchk(Label, [conj, npadvmod, dep, nmod]),
                   party(Noun)
               )
             )),
        \+ predicate(Noun)
    ).

before(Word, Before) :-
    Last is Word - 1,
    Last > 0,
    (   has_any(Last, [adverb, auxiliary])
    ->  before(Last, Before)
    ;   Before = Last
    ).

understood(conj, Verb, Head, Noun) :-               % "reported that men working abroad became"
    has(Head, saying),
    \+ joined_by(Verb, _),
    dep(Head, ccomp, Clause),
    Clause < Verb,
    \+ tense(Clause, _),
    own_subject(Clause, Noun).
understood(conj, Verb, Head, Noun) :-
    has_any(Head, [verb, adjective]),
    \+ ( dep(Verb, auxpass, _), \+ follows(Verb, conjunction), \+ passive(Head) ),
    (   has(Verb, negative),                        % "they said police beat them and took ..."
        \+ has(Head, negative),
        \+ passive(Verb),
        aggregate_all(max(Other),
                      ( between(Head, Verb, Other), Other < Verb, has(Other, negative),
                        predicate(Other), up(Other, Label, Head), memberchk(Label, [ccomp, conj]) ),
                      Nearer)
    ->  agent(Nearer, Noun)
    ;   has(Verb, negative),                        % "freed them when the term ended and ..."
        \+ passive(Verb),
        dep(Verb, dobj, _),
        (   up(Head, advcl, Main),
            subject(Head, Thing),
            \+ has_any(Thing, [party, name, pronoun, weapon, kind(violence)])
        ;   up(Head, relcl, _),
            passive(Head),
            governing_verb(Head, Main)
        )
    ->  agent(Main, Noun)
    ;   subject(Head, Noun)
    ).
understood(Label, Verb, Head, Noun) :-              % "reported girls as young as six were sold"
    ( Label == ccomp ; Label == conj, \+ joined_by(Verb, _) ),
    has(Head, saying),
    tense(Verb, _),
    dep(Head, dobj, Noun),
    Noun < Verb,
    \+ spelt(Head, [tell, warn]),
    party(Noun).
understood(acomp, _, Head, Noun) :-
    has_any(Head, [be, presence]),
    subject(Head, Noun).
understood(xcomp, Verb, Head, Noun) :-
    (   used_for(Verb, Use)
    ->  agent(Use, Noun)
    ;   \+ passive(Head),
        complement(Head, dobj, Object),
        (   has(Head, directing)
        ;   has(Head, kind(_)),
            \+ has_any(Head, [kind(violence), kind(coercion)])
        ),
        has_any(Object, [party, name, pronoun])
    ->  Noun = Object
    ;   subject(Head, Noun)
    ).
understood(advcl, Verb, Head, Noun) :-
    \+ tense(Verb, _),
    (   has(Head, noun)
    ->  understood(acl, Verb, Head, Noun)
    ;   has(Head, directing),
        infinitive(Verb)
    ->  understood(xcomp, Verb, Head, Noun)
    ;   has(Verb, kind(violence)),                  % "forced them to crawl while kicking them"
        \+ passive(Verb),
        up(Head, xcomp, Main),
        has(Main, kind(coercion))
    ->  agent(Main, Noun)
    ;   ( passive(Verb) ; dep(Verb, mark, _) )
    ->  subject(Head, Noun)
    ;   has(Verb, ing),                             % "shot a man who was fleeing, killing him"
        up(Head, Label, _),
        memberchk(Label, [relcl, acl]),
        \+ has(Head, negative),
        follows(Verb, comma)
    ->  governing_verb(Head, Main),
        agent(Main, Noun)
    ;   agent(Head, Noun)
    ).
understood(Label, Verb, Head, Noun) :-
    memberchk(Label, [acl, relcl, amod]),
    (   has(Verb, ing),                             % "issued a report accusing them"
        has_any(Head, [hearsay, thing, measure])
    ->  (   Noun is Verb - 1,                       % "reports of guards beating them"
            has(Noun, party)
        ->  true
        ;   has(Head, hearsay)                      % "reports of workers from Laos being held"
        ->  once(( dep(Head, prep, Of), lemma(Of, of), dep(Of, pobj, Noun), party(Noun),
                   Noun < Verb
                 ; up(Head, dobj, Above), agent(Above, Noun)
                 ))
        ;   up(Head, dobj, Above),
            agent(Above, Noun)
        )
    ;   has(Verb, ing),                             % "raided a village, killing two"
        follows(Verb, comma),
        \+ up(Head, nsubj, _)
    ->  governing_verb(Head, Above),
        agent(Above, Noun)
    ;   \+ infinitive(Verb)
    ->  \+ has(Head, verb),
        (   has_any(Head, [place, thing]),          % "inmates at some jails forced to"
            has_any(Verb, [negative, undergoing]),
            up(Head, pobj, Preposition),
            up(Preposition, prep, Party),
            has(Party, party)
        ->  Noun = Party
        ;   Noun = Head
        )
    ;   used_for(Verb, Use)
    ->  agent(Use, Noun)
    ;   dep(Head, poss, Noun)                       % "the state's failure to protect"
    ->  true
    ;   phrase_of(Head, Preposition, Noun),
        spelt(Preposition, [of, by])
    ->  true
    ;   up(Head, pobj, In),                         % "sent troops in a bid to restore order"
        lemma(In, in),
        \+ has_any(Head, [party, place, name])
    ->  up(In, prep, Above),
        agent(Above, Noun)
    ;   up(Head, dobj, Above),
        (   has(Head, party),
            has(Above, directing)
        ->  Noun = Head
        ;   ( has_any(Above, [light, giving, moving]) ; \+ has(Above, negative), has(Head, thing) ),
            agent(Above, Noun)
        )
    ).
understood(pcomp, Verb, Preposition, Noun) :-
    first_conjunct(Preposition, First),
    up(First, _, Head),
    (   recounted(Verb, Head)
    ->  subject(Head, Noun)
    ;   has(Preposition, responsible),
        \+ has(Head, blaming)
    ->  ( has(Head, verb) -> subject(Head, Noun) ; Noun = Head )
    ;   lemma(Preposition, on),
        lemma(Head, spend)
    ->  subject(Head, Noun)
    ;   lemma(Preposition, of),                     % "kept up the practice of detaining"
        spelt(Head, [practice, policy, pattern, means, tactic])
    ->  (   dep_in(Head, [poss, compound], Owner),
            has(Owner, party)
        ->  Noun = Owner
        ;   \+ up(Head, nsubj, _),
            governing_verb(Head, Above),
            has(Above, inflicting),
            agent(Above, Noun)
        )
    ;   spelt(Preposition, [for, of, with, from, into, 'guilty of', 'on charges of',
                            'on suspicion of'])
    ->  ( has(Head, verb) -> Above = Head ; governing_verb(Head, Above) ),
        has_any(Above, [blaming, taking, kind(coercion)]),
        object(Above, Noun)
    ;   spelt(Preposition, [by, in, without, after, before, to, including, 'such as', 'instead of',
                            'rather than', despite]),
        has(Head, verb),
        (   passive(Verb),
            object(Head, Noun),
            \+ ( has(Head, doing), \+ party(Noun) ) % "committed suicide after being raped"
        ->  true
        ;   lemma(Preposition, by)
        ->  agent(Head, Noun)
        ;   \+ ( lemma(Preposition, after), complement(Head, dobj, Other), has(Other, party) ),
            subject(Head, Noun)
        )
    ).

%!  recounted(+Verb, -Telling) is semidet.
%
%   Verb is what the subject of Telling went through: "testified about being beaten".

recounted(Verb, Telling) :-
    up(Verb, pcomp, Preposition),
    spelt(Preposition, [about, of, to]),
    passive(Verb),
    up(Preposition, prep, Telling),
    spelt(Telling, [testify, complain, tell, speak, write]).

%!  used_for(+Verb, -Use) is semidet.
%
%   Verb is what something was used for: "used the law to silence critics".

used_for(Verb, Use) :-
    infinitive(Verb),
    governing_verb(Verb, Use),
    has(Use, using).

%   The phrase of Word comes straight after a word of Class.

follows(Word, Class) :-
    leftmost(Word, First),
    Before is First - 1,
    Before > 0,
    has(Before, Class).

%!  agent(+Verb, -Noun) is semidet.
%
%   Noun does what Verb says: it is the subject, or follows "by" in a passive.

agent(Verb, Noun) :-
    (   passive(Verb)
    ->  once(( oblique(Verb, Preposition, Noun),
               spelt(Preposition, [by, 'at the hands of']),
               \+ has_any(Noun, [month, period, weekday, number]),
               \+ aftermath(Verb, Preposition),
               \+ nearer_harm(Verb, Preposition),
               \+ ( has(Noun, instrument), ( \+ has(Noun, party) ; Noun =:= Preposition + 1 ) ),
               \+ ( up(Preposition, _, Head), has(Head, noun), has_any(Head, [kind(_), thing]),
                    \+ lemma(Verb, subject), \+ ( has(Verb, ditransitive), up(Head, dobj, Verb) ) )
             ))
    ;   subject(Verb, Noun)
    ).

%   "By" goes with what came after the harm: "were kidnapped and then freed by the army".

aftermath(Verb, By) :-
    has(Verb, negative),
    \+ has_any(Verb, [judicial, kind(prosecution)]),
    conjunct(Verb, Later),
    Later > Verb,
    Later < By,
    has(Later, verb),
    (   \+ has_any(Later, [negative, judicial, light, senses])
    ;   has(Later, positive)
    ;   has(Verb, kind(violence)),
        \+ has(Later, kind(violence)),
        between(Verb, Later, Word),
        spelt(Word, [later, subsequently, eventually])
    ),
    !.

%   Or with another harm: "were abducted in revenge for the killing of a rebel by the army".

nearer_harm(Verb, By) :-
    has(Verb, kind(violence)),
    between(Verb, By, Harm),
    has(Harm, noun),
    has_any(Harm, [fatal, custodial]),
    phrase_of(Harm, Of, _),
    lemma(Of, of),
    Of < By,
    !.

%!  object(+Verb, -Noun) is nondet.
%
%   Noun is the subject of a passive, or an object. The indirect one comes first.

object(Verb, Noun) :-
    passive(Verb),
    subject(Verb, Noun).
object(Verb, Noun) :-
    complement(Verb, Label, Word),
    (   Label == oprd                               % "suffered cruel or degrading treatment"
    ->  once(( conjunct(Word, Last), has(Last, noun), has(Last, negative) ))
    ;   memberchk(Label, [dative, dobj])
    ),
    \+ has_any(Word, [preposition, relative]),
    Noun = Word.
object(Verb, Noun) :-                               % "the man whom police arrested"
    first_conjunct(Verb, First),
    up(First, relcl, _),
    \+ passive(Verb),
    \+ ( complement(Verb, Label, Word), memberchk(Label, [dobj, ccomp, xcomp]), Word > Verb ),
    dep(First, nsubj, Subject),
    \+ has(Subject, relative),
    \+ ( dep_in(First, [prep, advmod], Where), Where < Subject ),
    antecedent(Verb, Noun).
object(Verb, Noun) :-                               % "allowed prisoners to write"
    (   has_any(Verb, [directing, ditransitive, personal, kind(praise)])
    ;   spelt(Verb, [leave, hold])
    ),
    complement(Verb, Label, Clause),
    memberchk(Label, [ccomp, oprd, xcomp]),
    \+ tense(Clause, _),
    dep_in(Clause, [nsubj, nsubjpass], Noun).
