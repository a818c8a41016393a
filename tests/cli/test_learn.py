import random
import subprocess
import sysconfig
from pathlib import Path

import pytest

import nesy


def write(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))


def answers(cli, *words):
    return set(cli("query", *words, "--format", "csv").stdout.split()[1:])


def test_the_saved_rule_runs_in_bare_swipl(cli, here):
    task = nesy.bundled("kb/demo.pl")
    (here / "test.pl").write_text("pos(aunt(pia, uli)). neg(aunt(rex, sam)).")
    done = cli("learn", task, "--out", "aunt.pl", "--folds", 2, "--test", "test.pl")
    assert "in 2 folds" in done.stdout
    assert "% Test: accuracy 100.0%" in done.stdout
    (here / "bk.pl").write_text("female(a). sibling(a, b). sibling(b, a). parent(b, c).")
    swipl = Path(sysconfig.get_path("scripts"), "swipl")
    bare = [swipl, "-q", "-g", "aunt(a, c), \\+ aunt(b, c)", "-t", "halt", "bk.pl", "aunt.pl"]
    assert subprocess.run(bare).returncode == 0


def test_the_task_is_never_overwritten(cli, here):
    assert "is an input" in cli("learn", "family.pl", "--out", "family.pl").stderr
    assert "is a folder" in cli("learn", "family.pl", "--out", ".").stderr


@pytest.mark.parametrize("layout", ["judged", "positives", "pos and neg"])
def test_a_folder_of_tables(cli, here, layout):
    rng = random.Random(0)
    orders = [(f"o{n}", f"c{n % 40}", rng.choice(["tv", "pen", "cup", "hat"])) for n in range(80)]
    write(here / "shop/orders.csv", ["order", "customer", "item"], orders)
    buyers = {customer for _, customer, item in orders if item == "tv"}
    others = {customer for _, customer, _ in orders} - buyers
    if layout == "judged":
        rows = [(each, each in buyers) for each in sorted(buyers | others)]
        write(here / "shop/vip.csv", ["customer", "is vip"], rows)
    else:
        name = "vip" if layout == "positives" else "pos"
        write(here / f"shop/{name}.csv", ["customer"], [[each] for each in sorted(buyers)])
    if layout == "pos and neg":
        write(here / "shop/neg.csv", ["customer"], [[each] for each in sorted(others)])
    target = [] if layout == "judged" else ["--target", "vip"]
    assert cli("learn", "shop", "--out", "vip.pl", *target).returncode == 0
    assert answers(cli, "shop/orders.csv", "vip.pl", "vip(X)") == buyers


def test_a_column_is_learned_from_the_others(cli, here):
    rng = random.Random(0)
    rows = [(f"p{n}", rng.randrange(20, 90, 10), rng.choice(["=x", "y"])) for n in range(120)]
    rows = [(name, int(age >= 60 and city == "=x"), age, city) for name, age, city in rows]
    write(here / "people.csv", ["name", "sick", "age", "city"], [*rows, ("new", "", 80, "=x")])
    done = cli("learn", "people.csv", "--target", "sick", "--out", "sick.pl")
    assert "people_sick" not in done.stdout
    sick = {name for name, ill, _, _ in rows if ill}
    assert answers(cli, "people.csv", "sick.pl", "sick(X)") == sick | {"new"}
    assert "Did you mean sick?" in cli("learn", "people.csv", "--target", "sik").stderr
    assert "--target" in cli("learn", "people.csv").stderr


def test_the_demo_shows_goals_that_answer_in_its_model(cli, process):
    shown = cli("demo").stdout
    assert float(shown.partition("it reads ")[2].partition("%")[0]) > 95
    assert "pia is the aunt of tess and uli" in shown
    assert "repl nesy-demo/model\n" in shown
    goals = [line.partition("?- ")[2] for line in shown.splitlines()]
    opened = process("repl", "nesy-demo/model", input="\n".join(goals))
    assert opened.stderr == ""
    for answer in ("Sum = 8.", "Aunt = tess", "aunt(A, B) :-"):
        assert answer in opened.stdout


def test_recursion_is_an_option(cli, here):
    links = "".join(f"link(n{n}, n{n + 1}).\n" for n in range(9))
    pos = "".join(f"pos(far(n{a}, n{b})).\n" for a in range(10) for b in range(a + 1, 10))
    (here / "far.pl").write_text(":- modeb(*, link(+node, -node)).\n" + links + pos)
    assert "far(C, B)." in cli("learn", "far.pl", "--recursion", "--out", "rules.pl").stdout
    assert len(answers(cli, "far.pl", "rules.pl", "far(n0, X)")) == 9
