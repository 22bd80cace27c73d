"""Opens a file by what it holds, whatever its name."""

import io
import re
from pathlib import Path

import chardet
from pandas.io.common import get_handle

from pnn_deap.errors import InputError

MAX_TEXT_BYTES = 1_000_000_000
WORKBOOK = re.compile(
    rb"(?s)\xd0\xcf\x11\xe0|PK\x03\x04.*(xl/workbook\.|opendocument\.spreadsheet)"
)
_PACKINGS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d1AY", "xz": rb"\xfd7zXZ", "zstd": rb"\(\xb5/\xfd"}
_PACKINGS |= {"zip": rb"PK\x03\x04", "tar": rb"(?s).{257}ustar(\0| {2})"}
_OTHER_FORMATS = {
    "Parquet": rb"PAR1\x15",
    "JSON": rb'[\s\[]*\{\s*"',
    "HTML or XML": rb"(?i)\s*<([?!]|html|table)",
}
# With more candidates, a few accents in a table of digits are taken for Chinese or Cyrillic.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def unpack(path: Path) -> bytes:
    """Return the bytes of the table in a file, which may be compressed or in an archive."""
    check_size(path.stat().st_size)
    data = path.read_bytes()
    for method, start in _PACKINGS.items():
        if re.match(start, data) and not WORKBOOK.match(data):
            try:
                with get_handle(io.BytesIO(data), "rb", compression=method, is_text=False) as file:
                    data = file.handle.read(MAX_TEXT_BYTES + 1)
            except Exception as error:  # each format has errors of its own
                raise InputError(f"{error}; unpack this {method} file first") from error
            check_size(len(data))
    return data


def check_size(size: int, limit: int = MAX_TEXT_BYTES) -> None:
    if size > limit:
        raise InputError(f"its size is past the limit of {limit:,} bytes; use fewer rows")


def as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """Return text as UTF-8 with plain line ends, and note an encoding that was only assumed."""
    data = data.removesuffix(b"\x1a")  # DOS ends a file with this
    kind = next((name for name, start in _OTHER_FORMATS.items() if re.match(start, data)), None)
    if encoding is None:
        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
        if "1252" in str(encoding := found["encoding"]) and not data.isascii():
            notes.append("Windows-1252 is assumed; if letters look wrong, pass the --encoding")
    if kind or encoding is None:
        raise InputError(f"it is {kind or 'not text'}; save it as CSV or as an .xlsx workbook")
    try:
        text = data.decode(encoding).removeprefix("\ufeff").replace("\0", "")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{error}; pass the file's --encoding, or save it as UTF-8") from error
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.encode()
