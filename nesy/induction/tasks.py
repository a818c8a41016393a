"""Learning tasks on disk: a Prolog file, a Popper folder or Aleph's files."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nesy.errors import LoadError
from nesy.files import PathLike, check_size, read_text
from nesy.induction.modes import arguments, indicator, read_mode
from nesy.induction.theory import Score, Theory
from nesy.prolog import Program, library, write
from nesy.terms import String, Term, Var

Examples = list[tuple[Any, ...]]


@dataclass
class Task:
    """A background and what to learn from it. What is None is taken from the program."""

    program: Program
    target: str | None = None
    pos: Examples | None = None
    neg: Examples | None = None
    modes: Any = None
    notes: list[str] = field(default_factory=list)

    def learn(self, **options: Any) -> Theory:
        """Learn and install a theory; the options are those of `learn`."""
        from nesy.induction.learner import learn

        theory = learn(
            self.program, self.target, pos=self.pos, neg=self.neg, modes=self.modes, **options
        )
        theory.notes[:0] = self.notes
        return theory

    def cross_validate(self, folds: int, **options: Any) -> list[Score]:
        """The score on each held-out fold; the options are those of `learn`."""
        from nesy.induction.learner import cross_validate

        return cross_validate(
            self.program,
            self.target,
            folds=folds,
            pos=self.pos,
            neg=self.neg,
            modes=self.modes,
            **options,
        )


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
    from nesy.induction.popper import read_bias

    files = {name: _beside(folder / name) for name in ("bias.pl", "bk.pl", "exs.pl")}
    if missing := [name for name, path in files.items() if not path.is_file()]:
        raise LoadError(f"{folder} is not a Popper task: it has no {' and no '.join(missing)}.")
    modes = read_bias(files["bias.pl"])
    if target not in (None, modes.head.indicator):
        raise LoadError(f"{files['bias.pl']} is for {modes.head.indicator}, not {target}.")
    task = Task(Program(), modes.head.indicator, modes=modes)
    task.program.load(files["bk.pl"])
    task.pos, task.neg = read_examples(
        task.program, files["exs.pl"], modes.head.indicator, task.notes
    )
    return task


def _aleph(program: Program, path: Path, target: str | None) -> Task:
    task = Task(program, target := target or implied_target(program))
    task.pos = read_examples(program, _beside(path.with_suffix(".f")), target, task.notes, "pos")[0]
    if (negatives := _beside(path.with_suffix(".n"))).exists():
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
) -> tuple[Examples, Examples]:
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
    found: dict[str, Examples] = {"pos": [], "neg": []}
    for label, name, arity, line, values in runs:
        label = bare if label == "bare" else label
        if label == "rule" and arity == 1:
            continue
        if label not in found or f"{name}/{arity}" != target:
            expected = f"an example of {target}" + " in pos(...) or neg(...)" * (not bare)
            raise LoadError(f"{path}:{line}: expected {expected}, and found {name}/{arity}.")
        found[label] += zip(*[iter(values)] * arity, strict=True)
    return found["pos"], found["neg"]


def _labelled(program: Program, label: str) -> list[Any]:
    atom, defined = Var("Atom"), Term("current_predicate", Term("/", label, 1))
    return program.findall(atom, Term(",", defined, Term(label, atom)))


def program_examples(program: Program, label: str, target: str) -> Examples:
    """The arguments of the target's atoms among the program's pos/1 or neg/1."""
    atoms = _labelled(program, label)
    name = target.rpartition("/")[0]
    for atom in atoms:
        if indicator(atom) != target and indicator(atom).rpartition("/")[0] == name:
            raise LoadError(
                f"The example {label}({write(atom)}) does not have the arity of {target}."
            )
    return [arguments(atom) for atom in atoms if indicator(atom) == target]


def implied_target(program: Program) -> str:
    """The one predicate that the program has a head mode for, or else examples of."""
    heads = [read_mode(*declared).indicator for declared in program.declarations("modeh")]
    targets = list(dict.fromkeys(heads or map(indicator, _labelled(program, "pos"))))
    if not targets:
        raise LoadError("There is nothing to learn: the program has no modeh/2 and no pos/1 facts.")
    if len(targets) > 1:
        raise LoadError(f"Name the target to learn; the program has {', '.join(targets[:8])}.")
    return targets[0]
