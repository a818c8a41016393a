"""Learning a rule and the perception beneath it together."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from nesy.discovery.discoverer import Discoverer, Discovery
from nesy.discovery.functions import discover_function
from nesy.discovery.rounds import discover_rule
from nesy.induction import Theory
from nesy.induction.declarations import declared_modes
from nesy.induction.examples import as_tuples, implied_target, program_examples, split_target
from nesy.induction.modes import INPUT
from nesy.inference.reasoner import Reasoner


def discover(
    reasoner: Reasoner,
    learn: Callable[..., Theory],
    fit: Callable[..., Any],
    target: str | None,
    *,
    pos: Iterable[Any] | None = None,
    neg: Iterable[Any] | None = None,
    **options: Any,
) -> Discovery:
    """`target`, `pos` and `neg` are as for `learn`, which also gets the options not used here."""
    program = reasoner.compiler.program
    target = target or implied_target(program)
    if neg is None:
        neg = program_examples(program, "neg", target) if pos is None else []
    pos = as_tuples(target, program_examples(program, "pos", target) if pos is None else pos)
    neg = as_tuples(target, neg)
    own = {each.name: options.pop(each.name) for each in fields(Discoverer) if each.name in options}
    discoverer = Discoverer(reasoner, learn, fit, target, options, **own)
    head = declared_modes(program, target, options.get("modes")).head
    inputs, arity = head.positions(INPUT) if head else (), split_target(target)[1]
    if not neg and arity > max(1, len(inputs)):
        return discover_function(discoverer, pos)
    return discover_rule(discoverer, pos, neg, inputs)


__all__ = ["Discovery", "discover"]
