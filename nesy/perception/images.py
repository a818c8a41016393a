"""From image files to the tensors that networks take: float, [channels, height, width], 0 to 1."""

import math
import statistics
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional as F

from nesy.errors import LimitError, LoadError, NesyError
from nesy.files import PathLike, check_size

CHANNELS = {"L": 1, "RGB": 3}
Picture = PathLike | Image.Image
# How far an image's pixels may lie outside 0 to 1, on average. Normal noise of deviation 0.3 gives
# at most 0.12, and an even spread from -1 to 1 gives 0.25.
_OVERSHOOT = 0.17


@dataclass(frozen=True)
class Preprocessing:
    """Brings any image to one `size` (height, width) and one `mode`, "L" (grey) or "RGB".

    The image is turned upright by its EXIF tag, laid on white where it is transparent, and
    stretched to the size. `Preprocessing(**config)` rebuilds it.
    """

    size: tuple[int, int] = (28, 28)
    mode: str = "L"

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", tuple(self.size))  # JSON gives a list
        if len(self.size) != 2 or not all(isinstance(n, int) and n > 0 for n in self.size):
            raise NesyError(f"An image size is a height and a width in pixels, not {self.size}.")
        if self.mode not in CHANNELS:
            raise NesyError(f"The colour mode is 'L' (grey) or 'RGB', not {self.mode!r}.")

    @classmethod
    def infer(
        cls, images: Iterable[Picture], *, longest: int = 64, sample: int = 200
    ) -> "Preprocessing":
        """The median size of an even `sample` of `images`, shrunk to `longest` pixels a side.

        The mode is grey unless one of the sample has colour in it.
        """
        images = list(images)
        if not images:
            raise NesyError("There is no image to infer the size and colour mode from.")
        heights, widths, mode = [], [], "L"
        for source in images[:: math.ceil(len(images) / sample)]:
            image = read_image(source, at_least=longest)
            heights.append(image.height)
            widths.append(image.width)
            mode = "RGB" if mode == "RGB" or _has_colour(image) else "L"
        height, width = statistics.median_low(heights), statistics.median_low(widths)
        scale = min(1, longest / max(height, width))
        return cls((max(1, round(height * scale)), max(1, round(width * scale))), mode)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The (channels, height, width) of every result."""
        return (CHANNELS[self.mode], *self.size)

    @property
    def config(self) -> dict[str, Any]:
        """The constructor's arguments, fit for JSON."""
        return asdict(self)

    def __call__(self, source: Picture) -> Tensor:
        image = read_image(source, at_least=max(self.size)).convert(self.mode)
        image = image.resize(self.size[::-1], Image.Resampling.BILINEAR)
        pixels = np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)
        return torch.from_numpy(pixels.astype(np.float32, order="C") / 255)


def read_image(source: Picture, *, at_least: int | None = None) -> Image.Image:
    """An upright, opaque image in mode "L" or "RGB".

    A large JPEG decodes several times faster if only `at_least` pixels a side are needed.
    """
    name = getattr(source, "filename", "") or source
    try:
        if isinstance(source, Image.Image):
            return _plain(source)
        check_size(source)
        with Image.open(source) as image:
            image.draft(None, (2 * at_least, 2 * at_least) if at_least else None)
            return _plain(image)
    except Image.DecompressionBombError as error:
        raise LimitError(f"The image {name} is too large: {error}") from None
    except Image.UnidentifiedImageError:
        raise LoadError(f"Cannot read {name}: it is not an image in a known format.") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:  # Pillow raises all four
        raise LoadError(f"Cannot read the image {name}: {error}.") from None


def _plain(image: Image.Image) -> Image.Image:
    white = _white(image)
    image = ImageOps.exif_transpose(image)
    if white:
        image = _eight_bit(image, white)
    if image.mode in ("La", "RGBa"):
        image = image.convert(image.mode.upper())
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in CHANNELS else image.convert("RGB")


def _white(image: Image.Image) -> int | None:
    """The value of white in an image with more than 8 bits a pixel."""
    if image.mode == "I" and image.format not in ("PNG", "PPM"):  # these two hold 16 bits
        raise ValueError(
            "mode I does not say which value is white. Convert it to mode L if that is 255, or "
            "to mode I;16 if it is 65,535"
        )
    return {"I": 2**16 - 1, "F": 1}.get(image.mode[0])


def _eight_bit(image: Image.Image, white: int) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    pixels = np.asarray(image)
    if not np.all((pixels >= 0) & (pixels <= white)):
        raise ValueError(f"its pixels (mode {image.mode}) are not all between 0 and {white}")
    if "transparency" in image.info:
        pixels = np.where(pixels == image.info["transparency"], white, pixels)
    return Image.fromarray((pixels * (255 / white)).round().astype(np.uint8))


def is_grey(source: Picture) -> bool:
    """Whether an image's mode has no room for colour, whatever its pixels are."""
    with nullcontext(source) if isinstance(source, Image.Image) else Image.open(source) as image:
        return Image.getmodebase(image.mode) == "L"


def _has_colour(image: Image.Image) -> bool:
    return image.mode == "RGB" and bool(np.ptp(np.asarray(image), axis=2).max() > 2)


def as_images(batch: Tensor, shape: Sequence[int] | None = None) -> Tensor:
    """A batch [B, H, W] or [B, C, H, W] as floats [B, C, H, W], resized to `shape` if given.

    uint8 is scaled from 0..255 to 0..1; floats are taken as they are.
    """
    if not isinstance(batch, Tensor) or batch.dim() not in (3, 4):
        found = list(batch.shape) if isinstance(batch, Tensor) else f"a {type(batch).__name__}"
        raise NesyError(f"A batch of images is a tensor [B, H, W] or [B, C, H, W], not {found}.")
    images = batch / 255 if batch.dtype == torch.uint8 else batch.float()
    images = images[:, None] if images.dim() == 3 else images
    if shape is None or images.shape[1:] == tuple(shape):
        return images
    if images.shape[1] not in (1, shape[0]):
        raise NesyError(
            f"The network takes images of shape {list(shape)} (channels, height, width), but "
            f"these are {list(images.shape[1:])}. Put channels first, and give it their shape=."
        )
    images = F.interpolate(images, tuple(shape[1:]), mode="bilinear", antialias=True)
    return images.expand(-1, shape[0], -1, -1)


def could_be_unit(batch: Tensor) -> bool:
    """Whether each percept of `batch` can be on the scale from 0 to 1, perhaps with noise."""
    pixels = batch.detach().float().reshape(len(batch), -1)
    low, high = pixels.aminmax()
    if low >= 0 and high <= 1:
        return True
    return not ((pixels - pixels.clamp(0, 1)).abs_().mean(1) > _OVERSHOOT).any()


def jitter(images: Tensor) -> Tensor:
    """Each of the images [B, C, H, W] under a small random affine map of its own.

    That is a turn, stretch and shear of up to about a tenth, and a shift of up to a twentieth.
    """
    height, width = images.shape[2:]
    aspect = min(height, width) / max(height, width)
    # The grid runs from -1 to 1 both ways, so a shear is kept small along an image's short side.
    reach = images.new_tensor([[0.12, 0.18 * aspect, 0.12], [0.18 * aspect, 0.12, 0.12]])
    noise = images.new_empty(len(images), 2, 3).uniform_(-1, 1)
    affine = torch.eye(2, 3, device=images.device) + reach * noise
    grid = F.affine_grid(affine, list(images.shape), align_corners=False)
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)
