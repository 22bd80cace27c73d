import errno
import os

import pytest

from pnn_deap import safe_files


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_a_link_stays_a_link(mode, tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to(real)
    safe_files.write_atomically(link, b"first")
    real.chmod(mode)
    safe_files.write_atomically(link, b"second")
    assert link.is_symlink() and real.read_bytes() == b"second"
    assert real.stat().st_mode & 0o777 == mode
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    safe_files.write_atomically(pipe, b"through")
    assert os.read(reader, 99) == b"through" and pipe.is_fifo()
    os.close(reader)


def test_a_rename_that_is_denied_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    denials, replace = [PermissionError(errno.EACCES, "denied")] * 2, os.replace

    def reluctant(*paths):
        if denials:
            raise denials.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", reluctant)
    safe_files.write_atomically(tmp_path / "file", b"whole")
    assert (tmp_path / "file").read_bytes() == b"whole"
