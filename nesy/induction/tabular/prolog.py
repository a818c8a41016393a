"""A theory as plain Prolog. The facts at its end record all that is needed to read it back."""

from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

from nesy.files import read_text
from nesy.induction.tabular.clauses import Condition, TableClause
from nesy.induction.tabular.dates import DATES
from nesy.induction.tabular.validation import Validation
from nesy.prolog import Program, write
from nesy.tables.cells import TRUTHS, atom_for
from nesy.tables.facts import is_reserved
from nesy.terms import Term

ENCODING = ":- encoding(utf8).\n"
HELPERS = "rule vote has cell amount row target class column covers score note".split()  # noqa: SIM905


@dataclass(frozen=True)
class TableSchema:
    """What a theory knows of its table."""

    target: str
    classes: list[Any]
    spellings: list[str]
    """Each class as the table writes it."""
    kinds: dict[str, str]
    """The kind of each column that the clauses need."""
    table: str | None = None
    """The predicate of the table, if its first column names each row."""
    views: dict[str, str] = field(default_factory=dict)
    """The predicate that then gives each column."""
    name: str | None = None
    """The theory's predicate, if it is not simply named after the target."""

    @property
    def truth(self) -> int | None:
        """The label that means true, if the classes are true and false."""
        truths = [TRUTHS.get(str(each).lower(), each) for each in self.classes]
        return truths.index(1) if truths in ([0, 1], [1, 0]) else None

    def predicate(self) -> str:
        """The target's name, unless Prolog or the table has a use for it."""
        if self.name:
            return self.name
        name, program, taken = atom_for(self.target), Program(), set(self.views.values())
        arities = (2,) if self.truth is None else (1, 2)
        while any(is_reserved(program, name, arity) for arity in arities) or not taken.isdisjoint(
            [name, *(f"{name}_{helper}" for helper in HELPERS)]
        ):
            name += "_of"
        return name


def program_text(
    schema: TableSchema, clauses: list[TableClause], score: Validation | None, notes: list[str]
) -> str:
    name = schema.predicate()
    names = {helper: write(f"{name}_{helper}") for helper in HELPERS} | {"name": write(name)}
    pieces = read_text(Path(__file__).with_name("theory.pl.in")).split("\n%%% ")[1:]
    templates = dict(piece.split("\n", 1) for piece in pieces)
    values = {
        "table": _argument(schema.table or []),
        "true": _argument(schema.classes[schema.truth or 0]),
    }
    chosen = ["rules" if clauses[0].weight is None else "vote"]
    chosen += ["truth"] * (schema.truth is not None)
    kinds = set(schema.kinds.values())
    amounts = ["percentages"] * ("percent" in kinds) + ["dates"] * (not kinds.isdisjoint(DATES))
    chosen += ["converted cells" if amounts else "plain cells"]
    chosen += ["conditions", *amounts, "named rows" if schema.table else "listed rows"]
    frame = [Template(templates[each]).substitute(names | values) for each in chosen]

    def facts(helper: str, rows: Any) -> str:
        return "".join(f"{names[helper]}({', '.join(map(_argument, row))}).\n" for row in rows)

    record = [
        facts("target", [(schema.target, schema.table or [])]),
        facts("class", zip(schema.classes, schema.spellings, strict=True)),
        facts("column", ((c, kind, schema.views.get(c, [])) for c, kind in schema.kinds.items())),
        facts("covers", ((n, list(clause.counts)) for n, clause in enumerate(clauses, 1))),
        facts("score", [(score.method, score.confusion)] if score else []),
        facts("note", ([note] for note in notes)),
    ]
    own = "".join(_clause(names, schema, n, clause) for n, clause in enumerate(clauses, 1))
    return "\n".join([own, *frame, templates["record"] + "".join(record)])


def _clause(names: dict[str, str], schema: TableSchema, number: int, clause: TableClause) -> str:
    weight = "" if clause.weight is None else f"{clause.weight}, "
    head = f"{names['vote' if weight else 'rule']}({number}, {weight}"
    head += _argument(schema.classes[clause.label])
    goals = [f"    {names['has']}(Row, {_condition(each)})" for each in clause.conditions]
    return f"{head}, Row) :-\n" + ",\n".join(goals) + ".\n" if goals else f"{head}, _).\n"


def _condition(condition: Condition) -> str:
    column, operator, operand = condition
    if not condition.compares:
        operand = operand[0] if len(operand) == 1 else list(operand)
    return f"{_operand(column)} {operator} {_operand(operand)}"


def _argument(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_argument, value))}]"
    return str(value) if type(value) is int else write(Term("f", value))[2:-1]


def _operand(value: Any) -> str:
    """Prolog puts a word that is an operator, such as `table` or `-`, in brackets."""
    return write(Term("=", 0, value))[2:].strip() if isinstance(value, str) else _argument(value)
