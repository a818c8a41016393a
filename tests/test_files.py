import os

import pytest

from nesy.errors import NesyError
from nesy.files import replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "rules.pl"
    write_text(target, "old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("rules.pl", "old")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "new" / "rules.pl", tmp_path / "link.pl"
    write_text(target, "old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_text(link, "é\r\n")
    assert target.read_bytes() == "é\r\n".encode() and link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_folder_appears_whole_and_a_killed_draft_is_cleared(tmp_path):
    (tmp_path / "draft" / "half").mkdir(parents=True)
    with replacing(tmp_path / "tasks", tmp_path / "draft") as draft:
        (draft / "whole").mkdir(parents=True)
        assert not (tmp_path / "tasks").exists()
    assert [path.name for path in tmp_path.rglob("*")] == ["tasks", "whole"]


def test_a_pipe_is_written_and_a_folder_is_refused(tmp_path):
    reader, writer = os.pipe()
    write_text(f"/dev/fd/{writer}", "text")
    assert os.read(reader, 9) == b"text"
    with pytest.raises(NesyError, match=r"Cannot write .*: Is a directory"):
        write_text(tmp_path, "text")
