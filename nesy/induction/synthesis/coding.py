"""The length of a description: a program, and what it takes to get the examples from it."""

from math import e, log2
from typing import NamedTuple

from nesy.induction.encoding.background import identity
from nesy.induction.encoding.herbrand import BITS_PER_ATOM
from nesy.induction.examples import Tuples
from nesy.induction.search.cover import NOISE

_ALL_OUTPUTS = 30  # bits at least, so that a handful of examples, as of odd/1, pay for a program


class Coding(NamedTuple):
    output: float
    """The bits to state an output that the program does not give."""
    label: float
    """The further bits for each error, where there is no output."""
    functional: bool
    """Whether many positives show one output for each input, so that any surplus is a surprise."""

    @classmethod
    def of(cls, pos: Tuples, outputs: tuple[int, ...]) -> "Coding":
        values = {identity([row[at] for at in outputs]) for row in pos}
        least = _ALL_OUTPUTS / len(pos)
        bits = (max(log2(2 * len(values)), least), 0.0) if outputs else (0.0, least)
        inputs = {identity([v for at, v in enumerate(row) if at not in outputs]) for row in pos}
        return cls(*bits, len(inputs) == len(pos))

    def length(
        self, size: float, examples: int, missed: float, wrong: float, surplus: float
    ) -> float:
        """In atoms. `surplus` is the bits that pick the positives out of the program's answers."""
        errors, bits = missed + wrong, surplus + self.output * missed
        bits += errors and errors * (self.label + log2(e * examples / errors))
        surprises = bool(errors) + bool(surplus and self.functional)
        return size + NOISE * surprises + bits / BITS_PER_ATOM
