"""Learn to read sentencing elements from court judgments, with a tenth of the cases labelled.

The other cases give only the amount stolen and the prison term. The text encoder is frozen and its
features are cached; it needs the extra `encoders`. Figures are in docs/benchmarks.md.
"""

import nesy
from nesy import Example, Percept, Term, datasets

ERROR = "term(Amount, Elements, Term), Error is Term - Months"


def labelled(cases):
    """Each sentence with its tags, and each case's term with its known elements."""
    sentences = [
        Example("annotated(S, Tags)", S=Percept(sentence.text), Tags=ordered(sentence.tags))
        for case in cases
        for sentence in case.sentences
    ]
    return sentences + [
        Example("true", error=ERROR, Amount=c.amount, Months=c.months, Elements=ordered(c.elements))
        for c in cases
    ]


def unlabelled(cases):
    """The law holds in each case, and the elements should give about its term."""
    return [
        Example(
            "lawful(Sentences, Amount, Elements)",
            error=ERROR,
            Sentences=[Term("-", Percept(s.text), s.text) for s in case.sentences],
            Amount=case.amount,
            Months=case.months,
        )
        for case in cases
    ]


def ordered(tags):
    return [element for element in datasets.THEFT_ELEMENTS if element in tags]


def network():
    return nesy.TextEncoder(2, indexes=9, encoder="google-bert/bert-base-chinese")


if __name__ == "__main__":
    known = datasets.theft("labelled")
    unknown = datasets.theft("unlabelled")[len(known) :]

    kb = nesy.load_kb(nesy.bundled("kb/theft.pl"), nesy.bundled("kb/theft_cues.pl"))
    kb.bind("tag", network())
    kb.fit(labelled(known), epochs=20, seed=0)
    kb.fit(labelled(known) + unlabelled(unknown), epochs=4, seed=0)

    case = datasets.theft("test")[0]
    tags = kb.predict("annotated", [Percept(sentence.text) for sentence in case.sentences])
    elements = ordered({tag for each in tags for tag in each})
    [months] = kb.predict("term", [(case.amount, elements)])
    print(f"{case.amount} yuan, {elements}: {months:.1f} months; the court gave {case.months}")
