import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
import torch
from PIL import Image

import nesy
from nesy.report import pictured, take_sample, write_report

HOSTILE = "<script>document.title=1</script>"
LABELS = [HOSTILE, "$\\x{{7*7}}$"]
PROGRAM = f""":- neural(shade/2, ['{HOSTILE}', '$\\\\x{{{{7*7}}}}$']).
:- choice(coin/1, ['<i>', tails]).
tagged(X, Shade, _Remark) :- shade(X, Shade), coin('<i>').
kind(a, '<u>'). kind(b, '<u>'). kind(c, plain). kind(d, plain).
:- modeh(1, odd(+thing)).
:- modeb(1, kind(+thing, #kind)).
"""
WRONG = 7


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.addresses = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Dark and light images, one of them wrongly labelled."""
    folder = tmp_path_factory.mktemp("private")
    (folder / "shades.pl").write_text(PROGRAM)
    rows = []
    for n in range(40):
        path = folder / f'{n}"><b onclick=x>.png'
        Image.new("L", (200, 100), 200 * (n % 2) + n).save(path)
        rows.append((path, LABELS[(n + (n == WRONG)) % 2], "</table><em>"))
    torch.manual_seed(0)
    kb = nesy.load_kb(folder / "shades.pl", networks={"shade": nesy.MLP(2, shape=(1, 8, 8))})
    kb.fit("tagged", rows, epochs=10, seed=0)
    kb.review(10)  # the look that fit takes is too brief on a busy machine
    kb.learn("odd/1", pos=["a", "b"], neg=["c", "d"], seed=0)
    kb.save(folder / "model")
    return kb, folder / "model", rows


@pytest.fixture(scope="module")
def report(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    nesy.load_kb(trained[1]).save(folder / "copy")
    return write_report(folder / "copy", folder / "report.html")


def test_the_page_has_every_part_and_needs_no_other_file(report):
    page = Page(report.read_text())
    for part in ("Loss", "Abduction rate", "Embedding map", "least consistent", "odd(A)", "coin"):
        assert part in page.text
    assert page.tags.count("circle") == 40
    assert len(page.addresses) > 30
    assert all(address.startswith("data:image/") for address in page.addresses)


def test_labels_names_and_values_stay_text(report):
    page = Page(report.read_text())
    assert not {"script", "i", "u", "em"} & set(page.tags)
    for text in (*LABELS, "<i>", "<u>", "</table><em>", '7"><b onclick=x>.png'):
        assert text in page.text


def test_the_sample_ranks_the_label_error_first_and_names_no_folder(trained):
    kb, model, rows = trained
    text = next(model.glob("sample.*")).read_text()
    worst = [example["position"] for example in json.loads(text)["worst"]]
    assert worst[0] == WRONG
    assert set(worst[:3]) == set(kb.evaluate("tagged", rows).worst(3))
    assert not any(b"private" in path.read_bytes() for path in model.rglob("*") if path.is_file())


def test_a_model_can_leave_its_examples_out(trained, tmp_path):
    trained[0].save(tmp_path / "model")
    trained[0].save(tmp_path / "model", sample=False)
    assert not list(tmp_path.rglob("sample*"))
    page = write_report(tmp_path / "model", tmp_path / "report.html").read_text()
    assert "holds no sample" in page
    assert "image/png" not in page


def test_the_sample_is_bounded_and_leaves_the_seed_alone(kb_of):
    kb = kb_of(
        ":- neural(cell(+percept, between(1, 30), -label), between(0, 49)).\n"
        "grid(X, L) :- findall(V, cell(X, _, V), [L|_]).\nfirst(X, I, L) :- cell(X, I, L).",
        cell=nesy.MLP(50, shape=(1, 64, 64), hidden=[4], indexes=30),
    )
    rows = [(image, 1 + n % 30, 0) for n, image in enumerate(torch.rand(700, 1, 64, 64))]
    random = torch.get_rng_state()
    sample = pictured(take_sample(kb.reasoner, "first", rows, 60))
    assert torch.equal(random, torch.get_rng_state())
    assert (sample["checked"], len(sample["worst"]), len(sample["views"])) == (700, 20, 12)
    assert json.dumps(sample).count('"png": "') <= 400
    assert take_sample(kb.reasoner, "first", rows, 0)["checked"] == 16


def test_examples_that_are_gone_do_not_stop_a_save(kb_of, tmp_path, caplog):
    kb = kb_of(":- neural(shade/2, [a, b]).", shade=nesy.MLP(2, shape=(1, 8, 8)))
    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    kb.fit("shade", [(tmp_path / "a.png", "a")], epochs=1)
    assert "least consistent" in kb.report(tmp_path / "live.html").read_text()
    (tmp_path / "a.png").unlink()
    kb.review()
    assert "cannot be read again" in caplog.text
    kb.save(tmp_path / "model")
    assert "least consistent" in write_report(tmp_path / "model", tmp_path / "a.html").read_text()


def test_saving_runs_no_network_and_a_review_reaches_every_example(kb_of, tmp_path):
    network, runs = nesy.MLP(2, shape=(3,)), []
    kb = kb_of(":- neural(sign/2, [minus, plus]).", sign=network)
    points = torch.randn(3000, 3)
    kb.fit("sign", [(x, "plus" if x[0] > 0 else "minus") for x in points], epochs=1)
    kb.review(10)
    network.register_forward_hook(lambda *_: runs.append(1))
    kb.save(tmp_path / "model")
    assert not runs
    assert json.loads(next(tmp_path.glob("model/sample.*")).read_text())["checked"] == 3000


def test_a_report_replaces_only_a_page(kb_of, tmp_path):
    kb = kb_of("p(1).")
    assert "Nothing has been learned" in kb.report(tmp_path / "page.html").read_text()
    with pytest.raises(nesy.NesyError, match=r"ends in \.html"):
        kb.report(tmp_path / "program0.pl")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_it(report, tmp_path):
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}"]
    command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--screenshot={tmp_path}/page.png", "--window-size=1200,1400", "--dump-dom"]
    shown = subprocess.run([*command, report.as_uri()], capture_output=True, text=True, timeout=300)
    page = Page(shown.stdout)
    assert "shades.pl · nesy report" in page.text
    assert HOSTILE in page.text
    assert "script" not in page.tags
    pixels = Image.open(tmp_path / "page.png").convert("RGB")
    colours = {colour: count for count, colour in pixels.getcolors(2**24)}
    assert colours[0, 0, 0] > 500  # the darkest thumbnail
    assert colours[0x4E, 0x79, 0xA7] > 200  # the curves
