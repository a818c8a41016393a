"""Read a 4x4 Sudoku from one image. Training sees solved boards, and the labels of only one."""

import random

import torch
from torch import nn

import nesy
from nesy import datasets


class CellReader(nn.Module):
    """From boards [batch, 32, 32] to the logits of their cells, [batch, 16, 4]."""

    def __init__(self):
        super().__init__()
        self.read = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 4))

    def forward(self, boards):
        return self.read(boards.unfold(1, 8, 8).unfold(2, 8, 8).reshape(-1, 16, 64))


def boards(split, count):
    """Images of solved boards in scikit-learn's 8x8 handwriting, each with its cells."""
    grids = [("".join(map(str, grid)), grid) for grid in random.choices(solutions, k=count)]
    for digits, grid in datasets.spell(grids, "01234", *datasets.digits(split)):
        yield torch.stack(digits).view(4, 4, 8, 8).transpose(1, 2).reshape(32, 32) / 255, grid


random.seed(0)
kb = nesy.load_kb(nesy.bundled("kb/sudoku.pl"))
solutions = [answer["Cells"] for answer in kb.query("solved(Cells)")]
kb.bind("cell", CellReader())

# The rules hold under any renaming of the digits, so one labelled board must say which is which.
(first, cells), *others = boards("train", 300)
kb.fit(
    [nesy.Example("sudoku(Image, _)", Image=image) for image, _ in others],
    labelled={"cell": [(first, place, digit) for place, digit in enumerate(cells, 1)]},
    seed=0,
)

test = list(boards("test", 200))
print(kb.evaluate("sudoku", test))

image, cells = test[0]
image[:8] = 0
print("With its top row wiped, the rules still recover the board:")
print(next(kb.abduce("sudoku(Image, Cells)", Image=image)).answer["Cells"], cells, sep="\n")
