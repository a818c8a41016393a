"""A proof, as data, as text and as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from nesy.perception.previews import thumbnail
from nesy.percepts import Percept
from nesy.prolog import readable

if TYPE_CHECKING:
    from nesy.induction import Clause

_MOST_LISTED = 20
_MOST_PICTURES = 200
_REMARKS = {
    "failed": "fails",
    "function": "in Python",
    "tabled": "from its table",
    "elided": "proof not shown",
    "more": "any further calls are not shown",
}


@dataclass(frozen=True, eq=False)
class Perception:
    """The label of one slot, such as a call of a neural predicate, and how sure that is."""

    call: str
    percepts: list[Percept]
    label: Any
    probability: float
    ranking: list[tuple[Any, float]]
    """The five likeliest labels, with their probabilities."""
    neural: bool
    relabelled: bool
    """Whether `label` takes the place of the likeliest."""

    def remark(self) -> str:
        own = _percent(self.probability)
        if self.relabelled:
            label, probability = self.ranking[0]
            return f"{own}, in place of {readable(label)} at {_percent(probability)}"
        rival = "".join(f"; next {readable(x)} at {_percent(p)}" for x, p in self.ranking[1:2])
        return f"{own} {'sure' if self.neural else 'likely'}{rival}"

    def __str__(self) -> str:
        return f"{self.call} = {readable(self.label)}"


@dataclass(frozen=True, eq=False)
class ProofStep:
    """One goal of a proof, and the steps that it rests on."""

    kind: str
    """fact, rule, annotated, learned, perceived, function, built_in, negation, tabled, elided,
    more or failed."""
    goal: str
    steps: list["ProofStep"]
    perceptions: list[Perception]
    """What it consulted, unless the steps below show that."""
    place: str | None = None
    """The file and line of its clause."""
    clause: "Clause | None" = None
    """The learned clause that fired."""

    def remark(self) -> str:
        if self.kind == "perceived" and self.perceptions:
            return self.perceptions[0].remark()
        if self.kind == "annotated":
            return "; ".join([self.place or "added", *(e.remark() for e in self.perceptions)])
        if self.kind == "learned":
            return "learned" if self.clause is None else f"learned: {self.clause.summary()}"
        return self.place or _REMARKS.get(self.kind, "added" * (self.kind in ("fact", "rule")))

    def walk(self) -> Iterator["ProofStep"]:
        """This step and all below it, in the order of the proof."""
        yield self
        for step in self.steps:
            yield from step.walk()


@dataclass(frozen=True, eq=False, repr=False)
class Proof:
    """Why a goal holds in the likeliest world, or where it fails. It is true if the goal is."""

    answer: dict[str, Any] | None
    """The first answer, as `kb.query` gives it."""
    verdict: str
    steps: list[ProofStep]
    perceptions: list[Perception]
    """Every call consulted, also on the ways that led nowhere."""
    nearest: "Proof | None" = None
    """If the goal fails, its proof under the likeliest labels that make it hold."""
    notes: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return self.answer is not None

    @property
    def fired(self) -> list["Clause"]:
        """The learned clauses in the proof."""
        return list(dict.fromkeys(step.clause for step in self.walk() if step.clause))

    @property
    def relabelling(self) -> list[Perception]:
        """The labels that would have to change for the goal to hold."""
        return [each for each in (self.nearest or self).perceptions if each.relabelled]

    def walk(self) -> Iterator[ProofStep]:
        """Every step, in the order of the proof."""
        for step in self.steps:
            yield from step.walk()

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return "\n".join(
            line
            for heading, rows in self._sections()
            for line in (heading, *(line for row in rows for line in _lines(row, "  ", "  ")))
        )

    def _repr_html_(self) -> str:
        pictures: dict[Percept, str] = {}
        return "".join(
            f"<p><strong>{escape(heading)}</strong></p>{_html(rows, pictures)}"
            for heading, rows in self._sections()
        )

    def _sections(self) -> Iterator[tuple[str, list["_Row"]]]:
        yield self.verdict + (":" if self.steps else "."), list(map(_row, self.steps))
        shown = {each for step in self.walk() for each in step.perceptions[:_MOST_LISTED]}
        if others := [each for each in self.perceptions if each not in shown]:
            yield "Also consulted:", _listed(others)
        if self.nearest is not None:
            yield "The nearest relabelling that makes it hold:", _listed(self.relabelling)
            yield "Then:", list(map(_row, self.nearest.steps))
        yield from ((note, []) for note in self.notes)


@dataclass
class _Row:
    """One line of a display."""

    text: str
    remark: str
    percepts: list[Percept] = field(default_factory=list)
    below: list["_Row"] = field(default_factory=list)


def _row(step: ProofStep) -> _Row:
    if step.kind in ("perceived", "annotated"):
        percepts = [percept for each in step.perceptions for percept in each.percepts]
        return _Row(step.goal, step.remark(), percepts, list(map(_row, step.steps)))
    return _Row(step.goal, step.remark(), [], [*map(_row, step.steps), *_listed(step.perceptions)])


def _listed(perceptions: list[Perception]) -> list[_Row]:
    rows = [_Row(str(each), each.remark(), each.percepts) for each in perceptions[:_MOST_LISTED]]
    return rows + [_Row("...", "and more")] * (len(perceptions) > _MOST_LISTED)


def _lines(row: _Row, first: str, rest: str) -> Iterator[str]:
    yield first + row.text + (f"  % {row.remark}" if row.remark else "")
    for below in row.below:
        branch, stem = ("└ ", "  ") if below is row.below[-1] else ("├ ", "│ ")
        yield from _lines(below, rest + branch, rest + stem)


def _html(rows: list[_Row], pictures: dict[Percept, str]) -> str:
    items = [
        f"<li>{''.join(_picture(percept, pictures) for percept in row.percepts[:4])}"
        f'<code>{escape(row.text)}</code> <small style="opacity:.7">{escape(row.remark)}</small>'
        f"{_html(row.below, pictures)}</li>"
        for row in rows
    ]
    style = "list-style:none;margin:0;padding-left:1.2em;border-left:1px solid #8884"
    return f'<ul style="{style}">{"".join(items)}</ul>' if items else ""


def _picture(percept: Percept, pictures: dict[Percept, str]) -> str:
    if percept not in pictures and len(pictures) < _MOST_PICTURES:
        style = "height:28px;display:inline;vertical-align:middle;margin:1px 6px 1px 0"
        png = thumbnail(percept)
        pictures[percept] = (
            f'<img alt="" style="{style}" src="data:image/png;base64,{png}">' * bool(png)
        )
    return pictures.get(percept, "")


def _percent(probability: float) -> str:
    """Only certainty reads as 100%, and only impossibility as 0%."""
    if 0 < probability < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= probability < 1 else f"{probability:.1%}"
