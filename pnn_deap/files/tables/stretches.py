"""Finds, with arrays, the long stretches of lines that are plainly rows of data.

Judging a row in Python takes three times as long as pandas takes to read it. The tests here err on
one side only: a line that fails them is judged like any other, which costs nothing but time.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pnn_deap.files.tables.body import COMMENT_MARKS, FOOTER_ROWS
from pnn_deap.files.tables.header import Header

_BLOCK_BYTES = 500_000  # a block's arrays then stay in the processor's cache
_NEWLINE, _QUOTE, _SPACE = b'\n" '
# A row is judged by its neighbours, and more strictly near the file's end. So both ends of a
# stretch are still read: these many rows at its start, and at its end.
_READ_FIRST, _READ_LAST = 2, FOOTER_ROWS + 1


class Stretch(NamedTuple):
    """Lines that each hold a whole row of data, and the place of the byte that follows them."""

    lines: range
    end: int


def line_starts(data: bytes) -> np.ndarray:
    """Return the place of each line's first byte, and then the length of the text."""
    starts = [start + 1 + np.flatnonzero(block[1:] == _NEWLINE) for start, block in _blocks(data)]
    return np.concatenate([[0], *starts]).clip(max=len(data))


def plain_stretches(
    data: bytes, starts: np.ndarray, separator: str, header: Header, first_line: int
) -> dict[int, Stretch]:
    """Return the stretches from `first_line` on, each under the number of the line before it."""
    is_plain = np.concatenate([_plain_lines(b, ord(separator), header) for _, b in _blocks(data)])
    is_plain[: first_line - 1] = False
    runs = np.flatnonzero(np.diff(is_plain, prepend=False, append=False)).reshape(-1, 2)
    runs += [_READ_FIRST, -_READ_LAST]
    return {
        above: Stretch(range(above + 1, last + 1), int(starts[last]))
        for above, last in runs[runs[:, 0] < runs[:, 1]].tolist()
    }


def _blocks(data: bytes) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each block's place, and its whole lines with a line end before and after each."""
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        lines = data[start:end] if data[end - 1] == _NEWLINE else data[start:end] + b"\n"
        yield start, np.frombuffer(b"\n" + lines, np.uint8)
        start = end


def _plain_lines(text: np.ndarray, separator: int, header: Header) -> np.ndarray:
    """Return whether each line is one row of the table's width, with values and no odd start."""
    is_end = text == _NEWLINE
    ends = np.flatnonzero(is_end)
    splits = text == separator
    if separator == _SPACE:  # a run of blanks is one separator
        splits[1:] &= text[:-1] != _SPACE
    plain = np.diff(ends) <= _BLOCK_BYTES  # a longer line may hold a cell that is past the limit
    if (text == _QUOTE).any():
        quoted, regular = _quoting(text, ends, separator)
        splits &= ~quoted
        plain &= regular

    cell_ends = np.flatnonzero(splits | is_end)[1:]
    plain &= _count_by_line(cell_ends, ends) == header.width
    last_bytes = text[cell_ends - 1]
    closed = np.flatnonzero(last_bytes == _QUOTE)
    last_bytes[closed] = text[cell_ends[closed] - 2]
    is_filled = ~_among(last_bytes, separator, _SPACE, _NEWLINE, _QUOTE)
    plain &= _count_by_line(cell_ends[is_filled], ends) >= min(2, header.width)
    return plain & ~_starts_oddly(text, ends[:-1] + 1, separator, header)


def _quoting(text: np.ndarray, ends: np.ndarray, separator: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which bytes lie in quotes, and which lines open them at cells and close them all."""
    toggles = text == _QUOTE
    quotes = np.flatnonzero(toggles)
    unclosed = _count_by_line(quotes, ends) % 2 == 1
    toggles[ends[1:][unclosed]] = True  # so that the next line starts outside quotes
    quoted = np.logical_xor.accumulate(toggles)
    opening = quotes[quoted[quotes]]
    stray = opening[~_among(text[opening - 1], separator, _NEWLINE, _QUOTE)]
    return quoted, ~unclosed & (_count_by_line(stray, ends) == 0)


def _starts_oddly(
    text: np.ndarray, starts: np.ndarray, separator: int, header: Header
) -> np.ndarray:
    """Return whether each line may be a comment, or a repeat of a line above the data."""
    starts = starts + (text[starts] == _QUOTE)
    odd = _among(text[starts], _SPACE, *(ord(mark[0]) for mark in COMMENT_MARKS))
    for first_cell in {row[0] for row in header.above}:
        name = first_cell.encode().partition(b'"')[0]  # a quote may be written twice
        lines = np.arange(len(starts))
        for offset, byte in enumerate(name):
            lines = lines[text[starts[lines] + offset] == byte]
        odd[lines[_among(text[starts[lines] + len(name)], separator, _NEWLINE, _QUOTE)]] = True
    return odd


def _count_by_line(places: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.diff(np.searchsorted(places, ends, side="right"))


def _among(text: np.ndarray, *wanted: int) -> np.ndarray:
    return np.logical_or.reduce([text == byte for byte in wanted])  # np.isin is slower on bytes
