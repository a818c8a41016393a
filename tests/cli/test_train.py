import json

import pytest

import nesy
from nesy.training.options import Options
from nesy.training.trainer import Trainer


@pytest.fixture
def train(cli, shades):
    def command(*more, table="data/sums.csv", predicate="total", epochs=20):
        words = ["shades.pl", table, "--predicate", predicate, "--out", "model"]
        return cli("train", *words, "--epochs", epochs, *more)

    return command


def reads_every_image():
    images = [f"data/img/{n}.png" for n in range(16)]
    return nesy.load_kb("model").predict("shade", images) == [0, 1] * 8


def test_from_a_table_to_predictions_and_a_report(train, cli, shades):
    assert "repl model" in train("--validation", 0.25).stdout
    assert reads_every_image()
    assert not list(shades.glob(".*checkpoint"))
    (shades / "data/new.csv").write_text(
        "note,x,y\n=1+1,img/1.png,img/3.png\nb,img/2.png,img/3.png"
    )
    ask = ["predict", "model", "data/new.csv", "--predicate", "total"]
    assert cli(*ask, "--columns", "x,y").stdout.splitlines() == [
        *("note,x,y,prediction", "'=1+1,img/1.png,img/3.png,2", "b,img/2.png,img/3.png,1")
    ]
    cli(*ask, "--columns", "X, Y", "--out", "new.json")
    assert [row["prediction"] for row in json.loads((shades / "new.json").read_text())] == [2, 1]
    assert "is an input" in cli(*ask, "--out", "data/new.csv").stderr
    (shades / "data/img/2.png").write_text("broken")
    assert "new.csv:3: " in cli(*ask, "--columns", "x,y").stderr
    assert "has no network" in cli("query", "model", "unused('data/img/1.png', X)").stderr
    cli("report", "model")
    assert "<html" in (shades / "model.html").read_text()


def test_lists_in_a_cell(train, shades):
    spellings = ["[{}, {}]", "['{}', '{}']", '["{}", "{}"]', "{} {}", "{};{}"]
    rows = [
        (spellings[(a + b) % 5].format(f"img/{a}.png", f"img/{b}.png"), a % 2 + b % 2)
        for a in range(16)
        for b in range(4)
    ]
    (shades / "data/lists.tsv").write_text("xs\tsum\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    train("--network", "MLP", table="data/lists.tsv", predicate="count")
    assert reads_every_image()


def test_a_column_of_truth_values_and_labelled_rows(train, shades):
    rows = [f"img/{a}.png,img/{b}.png,{a * b % 2 == 1}\n" for a in range(16) for b in range(4)]
    (shades / "data/both.csv").write_text("x,y,ok\n" + "".join(rows))
    (shades / "known.csv").write_text("image,shade\ndata/img/0.png,0\ndata/img/1.png,1\n")
    train("--labelled", "shade=known.csv", table="data/both.csv", predicate="both")
    assert reads_every_image()


@pytest.mark.parametrize("examples", ["data/same.csv", "same.pl"])
def test_a_rule_and_its_perception_are_discovered_together(cli, shades, examples):
    (shades / "modes.pl").write_text(
        ":- neural(shade/2, [0, 1]).\n:- modeh(1, same(+image, +image)).\n"
        ":- modeb(1, shade(+image, #shade))."
    )
    pairs = [
        (f"img/{a}.png", f"img/{b}.png", a % 2 == b % 2) for a in range(6, 16) for b in range(6)
    ]
    (shades / "data/same.csv").write_text(
        "x,y,ok\n" + "".join(f"{a},{b},{t}\n" for a, b, t in pairs)
    )
    facts = [f"{'pos' if t else 'neg'}(same('data/{a}', 'data/{b}')).\n" for a, b, t in pairs]
    (shades / "same.pl").write_text("".join(facts))
    (shades / "known.csv").write_text("image,shade\ndata/img/0.png,0\ndata/img/1.png,1\n")
    words = ["--labels", "known.csv", "--out", "model", "--network", "MLP", "--rounds", 1]
    assert "same(A, B) :-" in cli("discover", "modes.pl", examples, *words).stdout
    assert cli("query", "model", "same('data/img/7.png', 'data/img/9.png')").returncode == 0
    assert cli("query", "model", "same('data/img/7.png', 'data/img/8.png')").returncode == 1


@pytest.mark.parametrize(
    ("row", "more", "cause"),
    [
        ("img/0.png,img/absent.png,1", [], "sums.csv:66: there is no image"),
        ("img/0.png,img/broken.png,1", [], "sums.csv:66: Cannot read"),
        ("img/0.png,img/broken.png,1", ["--validation", 0.9], "sums.csv:66: Cannot read"),
        ("img/0.png,img/1.png,", [], "sums.csv:66: the cell in the column sum is empty"),
        ("", ["--columns", "x,y"], "do not fit total/3"),
        ("", ["--columns", "x,y,summ"], "Did you mean sum?"),
        ("", ["--network", "LeNt"], "Did you mean LeNet?"),
        ("", ["--network", "unused=MLP"], "unused is not a neural predicate that total calls"),
        ("", ["--predicate", "totl"], "Did you mean total/3?"),
        ("", ["--out", "data"], "data"),
    ],
)
def test_faults_are_named_before_training(train, shades, monkeypatch, row, more, cause):
    monkeypatch.delattr(Trainer, "run")
    (shades / "data/img/broken.png").write_text("no image")
    with (shades / "data/sums.csv").open("a") as table:
        table.write(f"\n{row}")
    done = train(*more)
    assert done.returncode == 2
    assert cause in done.stderr


def test_unexplained_rows_are_named_by_their_lines(train, shades):
    with (shades / "data/sums.csv").open("a") as table:
        table.write("\nimg/0.png,img/1.png,7")
    assert "data/sums.csv:66" in train(epochs=1).stderr


def test_an_interrupted_run_goes_on_but_a_changed_one_starts_afresh(train, monkeypatch):
    epochs, epoch = [], Trainer._epoch

    def counted(trainer):
        epochs.append(trainer.step)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        epoch(trainer)

    monkeypatch.setattr(Trainer, "_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        train(epochs=4)
    assert "Going on" in train(epochs=4).stderr
    assert epochs == [0, 2, 4, 4, 6]
    epochs.clear()
    with pytest.raises(KeyboardInterrupt):
        train(epochs=4)
    assert "Going on" not in train("--seed", 1, epochs=4).stderr


def test_a_changed_image_starts_afresh(train, shades, monkeypatch):
    def interrupted(trainer):
        epoch(trainer)
        raise KeyboardInterrupt

    epoch = Trainer._epoch
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_epoch", interrupted)
        train(epochs=2)
    (shades / "data/img/5.png").write_bytes((shades / "data/img/7.png").read_bytes())
    done = train(epochs=2)
    assert done.returncode == 0 and "Going on" not in done.stderr


def test_the_command_and_the_top_level_have_the_defaults_of_fit(train, process):
    train(epochs=1)
    process("repl", "shades.pl", input="fit(total, 'data/sums.csv', [epochs(1)]), save(other).")
    for folder in ("model", "other"):
        assert nesy.load_kb(folder).history.consistency == Options().consistency
