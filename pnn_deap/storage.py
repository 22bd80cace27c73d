"""Versioned JSON documents, written atomically. Reading one never runs code from it."""

import codecs
import hashlib
import os
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec
import numpy as np

from pnn_deap.checks import finite_array
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_FILE_BYTES, MAX_FILE_LISTS, MAX_FILE_VALUES, MAX_NESTING
from pnn_deap.safe_files import PathLike, write_atomically

T = TypeVar("T")

_CHUNK_BYTES = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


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
