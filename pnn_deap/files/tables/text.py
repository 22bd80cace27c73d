"""Reads a text table. The csv module gives the rows to judge, and pandas the columns."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables.body import data_rows
from pnn_deap.files.tables.cells import Style
from pnn_deap.files.tables.header import HEAD_ROWS, Header, Row
from pnn_deap.files.tables.separators import MAX_LINE_LENGTH
from pnn_deap.files.tables.spelling import is_missing, parse_number
from pnn_deap.files.tables.stretches import Stretch, line_starts, plain_stretches

_NOT_THOUSANDS = re.compile(r"(?m)[.,](\d\d?|\d{4,})\b|^-?0?[.,]\d")  # 1.5 or 0.123
_COMMON_MARKERS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-"]


def head_of(data: bytes, separator: str) -> list[tuple[int, Row]]:
    """Return the first rows, each with the line that it starts on."""
    return list(islice(_rows(data, separator, {}), HEAD_ROWS))


def read_body(
    data: bytes, separator: str, header: Header, head_end: int, typed: bool
) -> tuple[pd.DataFrame, dict[int, Style]]:
    """Return the rows of data by line, and the styles of the columns that pandas has typed.

    `head_end` is the line of the last row in which the header was looked for.
    """
    starts = line_starts(data)
    stretches = plain_stretches(data, starts, separator, header, head_end)
    judged = islice(_rows(data, separator, stretches), header.start, None)
    lines, sizes, keep = data_rows(judged, header, spaced=separator == " ")
    # A stretch goes with the row before it, which is data too.
    bounds = np.append(starts[np.minimum(lines, len(starts)) - 1], len(data))
    pieces = bounds[np.flatnonzero(np.diff(keep, prepend=0, append=0))].reshape(-1, 2)
    body = b"".join(memoryview(data)[start:end] for start, end in pieces.tolist())
    width = max(header.width, sizes[keep > 0].max())
    cells, styles = _columns(body, separator, range(width), header, typed)

    skipped = [stretches[line].lines for line in stretches.keys() & lines.tolist()]
    numbers = [lines[keep > 0], *(np.arange(each.start, each.stop) for each in skipped)]
    cells.index = np.sort(np.concatenate(numbers))
    return cells, styles


def _rows(
    data: bytes, separator: str, stretches: Mapping[int, Stretch]
) -> Iterator[tuple[int, Row]]:
    """Yield each row's first line and its cells, but leap over the rows of the `stretches`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    file = io.BytesIO(data)
    texts = chain(map(bytes.decode, file), "\n")  # an open quote takes in the last
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    line, row, n_skipped = 1, [], 0
    try:
        for row in reader:
            yield (start := line), row
            if stretch := stretches.get(start):
                file.seek(stretch.end)
                n_skipped += len(stretch.lines)
            line = reader.line_num + n_skipped + 1
    except csv.Error as error:
        raise InputError(f"a cell on line {line} is longer than the limit: {error}") from error
    if row:
        raise InputError(f"a quote opened on line {start} is never closed; close it")


def _columns(
    data: bytes, separator: str, columns: range, header: Header, typed: bool
) -> tuple[pd.DataFrame, dict[int, Style]]:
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
