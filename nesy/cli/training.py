"""`nesy train` and `nesy discover`: perception from observations, with the rule or without."""

import glob
import sys
from functools import partial
from pathlib import Path
from typing import Any

import nesy
from nesy.cli import options
from nesy.cli.options import argument, command, flag, number
from nesy.cli.shell import command_line


def _share_or_table(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _for_neural(text: str) -> tuple[str, str]:
    """The parts of NEURAL=VALUE. The name is empty if there is only a value."""
    name, equals, value = text.partition("=")
    return (name, value) if equals and not Path(text).exists() else ("", text)


_MODEL = options.output("MODEL", "the folder to save the model in", required=True)
_TARGET = argument("--target", "COLUMN", "the column that says whether a row is true")
_NO_SAMPLE = flag("--no-sample", "leave out the up to 400 thumbnails kept for the report")
_LABELLED = argument(
    "--labelled --labels",
    "[NEURAL=]TABLE",
    "percepts whose labels are known",
    type=_for_neural,
    action="append",
    default=[],
)
_NETWORK = argument(
    "--network",
    "[NEURAL=]KIND",
    "LeNet, ConvNet, MLP, ImageEncoder or TextEncoder; by default, one that suits",
    type=_for_neural,
    action="append",
    default=[],
)
_HIDDEN = argument("--hidden", "N", "units in a trainable layer of an encoder's head", type=number)


@command(
    options.SOURCES,
    options.TABLE,
    options.PREDICATE,
    _MODEL,
    options.COLUMNS,
    _TARGET,
    argument(
        "--text", "A,B", "columns of text for a network to read", type=options.names, default=[]
    ),
    _LABELLED,
    _NETWORK,
    _HIDDEN,
    argument("--validation", "SHARE|TABLE", "rows to score after each epoch", type=_share_or_table),
    argument("--patience", "N", "stop after N epochs with no better validation", type=number),
    argument("--epochs", "N", "by default, until the fit stops improving", type=number),
    argument("--batch-size", "N", "rows a step", type=number),
    argument("--learning-rate", "RATE", "at its peak", type=float),
    argument("--consistency", "MEASURE", "balanced, soft, similarity, confidence or revisions"),
    argument("--device", "NAME", "such as cuda"),
    options.SEED,
    _NO_SAMPLE,
)
def train(
    sources: list[Path], table: Path, predicate: str, out: Path, no_sample: bool, **settings: Any
) -> None:
    """Train built-in networks on a table, and save the model.

    Each row is an example, with a column for each argument of the predicate. A cell such as
    [a.png, b.png] or a.png;b.png is a list. A last column of truth values that is one too many
    says whether the row is true.

    By default the network is LeNet for grey images up to 48 pixels a side, and ConvNet for
    others, which are shrunk to 64. Given a saved model, its networks are trained further.

    If it is interrupted, the same command goes on from where it stopped. A change to the program,
    a table, an image or an option starts afresh.
    """
    from nesy.storage import check_target, is_model
    from nesy.storage.manifest import MANIFEST
    from nesy.tables import table_files

    check_target(out)
    kb = nesy.load_kb(sources)
    settings = _given(settings)
    tables = [table, *settings["labelled"].values()]
    tables += [settings["validation"]] if isinstance(settings.get("validation"), str) else []
    tables += [file for source in sources for file in table_files(source)]
    tables += [source / MANIFEST for source in sources if is_model(source)]
    checkpoint = partial(_checkpoint, out, tables, (kb.program.sources, predicate, settings))
    from nesy.cli.fitting import train

    train(kb, predicate, table, checkpoint=checkpoint, **settings)
    _save(kb, out, sample=not no_sample)
    for finished in out.resolve().parent.glob(f".{glob.escape(out.resolve().name)}.*.checkpoint"):
        finished.unlink(missing_ok=True)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, so that the others have the defaults of Python's calls."""
    tables = {name: dict(settings[name]) for name in ("labelled", "network")}
    return {name: value for name, value in settings.items() if value is not None} | tables


def _checkpoint(out: Path, tables: list[Any], settings: Any, images: list[Path]) -> Path:
    """A file beside the model that only a run with the same program, data and settings finds."""
    from nesy.files import digest

    changed = [
        (stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, filter(Path.exists, images))
    ]
    texts = [Path(table).read_text("utf-8-sig", "surrogateescape") for table in tables]
    run, model = repr((texts, changed, settings)), out.resolve()
    checkpoint = model.with_name(f".{model.name}.{digest(run.encode())[:12]}.checkpoint")
    if checkpoint.exists():
        print("Going on from where the same command stopped.", file=sys.stderr)
    return checkpoint


@command(
    options.SOURCES,
    argument("--predicate", "NAME", "what to learn; by default, the one with a modeh/2"),
    _MODEL,
    (_LABELLED[0], _LABELLED[1] | {"required": True}),
    options.COLUMNS,
    _TARGET,
    _NETWORK,
    _HIDDEN,
    argument("--rounds", "N", "the most turns to take; by default 8", type=number),
    argument("--validation", "SHARE", "the examples to hold out; by default 0.4", type=float),
    options.SEED,
    argument("--time-limit", "SECONDS", "for each search for rules", type=float),
    _NO_SAMPLE,
)
def discover(sources: list[Path], out: Path, no_sample: bool, **settings: Any) -> int:
    """Learn a rule and the perception beneath it, by turns.

    The examples are the program's pos/1 and neg/1. If it has none, they are the last file: a table
    whose last column says whether a row is true.
    """
    from nesy.storage import check_target
    from nesy.tables import is_table

    check_target(out)
    table = sources.pop() if sources[-1].is_file() and is_table(sources[-1]) else None
    kb = nesy.load_kb(sources)
    if table and next(kb.query("current_predicate(pos/1)"), None) is not None:
        kb.add_table(table)
        table = None
    from nesy.cli.fitting import discover

    settings = _given(settings)
    theory = discover(kb, table, **settings).theory
    print(theory)
    _save(kb, out, sample=not no_sample)
    return 0 if theory.clauses else options.NOTHING_FOUND


def _save(kb: "nesy.KnowledgeBase", out: Path, *, sample: bool) -> None:
    kb.save(out, sample=sample)
    print(f"Saved {out}. Open it with: {command_line('repl', out)}")
