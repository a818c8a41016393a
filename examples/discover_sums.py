"""Learn a recursive program and the digits at once, from lists of images and their sums.

Five images of each digit are labelled. The task is that of Meta_Abd (Dai and Muggleton, 2021).
Figures are in docs/benchmarks.md.
"""

import random

import torch

import nesy
from nesy import datasets


def sums(images, labels, lengths, rng):
    """For each of `lengths`, a list of images and the sum of their digits."""
    chosen = [rng.sample(range(len(images)), length) for length in lengths]
    return [([images[at] for at in places], int(labels[places].sum())) for places in chosen]


torch.manual_seed(0)
rng = random.Random(0)
images, labels = datasets.mnist()
few = [(image, digit) for digit in range(10) for image in images[labels == digit][:5]]
pos = sums(images, labels, rng.choices(range(2, 6), k=2000), rng)

kb = nesy.load_kb(nesy.bundled("kb/seen_sums.pl"), networks={"digit": nesy.ConvNet(10)})
found = kb.discover("total/2", pos=pos, labelled={"digit": few}, epochs=3, seed=0)
print(found)

images, labels = datasets.mnist("test")
print(kb.evaluate("digit", zip(images, labels, strict=True), likelihood=False))
for length in (5, 50):
    right = found.theory.score(sums(images, labels, [length] * 200, rng)).accuracy
    print(f"Lists of {length} images: {right:.1%} of the sums are right.")
