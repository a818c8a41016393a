"""Rules over perception, perception through rules, and both at once."""

import itertools
import math
import random

import pytest
import torch
from sklearn.linear_model import LogisticRegression

from nesy import Example, NesyError, Percept, Term
from nesy.discovery.discoverer import Discoverer, as_examples
from nesy.discovery.likelihood import Likelihood
from nesy.discovery.readings import Readings
from nesy.discovery.selection import Candidates
from nesy.discovery.split import split_examples
from nesy.induction.theory import scored

PROGRAM = """
:- neural(colour/2, [red, green, blue]).
:- modeh(1, good(+scene)).
:- modeb(*, piece(+scene, -image)).
:- modeb(1, colour(+image, #colour)).
piece(Scene, Image) :- member(Image, Scene).
"""
COLOURS = ["red", "green", "blue"]


def picture(colour):
    """Three telling numbers among many that tell nothing, so that a few labels are too few."""
    return torch.cat([3.5 * torch.eye(3)[colour], torch.zeros(40)]) + torch.randn(43)


def scenes(count, seed):
    """A scene is good if it has a red piece and a green one."""
    rng, rows = random.Random(seed), {True: [], False: []}
    torch.manual_seed(seed)
    for _ in range(count):
        colours = [rng.randrange(3) for _ in range(rng.randint(2, 3))]
        rows[{0, 1} <= set(colours)].append(([picture(colour) for colour in colours],))
    return rows[True], rows[False]


def labelled(count):
    return [(picture(at % 3), COLOURS[at % 3]) for at in range(count)]


def test_fit_abduces_through_a_learned_rule(kb_of):
    pos, neg = scenes(400, seed=0)
    network = torch.nn.Linear(43, 3)
    kb = kb_of(PROGRAM, colour=network)
    kb.fit("colour", labelled(300), epochs=20, seed=0, progress=False)
    [clause] = kb.learn("good/1", pos=pos, neg=neg, seed=0).clauses
    assert "red" in clause.text and "green" in clause.text

    network.reset_parameters()
    examples = [
        Example("good(S)", S=s, target=t) for t, rows in [(1, pos), (0, neg)] for [s] in rows
    ]
    kb.fit(examples, labelled={"colour": labelled(3)}, epochs=15, seed=0, progress=False)
    assert kb.evaluate("colour", labelled(300)).accuracy > 0.9


def test_discover_finds_the_rule_and_improves_the_network(kb_of):
    pos, neg = scenes(400, seed=1)
    few, unseen = labelled(15), labelled(600)
    kb = kb_of(PROGRAM, colour=torch.nn.Linear(43, 3))
    kb.fit("colour", few, seed=0, progress=False)
    alone = kb.evaluate("colour", unseen).accuracy

    kb.bind("colour", torch.nn.Linear(43, 3))
    found = kb.discover("good/1", pos=pos, neg=neg, labelled={"colour": few}, epochs=5, rounds=3)
    assert kb.evaluate("colour", unseen).accuracy > max(0.93, alone + 0.03)
    assert kb.theories["good/1"] is found.theory and len(found.theory.clauses) == 1
    assert found.theory.score(*scenes(200, seed=2)).accuracy > 0.9


def plain(colour):
    return torch.eye(3)[colour] + 0.05 * torch.randn(3)


def reader():
    """A network whose logits are its percept's numbers."""
    network = torch.nn.Linear(3, 3, bias=False)
    network.weight.data = 4 * torch.eye(3)
    return network


def verdicts(kb, scenes):
    """What the rule says of scenes that are read perfectly."""
    kb.bind("colour", reader())
    return kb.predict("good", [([plain(colour) for colour in scene],) for scene in scenes])


