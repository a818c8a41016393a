import math
import random

import numpy as np

from nesy.thresholds import between, by_count, by_root, gaps, gaps_around


def test_a_cut_is_round_and_lies_inside_its_gap():
    rng = random.Random(0)
    pairs = [
        sorted(rng.uniform(-1, 1) * 10 ** rng.randint(-99, 99) for _ in "ab") for _ in range(500)
    ]
    for low, high in [*pairs, (-1, 0), (0, 2), (-math.inf, 0), (1, math.inf), (0, 1.7e308)]:
        assert low < between(low, high, math.nan) < high
    assert [between(*gap, None) for gap in [(3, 4), (17, 42), (0.31, 0.48)]] == [3.5, 30, 0.4]
    assert between(0.1, math.nextafter(0.1, 1), "no room") == "no room"


def test_gaps_by_count_are_at_the_quantiles():
    rng = np.random.default_rng(0)
    for _ in range(50):
        values = np.sort(rng.geometric(0.05, 300)).astype(float)
        quantiles = {max(values[300 * k // 7], np.unique(values)[1]) for k in range(1, 7)}
        expected = [(values[values < q].max(), q) for q in sorted(quantiles)]
        assert gaps(np.append(values, np.nan), 6, by_count) == expected


def test_few_values_get_every_gap_and_a_common_value_leaves_cuts_for_the_rest():
    assert gaps(np.array([5.0, 1, 2, 2]), 2, by_count) == [(1, 2), (2, 5)]
    assert gaps_around(np.array([5.0, 1, 2, 2]), 2, 3) == []
    mostly_zero = np.append(np.zeros(900), np.arange(100))
    assert (len(gaps(mostly_zero, 4, by_count)), len(gaps(mostly_zero, 4, by_root))) == (1, 4)
