import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import Image

from nesy.cli import run
from nesy.errors import NesyError

FAMILY = """
:- use_module(library(clpfd)).
:- choice(faulty(+term, -label), [yes-0.25, no-0.75]).
parent(tom, bob).
parent(bob, ann).
parent(bob, 'Zoë').
grand(Old, Young) :- parent(Old, Mid), parent(Mid, Young).
dark :- faulty(bulb, yes) ; faulty(fuse, yes).
spin :- repeat, catch(spin_on, _, fail).
spin_on :- spin_on.
"""

SHADES = """
:- neural(shade/2, [0, 1]).
:- neural(unused/2, [a, b]).
total(X, Y, Sum) :- shade(X, A), shade(Y, B), Sum is A + B.
count(Xs, Sum) :- maplist(shade, Xs, Ns), sum_list(Ns, Sum).
both(X, Y) :- shade(X, 1), shade(Y, 1).
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, but for family.pl."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "family.pl").write_text(FAMILY, encoding="utf-8")
    return tmp_path


@pytest.fixture
def shades(here):
    """A program over images, and 16 of them: the odd ones are light on the left."""
    (here / "shades.pl").write_text(SHADES)
    (here / "data/img").mkdir(parents=True)
    for n in range(16):
        image = Image.new("L", (12 + n, 12), 4 * n)
        left = 0 if n % 2 else image.width // 2
        image.paste(255 - n, (left, 0, left + image.width // 2, 12))
        image.convert(["L", "RGB", "RGBA", "P"][n // 4]).save(here / f"data/img/{n}.png")
    rows = [f"img/{a}.png,img/{b}.png,{a % 2 + b % 2}" for a in range(16) for b in range(4)]
    (here / "data/sums.csv").write_text("\n".join(["x,y,sum", *rows]))
    return here


@pytest.fixture
def cli(here, capsys):
    """Runs a command in this process, which has imported torch once for all tests."""

    def command(*words):
        try:
            status, fault = run(list(map(str, words))), ""
        except NesyError as error:
            status, fault = 2, str(error)
        out, err = capsys.readouterr()
        return SimpleNamespace(returncode=status, stdout=out, stderr=err + fault)

    return command


@pytest.fixture
def process(here):
    """Runs a command in a process of its own."""

    def command(*words, input="", **options):
        argv = [sys.executable, "-m", "nesy", *map(str, words)]
        done = subprocess.run(
            argv, input=input, capture_output=True, encoding="utf-8", timeout=120, **options
        )
        assert "Traceback" not in done.stderr
        return done

    return command
