"""What a program forbids in a theory: Aleph's `prune/1`, and its constraints `false :- Body`."""

from pathlib import Path
from typing import Any

import numpy as np

from nesy.errors import PrologError
from nesy.induction.encoding.background import Array, Background, distinct
from nesy.induction.encoding.codes import among, decode, encode
from nesy.induction.encoding.literals import Conjunction, HerbrandEncoding
from nesy.induction.examples import Tuples, split_target
from nesy.induction.modes import goal_of
from nesy.induction.theory import Theory, proofs
from nesy.induction.theory.horn import ClauseWriter
from nesy.prolog import library, write
from nesy.terms import String

_MOST_VIOLATIONS, _MOST_SUSPECTS = 1000, 3


class Constraints:
    """Judges clauses and theories. With nothing to judge by, it asks Prolog nothing more."""

    def __init__(self, background: Background) -> None:
        self._background, self._kinds = background, set()
        if {"prune/1", "aleph_false/0"} & background.predicates().keys():
            self._kinds = set(self._ask("kinds"))
        self.on_clauses = not self._kinds.isdisjoint({"prune", "clause"})
        self.refusals = 0

    def keeps(self, encoding: HerbrandEncoding, literals: Conjunction) -> bool:
        """Whether `prune/1` lets a clause begin with these literals."""
        return "prune" not in self._kinds or not self._refuses("pruned", _term(encoding, literals))

    def admits(self, encoding: HerbrandEncoding, literals: Conjunction) -> bool:
        """Whether the clause with these literals may be in a theory."""
        if not self.on_clauses:
            return True
        covered = encoding.covered(encoding.satisfying(literals))
        counts = ((covered & side).bit_count() for side in (encoding.positive, encoding.negative))
        return self.allows(_term(encoding, literals), *counts)

    def allows(self, clause: Any, positives: int, negatives: int) -> bool:
        """The same for a term `Head :- Body` that covers so many examples."""
        if "prune" in self._kinds and self._refuses("pruned", clause):
            return False
        return not (
            "clause" in self._kinds and self._refuses("rejected", clause, positives, negatives)
        )

    def suspects(self, theory: Theory, pos: Array) -> list[Array]:
        """Sets of atoms, as codes. The theory keeps more constraints if one set is false.

        Where a violation rests on several atoms that are no examples, each clause may be to blame.
        """
        found = (encode(self._background, theory.target, each) for each in self._violations(theory))
        unknown = [atoms for codes in found if len(atoms := codes[~among(codes, pos)])]
        if certain := [atoms for atoms in unknown if len(atoms) == 1]:
            return [np.vstack(certain)]
        if not unknown:
            return []
        atoms = distinct(np.vstack(unknown))
        texts, tuples = [c.text for c in theory.clauses], decode(self._background, atoms)
        proved = proofs(theory.program, theory.target, theory.text, texts, tuples)[1:]
        first = among(atoms, unknown[0])
        return [atoms[numbers] for numbers in proved if first[numbers].any()][:_MOST_SUSPECTS]

    def faults(self, theory: Theory) -> tuple[int, int, int]:
        """What orders theories: their errors, then their violations, then their length."""
        return theory.training.errors, len(self._violations(theory)), len(theory.text)

    def notes(self, theory: Theory) -> list[str]:
        """On a constraint that a finished theory still breaks."""
        if not theory.clauses or not (violations := self._violations(theory)):
            return []
        name = split_target(theory.target)[0]
        atoms = " and ".join(write(goal_of(name, args)) for args in violations[0])
        cause = f", as it proves {atoms}" if atoms else ""
        return [f"The theory breaks a constraint (false :- ...){cause}."]

    def _violations(self, theory: Theory) -> list[Tuples]:
        """For each way in which a theory breaks a constraint, the target's atoms that take part."""
        if "theory" not in self._kinds:
            return []
        text, target = String(theory.text), split_target(theory.target)
        try:
            found = self._ask("violations", *target, text, _MOST_VIOLATIONS)
        except PrologError as error:
            raise PrologError(f"A constraint (false :- ...) cannot be checked: {error}") from None
        return [list(map(tuple, atoms)) for atoms in found]

    def _refuses(self, test: str, clause: Any, *counts: int) -> bool:
        try:
            refused = bool(self._ask(test, clause, *counts))
        except PrologError as error:
            judge = "prune/1" if test == "pruned" else "A constraint (false :- ...)"
            raise PrologError(f"{judge} cannot judge {write(clause)}: {error}") from None
        self.refusals += refused
        return refused

    def _ask(self, name: str, *args: Any) -> Any:
        library(Path(__file__).with_suffix(".pl"))
        program, seconds = self._background.program, self._background.deadline.left()
        return program.call("nesy_constraints", name, *args, time_limit=seconds)


def _term(encoding: HerbrandEncoding, literals: Conjunction) -> Any:
    return ClauseWriter(encoding).clause(literals, bound=True)
