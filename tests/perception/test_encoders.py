import json
import shutil
import string
import sys

import pytest
import safetensors.torch
import torch
import transformers
from accelerator import accelerator
from PIL import Image

import nesy
from nesy.cli import run
from nesy.errors import LoadError, NesyError, SetupError
from nesy.perception import encoders, pretrained
from nesy.perception.encoders import ImageEncoder, TextEncoder
from nesy.perception.feature_cache import FeatureCache
from nesy.perception.registry import network_class

TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXTS = ["", "a b", "c", "a b", "d e f g", "h " * 90, "i", "j k", "l", "m", "\ud800"]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NESY_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def vision(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vision")
    transformers.Dinov2Model(transformers.Dinov2Config(image_size=28, **TINY)).save_pretrained(
        folder
    )
    scaling = {"image_mean": [0.5, 0.4, 0.3], "image_std": [0.2, 0.3, 0.4]}
    (folder / "preprocessor_config.json").write_text(json.dumps(scaling))
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(words))
    sizes = {"vocab_size": len(words), "intermediate_size": 16, "max_position_embeddings": 32}
    transformers.BertModel(transformers.BertConfig(**sizes, **TINY)).save_pretrained(folder)
    return folder


@pytest.fixture(params=["images", "images with a hidden layer", "texts"])
def net_and_batch(request, vision, bert):
    if request.param == "texts":
        return TextEncoder(2, indexes=3, encoder=bert, layers=1).eval(), TEXTS
    images = torch.randint(256, (len(TEXTS), 9, 9), dtype=torch.uint8)
    hidden = None if request.param == "images" else 7
    return ImageEncoder(2, indexes=3, encoder=vision, size=28, hidden=hidden).eval(), images


def test_only_the_head_is_trained_and_saved(net_and_batch):
    net, batch = net_and_batch
    logits = net(batch)
    logits.sum().backward()
    assert logits.shape == (len(batch), 3, 2)
    assert all(weights.grad.any() for weights in net.parameters())
    assert {name.split(".")[0] for name in net.state_dict()} <= {"dense", "detectors", "last"}


def test_a_rebuilt_network_answers_from_the_disk_alone(net_and_batch, monkeypatch):
    net, batch = net_and_batch
    logits = net(batch)
    encoders._cache.cache_clear()
    monkeypatch.delattr(pretrained, "_model")
    twin = network_class(type(net).__name__)(**json.loads(json.dumps(net.config))).eval()
    twin.load_state_dict(net.state_dict())
    torch.testing.assert_close(twin(batch[3:]), logits[3:])


def test_text_features_equal_the_plain_computation(bert):
    net = TextEncoder(2, encoder=bert, layers=1).eval()
    model = transformers.AutoModel.from_pretrained(bert)
    tokenizer = transformers.AutoTokenizer.from_pretrained(bert)
    for text, features in zip(TEXTS[:5], net.features(TEXTS), strict=False):
        tokens = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        plain = net.detectors(tokens.hidden_states[1][0]).amax(0).relu()
        torch.testing.assert_close(features, plain, atol=0.05, rtol=0)


def test_image_features_equal_the_plain_computation(vision):
    images = torch.rand(3, 3, 28, 28)
    mean, deviation = torch.tensor([[0.5, 0.4, 0.3], [0.2, 0.3, 0.4]])[..., None, None]
    plain = transformers.AutoModel.from_pretrained(vision)((images - mean) / deviation)
    features = ImageEncoder(2, encoder=vision, size=28).features(images)
    torch.testing.assert_close(features, plain.pooler_output, atol=0.05, rtol=0)


def test_similarity_is_measured_on_the_hidden_layer(kb_of, vision, bert):
    images = torch.rand(3, 3, 8, 8)
    frozen = ImageEncoder(2, encoder=vision).features(images)
    seeing, reading = (
        ImageEncoder(2, encoder=vision, hidden=5),
        TextEncoder(2, encoder=bert, hidden=5),
    )
    for net, batch, activations in [
        (seeing, images, seeing.dense[0](frozen).relu()),
        (reading.eval(), TEXTS, reading.features(TEXTS)),
    ]:
        model = kb_of(":- neural(bit/2, [0, 1]).", bit=net).sources["bit"].model
        features = model.read([[nesy.Percept(each)] for each in batch], features="last").features
        assert features.shape == (len(batch), 5)
        torch.testing.assert_close(features, activations)


@pytest.mark.parametrize("hidden", [0, -1, 1.5, True, [8], "8"])
def test_hidden_is_a_number_of_units(vision, bert, hidden):
    for kind, folder in (ImageEncoder, vision), (TextEncoder, bert):
        with pytest.raises(NesyError, match="hidden is a number of units"):
            kind(2, encoder=folder, hidden=hidden)


