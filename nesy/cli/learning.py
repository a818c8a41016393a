"""The commands that learn: `learn` for rules, `train` for perception."""

import glob
import hashlib
import statistics
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nesy
from nesy.cli.options import Columns, Predicate, Seed, Sources, TimeLimit, names
from nesy.cli.shell import check_output, command_line
from nesy.errors import NesyError

if TYPE_CHECKING:
    from nesy.induction import Task

TASK = "A Prolog file with pos/1 and neg/1, a Popper folder, an Aleph .b file, or tables."

Model = Annotated[
    Path, typer.Option("--out", metavar="MODEL", help="The folder to save the model in.")
]
Network = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NEURAL=]KIND",
        help="LeNet, ConvNet, MLP, ImageEncoder or TextEncoder. By default, one that suits.",
    ),
]
Labelled = Annotated[
    list[str] | None,
    typer.Option(metavar="NEURAL=TABLE", help="Percepts whose labels are known."),
]
Target = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that says whether a row is true.")
]


def learn(
    task: Annotated[Path, typer.Argument(metavar="TASK", help=TASK)],
    out: Annotated[Path | None, typer.Option(metavar="RULES.pl", help="Save the clauses.")] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME/ARITY", help="What to learn; in tables, a table or a column."),
    ] = None,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="Also cross-validate.")] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE.pl", help="Also score these pos/1 and neg/1.")
    ] = None,
    form: Annotated[
        str, typer.Option(metavar="auto|rules|vote", help="A few rules, or a weighted vote.")
    ] = "auto",
    ground: Annotated[
        bool, typer.Option("--ground", help="Use constants, not new variables.")
    ] = False,
) -> None:
    """Learn Horn clauses from examples, and print them.

    The exit status is 1 if no clause was found.
    """
    from nesy.induction import read_examples

    read = _task(task, target)
    check_output(out, [task, test, *read.program.sources, *_examples_files(task)])
    options = {"seed": seed, "time_limit": time_limit, "form": form, "ground": ground}
    scores = [] if folds is None else read.cross_validate(folds, **options)
    theory = read.learn(**options)
    if out is not None:
        theory.save(out)
    print(theory)
    if scores:
        each = [score.accuracy for score in scores]
        spread = f"from {min(each):.1%} to {max(each):.1%}"
        print(
            f"% Cross-validation: accuracy {statistics.mean(each):.1%}, {spread} in {folds} folds."
        )
    if test is not None:
        print(f"% Test: {theory.score(*read_examples(read.program, test, theory.target))}.")
    if not theory.clauses:
        raise typer.Exit(1)


def _task(path: Path, target: str | None) -> "Task":
    from nesy.induction import read_task
    from nesy.tables import is_table

    beside = sorted(path.iterdir()) if path.is_dir() else []
    if not is_table(path) or any(each.name.lower() == "exs.pl" for each in beside):
        return read_task(path, target)
    from nesy.knowledge.tasks import table_task

    written = [p for p in beside if p.name.lower() in ("bk.pl", "modes.pl")]
    return table_task(nesy.load_kb(written), path, target)


def _examples_files(task: Path) -> list[Path]:
    if not task.is_dir():
        return [task.with_suffix(".f"), task.with_suffix(".n")]
    own = ("bias.pl", "exs.pl", ".csv", ".tsv")
    return [each for each in task.iterdir() if each.name.lower().endswith(own)]


def train(
    sources: Sources,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A row for each example.")],
    predicate: Predicate,
    out: Model,
    columns: Columns = None,
    target: Target = None,
    text: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Columns of text for a network to read.")
    ] = None,
    labelled: Labelled = None,
    validation: Annotated[
        str | None, typer.Option(metavar="SHARE|TABLE", help="Rows to score after each epoch.")
    ] = None,
    patience: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after N epochs with no better validation.")
    ] = None,
    network: Network = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="By default 2, or more for few rows.")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(metavar="N", help="Rows a step.")] = None,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="At its peak.")
    ] = None,
    consistency: Annotated[
        str, typer.Option(metavar="MEASURE", help="soft, similarity, confidence or revisions.")
    ] = "soft",
    device: Annotated[str | None, typer.Option(metavar="NAME", help="Such as cuda.")] = None,
    seed: Seed = 0,
) -> None:
    """Train built-in networks on a table, and save the model.

    If it is interrupted, the same command goes on from where it stopped.
    """
    from nesy.knowledge.storage import check_target

    check_target(out)
    kb = nesy.load_kb(sources)
    options: dict[str, Any] = {
        "columns": names(columns),
        "target": target,
        "text": names(text) or (),
        "labelled": pairs(labelled, "--labelled"),
        "validation": _share_or_table(validation),
        "network": networks(network),
        "patience": patience,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "consistency": consistency,
        "seed": seed,
    }
    from nesy.knowledge.training import train

    checkpoint = _checkpoint(out, kb, [table, *options["labelled"].values()], predicate, options)
    if checkpoint.exists():
        print("Going on from where the same command stopped.", file=sys.stderr)
    train(kb, predicate, table, device=device, checkpoint=checkpoint, **options)
    kb.save(out)
    for finished in checkpoint.parent.glob(f".{glob.escape(out.resolve().name)}.*.checkpoint"):
        finished.unlink(missing_ok=True)
    print(f"Saved {out}. Open it with: {command_line('repl', out)}")


def _checkpoint(out: Path, kb: "nesy.KnowledgeBase", tables: list[Any], *settings: Any) -> Path:
    """A file beside the model that only a run with the same program, rows and settings finds."""
    from nesy.files import read_text

    run = repr((kb.program.sources, [read_text(table) for table in tables], settings))
    digest, model = hashlib.sha256(run.encode()).hexdigest()[:12], out.resolve()
    return model.with_name(f".{model.name}.{digest}.checkpoint")


def _share_or_table(text: str | None) -> float | str | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return text


def networks(given: list[str] | None) -> str | dict[str, str]:
    """The values of --network, as one kind for all or a kind for each."""
    if given and len(given) == 1 and "=" not in given[0]:
        return given[0]
    return pairs(given, "--network")


def pairs(given: list[str] | None, option: str) -> dict[str, str]:
    """The values of an option that is written NAME=VALUE."""
    for each in given or ():
        if "=" not in each:
            raise NesyError(f"Name the neural predicate too, as in {option} digit={each}.")
    return dict(each.split("=", 1) for each in given or ())
