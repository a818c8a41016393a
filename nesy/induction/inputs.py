"""An encoding as its user sees it: which atom is which input of the machine."""

from collections.abc import Sequence
from typing import Any

from nesy.errors import NesyError
from nesy.induction import examples
from nesy.induction.background import Array
from nesy.induction.encoding import Encoding
from nesy.induction.horn import Writer
from nesy.induction.modes import goal_of, name_of
from nesy.induction.theory import as_tuples
from nesy.prolog import write
from nesy.terms import Var


class Inputs(Sequence[str]):
    """The inputs as Prolog goals. V0, V1, ... are the template's variables, and L0, ... local."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self._writer = encoding, Writer(encoding)

    def __len__(self) -> int:
        return len(self._encoding.literals)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        return write(self._writer.literal(self._encoding.literals[index]))

    @property
    def head(self) -> str:
        mode = self._writer.head
        return write(goal_of(name_of(mode.goal), (Var(f"V{v}") for v in range(len(mode.places)))))

    @property
    def steps(self) -> list[str]:
        """The atoms that introduce the other variables."""
        return [write(self._writer.atom(atom)) for atom in self._encoding.template.atoms]

    @property
    def bindings(self) -> int:
        """The number of rows, over all training examples."""
        return self._encoding.template.table.rows

    def rows(self, example: Any) -> Array:
        """What the machine saw of a training example: bool [bindings, inputs]."""
        encoding, head = self._encoding, self._writer.head
        template, name, arity = encoding.template, name_of(head.goal), len(head.places)
        wanted = examples.encode(
            template.background, name, arity, as_tuples(head.indicator, [example])
        )
        found = examples.among(template.examples, wanted).nonzero()[0]
        if not len(found):
            raise NesyError(
                f"{examples.show(template.background, name, wanted[0])} is no training example."
            )
        return encoding.matrix(int(found[0]))

    def __str__(self) -> str:
        lines = [f"{self.head}: {len(self):,} inputs over {self.bindings:,} bindings"]
        lines += [f"  step  {step}" for step in self.steps]
        return "\n".join(lines + [f"{i:6}  {goal}" for i, goal in enumerate(self)])
