"""What one cell says: nothing, a number or a clock time. Exports embed these rules, so only the
standard library is used.
"""

import math
import re
import unicodedata
from numbers import Real
from typing import Any

NO_VALUE = re.compile(r"|\?+|n/a|#n/a|nan|nat|null|<na>|\\n|#[a-z/0]+[!?]", re.IGNORECASE)
# Among numbers these mean "missing" too, but among words each can be a real label.
_NO_NUMBER = r"n\.?[ad]\.?|none|nil|missing|unknown|[-\u2013\u2014.*]+"
MISSING = re.compile(f"{NO_VALUE.pattern}|{_NO_NUMBER}", re.IGNORECASE)
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\ufeff]")
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|(?:USD|EUR|GBP|CHF) )"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<minus>-?)"
    rf" ?(?P<unit>(?:[%‰]|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23]?)?)"
)
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,']\d{3})+)(?:\.\d*)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_SIGNS = str.maketrans("\u2212\u2013\u2019", "--'")
_POINT_ONLY = re.compile(r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d{3})")  # the common case, met early
_CLOCK = re.compile(
    r"(-?)(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([AaPp])\.?[Mm]\.?)?"
)
_LONGEST_NUMBER = 60


def is_missing(cell: Any) -> bool:
    """Return whether a cell is empty or holds a marker such as NA, ? or ***."""
    return isinstance(cell, str) and bool(MISSING.fullmatch(cell))


def clean(cell: Any) -> Any:
    """Return a real number as a float, and anything else as tidy text."""
    if not isinstance(cell, (str, bool)) and isinstance(cell, Real):
        return float(cell) if cell == cell else ""  # NaN is an empty cell
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.split())


def spell(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def parse_number(cell: Any) -> tuple[float, float, str]:
    """Return a cell's value with a decimal point, its value with a decimal comma, and its unit."""
    if isinstance(cell, float):
        return cell, cell, ""
    if _POINT_ONLY.fullmatch(cell):
        return float(cell), math.nan, ""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if len(text) > _LONGEST_NUMBER or not (match := _NUMBER.fullmatch(text)):
        hours = clock_seconds(text[:_LONGEST_NUMBER]) / 3600
        return hours, hours, ""
    sign, currency, inner_sign, digits, exponent, minus, unit = match.groups()
    signs, digits = sign + inner_sign + minus, digits.replace(" ", "'")

    def value(digits: str) -> float:
        bare = digits.replace("'", "").replace(",", "")
        muddled = len(signs) > 1 or (currency and unit) or (exponent and bare != digits)
        valid = _WITH_POINT.fullmatch(digits) and not muddled
        return float(signs + bare + exponent) if valid else math.nan

    return value(digits), value(digits.translate(_SWAP_MARKS)), currency.strip() + unit


def is_number(cell: Any) -> bool:
    point, comma, _ = parse_number(cell)
    return not (math.isnan(point) and math.isnan(comma))


def clock_seconds(text: str) -> float:
    """Return a time of day or a duration in seconds, or NaN."""
    if not (match := _CLOCK.fullmatch(text)):
        return math.nan
    sign, days, hours, minutes, seconds, half = match.groups("")
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours) + 24 * int(days or 0)
    total = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".") or 0)
    return -total if sign else total
