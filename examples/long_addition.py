"""Learn to read MNIST digits from 2,000 sums of two 15-digit numbers."""

import nesy
from nesy import datasets

kb = nesy.load_kb(nesy.bundled("kb/addition.pl"))
kb.bind("digit", nesy.LeNet(10))
kb.fit("long_addition", datasets.number_sums(*datasets.mnist("train"), 15), seed=0)

images, labels = datasets.mnist("test")
print("digits:", kb.evaluate("digit", zip(images, labels, strict=True)))

xs, ys, total = datasets.number_sums(images, labels, 100)[0]
best = next(kb.abduce("long_addition(Xs, Ys, Sum)", Xs=xs, Ys=ys, Sum=total))
print(f"The likeliest reading of a 100-digit sum has probability {best.probability:.3g}.")
