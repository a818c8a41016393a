"""The manual's snippets run, page by page, in an empty folder.

A `python` or `sh` block runs. A block of another language whose first line is a comment such as
`% file: NAME` is saved under that name. Each line of an `output` block is among what the page
prints. `text` and `console` blocks are only shown.
"""

import os
import re
import subprocess
import sys
import sysconfig
from dataclasses import fields
from pathlib import Path

import pytest

import nesy
from nesy.training.options import Options

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def script(page):
    """One Python program that does what the page's blocks say."""
    steps = []
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"[%#/]+ file: (\S+)\n", text):
            steps.append(f"__import__('pathlib').Path({named[1]!r}).write_text({text!r}, 'utf-8')")
        elif language == "python":
            steps.append(text)
        elif language == "sh":
            steps.append(f"__import__('subprocess').run(['sh', '-ec', {text!r}], check=True)")
    return "\n".join(steps)


@pytest.mark.parametrize("page", [page for page in PAGES if script(page)], ids=lambda p: p.name)
def test_the_snippets_run(page, tmp_path):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", script(page)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    printed = [line.strip() for line in done.stdout.splitlines()]
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        for line in text.splitlines() if language == "output" else ():
            assert any(each.startswith(line.strip()) for each in printed), (line, done.stdout)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_docstring_of_fit_has_every_option():
    listed = re.findall(r"^ *(\w+)  +\S", nesy.KnowledgeBase.fit.__doc__, re.MULTILINE)
    assert sorted(listed) == sorted(each.name for each in fields(Options))
