"""The peers' own virtual environment, and running a script in it.

python benchmarks/peers/environment.py      builds it now; otherwise the first run does
"""

import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from nesy.datasets import mnist

HERE = Path(__file__).resolve().parent
FOLDER = (HERE.parents[1] / ".venv-peers").resolve()  # venv refuses a link
PYTHON = FOLDER / "bin" / "python"
INSTALLS = [
    [f"torch=={version('torch').split('+')[0]}", "scikit-learn", "termcolor", "tqdm", "zoopt"],
    ["problog==2.3.0", "pysdd"],
    ["wittgenstein==0.3.5"],
    ["--no-deps", "ablkit==1.0.0", "green-tsetlin==1.1.0", "deepproblog==2.1.0"],  # no torchvision
]


def peers_python():
    """The environment's interpreter, with the same torch as nesy. Built if absent or stale."""
    stamp, wanted = FOLDER / "installed.json", json.dumps(INSTALLS)
    if not stamp.is_file() or stamp.read_text() != wanted:
        print(f"Installing the peers in {FOLDER}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", FOLDER], check=True)
        for packages in INSTALLS:
            pip = [PYTHON, "-m", "pip", "install", "--quiet", *packages]
            subprocess.run(pip, check=True, stdout=sys.stderr)
        stamp.write_text(wanted)
    return PYTHON


def run_peer(script, *arguments, threads=1):
    """Run a script of this folder among the peers, and return the JSON of its last line."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    command = [peers_python(), HERE / script, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | limits, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout.splitlines()[-1])


def run_on_mnist(script, *arguments, threads=1):
    """`run_peer`, with an .npz of MNIST as the first argument."""
    arrays = {}
    for split in ("train", "test"):
        arrays[f"{split}_images"], arrays[f"{split}_labels"] = mnist(split)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "mnist.npz")
        np.savez(data, **arrays)
        return run_peer(script, data, *arguments, threads=threads)


def ablkit_addition(seed):
    """ABLkit on MNIST addition: accuracy, and wall and CPU seconds in all and to 98%."""
    return run_on_mnist("ablkit_run.py", "--seed", seed)


def deepproblog_examples():
    """The folder of example programs in the installed DeepProbLog."""
    return next(peers_python().parents[1].glob("lib/*/site-packages/deepproblog/examples"))


if __name__ == "__main__":
    print(peers_python())
