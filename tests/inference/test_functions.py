"""Python functions as predicates, against brute force over the labels."""

import itertools
import json
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch import nn

import nesy
from nesy import Example, Term

DIGITS = """
:- neural(digit/2, [0, 1, 2]).
result(Images, Out) :- maplist(digit, Images, Digits), forward(Digits, Out).
"""


def percepts(count, seed=0):
    return list(torch.randn(count, 3, generator=torch.Generator().manual_seed(seed)).double())


def brute_force(images, answers):
    found = Counter()
    for labels in itertools.product(range(3), repeat=len(images)):
        weight = math.prod(x.softmax(0)[at].item() for x, at in zip(images, labels, strict=True))
        for answer in set(map(repr, answers(list(labels)))):
            found[answer] += weight
    return dict(found)


def distribution(kb, goal, **bindings):
    return {repr(answer["Out"]): float(p) for answer, p in kb.distribution(goal, **bindings)}


@pytest.mark.parametrize(
    ("result", "answers"),
    [
        (None, []),
        (False, ["false"]),
        (np.float32(0.5), [0.5]),
        (torch.tensor(3), [3]),
        ("it's). halt", ["it's). halt"]),
        ((1, [np.int64(2), "é"]), [[1, [2, "é"]]]),
        (Term("point", 1, 2.0), [Term("point", 1, 2.0)]),
        (iter([1, 1, "a"]), [1, 1, "a"]),
    ],
)
def test_a_result_is_the_last_argument(kb_of, result, answers):
    kb = kb_of("p(X) :- f(1, X).").define("f/2", lambda _: result)
    assert [each["X"] for each in kb.query("p(X)")] == answers


def test_a_function_of_every_argument_is_a_test(kb_of):
    kb = kb_of(":- choice(die/1, [1, 2, 3]).").define("odd/1", lambda n: n % 2)
    assert list(kb.query("between(1, 4, N), odd(N)")) == [{"N": 1}, {"N": 3}]
    assert kb.probability("die(N), \\+ odd(N)") == pytest.approx(1 / 3)


def test_a_generator_runs_only_as_far_as_needed(kb_of):
    kb = kb_of(":- choice(die/1, [1, 2, 3]).").define("from/2", lambda n: itertools.count(n))
    assert list(kb.query("once((from(5, N), N > 6))")) == [{"N": 7}]
    assert kb.probability("die(D), once(from(D, N)), N > 1") == pytest.approx(2 / 3)


def test_faults_name_the_predicate(kb_of):
    kb = kb_of("own(1, 2).").define("number/2", lambda text: int(text))
    with pytest.raises(
        nesy.PrologError, match=r"(?s)number/2.*ValueError.*called with 'x'"
    ) as caught:
        list(kb.query("number(x, N)"))
    assert isinstance(caught.value.__cause__, ValueError)
    assert list(kb.query("catch(number(x, _), error(python_error(T, _), _), true)")) == [
        {"T": "ValueError"}
    ]
    with pytest.raises(nesy.PrologError, match="number/2 was called with an input that is not"):
        list(kb.query("number(X, N)"))
    with pytest.raises(nesy.NesyError, match=r"odd/1.*not a Prolog term"):
        list(kb.define("odd/1", lambda: object()).query("odd(X)"))
    for predicate, function, message in [
        ("own/2", abs, "defines own/2 already"),
        ("is/2", abs, "built into Prolog"),
        ("f", abs, "name/arity"),
        ("f/4", lambda x: x, "must take 3"),
        ("f/2", 3, "needs a plain function"),
    ]:
        with pytest.raises(nesy.NesyError, match=message):
            kb.define(predicate, function)
    with pytest.raises(nesy.NesyError, match="number/2 is a Python predicate"):
        kb.add("number(a, 1)")
    assert list(kb.query("own(X, _)")) == [{"X": 1}]


def test_a_file_may_call_a_function_as_it_loads_but_gives_it_no_clause(tmp_path):
    (path := tmp_path / "program.pl").write_text(":- f(-2, X), assertz(p(X)).")
    assert list(nesy.load_kb(path, functions={"f/2": abs}).query("p(X)")) == [{"X": 2}]
    path.write_text("f(1, 2).")
    with pytest.raises(nesy.LoadError, match="f/2 is a Python predicate"):
        nesy.load_kb(path, functions={"f/2": abs})


