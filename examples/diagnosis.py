"""Find out why a tap is dry. There is no network here, only choices with prior weights."""

from itertools import islice

import nesy

kb = nesy.load_kb(nesy.bundled("kb/diagnosis.pl"))

print("The tap and the hose are dry. The likeliest causes:")
for explanation in islice(kb.abduce("dry(tap), dry(hose)"), 3):
    print(" ", explanation)

kb.add("lights_on")
print("The lights are on, which rules out a power cut:")
for explanation in islice(kb.abduce("dry(tap), dry(hose)"), 3):
    print(" ", explanation)

for part in ["main_pump", "spare_pump", "filter"]:
    chance = kb.probability("faulty(Part, yes)", given="dry(tap), dry(hose)", Part=part)
    print(f"{part} is faulty with probability {chance:.2f}")
