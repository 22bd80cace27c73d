"""Finds a text table's separator. The csv module then gives its rows, and pandas its columns."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables.cells import Style
from pnn_deap.files.tables.dates import is_date
from pnn_deap.files.tables.header import Header, Row, is_value
from pnn_deap.files.tables.spelling import is_missing, parse_number

MAX_LINE_LENGTH = 1_000_000
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'(?<![^,;\t| \n])"(?:[^"]++|"")*+"')
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_WIDE_GAP = re.compile(r" *+\t[ \t]*+|  ++")
_NOT_THOUSANDS = re.compile(r"(?m)[.,](\d\d?|\d{4,})\b|^-?0?[.,]\d")  # 1.5 or 0.123
_COMMON_MARKERS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-"]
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


def rows_of(data: bytes, separator: str) -> Iterator[tuple[int, Row]]:
    """Yield each row's first line, and its cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    texts = chain(map(bytes.decode, io.BytesIO(data)), "\n")  # an open quote takes in the last
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    line, row = 1, []
    try:
        for row in reader:
            yield (start := line), row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"a cell on line {line} is longer than the limit: {error}") from error
    if row:
        raise InputError(f"a quote opened on line {start} is never closed; close it")


def columns_of(
    data: bytes, separator: str, rows: np.ndarray, header: Header, typed: bool
) -> tuple[pd.DataFrame, dict[int, Style]]:
    """Return the data of `data_rows` as columns, and the styles of those that pandas has typed."""
    lines, sizes, keep = rows
    wanted = np.repeat([0, *keep], np.diff([1, *lines], append=lines[-1] + 1))
    data = b"".join(compress(io.BytesIO(data), wanted.tolist()))
    columns = range(max(header.width, sizes[keep > 0].max()))
    heads = {j: [r[j] for r in header.rows if not is_missing(r[j])] for j in header.valued if typed}
    proven = {j: _NOT_THOUSANDS.search("\n".join(cells)) for j, cells in heads.items()}
    mark: Any = next((proof[0].strip("-0123456789") for proof in proven.values() if proof), ".")

    def parse(plain: Collection[int]) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                names=columns,
                dtype={j: object for j in columns if j not in plain},
                na_values={j: _COMMON_MARKERS if j in plain else [""] for j in columns},
                keep_default_na=False,
                decimal=mark,
                skipinitialspace=True,
                skip_blank_lines=False,
            )

    cells, styles = parse(heads), {}
    for j, written in heads.items():
        values = cells[j].to_numpy()
        if values.dtype.kind == "i" or (
            values.dtype == float and proven[j] and not np.isinf(values).any()
        ):
            spellings = {parse_number(cell)[mark == ","]: cell for cell in reversed(written)}
            styles[j] = Style(mark if proven[j] else None, spellings=spellings)
    return cells if len(styles) == len(heads) else parse(styles), styles
