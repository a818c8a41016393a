"""Examples for abductive learning, dealt from labelled percepts of any kind.

The deal depends on `labels` and `seed` alone. Passing the labels as the percepts therefore gives
the true labelling of the same examples, for scoring.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from nesy.errors import NesyError

EQUATION_SYMBOLS = "0123456789+="
"""The symbols of a decimal equation, in label order."""


def pair_sums(percepts: Any, labels: Any, *, seed: int = 0) -> list[tuple[Any, Any, int]]:
    """Examples `(percept, percept, sum of their labels)` that use each percept once."""
    return [(x, y, total) for [x], [y], total in number_sums(percepts, labels, 1, seed=seed)]


def number_sums(
    percepts: Any, labels: Any, length: int, *, seed: int = 0
) -> list[tuple[list, list, int]]:
    """Examples `(digits, digits, sum)` that use each percept once.

    Each number is a list of `length` percepts, most significant first.
    """
    percepts, labels = _aligned(percepts, labels)
    if not 1 <= length <= len(labels) // 2:
        raise NesyError(f"{len(labels)} percepts cannot make two numbers of {length} digits.")
    order = random.Random(seed).sample(range(len(labels)), len(labels))
    numbers = [order[at : at + length] for at in range(0, len(order) - length + 1, length)]
    shown = [[percepts[index] for index in number] for number in numbers]
    values = [_decimal(labels[index] for index in number) for number in numbers]
    return [
        (shown[at], shown[at + 1], values[at] + values[at + 1])
        for at in range(0, len(numbers) - 1, 2)
    ]


def spell(
    texts: Iterable[tuple[str, Any]], alphabet: str, percepts: Any, labels: Any, *, seed: int = 0
) -> list[tuple[list, Any]]:
    """Turn each `(text, observation)` into `(one percept a symbol, observation)`.

    Label k shows `alphabet[k]`. A percept is used again only when its class has run out.
    """
    rng = random.Random(seed)
    classes = defaultdict(list)
    for percept, label in zip(*_aligned(percepts, labels), strict=True):
        classes[label].append(percept)
    decks = {alphabet[k]: _deal(classes[k], rng) for k in range(len(alphabet)) if k in classes}
    try:
        return [([next(decks[symbol]) for symbol in text], seen) for text, seen in texts]
    except KeyError as error:
        raise NesyError(f"No percept shows the symbol {error} of {alphabet!r}.") from None


def equations(count: int, *, below: int = 10, seed: int = 0) -> list[tuple[str, bool]]:
    """Random sums such as `("2+9=11", True)` and `("1+9=12", False)`, true and false in turn.

    The two terms are less than `below`. A false one ends in the result of another random sum,
    so neither its length nor its digits give it away.
    """
    if below < 2:
        raise NesyError(f"No equation with terms below {below} is false. Use 2 or more.")
    rng = random.Random(seed)
    return [_equation(lambda: rng.randrange(below), holds=at % 2 == 0) for at in range(count)]


def _equation(term: Callable[[], int], holds: bool) -> tuple[str, bool]:
    a, b = term(), term()
    result = a + b
    while not holds and result == a + b:
        result = term() + term()
    return f"{a}+{b}={result}", holds


def _aligned(percepts: Any, labels: Any) -> tuple[list, list[int]]:
    if len(percepts) != len(labels):
        raise NesyError(f"There are {len(percepts)} percepts but {len(labels)} labels.")
    return list(percepts), labels.tolist() if hasattr(labels, "tolist") else list(labels)


def _decimal(digits: Iterable[int]) -> int:
    value = 0
    for digit in digits:
        value = 10 * value + digit
    return value


def _deal(cards: list, rng: random.Random) -> Iterator:
    while True:
        yield from rng.sample(cards, len(cards))