def test_it_replaces_a_library_predicate_or_an_earlier_function(kb_of):
    kb = kb_of(":- dynamic size/2.\n:- table p/1.\np(X) :- last([1, 2], X).")
    assert list(kb.query("p(X)")) == [{"X": 2}]
    for function, answer in ((len, 2), (min, 1), (sum, 3)):
        kb.define("last/2", function).define("size/2", function)
        assert list(kb.query("p(X), size([1, 2], X)")) == [{"X": answer}]
    assert list(kb_of("").query("last([1, 2], X)")) == [{"X": 2}]


def test_results_are_kept_between_calls_only_if_pure(kb_of):
    kb, state, calls = kb_of(":- choice(die/1, [1, 2, 3]).\np :- die(D), high(D)."), [1], []
    kb.define("high/1", lambda n: calls.append(n) or n > state[0])
    assert kb.probability("p") == pytest.approx(2 / 3)
    state[0] = 2
    assert kb.probability("p") == pytest.approx(1 / 3)
    kb.define("high/1", lambda n: calls.append(n) or n > 0, pure=True)
    calls.clear()
    assert kb.probability("p") == kb.probability("high(2), p") == pytest.approx(1)
    assert kb.probability("p") == pytest.approx(1) and len(calls) <= 4


@pytest.mark.parametrize("seed", range(12))
def test_random_functions_agree_with_brute_force(kb_of, seed):
    rng = random.Random(seed)
    values = [0, 1, 1.0, 2.5, "a", [1], Term("f", 0)]
    table = {
        labels: rng.choices(values, k=rng.randrange(3))
        for labels in itertools.product(range(4), repeat=3)
    }
    kb = kb_of(
        DIGITS
        + """
        mixed([X, Y, Z], Out) :- digit(X, A), digit(Y, B), digit(Z, C), C > 0,
            D is (A + B) mod 4, E is 3 - A, forward([A, D, E], Out).
        filtered(Images, Out) :- maplist(digit, Images, Ds), exclude(==(0), Ds, Kept),
            append(Kept, [3, 3, 3], [A, B, C|_]), forward([A, B, C], Out).
        all(Images, Out) :- findall(X, result(Images, X), Out).
        first(Images, Out) :- result(Images, X), !, Out = X.
        """,
        digit=nn.Identity(),
    )

    def forward(digits):
        yield from table[tuple(digits)]
        digits.clear()

    def of(digits):
        return table[tuple(digits)]

    kb.define("forward/2", forward)
    images = percepts(3, seed)
    for name, answers in {
        "result": of,
        "mixed": lambda d: of([d[0], (d[0] + d[1]) % 4, 3 - d[0]]) if d[2] else [],
        "filtered": lambda d: of([*filter(None, d), 3, 3, 3][:3]),
        "all": lambda d: [of(d)],
        "first": lambda d: of(d)[:1],
    }.items():
        found = distribution(kb, f"{name}(X, Out)", X=images)
        assert found == pytest.approx(brute_force(images, answers)), name


def test_an_arithmetic_error_fails_its_world_and_another_is_raised(kb_of):
    kb, images = kb_of(DIGITS, digit=nn.Identity()), percepts(2)
    kb.define("forward/2", lambda d: d[0] / d[1])
    expected = brute_force(images, lambda d: [d[0] / d[1]] if d[1] else [])
    assert distribution(kb, "result(X, Out)", X=images) == pytest.approx(expected)
    assert kb.predict("result", [([images[0], torch.eye(3)[0] * 9],)]) == [None]
    caught = "catch(result(X, _), error(evaluation_error(_), _), Out = caught), Out == caught"
    assert kb.probability(caught, X=images) == pytest.approx(images[1].softmax(0)[0].item())
    kb.define("forward/2", lambda d: "ab"[d[0]])
    with pytest.raises(nesy.PrologError, match=r"(?s)IndexError.*called with \[2, "):
        kb.probability("result(X, a)", X=images)
    guarded = "digit(X, A), digit(Y, B), A + B < 2, forward([A, B], a)"
    expected = brute_force(images, lambda d: [0] * (d[0] == 0 and sum(d) < 2))["0"]
    assert kb.probability(guarded, X=images[0], Y=images[1]) == pytest.approx(expected)


