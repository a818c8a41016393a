"""Asks Prolog for the proof of a goal, and adds what the networks and the theories know."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nesy.deadline import Deadline
from nesy.errors import NesyError, TimeLimitError
from nesy.inference.goals import slot_key
from nesy.inference.likeliest import Likeliest
from nesy.perception.previews import caption
from nesy.percepts import Percept, is_percept
from nesy.prolog import Program, library, write
from nesy.prolog.runtime import Host, Service
from nesy.proofs.proof import Perception, Proof, ProofStep
from nesy.terms import String, Term, bare, reported_variables, substitute, subterms

if TYPE_CHECKING:
    from nesy.induction import Theory
    from nesy.inference.results import Explanation

_ANNOTATED = ("learned", "weighted")
_LONGEST = 300  # characters of one goal


def explain(
    program: Program,
    likeliest: Likeliest,
    theories: Mapping[str, "Theory"],
    abduce: Callable[..., Iterator["Explanation"]],
    text: str,
    bindings: dict[str, Any],
    time_limit: float | None,
) -> Proof:
    """The proof of the goal `text`. If it fails, `abduce` is asked for the nearest relabelling."""
    deadline = Deadline(time_limit)
    prover = _Prover(program, likeliest, theories, program.goal(text, bindings), bindings)
    proof = prover.prove({}, time_limit)
    if proof.holds or not proof.perceptions:  # with no slot consulted, every world is alike
        return proof
    try:
        nearest = next(abduce("Goal", time_limit=deadline.left(), Goal=prover.goal), None)
        if nearest is None:
            return replace(proof, notes=["No relabelling would make it hold."])
        labels = {prover.as_consulted(call): label for call, label in nearest.labels.items()}
        relabelled = prover.prove(labels, deadline.left())
    except TimeLimitError:
        return replace(proof, notes=["Time ran out in the search for a relabelling."])
    except NesyError as error:
        return replace(proof, notes=[f"No relabelling was found: {error}"])
    notes = ["The search was cut short, so a nearer one may exist."] * nearest.approximate
    return replace(proof, nearest=relabelled if relabelled.holds else None, notes=notes)


class _Prover:
    def __init__(
        self,
        program: Program,
        likeliest: Likeliest,
        theories: Mapping[str, "Theory"],
        goal: Any,
        bindings: dict[str, Any],
    ) -> None:
        self._program, self._theories, self.goal = program, theories, goal
        self._sources, self._likeliest = likeliest.sources(), likeliest
        self._names = dict(reversed([*_given_percepts(bindings)]))
        self._unnamed = 0
        self._perceptions: dict[Term, Perception] = {}

    def prove(self, labels: Mapping[Any, Any], time_limit: float | None) -> Proof:
        """In the likeliest world, but for the slots that have `labels`."""
        library(Path(__file__).with_suffix(".pl"))
        outputs = reported_variables(self.goal)
        effects = "discard" if labels else "keep"
        job = self.goal, outputs, effects
        services: dict[str, Service] = {
            "likeliest": lambda host, slot: self._perceive(host, slot, labels),
            "any_world": lambda host: self._likeliest.decided(host) is not None,
            "name": lambda _, percept: String(self._name(percept)),
        }
        self._perceptions = {}
        verdict, content, steps = self._program.call(
            "nesy_prover", "explain", *job, time_limit=time_limit, services=services
        )
        names = [var.name for var in outputs]
        return Proof(
            answer=dict(zip(names, bare(content), strict=True)) if verdict == "holds" else None,
            verdict=_verdict(verdict, content),
            steps=list(map(self._step, steps)),
            perceptions=list(self._perceptions.values()),
        )

    def as_consulted(self, call: Any) -> Any:
        """A call from an explanation as Prolog consults it: text stands for a percept."""
        source = self._sources.get(call.name) if isinstance(call, Term) else None
        if source is None or len(source.arguments) != len(call.args):
            return call
        pairs = zip(source.arguments, call.args, strict=True)
        arguments = (
            Percept(str(x)) if k == "percept" and isinstance(x, str) else x for k, x in pairs
        )
        return Term(call.name, *arguments)

    def _perceive(self, host: Host, slot: list[Any], labels: Mapping[Any, Any]) -> int:
        source, key = self._sources[slot[0]], slot_key(slot)
        weights = self._likeliest.weights(host, slot)
        ranked = sorted(range(len(weights)), key=lambda at: -weights[at])
        usual = (self._likeliest.decided(host) or {}).get(key, ranked[0])
        call, names = source.shown(slot[1:])
        chosen = names.index(labels[call]) if call in labels else usual
        self._perceptions[key] = Perception(
            call=self._call_text(call, slot[2] if source.kind in _ANNOTATED else None),
            percepts=[part for part in subterms(slot) if isinstance(part, Percept)],
            label=names[chosen],
            probability=math.exp(weights[chosen]),
            ranking=[(names[at], math.exp(weights[at])) for at in ranked[:5]],
            neural=source.weights is None,
            relabelled=chosen != ranked[0],
        )
        return chosen + 1

    def _call_text(self, call: Any, written: Term | None) -> str:
        """A ProbLog clause gets the weights with which it was `written`."""
        if written is None:
            return _abridged(self._text(call))
        if isinstance(call, Term) and call.name == "#" and len(call.args) == 2:
            return f"{self._call_text(call.args[0], written)} #{call.args[1]}"
        is_rule = written.name == ":-"
        heads = [written.args[0] if is_rule else written]
        while heads[-1].name == ";":
            heads[-1:] = heads[-1].args
        text = "; ".join("::".join(map(self._text, head.args)) for head in heads)
        text += f" :- {self._text(call.args[1])}" if is_rule else ""
        return _abridged(f"({text})" if is_rule or heads[1:] else text)

    def _text(self, term: Any) -> str:
        names = {write(name := self._name(p)): name for p in subterms(term) if type(p) is Percept}
        text = write(substitute(term, lambda p: self._name(p) if isinstance(p, Percept) else p))
        for quoted, name in names.items():
            text = text.replace(quoted, name)
        return text.replace("t('$VAR'('_'))", "t(_)")

    def _name(self, percept: Percept) -> str:
        if percept not in self._names:
            self._unnamed += not caption(percept)
            self._names[percept] = caption(percept) or f"percept {self._unnamed}"
        return f"<{self._names[percept]}>"

    def _step(self, shown: list[Any]) -> ProofStep:
        kind, text, detail, slots, below = shown
        module = self._program.module
        text = _abridged(_anonymous(text.replace(f"{module}:", "").replace(f"{module}_", "")))
        perceptions = [self._perceptions[slot_key(slot)] for slot in slots]
        step = ProofStep(kind, text, list(map(self._step, below)), perceptions)
        if kind == "learned":
            return replace(step, clause=self._learned_clause(*detail))
        return replace(step, place=f"{Path(detail[0]).name}:{detail[1]}") if detail else step

    def _learned_clause(self, target: str, name: str, number: int) -> Any:
        theory = self._theories.get(target)
        return theory.clause(name, number) if theory else None


def _verdict(verdict: str, content: Any) -> str:
    if verdict == "forbidden":
        return f"The goal has a proof, but the constraint at {Path(content).name} is violated"
    if verdict == "undefined":
        return f"The goal fails on an arithmetic error ({content})"
    return f"The goal {verdict}"


def _given_percepts(bindings: dict[str, Any]) -> Iterator[tuple[Percept, str]]:
    """Each percept that has no name of its own, named after the variable that it was given to."""
    for name, value in bindings.items():
        found = [p for p in subterms(value) if is_percept(p)]
        for at, part in enumerate(found):
            if not caption(percept := Percept(part)):
                yield percept, name if part is value else f"{name}[{at}]"


def _anonymous(text: str) -> str:
    """Prolog numbers its unbound variables by address. Quoted text is left as it is."""
    pattern = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|<[^<>\s]*>)|\b_G?\d+\b"""
    return re.sub(pattern, lambda found: found[1] or "_", text)


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
