import csv
import io
import random
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import nesy
from nesy.tables import read_sheet, read_table
from nesy.tables.cells import meanings
from nesy.tables.writing import write_csv

CLEAN = "name,age,pay\nann,31,1200.5\nbob,7,3\ncat,45,0.25\n"
ROWS = [("ann", 31, 1200.5), ("bob", 7, 3), ("cat", 45, 0.25)]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def table(here):
    def read(text):
        (here / "t.csv").write_bytes(text.encode())
        return read_table("t.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Pay in May\n\n" + CLEAN,
        "Pay\n" + CLEAN.replace("\n", "\r"),
        "# " + CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").partition("\n")[2].replace(";3\n", ";3,0\n"),
        "Pay in May,,\nExported,2024-05-01,\n" + CLEAN + ",,\n\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("bob", "name,age,pay\nbob"),
        CLEAN.replace("1200.5", '"$1,200.50"').replace("31", "31.0"),
        CLEAN + "Total,,1203.75\n",
        CLEAN.partition("\n")[2],
        pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    ],
)
def test_a_table_as_people_save_it(table, text):
    assert repr(table(text).rows()) == repr(ROWS)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12", "x1"], ["007", 12, "x1"]),
        (["1.10", "1.1", "beta", "rc"], ["1.10", 1.1, "beta", "rc"]),
        (["1.10", "N/A", "2e3", "about 2"], [1.1, "", 2000, "about 2"]),
        (["3.9", "3.10", "3.11", "3.11.4"], [3.9, "3.10", 3.11, "3.11.4"]),
        (["10.100.200.1", "10.100.200.250"], ["10.100.200.1", "10.100.200.250"]),
        (["172.217.160.110", "151.101.129.140"], ["172.217.160.110", "151.101.129.140"]),
        (["1.234.567", "12.500"], [1234567, 12500]),
        (["01067", "10115", "80331", "20095"], ["01067", 10115, 80331, 20095]),
        (["TRUE", "false"], ["true", "false"]),
        (["NA", "DE"], ["NA", "DE"]),
        (["+4930123456", "+4930654321"], ["+4930123456", "+4930654321"]),
        (["$5", "€5"], ["$5", "€5"]),
        (["12345678901234567890123", "-1"], [12345678901234567890123, -1]),
    ],
)
def test_numbers_are_numbers_and_codes_are_text(table, cells, expected):
    text = "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    assert repr(table(f"id\tvalue\n{text}").columns[1]) == repr(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b\nx,5\ny,"1,234"\n', r"t.csv:3: in the column b, 1,234 may have"),
        ("a;b\nx;1.234\ny;5\n", r"t.csv:2: in the column b, 1.234 may have"),
        ("a,b\nx,1\ny,2,3\nz,4\n", r"t.csv:3: this row has 3 cell"),
        ("a,b\nx,1\ny\nz,4\n", r"t.csv:3: this row has 1 cell"),
        ('a,b\nx,1\ny,"2\nz,3\n', r"t.csv:3: a quotation mark is never closed"),
        ("tom,bob\nbob,ann\n", r"t.csv:1: this row may be names or data"),
        ("land,2020,2021\nx,1,2\n", r"t.csv:1: this row may be names or data"),
        (CLEAN.replace("\n", "\n,years,$\n", 1), r"t.csv:2: this looks like a second row"),
        (CLEAN + "Total,83,1204\n", r"t.csv:5: this row may be a total"),
        ("\n\n", r"t.csv is empty"),
        ("", r"t.csv is empty"),
        ("tag\nred\ntag\nblue\n", r"t.csv:3: this may be a value or the name again"),
        ("ann,,\nbob,7,3\ncat,45,1\n", r"t.csv:1: this row may be a title or part"),
        ("amount\n1,5\n2,25\n3,5\n", r"t.csv:1: this row may be a title or part"),
        ("Author\nWoolf, V\nMann, T\nEco, U\n", r"t.csv:1: this row may be a title or part"),
        ("7,a;b\n8,c;d\n9,e;f\n", r"separator of t.csv may be ; or ,"),
        ("ann,ann@x.org\nbob,bob@y.org\n", r"t.csv:1: this row may be names or data"),
    ],
)
def test_doubt_is_named_not_guessed(table, text, cause):
    with pytest.raises(nesy.LoadError, match=cause):
        table(text)


def test_any_text_comes_back_as_it_was_written(table):
    rng = random.Random(0)
    for _ in range(200):
        words = ["w" + "".join(rng.choices("ab,;|\t\"'\n =", k=4)) + "z" for _ in range(12)]
        rows = [(n + 5, *words[2 * n : 2 * n + 2]) for n in range(rng.randint(1, 6))]
        out = io.StringIO()
        csv.writer(out, delimiter=rng.choice(",;\t|")).writerows([("id", "a", "b"), *rows])
        assert table(out.getvalue()).rows() == rows


def test_a_table_gives_facts_and_a_view_of_each_column(here):
    (here / "My People.csv").write_text(
        'name,Age (years),note\nann,31,"x\'). :- halt. %"\nbob,,X\n'
    )
    kb = nesy.load_kb("My People.csv")
    assert [a["N"] for a in kb.query("my_people(_, _, N)")] == ["x'). :- halt. %", "X"]
    assert list(kb.query("my_people_age_years(Who, Age)")) == [{"Who": "ann", "Age": 31}]


