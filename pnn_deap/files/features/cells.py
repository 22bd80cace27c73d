"""What one cell means to a fitted model.

A Python export holds a copy of this source, so it imports only the standard library.
"""

import math
import re
from collections.abc import Iterable
from typing import Any

YES = ("1", "true", "t", "yes", "y", "on")
NO = ("0", "false", "f", "no", "n", "off")


def level_key(text: str) -> str:
    """Return what two spellings of one category have in common: 2 is 2.0, and "A b" is "ab"."""
    if "." in text:
        text = re.sub(r"^([-+]?\d+)\.0*$", r"\1", text)
    return text.casefold().replace(" ", "")


def flag(text: str) -> bool | None:
    """Return True for a way to write yes, False for a way to write no, and otherwise None."""
    key = level_key(text)
    return True if key in YES else False if key in NO else None


def level_places(levels: Iterable[str]) -> dict[str, int]:
    """Map the key of each level, and of its other spellings, to its place. "" is the empty cell."""
    places = {level_key(level): place for place, level in enumerate(levels)}
    aliases: dict[str, list[int]] = {}
    for key, place in places.items():
        aliases.setdefault(_without_zeros(key), []).append(place)
    yes = [place for key, place in places.items() if key in YES]
    no = [place for key, place in places.items() if key in NO]
    if len(places) == 2 and "" in places and yes:  # a tick or nothing
        no = [places[""]]
    if yes and no:  # alone, F may be female and N north
        aliases |= dict.fromkeys(YES, yes) | dict.fromkeys(NO, no)
    return {key: found[0] for key, found in aliases.items() if len(found) == 1} | places


def find_level(places: dict[str, int], text: str) -> int:
    """Return a cell's place among the levels, or -1 if it is new."""
    key = level_key(text)
    return places.get(key, places.get(_without_zeros(key), -1))


def _without_zeros(key: str) -> str:
    """Spreadsheets and pandas turn the code 02 into 2, and 1.50 into 1.5."""
    if not re.fullmatch(r"\d+(\.\d+)?", key):
        return key
    whole, _, fraction = key.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def unit_clash(given: str, fitted: str) -> str:
    """Return why a number in one unit cannot stand in for the other, or "" if it can."""
    # A spreadsheet holds 12% as 0.12, so a bare number is no percentage.
    if given == fitted or not ((given and fitted) or "%" in (given, fitted)):
        return ""
    return (
        f"the unit is {given or 'none'}, but the model was fitted on "
        f"{fitted or 'plain numbers'}; write them alike"
    )


def calendar(days: Any, origin: float, cycles: Iterable[str], maths: Any = math) -> list[Any]:
    """Return a date's inputs, given its days since 1970. With NumPy as `maths`, of many dates."""
    weekday = (days // 1 + 3) % 7  # 1970 began on a Thursday; Monday is 0
    turns = {"season": days / 365.2425, "weekday": weekday / 7, "time of day": days % 1}
    inputs = [days - origin]
    for cycle in cycles:
        inputs += [maths.sin(math.tau * turns[cycle]), maths.cos(math.tau * turns[cycle])]
    return [*inputs, 1.0 * (weekday >= 5)] if "weekday" in cycles else inputs
