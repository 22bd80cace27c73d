"""A whole table model as Python statements, from a `row` of cells to its `prediction`."""

import re
from collections.abc import Iterator
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from pnn_deap.files.features.cells import NO, YES, level_places
from pnn_deap.files.features.kinds import Input, Number, Text
from pnn_deap.files.tables.spelling import INVISIBLE, MISSING

if TYPE_CHECKING:
    from pnn_deap.table_models.model import TableModel

_TURNS = {"season": "days / 365.2425", "weekday": "when.weekday() / 7", "time of day": "days"}
_OWN_NAMES = re.compile(
    r"[a-wyz]\d*|row|days|when|datetime|timedelta|re|unicodedata|str|min|max|sum|cos|exp|log|pi"
    r"|sin|sqrt|tanh|tail|sigmoid|gaussian|at_least|at_most"
    r"|tidied|is_empty|folded|read_category|read_flag"
)

# The rules by which `predict` reads a cell, in few enough lines to stand above the model.
_EMPTY = f"""\
def tidied(cell):
    text = re.sub(r'{INVISIBLE.pattern}', '', str(cell))
    return ' '.join(unicodedata.normalize('NFC', text).split())
def is_empty(cell):
    markers = r'{MISSING.pattern}'
    return re.fullmatch(markers, tidied(cell), re.IGNORECASE) is not None"""
_FOLDED = r"""def folded(cell):  # case and spaces do not count, and 2.0 is 2
    return re.sub(r'^([-+]?\d+)\.0*$', r'\1', tidied(cell)).casefold().replace(' ', '')"""
_CATEGORY = r"""def read_category(cell, values, new):
    key = '' if is_empty(cell) else folded(cell)
    without_zeros = re.sub(r'^0*(\d+?)(?:(\.\d*[1-9])0*|\.0+)?$', r'\1\2', key)
    return values.get(key, values.get(without_zeros, new))"""
_FLAG = f"""\
def read_flag(cell):
    if folded(cell) in {YES}: return 1
    if folded(cell) in {NO}: return 0
    return cell"""


def formula(model: "TableModel") -> str:
    """Return statements that read the dict `row`, and set `prediction`."""
    from pnn_deap.export.interface import Interface
    from pnn_deap.export.python_source import arithmetic_source

    scaling = model.scaling
    lines = ["import re, unicodedata", "from math import cos, exp, log, pi, sin, sqrt, tanh"]
    if model.features.has_dates:
        lines.append("from datetime import datetime, timedelta")
    lines += [*_readers(model.features.used), ""]
    names = _variables(model.features.names)
    for column, inputs in model.features.blocks():
        lines += _inputs(column, names[inputs])
    arithmetic = arithmetic_source(Interface.of(model.network))
    arithmetic = re.sub(r"\bx\[(\d+)\]", lambda found: names[int(found[1])], arithmetic)
    lines += ["", f"y = [0.0] * {scaling.n_outputs}", arithmetic]
    if scaling.classes:
        logits = "[0.0, *y]" if scaling.n_outputs == 1 else "y"
        lines += [
            f"logits = {logits}",
            "top = max(logits)",
            "odds = [exp(logit - top) for logit in logits]",
            "probabilities = [each / sum(odds) for each in odds]",
            f"prediction = {list(scaling.classes)!r}[logits.index(top)]",
        ]
    else:
        lines.append(f"prediction = {'y[0]' if scaling.n_outputs == 1 else 'y'}")
    return "\n".join(lines) + "\n"


def _readers(columns: list[Input]) -> Iterator[str]:
    """Yield the functions that these columns need."""
    has_text = any(isinstance(column, Text) for column in columns)
    has_flags = any(isinstance(column, Number) and column.yes_or_no for column in columns)
    yield _EMPTY
    if has_text or has_flags:
        yield _FOLDED
    if has_text:
        yield _CATEGORY
    if has_flags:
        yield _FLAG


def _variables(names: list[str]) -> list[str]:
    """Return a distinct identifier for each input, as like its name as it can safely be."""
    variables: dict[str, None] = {}
    for place, name in enumerate(names):
        word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        unusable = not word.isidentifier() or iskeyword(word) or _OWN_NAMES.fullmatch(word)
        variables[f"_{place}_{word}" if unusable or word in variables else word] = None
    return list(variables)


def _inputs(column: Input, names: list[str]) -> Iterator[str]:
    cell, assigned = f"row[{column.name!r}]", ", ".join(names)

    def spelled(values: list[float]) -> Any:
        return tuple(values) if len(values) > 1 else values[0]

    if isinstance(column, Number):
        gap = f"is_empty({cell})" + (f" or {cell} in {column.codes}" if column.codes else "")
        value = f"read_flag({cell})" if column.yes_or_no else cell
        yield f"{names[0]} = {column.median!r} if {gap} else {value}"
        if column.flag_missing:
            yield f"{names[1]} = {gap}"
    elif isinstance(column, Text):
        rows = column.table().tolist()
        values = {key: spelled(rows[place]) for key, place in level_places(column.levels).items()}
        yield f"{assigned} = read_category({cell}, {values!r}, new={spelled(column.unseen)!r})"
    else:
        waves = [f"{wave}(2 * pi * {_TURNS[c]})" for c in column.cycles for wave in ("sin", "cos")]
        weekend = ["when.weekday() >= 5"] * ("weekday" in column.cycles)
        yield f"if is_empty({cell}):"
        yield f"    {assigned} = {spelled(column.means)!r}"
        yield "else:"
        yield f"    when = datetime.fromisoformat(tidied({cell})).replace(tzinfo=None)"
        yield "    days = (when - datetime(1970, 1, 1)) / timedelta(days=1)"
        for name, value in zip(names, [f"days - {column.origin!r}", *waves, *weekend]):
            yield f"    {name} = {value}"
