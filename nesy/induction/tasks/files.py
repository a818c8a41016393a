"""Reading a Prolog file, a Popper folder or Aleph's files, and files of examples."""

import re
from pathlib import Path

from nesy.errors import LoadError
from nesy.files import PathLike, check_size, read_text
from nesy.induction.examples import Tuples, implied_target, program_examples
from nesy.induction.tasks.task import Task
from nesy.prolog import Program, library, write
from nesy.terms import String


def read_task(path: PathLike, target: str | None = None) -> Task:
    """The task in a Popper folder, an Aleph .b file, or a Prolog file with pos/1 and neg/1."""
    path = Path(path)
    if path.is_dir():
        return _popper(path, target)
    check_size(path)
    program = Program()
    program.load(path)
    return _aleph(program, path, target) if path.suffix.lower() == ".b" else Task(program, target)


def _popper(folder: Path, target: str | None) -> Task:
    from nesy.induction.tasks.popper import read_bias

    files = {name: _beside(folder / name) for name in ("bias.pl", "bk.pl", "exs.pl")}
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


def _aleph(program: Program, path: Path, target: str | None) -> Task:
    positives, negatives = (_beside(path.with_suffix(suffix)) for suffix in (".f", ".n"))
    task = Task(program, target := target or implied_target(program), files=[positives, negatives])
    task.pos = read_examples(program, positives, target, task.notes, "pos")[0]
    if negatives.exists():
        task.neg = read_examples(program, negatives, target, task.notes, "neg")[1]
    if settings := [write(setting) for setting, _ in program.declarations("set")]:
        task.notes.append(f"Ignored in {path.name}: {', '.join(settings)}.")
    return task


def _beside(path: Path) -> Path:
    """The file of this name in any letter case."""
    alike = (other for other in path.parent.iterdir() if other.name.lower() == path.name.lower())
    return path if path.exists() else next(alike, path)


def read_examples(
    program: Program, path: PathLike, target: str, notes: list[str] | None = None, bare: str = ""
) -> tuple[Tuples, Tuples]:
    """The arguments in a file of pos/1 and neg/1 facts. `bare` labels atoms that have no label."""
    library(Path(__file__).with_suffix(".pl"))
    notes = [] if notes is None else notes
    text, titles = re.subn(r"(?m)^#\w*[ \t]*$", "", read_text(path))
    if titles:
        notes.append(
            f"Ignored in {Path(path).name}: {titles} heading line{'s' * (titles > 1)} (#...)."
        )
    result = program.call("nesy_tasks", "terms", String(text))
    if result.name == "fault":
        line, message = result.args
        raise LoadError(f"{path}:{line}: syntax error: {str(message).replace('_', ' ')}.")
    runs = [run.args for run in result.args[0]]
    if not bare and any(label == "rule" and arity == 2 for label, _, arity, _, _ in runs):
        program.load_text(text, str(path))
        return program_examples(program, "pos", target), program_examples(program, "neg", target)
    found: dict[str, Tuples] = {"pos": [], "neg": []}
    for label, name, arity, line, values in runs:
        label = bare if label == "bare" else label
        if label == "rule" and arity == 1:
            continue
        if label not in found or f"{name}/{arity}" != target:
            expected = f"an example of {target}" + " in pos(...) or neg(...)" * (not bare)
            raise LoadError(f"{path}:{line}: expected {expected}, and found {name}/{arity}.")
        found[label] += zip(*[iter(values)] * arity, strict=True)
    return found["pos"], found["neg"]
