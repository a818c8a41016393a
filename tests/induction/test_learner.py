"""The rules that `learn` finds."""

import random
import subprocess
import sys

import pytest
import torch
from accelerator import accelerator
from induction.learning_tasks import BLOCKS, FAMILY, GRANDPARENTS, answers, flat, has_red

from nesy.errors import NesyError
from nesy.induction import learn
from nesy.terms import Term
from nesy.tsetlin import Machine


def test_trains_get_two_rules_that_answer_as_a_predicate(trains):
    theory = learn(trains)
    assert theory.training.errors == 0
    assert sorted(("red" in text, "short" in text) for text in flat(theory)) == [(0, 1), (1, 0)]
    assert answers(trains, "eastbound(T)") == answers(trains, "pos(eastbound(T))")
    assert all(clause.precision == 1 and clause.coverage == 6 for clause in theory.clauses)
    assert learn(trains).text == theory.text


@pytest.mark.parametrize(
    ("rule", "literals"),
    [
        (lambda blocks: any(c == "red" and m >= 37.3 for c, m in blocks), 4),
        (lambda blocks: any(20 <= m < 45 for _, m in blocks), 4),
        (lambda blocks: not has_red(blocks), 5),
        (lambda blocks: sum(c == "blue" for c, _ in blocks) >= 2, 5),
        (lambda bs: any(c == "red" and d == "blue" and m < n for c, m in bs for d, n in bs), 7),
    ],
    ids=["threshold", "interval", "negation", "two different", "comparison"],
)
def test_kinds_of_rule(program_of, scenes, rule, literals):
    facts, pos, neg = scenes(rule, 500)
    theory = learn(program_of(BLOCKS + facts), "f/1", pos=pos[::2], neg=neg[::2])
    assert theory.training.errors == 0
    assert theory.score(pos[1::2], neg[1::2]).accuracy > 0.97
    assert len(theory.clauses) == 1
    assert theory.clauses[0].text.count("\n") <= literals + 2


def test_wrong_labels_leave_the_rule_alone(program_of, scenes):
    facts, pos, neg = scenes(has_red, 200)
    theory = learn(program_of(BLOCKS + facts), "f/1", pos=pos[8:] + neg[:8], neg=neg[8:] + pos[:8])
    assert flat(theory) == ["f(A) :- block(A, B), colour(B, red)."]
    assert theory.training.errors == 16


def test_types_are_inferred_from_the_facts(program_of, scenes, tmp_path):
    facts, pos, neg = scenes(lambda blocks: any(c == "green" and m < 50 for c, m in blocks))
    effects = "wipe(X) :- retractall(colour(X, _)).\nloop(X) :- loop(X).\ncheat(X) :- f(X).\n"
    theory = learn(program_of(facts + effects + ":- dynamic f/1."), "f/1", pos=pos, neg=neg)
    assert theory.training.errors == 0
    assert "green" in theory.text
    notes = " ".join(theory.notes)
    assert "inferred" in notes and "wipe/1" in notes and "cheat/1 calls f/1" in notes


def test_closed_world_negatives(program_of):
    program = program_of(FAMILY)
    theory = learn(program, "grandparent/2", pos=GRANDPARENTS)
    assert answers(program, "grandparent(A, B)") == set(GRANDPARENTS)
    assert any("closed-world" in note for note in theory.notes)


def test_an_output_argument_is_computed_for_unseen_inputs(program_of):
    program = program_of("double(X, Y) :- Y is 2 * X.\nnext(X, Y) :- Y is X + 1.")
    modes = ["modeh(1, f(+n, -n))", "modeb(1, double(+n, -n))", "modeb(1, next(+n, -n))"]
    learn(program, "f/2", pos=[(n, 2 * n + 1) for n in range(12)], modes=modes)
    assert answers(program, "f(100, Y)") == {(201,)}


@pytest.mark.parametrize("modes", [":- modeh(1, f(+scene, #class)).\n" + BLOCKS, ""])
def test_a_class_as_an_argument(program_of, scenes, modes):
    facts, warm, cold = scenes(has_red)
    program = program_of(modes + facts)
    pos = [(s, "warm") for (s,) in warm] + [(s, "cold") for (s,) in cold]
    learn(program, "f/2", pos=pos[::2])
    assert all(answers(program, f"f({scene}, Class)") == {(kind,)} for scene, kind in pos)


def test_a_negation_waits_for_the_head_variable(program_of):
    people = "".join(f"person(p{n}).\n" for n in range(20))
    program = program_of(people + "".join(f"married(p{n}, x).\n" for n in range(10)))
    learn(program, "single/1", pos=[f"p{n}" for n in range(10, 20)])
    assert answers(program, "single(P)") == {(f"p{n}",) for n in range(10, 20)}


