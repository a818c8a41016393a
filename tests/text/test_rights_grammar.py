"""What the rights grammar reads from report prose. The sentences are model-written."""

import pytest

from nesy.text import parse

A, L, D, H = "asserted", "alleged", "denied", "hypothetical"


def described(text):
    events = {}
    for fact in parse(text).facts:
        if fact.name != "unread":
            events.setdefault(fact.args[0], {}).setdefault(fact.name, []).append(fact.args[1:])
    return list(events.values())


def events(text):
    return [(*event["event"][0], *event["stance"][0]) for event in described(text)]


ONE_EVENT = """
Police arrested three journalists. | suppress police > journalists
Three journalists were arrested by the police in Cairo on 3 May. | suppress police > journalists
Thousands of families were forcibly evicted. | suppress unknown > families
Security forces torture detainees. | suppress security forces > detainees
Iraqi forces have launched airstrikes on rebel fighters. | suppress iraqi forces > rebel fighters
Police Arrest Protesters in Capital | suppress police > protesters
POLICE ARRESTED THE PROTESTERS. | suppress police > protesters
CAIRO (AP) -- Last week, on 6 May, the army expelled 20 aid workers. | suppress army > aid workers
Italy and its allies signed a treaty. | support italy > its allies
Beijing detained the lawyers. | suppress beijing > lawyers
The government failed to protect religious minorities. | suppress government > religious minorities
The government did not provide food to the refugees. | suppress government > refugees
The government withheld aid from the flood victims. | suppress government > flood victims
The state refused to release the prisoners. | suppress state > prisoners
Officials did little to stop attacks on minorities. | suppress officials > minorities
Police stopped protecting the villagers. | suppress police > villagers
Families received no compensation from the state. | suppress state > families
Authorities denied prisoners medical care. | suppress authorities > prisoners
Officials prevented women from voting. | suppress officials > women
Women faced discrimination from employers. | suppress employers > women
Migrants were subjected to forced labour by employers. | suppress employers > migrants
Sanctions were imposed on the generals by the European Union. | suppress european union > generals
The government's crackdown on journalists continued. | suppress government > journalists
The army didn’t protect the “displaced families”. | suppress army > displaced families
The Red Cross provided food and shelter to the displaced. | support red cross > displaced
The government lifted the ban on opposition parties. | support government > opposition parties
The president ordered the release of 200 prisoners. | support president > prisoners
The state has yet to compensate the victims. | suppress state > victims
Officials were not able to protect witnesses. | suppress officials > witnesses
The state cannot protect the miners. | suppress state > miners
Neither party protected the villagers. | suppress party > villagers
Officers held the lawyer for 12 days without charge. | suppress officers > lawyer
Refugees were denied access to asylum procedures. | suppress unknown > refugees
Rebels threatened to kill the hostages. | suppress rebels > hostages
Dr. Ali, a U.S. citizen, was detained by Gen. Musa's men. | suppress gen. musa's men > dr. ali
"""


@pytest.mark.parametrize("case", ONE_EVENT.strip().splitlines())
def test_one_asserted_event(case):
    text, _, expected = case.partition(" | ")
    relation, _, parties = expected.partition(" ")
    assert events(text) == [(relation, *parties.split(" > "), A)]


