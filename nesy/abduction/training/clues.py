"""Starting from the few percepts that an observation says something about by themselves.

In a long sum, only the leading digits are such *clues*: any other digit could be anything, given
the right partner. To an untrained network the rest are noise, which drowns the clues, so training
begins with the clues alone. Labelled percepts are clues too: unless they come first, the many other
examples may settle on a renaming of the labels, and outvote them.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from nesy.abduction.batches import Batch
from nesy.abduction.calls import Call, weigh
from nesy.abduction.training.learners import Learners
from nesy.abduction.training.lessons import Lesson, Lessons
from nesy.abduction.training.probes import telling
from nesy.abduction.training.schedule import PERCEPTS_A_STEP
from nesy.perception.sources import IMPOSSIBLE

_STEPS = 100
_ENOUGH = 2_000
_MOST_SLOTS = 100_000  # looked through


def learn_clues(lessons: Lessons, batches: Iterable[Sequence[Lesson]], learners: Learners) -> None:
    """Take some steps on the clues in `batches`, with the labels that each allows."""
    calls, allowed = _clues(lessons, batches)
    for step in range(min(_STEPS, learners.schedule.planned // 4)):
        weighed = targets = None
        if calls:
            chosen = torch.randperm(len(calls))[:PERCEPTS_A_STEP].tolist()
            weighed = weigh([calls[at] for at in chosen], lessons.reasoner.sources.width)
            prior = torch.stack([allowed[at] for at in chosen]).to(weighed.weights)
            targets = (weighed.weights.detach() + prior).softmax(1)
        learners.update(weighed, targets, step)


def _clues(
    lessons: Lessons, batches: Iterable[Sequence[Lesson]]
) -> tuple[list[Call], list[Tensor]]:
    """Each clue's call, and the log chance of its labels when nothing else is known."""
    calls: list[Call] = []
    allowed: list[Tensor] = []
    slots = 0
    for batch in batches:
        if some := [lesson for lesson in batch if lesson.plan and lesson.goal.target == 1]:
            even = lessons.uniform_weights(some)
            marginals = Batch([each.form for each in some], even.shape[1]).expect(even).marginals
            every = [call for lesson in some for call in lesson.calls]
            found = telling(every, even, marginals)
            calls += [every[at] for at in found]
            allowed += marginals[found].log().clamp_min(IMPOSSIBLE)
            slots += len(every)
        if len(calls) >= _ENOUGH or slots >= _MOST_SLOTS:
            break
    return calls, allowed
