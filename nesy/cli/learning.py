"""`nesy learn`: rules from examples."""

from argparse import BooleanOptionalAction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nesy
from nesy.cli import options
from nesy.cli.options import NOTHING_FOUND, argument, command, flag
from nesy.cli.shell import check_output
from nesy.errors import NesyError

if TYPE_CHECKING:
    from nesy.induction import Task


@command(
    argument(
        "task",
        "TASK",
        "a Prolog file with pos/1 and neg/1, a Popper folder, an Aleph .b file, or tables",
        type=Path,
    ),
    options.output("RULES.pl", "save the clauses as plain Prolog"),
    argument(
        "--target", "NAME/ARITY", "what to learn; in tables, a table or a column", type=options.utf8
    ),
    options.SEED,
    options.TIME_LIMIT,
    argument("--folds", "N", "also cross-validate", type=options.number),
    argument("--test", "FILE", "also score a table, or pos/1 and neg/1 facts", type=Path),
    argument("--ignore", "A,B", "columns of the table to leave out", type=options.names),
    argument("--columns", "A,B", "the only columns to learn from", type=options.names),
    argument(
        "--form",
        "auto|rules|vote",
        "a few rules or a weighted vote; by default rules, unless the vote is clearly better",
        default="auto",
    ),
    flag("--ground", "use constants in place of new variables"),
    ("--recursion", {"action": BooleanOptionalAction, "help": "let clauses call the target"}),
    ("--invention", {"action": BooleanOptionalAction, "help": "let them call new predicates"}),
)
def learn(
    task: Path,
    out: Path | None,
    target: str | None,
    folds: int | None,
    test: Path | None,
    ignore: list[str] | None,
    columns: list[str] | None,
    **settings: Any,
) -> int:
    """Learn Horn clauses from examples, and print them.

    If no clause is found, nothing is saved and the exit status is 1. With --time-limit, the best
    theory found by then is kept. The limit is for each fold, except with a single table.

    For a single table, --target is the column of classes. It can be left out if it is the last
    and holds true/false or yes/no. Rows with no class are left out. The score is from five folds,
    of which a large table runs only enough to hold out 2,000 rows; --folds 0 skips it. If no rule
    beats the commonest class, the theory is that class alone and the exit status is still 0.

    In a folder of tables, --target is a table, or a column of one whose first column names each
    row. A table's last column may say whether each row is true; otherwise all are positive.
    """
    from nesy.induction import read_examples

    if (table := _lone_table(task)) is not None:
        if settings["recursion"] or settings["invention"]:
            raise NesyError("--recursion and --invention need a folder of tables, or a program.")
        check_output(out, [table, test])
        given = {name: settings[name] for name in ("form", "seed", "time_limit")}
        _learn_column(
            table, out, test, target=target, ignore=ignore, only=columns, folds=folds, **given
        )
        return 0
    if ignore or columns:
        raise NesyError("--ignore and --columns go with a single table.")
    read = _task(task, target)
    check_output(out, [task, test, *read.program.sources, *read.files])
    scores = [] if folds is None else read.cross_validate(folds, **settings)
    theory = read.learn(**settings)
    if out is not None and theory.clauses:
        theory.save(out)
    print(theory)
    if folds:
        each = [score.accuracy for score in scores]
        spread = f"from {min(each):.1%} to {max(each):.1%}"
        print(f"% Cross-validation: accuracy {sum(each) / folds:.1%}, {spread} in {folds} folds.")
    if test is not None:
        notes: list[str] = []
        score = theory.score(*read_examples(read.program, test, theory.target, notes))
        print(*(f"% Note: {note}" for note in notes), f"% Test: {score}.", sep="\n")
    return 0 if theory.clauses else NOTHING_FOUND


def _lone_table(path: Path) -> Path | None:
    """The table that `path` names, or that is all the task in its folder."""
    from nesy.tables import table_files

    tables, written = table_files(path), _files_in(path, "bk.pl", "modes.pl", "exs.pl")
    return tables[0] if len(tables) == 1 and not written else None


def _learn_column(table: Path, out: Path | None, test: Path | None, **settings: Any) -> None:
    from nesy.files import check_size
    from nesy.induction.tabular.files import learn_file
    from nesy.induction.tabular.prediction import score_facts, score_file
    from nesy.tables import is_table

    if test is not None:
        check_size(test)
    theory = learn_file(table, **settings)
    if out is not None:
        theory.save(out)
    elif theory.form == "rules":
        print(theory.text)
    print(theory)
    if test is not None and is_table(test):
        print(theory.describe(score_file(theory, test)))
    elif test is not None:
        print(f"% Test: {score_facts(theory, table, test)}.")


def _task(path: Path, target: str | None) -> "Task":
    from nesy.induction import read_task
    from nesy.tables import is_table

    if not is_table(path) or _files_in(path, "exs.pl"):
        return read_task(path, target)
    from nesy.induction.tasks.tables import table_task

    written = _files_in(path, "bk.pl", "modes.pl")
    return table_task(nesy.load_kb(written).program, path, target)


def _files_in(path: Path, *names: str) -> list[Path]:
    """Those with one of these names, in any letter case, if `path` is a folder."""
    return sorted(p for p in path.iterdir() if p.name.lower() in names) if path.is_dir() else []
