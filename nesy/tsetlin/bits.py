"""Bits packed 64 to a word, lowest first, and conjunctions over them."""

import torch
from torch import Tensor
from torch.nn.functional import pad

WORD = 64
_CACHED_WORDS = 2**16  # the size of a temporary that stays in a core's own cache


def pack(bits: Tensor) -> Tensor:
    """Pack the columns of a bool matrix: [rows, columns] -> int64 [columns, words]."""
    rows, columns = bits.shape
    if rows % WORD or columns % 8:
        bits = pad(bits, (0, -columns % 8, 0, -rows % WORD))
    # Eight columns move at once, as the bytes of one integer.
    lanes = bits.contiguous().view(-1).view(torch.int64).view(len(bits) // 8, 8, bits.shape[1] // 8)
    octets = lanes[:, 0].clone()
    for bit in range(1, 8):
        octets.add_(lanes[:, bit], alpha=1 << bit)
    return octets.view(torch.uint8).T[:columns].contiguous().view(torch.int64)


def unpack(words: Tensor) -> Tensor:
    """int64 [..., words] -> bool [..., 64 * words]."""
    spread = _bits_of_octets(words.device).view(torch.int64).view(-1)
    octets = words.contiguous().view(torch.uint8)
    return spread.index_select(0, octets.view(-1).int()).view(octets.shape).view(torch.bool)


def _bits_of_octets(device: torch.device) -> Tensor:
    return (torch.arange(256, device=device)[:, None] >> torch.arange(8, device=device)) & 1 == 1


def spans(starts: Tensor, lengths: Tensor) -> Tensor:
    """The ranges `start .. start + length - 1`, joined."""
    shift = (starts - lengths.cumsum(0) + lengths).repeat_interleave(lengths)
    return shift + torch.arange(len(shift), device=shift.device)


class Clauses:
    """Include masks as lists of literals, since a clause holds few of them."""

    def __init__(self, include: Tensor) -> None:
        clause, literal = include.nonzero().unbind(1)
        n_clauses, n_literals = include.shape
        self.lengths = torch.bincount(clause, minlength=n_clauses)
        ordered, order = self.lengths.sort(descending=True, stable=True)
        self._rank = order.argsort()
        self._ordered = ordered
        position = spans(torch.zeros_like(self.lengths), self.lengths)
        longest = int(ordered[0]) if n_clauses else 0
        # [position, clause], longest clause first, filled up with the literal that always holds
        self._literals = literal.new_full((longest, n_clauses), n_literals)
        self._literals[position, self._rank[clause]] = literal
        self._reaching = torch.bincount(position).tolist()

    def match(self, columns: Tensor) -> Tensor:
        """Which rows satisfy each clause: [literals + 1, words] -> [clauses, words].

        The last column marks the rows that exist.
        """
        n_words = columns.shape[1]
        matches = columns[-1].repeat(len(self.lengths), 1)
        position = 0
        while position < len(self._reaching):
            n = self._reaching[position]
            literals = self._literals[position : position + 1 + _CACHED_WORDS // (n * n_words), :n]
            block = columns.index_select(0, literals.flatten()).view(-1, n, n_words)
            depth = len(block)
            while depth > 1:
                half = depth // 2
                block[:half].bitwise_and_(block[depth - half : depth])
                depth -= half
            matches[:n].bitwise_and_(block[0])
            position += len(block)
        return matches.index_select(0, self._rank)
