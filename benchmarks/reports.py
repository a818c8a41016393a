"""A year of country reports: the parties of labelled sentences, and the speed of `nesy events`.

    python benchmarks/reports.py parties
    python benchmarks/reports.py speed [--files 24 192] [--keep counts.csv]

The labelled sentences are in $NESY_DATA/reports/sentences.tsv. A cell holds head nouns: ";" parts
one party from the next, and "|" parts names for one party.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nesy
from nesy.datasets import country_reports
from nesy.datasets.sources import data_file


def matches(name, party):
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", name) for word in party.split("|"))


def parties():
    with data_file("reports/sentences.tsv", home="its labeller").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    kb = nesy.load_kb(nesy.bundled("kb/rights.pl"))
    kb.add(nesy.parse({f"row {at}": row["sentence"] for at, row in enumerate(rows)}).facts)
    for role, harm in (("perpetrator", "harm(_E, Who, _)"), ("victim", "harm(_E, _, Who)")):
        right, found = [], []
        for at, row in enumerate(rows):
            goal = f"source(_E, 'row {at}', _, _), {harm}, Who \\== unknown"
            named = {answer["Who"] for answer in kb.query(goal)}
            firm, allowed = (
                re.findall(r"[^;\s][^;]*", row[f"{p}{role}s"]) for p in ("", "may_be_")
            )
            right += [any(matches(name, party) for party in firm + allowed) for name in named]
            found += [any(matches(name, party) for name in named) for party in firm]
        print(
            f"{role}: precision {sum(right) / len(right):.1%} of {len(right)}, "
            f"recall {sum(found) / len(found):.1%} of {len(found)}"
        )


def speed(counts, keep):
    reports = country_reports()
    print("files      words  wall s  CPU s  peak MB")
    for count in counts:
        chosen = reports[:: max(1, len(reports) // count)][:count]
        with tempfile.TemporaryDirectory() as folder:
            for report in chosen:
                Path(folder, f"{report.country}.txt").write_text(report.text, encoding="utf-8")
            command = [sys.executable, "-m", "nesy", "events", folder, "--by", "file"]
            start = time.perf_counter()
            child = subprocess.Popen([*command, "--out", keep], stderr=subprocess.DEVNULL)
            _, status, used = os.wait4(child.pid, 0)
            wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
        assert status == 0
        words = sum(len(report.text.split()) for report in chosen)
        print(f"{len(chosen):>5}{words:>11,}{wall:>8.0f}{cpu:>7.0f}{used.ru_maxrss / 1024:>9.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["parties", "speed"])
    parser.add_argument("--files", type=int, nargs="+", default=[24, 192])
    parser.add_argument("--keep", default=os.devnull, help="where to write the last table")
    options = parser.parse_args()
    parties() if options.measure == "parties" else speed(options.files, options.keep)