@pytest.mark.parametrize(
    ("text", "relation", "stance"),
    [
        ("Guards reportedly beat prisoners.", "suppress", L),
        ("Witnesses said that guards beat prisoners.", "suppress", L),
        ("Guards beat prisoners, witnesses said.", "suppress", L),
        ("According to witnesses, guards beat prisoners.", "suppress", L),
        ("There were reports that guards beat prisoners.", "suppress", L),
        ("There were reports of torture of prisoners by guards.", "suppress", L),
        ("Amnesty accused the guards of beating prisoners.", "suppress", L),
        ("The inquiry found that guards beat prisoners.", "suppress", A),
        ("The guards admitted that they beat prisoners.", "suppress", A),
        ("The guards denied beating prisoners.", "suppress", D),
        ("The minister denied that guards beat prisoners.", "suppress", D),
        ("The minister rejected claims that guards had beaten prisoners.", "suppress", D),
        ("Guards did not beat prisoners.", "neutral", D),
        ("Guards never beat prisoners.", "neutral", D),
        ("Guards avoided beating prisoners.", "neutral", D),
        ("Guards left instead of beating prisoners.", "neutral", D),
        ("No guards beat prisoners.", "neutral", D),
        ("No prisoners were beaten by guards.", "neutral", D),
        ("Guards neither starved nor beat prisoners.", "neutral", D),
        ("There were no reports that guards beat prisoners.", "neutral", D),
        ("Guards may beat prisoners.", "suppress", H),
        ("Guards plan to beat prisoners.", "suppress", H),
        ("If guards beat prisoners, the inspector will object.", "suppress", H),
        ("The colonel urged the guards to release the prisoners.", "support", H),
        ("Is it true that guards beat prisoners?", "suppress", H),
    ],
)
def test_stance(text, relation, stance):
    found = {event for event in events(text) if event[1:3] == ("guards", "prisoners")}
    assert found == {(relation, "guards", "prisoners", stance)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Police and soldiers attacked students and teachers.",
         "police>students police>teachers soldiers>students soldiers>teachers"),
        ("Soldiers who had entered the village killed farmers and burned homes.",
         "soldiers>farmers soldiers>homes"),
        ("The activists, who were detained by the militia, were released by the government.",
         "government>activists militia>activists"),
        ("Soldiers killed the villagers who had helped the rebels.",
         "soldiers>villagers villagers>rebels"),
        ("The man whom the police arrested was tortured by guards.", "guards>man police>man"),
        ("Protesters attacked by police were helped by doctors.",
         "doctors>protesters police>protesters"),
        ("Police arrested the men and beat them.", "police>men police>men"),
        ("Journalists were harassed and beaten by supporters.",
         "supporters>journalists supporters>journalists"),
        ("Rebels seized the town, and the army shelled the port.", "rebels>town army>port"),
        ("Soldiers fired on a farmer who was grazing his cattle, killing him.",
         "soldiers>farmer soldiers>farmer"),
        ("The state denied food to the prisoners and tortured them.",
         "state>prisoners state>prisoners"),
        ("Ali was arrested in March, held incommunicado and tortured by guards.",
         "unknown>ali unknown>ali guards>ali"),
        ("The government investigated the killing of the journalists.",
         "government>journalists unknown>journalists"),
        ("Police fled (rebels killed the mayor).", "rebels>mayor"),
    ],
)  # fmt: skip
def test_several_clauses(text, expected):
    assert [f"{actor}>{recipient}" for _, actor, recipient, _ in events(text)] == expected.split()


def test_the_ontology_of_the_papers_sentence():
    [event] = described(
        "Security forces are regularly participating in the abducting of minorities."
    )
    assert event["event"] == [("suppress", "security forces", "minorities")]
    assert event["aspect"] == [("abduct", "physical_integrity")]
    assert set(event["judgment"]) == {
        ("presence", "are"),
        ("quantity", "regularly"),
        ("giving", "participate"),
    }


def test_the_papers_table_of_relations():
    law = (
        "The 1992 Anti-terrorist Law suspended the requirement that the police obtain warrants "
        "in order to make arrest."
    )
    action = (
        "The Government contends disciplinary action against police who are guilty of violating "
        "human rights."
    )
    assert events(law)[0][:3] == ("support", "anti-terrorist law", "police")
    assert events(action)[0][:3] == ("suppress", "government", "police")


@pytest.mark.parametrize(
    ("text", "counts", "relation"),
    [
        ("The court upheld the rights of the workers.", (2, 0), "support"),
        ("The court violated the rights of the workers.", (0, 2), "suppress"),
        ("The court upheld the detention of the workers.", (1, 1), "neutral"),
        ("The court appointed the workers.", (0, 0), "neutral"),
    ],
)
def test_the_larger_count_gives_the_relation(text, counts, relation):
    event = described(text)[0]
    assert (event["valence"], event["event"][0][0]) == ([counts], relation)


def test_a_promise_is_not_the_act():
    [event] = described("The ministry promised to help the farmers.")
    assert event["act"] == [("promise", "agreement")]


def test_negation_and_date():
    [event] = described("In March 2019 the state failed to protect the miners.")
    assert (event["negation"], event["date"]) == ([("fail",)], [(2019, 3)])
