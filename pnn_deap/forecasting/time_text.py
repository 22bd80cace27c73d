"""Rewrites times as grid operators spell them into the forms that the table reader knows."""

import pandas as pd

_DASH = r"(?: [-\u2013\u2014] | ?[\u2013\u2014] ?| to )"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?"
_ZONE_NAME = r"[ \[]+([A-Z][a-z]+/[A-Za-z_/]+)\]?$"
# Summer time is marked by DST, a star, a letter, or the zone's abbreviation, such as EDT or CEST.
_MARK = r"(?<=[\dMm]) ?\(?(?:\*+|[ABXabx]|(?!UTC|GMT)[A-Z]{2,4}[TZ])\)?$"
_MOST_OFFSETS = 3  # with more endings than this, 01:00-02:00 is a range and not a UTC offset


def is_text(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) == "string"


def plain_times(cells: pd.Series) -> pd.Series:
    """Return each range's start, without marks for summer time, and with colons in its clock."""
    if cells.dtype.kind in "fiu" and cells.dropna().between(1900e6, 2100e8).all():
        digits = cells.astype("Int64").astype("str")
        if digits.dropna().str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d[0-2]\d([0-5]\d)?").all():
            parts = r"^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)\d*$"
            return (digits + "00").str.replace(parts, r"\1-\2-\3 \4:\5", regex=True)
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "datetime":
        zoned = len({time.utcoffset() for time in cells.dropna().head(500)}) <= _MOST_OFFSETS
        return cells if zoned else cells.map(lambda time: time.replace(tzinfo=None))
    if not is_text(cells):
        return cells
    text = cells.astype("str").str.strip().str.replace(_ZONE_NAME, "", regex=True)
    text = _replace(text, rf"^([^:]*\d){_DASH}({_CLOCK})$", r"\1 \2")  # a date, then its clock
    text = _replace(text, rf"(?:{_DASH}|/(?=\d{{4}}-\d\d-\d\dT|P)).*$", "")
    if text.str.extract(rf"{_CLOCK}-({_CLOCK})$")[0].nunique() > _MOST_OFFSETS:
        text = _replace(text, rf"-{_CLOCK}$", "")
    text = _without_marks(text)
    text = _replace(text, r"(?<=\d{2})([ T]\d\d?)[.h](\d\d)(?:\.\d\d)?$", r"\1:\2")
    return _replace(text, r"^(\d+[-/.]\d+[-/.]\d+)[ T](?:HE? ?)?(\d\d?)$", r"\1 \2:00")


def plain_clocks(cells: pd.Series) -> pd.Series:
    """Return plain times of day, for cells such as 00:00 - 00:30, 23.00.00, HE02 or 2B."""
    if not is_text(cells):
        return cells
    text = _replace(cells.astype("str").str.strip(), r"^[A-Za-z]+ ?(?=\d)", "")
    text = _without_marks(_replace(text, rf"(?<=.)(?:{_DASH}|-).*$", ""))
    return _replace(text, r"^(\d\d?)[.h](\d\d)(?:\.\d\d)?$", r"\1:\2")


def named_zone(cells: pd.Series) -> str | None:
    """Return the zone of pandas' own times, or of stamps like 2024-01-31T14:00Z[Europe/London]."""
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        zone = cells.dtype.tz
        name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo's, or pytz's
        return None if name == "UTC" else name
    if not is_text(cells):
        return None
    names = cells.head(1).astype("str").str.extract(_ZONE_NAME)[0].dropna()
    return str(names.iloc[0]) if len(names) else None


def _without_marks(text: pd.Series) -> pd.Series:
    """The wall clock says enough: its repeated hour is known by appearing twice."""
    plain = _replace(_replace(text, _MARK, ""), r"(?<=\d)[AB](?=:\d\d)", "")
    if text.str.endswith(("BST", "BST)", "IST", "IST)")).any():  # then GMT marks the winter
        plain = _replace(plain, r" ?\(?GMT\)?$", "")
    return _replace(plain, r"\((UTC|GMT)\)$", r"\1")


def _replace(text: pd.Series, pattern: str, replacement: str) -> pd.Series:
    return text.str.replace(pattern, replacement, regex=True)
