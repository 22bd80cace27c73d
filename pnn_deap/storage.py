"""Versioned JSON documents, written atomically. Reading one never runs code from it."""

import codecs
import glob
import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, get_origin

import msgspec
import numpy as np

from pnn_deap.checks import finite_array
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_FILE_BYTES, MAX_NESTING

T = TypeVar("T")
PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: a crash or a full disk leaves the old one whole."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete what `write_atomically` left of this file when its process was killed."""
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
    if len(text) > MAX_FILE_BYTES:  # it could never be read back
        raise InputError(f"{path} would be over {MAX_FILE_BYTES >> 20} MiB, the limit for a {what}")
    write_atomically(path, text)


def read_document(path: PathLike, what: str, version: int) -> dict[str, Any]:
    """Return the file's content, after checking that it is a `what` no newer than `version`."""
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe, so the read is bounded too
        if (
            size > MAX_FILE_BYTES
            or len(text := file.read(size or MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES
        ):
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, the limit for a {what}")
    if _nesting(text) > MAX_NESTING:
        raise InputError(f"{path} is damaged: it nests deeper than {MAX_NESTING} levels")
    try:
        document = msgspec.json.decode(text.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or is not a pnn-deap {what}: {error}") from None
    if not isinstance(document, dict) or document.get("format") != f"pnn-deap {what}":
        raise InputError(f"{path} is not a pnn-deap {what}")
    found = document.get("version")
    if type(found) is not int or found < 1:
        raise InputError(f"{path} is damaged: its format version is {found!r}")
    if found > version:
        raise InputError(
            f"{path} has format version {found}, newer than this release reads ({version}); "
            "upgrade pnn-deap"
        )
    return document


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
    if kind.__args__[1].__args__[0] is np.float64:
        return array
    if (array != np.rint(array)).any() or (np.abs(array) > 2**53).any():
        raise InputError("an array of whole numbers holds another number")
    return array.astype(np.int64)


def _nesting(text: bytes) -> int:
    unescaped = re.sub(rb"\\.", b"", text, flags=re.DOTALL)
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    outside_strings = ~np.logical_xor.accumulate(marks == ord('"'))
    steps = np.isin(marks, tuple(b"[{")).astype(np.int8) - np.isin(marks, tuple(b"]}"))
    return int(np.cumsum(steps * outside_strings, dtype=np.int32).max(initial=0))


_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
