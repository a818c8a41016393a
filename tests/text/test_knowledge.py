"""kb/rights.pl and kb/stories.pl over parsed text."""

import random

import pytest

import nesy
from nesy.files import bundled


def knowing(name, text):
    kb = nesy.load_kb(bundled(f"kb/{name}.pl"))
    kb.add(nesy.parse(text, grammar=name).facts)
    return kb


def each(kb, goal):
    return [answer["X"] for answer in kb.query(goal)]


def test_roles():
    kb = knowing(
        "rights",
        "Police beat and arrested students. Guards allegedly raped a nurse. Monks were deported. "
        "The army denied killing farmers. Soldiers did not loot shops. Rebels may attack the town. "
        "Amnesty accused the navy. Doctors helped the students. Judges restricted free speech.",
    )
    assert each(kb, "perpetrator(X)") == ["police", "guards", "judges"]
    assert each(kb, "victim(X)") == ["students", "nurse", "monks"]
    assert each(kb, "supporter(X)") == ["doctors"]
    assert each(kb, "beneficiary(X)") == ["students"]
    assert each(kb, "suppress(amnesty, X)") == ["navy"]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("The army beat the monks. The army fed the monks.", "support"),
        ("The army fed the monks. The army beat the monks.", "suppress"),
        ("In 2021 the army fed the monks. The army beat the monks in June 2019.", "support"),
        ("The army beat the monks. The army will feed the monks.", "suppress"),
    ],
)
def test_a_later_act_overrides_in_one_view_only(text, last):
    kb = knowing("rights", text)
    assert each(kb, "standing(army, monks, X)") == [last]
    assert each(kb, "perpetrator(X)") == ["army"]


def test_severity_and_the_clause_that_says_so():
    kb = knowing(
        "rights",
        "Guards tortured the monks. Police arrested the nuns. Doctors helped the monks. "
        "The mayor criticised the monks. Guards did not torture the nuns.",
    )
    severities = each(kb, "incident(_, _, _, _, _, X, _, _)")
    assert severities == ["severe", "severe", "non_severe", "non_severe", "non_severe"]
    [clause, *_] = each(kb, "act(_E, torture, violence), because(severe(_E), X)")
    assert "violence" in str(clause)


def test_the_shipped_severity_can_be_learned_again():
    verbs = ["tortured", "shot", "killed", "beat", "arrested", "jailed", "helped", "praised"]
    people = ["monks", "nuns", "miners", "farmers", "poets"]
    kb = knowing("rights", " ".join(f"Police {v} the {p}." for v in verbs for p in people))
    violent = each(kb, "kind(X, violence)")
    others = [event for event in each(kb, "event(X, _, _, _)") if event not in violent]
    theory = kb.learn("severe/1", pos=violent, neg=others, seed=0)
    assert each(kb, "severity(X, severe)") == violent
    assert theory.fired(violent[0]) == theory.clauses
    assert theory.fired(others[0]) == []


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Mary and Bo went back to the hall.", "move subject:mary subject:bo place:hall"),
        ("Bo handed the red ball to Al.", "give subject:bo object:red_ball recipient:al"),
        ("Mice are afraid of wolves.", "afraid subject:mouse object:wolf"),
        ("Bo is either in the park or the hall.", "be subject:bo place:park place:hall"),
        ("What is the hall east of?", "east subject:hall"),
        ("Who received the milk?", "give object:milk"),
    ],
)
def test_story_facts(sentence, expected):
    kb = knowing("stories", sentence)
    roles = [f"{r['R']}:{r['W']}".replace(" ", "_") for r in kb.query("role(_, R, W)")]
    assert [*each(kb, "verb(_, X)"), *roles] == expected.split()


def test_the_background_answers_nothing_and_sees_no_later_statement():
    kb = knowing(
        "stories", "Bo went to the hall. Then he ran to the park. Where is Bo? Bo went to the inn."
    )
    assert each(kb, "answer(_, X)") == []
    assert each(kb, "asks(_Q, _), latest(_Q, bo, place, _S), place(_S, X)") == ["park"]


def test_a_learned_answering_rule_holds_for_unseen_words():
    rng, stories, answers = random.Random(0), {}, []
    for number in range(40):
        moves = [
            (rng.choice(["Al", "Bo", "Cy"]), rng.choice(["hall", "park", "inn", "shed"]))
            for _ in range(5)
        ]
        who = moves[0][0]
        told = "".join(f"{name} went to the {place}. " for name, place in moves)
        stories[f"story {number}"] = f"{told}Where is {who}?"
        answers.append([dict(moves)[who]])
    kb = knowing("stories", stories)
    kb.add(
        [nesy.Term("given", *pair) for pair in zip(each(kb, "asks(X, _)"), answers, strict=True)]
    )
    kb.learn("answer/2", form="rules", seed=0)
    new = "Zed ran to the attic. Zed walked to the pier. Yo went to the cave. Where is Zed?"
    kb.add(nesy.parse(new, grammar="stories").facts)
    assert each(kb, "source(_Q, text, _, _), asks(_Q, _), reply(_Q, X)") == [["pier"]]
