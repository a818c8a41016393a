"""Formulas whose digits are CIFAR-10 photographs. The operators stay handwritten.

The network is a linear head on a frozen DINOv2, as in cifar_addition.py.
"""

import nesy
from nesy import datasets


def formulas(split):
    symbols = datasets.cifar_symbols(split, datasets.HWF_SYMBOLS)
    return datasets.spell(datasets.hwf_formulas(split), datasets.HWF_SYMBOLS, *symbols)


kb = nesy.load_kb(nesy.bundled("kb/formulas.pl"))
kb.bind("symbol", nesy.ImageEncoder(13))
kb.fit("formula", formulas("train"), seed=0)

print("whole formulas:", kb.evaluate("formula", formulas("test")))
