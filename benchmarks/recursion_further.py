"""Tasks as users of Popper and Aleph pose them. The search was never tuned on the third set."""

import math
import random
from itertools import groupby

import networkx as nx
from recursion_tasks import (
    LIST_MODES,
    LISTS,
    NUMBER_MODES,
    NUMBERS,
    Textbook,
    digit,
    digits,
    few_digits,
    labels,
    mirror,
    natural,
    tree,
)

from nesy import Term

GRAPH = nx.gnm_random_graph(30, 45, seed=1, directed=True)
CLOSED = set(range(0, 30, 4))
PARENT = {
    child: random.Random(child).randrange(child // 3, child // 2 + 1) for child in range(2, 40)
}
PARENT[1] = 0

EDGES = "".join(f"edge(n{a}, n{b}).\n" for a, b in GRAPH.edges)
EDGES += "".join(f"open(n{a}).\n" for a in GRAPH if a not in CLOSED)
FAMILY = "".join(f"parent(n{a}, n{b}).\n" for b, a in PARENT.items())
WORDS = """
first(Word, C) :- sub_atom(Word, 0, 1, _, C).
rest(Word, Rest) :- sub_atom(Word, 1, _, 0, Rest).
blank('').  vowel(a).  vowel(e).  zero(0).
increment(A, B) :- B is A + 1.
"""
WORD_MODES = ["first(+word, -char)", "rest(+word, -word)", "blank(+word)", "vowel(+char)"]
WORD_MODES += ["zero(-int)", "increment(+int, -int)"]
DECIMAL = "units(A, B) :- B is A mod 10.  tens(A, B) :- B is A // 10.\n" + NUMBERS
DECIMAL_MODES = ["units(+int, -int)", "tens(+int, -int)", NUMBER_MODES[0], NUMBER_MODES[4]]
BOTH = {"recursion": True, "invention": True}


def place(rng, size):
    return rng.randint(1, size)


def word(rng, size):
    return "".join(rng.choices("abcde", k=size))


def bits(rng, size):
    return rng.choices("ab", k=size)


def ordered(rng, size):
    return sorted(digits(rng, size))


def numeral(rng, size):
    return Term("s", numeral(rng, size - 1)) if size > rng.random() * 2 else 0


def height(term):
    return 1 + height(term.args[0]) if term else 0


def node(rng, size):
    return f"n{rng.randrange(30)}"


def generation(name):
    return 1 + generation(f"n{PARENT[int(name[1:])]}") if name != "n0" else 0


def passable(start, end):
    """Whether a path leads there whose inner nodes are all open."""
    start, end = int(start[1:]), int(end[1:])
    ways = nx.DiGraph(
        (a if a != start else -1, b) for a, b in GRAPH.edges if a not in CLOSED - {start}
    )
    return -1 in ways and end in nx.descendants(ways, -1)


SECOND = {
    "nth1/3": Textbook(
        "nth1(+int, +list, -int)", [place, digits], lambda n, xs: (xs[n - 1 :] or [None])[0]
    ),
    "take": Textbook(
        "take(+int, +list, -list)", [place, digits], lambda n, xs: xs[:n] if n <= len(xs) else None
    ),
    "minimum, no modes, 8 positives": Textbook(
        "least(+list, -int)", [digits], min, "", moded=False, positives=8, negatives=0
    ),
    "prefix, no modes": Textbook(
        "starts(+list, +list)", [bits, bits], lambda a, b: b[: len(a)] == a, "", moded=False
    ),
    "drop repeats": Textbook(
        "compress(+list, -list)", [few_digits], lambda xs: [x for x, _ in groupby(xs)]
    ),
    "insert in order": Textbook(
        "insert(+int, +list, -list)", [digit, ordered], lambda x, xs: sorted([x, *xs])
    ),
    "product, a stray example": Textbook(
        "product(+list, -int)", [digits], math.prod, stray=(([2, "unknown", 3], 6),)
    ),
    "tree size, no modes": Textbook(
        "size(+tree, -int)", [tree], lambda t: len(labels(t)), NUMBERS, moded=False
    ),
    "mirror, no modes, 6 positives": Textbook(
        "mirror(+tree, -tree)", [tree], mirror, "", moded=False, positives=6, negatives=0
    ),
    "vowels of an atom": Textbook(
        "vowels(+word, -int)", [word], lambda w: sum(map(w.count, "ae")), WORDS, WORD_MODES
    ),
    "an even number of a's": Textbook(
        "paired(+list)",
        [bits],
        lambda xs: xs.count("a") % 2 == 0,
        LISTS + "a(a).  b(b).",
        [*LIST_MODES[:3], "a(+int)", "b(+int)"],
        BOTH,
    ),
    "odd numerals, no modes": Textbook(
        "odd(+nat)", [numeral], lambda n: height(n) % 2, "", moded=False
    ),
    "path through open nodes": Textbook(
        "route(+node, +node)", [node, node], passable, EDGES, ["edge(+node, -node)", "open(+node)"]
    ),
    "same generation, no modes": Textbook(
        "peer(+node, +node)",
        [node, node],
        lambda a, b: generation(a) == generation(b),
        FAMILY,
        moded=False,
    ),
    "digit sum": Textbook(
        "digits(+int, -int)",
        [lambda rng, size: rng.randrange(10**size)],
        lambda n: sum(map(int, str(n))),
        DECIMAL,
        DECIMAL_MODES,
    ),
    "triangular numbers, noisy": Textbook(
        "triangle(+int, -int)",
        [lambda rng, size: natural(rng, 3 * size)],
        lambda n: n * (n + 1) // 2,
        NUMBERS,
        NUMBER_MODES[:5],
        noise=2,
    ),
}

THIRD = {
    "position of an element": Textbook(
        "position(+int, +list, -int)",
        [digit, lambda rng, size: rng.sample(range(15), size)],
        lambda x, xs: xs.index(x) if x in xs else None,
    ),
    "add two lists": Textbook(
        "added(+list, +list, -list)",
        [digits, digits],
        lambda a, b: [x + y for x, y in zip(a, b, strict=True)] if len(a) == len(b) else None,
    ),
    "every other, no modes, 8 positives": Textbook(
        "odds(+list, -list)",
        [digits],
        lambda xs: xs[::2],
        "",
        moded=False,
        positives=8,
        negatives=0,
    ),
    "subset, noisy": Textbook(
        "within(+list, +list)",
        [few_digits, few_digits],
        lambda a, b: {*a} <= {*b},
        LISTS,
        [*LIST_MODES[:3], "memberchk(+int, +list)"],
        noise=1,
    ),
    "leftmost label, no modes": Textbook(
        "leftmost(+tree, -int)", [tree], lambda t: labels(t)[0], "", moded=False
    ),
    "an atom ends in a vowel": Textbook(
        "soft(+word)", [word], lambda w: w[-1] in "ae", WORDS, WORD_MODES
    ),
    "generation, no modes": Textbook(
        "generation(+node, -int)",
        [node],
        generation,
        FAMILY + "founder(n0).  zero(0).  increment(A, B) :- B is A + 1.",
        moded=False,
        positives=12,
    ),
    "product by addition": Textbook(
        "multiply(+int, +int, -int)",
        [natural, natural],
        lambda a, b: a * b,
        NUMBERS,
        [NUMBER_MODES[0], *NUMBER_MODES[3:5]],
    ),
}
