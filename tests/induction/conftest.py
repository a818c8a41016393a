import json
import random
import subprocess
import sysconfig
from pathlib import Path

import pytest

from nesy.files import bundled
from nesy.prolog import Program


@pytest.fixture
def program_of():
    """Makes a program from Prolog text."""
    made = []

    def load(text):
        made.append(Program())
        made[-1].load_text(text, "task.pl")
        return made[-1]

    yield load
    for program in made:
        program.close()


@pytest.fixture
def bare_swipl(tmp_path):
    """What a goal prints in swipl alone, with a theory, in a locale that knows only ASCII."""

    def run(background, theory, goal):
        theory.save(tmp_path / "rules.pl")
        (tmp_path / "background.pl").write_text(":- encoding(utf8).\n" + background, "utf-8")
        swipl = Path(sysconfig.get_path("scripts"), "swipl")
        command = [swipl, "-q", "-g", goal, "-t", "halt", "background.pl", "rules.pl"]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, env={"LC_ALL": "C"}, timeout=60
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.fixture
def bare_answers(bare_swipl):
    """The sorted answers, numbers and lists of them, that swipl alone finds with a theory."""

    def run(background, theory, template, goal):
        goal = f"findall({template}, ({goal}), All), sort(All, Sorted), print(Sorted)"
        return json.loads(bare_swipl(background, theory, goal))

    return run


@pytest.fixture
def trains(program_of):
    return program_of(bundled("kb/trains.pl").read_text())


@pytest.fixture
def scenes():
    """Makes facts about scenes of blocks, and the examples of a rule over one scene's blocks."""

    def make(rule, count=120, seed=0):
        rng, facts, pos, neg = random.Random(seed), [], [], []
        for scene in range(count):
            blocks = [
                (rng.choice(["red", "green", "blue"]), round(rng.uniform(0, 100), 1))
                for _ in range(rng.randint(1, 3))
            ]
            for n, (colour, mass) in enumerate(blocks):
                block = f"b{scene}_{n}"
                facts += [f"block(s{scene}, {block}).", f"colour({block}, {colour})."]
                facts.append(f"mass({block}, {mass}).")
            (pos if rule(blocks) else neg).append((f"s{scene}",))
        return "\n".join(sorted(facts)) + "\n", pos, neg

    return make
