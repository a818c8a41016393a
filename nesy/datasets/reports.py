"""The US State Department's Country Reports on Human Rights Practices for 2018 (public domain).

Each has its Political Terror Scale, coded by Mark Gibney, Linda Cornett, Reed Wood, Peter Haschke,
Daniel Arnon, Attilio Pisanò, Gray Barrett and Baekkwan Park (PTS-2024, column PTS_S).
"""

import csv
import tarfile
from pathlib import PurePosixPath
from typing import NamedTuple

from nesy.datasets.sources import data_file, reading

REPORTS = (
    "https://github.com/InsideClimateNews/2025-08-state-department-human-rights "
    "(the texts of 2018, packed as 2018/COUNTRY.txt)"
)
SCALE = "https://www.politicalterrorscale.org (PTS_S for 2018, in the columns country and pts)"


class CountryReport(NamedTuple):
    country: str
    text: str
    terror: int | None
    """From 1, the secure rule of law, to 5, terror against the whole population."""


def country_reports() -> list[CountryReport]:
    """The reports, in the order of their countries' names."""
    scale = data_file("reports/pts2018.csv", home=SCALE)
    archive = data_file("reports/2018.tar.xz", home=REPORTS)
    with reading(scale), scale.open(encoding="utf-8", newline="") as rows:
        scores = {row["country"]: int(row["pts"]) for row in csv.DictReader(rows)}
    texts = {}
    with reading(archive), tarfile.open(archive) as members:
        for member in members:
            path = PurePosixPath(member.name)
            if path.suffix == ".txt" and (file := members.extractfile(member)):
                texts[path.stem] = file.read().decode()
    return [CountryReport(name, texts[name], scores.get(name)) for name in sorted(texts)]
