"""Small stand-ins for percepts, in explanations and reports: a caption and a thumbnail."""

import base64
import io
import math
from pathlib import Path
from typing import Any

from nesy.errors import NesyError
from nesy.files import original_name
from nesy.percepts import Percept

SIDE = 48
"""The most pixels on a side of a thumbnail."""

EXCERPT = 80
"""The most characters in a caption."""


def caption(percept: Percept) -> str:
    """A file's name without its folder, or the start of a text. Other percepts have none."""
    value = percept.value
    if not isinstance(value, Path | str):
        return ""
    text = original_name(value.name) if isinstance(value, Path) else value
    text = text if len(text) <= EXCERPT else text[: EXCERPT - 3] + "..."
    return "".join(letter if letter.isprintable() else " " for letter in text)


def thumbnail(percept: Percept) -> str | None:
    """A PNG in base 64, without the metadata of its original, if the percept is a picture."""
    from PIL import Image

    value = percept.value
    if isinstance(value, Path | Image.Image):
        from nesy.perception.images import read_image

        try:
            image = read_image(value, at_least=SIDE).copy()
        except NesyError:
            return None
    elif hasattr(value, "shape") and (pixels := _pixels(value)) is not None:
        image = Image.fromarray(pixels)
    else:
        return None
    image.thumbnail((SIDE, SIDE))
    image.info.clear()
    file = io.BytesIO()
    image.save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def _pixels(array: Any) -> Any:
    """uint8 [height, width] or [height, width, 3], if `array` is laid out as images are."""
    import numpy as np

    values = (
        array.detach().cpu().double().numpy() if hasattr(array, "detach") else np.asarray(array)
    )
    if values.ndim == 1 and len(values) >= 64 and math.isqrt(len(values)) ** 2 == len(values):
        values = values.reshape(math.isqrt(len(values)), -1)
    if values.ndim == 3 and len(values) in (1, 3):
        values = values.transpose(1, 2, 0)
    if values.shape[2:] == (1,):
        values = values[..., 0]
    pictured = values.ndim > 1 and values.shape[2:] in ((), (3,)) and min(values.shape[:2]) > 3
    if not pictured or values.dtype.kind not in "buif":
        return None
    values = np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    low = min(values.min(), 0)
    return ((values - low) * (255 / max(values.max() - low, 1))).round().astype(np.uint8)
