import json

import numpy as np
import pytest
import torch
from PIL import Image

from nesy.errors import LimitError, LoadError, NesyError
from nesy.perception.images import Preprocessing, as_images, jitter

GREY = np.random.default_rng(0).integers(0, 255, (6, 10), dtype=np.uint8)
EXPECTED = torch.from_numpy(GREY)[None] / 255
AS_IS = Preprocessing((6, 10), "L")


def saved(image, path, **options):
    image.save(path, **options)
    return path


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_every_colour_mode_gives_the_same_tensor(tmp_path, mode):
    image = Image.fromarray(GREY).convert(mode)
    assert torch.equal(AS_IS(image), EXPECTED)
    assert torch.equal(AS_IS(saved(image, tmp_path / "a.tiff")), EXPECTED)
    assert torch.equal(Preprocessing((6, 10), "RGB")(image), EXPECTED.expand(3, 6, 10))


@pytest.mark.parametrize(
    ("pixels", "name"),
    [
        (GREY.astype(np.uint16) * 257, "a.png"),
        (GREY.astype(np.int32) * 257, "a.pgm"),
        ((GREY.astype(np.uint16) * 257).astype(">u2"), "a.tiff"),
        (GREY.astype(np.float32) / 255, "a.tiff"),
    ],
)
def test_deep_pixels_are_scaled_not_clipped(tmp_path, pixels, name):
    assert torch.equal(AS_IS(saved(Image.fromarray(pixels), tmp_path / name)), EXPECTED)


@pytest.mark.parametrize("mode", Image.MODES)
def test_every_mode_is_read_right_or_refused(mode):
    halves = np.repeat(np.uint8([[0, 255]]), 6, 0).repeat(5, 1)
    image = Image.fromarray(halves)
    if mode.startswith("I;16"):
        image = Image.frombytes(mode, image.size, (halves.astype(np.uint16) * 257).tobytes())
    else:
        image = image.convert({"La": "LA", "I": "I", "F": "F", "1": "1"}.get(mode, "RGB"))
        image = image.convert(mode)
    if mode in ("I", "F"):
        with pytest.raises(LoadError, match=f"mode {mode}"):
            AS_IS(image)
    else:
        assert torch.allclose(AS_IS(image)[0], torch.from_numpy(halves) / 255, atol=0.02)


def test_floats_of_an_unknown_range_are_refused():
    with pytest.raises(LoadError, match="between 0 and 1"):
        AS_IS(Image.fromarray(GREY.astype(np.float32)))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "L", "I;16"])
def test_transparency_is_white(tmp_path, mode):
    options = {} if "A" in mode else {"transparency": 0}
    image = Image.new(mode, (3, 3))
    image.info |= options
    assert AS_IS(image).min() == 1
    if mode != "I;16":  # pillow 10.1 cannot write that with transparency
        assert AS_IS(saved(image, tmp_path / "a.png")).min() == 1


def test_exif_rotation_is_undone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = saved(Image.fromarray(np.rot90(GREY)), tmp_path / "a.png", exif=exif)
    assert torch.equal(AS_IS(path), EXPECTED)
    assert Preprocessing.infer([path]) == AS_IS


def test_a_large_jpeg_read_quickly_is_near_its_full_reading(tmp_path):
    path = saved(Image.fromarray(GREY).resize((1000, 600)), tmp_path / "a.jpg")
    with Image.open(path) as whole:
        assert torch.allclose(AS_IS(path), AS_IS(whole), atol=0.02)
    assert Preprocessing.infer([path]).size == (38, 64)


def test_inference_takes_the_median_size_and_finds_colour():
    greys = [Image.new("RGB", size, "grey") for size in [(20, 10), (22, 12), (900, 900)]]
    assert Preprocessing.infer(greys) == Preprocessing((12, 22), "L")
    assert Preprocessing.infer([Image.new("RGB", (9, 9), "red"), *greys]).mode == "RGB"


def test_config_survives_json():
    assert Preprocessing(**json.loads(json.dumps(AS_IS.config))) == AS_IS


@pytest.mark.parametrize("damage", ["absent", "empty", "text", "cut", "folder"])
def test_a_broken_file_is_named(tmp_path, damage):
    whole = saved(Image.fromarray(GREY), tmp_path / "whole.png").read_bytes()
    contents = {"empty": b"", "text": b"a,b\n", "cut": whole[:60]}
    path = tmp_path / "bad.png"
    if damage == "folder":
        path.mkdir()
    elif damage in contents:
        path.write_bytes(contents[damage])
    with pytest.raises(LoadError, match=r"bad\.png"):
        AS_IS(path)


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    path = saved(Image.fromarray(GREY), tmp_path / "big.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with pytest.raises(LimitError, match=r"big\.png"):
        AS_IS(path)


@pytest.mark.parametrize("settings", [{"size": (0, 3)}, {"size": (3,)}, {"mode": "CMYK"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(NesyError):
        Preprocessing(**settings)


def test_a_batch_with_channels_last_is_refused():
    with pytest.raises(NesyError, match="channels first"):
        as_images(torch.zeros(2, 32, 32, 3), (3, 32, 32))


def test_jitter_moves_each_image_a_little_and_its_own_way():
    torch.manual_seed(0)
    ramp = torch.linspace(0, 1, 20).expand(2, 1, 12, 20)
    moved = jitter(ramp)
    assert not torch.equal(moved[0], moved[1])
    assert 0 < (moved - ramp).abs().max() < 0.2
