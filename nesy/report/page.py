"""Fills in `page.html`. The template escapes every value, and the page has no script."""

import math
from pathlib import Path
from typing import Any

from nesy.errors import NesyError
from nesy.files import PathLike, read_text, write_bytes
from nesy.inference.likeliest import Likeliest
from nesy.perception.sources import Sources
from nesy.prolog import Program
from nesy.storage import Learned, restore


def write_report(model: PathLike, path: PathLike) -> Path:
    """Write the report on the saved model in a folder to `path`."""
    program = Program()
    sources = Likeliest(program).sources
    learned = restore(model, program, sources)
    return write_page(path, program, sources(), learned)


def write_page(path: PathLike, program: Program, sources: Sources, learned: Learned) -> Path:
    """Write the report on a program, its networks and what it learned to `path`."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise NesyError(f"The report is a web page, so its name ends in .html, unlike {path}.")
    page = _page(program, sources, learned)
    write_bytes(path, page.encode(errors="replace"))  # no lone surrogates
    return Path(path)


def _page(program: Program, sources: Sources, learned: Learned) -> str:
    from jinja2 import Environment, StrictUndefined

    from nesy.induction.tabular.reading import read_theory, theory_names
    from nesy.report.charts import colour, curves, embedding_map

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"percent": "{:.1%}".format, "count": "{:,}".format, "chance": _chance}
    template = environment.from_string(read_text(Path(__file__).with_suffix(".html")))
    sample, history = learned.sample, learned.history
    views = sample["views"] if sample else []
    return template.render(
        title=", ".join(root.name for root in program.roots) or "Knowledge base",
        history=history,
        last=history.epochs[-1] if history else {},
        curves=[] if history is None else curves(history),
        sample=sample,
        views=[
            view | {"map": embedding_map(view["points"], len(view["labels"]))} for view in views
        ],
        colour=colour,
        choices={n: s for n, s in sources.items() if s.weights and s.kind != "weighted"},
        weighted=program.weighted_clauses(),
        networks={
            name: _network_name(source) for name, source in sources.items() if not source.weights
        },
        theories=learned.theories.values(),
        tables=[read_theory(program, name) for name in theory_names(program)],
    )


def _network_name(source: Any) -> str | None:
    """The class of a saved network is read from its entry, which needs no torch."""
    if saved := getattr(source, "saved", None):
        return str(saved.entry["class"])
    return source.model and type(source.model.network).__name__


def _chance(log_probability: float) -> str:
    if log_probability < -1e20:
        return "impossible"
    if log_probability < math.log(1e-3):
        return f"1e{round(log_probability / math.log(10))}"
    return f"{math.exp(min(log_probability, 0)):.3f}"
