import csv
import io
import json
import os
import signal
import subprocess
import sys

import pytest

import nesy
from nesy.cli.options import COMMANDS


@pytest.mark.parametrize(
    ("goal", "form", "printed", "status"),
    [
        ("grand(tom, X)", "text", "X = ann\nX = 'Zoë'\n", 0),
        ("grand(tom, _)", "text", "true\n", 0),
        ("grand(ann, X)", "text", "false\n", 1),
        ("grand(tom, X).", "csv", "X\nann\nZoë\n", 0),
        ("grand(ann, X)", "csv", "X\n", 1),
        ("grand(ann, X)", "json", "[]\n", 1),
        ("grand(tom, ann)", "json", "[\n{}\n]\n", 0),
        ('X = f("s", [1, b]), _Y = 2', "text", 'X = f("s", [1, b])\n', 0),
    ],
)
def test_answers_and_status(cli, goal, form, printed, status):
    done = cli("query", "family.pl", "--format", form, goal)
    assert (done.stdout, done.returncode) == (printed, status)


def test_json_is_standard_and_free_of_the_programs_output(cli):
    goal = "writeln(noise), A = [1, 2.5, b], B = f(x), C is inf"
    done = cli("query", "family.pl", goal, "--format", "json")
    assert json.loads(done.stdout) == [{"A": [1, 2.5, "b"], "B": "f(x)", "C": "1.0Inf"}]
    assert done.stderr == "noise\n"


def test_text_is_no_formula_in_a_spreadsheet(cli):
    goal = r"member(X, ['=1+2', '@x', ' +a', '\tb', -(a), -3, +, 'a\r=b'])"
    rows = csv.reader(io.StringIO(cli("query", "family.pl", goal, "--format", "csv").stdout))
    assert [cell for [cell] in rows] == [
        *("X", "'=1+2", "'@x", "' +a", "'\tb", "'-a", "-3", "+", "a\n=b")
    ]


def test_limit_ends_an_endless_goal(cli):
    assert cli("query", "family.pl", "between(1, inf, X)", "--limit", 2).stdout == "X = 1\nX = 2\n"


def test_probability_and_abduction(cli):
    weighed = cli("query", "family.pl", "dark", "--probability", "--format", "json")
    assert json.loads(weighed.stdout) == [{"probability": pytest.approx(1 - 0.75**2)}]
    found = json.loads(cli("query", "family.pl", "dark", "--abduce", "--format", "json").stdout)
    assert [each["labels"] for each in found] == [
        ["faulty(bulb)=yes"],
        ["faulty(bulb)=no", "faulty(fuse)=yes"],
    ]


def test_explain_tells_whether_the_goal_holds(cli):
    done = cli("explain", "family.pl", "grand(tom, ann)")
    assert done.returncode == 0
    assert "parent(bob, ann)" in done.stdout
    assert cli("explain", "family.pl", "dark").returncode == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["query", "family.pl", "gran(X, Y)"], "Did you mean grand/2?"),
        (["query", "family.pl", "grand("], "Syntax error"),
        (["query", "family.pl", "spin", "--time-limit", "0.1"], "time limit"),
        (["query", "family.pl", "halt"], "halt is not allowed"),
        (["query", "absent.pl", "true"], "absent.pl"),
        (["repl", "absent.pl"], "absent.pl"),
        (["qeury"], "Did you mean query?"),
        (["learn", "family.pl", "--seed", "-1"], "--seed"),
    ],
)
def test_a_fault_is_named_without_a_traceback(process, words, cause):
    done = process(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def started(*words):
    argv = [sys.executable, "-m", "nesy", *words]
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_closed_pipe_is_quiet(here):
    with started("query", "family.pl", "between(1, inf, X)") as running:
        assert running.stdout.readline() == "X = 1\n"
        running.stdout.close()
        assert running.stderr.read() == ""


def test_ctrl_c_is_quiet(here):
    with started("query", "family.pl", "writeln(go), spin", "--format", "csv") as running:
        assert running.stderr.readline() == "go\n"
        running.send_signal(signal.SIGINT)
        assert running.communicate(timeout=60) == ("", "")
        assert running.returncode == 130


def test_output_is_utf8_in_any_locale(process):
    bare = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Zoë" in process("query", "family.pl", "grand(tom, X)", env=bare).stdout
    assert process("query", "family.pl", "grand(X, 'Zoë')", env=bare).stdout == "X = tom\n"
    assert "Zoë" in process("repl", "family.pl", input="grand(tom, X).", env=bare).stdout


@pytest.mark.parametrize("words", [["--help"], ["query", "family.pl", "true"], ["repl"]])
def test_logic_imports_nothing_heavy(process, words):
    done = process(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "nesy.cli" in imported
    assert not imported & {"torch", "numpy", "sklearn", "rich", "lark", "PIL"}


def test_version(process):
    assert process("--version").stdout == f"nesy {nesy.__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, capsys, name):
    with pytest.raises(SystemExit, match="0"):
        cli(name, "--help")
    assert capsys.readouterr().out.startswith(f"usage: nesy {name}")


def test_parsed_facts_answer_queries(cli, here):
    (here / "note.txt").write_text("The police arrested two journalists.")
    assert "Read 1 of 1" in cli("parse", "note.txt", "--out", "facts.pl").stderr
    assert cli("parse", "note.txt").stdout == (here / "facts.pl").read_text()
    assert "police" in cli("query", "kb/rights.pl", "facts.pl", "suppress(Who, _)").stdout
    assert "is an input" in cli("parse", "note.txt", "--out", "note.txt").stderr


def test_evidence_the_likeliest_world_and_samples(cli):
    def rows(*words):
        return json.loads(cli("query", "family.pl", *words, "--format", "json").stdout)

    [found] = rows("faulty(bulb, yes)", "--given", "dark")
    assert found == {"probability": pytest.approx(0.25 / 0.4375)}
    [best] = rows("dark", "--most-probable", "--given", "faulty(fuse, no)")
    assert best["probability"] == pytest.approx(0.25)
    draws = rows("faulty(bulb, Is)", "--sample", 40, "--given", "dark")
    assert len(draws) == 40 and {each["Is"] for each in draws} == {"yes", "no"}
    assert draws != rows("faulty(bulb, Is)", "--sample", 40, "--given", "dark", "--seed", 1)
    assert cli("query", "family.pl", "fail", "--most-probable").returncode == 1
    assert "only one" in cli("query", "family.pl", "dark", "--abduce", "--sample", 1).stderr
    done = cli("query", "family.pl", "dark", "--given", "dark", "--given", "\\+ dark")
    assert done.returncode == 2 and "evidence is impossible" in done.stderr


def test_infer_prints_the_queries_as_problog_does(cli, here):
    assert cli("infer", "family.pl").returncode == 1
    (here / "asked.pl").write_text("evidence(dark).\nquery(faulty(bulb, _)).\nquery(dark).\n")
    assert cli("infer", "family.pl", "asked.pl").stdout == (
        "            dark:\t1\n faulty(bulb,no):\t0.42857143\nfaulty(bulb,yes):\t0.57142857\n"
    )
    done = cli("infer", "family.pl", "asked.pl", "--format", "json", "--given", "faulty(fuse, no)")
    assert json.loads(done.stdout) == {"dark": 1, "faulty(bulb,no)": 0, "faulty(bulb,yes)": 1}
