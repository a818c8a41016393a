"""Conditional probabilities, likeliest worlds and samples, against brute force."""

import math
import random
from collections import Counter, defaultdict

import pytest
import torch
from inference.random_programs import LABELS, PRIOR, BruteForce, Writer, for_nesy

from nesy import ApproximationWarning, NesyError, Term, Var, limits

ALARM = """
:- choice(burglary/1, [yes-0.3, no-0.7]).
:- choice(quake/1, [yes-0.9, no-0.1]).
:- choice(felt/1, [yes-0.4, no-0.6]).
:- choice(never/1, [yes-0.0, no-1.0]).
alarm :- burglary(yes).
alarm :- quake(yes), felt(yes).
"""
P_ALARM = 0.3 + 0.7 * 0.36
GRID = """
:- choice(link(+term, -label), [up-0.6, down-0.4]).
:- table reached/1.
reached(1-1).
reached(B) :- reached(A), beside(A, B), msort([A, B], Link), link(Link, up).
beside(X0-Y0, X-Y) :-
    member(DX/DY, [1/0, 0/1, -1/0, 0/(-1)]),
    X is X0 + DX, between(1, 5, X), Y is Y0 + DY, between(1, 5, Y).
cut(Y) :- Z is Y + 1, forall(between(1, 4, X), link([X-Y, X-Z], down)).
"""
SPELT = """
:- choice(die(+term, -label), [1, 2, 3, 4]).
total(N, S) :- numlist(1, N, Is), maplist(die, Is, Ds), atomic_list_concat(Ds, +, Text),
    term_to_atom(Sum, Text), S is Sum.
"""


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_given_evidence(kb_of, seed):
    text, rng = Writer(seed).program(), random.Random(seed)
    logits = torch.randn(3, LABELS, generator=torch.Generator().manual_seed(seed)).double()
    kb, oracle = kb_of(for_nesy(text), d=torch.nn.Identity()), BruteForce(text, logits)
    images = dict(zip("XYZ", logits, strict=True))
    [worlds], [others] = (oracle.worlds(at, [Var("V")]) for at in [(0, 1, 2), (2, 0, 0)])
    seen = rng.choice(sorted({v for _, _, answers in others for v in answers}) or [0])
    asked = {"given": f"p2(Z, X, X, W), W == {seen}", **images}
    kept = [world for world, other in zip(worlds, others, strict=True) if seen in other[2]]
    if not kept:
        with pytest.raises(NesyError, match="evidence is impossible"):
            kb.probability("p2(X, Y, Z, V)", **asked)
        return
    whole, expected = sum(weight for _, weight, _ in kept), defaultdict(float)
    for _, weight, answers in kept:
        for value in set(answers):
            expected[value] += weight / whole
    found = {answer["V"]: p for answer, p in kb.distribution("p2(X, Y, Z, V)", **asked)}
    assert found == pytest.approx(dict(expected))
    holding = {labels: weight / whole for labels, weight, answers in kept if answers}
    total = pytest.approx(sum(holding.values()))
    assert kb.probability("p2(X, Y, Z, V)", **asked) == total
    assert float(kb.log_probability("p2(X, Y, Z, V)", **asked).exp()) == total
    assert sum(each.probability for each in kb.abduce("p2(X, Y, Z, _)", **asked)) == total

    best = kb.most_probable("p2(X, Y, Z, _)", **asked)
    draws = kb.sample("p2(X, Y, Z, _)", 1000, seed=seed, **asked)
    if not holding:
        assert best is None and draws == []
        return
    calls = [*(Term("d", image) for image in images.values()), "c"]
    likeliest = [*logits.argmax(1).tolist(), PRIOR.index(max(PRIOR))]
    world = tuple(map(best.labels.get, calls, likeliest))
    assert holding[world] == pytest.approx(max(holding.values()))
    counts = Counter(tuple(map(each.labels.get, calls)) for each in draws)
    for labels, count in counts.items():
        share = sum(
            weight / sum(holding.values())
            for world, weight in holding.items()
            if all(x in (None, y) for x, y in zip(labels, world, strict=True))
        )
        assert share and abs(count - 1000 * share) < 5 * math.sqrt(1000 * share) + 2


