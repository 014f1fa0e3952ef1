import hashlib
import os
import time

import pytest

from jetfarm import files
from jetfarm.errors import UsageError, from_os_error


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "file"
    files.write_atomic(path, "old")

    def half_written():
        with files.atomic_path(path) as partial:
            partial.write_text("ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        half_written()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("file", "old")]


def test_an_untouched_file_is_not_hashed_again(tmp_path, monkeypatch):
    path = tmp_path / "model"
    path.write_bytes(bytes(100_000))
    time.sleep(0.05)
    first = files.sha256(path)
    monkeypatch.setattr(files, "hash_file", lambda path: "hashed again")
    assert files.sha256(path) == first


def test_an_edit_that_keeps_size_and_date_is_noticed(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(bytes(100_000))
    time.sleep(0.05)
    files.sha256(path)
    before = path.stat()
    path.write_bytes(b"1" * 100_000)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files.sha256(path) == hashlib.sha256(b"1" * 100_000).hexdigest()


def test_a_failed_write_names_the_file_that_was_asked_for(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError) as caught:
        files.write_atomic(tmp_path / "taken", "text")
    assert from_os_error(caught.value).message == f"{tmp_path}/taken: Is a directory"


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="a device or a pipe"):
        files.write_atomic(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()


def test_a_name_that_is_too_long_is_no_reason_to_retry(tmp_path):
    with pytest.raises(OSError, match="too long") as caught:
        files.write_atomic(tmp_path / ("n" * 300), "text")
    assert from_os_error(caught.value).exit_status == 1
