"""Learning a function of percepts, and the perception beneath it, from inputs with their results.

A wrong program seldom gives the very result that was observed. So the right one stands out even
while the networks misread many percepts, and no negative example is needed.
"""

import sys
from collections.abc import Mapping
from typing import Any

from nesy.discovery.readings import Rows, as_examples
from nesy.discovery.rounds import Discovery, Parts
from nesy.errors import NesyError
from nesy.streams import collected
from nesy.terms import split_indicator, subterms

_HELD = 150  # examples that programs are learned from and scored on, roughly


def discover_function(
    parts: Parts,
    target: str,
    *,
    pos: Rows,
    labelled: Mapping[str, Rows] = {},
    validation: float = 0.4,
    rounds: int = 8,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = True,
    **learning: Any,
) -> Discovery:
    """Learn a program, and train the networks through it, until no better program is found.

    Programs are learned from the examples with the fewest percepts, which are most often read
    right. The networks never train on those, so they cannot confirm a wrong program there.
    """
    if not (rounds > 0 and 0 < validation < 1):
        raise NesyError("rounds is 1 or more, and validation is between 0 and 1.")
    name, _ = split_indicator(target)
    rows = sorted(collected(pos), key=lambda row: sum(1 for _ in subterms(row)))
    if len(rows) < 4:
        raise NesyError("discover needs at least four examples.")
    smaller = rows[: len(rows) // 2]
    every = max(len(smaller) // min(_HELD, max(1, round(validation * len(rows)))), 1)
    held = smaller[::every]
    seen = [row for at, row in enumerate(rows) if at % every or at >= len(smaller)]
    given = [each for source, own in labelled.items() for each in as_examples(source, own)]
    fitting = {"seed": seed, "progress": False, "labelled": labelled, "epochs": epochs}
    if given:
        parts.fit(given, seed=seed, progress=False)

    record: list[dict[str, Any]] = []
    learning = {"seed": seed, "form": "rules"} | learning
    theory = parts.learn(target, pos=held, **learning)
    while theory.clauses and len(record) < rounds:
        parts.fit(as_examples(name, seen) + given, **fitting)
        record.append({"theory": theory.text, "validation": theory.score(held).accuracy})
        if progress:
            done = f"round {len(record)}  {len(theory.clauses)} clause(s)"
            print(f"{done}  validation {record[-1]['validation']:.1%}", file=sys.stderr)
        proposed = parts.learn(target, pos=held, **learning)
        gain = proposed.score(held).accuracy - record[-1]["validation"]
        theory = proposed if proposed.clauses and gain >= 0 else theory.rescored(held, [])
        theory.install()
        if gain <= 0:
            break
    return Discovery(theory, record)
