"""Every form against brute force: the same program in plain Prolog, with each world as facts."""

import itertools
import math
import os
import random
from collections import Counter, defaultdict

import pytest
import torch

from nesy import Term, Var
from nesy.prolog import Program

LABELS = 3
PROGRAMS = int(os.environ.get("NESY_PROGRAMS", 60))
DECLARATIONS = ":- neural(d/2, [0,1,2]).\n:- choice(c/1, [0-0.3, 1-0.7]).\n"
PRIOR = [0.3, 0.7]


class Writer:
    """Writes a random program. `p<N>(X, Y, Z, V)` relates three percepts to a number."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.wild = self.rng.choice([0.0, 0.15, 0.5])  # how often to use what a graph cannot follow
        self.count = itertools.count()

    def program(self):
        rng, lines = self.rng, []
        lines += ["walk([], S, S).", self.walk_clause()]
        for level in range(3):
            if rng.random() < self.wild:
                lines.append(f":- table p{level}/4.")
            lines += [self.clause(level) for _ in range(rng.choice([1, 1, 2, 3]))]
        if rng.random() < self.wild / 2:
            lines.append("forbidden :- c(1).")
        return "\n".join(lines) + "\n"

    def walk_clause(self):
        return self.rng.choice(
            [
                "walk([X|Xs], S0, S) :- d(X, A), S1 is (S0 + A) mod 3, walk(Xs, S1, S).",
                "walk([X|Xs], S0, S) :- (d(X, 1) -> S1 is S0 + 1 ; S1 = S0), walk(Xs, S1, S).",
                "walk([X|Xs], S0, S) :- d(X, 0), !, walk(Xs, S0, S).\n"
                "walk([_|Xs], S0, S) :- S1 is S0 + 1, walk(Xs, S1, S).",
                "walk([X|Xs], S0, S) :- walk(Xs, S0, S1), d(X, A), S is max(S1, A).",
                "walk([X|_], _, 2) :- d(X, 2).\nwalk([X|Xs], S0, S) :- d(X, 0), walk(Xs, S0, S).",
            ]
        )

    def clause(self, level):
        rng = self.rng
        self.free = rng.sample("XYZ", 3)
        known = []
        goals = [self.goal(level, known) for _ in range(rng.randint(1, 3))]
        result = self.value(known)
        if rng.random() < 0.4:
            return f"p{level}(X, Y, Z, {result}) :- {', '.join(goals)}."
        return f"p{level}(X, Y, Z, V) :- {', '.join(goals)}, V is {result} + {self.value(known)}."

    def percept(self):
        """Mostly one that the clause has not used, which lets the graph form apply."""
        if self.free and self.rng.random() < 0.9:
            return self.free.pop()
        return self.rng.choice("XYZ")

    def value(self, known):
        return self.rng.choice(known * 3 + ["0", "1", "2"])

    def test(self, level, known):
        inner = list(known)
        return f"({self.producer(level, inner)}, {inner[-1]} >= {self.rng.randint(0, 2)})"

    def producer(self, level, known):
        rng, new = self.rng, f"N{next(self.count)}"
        kinds = ["d", "d", "d", "c", "walk", "maplist", "member"] + ["call"] * 4 * (level > 0)
        kind = rng.choice(kinds)
        known.append(new)
        if kind == "d":
            return f"d({self.percept()}, {new})"
        if kind == "c":
            return f"c({new})"
        if kind == "member":
            return f"member({new}, {[rng.randint(0, 2), rng.randint(0, 2)]})"
        if kind == "walk":
            return f"walk([{self.percept()}, {self.percept()}], 0, {new})"
        if kind == "maplist":
            return f"maplist(d, [{self.percept()}], L{new}), sum_list(L{new}, {new})"
        return (
            f"p{rng.randrange(level)}({self.percept()}, {self.percept()}, {self.percept()}, {new})"
        )

    def goal(self, level, known):
        rng, new = self.rng, f"N{next(self.count)}"
        if rng.random() >= self.wild:
            if known and rng.random() < 0.3:
                return f"{rng.choice(known)} {rng.choice(['<', '>=', '=:='])} {self.value(known)}"
            if rng.random() < 0.25:
                return f"d({self.percept()}, {rng.randint(0, 2)})"
            return self.producer(level, known)
        kind = rng.choice(["cut", "not", "if", "or", "findall", "once", "divide", "forall", "soft"])
        if kind == "cut":
            return f"{self.test(level, known)}, !"
        if kind == "not":
            return f"\\+ {self.test(level, known)}"
        if kind == "forall":
            return f"forall(member(P{new}, [X, Y]), \\+ d(P{new}, {rng.randint(0, 2)}))"
        if kind == "once":
            return f"once(({self.producer(level, known)}))"
        inner = list(known)
        if kind == "findall":
            text = (
                f"findall({{}}, ({self.producer(level, inner)}), L{new}), sum_list(L{new}, {new})"
            )
            text = text.format(inner[-1])
        elif kind == "divide":
            text = f"{self.producer(level, inner)}, {new} is 2 // {inner[-1]}"
        else:
            arrow = {"if": "->", "soft": "*->", "or": ","}[kind]
            otherwise = f"{self.producer(level, inner)}, {new} = {inner[-1]}"
            text = f"({self.test(level, known)} {arrow} {new} = {self.value(known)} ; {otherwise})"
        known.append(new)
        return text


class BruteForce:
    def __init__(self, text, logits):
        self.program = Program()
        self.program.load_text(":- dynamic d/2, c/1, forbidden/0.\n" + text, "oracle.pl")
        self.chances = logits.double().softmax(1).tolist()

    def worlds(self, arguments, value):
        """Each world's labels, its weight and the answers in it."""
        call = Term("p2", *(f"x{at}" for at in arguments), value)
        goal = Term(",", call, Term("\\+", "forbidden"))
        guarded = Term("catch", goal, Term("error", Term("evaluation_error", Var()), Var()), "fail")
        for *labels, coin in itertools.product(*[range(LABELS)] * 3, range(2)):
            self.program.remove([Term("d", Var(), Var()), Term("c", Var())])
            facts = [Term("d", f"x{at}", label) for at, label in enumerate(labels)]
            self.program.add([*facts, Term("c", coin)])
            weight = PRIOR[coin] * math.prod(self.chances[at][x] for at, x in enumerate(labels))
            yield (*labels, coin), weight, self.program.findall(value, guarded)