def test_a_constant_is_tested_as_the_export_calls_it(program_of, scenes):
    facts, pos, neg = scenes(lambda blocks: any(m >= 60 for _, m in blocks))
    lazy = "at_least(B, M) :- mass(B, Own), ( var(M) -> M = Own ; Own >= M ).\n"
    modes = ["modeh(1, f(+s))", "modeb(*, block(+s, -b))", "modeb(1, at_least(+b, #m))"]
    theory = learn(program_of(facts + lazy), "f/1", pos=pos, neg=neg, modes=modes)
    assert len(theory.clauses) == 1
    assert theory.training.accuracy > 0.97


def test_a_vote_wins_where_many_weak_cues_add_up(program_of, bare_swipl):
    rng = random.Random(0)
    texts = {f"d{n}": [w for w in range(20) if rng.random() < 0.5] for n in range(700)}
    facts = "".join(f"word({d}, w{w}).\n" for d, words in texts.items() for w in words)
    pos = [d for d, words in texts.items() if sum(1 if w % 2 else -1 for w in words) > 0]
    neg = [d for d in texts if d not in pos]
    modes = ["modeh(1, f(+d))", "modeb(*, word(+d, #w))"]
    program = program_of(facts)
    theory = learn(program, "f/1", pos=pos[50:], neg=neg[50:], modes=modes)
    assert theory.form == "vote"
    assert theory.score(pos[:50], neg[:50]).accuracy > 0.9
    accepted = answers(program, "f(D)")
    for text in list(texts)[:20]:
        total = sum(clause.weight for clause in theory.fired(text))
        assert (total > theory.threshold) == ((text,) in accepted)
    count = "aggregate_all(count, f(_), N), print(N)"
    assert bare_swipl(facts, theory, count) == str(len(accepted))
    learn(program, "f/1", pos=pos, neg=neg, modes=modes, form="rules", time_limit=0.2)
    assert not answers(program, "current_predicate(f_vote/4), f_vote(N, _, _, _)")


def test_a_vote_learns_the_converses_of_an_antisymmetric_relation(program_of):
    rng = random.Random(0)
    pairs = rng.sample([(a, b) for a in range(24) for b in range(24) if a != b], 300)
    facts = "".join(f"bit(n{n}, b{k}).\n" for n in range(24) for k in range(5) if n >> k & 1)
    pos, neg = ([(f"n{a}", f"n{b}") for a, b in pairs if (a > b) == side] for side in (1, 0))
    theory = learn(program_of(facts), "above/2", pos=pos, neg=neg, form="vote")
    assert "antisymmetric" in theory.notes[-1]
    assert theory.score([(b, a) for a, b in neg], [(b, a) for a, b in pos]).accuracy > 0.97


def test_variables_reach_unseen_constants_and_the_ground_encoding_does_not(program_of):
    rng, facts, sides = random.Random(0), [], {}
    for case in range(240):
        victim, asked = (rng.choice("abc" if case < 200 else "xyz") for _ in "12")
        facts += [f"harms(c{case}, {victim}).", f"asks(c{case}, {asked})."]
        sides.setdefault((case < 200, victim == asked), []).append(f"c{case}")
    program = program_of("\n".join(sorted(facts)))
    seen = {"pos": sides[True, True], "neg": sides[True, False]}
    lifted, ground = (learn(program, "f/1", ground=ground, **seen) for ground in (False, True))
    assert (len(lifted.clauses), len(ground.clauses), ground.training.errors) == (1, 3, 0)
    assert (lifted.score(sides[False, True]).recall, ground.score(sides[False, True]).recall) == (
        1,
        0,
    )


def test_rules_over_what_a_network_sees(kb_of):
    kb = kb_of(":- neural(digit/2, [0,1,2,3]).\neven(0). even(2).", digit=torch.nn.Identity())
    labels = torch.randint(4, (80, 2), generator=torch.Generator().manual_seed(0))
    pairs = [tuple(pair) for pair in torch.eye(4)[labels] * 5]
    same = (labels[:, 0] % 2 == labels[:, 1] % 2).tolist()
    pos, neg = ([p for p, s in zip(pairs, same, strict=True) if s == side] for side in (1, 0))
    declared = ["modeh(1, f(+image, +image))", "modeb(1, digit(+image, -n))", "modeb(1, even(+n))"]
    for modes in (declared, None):
        theory = kb.learn("f/2", pos=pos[5:], neg=neg[5:], modes=modes)
        assert theory.score(pos, neg).errors == 0
        assert "percept" not in theory.text


def test_examples_may_be_terms(program_of):
    theory = learn(program_of(FAMILY), "g/2", pos=[Term("g", *pair) for pair in GRANDPARENTS])
    assert theory.score([list(pair) for pair in GRANDPARENTS]).recall == 1


