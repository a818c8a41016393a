"""One sum in five is random. A choice in the knowledge base lets training find that out."""

import random

import nesy
from nesy import datasets

random.seed(0)
sums = [
    (x, y, random.randrange(19) if random.random() < 0.2 else total)
    for x, y, total in datasets.pair_sums(*datasets.mnist("train"))
]

kb = nesy.load_kb(nesy.bundled("kb/noisy_addition.pl"))
kb.bind("digit", nesy.LeNet(10))
kb.fit("recorded_sum", sums, seed=0)

print(kb.choices["record"])
print(kb.evaluate("digit", zip(*datasets.mnist("test"), strict=True)))
