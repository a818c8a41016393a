"""Reading batches of sentences: here at first, and on the other cores once the job proves long."""

from collections.abc import Callable
from typing import Any, Self

from nesy import limits
from nesy.text.grammar import Grammar, Outcome

Outcomes = dict[str, Outcome]

MOST = 4  # each takes half a gigabyte, and one process could not feed many more
ALONE = 2_000  # sentences, which take about as long to read as the workers take to start


class Workers:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._sentences = grammar, 0
        self._pool: Any = None

    @property
    def started(self) -> bool:
        return self._pool is not None

    def submit(self, sentences: list[str]) -> Callable[[], Outcomes]:
        """A function that gives the outcomes, and waits for them if need be."""
        self._sentences += len(sentences)
        if not self.started and self._sentences > ALONE:
            import loky  # unlike multiprocessing, it does not run the user's script again

            if (count := min(loky.cpu_count(), MOST)) > 1:
                self._pool = loky.ProcessPoolExecutor(count, env={"OMP_NUM_THREADS": "1"})
        if not self.started:
            return lambda: self._grammar.read(sentences)
        job = self._pool.submit(_read, self._grammar, sentences, limits.SENTENCE_WORDS)
        return job.result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.started:
            self._pool.shutdown(kill_workers=True)


def _read(grammar: Grammar, sentences: list[str], longest: int) -> Outcomes:
    limits.SENTENCE_WORDS = longest
    return grammar.read(sentences)
