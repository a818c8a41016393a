"""Notes on a finished run: why a theory is empty, or cannot be right on every example."""

from nesy.induction.encoding.codes import show
from nesy.induction.encoding.literals import HerbrandEncoding, to_flags
from nesy.induction.search.cover import union
from nesy.induction.search.growth import Search

_MOST_COMPARED = 10
_NO_INPUTS = (
    "No atom that the modes allow is true of some examples and false of others. Check that the "
    "modes' types connect to the head's, and that the examples' arguments occur in the background."
)
_NO_COMPRESSION = (
    "No clause describes the examples more briefly than a list of them. They may be too few or "
    "too noisy, or need a longer clause or another mode."
)
_TRUSTED = (
    "The examples are few, so every label was taken to be right, as Aleph does. If some may be "
    "wrong, say so with set(noise, 1)."
)


def diagnosis(search: Search) -> list[str]:
    notes = _fit(search)
    if refusals := search.constraints.refusals:
        notes.append(f"prune/1 or a constraint ruled out {refusals:,} of the clauses tried.")
    thin = any(rule.covers.bit_count() < rule.cost for rule in search.pool.best.rules)
    if search.pool.trusted and thin and not search.winner():
        notes.append(_TRUSTED)
    return notes


def _fit(search: Search) -> list[str]:
    best, encoding = search.pool.best, search.encoding
    if search.winner():
        symmetry = f"The examples are {search.symmetry}, so the vote also learned their converses."
        return [symmetry] if search.symmetry else []
    if encoding is None or not best.errors:
        return []
    causes = [] if encoding.literals else [_NO_INPUTS]
    if twins := _twins(search, encoding):
        target = search.bias.head.indicator
        positive, negative = (show(search.background, target, search.codes[i]) for i in twins)
        causes.append(
            f"The modes cannot tell the positive {positive} from the negative {negative}: every "
            "clause tried that covers the first covers the second. Add a mode for what differs, "
            "or check the labels."
        )
    nothing = " ".join(["Nothing was learned.", *(causes or [_NO_COMPRESSION])])
    return causes if best.rules else [nothing]


def _twins(search: Search, encoding: HerbrandEncoding) -> tuple[int, int] | None:
    """A positive, by preference a missed one, and a negative that satisfies all that it does."""
    labels = search.labels
    covered = to_flags(union(search.pool.best.rules), len(labels))
    for positive in sorted(labels.nonzero()[0].tolist(), key=covered.item)[:_MOST_COMPARED]:
        negatives = encoding.dominating(positive) & ~labels
        if negatives.any():
            return positive, int(negatives.argmax())
    return None
