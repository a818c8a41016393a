"""`nesy predict`: a table, with what a theory or a predicate says of each row."""

import logging
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nesy
from nesy.cli import options
from nesy.cli.options import argument, command, flag
from nesy.cli.shell import check_output, writing
from nesy.errors import NesyError

if TYPE_CHECKING:
    from nesy.tables import Sheet

_log = logging.getLogger("nesy")


@command(
    options.SOURCES,
    options.TABLE,
    argument("--predicate", "NAME", "what to ask; by default, the rules learned from a table"),
    options.COLUMNS,
    flag("--explain", "also add the rule that fired"),
    argument(
        "--format",
        "csv|json",
        "by default csv, or as --out ends",
        dest="form",
        choices=["csv", "json"],
    ),
    options.output("FILE", "write here, not to standard output"),
)
def predict(
    sources: list[Path], table: Path, form: str | None, out: Path | None, **asked: Any
) -> None:
    """Add the class, or a predicate's answer, to each row of a table.

    Rules that were learned from a table find their columns by name. With --predicate, the columns
    are its leading arguments, and the prediction is the rest: empty where there is no answer, and
    true or false if the columns give every argument.
    """
    from nesy.cli.output import write_rows
    from nesy.tables import DataTable
    from nesy.tables.sheets import WORKBOOKS

    suffix = out.suffix.lower() if out else ""
    if suffix in WORKBOOKS:
        raise NesyError(f"nesy writes CSV or JSON, so --out cannot be the workbook {out}.")
    form = form or ("json" if suffix == ".json" else "csv")
    with redirect_stdout(sys.stderr):
        kb = nesy.load_kb(sources)
        check_output(out, [table, *sources, *kb.program.sources])
        sheet, added = _predictions(kb, table, form, **asked)
    header = list(sheet.titles if form == "csv" else sheet.header)
    for title in added:
        header.append(_free_title(title, header, table))
    given = sheet.rows() if form == "csv" else DataTable.of(sheet).rows()
    rows = (a + b for a, b in zip(given, zip(*added.values(), strict=True), strict=True))
    with writing(out) as stream:
        write_rows(stream, form, header, rows)


def _free_title(title: str, header: list[str], table: Path) -> str:
    free = title
    while free in header:
        free = f"new_{free}"
    if free != title:
        _log.warning("%s has a column %s already, so the one added is %s.", table, title, free)
    return free


def _predictions(
    kb: "nesy.KnowledgeBase",
    table: Path,
    form: str,
    predicate: str | None,
    columns: list[str] | None,
    explain: bool,
) -> "tuple[Sheet, dict[str, list[Any]]]":
    """The table, and the columns to add to it."""
    from nesy.induction.tabular.prediction import predict_sheet
    from nesy.induction.tabular.reading import read_theory, theory_names
    from nesy.tables import DataTable, read_sheet
    from nesy.tables.examples import predict_table
    from nesy.terms import split_indicator

    names = theory_names(kb.program)
    if predicate is None and len(names) != 1:
        hint = f": {' or '.join(names)}" if names else ", as these are no rules of one table"
        raise NesyError(f"Name what to predict with --predicate{hint}.")
    name = names[0] if predicate is None else split_indicator(predicate)[0]
    if name not in names:
        if explain:
            raise NesyError("--explain goes with rules from one table. Try `nesy explain`.")
        sheet = read_sheet(table, columns or ())
        asked = kb.program, kb.predict, predicate or name
        return sheet, predict_table(*asked, DataTable.of(sheet), columns)
    theory = read_theory(kb.program, name)
    schema = theory.schema
    sheet = read_sheet(table, schema.kinds)
    labels, reasons = predict_sheet(kb.program, theory, sheet, columns, explain)
    classes = schema.spellings if form == "csv" else schema.classes
    if columns and schema.truth is not None:  # the columns are then every argument of name/1
        classes = [label == schema.truth for label in range(2)]
    added = {"prediction": [None if label < 0 else classes[label] for label in labels]}
    return sheet, added | ({"rule": reasons} if explain else {})
