"""Finding the theories of tables in a program, and reading their clauses back."""

from typing import Any

from nesy.errors import LoadError
from nesy.induction.tabular.clauses import Condition, TableClause
from nesy.induction.tabular.columns import AMOUNTS
from nesy.induction.tabular.dates import DATES, day_of
from nesy.induction.tabular.prolog import ENCODING, TableSchema
from nesy.induction.tabular.theory import TableTheory
from nesy.induction.tabular.validation import Validation
from nesy.prolog import Program, write
from nesy.terms import Term, Var


def theory_names(program: Program) -> list[str]:
    """The predicates that were learned from a table."""
    defined = set(program.predicates())
    parts = [("", 2), ("_target", 2), ("_class", 2), ("_has", 3)]
    names = (name for name, arity in defined if arity == 2)
    return sorted(n for n in names if all((n + part, arity) in defined for part, arity in parts))


def read_theory(program: Program, name: str) -> TableTheory:
    """The theory as it now stands. A goal that a user added is shown, but only Prolog runs it."""
    defined = set(program.predicates())

    def clauses(part: str, arity: int) -> list[list[Any]]:
        """The arguments of each clause, and then its body."""
        head, body = Term(f"{name}_{part}", *(Var(f"A{n}") for n in range(arity))), Var("Body")
        found = (head.name, arity) in defined
        return program.findall([*head.args, body], Term("clause", head, body)) if found else []

    try:
        target, table, _ = clauses("target", 2)[0]
        classes, spellings, _ = map(list, zip(*clauses("class", 2), strict=True))
        columns = clauses("column", 3)
        kinds = {column: kind for column, kind, *_ in columns}
        views = {column: view for column, _, view, _ in columns if view}
        schema = TableSchema(target, classes, spellings, kinds, table or None, views, name)
        counts = {number: tuple(each) for number, each, _ in clauses("covers", 2)}
        rules = [[number, None, *rest] for number, *rest in clauses("rule", 3)]
        labels, nothing = list(map(repr, classes)), (0,) * len(classes)
        own = [
            TableClause(_conditions(body), labels.index(repr(c)), weight, counts.get(n, nothing))
            for n, weight, c, _, body in rules or clauses("vote", 4)
        ]
        if not own:
            raise ValueError("it has no clause")
    except (ValueError, TypeError, IndexError) as error:
        raise LoadError(
            f"The theory {name} is damaged: {error}. Each class needs a fact {name}_class/2."
        ) from None
    scores = [Validation(method, confusion) for method, confusion, _ in clauses("score", 2)]
    return TableTheory(schema, own, next(iter(scores), None), [n for n, _ in clauses("note", 1)])


def is_all_of(program: Program, theory: TableTheory) -> bool:
    """Whether the program is this theory and nothing else, so that arrays give its answers."""
    kinds = theory.schema.kinds
    for each in (condition for clause in theory.clauses for condition in clause.conditions):
        if each.column not in kinds:
            return False
        words = () if each.compares or kinds[each.column] not in AMOUNTS else each.operand
        if not all(isinstance(word, str) and not word[:1].isdigit() for word in words):
            return False  # such as age = 30
        if each.compares and isinstance(each.operand, str) != (kinds[each.column] in DATES):
            return False
    total = theory.form == "vote" or not theory.clauses[-1].conditions
    return total and list(map(_code, program.sources.values())) == [_code(ENCODING + theory.text)]


def _code(text: str) -> list[str]:
    return [line for line in text.split("\n") if line and not line.startswith("%")]


def _conditions(body: Any) -> tuple[Condition, ...]:
    match body:
        case "true":
            return ()
        case Term(",", (first, rest)):
            return _conditions(first) + _conditions(rest)
        case Term(_, (Var(), Term(">" | "=<" as sign, (str(column), int() | float() as limit)))):
            return (Condition(column, sign, limit),)
        case Term(_, (Var(), Term(">" | "=<" as sign, (str(column), str(date))))) if day_of(date):
            return (Condition(column, sign, date),)
        case Term(_, (Var(), Term("=" | "\\=" as sign, (str(column), words)))) if words != []:
            return (Condition(column, sign, tuple(words) if type(words) is list else (words,)),)
        case Term(name, (Var(), condition)) if name.endswith("_has"):
            body = condition
    return (Condition("", "", write(body)),)
