"""The forms in which examples reach the machine: one row, rows of bindings, or image patches.

Each can `take` the examples at an index, and give all in `chunks` of bounded size. On those:

match      where clauses fire, bool [clauses, examples], and their matching rows, packed
witnesses  a matching row for each firing pair: float [rows, literals], and an index into it.
           A table leaves out its negations
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import pad

from nesy.tsetlin.bits import WORD, Clauses, as_float, pack, pack_columns, pick_bits, spans, unpack

# What is evaluated at once outside training
_CHUNK_WORDS = 512
_CHUNK_ROWS = 2048


class Table:
    """One row an example, from bool [examples, features].

    The literals are the features, followed by their `negations` unless that is turned off.
    """

    def __init__(self, features: Tensor, negations: bool = True) -> None:
        self.features = features
        self.negations = negations
        self.n_literals = features.shape[1] * (2 if negations else 1)

    def __len__(self) -> int:
        return len(self.features)

    def take(self, index: Tensor) -> "Table":
        return Table(self.features.index_select(0, index), self.negations)

    def chunks(self) -> Iterator["Table"]:
        for at in range(0, len(self), _CHUNK_ROWS):
            yield Table(self.features[at : at + _CHUNK_ROWS], self.negations)

    def match(self, clauses: Clauses) -> tuple[Tensor, Tensor]:
        plain = pack_columns(self.features)  # here a word holds 64 examples
        negated = ~plain[: self.n_literals - len(plain)]
        matches = clauses.match(torch.cat([plain, negated, torch.full_like(plain[:1], -1)]))
        return unpack(matches)[:, : len(self)], matches

    def witnesses(
        self, matches: Tensor, clause: Tensor, example: Tensor, draws: Tensor
    ) -> tuple[Tensor, Tensor]:
        return as_float(self.features), example


class Rows:
    """Any number of rows an example, over explicit literals: no negation is implied.

    `words` is int64 [words, literals + 1], 64 rows to a word; its last column marks the rows that
    exist. `widths` says how many words each example owns, at least one.
    """

    def __init__(self, words: Tensor, widths: Tensor) -> None:
        self.words = words
        self.widths = widths
        self.starts = widths.cumsum(0) - widths
        self.n_literals = words.shape[1] - 1

    @classmethod
    def pack(cls, literals: Tensor, counts: Tensor) -> "Rows":
        """From bool [rows, literals], grouped by example, and each example's number of rows."""
        n_literals = literals.shape[1]
        widths = ((counts + WORD - 1) // WORD).clamp_min(1)
        place = spans((widths.cumsum(0) - widths) * WORD, counts)
        padded = literals.new_zeros(int(widths.sum()) * WORD, (n_literals + 8) // 8 * 8)
        padded[:, :n_literals].index_copy_(0, place, literals)
        padded[place, n_literals] = True
        return cls(pack_columns(padded)[: n_literals + 1].T.contiguous(), widths)

    def __len__(self) -> int:
        return len(self.widths)

    def take(self, index: Tensor) -> "Rows":
        widths = self.widths[index]
        return Rows(self.words.index_select(0, spans(self.starts[index], widths)), widths)

    def chunks(self) -> Iterator["Rows"]:
        sizes = (self.starts // _CHUNK_WORDS).unique_consecutive(return_counts=True)[1].tolist()
        for starts, widths in zip(self.starts.split(sizes), self.widths.split(sizes), strict=True):
            yield Rows(self.words[starts[0] : starts[-1] + widths[-1]], widths)

    def match(self, clauses: Clauses) -> tuple[Tensor, Tensor]:
        matches = clauses.match(self.words.T.contiguous())
        hits = matches.bool()  # [clauses, words]
        if len(self.words) == len(self):
            return hits, matches
        ends = (self.starts + self.widths - 1).expand(len(hits), -1)
        seen = hits.view(torch.uint8).cumsum(1, dtype=torch.int32).gather(1, ends)
        return seen.diff(dim=1, prepend=seen.new_zeros(len(seen), 1)).bool(), matches

    def witnesses(
        self, matches: Tensor, clause: Tensor, example: Tensor, draws: Tensor
    ) -> tuple[Tensor, Tensor]:
        widths = self.widths[example]
        place = spans(clause * len(self.words) + self.starts[example], widths)
        chosen, bit = pick_bits(matches.view(-1).index_select(0, place), widths, draws)
        rows = self.words[:, :-1].index_select(0, place[chosen] % len(self.words))
        rows.bitwise_and_(1 << bit[:, None])
        return as_float(rows.bool()), torch.arange(len(rows), device=rows.device)


class Patches:
    """Bool images [examples, channels, height, width], with one row for each place of a window.

    The features are the window's bits in that order, then `top > 0, top > 1, ...` and likewise
    `left`. Their negations follow. Rows are made batch by batch, since they outweigh the images.
    """

    def __init__(self, images: Tensor, window: tuple[int, int]) -> None:
        self.images = images
        self.window = window
        _, channels, height, width = images.shape
        self._tops, self._lefts = height - window[0] + 1, width - window[1] + 1
        row = torch.arange(-(-self._tops * self._lefts // WORD) * WORD, device=images.device)
        self._exists = pack(row[None] < self._tops * self._lefts)  # [1, words]
        below = row // self._lefts > row[: self._tops - 1, None]
        beyond = row % self._lefts > row[: self._lefts - 1, None]
        self._place = pack(torch.cat([below, beyond]))
        self.n_literals = 2 * (channels * window[0] * window[1] + len(self._place))

    def __len__(self) -> int:
        return len(self.images)

    def take(self, index: Tensor) -> Rows:
        n, width = len(index), self._exists.shape[1]
        # Cropped to the columns that one pixel of the window sweeps, an image holds that pixel's
        # rows side by side: [examples, channels, window's width, height * lefts]
        swept = self.images.index_select(0, index).unfold(3, self._lefts, 1).transpose(2, 3)
        swept = pad(swept.flatten(3), (0, -self._tops * self._lefts % WORD))
        pixels = pack(swept.unfold(3, width * WORD, self._lefts).transpose(2, 3)).flatten(1, 3)
        plain = torch.cat([pixels, self._place.expand(n, -1, -1)], 1)  # [examples, features, words]
        words = torch.cat([plain, ~plain, self._exists.expand(n, -1, -1)], 1)
        return Rows(words.transpose(1, 2).flatten(0, 1).contiguous(), torch.full_like(index, width))

    def chunks(self) -> Iterator[Rows]:
        size = max(1, _CHUNK_WORDS // self._exists.shape[1])
        for at in range(0, len(self), size):
            yield self.take(torch.arange(at, min(at + size, len(self)), device=self.images.device))


Dataset = Table | Rows | Patches


def fires(include: Tensor, examples: Dataset) -> Tensor:
    """Where some row satisfies each of the masks [clauses, literals]: [clauses, examples]."""
    clauses = Clauses(include)
    fired = [chunk.match(clauses)[0] for chunk in examples.chunks()]
    return torch.cat([include[:, :0], *fired], 1)
