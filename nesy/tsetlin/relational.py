"""`feedback` for one Boolean output over packed rows, on NumPy's arrays.

Rule learning trains hundreds of small machines for a few dozen steps each. Importing torch takes
longer than that whole search does on most tasks, so on the CPU it keeps its states here. Rows are
matched by a bitwise reduction, which torch lacks.
"""

import numpy as np

from nesy.tsetlin.feedback import expected, moves, paces, pushes

Array = np.ndarray


class RelationalMachine:
    """The options are those of `Machine`, and `words` and `widths` those of `Rows`.

    Weights are learned if they are `signed`, and `start` is half the `depth`.
    """

    def __init__(
        self,
        words: Array,
        widths: Array,
        targets: Array,
        *,
        threshold: float,
        specificity: Array,
        signed: bool,
        depth: int,
        stride: float = 16.0,
        seed: int,
    ) -> None:
        self.targets, self.threshold, self.signed = targets, threshold, signed
        self.depth, self.stride, self.rng = depth, stride, np.random.default_rng(seed)
        self.specificity = specificity.astype(np.float32)
        self._words, self._widths, self._starts = words, widths, widths.cumsum() - widths
        # [clauses, literals + 1]. The last literal marks the rows that exist, and stays included.
        self.states = -depth / 2 * self.rng.random((len(specificity), words.shape[1]), np.float32)
        self.states[:, -1] = 1
        self.weights = 1 - 2 * signed * (np.arange(len(specificity)) % 2)

    @property
    def include(self) -> Array:
        """bool [clauses, literals]."""
        return self.states[:, :-1] > 0

    def step(self, batch: Array) -> None:
        """Give the feedback of the examples with these numbers."""
        widths = self._widths[batch]
        starts = widths.cumsum() - widths
        places = np.repeat(self._starts[batch] - starts, widths) + np.arange(widths.sum())
        words = self._words[places]  # [words, literals + 1]
        n_clauses, n_literals = self.states.shape
        included = np.flatnonzero(self.states > 0)
        firsts = np.searchsorted(included, np.arange(n_clauses) * n_literals)
        single = len(batch) <= 64 and (words[:, -1] == 1).all()  # each example is its one row
        if single:  # so the whole batch fits in a word
            places = np.arange(len(batch))
            columns = np.bitwise_or.reduce(words << places[:, None])
            matches = np.bitwise_and.reduceat(columns[included % n_literals], firsts)
            fired = matches[:, None] >> places & 1 == 1
        else:
            columns = np.ascontiguousarray(words.T)
            matches = np.bitwise_and.reduceat(columns.take(included % n_literals, 0), firsts)
            fired = np.logical_or.reduceat(matches != 0, starts, axis=1)  # [clauses, examples]

        weights, grows = self.weights[:, None], np.ones(n_clauses, bool)
        push = pushes(self.weights @ fired, self.targets[batch], self.threshold)
        met, forgetting = expected(fired, push[:, None], weights, grows, self.specificity)
        pace = paces(met + forgetting, self.stride)
        drawn = fired & (self.rng.random(fired.shape) < np.abs(push) * pace[:, None])
        slope, constant = moves(weights, push > 0, self.specificity[:, None], True, boost=True)
        slope, constant = slope * drawn, constant * drawn
        slope, rows = (slope, words) if single else self._witnesses(words, matches, starts, slope)
        shift = constant.sum(1) - forgetting * pace
        rows = np.vstack([rows, np.ones(n_literals, rows.dtype)]).astype(np.float32)
        self.states += np.column_stack([slope, shift]).astype(np.float32) @ rows
        np.clip(self.states, -self.depth, self.depth, out=self.states)
        self.states[:, -1] = 1
        if self.signed:
            self.weights += drawn @ np.where(push > 0, 1, -1)

    def _witnesses(
        self, words: Array, matches: Array, starts: Array, slope: Array
    ) -> tuple[Array, Array]:
        """Draw a witness for each slope: the slopes [clauses, rows], and the rows' literals."""
        clause, example = slope.nonzero()
        rows = np.flatnonzero(np.unpackbits(matches.view(np.uint8), bitorder="little").view(bool))
        bounds = 64 * (clause * len(words) + np.append(starts, len(words))[[example, example + 1]])
        first, end = np.searchsorted(rows, bounds)
        chosen = rows[end - 1 - (self.rng.random(len(clause)) * (end - first)).astype(int)]
        row, witness = np.unique(chosen % (64 * len(words)), return_inverse=True)
        octets = words.view(np.uint8).reshape(*words.shape, 8)[row // 64, :, row % 64 // 8]
        literals = octets >> (row % 8).astype(np.uint8)[:, None] & 1
        slopes = np.zeros((len(slope), len(row)), np.float32)
        np.add.at(slopes, (clause, witness), slope[clause, example])
        return slopes, literals
