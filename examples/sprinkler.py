"""Learn a ProbLog program's weights from incomplete records, and then ask it with evidence."""

import random

import nesy

rng = random.Random(0)


def record():
    """One morning, of which each thing is noted two times in three."""
    cloudy = rng.random() < 0.4
    rain = cloudy and rng.random() < 0.7
    sprinkler = not cloudy and rng.random() < 0.3
    wet = (rain and rng.random() < 0.9) or (sprinkler and rng.random() < 0.8) or rng.random() < 0.05
    morning = {"cloudy": cloudy, "rain": rain, "sprinkler": sprinkler, "wet": wet}
    noted = [
        name if held else f"\\+ {name}" for name, held in morning.items() if rng.random() < 2 / 3
    ]
    return nesy.Example(", ".join(noted) or "true")


kb = nesy.load_kb(nesy.bundled("kb/sprinkler.pl"))
kb.fit([record() for _ in range(5000)], seed=0)
for clause, weights in kb.choices.items():
    print(f"{weights['true']:.2f}  {clause}")

for evidence in [{"wet": True}, {"wet": True, "cloudy": False}]:
    print(f"Given {evidence}:")
    for query, probability in kb.infer(given=evidence).items():
        print(f"  {query}: {probability:.2f}")

print("The likeliest morning with wet grass:", kb.most_probable(given="wet"))
