"""The bAbI question-answering tasks, version 1.2, English, with 1,000 questions a split.

By Jason Weston, Antoine Bordes, Sumit Chopra, Alexander Rush, Bart van Merriënboer, Armand Joulin
and Tomas Mikolov (arXiv:1502.05698). Copyright Facebook, Inc.; CC BY 3.0.
"""

import io
import re
import tarfile
from typing import NamedTuple

from nesy.datasets.sources import check_split, data_file, gunzip
from nesy.errors import LoadError

HOME = "https://github.com/raviraju/NLP_QA_Project (tasks_1-20_v1-2/en/), as a .tar.gz,"
PATHS = 19  # its answers, such as "n,e", are ordered, so each stays one word


class Story(NamedTuple):
    """Statements and questions, one a line, and the set of words that answers each question."""

    text: str
    answers: list[list[str]]


def babi(task: int, split: str) -> list[Story]:
    """The "train" or "test" stories of a task from 1 to 20, without the supporting line numbers."""
    check_split(split)
    stories: list[tuple[list[str], list[list[str]]]] = []
    for line in _file(task, split).splitlines():
        number, _, rest = line.partition(" ")
        sentence, *labels = rest.split("\t")
        if number == "1":
            stories.append(([], []))
        stories[-1][0].append(sentence.strip())
        if labels:
            answer = labels[0].lower()
            stories[-1][1].append([answer] if task == PATHS else sorted(answer.split(",")))
    return [Story("\n".join(lines), answers) for lines, answers in stories]


def _file(task: int, split: str) -> str:
    content = gunzip(data_file("babi/babi_v1-2_en_1k.tar.gz", home=HOME))
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            wanted = re.search(rf"/en/qa{task}_.*_{split}\.txt$", member.name)
            if wanted and (file := archive.extractfile(member)):
                return file.read().decode()
    raise LoadError(f"bAbI has no task {task!r}. The tasks are 1 to 20.")
