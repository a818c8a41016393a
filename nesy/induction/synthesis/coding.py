"""The length of a description: a program, and what it takes to get the examples from it."""

from math import e, log2
from typing import NamedTuple

from nesy.induction.encoding.background import identity
from nesy.induction.encoding.herbrand import BITS_PER_ATOM
from nesy.induction.examples import Tuples

_NOISE = 3.5  # atoms, to admit that some labels are wrong at all, or that a function is none
_FEW = 3  # positives
_ALL_OUTPUTS = 30  # bits at least, so that a handful of examples can pay for a program


class Coding(NamedTuple):
    output: float
    """The bits to state an output that the program does not give."""
    trust: float
    """That the positives were drawn evenly from all that is true, as a surplus assumes."""
    functional: bool
    """Whether many positives show one output for each input, so that any surplus is a surprise."""

    @classmethod
    def of(cls, pos: Tuples, outputs: tuple[int, ...]) -> "Coding":
        values = {identity([row[at] for at in outputs]) for row in pos}
        bits = max(log2(2 * len(values)), _ALL_OUTPUTS / len(pos)) if outputs else 0
        inputs = {identity([v for at, v in enumerate(row) if at not in outputs]) for row in pos}
        return cls(bits, len(pos) / (len(pos) + _FEW), len(inputs) == len(pos) > _FEW)

    def length(
        self, size: float, examples: int, missed: float, wrong: float, surplus: float
    ) -> float:
        """In atoms. `surplus` is the bits that pick the positives out of the program's answers."""
        errors, bits = missed + wrong, self.trust * surplus + self.output * missed
        bits += errors and errors * log2(e * examples / errors)
        surprises = bool(errors) + bool(surplus and self.functional)
        return size + _NOISE * surprises + bits / BITS_PER_ATOM
