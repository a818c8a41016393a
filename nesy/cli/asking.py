"""The commands that ask a knowledge base: `query`, `repl`, `explain` and `predict`."""

import contextlib
import io
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import nesy
from nesy.cli.options import SOURCES, Columns, Format, Goal, Predicate, Sources, TimeLimit, names
from nesy.cli.shell import check_output

NO_ANSWER = 1


def query(
    sources: Sources,
    goal: Goal,
    form: Annotated[
        Format, typer.Option("--format", help="A line, a row or an object an answer.")
    ] = Format.text,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after N answers.")
    ] = None,
    time_limit: TimeLimit = None,
    probability: Annotated[
        bool, typer.Option("--probability", help="Every possible answer, with its probability.")
    ] = False,
    abduce: Annotated[
        bool, typer.Option("--abduce", help="The labellings under which the goal holds.")
    ] = False,
) -> None:
    """Print the answers to one goal.

    The exit status is 0 if there is an answer, 1 if there is none and 2 after an error.
    """
    from nesy.cli.output import write_rows

    out = sys.stdout
    with contextlib.redirect_stdout(out if form is Format.text else sys.stderr):  # write/1 and such
        kb = nesy.load_kb(sources)
        header = _variables(kb, goal)
        if abduce:
            header, rows = (
                [*header, "labels", "probability"],
                _explanations(kb, goal, header, time_limit),
            )
        elif probability:
            weighed = kb.distribution(goal, time_limit=time_limit)
            rows = iter([[*map(answer.get, header), float(p)] for answer, p in weighed])
            header = [*header, "probability"]
        else:
            rows = _answers(kb, goal, header, time_limit)
        first = list(itertools.islice(rows, 1))
        if header or form is Format.json:
            write_rows(out, form, header, itertools.islice(itertools.chain(first, rows), limit))
        if (
            not (header and first)
            and form is not Format.json
            and (form is Format.text or not header)
        ):
            print("true" if first else "false", file=out)
    if not first:
        raise typer.Exit(NO_ANSWER)


def _variables(kb: "nesy.KnowledgeBase", goal: str) -> list[str]:
    from nesy.terms import Var, subterms

    found = (part.name for part in subterms(kb.program.parse(goal)) if isinstance(part, Var))
    return [name for name in dict.fromkeys(found) if not name.startswith("_")]


def _answers(
    kb: "nesy.KnowledgeBase", goal: str, variables: list[str], time_limit: float | None
) -> Iterator[list[Any]]:
    answers = kb.query(goal, time_limit=time_limit)
    rows = ([answer[name] for name in variables] for answer in answers)
    return rows if variables else itertools.islice(rows, 1)


def _explanations(
    kb: "nesy.KnowledgeBase", goal: str, variables: list[str], time_limit: float | None
) -> Iterator[list[Any]]:
    for found in kb.abduce(goal, time_limit=time_limit):
        labels = [nesy.Term("=", *pair) for pair in found.labels.items()]
        yield [*map(found.answer.get, variables), labels, found.probability]


def repl(
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE_OR_MODEL]...", help=SOURCES)
    ] = None,
) -> None:
    """Open SWI-Prolog's top level, or answer goals from a pipe."""
    from nesy.knowledge.repl import repl

    kb = nesy.load_kb(sources or [])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # halt/0 does not flush Python's buffer
    if sys.stdin.isatty():
        print(
            f"nesy {nesy.__version__} on SWI-Prolog. help. lists what nesy adds; Ctrl-D leaves.\n"
        )
    repl(kb)


def explain(sources: Sources, goal: Goal, time_limit: TimeLimit = None) -> None:
    """Show why a goal holds, or what would make it hold."""
    proof = nesy.load_kb(sources).explain(goal, time_limit=time_limit)
    print(proof)
    if not proof.holds:
        raise typer.Exit(NO_ANSWER)


def predict(
    sources: Sources,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A row for each question.")],
    predicate: Predicate,
    columns: Columns = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="By default, csv or as --out ends.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here.")] = None,
) -> None:
    """Add a predicate's answer to each row of a table."""
    from nesy.cli.output import write_rows
    from nesy.files import write_text
    from nesy.knowledge.examples import predict_table

    check_output(out, [table, *sources])
    with contextlib.redirect_stdout(sys.stderr):
        header, rows = predict_table(nesy.load_kb(sources), predicate, table, names(columns))
    form = form or (Format.json if out and out.suffix.lower() == ".json" else Format.csv)
    if out is None:
        write_rows(sys.stdout, form, header, rows)
    else:
        write_rows(text := io.StringIO(), form, header, rows)
        write_text(out, text.getvalue())
