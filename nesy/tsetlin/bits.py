"""Bits packed 64 to a word, lowest first, and conjunctions over them."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import pad

WORD = 64
_CACHED_WORDS = 2**15  # temporaries of this size stay in a core's own cache
_GATHER = 0x0102040810204080  # multiplying by it moves eight one-bit bytes into the top byte


def pack(bits: Tensor) -> Tensor:
    """bool [..., 64 * words] -> int64 [..., words]."""
    octets = (bits.reshape(-1).view(torch.int64) * _GATHER).bitwise_right_shift_(56)
    return octets.to(torch.uint8).view(torch.int64).view(*bits.shape[:-1], bits.shape[-1] // WORD)


def pack_columns(bits: Tensor) -> Tensor:
    """bool [rows, columns] -> int64 [columns, words]: `pack` of the transpose, but faster."""
    rows, columns = bits.shape
    if rows % WORD or columns % 8 or bits.storage_offset() % 8:
        bits = pad(bits, (0, -columns % 8, 0, -rows % WORD))
    # Eight columns move at once, as the bytes of one integer.
    lanes = bits.reshape(-1).view(torch.int64).view(len(bits) // 8, 8, bits.shape[1] // 8)
    octets = lanes[:, 0].clone()
    for bit in range(1, 8):
        octets.add_(lanes[:, bit], alpha=1 << bit)
    return octets.view(torch.uint8).T[:columns].contiguous().view(torch.int64)


def unpack(words: Tensor) -> Tensor:
    """int64 [..., words] -> bool [..., 64 * words]."""
    octets = words.contiguous().view(torch.uint8)
    spread = _octet_bits(words.device).view(torch.int64).view(-1)
    return spread.index_select(0, octets.view(-1).int()).view(octets.shape).view(torch.bool)


def as_float(bits: Tensor) -> Tensor:
    return bits.view(torch.uint8).float()  # eight times as fast as casting the bools


def select(tensor: Tensor, places: Tensor) -> Tensor:
    """`torch.take`, which MPS lacks."""
    return tensor.reshape(-1).index_select(0, places)


def pick_bits(words: Tensor, widths: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
    """One set bit from each run of `widths` words, by `draws` in [0, 1): its word and its place."""
    octets = words.view(torch.uint8).int()
    tally = _octet_tally(words.device)
    ends = tally[:, -1].index_select(0, octets).cumsum(0)
    last = ends[widths.cumsum(0) * 8 - 1]
    nth = last - (draws * last.diff(prepend=last.new_zeros(1))).long()  # counting from 1
    octet = torch.searchsorted(ends, nth)
    within = tally.index_select(0, octets[octet])  # [runs, 8]
    bit = (within < (nth - ends[octet] + within[:, -1])[:, None]).sum(1)
    return octet >> 3, (octet & 7) * 8 + bit


@cache
def _octet_bits(device: torch.device) -> Tensor:
    return (torch.arange(256, device=device)[:, None] >> torch.arange(8, device=device)) & 1 == 1


@cache
def _octet_tally(device: torch.device) -> Tensor:
    return _octet_bits(device).cumsum(1)


def spans(starts: Tensor, lengths: Tensor) -> Tensor:
    """The ranges `start .. start + length - 1`, joined."""
    shift = (starts - lengths.cumsum(0) + lengths).repeat_interleave(lengths)
    return shift + torch.arange(len(shift), device=shift.device)


def true_places(mask: Tensor) -> tuple[Tensor, Tensor]:
    """`nonzero` of a mostly false matrix. Skipping eight at a time is three times as fast."""
    flat = mask.reshape(-1)
    if len(flat) % 8 or flat.storage_offset() % 8 or not flat.is_contiguous():
        flat = pad(flat, (0, -len(flat) % 8)).contiguous()
    words = flat.view(torch.int64)
    word = words.nonzero().view(-1)
    found = words.index_select(0, word).view(torch.bool).nonzero().view(-1)
    place = word.index_select(0, found >> 3) * 8 + (found & 7)
    row = place // mask.shape[1]
    return row, place - row * mask.shape[1]


class Clauses:
    """Include masks, held as lists of literals because a clause has few of them."""

    def __init__(self, include: Tensor) -> None:
        clause, literal = true_places(include)
        self.lengths = torch.bincount(clause, minlength=len(include))
        order = self.lengths.argsort(descending=True, stable=True)
        ranks = torch.arange(len(order), device=order.device)
        self._ranks = torch.empty_like(order).scatter_(0, order, ranks)
        starts = self.lengths.cumsum(0) - self.lengths
        position = torch.arange(len(clause), device=clause.device) - starts.index_select(0, clause)
        self._reaching = torch.bincount(position).tolist()  # how many clauses have each position
        # [position, clause], longest clause first, filled up with the column of rows that exist
        shape = len(self._reaching), len(include)
        self._literals = literal.new_full(shape, include.shape[1], dtype=torch.int32)
        place = position * len(include) + self._ranks.index_select(0, clause)
        self._literals.view(-1).scatter_(0, place, literal.int())

    def match(self, columns: Tensor) -> Tensor:
        """The rows that satisfy each clause: [literals + 1, words] -> [clauses, words].

        The last column marks the rows that exist.
        """
        matches = columns[-1].repeat(len(self.lengths), 1)
        tile = max(1, _CACHED_WORDS // columns.shape[1])
        for first in range(0, len(matches), tile):
            self._narrow(matches[first : first + tile], first, columns)
        return matches.index_select(0, self._ranks)

    def _narrow(self, matches: Tensor, first: int, columns: Tensor) -> None:
        """AND into `matches` the literals of the clauses from rank `first` on."""
        position, n_words = 0, columns.shape[1]
        while position < len(self._reaching) and self._reaching[position] > first:
            n = min(len(matches), self._reaching[position] - first)
            depth = max(1, min(_CACHED_WORDS // (n * n_words), 2 * position + 8))
            literals = self._literals[position : position + depth, first : first + n]
            block = columns.index_select(0, literals.flatten()).view(-1, n, n_words)
            matches[:n].bitwise_and_(_conjoin(block))
            position += depth


def _conjoin(block: Tensor) -> Tensor:
    """AND along the first dimension, in place, by halves: torch has no bitwise reduction."""
    depth = len(block)
    while depth > 1:
        half = depth // 2
        block[:half].bitwise_and_(block[depth - half : depth])
        depth -= half
    return block[0]
