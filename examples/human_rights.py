"""From a report to who did what to whom, how severe it is, and the clause that says so.

    python examples/human_rights.py            # with the severity clauses that ship with nesy
    python examples/human_rights.py --learn    # learn them again; needs the PLV data

The report is made up. The output is a reading of a text, not a finding of fact.
"""

import sys

import nesy
from nesy.datasets import plv
from nesy.files import bundled

REPORT = """
In March 2019 the police, who had surrounded the square, arrested and beat dozens of students.
Two journalists were reportedly tortured by prison guards. The army denied that its soldiers
had killed villagers. The government failed to protect religious minorities. In 2021 the police
released the students, and the Red Cross provided food to displaced families. The weather was mild.
"""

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

    # Entity generalisation: who did a severe act, by clauses with variables and then without.
    parties = [
        (event, found[role], row.severe and role == "Actor")
        for event, row in labelled.items()
        for found in kb.query("event(Event, _, Actor, Recipient)", Event=event)
        for role in found
    ]
    pos = {(event, party) for event, party, guilty in parties if guilty}
    neg = {(event, party) for event, party, _ in parties} - pos
    modes = [
        "modeh(1, culprit(+event, -party))",
        "modeb(1, actor(+event, -party))",
        "modeb(1, recipient(+event, -party))",
        "modeb(1, kind(+event, #kind))",
    ]
    for ground in (False, True):
        theory = kb.learn("culprit/2", pos=sorted(pos), neg=sorted(neg), modes=modes, ground=ground)
        print(f"\nWith ground={ground}:", *theory.clauses[:3], sep="\n")
