"""Neural and choice predicates through the facade."""

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import nesy
from nesy import Example, NesyError, Percept, Term

SUM = ":- neural(digit/2, [0,1,2]).\nsum(X, Y, S) :- digit(X, A), digit(Y, B), S is A + B.\n"
HOT = 5 * torch.eye(3)


class Spy(nn.Module):
    """Applies a function, and records the batches."""

    def __init__(self, function=lambda batch: batch):
        super().__init__()
        self.function, self.batches, self.modes = function, [], set()

    def forward(self, *batches):
        self.batches.append(batches)
        self.modes.add(self.training)
        return self.function(*batches)

    @property
    def sizes(self):
        return [len(batches[0]) for batches in self.batches]


@pytest.mark.parametrize("method", ["query", "abduce", "probability", "distribution"])
def test_percepts_are_run_once_in_one_batch_in_eval_mode(kb_of, method):
    spy = Spy()
    kb = kb_of(SUM, digit=spy)
    found = getattr(kb, method)(
        "sum(X, Y, S), sum(Y, Z, _T), S + _T > 0", X=HOT[1], Y=HOT[2], Z=HOT[1]
    )
    assert 0.9 < found < 1 if method == "probability" else list(found)
    assert (spy.sizes, spy.modes, spy.training) == ([2], {False}, True)


def test_predict_batches_rows_and_fills_the_missing_arguments(kb_of):
    spy = Spy()
    kb = kb_of(SUM + "order(X, Y, A, B) :- digit(X, A), digit(Y, B), A < B.", digit=spy)
    pairs = [(a, b) for a in range(3) for b in range(3)]
    assert kb.predict("sum", [(HOT[a], HOT[b]) for a, b in pairs]) == [a + b for a, b in pairs]
    assert spy.sizes == [3]
    assert kb.predict("order/4", [(HOT[0], HOT[2]), (HOT[2], HOT[0])]) == [(0, 2), None]
    assert kb.predict("sum", [(HOT[0], HOT[1], 1), (HOT[0], HOT[1], 2)]) == [True, False]
    assert kb.predict("digit", HOT.numpy()) == [0, 1, 2]
    assert kb.predict("digit", []) == []


def test_evaluate_scores_and_ranks_examples(kb_of):
    kb = kb_of(SUM, digit=Spy())
    false = Example("sum(X, Y, 0)", X=HOT[1], Y=HOT[2], target=False)
    scored = kb.evaluate("sum", [(HOT[0], HOT[1], 1), (HOT[0], HOT[1], 4), false, (*HOT[:2], 9)])
    assert (scored.accuracy, scored.worst(2)) == (0.5, [3, 1])
    assert np.exp(scored.log_likelihoods[0]) == pytest.approx(
        kb.probability("sum(X, Y, 1)", X=HOT[0], Y=HOT[1])
    )


def test_a_network_gets_one_batch_for_each_input(kb_of):
    spy = Spy(lambda a, b: torch.stack([b - a, a - b], 1) * 3.0)
    kb = kb_of(":- neural(swap(+term, +term, -label), [no, yes]).", swap=spy)
    assert kb.predict("swap", [(1, 2), (5, 3), (2.5, 1)]) == ["no", "yes", "yes"]
    assert [column.tolist() for column in spy.batches[0]] == [[1, 5, 2.5], [2, 3, 1]]
    assert list(kb.query("swap(4, 1, L)")) == [{"L": "yes"}]


def test_an_index_selects_from_one_output(kb_of):
    spy = Spy()
    kb = kb_of(
        ":- neural(tag(+percept, [fur, eggs], -label), [no, yes]).\n"
        ":- neural(cell(+percept, between(1, 2), between(1, 3), -label), [a, b]).\n",
        tag=spy,
        cell=Spy(),
    )
    animal = torch.tensor([[0.0, 2.0], [3.0, 0.0]])
    found = [tuple(answer.values()) for answer in kb.query("tag(X, T, L)", X=animal)]
    assert (found, spy.sizes) == ([("fur", "yes"), ("eggs", "no")], [1])
    both = kb.probability("tag(X, fur, yes), tag(X, eggs, yes)", X=animal)
    assert both == pytest.approx(float(animal.softmax(1)[:, 1].prod()))
    grid = torch.zeros(2, 3, 2)
    grid[1, 0, 1] = 2
    assert list(kb.query("cell(X, Row, Column, b)", X=grid)) == [{"Row": 2, "Column": 1}]