def test_a_clause_that_spells_out_a_confusion_is_not_confirmed(kb_of):
    """Green is good. Some greens are bluish, and outnumber the blues that they are read as."""
    torch.manual_seed(0)
    bluish = [0.4 * plain(1) + 0.6 * plain(2) for _ in range(90)]
    pos = [([each],) for each in bluish + [plain(1) for _ in range(110)]]
    neg = [([plain(colour)],) for colour in [0] * 140 + [2] * 60]
    kb = kb_of(PROGRAM, colour=reader())
    misled = kb.learn("good/1", pos=pos, neg=neg, form="rules")
    assert verdicts(kb, [[0], [1], [2]]) == [False, True, True]

    found = kb.discover("good/1", pos=pos, neg=neg, progress=False)
    assert kb.predict("colour", bluish).count("green") > 80
    assert verdicts(kb, [[0], [1], [2]]) == [False, True, False]
    assert found.rounds[-1]["theory"] == found.theory.text
    assert "cannot tell" in str(misled) and "cannot tell" not in str(found)
    # The figures are those of the held-out examples.
    assert found.theory.training.examples == 160
    assert found.theory.clauses[0].positives == found.theory.training.true_positives > 50


@pytest.mark.parametrize("negation", [True, False])
def test_negation_is_used_where_it_is_needed_and_allowed(kb_of, negation):
    torch.manual_seed(0)
    kinds = [[0], [1], [2], [0, 1], [0, 2], [1, 2]]
    truth = [0 in scene and 2 not in scene for scene in kinds]
    pos, neg = (
        [
            ([*map(plain, s)],)
            for s, t in zip(kinds, truth, strict=True)
            if t is side
            for _ in range(30)
        ]
        for side in (True, False)
    )
    kb = kb_of(PROGRAM, colour=reader())
    found = kb.discover("good/1", pos=pos, neg=neg, negation=negation, epochs=2, progress=False)
    assert ("\\+" in found.theory.text) is negation
    assert (verdicts(kb, kinds) == truth) is negation


@pytest.mark.parametrize("network", [lambda: torch.nn.LazyLinear(3), LogisticRegression])
def test_networks_that_start_with_no_weights(kb_of, network):
    torch.manual_seed(0)
    pos, neg = ([([plain(colour)],) for colour in side * 20] for side in ([1, 1], [0, 2]))
    few = {"colour": [(plain(at % 3), COLOURS[at % 3]) for at in range(6)]}
    kb = kb_of(PROGRAM, colour=network())
    kb.discover("good/1", pos=pos, neg=neg, labelled=few, epochs=2, progress=False)
    assert kb.predict("colour", [*map(plain, range(3))]) == COLOURS
    assert verdicts(kb, [[0], [1], [2]]) == [False, True, False]


@pytest.mark.parametrize("in_facts", [False, True])
def test_sureness_is_a_rank_within_the_label_that_is_read(kb_of, in_facts):
    """Every green is read less surely than any red, yet the surest of each is taken."""
    kb = kb_of(
        PROGRAM + "piece(Id, Image) :- shown(Id, Image).\n:- dynamic shown/2.", colour=reader()
    )
    sizes = [(0, 0.7), (0, 0.9), (0, 0.8), (1, 0.2), (1, 0.1), (1, 0.3)]
    images = [size * torch.eye(3)[colour] for colour, size in sizes]
    rows = [(f"s{at}",) if in_facts else ([image],) for at, image in enumerate(images)]
    for at, image in enumerate(images if in_facts else ()):
        kb.add("shown(Id, Image)", Id=f"s{at}", Image=image)
    readings = Readings(kb.reasoner)
    with readings.recording():
        kb.learn("good/1", pos=rows[:3], neg=rows[3:])
    labels = [each.bindings for each in readings.pseudo_labels(1 / 3)]
    assert {(Percept(each["A0"]), each["A1"]) for each in labels} == {
        (Percept(images[1]), "red"),
        (Percept(images[5]), "green"),
    }


