"""Imports point downward only, and janus has one importer."""

import ast
from pathlib import Path

import nesy

PACKAGE = Path(nesy.__file__).parent
LAYERS = [
    {"__main__"},
    {"cli"},
    {"report"},
    {"knowledge_base"},
    {"storage", "discovery", "proofs"},
    {"training"},
    {"inference", "induction", "text"},
    {"prolog", "perception", "tsetlin", "datasets"},
    {"tables", "terms", "percepts", "distributed", "progress", "bulk", "files", "limits", "errors"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}

# Two methods hand their own object to a layer above: str(term) and kb.report.
UPWARD = {("terms.py", "prolog"), ("knowledge/base.py", "report")}


def imports():
    """Each file of the package, with each module that it imports anywhere."""
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.relative_to(PACKAGE), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                names = [f"{node.module}.{alias.name}" for alias in node.names]
                yield from ((path.relative_to(PACKAGE), name) for name in names)


def test_imports_point_downward():
    faults = set()
    for path, module in imports():
        own, (root, part, *_) = Path(path.parts[0]).stem, [*module.split("."), ""]
        if root == "nesy" and own not in ("__init__", part) and part not in ("", "__version__"):
            lowest = DEPTH[own] == DEPTH.get(part) == len(LAYERS) - 1
            if not (lowest or DEPTH.get(part, -1) > DEPTH[own]):
                faults.add((path.as_posix(), part))
    assert faults == UPWARD


def test_only_the_runtime_imports_janus():
    assert {p.as_posix() for p, module in imports() if "janus" in module.split(".")[0]} == {
        "prolog/runtime.py"
    }
