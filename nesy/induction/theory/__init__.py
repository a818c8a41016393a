"""A learned theory: its Prolog text, its clauses, and how it scores when Prolog runs that text.

`export` makes one from a finished search, with the clauses that `horn` writes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from itertools import chain
from pathlib import Path
from textwrap import shorten
from typing import Any

from nesy.errors import LoadError, NesyError
from nesy.files import PathLike, write_text
from nesy.induction.examples import Tuples, as_tuples, split_target
from nesy.prolog import Program, library, write
from nesy.terms import Term


@dataclass(frozen=True)
class Score:
    """What a program made of some examples."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @classmethod
    def of(cls, proved: Sequence[int], n_pos: int, n_neg: int) -> "Score":
        """From the numbers of the proved examples, where the positives come first."""
        hits = sum(number < n_pos for number in proved)
        return cls(hits, len(proved) - hits, n_pos - hits, n_neg - len(proved) + hits)

    @property
    def errors(self) -> int:
        return self.false_positives + self.false_negatives

    @property
    def examples(self) -> int:
        return self.true_positives + self.true_negatives + self.errors

    @property
    def accuracy(self) -> float:
        return _share(self.examples - self.errors, self.errors)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def f1(self) -> float:
        return _share(2 * self.true_positives, self.errors)

    def __str__(self) -> str:
        return (
            f"accuracy {self.accuracy:.1%}, precision {self.precision:.1%}, "
            f"recall {self.recall:.1%} on {self.examples:,} examples"
        )


@dataclass(frozen=True)
class Clause:
    """One Horn clause, with the training examples on which it fires."""

    text: str
    positives: int
    negatives: int
    weight: int | None = None
    """In a vote, what it adds when it fires; a negative weight speaks against the target."""

    @property
    def coverage(self) -> int:
        return self.positives + self.negatives

    @property
    def precision(self) -> float:
        """The share of the examples that it covers that are on its side."""
        if self.weight is not None and self.weight < 0:
            return _share(self.negatives, self.positives)
        return _share(self.positives, self.negatives)

    def summary(self) -> str:
        weight = "" if self.weight is None else f"weight {self.weight:+}, "
        return (
            f"{weight}covers {self.positives:,} positive and {self.negatives:,} negative, "
            f"precision {self.precision:.1%}"
        )

    def __str__(self) -> str:
        return self.text


