"""Finds a column by what the user typed."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pandas as pd

from pnn_deap.errors import InputError

_MOST_CHOICES = 30


def find_column(frame: pd.DataFrame, name_or_number: str | int, what: str = "column") -> Any:
    """Return a column's label: by exact name, then ignoring case and spaces, then number from 1."""
    labels, wanted = list(frame.columns), str(name_or_number).strip()
    if (label := match_name(labels, str(name_or_number))) is not None:
        return label
    if re.fullmatch(r"\d{1,9}", wanted) and 1 <= int(wanted) <= len(labels):
        return labels[int(wanted) - 1]
    raise InputError(f"there is no {what} {wanted!r}; {suggest_name(labels, wanted)}")


def find_columns(frame: pd.DataFrame, names: Iterable[str | int]) -> list[Any]:
    """Return the labels of several columns. "a,b" is two of them, unless a column has that name."""
    labels = []
    for name in map(str, [names] if isinstance(names, str) else names):
        parts = name.split(",") if match_name(frame.columns, name) is None else [name]
        labels += [find_column(frame, part) for part in parts]
    return labels


def match_name(labels: Iterable[Any], name: str) -> Any:
    """Return the label that is `name`, exactly or else but for case and spaces, or None."""
    labels, key = list(labels), _key(name)
    found = [label for label in labels if str(label) == name]
    found = found or [label for label in labels if _key(label) == key]
    if len(found) > 1:
        raise InputError(f"{name!r} could be any of the columns {found}; rename one of them")
    return found[0] if found else None


def is_numbered(labels: list[Any]) -> bool:
    """Return whether these are the labels of a table without a header."""
    return labels == [str(number + 1) for number in range(len(labels))]


def suggest_name(labels: Iterable[Any], name: str) -> str:
    """Return the end of a message about an unknown name: the nearest label, and the choices."""
    names = {_key(label): repr(str(label)) for label in labels}
    nearest = difflib.get_close_matches(_key(name), names, n=1)
    nearest = nearest or [key for key in names if len(_key(name)) > 2 and _key(name) in key]
    choices = ", ".join(islice(names.values(), _MOST_CHOICES))
    choices += ", ..." if len(names) > _MOST_CHOICES else ""
    return (f"did you mean {names[nearest[0]]}? " if nearest else "") + f"choose from: {choices}"


def _key(name: Any) -> str:
    return re.sub(r"^# |[\s_]", "", unicodedata.normalize("NFKC", str(name)).casefold())
