import csv
import io
import random
import re
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

import nesy
from nesy.cli import run
from nesy.induction.tabular.clauses import Condition
from nesy.induction.tabular.files import learn_file
from nesy.induction.tabular.reading import is_all_of, read_theory
from nesy.tables import read_sheet

WORDS = [
    "it's",
    "X",
    "[]",
    "-",
    "table",
    "a,b",
    "Zoë",
    "7",
    "007",
    "1.0",
    "1",
    "a\nb",
    "\\",
    "$x",
    "",
]
TITLES = ["Age (years)", "mod", "größe", "a-b", "X", "50%"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    def command(*words):
        assert run(list(words)) == 0
        return capsys.readouterr().out

    return command


def save(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows(rows)


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def bare_swipl(goal, *files):
    swipl = Path(sysconfig.get_path("scripts"), "swipl")
    argv = [swipl, "-q", "-g", goal, "-t", "halt", *files]
    done = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.stderr == ""
    return done.stdout.split()


def random_rows(rng, n, classes, words, gaps):
    """A noisy concept over whole numbers, decimals and awkward words, with empty cells."""
    rows = []
    for at in range(n):
        whole, decimal = rng.randrange(-20, 20), round(rng.gauss(0, 1e-3), 5)
        word, other, flag = rng.choice(words), rng.choice(words), rng.choice(["TRUE", "false"])
        score = (whole > 0) + (decimal > 0) + (word in WORDS[::2]) + (other in WORDS[:5])
        score += (flag == "TRUE") + (rng.random() < 0.1)
        row = [whole, word, decimal, other, flag, rng.random()]
        row = ["" if rng.random() < gaps else cell for cell in row]
        rows.append([f"r{at}", *row, classes[score * len(classes) // 7]])
    return rows


@pytest.mark.parametrize("seed", range(6))
def test_bare_swipl_the_command_and_the_classifier_agree(cli, seed):
    rng, form = random.Random(seed), ("rules", "vote")[seed % 2]
    classes = [["1", "2", "3", "10"], ["<=50K", "it's"], ["0.5", "b", "Ü"]][seed % 3]
    header = ["id", *TITLES, "length"]
    save("t.csv", [header, *random_rows(rng, 200, classes, WORDS, 0.1 * (seed > 1))])
    new = [header, *random_rows(rng, 150, classes, [*WORDS, "unseen"], 0.2)]
    save("new/t.csv", new)
    save("shuffled.csv", [row[:0:-1] for row in new])
    cli("learn", "t.csv", "--target=length", "--out=rules.pl", f"--form={form}", "--folds=0")
    program = nesy.load_kb("rules.pl").program
    assert is_all_of(program, read_theory(program, "length_of"))
    fast = cells(cli("predict", "rules.pl", "shuffled.csv", "--explain"))
    assert [row[:-2] for row in fast] == cells(Path("shuffled.csv").read_bytes().decode())
    predicted = [row[-2] for row in fast[1:]]
    assert len(set(predicted)) > 1

    Path("empty.pl").write_text("")  # with any other source, Prolog runs the rules
    assert cells(cli("predict", "rules.pl", "empty.pl", "shuffled.csv", "--explain")) == fast

    facts = nesy.load_kb("new/t.csv").query("with_output_to(atom(Text), listing(_))")
    Path("t.pl").write_text(":- encoding(utf8).\n" + next(facts)["Text"], "utf-8")
    goal = "forall((length_of(_, C), findall(K, length_of_class(K, _), Ks), nth0(N, Ks, C)), "
    places = bare_swipl(goal + "writeln(N))", "t.pl", "rules.pl")
    spellings = read_theory(program, "length_of").schema.spellings
    assert [spellings[int(place)] for place in places] == predicted

    train, test = (pd.read_csv(name, keep_default_na=False) for name in ("t.csv", "new/t.csv"))
    model = nesy.RuleClassifier(form=form, random_state=0).fit(train[TITLES], train["length"])
    assert list(map(str, model.predict(test))) == predicted


def birds(rows=12):
    table = [
        [f"b{n}", n if n % 2 else 10 * n + 50, "sea", ["FALSE", "TRUE"][n % 2]] for n in range(rows)
    ]
    save("birds.csv", [["bird", "Weight", "home", "flies"], *table])


def test_the_rules_answer_beside_the_table_and_for_a_list(cli):
    birds()
    shown = cli("learn", "birds.csv", "--out=rules.pl", "--test=birds.csv")
    assert "If Weight > 30, then flies is FALSE." in shown or "If Weight <= 30" in shown
    assert "covers 6 rows, precision 100.0%" in shown and "ids or free text: bird" in shown
    assert "Test: accuracy 100.0% on 12 rows. The majority class, FALSE, gives 50.0%" in shown
    kb = nesy.load_kb("birds.csv", "rules.pl")
    assert [answer["B"] for answer in kb.query("flies(B)")] == [f"b{n}" for n in range(1, 12, 2)]
    assert list(kb.query("flies(['Weight'=500], C)")) == [{"C": "false"}]
    assert "Weight" in str(kb.explain("flies(b1)"))
    with pytest.raises(nesy.PrologError, match="Weight"):
        list(kb.query("flies([weight=500], C)"))
    with pytest.raises(nesy.PrologError, match="birds"):
        list(nesy.load_kb("rules.pl").query("flies(b1)"))
    kb.save("model")
    save("new.csv", [["weight"], [2], [200]])
    assert cli("predict", "model", "new.csv") == "weight,prediction\n2,TRUE\n200,FALSE\n"
    page = nesy.report.write_report("model", "page.html").read_text()
    assert "then flies is" in page and "cross-validation" in page and "Nothing has" not in page


def test_the_calls_of_the_first_release_still_work(cli):
    birds()
    Path("test.pl").write_text("pos(flies(b1)). neg(flies(b2)).")
    assert "Test: accuracy 100.0%" in cli(
        "learn", "birds.csv", "--target=flies/1", "--test=test.pl"
    )
    Path("rules.pl").write_text(cli("learn", "birds.csv", "--target=birds_flies"))
    asked = "predict", "birds.csv", "rules.pl", "ids.csv", "--predicate=flies", "--columns=bird"
    save("ids.csv", [["bird"], ["b1"], ["b2"]])
    assert cli(*asked) == "bird,prediction\nb1,true\nb2,false\n"
    save("ids.csv", [["bird"], ["b1"], ["wren"]])
    with pytest.raises(nesy.LoadError, match=r"ids.csv:3: birds has no such row"):
        cli(*asked)


def test_predict_follows_an_edited_rule_and_names_a_missing_column(cli, caplog):
    birds()
    cli("learn", "birds.csv", "--out=rules.pl")
    Path("new.csv").write_text(",Weight,note\n0, 1.50,-5\n1,45,=1+2\n2,heavy,\n")
    given = cells(cli("predict", "rules.pl", "new.csv"))
    assert given[1:3] == [["0", " 1.50", "-5", "TRUE"], ["1", "45", "'=1+2", "FALSE"]]
    assert "new.csv:4: 'heavy' in Weight" in caplog.text
    text = Path("rules.pl").read_text()
    for edit in (" 48).", " 24 * 2)."):
        Path("rules.pl").write_text(text.replace(" 30).", edit))
        assert cells(cli("predict", "rules.pl", "new.csv"))[2][-1] == "TRUE"
    Path("rules.pl").write_text(re.sub("' (>|=<) 30", "' = 45", text))
    assert len({row[-1] for row in cells(cli("predict", "rules.pl", "new.csv"))[1:]}) == 2
    save("new.csv", [["bird", "height"], ["wren", 1]])
    with pytest.raises(nesy.LoadError, match="has no column Weight"):
        cli("predict", "rules.pl", "new.csv")


def test_a_row_is_read_alike_whatever_rows_are_beside_it(cli):
    versions = ["1.1", "1.10", "2.0.1"]
    save(
        "t.csv",
        [["version", "state"], *([v, "bad" if v == "1.10" else "ok"] for v in versions * 4)],
    )
    cli("learn", "t.csv", "--target=state", "--out=rules.pl")
    for version, state in (("1.10", "bad"), ("1.1", "ok")):
        save("one.csv", [["version"], [version]])
        assert cells(cli("predict", "rules.pl", "one.csv"))[1] == [version, state]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "price"}, "price has 40 different values .* continuous.* bands"),
        ({"target": "name"}, "no class"),
        ({"target": "same"}, "only the class x"),
        ({"target": "knd"}, "Did you mean kind"),
        ({}, "--target"),
        ({"target": "kind", "ignore": ["prize"]}, "no column prize"),
        ({"target": "kind", "ignore": ["price", "same"]}, "no column to learn kind from.* name"),
        ({"target": "kind", "folds": 1}, "folds must be"),
        ({"target": "kind", "form": "tree"}, "form must be"),
    ],
)
def test_what_cannot_be_learned_is_refused(options, cause):
    rows = [[f"n{n}", n * 1.5, "x", n % 3] for n in range(40)]
    save("t.csv", [["name", "price", "same", "kind"], *rows])
    with pytest.raises(nesy.NesyError, match=cause):
        learn_file(Path("t.csv"), **options)


def test_a_row_number_does_not_leak_the_class_unless_it_is_asked_for():
    save(
        "t.csv",
        [["n", "x", "kind"], *([n + 1, n % 2, "ab"[n // 20]] for n in range(40)), [41, 0, ""]],
    )
    theory = learn_file(Path("t.csv"), "kind", form="rules")
    assert "n" not in theory.schema.kinds and "no class: 1." in theory.notes[1]
    assert learn_file(Path("t.csv"), "kind", only=["n"], form="rules").validation.accuracy > 0.9


def test_a_time_limit_still_gives_every_row_a_class(cli):
    birds()
    shown = cli("learn", "birds.csv", "--out=rules.pl", "--time-limit=1e-9")
    assert "The time limit of 1e-09 s was reached" in shown
    assert all(row[-1] for row in cells(cli("predict", "rules.pl", "birds.csv")))


def test_a_folder_is_joined_by_its_keys_alone(cli):
    rng = random.Random(0)
    shops = [[f"s{n}", "abc"[n % 3], rng.choice("abc")] for n in range(12)]
    incomes = rng.sample(range(20_000, 90_000), 90)
    people = [
        [f"p{n}", f"s{n % 12}", income, rng.choice([1, 1.32, 2, 3])]
        for n, income in enumerate(incomes)
    ]
    kinds = [1 if n % 3 == 0 else 2 if income > 50_000 else 3 for n, income in enumerate(incomes)]
    rows = [[*row, kind] for row, kind in zip(people, kinds, strict=True)]
    save("task/people.csv", [["name", "shop", "income", "iron", "kind"], *rows])
    save("task/shops.csv", [["shop", "grade", "shelf"], *shops])
    cli("learn", "task", "--target=kind", "--out=rules.pl", "--form=rules")
    for name, kind in (("p0", 1), ("p1", kinds[1]), ("p2", kinds[2])):
        save("one/people.csv", [["name", "shop", "income", "iron"], people[int(name[1:])]])
        kb = nesy.load_kb("one/people.csv", "task/shops.csv", "rules.pl")
        assert {answer["K"] for answer in kb.query("kind(P, K)", P=name)} == {kind}


def test_a_table_may_have_its_targets_name_and_slips_are_named(cli, caplog):
    rows = [[f"p{n}", ["Oslo", "Rome"][n % 2], ["yes", "no"][n % 2]] for n in range(12)]
    save("cold.csv", [["name", "city", "cold"], *rows, ["p12", "ROME", "No"]])
    shown = cli("learn", "cold.csv", "--target=cold", "--out=rules.pl")
    assert "'ROME' in city is taken to differ from 'Rome'" in shown
    assert list(nesy.load_kb("cold.csv", "rules.pl").query("cold(p0, C)")) == [{"C": "yes"}]
    save("new.csv", [["city"], ["oslo"], ["rome"]])
    cli("predict", "rules.pl", "new.csv")
    assert "in city is taken to differ" in caplog.text


def test_na_is_no_class_beside_yes_and_no_but_may_be_one_elsewhere():
    rows = [[n % 3, ["yes", "no", "NA"][n % 3], ["EU", "AF", "NA"][n % 3]] for n in range(12)]
    save("t.csv", [["x", "sick", "region"], *rows])
    for target, classes in (("sick", ["no", "yes"]), ("region", ["AF", "EU", "NA"])):
        assert learn_file(Path("t.csv"), target, form="rules", folds=0).schema.classes == classes


def predictions(cli, *words):
    return [row[-1] for row in cells(cli("predict", *words))[1:]]


def test_rules_and_a_model_that_the_first_release_saved_still_predict(cli):
    model = Path(__file__).parents[2] / "storage" / "format1-table"
    save("ids.csv", [["bird"], ["swift"], ["emu"]])
    assert predictions(cli, str(model), "ids.csv", "--predicate=flies") == ["true", "false"]
    [rules] = model.glob("sources.*/flies.pl")
    save("birds.csv", [["bird", "weight", "habitat"], ["moa", 200, "land"], ["wren", 0.1, "air"]])
    asked = "birds.csv", str(rules), "birds.csv", "--predicate=flies", "--columns=bird"
    assert predictions(cli, *asked) == ["false", "true"]


@pytest.mark.parametrize("spell", ["{}.5%".format, "{},5 %".format, "{},5\u00a0%".format])
def test_percentages_get_thresholds_in_arrays_and_in_prolog(cli, spell):
    rates = [*map(spell, range(0, 100, 3)), "NA", "0", "-2%"]
    kinds = ["high" if 17 <= n < 34 else "low" for n in range(len(rates))]
    rows = [[f"p{n}", *pair] for n, pair in enumerate(zip(rates, kinds, strict=True))]
    save("t.csv", [["name", "rate", "kind"], *rows])
    shown = cli("learn", "t.csv", "--target=kind", "--out=rules.pl", "--form=rules", "--folds=0")
    assert "If rate > 50%, then kind is high." in shown and "taken as" not in shown
    assert predictions(cli, "rules.pl", "t.csv") == kinds
    assert predictions(cli, "rules.pl", "t.csv", "t.csv") == kinds
    assert [each["K"] for each in nesy.load_kb("t.csv", "rules.pl").query("kind(_, K)")] == kinds
    save("new.csv", [["rate"], ["60%"], [0.6]])
    with pytest.raises(nesy.LoadError, match=r"new.csv:3: .* 0.6 may be a share or a percentage"):
        cli("predict", "rules.pl", "new.csv")


def test_money_as_excel_saves_it_is_an_amount():
    save("t.csv", [["sum", "x"], *([cell, 1] for cell in (" $48,346 ", "($1,200)", "$ (5)", "$7"))])
    assert read_sheet("t.csv").values(0) == [48346, -1200, -5, 7]
    save("t.csv", [["fuel", "x"], ["€1,789", 1]])
    with pytest.raises(nesy.LoadError, match="decimal mark"):
        read_sheet("t.csv").values(0)


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["Yes", "YES ", "no", "No"], ["Yes", "no"]),
        (["1.1", "1.10", "2.5"], ["1.1", "2.5", "1.10"]),
        (["1", "1.0", "2.50"], ["1", "2.50"]),
        (["cat", "dog", "#N/A", "NaN", "none"], ["cat", "dog", "none"]),
        (["A", "a"], ["A", "a"]),
    ],
)
def test_which_spellings_are_one_class(written, classes):
    save("t.csv", [["x", "y"], *([n % 2, cell] for n, cell in enumerate(written * 4))])
    theory = learn_file(Path("t.csv"), "y", form="vote", folds=0)
    assert theory.schema.spellings == classes


def test_a_test_table_may_spell_the_classes_in_another_case(cli):
    save("t.csv", [["x", "y"], *[[0, "cat"], [1, "dog"]] * 5])
    save("test.csv", [["x", "y"], [0, "Cat"], [1, "dog."], [1, "dog"], [1, "fox"]])
    shown = cli("learn", "t.csv", "--target=y", "--test=test.csv", "--folds=0", "--form=rules")
    assert "Test: accuracy 75.0% on 4 rows" in shown


def test_ids_are_told_from_amounts_with_like_titles():
    rng, header = random.Random(0), ["x", "Patient ID", "Order number", "Price index", "y"]
    prices = rng.sample(range(50, 300), 40)
    rows = [[n % 2, 900 + n if n else "", 7 * n + 50, prices[n], n // 20] for n in range(40)]
    save("t.csv", [header, *rows])
    theory = learn_file(Path("t.csv"), "y", form="vote", folds=0)
    assert theory.notes == ["Left out, as ids or free text: Patient ID, Order number."]


def test_predict_keeps_the_titles_and_renames_only_a_column_that_clashes(cli, caplog):
    birds()
    cli("learn", "birds.csv", "--out=rules.pl", "--form=rules", "--folds=0")
    save("new.csv", [["rule", "", "Weight"], ["a", "b", 1]])
    header = cells(cli("predict", "rules.pl", "new.csv", "--explain"))[0]
    assert header == ["rule", "", "Weight", "prediction", "new_rule"]
    assert "the one added is new_rule" in caplog.text
    save("new.csv", [["bird", "Weight"], ["wren", ""], ["moa", "NA"]])
    cli("predict", "rules.pl", "new.csv")
    assert "every cell of Weight is empty" in caplog.text


def test_a_word_is_not_mistaken_for_the_sentence_around_it():
    said = {
        ("=", ("not married",)): 'is "not married"',
        ("\\=", ("married",)): "is not married",
        ("=", ("empty", "a, b", "x or y", "")): 'is "empty", "a, b", "x or y" or empty',
        ("\\=", ("a", 7)): "is neither a nor 7",
    }
    for (sign, words), text in said.items():
        assert str(Condition("civil\nstatus", sign, words)) == f"civil status {text}"
