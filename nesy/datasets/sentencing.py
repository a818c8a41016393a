"""Chinese court judgments of theft, tagged with the elements that bear on the prison term.

By Yu-Xuan Huang, Wang-Zhou Dai, Jian Yang, Le-Wen Cai, Shaofen Cheng, Ruizhang Huang, Yu-Feng Li
and Zhi-Hua Zhou (SS-ABL, ICDM 2020). For research use only.
"""

import json
from typing import NamedTuple

from nesy.datasets.sources import check_split, data_file, gunzip, reading

THEFT_ELEMENTS = (
    "no_damage", "attitude", "surrender", "again", "young", "forgive", "tool", "indoor", "theft",
)  # fmt: skip

HOME = (
    "https://github.com/AbductiveLearning/SS-ABL (data/dataset.zip), as gzipped JSON Lines with "
    "case, amount, months, elements and sentences (each with text and tags),"
)


class Sentence(NamedTuple):
    """A sentence of a judgment, and the elements that it states."""

    text: str
    tags: tuple[str, ...]


class CourtCase(NamedTuple):
    """A judgment: the yuan stolen, the months in prison, and the elements that the court found."""

    number: int
    amount: float
    months: float
    elements: tuple[str, ...]
    sentences: tuple[Sentence, ...]


def theft(split: str) -> list[CourtCase]:
    """The "labelled", "unlabelled" or "test" cases.

    The unlabelled cases begin with the labelled ones, and carry tags that a learner must not see.
    """
    check_split(split, ("labelled", "unlabelled", "test"))
    path = data_file(f"theft/{split}.jsonl.gz", home=HOME)
    with reading(path):
        return [_case(json.loads(line)) for line in gunzip(path).splitlines() if line.strip()]


def _case(row: dict) -> CourtCase:
    sentences = tuple(Sentence(each["text"], tuple(each["tags"])) for each in row["sentences"])
    return CourtCase(row["case"], row["amount"], row["months"], tuple(row["elements"]), sentences)
