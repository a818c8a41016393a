"""The commands that ask a knowledge base: `query`, `infer`, `repl` and `explain`."""

import io
import itertools
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import nesy
from nesy.cli import options
from nesy.cli.options import NOTHING_FOUND, argument, command, flag
from nesy.errors import NesyError
from nesy.terms import reported_variables

Rows = tuple[list[str], Iterator[list[Any]]]
"""A header, and the rows beneath it."""
GIVEN = argument(
    "--given", "GOAL", "evidence; may be repeated", type=options.utf8, action="append", default=[]
)


@command(
    options.SOURCES,
    options.GOAL,
    argument(
        "--format",
        "text|csv|json",
        "a line, a row or an object for each answer",
        dest="form",
        choices=["text", "csv", "json"],
        default="text",
    ),
    argument("--limit", "N", "stop after N answers", type=options.number),
    options.TIME_LIMIT,
    flag("--probability", "every possible answer, with its probability"),
    flag("--abduce", "the labellings under which the goal holds, the likeliest first"),
    flag("--most-probable", "the likeliest world in which the goal holds"),
    argument("--sample", "N", "draw N worlds in which the goal holds", type=options.number),
    options.SEED,
    GIVEN,
)
def query(
    sources: list[Path],
    goal: str,
    form: str,
    limit: int | None,
    time_limit: float | None,
    probability: bool,
    abduce: bool,
    most_probable: bool,
    sample: int | None,
    seed: int,
    given: list[str],
) -> int:
    """Print the answers to one goal.

    They are those of the likeliest world, unless an option asks for more. --given alone implies
    --probability. Variables whose names start with _ are not shown. With --format csv or json,
    what the program itself prints goes to standard error.

    The exit status is 0 if there is an answer, 1 if there is none and 2 after an error.
    """
    from nesy.cli.output import write_rows

    if abduce + most_probable + (sample is not None) > 1:
        raise NesyError("Give only one of --abduce, --most-probable and --sample.")
    out = sys.stdout
    asked: dict[str, Any] = {"given": given, "time_limit": time_limit}
    with redirect_stdout(out if form == "text" else sys.stderr):  # what the program itself prints
        kb = nesy.load_kb(sources)
        names = [var.name for var in reported_variables(kb.program.parse(goal))]
        if abduce:
            header, rows = _explanations(names, kb.abduce(goal, **asked))
        elif most_probable:
            header, rows = _explanations(names, filter(None, [kb.most_probable(goal, **asked)]))
        elif sample is not None:
            header, rows = _explanations(names, kb.sample(goal, sample, seed=seed, **asked))
        elif probability or given:
            header, rows = _distribution(names, kb.distribution(goal, **asked))
        else:
            header, rows = _answers(names, kb.query(goal, time_limit=time_limit))
        first = list(itertools.islice(rows, 1))
        if form == "json" or (header and (first or form == "csv")):
            write_rows(out, form, header, itertools.islice(itertools.chain(first, rows), limit))
        else:
            print("true" if first else "false", file=out)
    return 0 if first else NOTHING_FOUND


def _answers(names: list[str], answers: Iterable[dict[str, Any]]) -> Rows:
    rows = ([answer[name] for name in names] for answer in answers)
    return names, itertools.islice(rows, None if names else 1)


def _distribution(names: list[str], weighed: list[tuple[dict[str, Any], Any]]) -> Rows:
    bounds = ["lower", "upper"] * any(weight.approximate for _, weight in weighed)
    rows = ([*map(answer.get, names), float(p), *p.bounds[: len(bounds)]] for answer, p in weighed)
    return [*names, "probability", *bounds], rows


def _explanations(names: list[str], explanations: Iterable["nesy.Explanation"]) -> Rows:
    def row(found: "nesy.Explanation") -> list[Any]:
        labels = [nesy.Term("=", *pair) for pair in found.labels.items()]
        return [*map(found.answer.get, names), labels, found.probability]

    return [*names, "labels", "probability"], map(row, explanations)


@command(
    options.SOURCES,
    argument(
        "--format",
        "text|json",
        "a line for each query, as ProbLog prints it, or one object",
        dest="form",
        choices=["text", "json"],
        default="text",
    ),
    GIVEN,
    options.TIME_LIMIT,
)
def infer(sources: list[Path], form: str, given: list[str], time_limit: float | None) -> int:
    """Print the probability of each query of a ProbLog program, given its evidence.

    An estimate is followed by its bounds, which go to standard error with --format json.

    The exit status is 0 if it has a query, 1 if it has none and 2 after an error.
    """
    with redirect_stdout(sys.stdout if form == "text" else sys.stderr):
        found = nesy.load_kb(sources, problog=True).infer(given=given, time_limit=time_limit)
    width = max(map(len, found), default=0)
    for text, p in found.items():
        bounds = "from {:.4g} to {:.4g}".format(*p.bounds)
        if form == "text":
            print(f"{text:>{width}}:\t{p:.8g}" + f"\t(an estimate, {bounds})" * p.approximate)
        elif p.approximate:
            print(f"{text} is an estimate, {bounds}.", file=sys.stderr)
    if form == "json":
        print(json.dumps(found, indent=2, ensure_ascii=False))
    if not found:
        print("The program has no query. Add one, such as query(alarm).", file=sys.stderr)
    return 0 if found else NOTHING_FOUND


@command(("sources", options.SOURCES[1] | {"nargs": "*"}))
def repl(sources: list[Path]) -> None:
    """Open SWI-Prolog's top level, or answer goals from a pipe."""
    from nesy.cli.repl import repl

    kb = nesy.load_kb(sources)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # halt/0 does not flush Python's buffer
    if sys.stdin.isatty():
        print(f"nesy {nesy.__version__} on SWI-Prolog. Type help. for more, and Ctrl-D to leave.\n")
    repl(kb)


@command(options.SOURCES, options.GOAL, options.TIME_LIMIT)
def explain(sources: list[Path], goal: str, time_limit: float | None) -> int:
    """Show why a goal holds, or what would make it hold.

    The exit status is 0 if it holds, 1 if it does not and 2 after an error.
    """
    proof = nesy.load_kb(sources).explain(goal, time_limit=time_limit)
    print(proof)
    return 0 if proof.holds else NOTHING_FOUND
