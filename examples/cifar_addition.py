"""Addition where an airplane is 0, an automobile is 1, and so on through CIFAR-10.

The network is a linear head on a frozen DINOv2, which saw no labels. The first run downloads it
and encodes each image, which takes minutes; the features are then cached.
"""

import nesy
from nesy import datasets

kb = nesy.load_kb(nesy.bundled("kb/addition.pl"))
kb.bind("digit", nesy.ImageEncoder(10))
kb.fit("addition", datasets.pair_sums(*datasets.cifar10("train")), seed=0)

print(kb.evaluate("digit", zip(*datasets.cifar10("test"), strict=True)))
