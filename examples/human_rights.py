"""From a report to who did what to whom, how severe it is, and the clause that says so.

    python examples/human_rights.py            # with the severity clauses that ship with nesy
    python examples/human_rights.py --learn    # learn them again; needs the PLV data

The report is made up. The output is a reading of a text, not a finding of fact.
"""

import sys
from itertools import product

import nesy
from nesy.datasets import plv
from nesy.files import bundled

REPORT = """
In March 2019 the police, who had surrounded the square, arrested and beat dozens of students.
Two journalists were reportedly tortured by prison guards. The army denied that its soldiers
had killed villagers. The government failed to protect religious minorities. In 2021 the police
released the students, and the Red Cross provided food to displaced families. The weather was mild.
"""
VERBS = ["beat", "shot", "jailed", "raped", "fed", "freed", "helped", "praised", "met", "rescued"]
VICTIMS = ["students", "miners", "monks"]

kb = nesy.load_kb(bundled("kb/rights.pl"))
reading = nesy.parse(REPORT)
kb.add(reading.facts)
print(reading.summary(), *reading.unread, sep="\n", end="\n\n")

for row in kb.query("incident(Actor, Act, Recipient, Relation, Stance, Severity, _, _)"):
    print("".join(f"{cell:<22}" for cell in row.values()).rstrip())

print("\nWho is the perpetrator?", [found["Who"] for found in kb.query("perpetrator(Who)")])
print("Who is the beneficiary?", [found["Who"] for found in kb.query("beneficiary(Who)")])
# The later release overrides the arrest in this view alone: the police stay a perpetrator.
print("Police and students now:", next(kb.query("standing(police, students, Relation)")))

torture = next(kb.query("act(Event, torture, _)"))["Event"]
for found in kb.query("because(severe(Event), Clause)", Event=torture):
    print("Why is the torture severe?", found["Clause"])

# Entity generalisation: learn who the perpetrator is, by clauses with variables and then without.
cases = nesy.load_kb(bundled("kb/rights.pl"))
words = product(["Police", "Guards"], VERBS, VICTIMS)
cases.add(nesy.parse(" ".join(" ".join(sentence) + "." for sentence in words)).facts)
harms = [(found["Event"], found["Who"]) for found in cases.query("harm(Event, Who, _)")]
parties = cases.query("event(Event, _, _A, _R), member(Who, [_A, _R])")
others = sorted({(found["Event"], found["Who"]) for found in parties} - set(harms))
modes = ["modeh(1, culprit(+event, -party))", "modeb(1, event(+event, #relation, -party, -party))"]
for ground in (False, True):
    theory = cases.learn("culprit/2", pos=harms, neg=others, modes=modes, ground=ground)
    print(f"\nWith ground={ground}:", *theory.clauses[:2], sep="\n")

if "--learn" in sys.argv:
    rows = {f"news {number}": row for number, row in enumerate(plv("train"))}
    kb.add(nesy.parse({name: row.sentence for name, row in rows.items()}).facts)
    main = {m["Event"]: rows.get(m["File"]) for m in kb.query("main_event(File, Event)")}
    labelled = {event: row for event, row in main.items() if row}

    theory = kb.learn(
        "severe/1",
        pos=[event for event, row in labelled.items() if row.severe],
        neg=[event for event, row in labelled.items() if not row.severe],
    )
    print("\nThe global picture:", theory, sep="\n")
    print("\nThe local picture, for the torture:", *theory.fired(torture), sep="\n")