def test_a_hidden_layer_is_asked_for_by_command_and_saved(tmp_path, vision, monkeypatch):
    monkeypatch.setitem(ImageEncoder.__init__.__kwdefaults__, "encoder", vision)
    monkeypatch.chdir(tmp_path)
    for shade in range(2):
        Image.new("RGB", (8, 8), (255 * shade, 0, 0)).save(f"{shade}.png")
    (tmp_path / "bits.pl").write_text(":- neural(bit/2, [0, 1]).")
    (tmp_path / "bits.csv").write_text("image,bit\n0.png,0\n1.png,1\n")
    words = ["bits.csv", "--predicate", "bit", "--out", "model", "--hidden", "6", "--epochs", "30"]
    with pytest.raises(NesyError, match="hidden is for an ImageEncoder"):
        run(["train", "bits.pl", *words])
    run(["train", "bits.pl", *words, "--network", "ImageEncoder"])
    kb = nesy.load_kb("model")
    assert kb.sources["bit"].model.network.last.in_features == 6
    assert kb.predict("bit", ["0.png", "1.png"]) == [0, 1]
    with pytest.raises(NesyError, match="has a network already"):
        run(["train", "model", *words])


def test_an_encoder_runs_on_another_device(net_and_batch):
    net, batch = net_and_batch
    with accelerator() as device:
        logits = net.to(device)(batch.to(device) if torch.is_tensor(batch) else batch)
        assert logits.device == device and logits.cpu().isfinite().all()


def test_the_end_of_a_long_text_is_read(bert):
    first, second = TextEncoder(2, encoder=bert, layers=1).eval()(
        ["a " * 500 + end for end in "yz"]
    )
    assert not torch.allclose(first, second)


def test_a_cold_cache_does_not_change_seeded_training(bert):
    net = TextEncoder(2, encoder=bert, layers=2)
    pretrained._model.cache_clear()
    runs = []
    for _ in range(2):
        torch.manual_seed(1)
        runs.append(net(TEXTS))
    assert torch.equal(*runs)


def test_other_settings_do_not_share_features(bert):
    shallow, deep = (TextEncoder(2, encoder=bert, layers=n) for n in (1, 2))
    assert shallow.cache_folder != deep.cache_folder


def test_the_cache_encodes_each_content_once_and_outlives_damage(tmp_path):
    contents, asked = [bytes([n % 20]) for n in range(30)], []

    def fetch():
        return torch.cat(FeatureCache(tmp_path).fetch(contents, encode)).tolist()

    def encode(places):
        asked.extend(places)
        return torch.tensor([[contents[at][0]] for at in places])

    assert fetch() == fetch() == [content[0] for content in contents]
    assert len(asked) == 20
    next(tmp_path.glob("*.safetensors")).write_bytes(b"damaged")
    assert fetch() == [content[0] for content in contents]
    assert len(asked) == 40


def test_bad_input_is_refused(bert, tmp_path):
    with pytest.raises(NesyError, match="list of str"):
        TextEncoder(2, encoder=bert, layers=1)(torch.zeros(2, 3))
    with pytest.raises(NesyError, match="has 2 layers"):
        TextEncoder(2, encoder=bert, layers=3)
    with pytest.raises(LoadError, match=r"config\.json"):
        ImageEncoder(2, encoder=tmp_path)
    with pytest.raises(LoadError, match="not a folder"):
        ImageEncoder(2, encoder=tmp_path / "absent")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SetupError, match=r"pip install '\.\[encoders\]'"):
        TextEncoder(2)


def saved(folder, kind, **settings):
    """A tiny model with random weights, and what it needs to read its input."""
    model = getattr(transformers, kind)
    model(model.config_class(**settings)).save_pretrained(folder)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(words))
    transformers.BertTokenizer.from_pretrained(folder).save_pretrained(folder)
    scaling = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(scaling))
    return folder


