"""Random ProbLog programs against the least model of each of their worlds."""

import itertools
import math
import random
from collections import Counter
from typing import NamedTuple

import pytest

import nesy

DOMAIN = (1, 2)
STRATA = [{"a": 0, "b": 1}, {"c": 1, "d": 2, "e": 0}, {"f": 1, "g": 0}]
MOST_WORLDS = 600


class Literal(NamedTuple):
    positive: bool
    name: str
    arguments: tuple

    def __str__(self):
        arguments = f"({','.join(map(str, self.arguments))})" if self.arguments else ""
        return "\\+" * (not self.positive) + self.name + arguments

    def under(self, binding):
        return self._replace(arguments=tuple(binding.get(x, x) for x in self.arguments))


class Clause(NamedTuple):
    stratum: int
    weights: list
    heads: list
    body: list

    @property
    def variables(self):
        return sorted({x for each in self.heads + self.body for x in each.arguments} - {*DOMAIN})

    def text(self, rng):
        pairs = itertools.zip_longest(self.weights, self.heads)
        heads = "; ".join(f"{w}::{head}" if w else str(head) for w, head in pairs)
        body = [f"item({x})" for x in self.variables] + list(map(str, self.body))
        if all(each.positive for each in self.body):
            rng.shuffle(body)
        return heads + (rng.choice([" :- ", "<-"]) + ", ".join(body) if body else "") + "."

    def groundings(self):
        for values in itertools.product(DOMAIN, repeat=len(self.variables)):
            binding = dict(zip(self.variables, values, strict=True))
            heads, body = ([x.under(binding) for x in part] for part in (self.heads, self.body))
            yield self._replace(heads=heads, body=body)

    def outcomes(self):
        weights = self.weights or [1.0]
        rest = [(1 - sum(weights), None)] if self.weights else []
        return [*zip(weights, self.heads, strict=True), *rest]


def random_clause(rng):
    def literal(stratum, positive):
        name, arity = rng.choice(list(STRATA[stratum].items()))
        return Literal(positive, name, tuple(rng.choices([*DOMAIN, "X", "Y"], k=arity)))

    stratum = rng.randrange(len(STRATA))
    weights = rng.choice([[], [], [], [0.3], [0.8], [0.9], [0.2, 0.7], [0.6, 0.1]])
    heads = [literal(stratum, rng.random() > 0.15) for _ in weights or [1]]
    highest = stratum - (not all(head.positive for head in heads))
    below = [rng.randint(0, highest) for _ in range(rng.randrange(3) * (highest >= 0))]
    body = [literal(each, each == stratum or rng.random() > 0.4) for each in below]
    return Clause(stratum, weights, heads, body)


def random_program(rng):
    clauses, worlds = [], 1
    for _ in range(18):
        clause = random_clause(rng)
        more = math.prod(len(each.outcomes()) for each in clause.groundings())
        if worlds * more <= MOST_WORLDS:
            clauses.append(clause)
            worlds *= more
    lines = [":- unknown(fail).", *(f"item({x})." for x in DOMAIN)]
    return clauses, "\n".join(lines + [clause.text(rng) for clause in clauses])


def least_model(ground, chosen):
    true, prevented = set(), set()
    for stratum, negated in itertools.product(range(len(STRATA)), (True, False)):
        rules = [
            (head[1:], clause.body)
            for clause, head in zip(ground, chosen, strict=True)
            if head and clause.stratum == stratum and head.positive != negated
        ]
        found, size = (prevented if negated else true), -1
        while size < len(found):
            size = len(found)
            found |= {
                head
                for head, body in rules
                if head not in prevented and all((x[1:] in true) == x.positive for x in body)
            }
    return true


def answers(ask):
    for name, arity in (pair for stratum in STRATA for pair in stratum.items()):
        for answer, value in ask(str(Literal(True, name, ("X", "Y")[:arity]))):
            yield (name, tuple(answer.values())), value


@pytest.mark.parametrize("seed", range(60))
def test_a_random_program_has_the_probabilities_of_its_worlds(seed, tmp_path):
    clauses, text = random_program(random.Random(seed))
    ground = [each for clause in clauses for each in clause.groundings()]
    expected = Counter()
    for world in itertools.product(*(each.outcomes() for each in ground)):
        weights, chosen = zip(*world, strict=True)
        expected.update(dict.fromkeys(least_model(ground, chosen), math.prod(weights)))
    likeliest = [max(each.outcomes(), key=lambda pair: pair[0])[1] for each in ground]

    (tmp_path / "random.pl").write_text(text)
    kb = nesy.load_kb(tmp_path / "random.pl", problog=True)
    assert dict(answers(kb.distribution)) == pytest.approx(expected), text
    queried = dict(answers(lambda goal: ((answer, True) for answer in kb.query(goal))))
    assert set(queried) == least_model(ground, likeliest), text
