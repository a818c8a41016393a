import gzip
import hashlib

import pytest

from nesy.datasets.sources import data_file, gunzip
from nesy.errors import LoadError

CONTENT = b"one\ttwo\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def no_data_folder(monkeypatch):
    monkeypatch.delenv("NESY_DATA", raising=False)


def fetch(remote, name="set/a.gz"):
    return data_file(name, home="its home", url=remote.as_uri(), sha256=DIGEST)


def test_the_data_folder_comes_first(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("here")
    monkeypatch.setenv("NESY_DATA", str(tmp_path))
    assert fetch(tmp_path / "absent", "a.txt") == tmp_path / "a.txt"


@pytest.mark.parametrize(
    "sent", [CONTENT, gzip.compress(CONTENT, 1, mtime=0), gzip.compress(CONTENT, 9, mtime=0)]
)
def test_a_download_is_checked_by_content_and_made_once(tmp_path, sent):
    remote = tmp_path / "remote"
    remote.write_bytes(sent)
    path = fetch(remote)
    remote.unlink()
    assert fetch(remote) == path
    assert gunzip(path) == CONTENT
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("sent", [b"other", gzip.compress(CONTENT, mtime=0)[:-9], None])
def test_a_bad_download_is_not_kept(tmp_path, sent):
    if sent:
        (tmp_path / "remote").write_bytes(sent)
    with pytest.raises(LoadError, match=r"Cannot download .*its home"):
        fetch(tmp_path / "remote")
    assert not list(tmp_path.rglob("a.gz"))


def test_a_file_with_no_address_says_where_to_get_it():
    with pytest.raises(LoadError, match=r"its home and save it as \$NESY_DATA/set/a.gz"):
        data_file("set/a.gz", home="its home")


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "a.gz").write_bytes(CONTENT)
    with pytest.raises(LoadError, match=r"a\.gz"):
        gunzip(tmp_path / "a.gz")