def test_the_forms_of_evidence_agree(kb_of):
    kb = kb_of(ALARM)
    forms = [
        "alarm, \\+ felt(no)",
        ["alarm", Term("felt", "yes")],
        {"alarm": True, "felt(no)": False},
        "alarm, felt(How), How \\== no",
    ]
    for given in forms:
        assert kb.probability("burglary(yes)", given=given) == pytest.approx(0.3 / 0.93)
    assert kb.probability("burglary(yes)", given="felt(F), alarm", F="no") == pytest.approx(1)
    assert kb.probability("felt(yes)", given="felt(no)") == 0
    assert kb.distribution("felt(F)", given="felt(no)") == [({"F": "no"}, 1)]
    assert kb.probability("alarm", given=[]) == pytest.approx(P_ALARM)


def test_evidence_renormalises_the_constraints(kb_of):
    kb = kb_of(ALARM + ":- constraint(felt(yes)).")
    assert kb.probability("alarm") == pytest.approx(0.18)
    assert kb.probability("alarm", given="true") == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("never(yes)", r"impossible: never\(yes\) has probability 0\."),
        (["felt(no)", "alarm", "burglary(no)", "quake(no)"], r"burglary\(no\) has .* together"),
        ("felt(F)", "shares the variable F"),
        ({"alarm": "no"}, "True or False"),
        (3, "Evidence is a goal"),
        ("alarum", "alarum"),
    ],
)
def test_faulty_evidence_is_named(kb_of, given, message):
    kb = kb_of(ALARM)
    for ask in [kb.probability, kb.distribution, kb.abduce, kb.most_probable, kb.sample]:
        with pytest.raises(NesyError, match=message):
            ask("quake(F)", given=given)
    with pytest.raises(NesyError, match=message):
        kb.log_probability("quake(F)", given=given)


def test_much_evidence_does_not_underflow(kb_of):
    kb = kb_of(":- choice(odd(+term, -label), [yes-0.01, no-0.99]).")
    given = [Term("odd", at, "yes") for at in range(1200)]
    assert kb.probability("odd(7, yes), odd(a, yes)", given=given) == pytest.approx(0.01)


def test_the_likeliest_world_is_not_the_likeliest_explanation(kb_of):
    kb = kb_of(ALARM)
    assert next(kb.abduce("alarm")).labels == {"burglary": "yes"}
    best = kb.most_probable("alarm")
    assert best.labels == {"burglary": "no", "quake": "yes", "felt": "yes"}
    assert best.probability == pytest.approx(0.252)
    assert kb.most_probable(given="alarm").probability == pytest.approx(0.252 / P_ALARM)
    assert kb.most_probable("never(yes)") is None and kb.most_probable().labels == {}


