"""Replaces files in one step, with their permissions, and keeps other runs off them."""

import errno
import glob
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from pnn_deap.errors import InputError

PathLike = str | os.PathLike[str]

# On Windows a virus scanner or an indexer holds a new file for a moment, and blocks a rename.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: a crash or a full disk leaves the old one whole.

    The file keeps its permissions, and a symbolic link is written through.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
            Path(path).write_bytes(content)
        else:
            _write_through_draft(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _write_through_draft(path: Path, content: bytes) -> None:
    draft, replacing = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp"), path.exists()
    if replacing and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if replacing else 0o666)) as file:
            if replacing:
                _copy_permissions(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, copy: Path) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # the group is ours to give if we are in it; the owner rarely is
            os.chown(copy, -1, status.st_gid)
            os.chown(copy, status.st_uid, -1)
    with suppress(OSError):  # some shared drives have no permissions
        shutil.copystat(source, copy)
    restrict(copy, like=source)


def restrict(path: Path, like: Path) -> None:
    """Take from the group and from others each access to `path` that they lack to `like`."""
    own, model = path.stat(), like.stat()
    group, others = model.st_mode & 0o070, model.st_mode & 0o007
    if own.st_gid != model.st_gid:  # then the members of our group count as others
        group = others << 3
    allowed = group | others
    if path.is_dir():  # whoever may read may enter
        allowed |= (allowed & 0o044) >> 2
    with suppress(OSError):
        path.chmod(stat.S_IMODE(own.st_mode) & (allowed | ~0o077))


def rename(source: Path, destination: Path) -> None:
    """Rename in one step, over any file that is there. A denial is tried again for two seconds."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            return os.replace(source, destination)
        time.sleep(pause)
    os.replace(source, destination)


def remove_drafts(path: Path) -> None:
    """Delete what `write_atomically` left of this file when its process was killed."""
    path = Path(os.path.realpath(path))
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)


@contextmanager
def locked(lock_file: Path, guarded: Path) -> Iterator[None]:
    """Keep other runs off `guarded`. The system frees the lock however its holder ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"{guarded} is in use by another run; wait for it, or stop it") from None
    try:
        yield
    finally:
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
