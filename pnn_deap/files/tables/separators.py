"""Finds what separates a text table's cells, and rewrites the text so that one character does."""

import io
import re
from collections import Counter

from pnn_deap.errors import InputError
from pnn_deap.files.tables.dates import is_date
from pnn_deap.files.tables.header import is_value

MAX_LINE_LENGTH = 1_000_000
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'"(?<![^,;\t| \n]")(?:[^"]++|"")*+"')
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_WIDE_GAP = re.compile(r" *+\t[ \t]*+|  ++")
_NEVER = "\x1f"  # a character that text does not hold


def from_arff(data: bytes) -> bytes:
    """Return an ARFF file as CSV with the same line numbers, and any other file as it is."""
    if not re.match(rb"(?i)(?:\s|%.*+)*+@relation\b", data):
        return data
    top, *rest = re.split(rb"(?im)^ *@data\b.*", re.sub(rb"(?m)^%.*", b"", data), maxsplit=1)
    if not rest or re.match(rb"\s*\{", rest[0]):
        raise InputError("it is sparse ARFF, or has no data; save it as CSV")
    names = re.findall(rb"""(?im)^ *@attribute\s+('.*?'|".*?"|\S+)""", top)
    text = b"\n" * top.count(b"\n") + b",".join(names) + rest[0]
    return re.sub(rb"(?<![^,\s])'((?:[^'\\\n]|\\.)*+)'", rb'"\1"', text)


def find_separator(data: bytes) -> str:
    """Return a character, " " for any blanks, "  " for two or more, or "" for a lone column."""
    text = _QUOTED.sub("q", data[: 2 * MAX_LINE_LENGTH].decode(errors="ignore"))
    lines = [line.strip(" ") for line in text.split("\n")[:_SAMPLE_LINES] if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "```"))] or lines or [""]
    late = lines[len(lines) // 2 :]  # below any titles

    def merit(mark: str) -> tuple[int, int]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        return counts.total(), max(counts.values())

    aligned = all(re.search(r"\d\.?  +[-\d]", line) for line in late)  # then a tab is a blank too
    marks = ";|," if aligned else "\t;|,"
    words = [word for line in late for word in line.split()]
    decimals = all(_COMMA_NUMBER.fullmatch(w) for line in lines for w in line.split() if "," in w)
    if decimals and not all(map(_COMMA_NUMBER.fullmatch, lines)):
        marks = marks.replace(",", "")
    if common := [mark for mark in marks if 2 * sum(mark in line for line in late) >= len(late)]:
        return max(common, key=merit)  # the first of equals, since commas occur within cells
    spaced = sum(len(line.split()) > 1 for line in late) > 0.7 * len(late)
    if not spaced or all(map(is_date, late)) or not (" " in lines[0] or any(map(is_value, words))):
        return ""
    gaps = {len(_WIDE_GAP.findall(line)) for line in lines}
    uneven = len({len(line.split()) for line in lines}) > 1
    return "  " if uneven and len(gaps) == 1 and gaps != {0} else " "


def tidy(data: bytes, separator: str) -> tuple[bytes, str]:
    """Return the text and a character that splits it, whatever `find_separator` gave."""
    if not re.fullmatch(r'(?a)[^"\r\n\x80-\U0010ffff]?|  ', separator):
        raise InputError(f"separator is {separator!r}; pass one character, such as ';'")
    if separator in (" ", "  "):  # and the # before names or a comment is no cell
        data = b"\n".join(re.sub(rb"^# +", b"#", line.strip()) for line in io.BytesIO(data))
    if separator == "  ":
        return _WIDE_GAP.sub("\t", data.decode()).encode(), "\t"
    return data.replace(b"\t", b" ") if separator == " " else data, separator or _NEVER
