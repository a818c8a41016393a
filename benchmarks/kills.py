"""Kills a process at random moments of saving, and checks that the model is whole each time.

    python benchmarks/kills.py [--kills 200] [--seed 0]

Every part of the model (sources, facts, percepts, weights) carries the number of its version, so
a mixture of two versions shows. A quarter of the kills hit the first save to a new folder.
"""

import argparse
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import torch

import nesy
from nesy.storage.manifest import read_manifest


def version(number: int, scratch: Path) -> nesy.KnowledgeBase:
    (scratch / "part.pl").write_text(f"included({number}).")
    (scratch / "main.pl").write_text(":- include(part).\n:- neural(digit/2, [0, 1]).")
    network = nesy.MLP(2)
    torch.nn.init.constant_(network.last.bias, number)
    kb = nesy.load_kb(scratch / "main.pl", networks={"digit": network})
    kb.add("added(N, X)", N=number, X=torch.full((4,), number))
    return kb


def version_in(folder: Path) -> int:
    """The one version that all parts of the model agree on."""
    with nesy.load_kb(folder) as kb:
        [found] = kb.query("included(A), added(B, X)")
        bias = kb.sources["digit"].model.network.last.bias
        [number] = {found["A"], found["B"], *found["X"].tolist(), *bias.tolist()}
    return number


def save_and_kill(kb: nesy.KnowledgeBase, folder: Path, delay: float) -> bool:
    """Whether the kill, `delay` seconds into the save, came before its end."""
    begun, begin = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(begin, b".")
            kb.save(folder)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.read(begun, 1)
    deadline = time.monotonic() + delay
    while not (ended := os.waitpid(child, os.WNOHANG))[0] and time.monotonic() < deadline:
        time.sleep(1e-4)
    if not ended[0]:
        os.kill(child, signal.SIGKILL)
        ended = os.waitpid(child, 0)
    os.close(begun)
    os.close(begin)
    if os.waitstatus_to_exitcode(ended[1]) > 0:
        raise RuntimeError("The save failed.")
    return os.WIFSIGNALED(ended[1])


def run(kills: int, seed: int, scratch: Path) -> Counter[str]:
    rng, outcomes, folder = random.Random(seed), Counter[str](), scratch / "models" / "model"
    old, number, reach = None, 0, 0.02
    while outcomes["kills"] < kills:
        number += 1
        if old is not None and rng.random() < 0.25:
            shutil.rmtree(folder)
            old = None
        if old is not None:
            (folder / "notes.txt").write_text("mine")
        with version(number, scratch) as kb:
            killed = save_and_kill(kb, folder, rng.uniform(0, reach))
            reach *= 1.03 if killed else 0.85  # so that it stays a little past a whole save
            outcomes["kills"] += killed
            outcomes["while writing"] += any(folder.parent.rglob("*.nesy-*"))
            try:
                now = version_in(folder) if folder.exists() else None
                whole = now in (old, number) and (old is None or (folder / "notes.txt").exists())
            except (nesy.NesyError, ValueError):
                now, whole = None, False
            outcomes["lost"] += not whole
            outcomes["new model" if now == number else "as before"] += killed
            kb.save(folder)
        old = number
        kept = {"manifest.json", "notes.txt", *read_manifest(folder)["files"]}
        files = (path for path in folder.parent.rglob("*") if path.is_file())
        outcomes["litter"] += sum(os.path.relpath(path, folder) not in kept for path in files)
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)  # a forked child cannot use its parent's threads
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = run(options.kills, options.seed, Path(scratch).resolve())
    for name in ("kills", "while writing", "as before", "new model", "lost", "litter"):
        print(f"{name:14}{outcomes[name]:5}")
    raise SystemExit(bool(outcomes["lost"] or outcomes["litter"]))
