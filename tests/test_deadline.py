import math

import numpy as np
import pytest

from nesy.deadline import Deadline
from nesy.errors import NesyError, TimeLimitError


def test_a_deadline_counts_down_and_then_names_the_whole_limit(monkeypatch):
    monkeypatch.setattr("time.monotonic", iter([10, 11.5, 12]).__next__)
    deadline = Deadline(np.int64(2))
    assert deadline.left() == 0.5
    with pytest.raises(TimeLimitError, match="limit of 2 s"):
        deadline.left()


def test_none_and_infinity_set_no_limit():
    assert Deadline().left() is None and Deadline(math.inf).left() is None


@pytest.mark.parametrize("limit", [0, -1, math.nan, "3", [1]])
def test_a_limit_is_a_positive_number(limit):
    with pytest.raises(NesyError, match="positive number of seconds"):
        Deadline(limit)
