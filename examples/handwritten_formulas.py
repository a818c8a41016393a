"""Learn to read thirteen handwritten symbols from the values of formulas (HWF)."""

import nesy
from nesy import datasets


def formulas(split):
    texts = datasets.hwf_formulas(split)
    return datasets.spell(texts, datasets.HWF_SYMBOLS, *datasets.hwf_symbols(split))


kb = nesy.load_kb(nesy.bundled("kb/formulas.pl"))
kb.bind("symbol", nesy.LeNet(13))
kb.fit("formula", formulas("train"), seed=0)

test = formulas("test")
print(kb.evaluate("formula", test))
images, result = test[-1]
print(
    kb.predict("symbol", images), "is", kb.predict("value", [(images,)])[0], "and should be", result
)
