"""PLV: news sentences, each labelled by people with an actor, a recipient and a type of event.

By Yibo Hu, Erick Skorupa Parolin, Latifur Khan, Patrick Brandt, Javier Osorio and Vito D'Orazio
(ACL 2024), after the PLOVER codebook. The news text belongs to its publishers.
"""

import csv
import io
from typing import NamedTuple

from nesy.datasets.sources import check_split, data_file, gunzip

HOME = "https://github.com/snowood1/Zero-Shot-PLOVER (datasets/PLV_*.tsv), gzipped,"


class NewsEvent(NamedTuple):
    """A sentence and its labels. `suppress` and `severe` are nesy's mappings of PLV's classes."""

    sentence: str
    actor: str
    recipient: str
    kind: str
    suppress: bool
    """Verbal or material conflict, as against cooperation."""
    severe: bool
    """The kind is ASSAULT or COERCE."""


def plv(split: str) -> list[NewsEvent]:
    """The 1,050 "train" or the 1,033 "test" sentences."""
    check_split(split)
    text = gunzip(data_file(f"plv/PLV_{split}.tsv.gz", home=HOME)).decode()
    return [
        NewsEvent(
            row["sentence"],
            row["source"],
            row["target"],
            row["gold_root"],
            suppress=row["gold_penta"] in ("3", "4"),
            severe=row["gold_root"] in ("ASSAULT", "COERCE"),
        )
        for row in csv.DictReader(io.StringIO(text, newline=""), delimiter="\t")
    ]