def test_a_vote_can_be_forced_on_two_examples(program_of):
    theory = learn(program_of("p(a). q(b)."), "f/1", pos=["a"], neg=["b"], form="vote")
    assert (theory.form, theory.training.errors) == ("vote", 0)


def test_noisy_rules_with_negation_are_not_given_up_for_a_vote(program_of):
    rng = random.Random(0)
    digits = {f"i{n}": rng.randrange(10) for n in range(800)}
    facts = "".join(f"digit({i}, {d}).\n" for i, d in digits.items())
    program = program_of(facts + "even(0). even(2). even(4). even(6). even(8).")
    sides = {True: [], False: []}
    for a, b in zip(*[iter(digits)] * 2, strict=True):
        sides[(digits[a] % 2 == digits[b] % 2) != (rng.random() < 0.04)].append((a, b))
    theory = learn(program, "f/2", pos=sides[True], neg=sides[False])
    assert (theory.form, len(theory.clauses)) == ("rules", 2)


def test_negation_can_be_switched_off(program_of):
    facts = "".join(f"colour(x{n}, {['red', 'green', 'blue'][n % 3]}).\n" for n in range(60))
    pos, neg = ([f"x{n}" for n in range(60) if bool(n % 3) == side] for side in (True, False))
    free, plain = (learn(program_of(facts), "f/1", pos=pos, neg=neg, negation=n) for n in (1, 0))
    assert "\\+ colour(A, red)" in free.text
    assert sorted(flat(plain)) == ["f(A) :- colour(A, blue).", "f(A) :- colour(A, green)."]


def test_a_rule_is_not_confined_to_the_values_of_its_examples(program_of):
    program = program_of("half(A, B) :- B is A // 2.")
    neg = [(n, n // 2 + slip) for n in range(4, 16) for slip in (-1, 1, 2)]
    learn(program, "f/2", pos=[(n, n // 2) for n in range(4, 16)], neg=neg)
    assert answers(program, "f(1000, 500), \\+ f(1000, 3)")


@pytest.mark.parametrize(
    "modes", [None, ["modeb(1, in(+p, -n))", "modeb(1, lit(+n))", "modeb(1, dry(+n))"]]
)
def test_integers_that_facts_describe_get_no_threshold(program_of, modes):
    facts = "".join(f"in(p{n}, {n % 5}).\n" for n in range(40))
    program = program_of(facts + "lit(0). lit(1). lit(2). dry(0). dry(1). dry(3).")
    pos, neg = ([f"p{n}" for n in range(40) if (n % 5 < 2) == side] for side in (True, False))
    text = learn(program, "f/1", pos=pos, neg=neg, modes=modes).text
    assert "lit(" in text and "dry(" in text


@pytest.mark.parametrize("form", ["rules", "vote"])
def test_the_machine_trains_on_a_device(program_of, form, monkeypatch):
    for name, value in {"vote._STEPS": 2, "distil._STEPS": 8, "growth._PATIENCE": 0}.items():
        monkeypatch.setattr(f"nesy.induction.search.{name}", value)
    program = program_of("p(a). p(b). p(c). p(d). q(a). q(e).")
    devices, step = set(), Machine.step
    monkeypatch.setattr(Machine, "step", lambda m, *a: devices.add(m.states.device) or step(m, *a))
    with accelerator() as device:
        theory = learn(program, "f/1", pos=[*"abcd"], neg=[*"efgh"], form=form, device=device)
    assert (devices, theory.training.errors) == ({device}, 0)
    with pytest.raises(NesyError, match="cannot use the device 'gpu'"):
        learn(program, "f/1", device="gpu")


def test_learning_on_the_cpu_needs_no_torch():
    script = "import sys, nesy; nesy.load_kb(nesy.bundled('kb/trains.pl')).learn(); "
    command = [sys.executable, "-c", script + "print('torch' in sys.modules)"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_attributes_that_fit_a_few_examples_by_luck_do_not_end_the_search(program_of):
    rng = random.Random(0)
    facts = [f"a{n}(t{train})." for n in range(40) for train in range(16) if rng.random() < 0.5]
    facts += [f"car(t{car // 3}, c{car})." for car in range(48)]
    facts += [f"short(c{3 * train + n})." for train in range(16) for n in (0, 1)]
    facts += [f"shut(c{3 * train + (1 if train < 8 else 2)})." for train in range(16)]
    modes = [
        "modeh(1, f(+t))",
        "modeb(*, car(+t, -c))",
        "modeb(1, short(+c))",
        "modeb(1, shut(+c))",
    ]
    modes += [f"modeb(1, a{n}(+t))" for n in range(40)]
    trains = [f"t{train}" for train in range(16)]
    theory = learn(program_of("\n".join(facts)), "f/1", pos=trains[:8], neg=trains[8:], modes=modes)
    assert len(theory.clauses) == 1 and "short(B)" in theory.text and "shut(B)" in theory.text
