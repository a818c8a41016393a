"""The report's pictures. No text of the user's goes into one: the page sets that beside it."""

import base64
import io
from typing import Any, NamedTuple

from nesy.training.history import History

_COLOURS = "4e79a7 f28e2b e15759 76b7b2 59a14f edc948 b07aa1 ff9da7 9c755f 79706e".split()  # noqa: SIM905
_FEWEST_POINTS = 10


class Chart(NamedTuple):
    title: str
    meaning: str
    svg: str
    """In base 64."""


class Map(NamedTuple):
    """Places from 0 to 100 both ways, each with the position of its label."""

    points: list[tuple[float, float, int]]
    centres: list[tuple[float, float, int]]


def colour(label: int) -> str:
    """Past the palette, hues step by the golden angle, so that neighbours differ."""
    return f"#{_COLOURS[label]}" if label < len(_COLOURS) else f"hsl({label * 137.5:.0f} 55% 50%)"


def curves(history: History) -> list[Chart]:
    """The loss, the abduction rate and the validation accuracy, where the history has them."""
    steps, across = (history.curve, "step") if history.curve else (history.epochs, "epoch")
    charts = [
        (
            "Loss",
            "The mean negative log likelihood of an example.",
            _line(steps, across, "loss"),
        ),
        (
            "Abduction rate",
            "The share of examples whose labels had to be revised to agree with the knowledge.",
            _line(
                [row | {"revised": 1 - row["consistent"]} for row in steps if "consistent" in row],
                across,
                "revised",
                share=True,
            ),
        ),
        (
            "Validation",
            "The accuracy on the examples that were held out.",
            _line(history.epochs, "epoch", "validation", share=True),
        ),
    ]
    return [Chart(title, meaning, svg) for title, meaning, svg in charts if svg]


def embedding_map(points: list[Any], n_labels: int) -> Map | None:
    """The t-SNE map of `[label, features]` pairs, if there are enough that differ."""
    if len({tuple(features) for _, features in points}) < _FEWEST_POINTS:
        return None
    import numpy as np
    from sklearn.manifold import TSNE

    labels = np.array([label for label, _ in points])
    features = np.array([features for _, features in points])
    features = np.pad(features, ((0, 0), (0, 1)))  # t-SNE needs two columns
    method = TSNE(perplexity=min(30, (len(points) - 1) / 3), max_iter=500, random_state=0)
    places = method.fit_transform(features).astype(float)
    places = 4 + 92 * (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9)
    present = [label for label in range(n_labels) if label in labels]
    middles = {label: np.median(places[labels == label], axis=0).round(1) for label in present}
    centres = [(x, y, label) for label, (x, y) in middles.items()]
    pairs = zip(places.round(1).tolist(), labels.tolist(), strict=True)
    return Map([(x, y, label) for (x, y), label in pairs], centres)


def _line(rows: list[dict[str, float]], across: str, up: str, *, share: bool = False) -> str:
    pairs = [(row[across], row[up]) for row in rows if across in row and up in row]
    if not pairs:
        return ""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    figure = Figure(figsize=(4.6, 2.8), layout="constrained")
    axes = figure.add_subplot(xlabel=across)
    axes.plot(*zip(*pairs, strict=True), color=colour(0), marker="o" * (len(pairs) < 20))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if share:
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(file.getvalue()).decode()