def case(seed, kb_of):
    text = Writer(seed).program()
    logits = torch.randn(3, LABELS, generator=torch.Generator().manual_seed(seed)) * 1.5
    constraint = ":- constraint(forbidden).\n" if "forbidden" in text else ""
    quiet = ":- style_check(-singleton).\n"
    kb = kb_of(quiet + DECLARATIONS + text + constraint, d=torch.nn.Identity())
    arguments = random.Random(seed).choice([(0, 1, 2)] * 4 + [(0, 0, 1), (0, 1, 0), (2, 2, 2)])
    percepts = dict(zip("XYZ", (logits[at] for at in arguments), strict=True))
    print(text, arguments)
    return kb, BruteForce(quiet + text, logits), logits, arguments, percepts


def check_explanations(explanations, worlds, logits):
    """They are sorted, and each world that holds agrees with exactly one of them."""
    chances = [each.probability for each in explanations]
    assert all(a >= b * (1 - 1e-9) for a, b in itertools.pairwise(chances))
    calls = [*(Term("d", row) for row in logits), "c"]
    covering = Counter()
    for labels, _, answers in worlds:
        world = dict(zip(calls, labels, strict=True))
        agreeing = [e for e in explanations if all(world[c] == x for c, x in e.labels.items())]
        assert len(agreeing) == bool(answers)
        assert all(value in answers for e in agreeing for value in e.answer.values())
        covering.update(map(id, agreeing))
    assert len(covering) == len(explanations)


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_inference_equals_brute_force(seed, kb_of):
    kb, oracle, logits, arguments, percepts = case(seed, kb_of)
    likeliest = (*logits.argmax(1).tolist(), 1)
    for value, text in [(Var("V"), "V"), (1, "1"), (2, "2")]:
        goal = f"p2(X, Y, Z, {text})"
        worlds = list(oracle.worlds(arguments, value))
        expected = sum(weight for _, weight, answers in worlds if answers)
        assert kb.probability(goal, **percepts) == pytest.approx(expected, abs=1e-6)
        explanations = list(kb.abduce(goal, **percepts))
        assert sum(each.probability for each in explanations) == pytest.approx(expected, abs=1e-6)
        check_explanations(explanations, worlds, logits)

        shares = defaultdict(float)
        for _, weight, answers in worlds:
            for answer in set(answers):
                shares[answer] += weight
        found = {a.get("V", value): p for a, p in kb.distribution(goal, **percepts)}
        assert found == pytest.approx(shares, abs=1e-6)

        [answers] = [answers for labels, _, answers in worlds if labels == likeliest]
        assert sorted(a.get("V", value) for a in kb.query(goal, **percepts)) == sorted(answers)
        if text == "V":
            [predicted] = kb.predict("p2", [tuple(percepts.values())])
            assert predicted in answers if answers else predicted is None


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_observations_that_share_their_work_equal_brute_force(seed, kb_of):
    kb, oracle, _, arguments, percepts = case(seed, kb_of)
    values = range(5)
    expected = [sum(w for _, w, found in oracle.worlds(arguments, v) if found) for v in values]
    found = kb.log_probability("p2", [(*percepts.values(), value) for value in values]).exp()
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(0, PROGRAMS, 3))
def test_an_exhaustive_search_equals_brute_force(seed, kb_of, monkeypatch):
    kb, oracle, logits, arguments, percepts = case(seed, kb_of)
    monkeypatch.setattr(kb.reasoner.compiler, "explain", lambda *_: None)
    worlds = list(oracle.worlds(arguments, Var("V")))
    probability = kb.probability("p2(X, Y, Z, V)", **percepts)
    assert not probability.approximate
    assert probability == pytest.approx(sum(w for _, w, found in worlds if found), abs=1e-6)
    check_explanations(list(kb.abduce("p2(X, Y, Z, V)", **percepts)), worlds, logits)
