"""`nesy learn`: rules from examples."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import nesy
from nesy.cli import options
from nesy.cli.options import NOTHING_FOUND, argument, command, flag
from nesy.cli.shell import check_output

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
    argument("--target", "NAME/ARITY", "what to learn; in tables, a table or a column"),
    options.SEED,
    options.TIME_LIMIT,
    argument("--folds", "N", "also cross-validate", type=options.number),
    argument("--test", "FILE.pl", "also score these pos/1 and neg/1 facts", type=Path),
    argument("--form", "auto|rules|vote", "a few rules, or a weighted vote", default="auto"),
    flag("--ground", "use constants in place of new variables"),
)
def learn(
    task: Path,
    out: Path | None,
    target: str | None,
    folds: int | None,
    test: Path | None,
    **settings: Any,
) -> int:
    """Learn Horn clauses from examples, and print them.

    If no clause is found, nothing is saved and the exit status is 1.
    """
    from nesy.induction import read_examples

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


def _task(path: Path, target: str | None) -> "Task":
    from nesy.induction import read_task
    from nesy.tables import is_table

    beside = sorted(path.iterdir()) if path.is_dir() else []
    if not is_table(path) or any(each.name.lower() == "exs.pl" for each in beside):
        return read_task(path, target)
    from nesy.induction.tasks.tables import table_task

    written = [p for p in beside if p.name.lower() in ("bk.pl", "modes.pl")]
    return table_task(nesy.load_kb(written).program, path, target)
