"""The forms in which examples reach the machine."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import torch
from torch import Tensor

from nesy.tsetlin.bits import WORD, Clauses, pack, spans, unpack


class Batch(Protocol):
    def match(self, clauses: Clauses) -> tuple[Tensor, Tensor]: ...
    def witnesses(
        self, matches: Tensor, clause: Tensor, example: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]: ...


class Examples(Protocol):
    n_literals: int

    def __len__(self) -> int: ...
    def take(self, index: Tensor) -> Batch: ...
    def chunks(self) -> Iterator[Batch]: ...


def fires(include: Tensor, examples: Examples) -> Tensor:
    """bool [clauses, examples]: where each include mask has a row that satisfies it."""
    clauses = Clauses(include)
    return torch.cat([chunk.match(clauses)[0] for chunk in examples.chunks()], 1)


class Table:
    """One row an example. The literals are the features, then their negations."""

    def __init__(self, features: Tensor) -> None:
        self.features = features
        self.n_literals = 2 * features.shape[1]

    def __len__(self) -> int:
        return len(self.features)

    def take(self, index: Tensor) -> "Table":
        return Table(self.features.index_select(0, index))

    def chunks(self) -> Iterator["Table"]:
        return map(Table, self.features.split(2048))

    def match(self, clauses: Clauses) -> tuple[Tensor, Tensor]:
        plain = pack(self.features)
        matches = clauses.match(torch.cat([plain, ~plain, torch.full_like(plain[:1], -1)]))
        return unpack(matches)[:, : len(self)], matches

    def witnesses(
        self, matches: Tensor, clause: Tensor, example: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        return torch.cat([self.features, ~self.features], 1).float(), example


class Rows:
    """Any number of rows an example, over explicit literals. An example owns whole words."""

    def __init__(self, words: Tensor, widths: Tensor) -> None:
        self.words = words  # int64 [words, literals + 1]; the last column marks the rows that exist
        self.widths = widths  # [examples]: how many words each owns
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
        return cls(pack(padded)[: n_literals + 1].T.contiguous(), widths)

    @classmethod
    def cat(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(torch.cat([p.words for p in parts]), torch.cat([p.widths for p in parts]))

    def __len__(self) -> int:
        return len(self.widths)

    def take(self, index: Tensor) -> "Rows":
        widths = self.widths[index]
        return Rows(self.words.index_select(0, spans(self.starts[index], widths)), widths)

    def chunks(self) -> Iterator["Rows"]:
        sizes = (self.starts // 512).unique_consecutive(return_counts=True)[1].tolist()
        for starts, widths in zip(self.starts.split(sizes), self.widths.split(sizes), strict=True):
            yield Rows(self.words[starts[0] : starts[-1] + widths[-1]], widths)

    def match(self, clauses: Clauses) -> tuple[Tensor, Tensor]:
        matches = clauses.match(self.words.T.contiguous())
        if len(self.words) == len(self):
            return matches.bool(), matches
        seen = matches.bool().cumsum(1, dtype=torch.int32)[:, self.starts + self.widths - 1]
        return seen.diff(dim=1, prepend=seen.new_zeros(len(seen), 1)).bool(), matches

    def witnesses(
        self, matches: Tensor, clause: Tensor, example: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        widths = self.widths[example]
        word = spans(self.starts[example], widths)
        found = matches[clause.repeat_interleave(widths), word]
        counts = unpack(found[:, None]).sum(1)
        ends = counts.cumsum(0)
        last = ends[widths.cumsum(0) - 1]
        total = last.diff(prepend=last.new_zeros(1))
        draw = torch.rand(len(clause), generator=generator, device=clause.device)
        nth = last - total + (draw * total).long()
        chosen = torch.searchsorted(ends, nth, right=True)
        nth -= ends[chosen] - counts[chosen]
        bit = (unpack(found[chosen, None]).cumsum(1) <= nth[:, None]).sum(1)
        rows = self.words.index_select(0, word[chosen])[:, :-1] >> bit[:, None] & 1
        return rows.float(), torch.arange(len(rows), device=rows.device)
