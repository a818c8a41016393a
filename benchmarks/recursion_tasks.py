"""Textbook programs to learn: for each, a background, modes, and a Python function as the truth."""

import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nesy import NesyError, Term, Var
from nesy.induction import Theory

LISTS = """
head([H|_], H).  tail([_|T], T).  empty([]).  cons(H, T, [H|T]).
"""
NUMBERS = """
zero(0).  one(1).
increment(A, B) :- B is A + 1.
decrement(A, B) :- B is A - 1.
add(A, B, C) :- C is A + B.
times(A, B, C) :- C is A * B.
even(A) :- A mod 2 =:= 0.
"""
TABLES = "zero(0).  one(1).\n" + "".join(
    [f"next({n}, {n + 1}).\n" for n in range(60)]
    + [f"add({a}, {b}, {a + b}).\n" for a in range(61) for b in range(61 - a)]
)
TREES = """
left(t(L, _, _), L).  right(t(_, _, R), R).  label(t(_, X, _), X).  leaf(nil).
larger(A, B, C) :- C is max(A, B).
"""
LIST_MODES = ["head(+list, -int)", "tail(+list, -list)", "empty(-list)", "cons(+int, +list, -list)"]
NUMBER_MODES = ["zero(-int)", "one(-int)", "increment(+int, -int)", "decrement(+int, -int)"]
NUMBER_MODES += ["add(+int, +int, -int)", "times(+int, +int, -int)", "even(+int)"]
TREE_MODES = ["left(+tree, -tree)", "right(+tree, -tree)", "label(+tree, -int)", "leaf(+tree)"]
TREE_MODES += ["larger(+int, +int, -int)"]

Draw = Callable[[random.Random, int], Any]
"""Makes an argument of about some size."""


@dataclass(frozen=True)
class Textbook:
    head: str
    inputs: list[Draw]
    truth: Callable[..., Any]
    """Of the inputs: the last argument, None if it has none, or whether the predicate holds."""
    background: str = LISTS + NUMBERS
    body: list[str] = field(default_factory=lambda: LIST_MODES + NUMBER_MODES)
    options: dict[str, bool] = field(default_factory=lambda: {"recursion": True})
    """Those of `learn`, where the modes are given."""
    moded: bool = True
    positives: int = 20
    negatives: int = 20
    noise: int = 0
    """How many examples of each class have the wrong label."""
    stray: tuple[Any, ...] = ()
    """Further positives, on which the background throws."""

    @property
    def target(self) -> str:
        return f"{self.head.partition('(')[0]}/{self.head.count(',') + 1}"

    @property
    def modes(self) -> list[str]:
        return [f"modeh(1, {self.head})", *(f"modeb(*, {mode})" for mode in self.body)]

    def examples(self, rng: random.Random, count: int, size: int) -> tuple[list[Any], list[Any]]:
        """Up to `count` positives and as many negatives. A wrong output is that of other inputs."""
        rows = [
            [draw(rng, rng.randint(1, size)) for draw in self.inputs] for _ in range(40 * count)
        ]
        rows = list({repr(row): row for row in rows}.values())
        values = [self.truth(*row) for row in rows]
        pairs = list(zip(rows, values, values[1:] + values[:1], strict=True))
        if "-" not in self.head:
            pos, neg = ([(*row,) for row, true, _ in pairs if true == side] for side in (1, 0))
        else:
            pos = [(*row, value) for row, value, _ in pairs if value is not None]
            neg = [(*row, other) for row, value, other in pairs if other not in (value, None)]
        return pos[:count], neg[:count]

    def training(self, rng: random.Random) -> tuple[list[Any], list[Any]]:
        (pos, neg), n = self.examples(rng, max(self.positives, self.negatives), 8), self.noise
        return [*pos[n : self.positives], *neg[:n], *self.stray], neg[n : self.negatives] + pos[:n]

    def accuracy(self, theory: Theory, rng: random.Random) -> float:
        """On larger inputs than it was taught. A function must give its output, and no other."""
        pos, neg = self.examples(rng, 50, 14)
        if "-" not in self.head:
            return theory.score(pos, neg).accuracy
        name, output, right = self.head.partition("(")[0], Var("Output"), 0
        for *inputs, value in pos:
            with suppress(NesyError):
                found = theory.program.findall(output, Term(name, *inputs, output), time_limit=5)
                right += bool(found) and all(each == value for each in found)
        return right / len(pos)


def digits(rng, size):
    return [rng.randint(0, 9) for _ in range(size)]


def few_digits(rng, size):
    return [rng.randint(0, 3) for _ in range(size)]


def often_sorted(rng, size):
    return rng.choice([sorted, list])(digits(rng, size))


def often_even(rng, size):
    return [2 * digit + (rng.random() < 1 / size) for digit in digits(rng, size)]


