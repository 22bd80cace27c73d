"""From a file to a table with named and typed columns."""

from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
from python_calamine import CalamineError

from pnn_deap.errors import InputError
from pnn_deap.files.tables import separators, text, unpacking
from pnn_deap.files.tables.body import drop_totals
from pnn_deap.files.tables.cells import Decimal, Source, Style, source_of
from pnn_deap.files.tables.codes import blank_codes
from pnn_deap.files.tables.header import Row, count_varying, find_header
from pnn_deap.files.tables.kinds import type_columns
from pnn_deap.files.tables.spelling import spell
from pnn_deap.files.tables.workbook import read_workbook


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    decimal: Decimal | None = None,
    day_first: bool | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Collection[float] | None = None,
    typed: bool = True,
    check_width: Callable[[int], None] | None = None,
) -> pd.DataFrame:
    """Return a text table or a workbook's sheet with typed columns, indexed by line number.

    `sheet` is a name or a number from 1. `header` is the line of the column names, or 0 for none;
    columns without a name are called "1", "2", ... `missing` lists the numbers that stand for a
    missing value, in place of those found. With `typed=False`, cells stay as they were written.
    `check_width` may refuse a text table from its first rows: it gets the count of columns whose
    numbers vary there.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is {decimal!r}; pass '.' or ','")
    source = Source()
    styles: dict[int, Style] = {}
    try:
        if unpacking.WORKBOOK.match(data := unpacking.unpack(Path(path))):
            cells, top = read_workbook(data, sheet, header, source.notes)
        else:
            data = separators.from_arff(unpacking.as_utf8(data, encoding, source.notes))
            separator = separators.find_separator(data) if separator is None else separator
            data, separator = separators.tidy(data, separator.replace(r"\t", "\t"))
            head = text.head_of(data, separator)
            if check_width:
                check_width(count_varying([row for _, row in head]))
            top = find_header(head, header, source.notes)
            cells, styles = text.read_body(data, separator, top, head[-1][0], typed)
    except (OSError, InputError, CalamineError, BadZipFile, pd.errors.ParserError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error
    if top.names and separator == " ":
        top.names[0] = top.names[0].removeprefix("#")
    labels = _labels(cells, top.names or [""] * top.width)
    frame = cells[list(labels.values())].set_axis(list(labels), axis=1).rename_axis("line")
    if typed:
        source.styles = {label: styles[j] for label, j in labels.items() if j in styles}
        frame = type_columns(frame, source.styles, decimal, day_first, separator)
        blank_codes(frame := drop_totals(frame, source.notes), source, missing)
    frame.attrs["source"] = source
    return frame


def table_notes(frame: pd.DataFrame) -> list[str]:
    """Return, in words, what `read_table` chose or assumed, and which lines it left out."""
    return list(source_of(frame).notes)


def _labels(cells: pd.DataFrame, names: Row) -> dict[str, int]:
    """Name the columns, but not those at the edges that have neither a name nor a value."""
    used = [j for j, name in enumerate(names) if name != "" or cells[j].notna().any()] or [0]
    labels: dict[str, int] = {}
    for number, j in enumerate(range(used[0], used[-1] + 1), 1):
        name = spell(names[j]) or str(number)
        while name in labels:
            name = f"{name} ({number})"
        labels[name] = j
    return labels