@dataclass(repr=False)
class Theory:
    program: Program
    target: str
    text: str
    """Plain Prolog that needs the background alone."""
    clauses: list[Clause]
    training: Score
    notes: list[str] = field(default_factory=list)
    threshold: int | None = None
    """In a vote, the target holds when the weights of the clauses that fire sum to more."""
    encoding: Any = None
    """An `Inputs`: which atom is which input of the machine. A restored theory has none."""

    @property
    def form(self) -> str:
        return "rules" if self.threshold is None else "vote"

    def score(self, pos: Iterable[Any], neg: Iterable[Any] = ()) -> Score:
        """Run the exported program on examples, given as tuples of arguments."""
        pos, neg = as_tuples(self.target, pos), as_tuples(self.target, neg)
        if not pos and not neg:
            raise NesyError("score needs at least one example.")
        proved = proofs(self.program, self.target, self.text, [], pos + neg)[0]
        return Score.of(proved, len(pos), len(neg))

    def rescored(self, pos: Tuples, neg: Tuples) -> "Theory":
        """These rules, with other examples as their training set."""
        return scored(
            self.program, self.target, self.text, [c.text for c in self.clauses], pos, neg
        )

    def clause(self, name: str, number: int) -> Clause | None:
        """By its predicate's name and its number there, from 1. A vote's sum is not among them."""
        own, is_target = self.clauses, name == split_target(self.target)[0]
        if self.form == "vote":  # its weighted clauses are those of a helper
            own = [] if is_target else own
        elif not is_target:  # the target's come first
            own = [each for each in own if each.text.startswith(f"{write(name)}(")]
        return own[number - 1] if number <= len(own) else None

    def fired(self, example: Any) -> list[Clause]:
        """The clauses that fire for one example, or that its proof cannot do without."""
        texts, examples = [c.text for c in self.clauses], as_tuples(self.target, [example])
        proved = proofs(self.program, self.target, self.text, texts, examples)[1:]
        return [clause for clause, numbers in zip(self.clauses, proved, strict=True) if numbers]

    def install(self) -> None:
        """Make this the program's definition of the target."""
        self.program.define(self.target, self.text)

    def save(self, path: PathLike) -> None:
        """Write the theory as a Prolog file, to be loaded beside the background."""
        encoding = "" if self.text.isascii() else ":- encoding(utf8).\n"
        write_text(path, encoding + comment(self._heading()) + self.text)

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("target", "text", "notes", "threshold")}
        clauses = list(map(asdict, self.clauses))
        return plain | {"clauses": clauses, "training": asdict(self.training)}

    @classmethod
    def from_dict(cls, program: Program, saved: dict[str, Any]) -> "Theory":
        """Restore a theory from `to_dict`, and install it."""
        try:
            clauses = [Clause(**clause) for clause in saved["clauses"]]
            parts: dict[str, Any] = {"clauses": clauses, "training": Score(**saved["training"])}
            theory = cls(program, **saved | parts)
        except (KeyError, TypeError) as error:
            raise LoadError(f"A saved theory is damaged: {error}.") from None
        theory.install()
        return theory

    def _heading(self) -> str:
        count = f"{len(self.clauses):,} clause{'s' * (len(self.clauses) != 1)}"
        vote = "" if self.threshold is None else f" whose weights must sum above {self.threshold}"
        return f"{self.target}: {count}{vote}. Training {self.training}."

    def __str__(self) -> str:
        clauses = [comment(clause.summary()) + clause.text + "\n" for clause in self.clauses]
        notes = [comment(f"Note: {note}") for note in self.notes]
        tables = [
            line for line in self.text.splitlines(keepends=True) if line.startswith(":- table")
        ]
        return "".join([comment(self._heading()), *tables, *clauses, *notes]).rstrip("\n")

    def __repr__(self) -> str:
        return f"<Theory {self._heading()}>"

    def _repr_html_(self) -> str:
        weighted = self.threshold is not None
        columns = ["Clause", *["Weight"] * weighted, "Positives", "Negatives", "Precision"]
        rows = ["".join(f"<th>{column}</th>" for column in columns)]
        for clause in self.clauses:
            figures = [*[clause.weight] * weighted, clause.positives, clause.negatives]
            code = f'<pre style="text-align:left;margin:0">{escape(clause.text)}</pre>'
            cells = [code, *(escape(str(n)) for n in figures), f"{clause.precision:.1%}"]
            rows.append("".join(f"<td>{cell}</td>" for cell in cells))
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p>{escape(self._heading())}</p><table>{table}</table>{notes}"


def check_form(form: str) -> None:
    if form not in ("auto", "rules", "vote"):
        raise NesyError(f"form must be one of auto, rules, vote, not {form!r}.")


def scored(
    program: Program, target: str, text: str, clauses: list[str], pos: Tuples, neg: Tuples
) -> Theory:
    """The theory that `text` is, with the figures of its `clauses` on the training examples."""
    thrown, proved = _proofs(program, target, text, clauses, pos + neg, "fail")
    training, *scores = (Score.of(numbers, len(pos), len(neg)) for numbers in proved)
    pairs = zip(clauses, scores, strict=True)
    listed = [Clause(each, score.true_positives, score.false_positives) for each, score in pairs]
    notes = [
        f"The program throws on {len(thrown):,} of the examples, which count as not proved. On "
        f"{shorten(write(Term(split_target(target)[0], *(pos + neg)[number])), 120)} it throws "
        f"{write(error)}."
        for number, error in thrown[:1]
    ]
    return Theory(program, target, text, listed, training, notes)


def proofs(
    program: Program, target: str, text: str, clauses: list[str], examples: Tuples
) -> list[list[int]]:
    """The numbers of the examples that a program's text proves, then those of each clause."""
    return _proofs(program, target, text, clauses, examples, "throw")[1]


def _proofs(
    program: Program, target: str, text: str, clauses: list[str], examples: Tuples, throws: str
) -> tuple[list[Any], list[list[int]]]:
    arguments = list(chain.from_iterable(examples))
    return _run(program, "proofs", text, *split_target(target), clauses, arguments, throws).args


def texts(program: Program, clauses: list[Any]) -> list[str]:
    """Clauses as source text, laid out as `listing/1` does."""
    return [text.rstrip() for text in _run(program, "texts", clauses)]


def _run(program: Program, name: str, *args: Any) -> Any:
    library(Path(__file__).with_name("running.pl"))
    return program.call("nesy_theory", name, *args)


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else 0.0


def comment(text: str) -> str:
    return "".join(f"% {line}\n" for line in text.splitlines())