def often_mirrored(rng, size):
    half = few_digits(rng, size // 2)
    return half + few_digits(rng, size % 2) + rng.choice([half[::-1], few_digits(rng, len(half))])


def letters(rng, size):
    return rng.choices("abcde", k=size)


def digit(rng, size):
    return rng.randint(0, 9)


def natural(rng, size):
    return rng.randint(0, size + 2)


def large(rng, size):
    return rng.randint(1, 6 * size)


def tree(rng, size):
    if not size:
        return "nil"
    left = rng.randrange(size)
    return Term("t", tree(rng, left), digit(rng, 1), tree(rng, size - 1 - left))


def depth(node):
    return 0 if node == "nil" else 1 + max(map(depth, node.args[::2]))


def labels(node):
    return [] if node == "nil" else [*labels(node.args[0]), node.args[1], *labels(node.args[2])]


def mirror(node):
    return (
        node
        if node == "nil"
        else Term("t", mirror(node.args[2]), node.args[1], mirror(node.args[0]))
    )


def fibonacci(n):
    return round(((1 + 5**0.5) / 2) ** n / 5**0.5)


_NUMBERS = NUMBERS, NUMBER_MODES
_TREES = TREES + NUMBERS, TREE_MODES + NUMBER_MODES
_TABLES = LISTS + TABLES, [*LIST_MODES, *NUMBER_MODES[:2], "next(+int, -int)", NUMBER_MODES[4]]
_ENDS = (
    LISTS + "snoc(L, X, M) :- append(L, [X], M).  unsnoc(M, L, X) :- append(L, [X], M).",
    [*LIST_MODES, "snoc(+list, +int, -list)", "unsnoc(+list, -list, -int)"],
)
_CASES = (
    LISTS + "".join(f"upper({c}, '{c.upper()}').  " for c in "abcde") + "vowel(a).  vowel(e).",
    [*LIST_MODES, "upper(+int, -int)", "vowel(+int)"],
)
_ARITHMETIC = (
    "times(A, B, C) :- C is A * B.",
    ["succ(+int, -int)", "plus(+int, +int, -int)", "times(+int, +int, -int)"],
)
_MOD = (
    "remainder(A, B, C) :- C is A mod B.\n" + NUMBERS,
    ["remainder(+int, +int, -int)", *NUMBER_MODES],
)

_INVENTING = {"recursion": True, "invention": True}

FIRST = {
    "member": Textbook("has(+int, +list)", [digit, digits], lambda x, xs: x in xs),
    "last": Textbook("final(+list, -int)", [digits], lambda xs: xs[-1]),
    "length": Textbook("len(+list, -int)", [digits], len),
    "append": Textbook("join(+list, +list, -list)", [digits, digits], lambda a, b: a + b),
    "reverse": Textbook("rev(+list, -list)", [digits], lambda xs: xs[::-1], *_ENDS),
    "reverse, with an accumulator": Textbook(
        "rev(+list, -list)", [digits], lambda xs: xs[::-1], options=_INVENTING
    ),
    "maximum": Textbook("top(+list, -int)", [digits], max),
    "sum": Textbook("total(+list, -int)", [digits], sum),
    "sum, by tables": Textbook("total(+list, -int)", [few_digits], sum, *_TABLES),
    "count": Textbook("often(+int, +list, -int)", [digit, digits], lambda x, xs: xs.count(x)),
    "delete": Textbook(
        "without(+int, +list, -list)", [digit, digits], lambda x, xs: [y for y in xs if y != x]
    ),
    "squares": Textbook("squares(+list, -list)", [digits], lambda xs: [x * x for x in xs]),
    "sorted": Textbook("ordered(+list)", [often_sorted], lambda xs: xs == sorted(xs)),
    "all even": Textbook("evens(+list)", [often_even], lambda xs: all(x % 2 == 0 for x in xs)),
    "even length": Textbook("pairs(+list)", [digits], lambda xs: len(xs) % 2 == 0),
    "palindrome": Textbook("mirrored(+list)", [often_mirrored], lambda xs: xs == xs[::-1], *_ENDS),
    "even, by a table": Textbook(
        "twice(+int)",
        [lambda rng, _: rng.randint(0, 60)],
        lambda n: n % 2 == 0,
        TABLES,
        ["zero(+int)", "next(-int, +int)"],
    ),
    "factorial": Textbook("factorial(+int, -int)", [natural], math.factorial, *_NUMBERS),
    "Fibonacci": Textbook("fibonacci(+int, -int)", [natural], fibonacci, *_NUMBERS),
    "power": Textbook("power(+int, +int, -int)", [digit, natural], pow, *_NUMBERS),
    "gcd": Textbook("gcd(+int, +int, -int)", [large, large], math.gcd, *_MOD),
    "tree depth": Textbook("depth(+tree, -int)", [tree], depth, *_TREES),
    "tree sum": Textbook("weight(+tree, -int)", [tree], lambda t: sum(labels(t)), *_TREES),
    "tree member": Textbook(
        "holds(+int, +tree)", [digit, tree], lambda x, t: x in labels(t), *_TREES
    ),
    "upper case": Textbook(
        "shout(+list, -list)", [letters], lambda s: [c.upper() for c in s], *_CASES
    ),
    "no vowels": Textbook(
        "terse(+list, -list)", [letters], lambda s: [c for c in s if c not in "ae"], *_CASES
    ),
    "stutter": Textbook(
        "stutter(+list, -list)", [letters], lambda s: [c for c in s for _ in "12"], *_CASES
    ),
    "2X + 1": Textbook("line(+int, -int)", [large], lambda x: 2 * x + 1, *_ARITHMETIC, {}),
    "XY + X + 2": Textbook(
        "plane(+int, +int, -int)", [large, large], lambda x, y: x * y + x + 2, *_ARITHMETIC, {}
    ),
}
