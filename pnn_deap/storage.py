"""Versioned JSON documents, written atomically. Reading one never runs code from it."""

import codecs
import errno
import glob
import hashlib
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec
import numpy as np

from pnn_deap.checks import finite_array
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_FILE_BYTES, MAX_FILE_LISTS, MAX_FILE_VALUES, MAX_NESTING

T = TypeVar("T")
PathLike = str | os.PathLike[str]

# On Windows a virus scanner or an indexer holds a new file for a moment, and blocks a rename.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)
_CHUNK_BYTES = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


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


def write_document(path: PathLike, what: str, version: int, content: dict[str, Any]) -> None:
    document = {"format": f"pnn-deap {what}", "version": version, **content}
    text = msgspec.json.encode(document, enc_hook=_plain) + b"\n"
    if limit := _Size().add(text).limit_passed():  # it could never be read back
        raise InputError(f"{path} would be over {limit}, the limit for a {what}")
    write_atomically(path, text)


def read_document(path: PathLike, what: str, version: int) -> dict[str, Any]:
    """Return the file's content, after checking that it is a `what` no newer than `version`."""
    text = _read_within_limits(path, what).removeprefix(codecs.BOM_UTF8)
    if _nesting(text) > MAX_NESTING:
        raise InputError(f"{path} is damaged: it nests deeper than {MAX_NESTING} levels")
    try:
        header = msgspec.json.decode(text, type=_Header)  # this builds none of the content
        if header.format != f"pnn-deap {what}":
            raise InputError(f"{path} is not a pnn-deap {what}")
        if header.version < 1:
            raise InputError(f"{path} is damaged: its format version is {header.version}")
        if header.version > version:
            raise InputError(
                f"{path} has format version {header.version}, newer than this release reads "
                f"({version}); upgrade pnn-deap"
            )
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or is not a pnn-deap {what}: {error}") from None


class _Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class _Size(msgspec.Struct):
    """What JSON text costs to load. Bytes alone do not say: `[],` takes 20 times its length."""

    length: int = 0
    values: int = 0
    brackets: int = 0

    def add(self, text: bytes) -> "_Size":
        self.length += len(text)
        self.values += text.count(b",") + text.count(b'"') // 2
        self.brackets += sum(map(text.count, b"[]{}"))
        return self

    def limit_passed(self) -> str | None:
        if self.length > MAX_FILE_BYTES:
            return f"{MAX_FILE_BYTES >> 20} MiB"
        if self.values > MAX_FILE_VALUES:
            return f"{MAX_FILE_VALUES:,} values"
        return f"{MAX_FILE_LISTS:,} lists" if self.brackets > 2 * MAX_FILE_LISTS else None


def _read_within_limits(path: PathLike, what: str) -> bytearray:
    text, size = bytearray(), _Size()
    with Path(path).open("rb") as file:
        limit = _Size(os.fstat(file.fileno()).st_size).limit_passed()  # a pipe's size is 0
        while not limit and (chunk := file.read(_CHUNK_BYTES)):
            text += chunk
            limit = size.add(chunk).limit_passed()
    if limit:
        raise InputError(f"{path} is over {limit}, the limit for a {what}")
    return text


def digest(content: Any) -> str:
    """Return a hash of plain data that is the same before and after a trip through JSON."""
    return hashlib.sha256(msgspec.msgpack.encode(content, enc_hook=_plain)).hexdigest()


def to_plain(value: Any) -> Any:
    """Return a dataclass of arrays as dicts, lists and numbers."""
    return msgspec.to_builtins(value, enc_hook=_plain)


def from_plain(content: Any, kind: type[T]) -> T:
    """Return `content` as a `kind`, checked against its annotations and `__post_init__`."""
    try:
        return msgspec.convert(content, kind, dec_hook=_array)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"{value!r} cannot be stored as JSON")


def _array(kind: Any, content: Any) -> np.ndarray:
    if get_origin(kind) is not np.ndarray:
        raise NotImplementedError(kind)
    array = finite_array("an array", content)
    _, dtype = get_args(kind)  # as in `Floats`: ndarray[shape, dtype[float64]]
    if get_args(dtype)[0] is np.float64:
        return array
    if (array != np.rint(array)).any() or (np.abs(array) > 2**53).any():
        raise InputError("an array of whole numbers holds another number")
    return array.astype(np.int64)


def _nesting(text: bytearray) -> int:
    """Return how deeply JSON text nests, without parsing it: a parser could overflow its stack."""
    unescaped = text.replace(rb"\\", b"").replace(rb"\"", b"") if b"\\" in text else text
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    outside_strings = ~np.logical_xor.accumulate(marks == ord('"'))
    steps = np.isin(marks, tuple(b"[{")).astype(np.int8) - np.isin(marks, tuple(b"]}"))
    return int(np.cumsum(steps * outside_strings, dtype=np.int32).max(initial=0))
