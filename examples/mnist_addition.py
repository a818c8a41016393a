"""Learn to read MNIST digits from the sums of pairs. No digit is ever labelled."""

import nesy
from nesy import datasets

kb = nesy.load_kb(nesy.bundled("kb/addition.pl"))
kb.bind("digit", nesy.LeNet(10))
kb.fit("addition", datasets.pair_sums(*datasets.mnist("train")), seed=0)

images, labels = datasets.mnist("test")
print("digits:", kb.evaluate("digit", zip(images, labels, strict=True)))
print("sums:  ", kb.evaluate("addition", datasets.pair_sums(images, labels)))
print(kb.distribution("addition(X, Y, Sum)", X=images[0], Y=images[1])[:2])
