"""Each room imports only rooms below it, no file is in a cycle, and janus has one importer."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx

import nesy

PACKAGE = Path(nesy.__file__).parent
FLOORS = [
    {"__main__"},
    {"cli"},
    {"__init__"},
    {"knowledge_base"},
    {"loading"},
    {"report"},
    {"storage", "discovery", "proofs"},
    {"training"},
    {"induction"},
    {"inference"},
    {"text"},
    {"tables"},
    {"prolog", "perception", "tsetlin", "datasets"},
]
FLOOR = {room: floor for floor, rooms in enumerate(FLOORS) for room in rooms}
PLUMBING = len(FLOORS)  # the other single files of the package, which may import one another


def imported_names(path):
    """Every import in a file, also those in functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def home(name):
    """The file that defines a dotted name."""
    path = PACKAGE.parent.joinpath(*name.split("."))
    candidates = (path.with_suffix(".py"), path / "__init__.py")
    return next(filter(Path.is_file, candidates), None) or home(name.rpartition(".")[0])


def python_imports():
    for path in PACKAGE.rglob("*.py"):
        own = (name for name in imported_names(path) if name.split(".")[0] == "nesy")
        yield from ((path, target) for target in map(home, own) if target != path)


def prolog_imports():
    load = re.compile(r"^:- (?:use_module|autoload|reexport|ensure_loaded)\('?([\w./]+)['),]", re.M)
    for path in PACKAGE.rglob("*.pl"):
        for name in load.findall(path.read_text(encoding="utf-8")):
            target = (path.parent / name).with_suffix(".pl").resolve()
            assert target.is_file(), f"{path} loads {name}"
            yield path, target


def prolog_calls():
    """Goals such as nesy_load:loading(KB), which need no import."""
    texts = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.pl")}
    for target, text in texts.items():
        if module := re.search(r"^:- module\((\w+)", text, re.M):
            yield from ((path, target) for path in texts if f"{module[1]}:" in texts[path])


def graph(*edges):
    pairs = (pair for each in edges for pair in each)
    return nx.DiGraph([path.relative_to(PACKAGE).as_posix() for path in pair] for pair in pairs)


def room(file):
    return Path(file.split("/")[0]).stem


def floor(file):
    return FLOOR[room(file)] if "/" in file else FLOOR.get(room(file), PLUMBING)


def test_a_room_imports_only_rooms_below_it():
    edges = graph(python_imports(), prolog_imports(), prolog_calls()).edges
    assert ("knowledge_base.py", "storage/__init__.py") in edges
    assert ("proofs/prover.pl", "prolog/worlds.pl") in edges
    upward = [
        (file, target)
        for file, target in edges
        if room(file) != room(target) and floor(file) >= floor(target) != PLUMBING
    ]
    assert upward == []


def test_no_file_is_in_a_cycle():
    groups = nx.strongly_connected_components(graph(python_imports(), prolog_imports()))
    assert [group for group in groups if len(group) > 1] == []


def test_only_the_runtime_imports_janus():
    files = PACKAGE.rglob("*.py")
    users = [path for path in files if any(n.startswith("janus") for n in imported_names(path))]
    assert users == [PACKAGE / "prolog/runtime.py"]


def test_the_modules_that_the_manual_names_need_no_import_of_their_own():
    names = "nesy.report.write_report, nesy.files.bundled, nesy.induction.read_task, nesy.tsetlin"
    program = f"import nesy; print(nesy.Term('-', 'A', 1)); {names}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "'A'-1\n", done.stderr


def test_no_two_prolog_modules_have_one_name():
    texts = (path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.pl"))
    names = [name for text in texts for name in re.findall(r"^:- module\((\w+)", text, re.M)]
    assert len(names) > 30 and sorted(names) == sorted(set(names))
