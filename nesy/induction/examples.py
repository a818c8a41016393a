"""The target and its examples, as users give them: as arguments, or as facts of the program."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from nesy.errors import LoadError, NesyError
from nesy.induction.declarations import determinations, refuse_constraint_learning
from nesy.induction.modes import arguments, indicator, name_of, read_mode
from nesy.prolog import Program, write
from nesy.streams import collected
from nesy.terms import Term, Var, split_indicator

Tuples = list[tuple[Any, ...]]
"""The arguments of each example."""


def split_target(target: str) -> tuple[str, int]:
    name, arity = split_indicator(str(target))
    if not arity:
        raise NesyError(f'Name the target with its arity, as in "eastbound/1", not {target!r}.')
    return name, arity


def as_tuples(target: str, examples: Iterable[Any]) -> Tuples:
    """Each example as its arguments. One may also be a `Term`, or a lone argument."""
    name, arity = split_target(target)
    if isinstance(examples, str) or not isinstance(examples, Iterable):
        raise NesyError(f"Give the examples of {target} as a list of tuples, not {examples!r:.40}.")
    found = []
    for number, example in enumerate(collected(examples), 1):
        if isinstance(example, Term) and example.name == name:
            example = example.args
        elif isinstance(example, list) and arity > 1:
            example = tuple(example)
        elif not isinstance(example, tuple):
            example = (example,)
        if len(example) != arity:
            raise NesyError(
                f"{target} takes {arity} argument{'s' * (arity > 1)}, "
                f"but example {number} has {len(example)}."
            )
        found.append(example)
    return found


def _labelled(program: Program, label: str) -> list[Any]:
    atom, defined = Var("Atom"), Term("current_predicate", Term("/", label, 1))
    return program.findall(atom, Term(",", defined, Term(label, atom)))


def program_examples(program: Program, label: str, target: str) -> Tuples:
    """The arguments of the target's atoms among the program's pos/1 or neg/1."""
    atoms = _labelled(program, label)
    name, _ = split_target(target)
    for atom in atoms:
        if indicator(atom) != target and name_of(atom) == name:
            raise LoadError(
                f"The example {label}({write(atom)}) does not have the arity of {target}."
            )
    return [arguments(atom) for atom in atoms if indicator(atom) == target]


def unused(program: Program, target: str) -> list[str]:
    """The program's examples of other predicates, which may be misspelt."""
    atoms = (atom for label in ("pos", "neg") for atom in _labelled(program, label))
    return counted(Counter(name for name in map(indicator, atoms) if name != target))


def counted(examples: Counter[str]) -> list[str]:
    """How many examples each predicate has, in words."""
    return [f"{n:,} example{'s' * (n > 1)} of {name}" for name, n in examples.items()]


def implied_target(program: Program, exemplified: Iterable[str] = ()) -> str:
    """The one predicate that the program has a head mode for, or else examples of.

    Among several, it is the one with examples, and then the one with determinations.
    """
    refuse_constraint_learning(program)
    clues = (
        [read_mode(*declared).indicator for declared in program.declarations("modeh")],
        [*exemplified, *map(indicator, _labelled(program, "pos"))],
        list(determinations(program)),
    )
    targets: list[str] = []
    for clue in clues:
        targets = [t for t in targets if t in clue] or targets or list(dict.fromkeys(clue))
    if not targets:
        raise LoadError("There is nothing to learn: the program has no modeh/2 and no pos/1 facts.")
    if len(targets) > 1:
        raise LoadError(f"Name the target to learn; the program has {', '.join(targets[:8])}.")
    return targets[0]
