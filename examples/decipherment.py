"""Decipher twelve unknown symbols from equations that are marked only true or false.

With --cifar the digits are CIFAR-10 photographs, read by a frozen DINOv2 as in cifar_addition.py.
"""

import sys

import nesy
from nesy import datasets
from nesy.datasets import EQUATION_SYMBOLS

cifar = "--cifar" in sys.argv
symbols = datasets.cifar_symbols if cifar else datasets.hwf_symbols


def equations(split, count):
    rows = datasets.spell(
        datasets.equations(count), EQUATION_SYMBOLS, *symbols(split, EQUATION_SYMBOLS)
    )
    return [nesy.Example("equation(E)", E=images, target=holds) for images, holds in rows]


kb = nesy.load_kb(nesy.bundled("kb/equations.pl"))
kb.bind("symbol", nesy.ImageEncoder(12, hidden=128) if cifar else nesy.LeNet(12))
kb.fit(equations("train", 10_000), seed=0)

test = equations("test", 1_000)
print(kb.evaluate(test))
for example in test[:4]:
    print(*kb.predict("symbol", example.bindings["E"]), "is", bool(example.target))
