"""`nesy events` and `nesy ask`."""

import csv
import io
import json

import pytest


@pytest.fixture
def reports(here):
    (here / "in").mkdir()
    (here / "in/a.txt").write_text("=1+1 Police arrested two monks. Doctors helped the nuns.")
    (here / "in/b.html").write_text("<p>Guards beat the poets.")
    (here / "in/c.pdf").write_text("not a PDF")
    return here / "in"


def test_a_table_that_is_safe_in_a_spreadsheet(cli, reports, caplog):
    done = cli("events", "in")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["recipient"] for row in rows] == ["monks", "nuns", "poets"]
    assert rows[0]["sentence"].startswith("'=1+1")
    assert done.returncode == 0 and "in part: 1." in done.stderr and "c.pdf" in caplog.text


def test_its_own_output_is_not_read_back_and_no_report_is_overwritten(cli, reports):
    for out in ("in/events.csv", "in/events.html", "in/events.csv", "in/events.html"):
        assert cli("events", "in", "--out", out).returncode == 0
    counts = json.loads(cli("events", "in", "--by", "file", "--format", "json").stdout)
    assert [(row["file"], row["events"]) for row in counts] == [("in/a.txt", 2), ("in/b.html", 1)]
    assert "is an input" in cli("events", "in", "--out", "in/b.html").stderr
    assert (reports / "b.html").read_text() == "<p>Guards beat the poets."


def test_faulty_arguments(cli, reports):
    assert "no such file" in cli("events", "inn").stderr
    assert "does not write .xlsx" in cli("events", "in", "--out", "e.xlsx").stderr
    assert "not a page" in cli("events", "in", "--by", "file", "--out", "e.html").stderr


@pytest.mark.parametrize("options", [[], ["--by", "file"], ["--format", "html"]])
def test_a_wrong_column_is_refused_before_any_output(cli, reports, options):
    (reports / "rows.csv").write_text("id,story\n1,Guards beat the poets.\n")
    done = cli("events", "in/rows.csv", "--column", "storey", *options)
    assert "has no column storey" in done.stderr
    assert done.stdout == ""


def test_ask(cli, reports):
    done = cli("ask", "in/a.txt", "in/b.html", "Who beat the poets?")
    assert done.stdout == "guards\n  in/b.html, offset 0 (asserted): Guards beat the poets.\n"
    assert cli("ask", "in", "Who killed the poets?").returncode == 1
