"""What a checkpoint knows of a Python function."""

import pytest

from nesy.training.outlines import outline

SCRIPT = """
import functools, types
import numpy as np

BASE, PRICES, TABLE, UNUSED = 10, {"a": [1, 2]}, np.array([3, 4]), 5
CACHE, LOG, count, settings = {}, [], 0, types.SimpleNamespace(scale=6, other=7)

@functools.cache
def helper(n, *, offset=8):
    return n * settings.scale + offset

class Rules:
    SIGNS = {"+", "-"}

    def __init__(self):
        self.most, self.calls, self.seen = 9, 0, set()

    @property
    def limit(self):
        return self.most

    def valid(self, digits):
        self.seen.add(len(digits))
        return len(digits) < self.limit and not self.SIGNS & {*digits}

    def forward(self, digits, memo={}):
        global count
        count += 1
        self.calls += 1
        LOG.append(digits)
        memo[count] = CACHE[tuple(digits)] = sum(BASE * d for d in digits) + helper(PRICES["a"][0])
        return memo[count] + np.sum(TABLE) if self.valid(digits) else None

function = Rules().forward
"""


def defined(script):
    exec(script, names := {"__name__": "script"})
    return names["function"]


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("= 10,", "= 11,", True),
        ("[1, 2]", "[0, 2]", True),
        ("[3, 4]", "[3, 5]", True),
        ("scale=6", "scale=0", True),
        ("offset=8", "offset=0", True),
        ("= 9, 0", "= 8, 0", True),
        ('"-"', '"*"', True),
        ("< self.limit", "<= self.limit", True),
        ("4]), 5", "4]), 0", False),
        ("other=7", "other=0", False),
        ("import numpy", "\n\nimport numpy", False),
    ],
)
def test_what_a_function_reads_counts(old, new, matters):
    assert old in SCRIPT
    before, after = (repr(outline(defined(each))) for each in (SCRIPT, SCRIPT.replace(old, new)))
    assert (before != after) is matters


def test_what_it_changes_as_it_runs_does_not():
    function = defined(SCRIPT)
    before = repr(outline(function))
    assert function([1, 2]) == 51
    assert repr(outline(function)) == before and " at 0x" not in before


@pytest.mark.parametrize(
    "function",
    ["{1: N}.get", "[0, N].__getitem__", "re.compile('N').match", "lambda x: WORD.match(x)"],
)
def test_the_object_of_a_built_in_method_counts(function):
    script = f"import re\nWORD = re.compile('N')\nfunction = {function}"
    one, again, two = (outline(defined(script.replace("N", n))) for n in "112")
    assert one == again != two


def test_an_enclosed_variable_may_have_no_value_yet():
    def function(x):
        return later(x) if x else 0

    before = outline(function)
    later = abs
    assert outline(function) != before
