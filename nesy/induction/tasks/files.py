"""Reading a task from a Prolog file, a Popper folder or Aleph's files."""

from pathlib import Path

from nesy.errors import LoadError
from nesy.files import PathLike, check_size
from nesy.induction.tasks.aleph import aleph_task
from nesy.induction.tasks.examples import read_examples
from nesy.induction.tasks.task import Task, beside
from nesy.prolog import Program


def read_task(path: PathLike, target: str | None = None) -> Task:
    """The task in a Popper folder, an Aleph .b file, or a Prolog file with pos/1 and neg/1."""
    path = Path(path)
    if path.is_dir():
        return _popper(path, target)
    check_size(path)
    program = Program()
    program.load(path)
    if path.suffix.lower() == ".b":
        return aleph_task(program, path, target)
    return Task(program, target)


def _popper(folder: Path, target: str | None) -> Task:
    from nesy.induction.tasks.popper import read_bias

    files = {name: beside(folder / name) for name in ("bias.pl", "bk.pl", "exs.pl")}
    if missing := [name for name, path in files.items() if not path.is_file()]:
        raise LoadError(f"{folder} is not a Popper task: it has no {' and no '.join(missing)}.")
    modes = read_bias(files["bias.pl"])
    if target not in (None, modes.head.indicator):
        raise LoadError(f"{files['bias.pl']} is for {modes.head.indicator}, not {target}.")
    task = Task(Program(), modes.head.indicator, modes=modes, files=[*files.values()])
    task.program.load(files["bk.pl"])
    task.pos, task.neg = read_examples(
        task.program, files["exs.pl"], modes.head.indicator, task.notes
    )
    return task