def test_a_function_with_too_many_inputs_is_estimated(kb_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "EXPLANATIONS", 100)
    monkeypatch.setattr(nesy.limits, "SAMPLES", 1000)
    kb, images = kb_of(DIGITS, digit=nn.Identity()).define("forward/2", sum), percepts(5)
    with pytest.warns(nesy.ApproximationWarning):
        found = kb.probability("result(X, 5)", X=images)
    assert found.approximate and "forward/2" in found.method
    assert found.bounds[0] < brute_force(images, lambda d: [sum(d)])["5"] < found.bounds[1]
    monkeypatch.setattr(nesy.limits, "SAMPLES", 64_000)
    with pytest.warns(nesy.ApproximationWarning):
        both = kb.log_probability("result", [(images, 5), (images, 3)]).exp().tolist()
    exact = brute_force(images, lambda d: [sum(d)])
    assert both == pytest.approx([exact["5"], exact["3"]], abs=0.025)


def test_a_time_limit_stops_a_table(kb_of):
    kb = kb_of(DIGITS, digit=nn.Identity()).define("forward/2", lambda d: sum(range(10**5)))
    with pytest.raises(nesy.TimeLimitError):
        kb.probability("result(X, 5)", X=percepts(12), time_limit=0.3)


@pytest.mark.parametrize(
    "body",
    [
        "flip(X, Y), digit(Y, D)",
        "maplist([A, B]>>flip(A, B), [X], [Y]), digit(Y, D)",
        "G = flip(X), call(G, Y), digit(Y, D)",
        "findall(Z, (member(A-_, [X-1]), flip(A, Z)), [Y]), digit(Y, D)",
        "same(X, Z), foldl([A, _, B]>>flip(A, B), [Z], none, Y), digit(Y, D)",
        "digit(X, E), same(E, F), swap([X, F], [_, Y]), Y == X, D is 2 - F",
    ],
)
def test_percepts_pass_through(kb_of, body):
    kb = kb_of(f"{DIGITS}same(X, X).\np(X, D) :- {body}.", digit=nn.Identity())
    kb.define("flip/2", lambda x: x.flip(0)).define("swap/2", lambda pair: pair[::-1])
    images = percepts(3)
    found = kb.log_probability("p", [(x, 0) for x in images])
    assert torch.allclose(found, torch.stack(images).log_softmax(1)[:, 2])
    assert kb.predict("p", [(x,) for x in images]) == [2 - int(x.argmax()) for x in images]


def test_a_function_sees_the_users_own_object(kb_of, tmp_path):
    kb, thing = kb_of("p(X, Y) :- same(X, Y).").define("same/2", lambda x: x), object()
    assert next(kb.query("p(X, Y)", X=nesy.Percept(thing)))["Y"].value is thing
    kb.define("same/2", lambda path: path.name)
    assert kb.probability("p(X, 'a.png')", X=tmp_path / "a.png") == 1


def test_training_shares_the_results_and_a_model_names_its_functions(kb_of, tmp_path):
    torch.manual_seed(0)
    calls, labels = [], torch.randint(3, (200, 2))
    rows = [([*(torch.eye(3)[d] + 0.1 * torch.randn(2, 3))], int(d.sum())) for d in labels]
    kb = kb_of(DIGITS, digit=nesy.MLP(3, shape=(3,)))
    kb.define("forward/2", lambda d: calls.append(1) or sum(d)).define("other/2", abs)
    options = {"seed": 0, "progress": False, "checkpoint": tmp_path / "run"}
    kb.fit("result", rows, **options)
    assert len(calls) < 30 and kb.evaluate("result", rows).accuracy == 1
    assert "in Python" in str(kb.explain("result(X, S)", X=rows[0][0]))
    assert kb.explain("result(X, S)", X=rows[0][0], S=(rows[0][1] + 1) % 5).relabelling
    kb.save(tmp_path / "model")
    manifest = json.loads((tmp_path / "model" / "manifest.json").read_text())
    assert manifest["functions"] == ["forward/2", "other/2"]
    with nesy.load_kb(tmp_path / "model") as opened:
        with pytest.raises(nesy.NesyError, match="needs forward/2, other/2"):
            opened.evaluate("result", rows)
        opened.save(tmp_path / "again")
        assert opened.define("forward/2", sum).evaluate("result", rows).accuracy == 1
    with nesy.load_kb(tmp_path / "again", functions={"forward/2": sum}) as opened:
        assert opened.evaluate([Example("result(X, S)", X=x, S=s) for x, s in rows]).accuracy == 1
    kb.define("forward/2", lambda d: calls.append(1) or sum(d) % 5)
    with pytest.raises(nesy.NesyError, match="rules or facts"):
        kb.fit("result", rows, **options)


