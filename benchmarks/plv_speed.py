"""The speed of `nesy parse`, start-up included, on one document of PLV's news sentences.

    python benchmarks/plv_speed.py [--copies 1 10]

Each copy of a sentence gets an opening of its own, since a repeated sentence is read only once.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nesy.datasets import plv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
news = [row.sentence for row in plv("train")]

print("sentences  words  wall s  CPU s  sentences a second (wall, CPU)")
for copies in parser.parse_args().copies:
    sentences = [f"In {2000 + copy}, {sentence}" for copy in range(copies) for sentence in news]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "news.txt")
        path.write_text("\n".join(sentences), encoding="utf-8")
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "nesy", "parse", path]
        subprocess.run(command, check=True, capture_output=True)
        wall = time.perf_counter() - start
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    count, words = len(sentences), len(" ".join(sentences).split())
    print(f"{count:>9}{words:>7}{wall:>8.1f}{cpu:>7.1f}{count / wall:>8.0f}{count / cpu:>6.0f}")