def test_samples_follow_their_seed(kb_of):
    kb = kb_of(ALARM)
    first, again, other = (kb.sample("felt(F)", 50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other and len(first) == 50
    assert all(each.answer["F"] == each.labels["felt"] for each in first)
    assert kb.sample("alarm", 0) == [] and len(kb.sample("true", 2)) == 2
    with pytest.raises(NesyError, match="whole number"):
        kb.sample("alarm", -1)


def test_a_conditional_probability_has_gradients(kb_of):
    kb = kb_of(":- neural(d/2, [0, 1, 2]).", d=torch.nn.Identity())

    def loss(rows):
        return kb.log_probability("d(X, 1)", given="d(X, A), d(Y, A)", X=rows[0], Y=rows[1])

    assert torch.autograd.gradcheck(loss, torch.rand(2, 3).double().requires_grad_())


@pytest.mark.parametrize(
    ("given", "how", "width"),
    [
        ("link([1-1, 2-1], up)", "that agree with the evidence", 0.04),
        ("cut(1), cut(3), link([5-1, 5-2], up)", "drawn from the evidence", 0.03),
        ("reached(5-1), \\+ reached(1-5)", "that agree with the evidence", 0.12),
        ("cut(2), cut(3), reached(5-4)", "agree with the evidence", 1),
    ],
)
def test_the_bounds_of_an_estimate_hold_the_truth(kb_of, monkeypatch, given, how, width):
    exact = kb_of(GRID).probability("reached(5-5)", given=given)
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**10)
    with pytest.warns(ApproximationWarning, match="reached/1") as warned:
        found = kb_of(GRID).probability("reached(5-5)", given=given)
    low, high = found.bounds
    assert not exact.approximate and low <= min(exact, found) and max(exact, found) <= high
    assert how in found.method and high - low <= width and warned[0].filename == __file__


@pytest.mark.filterwarnings("ignore::nesy.ApproximationWarning")
def test_a_goal_that_cannot_be_grounded_is_run_in_worlds_of_the_evidence(kb_of, monkeypatch):
    exact = kb_of(SPELT).probability(
        "numlist(1, 10, _Is), maplist(die, _Is, _Ds), sum_list(_Ds, 25)"
    )
    monkeypatch.setattr(limits, "COMPILE_INFERENCES", 1_000_000)
    monkeypatch.setattr(limits, "SAMPLES", 2000)
    given = [Term("die", at, 1) for at in range(11, 21)]
    found = kb_of(SPELT).probability("total(20, 35)", given=given)
    assert found.approximate and found.bounds[0] < exact < found.bounds[1] < exact + 0.08


def test_the_rare_parts_of_evidence_that_is_too_large_guide_the_sample(kb_of, monkeypatch):
    given = ["cut(2)", "cut(3)", "reached(5-4)"]
    exact = kb_of(GRID).probability("reached(1-5)", given=given)
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**12)
    with pytest.warns(ApproximationWarning):
        low, high = kb_of(GRID).probability("reached(1-5)", given=given).bounds
    assert low < exact < high < low + 0.1


def test_queries_that_are_too_large_together_are_exact_alone(kb_of, monkeypatch):
    text = (
        GRID
        + "query(cut(1)). query(reached(5-5)). query(cut(2)). evidence(link([1-1, 1-2], down))."
    )
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**12)
    with pytest.warns(ApproximationWarning, match="reached/1 is too large"):
        found = kb_of(text).infer()
    assert [each.approximate for each in found.values()] == [False, False, True]
    assert [found["cut(1)"], found["cut(2)"]] == pytest.approx([0.4**3, 0.4**4])


def test_samples_and_impossible_evidence_past_the_limits(kb_of, monkeypatch):
    exact = kb_of(GRID).probability("link([1-1, 2-1], up)", given="reached(5-5)")
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**10)
    monkeypatch.setattr(limits, "SAMPLES", 1000)
    kb = kb_of(GRID)
    draws = kb.sample("reached(5-5)", 2000, seed=0)
    first = Term("link", [Term("-", 1, 1), Term("-", 2, 1)])
    assert len(draws) == 2000 and not draws[0].approximate
    assert sum(each.labels[first] == "up" for each in draws) / 2000 == pytest.approx(exact, 0.05)
    with pytest.raises(NesyError, match="impossible"):
        kb.probability("reached(5-5)", given=["cut(1)", "\\+ cut(1)"])


def test_infer_lists_every_instance_as_problog_spells_it(kb_of):
    kb = kb_of(
        ALARM + "none(_) :- fail.\npair([1, 2], (a, 'B, c'), f(x, 1-2)).\nany(_).\n"
        "query(burglary(_)).  query(felt(_)).  query(\\+ quake(yes)).  query(not(felt(_))).\n"
        "query(none(_)).  query(none(X)) :- quake(X).  query(pair(_, _, _)).  query(any(_)).\n"
        "evidence(alarm).  evidence(felt(no), false).  evidence(quake(no), none).\n"
    )
    expected = {
        "\\+felt(no)": 1,
        "\\+felt(yes)": 0,
        "\\+quake(yes)": 0.03 / 0.93,
        "any(X2)": 1,
        "burglary(no)": 0.63 / 0.93,
        "burglary(yes)": 0.3 / 0.93,
        "felt(no)": 0,
        "felt(yes)": 1,
        "none(X2)": 0,
        "none(no)": 0,
        "none(yes)": 0,
        "pair([1, 2],(a, 'B, c'),f(x,1-2))": 1,
    }
    assert kb.infer() == pytest.approx(expected) and list(kb.infer()) == list(expected)
    assert kb.infer(given="quake(no)")["burglary(yes)"] == pytest.approx(1)
    assert kb.probability("alarm") == pytest.approx(P_ALARM)  # evidence/1 is ordinary here