def test_the_loss_is_that_of_the_best_calibration(kb_of):
    """The temperature is for the network, and leaves the choice alone."""
    torch.manual_seed(0)
    logits = 3 * torch.randn(200, 3)
    truth = torch.rand(200) < (logits / 2).softmax(1)[:, 0]
    rule = ":- choice(coin/1, [h-0.8, t-0.2]).\ngood(X) :- colour(X, red), coin(h)."
    kb = kb_of(PROGRAM + rule, colour=torch.nn.Identity())
    examples = as_examples("good", *([(x,) for x in logits[side]] for side in (truth, ~truth)))

    def loss(temperature, log_odds, noise):
        odds = (0.8 * (logits.double() / temperature).softmax(1)[:, 0]).logit() + log_odds
        right = torch.where(truth, odds, -odds).sigmoid()
        return -(noise + (1 - 2 * noise) * right).log().sum().item()

    temperatures = [math.sqrt(2) ** n for n in range(-2, 7)]
    settings = itertools.product(temperatures, [n / 2 for n in range(-4, 5)], [0.001, 0.01, 0.03])
    expected = min(itertools.starmap(loss, settings))
    assert Likelihood(kb.reasoner, examples).loss() == pytest.approx(expected, rel=1e-4)


def chosen(kb, proposals, pos, neg):
    candidates = Candidates(kb.program, "good/1", [0])
    for clauses in proposals:
        text = "".join(f"{clause}\n" for clause in clauses)
        candidates.add(scored(kb.program, "good/1", text, clauses, pos, neg))
    rule = candidates.best(Likelihood(kb.reasoner, as_examples("good", pos, neg)), None, pos, neg)
    return [" ".join(clause.split()) for clause in rule.clauses]


def has(colour):
    return f"good(A) :- piece(A, B), colour(B, {colour})."


def test_a_confusion_is_no_clause_where_positives_were_sought_out(kb_of):
    """Of what looks green, a fifth is red. Red is rare, so most such examples are positive."""
    looks = torch.tensor([[0.98, 0.01, 0.01], [0.2, 0.79, 0.01], [0.002, 0.008, 0.99]]).log()
    pos, neg = (
        [([looks[look].clone()],) for look, count in enumerate(counts) for _ in range(count)]
        for counts in ([130, 60, 10], [0, 14, 186])
    )
    kb = kb_of(PROGRAM, colour=torch.nn.Identity())
    kb.learn("good/1", pos=pos, neg=neg, form="rules")
    assert kb.predict("good", [([looks[1]],)]) == [True]
    assert chosen(kb, [[has("red"), has("green")]], pos, neg) == [has("red")]


@pytest.mark.parametrize("pruned", [False, True])
def test_clauses_are_mixed_and_shortened_as_far_as_the_program_allows(kb_of, pruned):
    torch.manual_seed(0)
    pos, neg = ([([plain(colour)],) for colour in side * 20] for side in ([0, 1], [2, 2]))
    prune = "prune((good(_) :- piece(_, _), colour(_, green)))." * pruned
    kb = kb_of(PROGRAM + prune, colour=reader())
    wordy = "good(A) :- piece(A, C), piece(A, B), colour(B, green)."
    found = chosen(kb, [[has("red")], [wordy, has("blue")]], pos, neg)
    assert set(found) == {has("red"), wordy if pruned else has("green")}


def test_a_guard_is_not_dropped(kb_of):
    torch.manual_seed(0)
    pos, neg = ([([0, plain(colour)],) for _ in range(20)] for colour in (0, 1))
    kb = kb_of(PROGRAM + "red(X) :- \\+ number(X), colour(X, red).", colour=reader())
    guarded = "good(A) :- piece(A, B), number(B), B<1, piece(A, C), red(C)."
    [clause] = chosen(kb, [[guarded]], pos, neg)
    assert "red(" in clause and "<" not in clause


def test_it_says_when_no_rule_is_found(kb_of):
    pos, neg = ([([plain(0)],) for _ in range(10)] for _ in range(2))
    kb = kb_of(PROGRAM, colour=reader())
    found = kb.discover("good/1", pos=pos, neg=neg, epochs=1, progress=False)
    assert "more labelled rows" in str(found) and "cannot tell" not in str(found)
    assert not kb.theories


