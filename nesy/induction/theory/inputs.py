"""An encoding as its user sees it: which atom is which input of the machine."""

from collections.abc import Sequence
from typing import Any

from nesy.errors import NesyError
from nesy.induction.encoding.background import Array
from nesy.induction.encoding.codes import among, encode, show
from nesy.induction.encoding.literals import HerbrandEncoding
from nesy.induction.theory.horn import ClauseWriter
from nesy.prolog import write


class Inputs(Sequence[str]):
    """The inputs as Prolog goals. V0, V1, ... are the template's variables, and L0, ... local."""

    def __init__(self, encoding: HerbrandEncoding) -> None:
        self._encoding, self._writer = encoding, ClauseWriter(encoding)

    def __len__(self) -> int:
        return len(self._encoding.literals)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        return write(self._writer.literal(self._encoding.literals[index]))

    @property
    def head(self) -> str:
        return write(self._writer.head_goal())

    @property
    def steps(self) -> list[str]:
        """The atoms that introduce the other variables."""
        return [write(self._writer.atom(atom)) for atom in self._encoding.template.atoms]

    @property
    def bindings(self) -> int:
        """The number of rows, over all training examples."""
        return self._encoding.template.bindings.rows

    def rows(self, example: Any) -> Array:
        """What the machine saw of a training example: bool [bindings, inputs]."""
        template, target = self._encoding.template, self._writer.head.indicator
        wanted = encode(template.background, target, [example])
        found = among(template.examples, wanted).nonzero()[0]
        if not len(found):
            shown = show(template.background, target, wanted[0])
            raise NesyError(f"{shown} is no training example.")
        return self._encoding.matrix(int(found[0]))

    def __str__(self) -> str:
        lines = [f"{self.head}: {len(self):,} inputs over {self.bindings:,} bindings"]
        lines += [f"  step  {step}" for step in self.steps]
        return "\n".join(lines + [f"{i:6}  {goal}" for i, goal in enumerate(self)])