OBSERVED = "0.3::a.  0.9::b.  0.4::c.\ne :- a.\ne :- b, c.\nevidence(e).\n"


def test_a_problog_programs_evidence_conditions_every_question(kb_of):
    kb = kb_of(OBSERVED)
    assert kb.probability("a") == pytest.approx(0.3 / P_ALARM)
    assert float(kb.log_probability("a").exp()) == pytest.approx(0.3 / P_ALARM)
    assert kb.probability("a", given="\\+ b") == pytest.approx(1)
    assert sum(each.probability for each in kb.abduce("a")) == pytest.approx(0.3 / P_ALARM)
    assert kb.most_probable().labels == {"a": "false", "b": "true", "c": "true"}
    assert all(each.labels["a"] == "true" for each in kb.sample("\\+ c", 20, seed=0))
    assert list(kb.query("c, e, \\+ a")) == [{}] and kb.explain("c").holds
    assert kb.predict("e", [()]) == [True]
    kb.add("evidence(b, false)")
    assert list(kb.query("a, e, \\+ c")) == [{}]
    kb.add("evidence(\\+ a)")
    for ask in [kb.probability, lambda goal: list(kb.query(goal)), lambda _: kb.infer()]:
        with pytest.raises(NesyError, match="evidence is impossible"):
            ask("a")


def test_evidence_with_variables_is_about_every_instance(kb_of):
    facts = "0.3::a(1).  0.4::a(2).  0.5::b(1).  0.5::b(2).\nquery(a(_)).  query(b(2)).\n"
    kb = kb_of(facts + "evidence(a(_)).  evidence(b(_), false).")
    assert kb.infer() == pytest.approx({"a(1)": 1, "a(2)": 1, "b(2)": 0})
    with pytest.raises(NesyError, match=r"evidence\(a\(1\), yes\).*true or false"):
        kb_of(facts + "evidence(a(1), yes).").infer()


@pytest.mark.filterwarnings("error::nesy.ApproximationWarning")
def test_a_network_with_hubs_stays_small(kb_of, monkeypatch):
    """Three people are friends of all the others, who can hear only from them."""
    monkeypatch.setattr(limits, "DIAGRAM_NODES", 2**19)
    pairs = [(hub, other) for hub in range(3) for other in range(3, 33)]
    kb = kb_of(
        "".join(f"0.2::tells({a}, {b}).  0.2::tells({b}, {a}).\n" for a, b in pairs)
        + "knows(0).\nknows(B) :- tells(A, B), knows(A).\nquery(knows(_)).\n"
        + "evidence(knows(1)).  evidence(knows(2), false).\n"
    )
    found = kb.infer()
    assert len(found) == 33 and found["knows(2)"] == 0
    assert [found[f"knows({at})"] for at in range(4, 33)] == pytest.approx([found["knows(3)"]] * 29)


def test_infer_gives_a_plain_file_problogs_meaning(kb_of):
    kb = kb_of("a(X) :- call(b, X).\nb(X) :- a(X).\nb(1).\nquery(a(_)).\n")
    assert kb.infer(time_limit=20) == {"a(1)": 1} and not kb.program.problog
    kb = kb_of("a(1).\nquery(a(_)).\n")
    kb.add("a(2)")
    assert kb.infer() == {"a(1)": 1, "a(2)": 1}


@pytest.mark.parametrize("fault", ["evidence(a, false).", "evidence(b, maybe).", "query(3)."])
def test_a_faulty_query_or_evidence_names_its_line(kb_of, fault):
    with pytest.raises(NesyError, match=r"\.pl:3: "):
        kb_of(f"0.5::a. 0.5::b.\nevidence(a).\n{fault}\nquery(b).").infer()