def test_a_recursive_theory_competes_as_a_whole(kb_of):
    torch.manual_seed(0)
    pos, neg = ([([plain(2), plain(colour)],) for _ in range(20)] for colour in (0, 1))
    recursive = ["good([A|_]) :- colour(A, red).", "good([_|A]) :- good(A)."]
    kb = kb_of(PROGRAM, colour=reader())
    assert chosen(kb, [[has("blue")], recursive], pos, neg) == recursive


@pytest.mark.parametrize("given", ["facts", "generators"])
def test_the_examples_are_read_as_learn_reads_them(kb_of, given):
    torch.manual_seed(0)
    kb = kb_of(PROGRAM + ":- dynamic pos/1, neg/1.", colour=reader())
    pos, neg = (iter([Term("good", [plain(colour)]) for _ in range(20)]) for colour in (1, 2))
    if given == "facts":
        kb.add([Term("pos", each) for each in pos], [Term("neg", each) for each in neg])
    examples = {} if given == "facts" else {"pos": pos, "neg": neg}
    assert kb.discover(**examples, epochs=1, progress=False).theory.training.accuracy == 1


def test_a_relation_between_inputs_is_not_taken_for_a_function(kb_of):
    kb = kb_of(PROGRAM + ":- modeh(1, alike(+image, +image)).", colour=reader())
    with pytest.raises(NesyError, match="two negative"):
        kb.discover("alike/2", pos=[(plain(0), plain(0))] * 9, neg=())


def test_discover_needs_both_kinds_of_example(kb_of):
    kb = kb_of(PROGRAM, colour=torch.nn.Linear(43, 3))
    with pytest.raises(NesyError, match="two negative"):
        kb.discover("good/1", pos=scenes(20, seed=0)[0], neg=[])


def test_held_out_examples_share_no_percept_with_the_others(kb_of):
    pos, neg = (
        [(scene[::step],) for [scene] in rows for step in (1, -1)] for rows in scenes(60, 0)
    )
    kb = kb_of(PROGRAM)
    sides = split_examples(Discoverer(kb.reasoner, kb.learn, kb.fit, "good/1", {}), pos, neg)
    seen, held = (
        {id(image) for rows in side for [scene] in rows for image in scene} for side in sides[:2]
    )
    assert seen.isdisjoint(held) and all(sides.held) and not sides.notes
    assert [sum(len(side[at]) for side in sides[:2]) for at in (0, 1)] == [len(pos), len(neg)]


@pytest.mark.parametrize(
    "given",
    [
        lambda rows: {"colour": iter(rows)},
        lambda rows: {"colour/2": rows},
        lambda rows: {"colour": [Example("colour(X, C)", X=x, C=c) for x, c in rows]},
    ],
)
def test_labelled_rows_and_the_seed_are_read_as_fit_reads_them(kb_of, given):
    torch.manual_seed(0)
    pos, neg = ([([plain(colour)],) for colour in side * 10] for side in ([1, 1], [0, 2]))
    few = given([(plain(at % 3), COLOURS[at % 3]) for at in range(6)])
    kb = kb_of(PROGRAM, colour=reader())
    kb.discover("good/1", pos=pos, neg=neg, labelled=few, epochs=1, seed=None, progress=False)
    assert verdicts(kb, [[0], [1], [2]]) == [False, True, False]


def test_labelled_rows_must_name_their_predicate(kb_of):
    with pytest.raises(NesyError, match="labelled maps"):
        kb_of(PROGRAM, colour=reader()).discover("good/1", labelled=labelled(3))


@pytest.mark.parametrize("count", [2, 6])
def test_few_held_out_examples_do_not_overturn_a_right_rule(kb_of, count):
    pos, neg = ([([plain(side[at % 2])],) for at in range(count)] for side in ([1, 1], [0, 2]))
    kb = kb_of(PROGRAM, colour=reader())
    kb.discover("good/1", pos=pos, neg=neg, epochs=1, progress=False)
    assert kb.predict("good", pos + neg) == [True] * count + [False] * count