def test_predicates_that_share_a_network_are_independent_but_run_it_once(kb_of):
    spy = Spy()
    kb = kb_of(SUM + ":- neural(letter/2, [a,b,c]).", digit=spy, letter=spy)
    chances = HOT[1].softmax(0)
    found = kb.probability("digit(X, 1), letter(X, c)", X=HOT[1])
    assert (found, spy.sizes) == (pytest.approx(float(chances[1] * chances[2])), [1])


def test_each_of_several_networks_reads_its_own_percepts(kb_of):
    digit, sign = Spy(), Spy()
    program = (
        SUM + ":- neural(sign/2, [-1, 1]).\nn(S, X, N) :- sign(S, A), digit(X, B), N is A * B."
    )
    kb, minus = kb_of(program, digit=digit, sign=sign), torch.tensor([3.0, 0.0])
    assert list(kb.query("n(S, X, N)", S=minus, X=HOT[2])) == [{"N": -2}]
    assert kb.predict("n", [(minus, image) for image in HOT]) == [0, -1, -2]
    assert (digit.sizes, sign.sizes) == ([1, 3], [1, 1])


def test_a_softmax_is_not_applied_twice(kb_of):
    for network in (nn.Softmax(1), nn.LogSoftmax(1), Spy(lambda batch: batch.softmax(1))):
        found = kb_of(SUM, digit=network).probability("digit(X, 1)", X=HOT[1])
        assert found == pytest.approx(float(HOT[1].softmax(0)[1]))


def test_text_and_percepts_inside_terms_and_facts(kb_of):
    kb = kb_of(
        SUM + ":- neural(mood/2, [calm, loud]).\nworth(card(X, hearts), N) :- digit(X, N).\n"
        "stored(Id, N) :- image(Id, X), digit(X, N).\nknown(X) :- image(_, X), digit(X, 2).",
        digit=Spy(),
        mood=Spy(lambda texts: torch.tensor([[0.5, 3.0 * t.count("!")] for t in texts])),
    )
    assert kb.predict("mood", [Percept("Hi. (no'"), Percept("Hi!")]) == ["calm", "loud"]
    assert kb.predict("worth", [Term("card", HOT[2], "hearts")]) == [2]
    kb.add([Term("image", n, HOT[n]) for n in range(3)])
    assert [answer["N"] for answer in kb.query("stored(_, N)")] == [0, 1, 2]
    assert kb.probability("known(X)", X=HOT[2]) > 0.9
    assert kb.probability("known(X)", X=HOT[2].clone()) == 0


def test_a_change_of_facts_is_seen_and_an_examples_facts_are_its_own(kb_of):
    kb = kb_of(SUM + "wanted(0).\nfits(X) :- digit(X, N), wanted(N).", digit=Spy())
    even = torch.zeros(3)
    assert kb.probability("fits(X)", X=even) == pytest.approx(1 / 3)
    assert kb.probability("fits(X)", X=even, facts=["wanted(1)"]) == pytest.approx(2 / 3)
    assert kb.probability("fits(X)", X=even) == pytest.approx(1 / 3)
    list(kb.query("assertz(wanted(1)), assertz(wanted(2))"))
    assert kb.probability("fits(X)", X=even) == pytest.approx(1)
    own = [Example("seen(X), digit(X, 1)", facts=["seen(I)"], I=image) for image in HOT]
    assert kb.evaluate(own).correct == [False, True, False]


def test_one_file_is_one_percept_however_it_is_named(kb_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (3, 1), 255).save("a b.png")
    kb = kb_of(SUM + "pinned('a b.png').", digit=nn.Flatten())
    for same in ("./a b.png", tmp_path / "a b.png", Percept("a b.png")):
        assert kb.probability("sum('a b.png', Y, 1)", Y=same) == 0
        assert kb.probability("pinned(X), sum(X, Y, 2)", Y=same) == pytest.approx(1 / 3)
    with pytest.raises(NesyError, match=r"absent\.png"):
        list(kb.query("digit('absent.png', D)"))


def test_an_image_file_is_shown_as_the_tensors_were(kb_of, tmp_path):
    Image.new("RGB", (20, 20), "white").save(tmp_path / "white.png")
    spy = Spy(lambda batch: batch.flatten(1)[:, :3] * 2.0)
    kb = kb_of(SUM, digit=spy)
    kb.predict("digit", [torch.zeros(4, 4, dtype=torch.uint8)])
    kb.predict("digit", [str(tmp_path / "white.png")])
    assert torch.equal(spy.batches[1][0], torch.full((1, 4, 4), 255, dtype=torch.uint8))
    kb.bind("digit", Spy(spy.function)).predict("digit", [torch.full((4, 4), -1.0)])
    with pytest.raises(NesyError, match="preprocessing="):
        kb.predict("digit", [tmp_path / "white.png"])
    kb.bind("digit", spy, preprocessing=lambda image: torch.tensor([[0, 0, image.width]]))
    assert kb.predict("digit", [tmp_path / "white.png"]) == [2]


