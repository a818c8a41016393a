"""Learn which trains go east, from a few that do and a few that do not.

python examples/trains.py
"""

import nesy
from nesy.files import bundled

# The file holds the trains, the examples, and modes that say what a rule may mention.
kb = nesy.load_kb(bundled("kb/trains.pl"))
theory = kb.learn("eastbound/1", seed=0)
print(theory)

# The rules are now a predicate like any other, and hold for trains that they never saw.
kb.add([nesy.Term("car", "coal_car", "night_freight", "long", "open", "red", 45)])
print("The night freight goes east:", any(True for _ in kb.query("eastbound(night_freight)")))
print("By this clause:", *theory.fired(("night_freight",)), sep="\n")
