"""Tells the rows of data from the other lines amid and below them, and notes each of those."""

import re
from collections import deque
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pnn_deap.errors import InputError
from pnn_deap.files.tables.header import Header, Row, filled, is_value, is_word, left_out
from pnn_deap.files.tables.spelling import clean, is_missing, spell

_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totaal|totale|sum|summe|gesamt):?", re.IGNORECASE)
_SUMMARY = re.compile(rf"(?i){_TOTAL.pattern}|(average|mean|median|min|max):?|.+:")
_SENTENCE = re.compile(r"```|\*+ ?\w|\D.*:|\D\S*( \S+){3}")
_ENDING = re.compile(r"(?i)\(?\d+ (row|record)s?\b|[-=_]{4,}$")
COMMENT_MARKS = ("#", "%", "//", ";")
FOOTER_ROWS = 50
_MOST_NOTES = 10


def data_rows(rows: Iterable[tuple[int, Row]], header: Header, spaced: bool) -> np.ndarray:
    """Return the first line of each row, its number of cells, and whether it is data."""
    found, odd = _scan(rows, header)
    width = header.width
    above, notes, blanks = [filled(row) for row in header.above], [], []
    # Where most words start with #, they are tags or colours rather than comments.
    tags = 2 * sum(str(row[0]).startswith("#") for row in header.rows) > len(header.rows)
    last, heading = True, -1  # whether no data lies below, and the latest repeat of the header
    for i, written in sorted(odd.items(), reverse=True):
        row, line = [clean(cell) for cell in written] + [""] * (width - len(written)), found[i][0]
        last = last and (i + 1 == len(found) or not found[i + 1][2])
        n_above = len(filled(odd[i - 1])) if i - 1 in odd else width  # cells in the row before
        apart = heading == i + 1 or n_above == 0 or len(written) == 1
        heading = i if filled(row) in above else heading
        keep = True
        if not filled(row):  # a lone column's empty cell is written "", unlike a blank line
            keep = width == len(written) == 1
            blanks += [line] * (not keep and not last)
        elif (
            heading == i
            or (heading == i + 1 and len(written) == 1 < width)
            or _is_comment(row, header, tags)
            or _is_remark(row, header, last, apart)
        ):
            keep = False
            notes.append(left_out(line, row))
        elif n_above < 2 <= len(header.valued) and all(is_word(row[j]) for j in header.valued):
            raise InputError(f"line {line} starts another table; give each a file of its own")
        elif (extra := filled(row[width:])) and not str(extra[0]).startswith("#"):
            fix = "put quotes around cells that hold the separator, or pass --separator or --header"
            raise InputError(f"line {line} has {len(written)} cells, not {width}; {fix}")
        elif spaced and header.valued and len(written) < width:  # which cell is missing?
            raise InputError(f"line {line} has {len(written)} cells, not {width}; write NA in gaps")
        found[i] = (line, len(written), keep)
    if not any(keep for _, _, keep in found):
        raise InputError("there are no rows of data")
    header.notes += notes[::-1][:_MOST_NOTES]
    header.notes += [f"{len(notes):,} lines in all are not data"] * (len(notes) > _MOST_NOTES)
    if blanks:  # they shift predictions against the file's rows
        header.notes.append(f"empty lines skipped: {len(blanks):,}, from line {blanks[-1]}")
    return np.array(found).T


def _scan(
    rows: Iterable[tuple[int, Row]], header: Header
) -> tuple[list[tuple[int, int, bool]], dict[int, Row]]:
    """Take every row for data, and return by position the odd and the last ones, to be judged."""
    width, starts = header.width, {row[0] for row in header.above}
    found, odd, after_gap = [], {}, False
    tail = deque[tuple[int, Row]](maxlen=min(FOOTER_ROWS, len(header.rows) + 2))
    for i, (line, row) in enumerate(rows):
        found.append((line, len(row), True))
        tail.append((i, row))
        sparse = len(row) != width or row.count("") >= max(1, width - 1)
        if sparse or after_gap or row[0] in starts or str(row[0]).startswith(COMMENT_MARKS):
            odd[i] = row
        after_gap = sparse and len(filled(row)) < 2
    return found, odd | dict(tail)


def _is_comment(row: Row, header: Header, tags: bool) -> bool:
    first = spell(row[0])
    if 0 in header.valued:
        return first.startswith(COMMENT_MARKS) and not is_missing(first)
    return bool(re.match(r"#(?!\d)", first)) and not (tags or is_missing(first))  # not "#1 seller"


def _is_remark(row: Row, header: Header, last: bool, apart: bool) -> bool:
    """Return whether a row is a title, a summary or a footnote, by its place and its words."""
    cells = filled(row)
    j, first, text = row.index(cells[0]), spell(cells[0]), " ".join(map(spell, cells))
    lone, n_words = len(cells) == 1 < header.width, sum(is_word(row[k]) for k in header.valued)
    if lone and apart and header.names and not filled(header.names[j : j + 1]):
        return True  # a stray cell, under no name
    if (last and _ENDING.match(text)) or (j in header.valued and _SUMMARY.fullmatch(first)):
        return True
    has_values = any(is_value(row[k]) for k in header.valued) and len(cells) <= header.width
    sentence = last and bool(_SENTENCE.match(text))
    if not is_word(first):
        return False
    if j in header.valued:  # but a full row is data with a slip, which is refused when it is used
        short = len(cells) < header.width and (last or (apart and not has_values))
        return short or (not has_values and (sentence or (last and n_words > 1)))
    others = [spell(other[j]) for other in header.rows if len(filled(other)) > len(cells)]
    wordy = all(len(text.split()) > len(other.split()) + 1 for other in others)
    misplaced = (lone and wordy) or (n_words > 0 and not has_values)
    return first not in others and ((lone and apart) or (sentence and misplaced))


def drop_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop rows labelled "Total" in a text column, if they do hold a sum of the rows above."""
    labelled = np.zeros(len(frame), bool)
    for _, column in frame.select_dtypes(exclude=["number", "datetime", "datetimetz"]).items():
        totals = [cell for cell in column.unique() if _TOTAL.fullmatch(str(cell))]
        labelled |= column.isin(totals).to_numpy()
    if not len(rows := np.flatnonzero(labelled)):
        return frame
    numbers = np.nan_to_num(frame.select_dtypes("float").to_numpy())
    sums = np.cumsum(numbers * ~labelled[:, None], axis=0)[rows]
    adds_up = np.isclose([sums, np.diff(sums, axis=0, prepend=0)], numbers[rows], rtol=1e-3)
    lines = frame.index[rows[(adds_up & (numbers[rows] != 0)).any(axis=(0, 2)) & (rows > 1)]]
    notes += [f"line {line} is not data: it is a total" for line in lines]
    return frame.drop(index=lines)