def test_choices_and_constraints(kb_of):
    kb = kb_of(
        ":- choice(faulty(+term, -label), [yes-0.1, no-0.9]).\n"
        ":- constraint((faulty(pump, yes), running(pump))).\n:- dynamic running/1.\n"
        "dry :- faulty(pump, yes).\ndry :- faulty(valve, yes).\n"
    )
    assert kb.probability("dry") == pytest.approx(0.19)
    assert list(kb.query("dry")) == []
    kb.add("running(pump)")
    [only] = kb.abduce("dry")
    assert only.labels == {Term("faulty", "pump"): "no", Term("faulty", "valve"): "yes"}
    assert only.probability == pytest.approx(0.09)
    assert kb.choices == {"faulty": {"yes": 0.1, "no": 0.9}}


def test_an_arithmetic_error_is_false_in_its_world_and_other_errors_raise(kb_of):
    kb = kb_of(SUM, digit=Spy())
    assert kb.probability("digit(X, D), _ is 1 / D", X=torch.zeros(3)) == pytest.approx(2 / 3)
    assert list(kb.query("digit(X, D), _ is 1 / D", X=HOT[0])) == []
    with pytest.raises(NesyError, match="zero_divisor"):
        list(kb.query("X is 1 / 0"))
    with pytest.raises(NesyError, match="foo"):
        kb.probability("digit(X, 2), _ is foo", X=HOT[0])


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda kb: list(kb.query("digit(X, D)", X=HOT[0])), "digit/2 has no network"),
        (lambda kb: kb.probability("digit(X, 1)", X=HOT[0]), "digit/2 has no network"),
        (lambda kb: kb.bind("digt", Spy()), "Did you mean digit"),
        (lambda kb: kb.bind("digit", nn.Linear), "torch module"),
        (lambda kb: kb.bind("digit", nn.Linear(3, 4)).predict("digit", HOT), r"\[3, 4\].*3 labels"),
        (lambda kb: kb.bind("digit", nn.Linear(5, 3)).predict("digit", HOT), r"float32 \[3, 3\]"),
        (lambda kb: kb.bind("digit", Spy()).predict("digit", HOT * torch.nan), "NaN"),
        (lambda kb: kb.bind("digit", Spy()).predict("digit", [HOT[0], HOT]), "different shapes"),
        (lambda kb: list(kb.bind("digit", Spy()).query("digit(X, D)")), "not bound"),
        (lambda kb: kb.predict("summ", [(1, 2)]), "Did you mean sum"),
        (lambda kb: kb.evaluate("sum", [(*HOT[:2], 1), tuple(HOT[:2])]), "Example 1.*sum/3"),
        (lambda kb: kb.probability("digit(X, 1)", Y=HOT[0]), "Y is given a value"),
        (lambda kb: Example("a", target=2), "probability"),
        (lambda kb: nesy.load_kb("no/such.pl"), "such.pl"),
    ],
)
def test_bad_input_names_its_cause(kb_of, act, message):
    with pytest.raises(NesyError, match=message):
        act(kb_of(SUM))


def test_files_named_in_facts_are_read_in_batches_past_a_broken_one(kb_of, tmp_path):
    spy = Spy(lambda batch: batch.flatten(1) * 2)
    kb = kb_of(SUM, digit=spy)
    for n in range(100):
        Image.fromarray(255 * np.eye(3, dtype=np.uint8)[n % 3, None]).save(tmp_path / f"{n}.png")
    kb.add([Term("shown", n, str(tmp_path / f"{n}.png")) for n in [0, 1, -1, *range(2, 100)]])
    found = [answer["D"] for answer in kb.query("shown(N, X), N >= 0, digit(X, D)")]
    assert found == [n % 3 for n in range(100)]
    assert sum(spy.sizes) == 100 and len(spy.sizes) <= 6


def test_an_evaluation_says_that_a_label_is_impossible(kb_of):
    scored = kb_of(SUM, digit=nn.Identity()).evaluate("digit", [(HOT[0], 0), (HOT[1], "one")])
    assert scored.unexplained == [1] and "no labelling explains 1)" in repr(scored)


def test_an_evaluation_says_that_a_goal_cannot_be_false(kb_of):
    goals = ["digit(X, 0)", "digit(X, _)"]
    examples = [nesy.Example(goal, X=HOT[0], target=False) for goal in goals]
    assert kb_of(SUM, digit=nn.Identity()).evaluate(examples).unexplained == [1]
