import csv
import io
import random

import pandas as pd
import pytest

import nesy
from nesy.tables import read_table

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