def test_a_second_table_adds_rows_but_no_second_view(here):
    kb = nesy.load_kb()
    for name in ("a", "b"):
        (here / "t.csv").write_text(f"name,age,pay\n{name},1,2\n")
        assert kb.add_table("t.csv", "staff") == ["staff/3", "staff_age/2", "staff_pay/2"]
    assert [a["X"] for a in kb.query("staff_age(X, 1)")] == ["a", "b"]


def test_a_data_frame_gives_facts():
    columns = {"n": [1, None], "ok": [True, False], "on": pd.to_datetime(["2024-05-01", None])}
    frame = pd.DataFrame(columns, index=pd.Index(["a", "b"], name="key"))
    kb = nesy.load_kb()
    kb.add_table(frame, "t")
    found = [list(answer.values()) for answer in kb.query("t(A, B, C, D)")]
    assert repr(found) == repr([["a", 1, "true", "2024-05-01"], ["b", "", "false", ""]])
    with pytest.raises(nesy.NesyError, match="needs a name"):
        kb.add_table(frame)
    with pytest.raises(nesy.NesyError, match="only letters"):
        kb.add_table(frame, ":-")


def test_a_table_with_no_rows_fails_and_a_built_ins_name_is_refused(here):
    (here / "none.csv").write_text("a,b\n")
    assert list(nesy.load_kb("none.csv").query("none(_, _)")) == []
    (here / "length.csv").write_text("a,b\nx,1\n")
    with pytest.raises(nesy.LoadError, match=r"length.csv cannot define length/2"):
        nesy.load_kb("length.csv")


@pytest.mark.parametrize(
    ("text", "n_rows"),
    [
        ("firm,fines,staff\nBP,0,70\nEni,0,30\nTotal,0,45\n", 3),
        ("speed,damage\n10,total\n20,slight\n30,total\n", 3),
        ("firm,fines,staff\nBP,0,70\nEni,0,30\nTotal,0,100\n", 2),
    ],
)
def test_a_row_called_total_stays_unless_it_adds_up(table, text, n_rows):
    assert len(table(text).rows()) == n_rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_of_excel(here, caplog, encoding):
    (here / "t.csv").write_bytes("name;price\r\nZoë’s;3,5 €\r\n".encode(encoding))
    assert read_table("t.csv").rows() == [("Zoë’s", 3.5)]
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252")
    (here / "t.csv").write_bytes(b"a,b\n\0,1\n")
    with pytest.raises(nesy.LoadError, match="CSV UTF-8"):
        read_table("t.csv")


def test_a_workbook_is_read_as_its_csv_would_be(here, caplog):
    book = openpyxl.Workbook()
    rows = [
        ("ann", 31, 1.125, "007", True, datetime(2024, 5, 1)),
        ("bob", None, 3, "1.10", False, None),
    ]
    for row in [("Staff",), (), ("name", "age", "pay", "code", "in", "since"), *rows]:
        book.active.append(row)
    book.create_sheet("Notes").append(["none"])
    book.save("staff.xlsx")
    expected = [
        ("ann", 31, 1.125, "007", "true", "2024-05-01"),
        ("bob", "", 3, "1.10", "false", ""),
    ]
    assert repr(read_table("staff.xlsx").rows()) == repr(expected)
    assert read_table("staff.xlsx").place(1) == "staff.xlsx:5" and "2 sheets" in caplog.text
    (here / "staff.csv").write_text("name,age\ncat,4\n")
    assert nesy.load_kb().add_table(here) == ["staff/2"]
    (here / "staff.xlsx").write_text("name,age\n")
    with pytest.raises(nesy.LoadError, match="Cannot open the workbook"):
        read_table("staff.xlsx")


def test_a_sheet_keeps_every_cell_of_many_rows(here):
    rows = [(f"{n}.10", f" a{n} ", "") for n in range(25_000)]
    with (here / "t.csv").open("w", newline="") as out:
        write_csv(out, ["x", "y", "z"], rows)
    sheet = read_sheet("t.csv")
    assert list(sheet.rows()) == rows and sheet.place(-1) == "t.csv:25001"
    assert sheet.column(sheet.position("Y")) == [row[1] for row in rows]


def test_the_quick_ways_give_what_the_careful_ones_do():
    rng = random.Random(0)
    for _ in range(300):
        cells = [rng.choice(["", "0", "-0.0", "1.50", "2.0e3", str(rng.gauss(0, 1) ** 9)]), "7"]
        assert repr(meanings(cells, ",")) == repr(meanings([f" {cell}" for cell in cells], ","))
        row = ["".join(rng.choices("=+-@ 1.,\t\ra%", k=rng.randrange(4))) for _ in range(2)]
        quick, careful = io.StringIO(), io.StringIO()
        write_csv(quick, "abc", [[*row, "0"]])
        write_csv(careful, "abc", [[*row, 0]])
        assert quick.getvalue() == careful.getvalue()


def test_only_formulas_get_an_apostrophe():
    write_csv(
        out := io.StringIO(), ["=a"], [[cell] for cell in ("-1+2", "@x", "-1.50", "-5%", "-")]
    )
    assert out.getvalue().split() == ["'=a", "'-1+2", "'@x", "-1.50", "-5%", "-"]


def test_a_table_with_a_librarys_name_leaves_that_predicate_working(here):
    (here / "last.csv").write_text("name,seen\nann,may\n")
    (here / "rules.pl").write_text("end(X) :- last([a, b], X).")
    nesy.load_kb("last.csv", "rules.pl").save("model")
    kb = nesy.load_kb("model")
    assert list(kb.query("end(X), last(Who, may)", time_limit=10)) == [{"X": "b", "Who": "ann"}]