def test_it_is_background_for_rules(kb_of):
    kb = kb_of(":- modeh(1, nice(+n)).\n:- modeb(1, half(+n, -n)).\n:- modeb(1, square(+n)).")
    kb.define("half/2", lambda n: None if n % 2 else n // 2)
    kb.define("square/1", lambda n: math.isqrt(n) ** 2 == n)
    pos = [2 * n * n for n in range(1, 9)]
    neg = [Term("nice", n) for n in range(1, 40) if n not in pos]
    kb.learn("nice/1", pos=[Term("nice", n) for n in pos], neg=neg, seed=0)
    assert kb.predict("nice", [(200,), (100,), (202,)]) == [True, False, False]


def test_threads_and_queries_within_a_function(kb_of):
    kb = kb_of("double(X, Y) :- Y is 2 * X.")
    kb.define("twice/2", lambda n: next(kb.query("double(N, Y)", N=n))["Y"])
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda n: next(kb.query("twice(N, Y)", N=n))["Y"], range(30))
        assert list(found) == list(range(0, 60, 2))


def test_a_problog_file_can_call_one(kb_of):
    kb = kb_of("P::near(X) :- member(X, [1, 4]), rate(X, P).\nquery(near(_)).")
    assert kb.define("rate/2", lambda x: 1 / (1 + x)).infer() == pytest.approx(
        {"near(1)": 0.5, "near(4)": 0.2}
    )
    assert kb_of("p :- f(-1, 1).\nquery(p).").define("f/2", abs).infer() == {"p": 1}


def test_training_past_the_limit_waits_for_sure_networks_or_is_refused(kb_of, monkeypatch):
    monkeypatch.setattr(nesy.limits, "EXPLANATIONS", 1000)
    torch.manual_seed(0)
    calls = []

    def number(digits):
        calls.append(len(digits))
        return int("".join(map(str, digits)), 3)

    def rows(length, count):
        lists = torch.randint(3, (count, length)).tolist()
        return [
            ([3 * torch.eye(3)[d] for d in own], int("".join(map(str, own)), 3)) for own in lists
        ]

    network = nn.Linear(3, 3)
    nn.init.zeros_(network.weight)
    kb, long = kb_of(DIGITS, digit=network).define("forward/2", number), rows(12, 30)
    with pytest.raises(nesy.LimitError, match=r"function of forward/2.*Add smaller examples"):
        kb.fit("result", long, seed=0, progress=False)
    assert len(calls) < 1000
    options = {"epochs": 3, "batch_size": 4, "learning_rate": 0.3, "seed": 0, "progress": False}
    kb.fit("result", long + rows(1, 30), **options)
    assert kb.evaluate("result", long, likelihood=False).accuracy == 1


def test_a_default_argument_is_kept_unless_a_test_may_be_meant(kb_of):
    kb = kb_of("").define("total/2", lambda numbers, x=None: sum(numbers))
    assert list(kb.query("total([1, 2], S)")) == [{"S": 3}]
    for near in (lambda a, b, by=1: abs(a - b) <= by, lambda *a: np.isclose(*a)):
        with pytest.raises(nesy.NesyError, match="near/3 returned True or False"):
            list(kb.define("near/3", near).query("near(1, 3, 5)"))
    assert list(kb.define("near/2", lambda a, b, by=1: abs(a - b) <= by).query("near(1, 2)"))
    assert list(kb.define("odd/2", lambda n: n % 2 == 1).query("odd(2, X)")) == [{"X": "false"}]