PATCHES = {**TINY, "intermediate_size": 16, "image_size": 32, "patch_size": 8}
VISION = {
    "ViTModel": PATCHES,
    "ViTForImageClassification": PATCHES,
    "DeiTModel": PATCHES,
    "CLIPModel": {"vision_config": PATCHES, "text_config": {**TINY, "vocab_size": 50_000}},
    "SwinModel": {"image_size": 32, "embed_dim": 8, "depths": [1, 1], "num_heads": [1, 1]}
    | {"window_size": 2},
    "ResNetModel": {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]},
}
WORDS = {"vocab_size": 31, "max_position_embeddings": 32}
LANGUAGE = {
    "DistilBertModel": {**WORDS, "dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 16},
    "RobertaForMaskedLM": {**WORDS, **TINY, "intermediate_size": 16, "pad_token_id": 0},
    "GPT2Model": {**WORDS, **TINY},
    "T5Model": {"vocab_size": 31, "d_model": 16, "num_layers": 2, "num_heads": 2, "d_ff": 16},
    "ModernBertModel": {**WORDS, **TINY, "intermediate_size": 16, "pad_token_id": 0},
}


@pytest.mark.parametrize("kind", VISION)
def test_other_vision_models_give_their_own_features(tmp_path, kind):
    folder, images = saved(tmp_path, kind, **VISION[kind]), torch.rand(3, 3, 32, 32)
    model = transformers.AutoModel.from_pretrained(folder)
    output = getattr(model, "vision_model", model)(pixel_values=2 * images - 1)
    averaged = kind in ("SwinModel", "ResNetModel")
    plain = output.pooler_output.flatten(1) if averaged else output.last_hidden_state[:, 0]
    features = ImageEncoder(2, encoder=folder, size=32).features(images)
    expected = torch.nn.functional.layer_norm(plain, plain.shape[1:])
    torch.testing.assert_close(features, expected, atol=0.1, rtol=0)
    for size in (None, 48):
        assert ImageEncoder(2, encoder=folder, size=size)(images).shape == (3, 2)


@pytest.mark.parametrize("kind", LANGUAGE)
def test_other_language_models_give_their_own_features(tmp_path, kind):
    folder = saved(tmp_path, kind, **LANGUAGE[kind])
    model = transformers.AutoModel.from_pretrained(folder)
    model = model.get_encoder() if kind == "T5Model" else model
    ids = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS[4], return_tensors="pt")
    net = TextEncoder(2, encoder=folder).eval()
    plain = net.detectors(model(input_ids=ids["input_ids"]).last_hidden_state[0]).amax(0).relu()
    torch.testing.assert_close(net.features(TEXTS)[4], plain, atol=0.05, rtol=0)
    shallow = TextEncoder(2, encoder=folder, layers=1).eval()
    shallow.load_state_dict(net.state_dict())
    assert not torch.equal(shallow(TEXTS), net(TEXTS))


@pytest.mark.parametrize("change", ["weights", "scaling"])
def test_features_do_not_outlive_their_encoder(kb_of, tmp_path, change):
    folder, images = saved(tmp_path / "vit", "ViTModel", **PATCHES), torch.rand(9, 3, 8, 8)
    old = ImageEncoder(2, encoder=folder)
    before = old.features(images)
    kb_of(":- neural(bit/2, [0, 1]).", bit=old).save(tmp_path / "model")
    assert nesy.load_kb(tmp_path / "model").predict("bit", images) == old(images).argmax(1).tolist()
    if change == "weights":
        saved(folder, "ViTModel", **PATCHES)
    else:
        (folder / "preprocessor_config.json").write_text('{"do_normalize": false}')
    after = ImageEncoder(2, encoder=folder).features(images)
    elsewhere = shutil.copytree(folder, tmp_path / "copy")
    encoders._cache.cache_clear()
    shutil.rmtree(tmp_path / "cache")
    assert torch.equal(after, ImageEncoder(2, encoder=elsewhere).features(images))
    assert not torch.equal(after, before)
    with pytest.raises(LoadError, match="has changed"):
        old(1 - images)
    with pytest.raises(LoadError, match="has changed"):
        nesy.load_kb(tmp_path / "model").predict("bit", images)


def test_an_encoder_is_never_filled_up_with_random_weights(tmp_path):
    file = saved(tmp_path, "ViTModel", **PATCHES) / "model.safetensors"
    weights = {k: v.clone() for k, v in safetensors.torch.load_file(file).items()}
    del weights["embeddings.cls_token"]
    safetensors.torch.save_file(weights, file, {"format": "pt"})
    with pytest.raises(LoadError, match=r"no weights for embeddings\.cls_token"):
        ImageEncoder(2, encoder=tmp_path)(torch.rand(1, 3, 8, 8))


@pytest.mark.parametrize("scale", [255, -1, torch.nan])
def test_pixels_on_another_scale_are_refused(vision, scale):
    with pytest.raises(NesyError, match="floats from 0 to 1"):
        ImageEncoder(2, encoder=vision, size=28)(scale * torch.rand(1, 3, 8, 8))


def test_an_encoder_of_the_wrong_kind_is_named(vision):
    with pytest.raises(NesyError, match=r"encoder|cannot encode text"):
        TextEncoder(2, encoder=vision)(["a"])
