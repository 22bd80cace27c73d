"""Finds installed parts through entry points. Only a part that is asked for is imported."""

import importlib
import inspect
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from typing import Any

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError, PluginError

KINDS = (
    "encoding",
    "mutation",
    "crossover",
    "selection",
    "survival",
    "genotype",
    "preset",
    "problem",
    "loss",
    "transfer",
    "network",
)
OWN_PACKAGE = "pnn-deap"


@dataclass(frozen=True)
class Part:
    kind: str
    name: str
    package: str
    version: str
    entry: EntryPoint

    @property
    def qualified_name(self) -> str:
        """The name that stays unambiguous when two packages claim `name`."""
        return f"{self.package}:{self.name}"

    @property
    def unique_name(self) -> str:
        """The shortest name that finds this part."""
        return self.name if len(_matches(self.kind, self.name)) == 1 else self.qualified_name

    @property
    def label(self) -> str:
        """How messages name the part."""
        return f"the {self.kind} {self.name!r} ({self.package})"

    def load(self) -> Any:
        try:
            return self.entry.load()
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"{self.label} failed to import: {type(error).__name__}: {error}"
            ) from error

    def summary(self) -> str:
        """Import the part, and return the first line of its docstring, or else of its module's."""
        loaded = self.load()
        text = getattr(loaded, "func", loaded).__doc__ or sys.modules[self.entry.module].__doc__
        return inspect.cleandoc(text or "").partition("\n")[0]


def installed(kind: str) -> list[Part]:
    """Return every installed part of a kind, by name, without importing any."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    return list(_parts()[kind])


def find(kind: str, name: str, prefer: Sequence[str] = ()) -> Part:
    """Return the part called `name` or `package:name`.

    If several packages claim the name, the first in `prefer` wins; without one, it is an error.
    """
    matches = _matches(kind, name)
    if not matches:
        refresh()  # a notebook installs packages while it runs
        kinds = _known_kinds_of(name)
        if not kinds:
            raise unknown(kind, name, (part.unique_name for part in installed(kind)))
        if kind not in kinds:
            choices = ", ".join(part.name for part in installed(kind))
            raise InputError(
                f"{name!r} is among the {plural(kinds[0])}, not the {plural(kind)}. "
                f"Choose from: {choices}"
            )
        matches = _matches(kind, name)
    if len(matches) == 1:
        return matches[0]
    for package in prefer:
        for part in matches:
            if part.package == package:
                return part
    raise PluginError(
        f"the {kind} {name!r} is claimed by {' and '.join(p.package for p in matches)}; "
        f"choose one as {' or '.join(repr(p.qualified_name) for p in matches)}"
    )


def kinds_of(name: str) -> list[str]:
    """Return the kinds that have a part of this name. If none has, look for new packages first."""
    if not _known_kinds_of(name):
        refresh()
    return _known_kinds_of(name)


def refresh() -> None:
    """Look again for installed packages."""
    importlib.invalidate_caches()
    _parts.cache_clear()


def plural(kind: str) -> str:
    """Return a kind's plural, which also names its group of entry points."""
    return f"{kind}es" if kind.endswith("s") else f"{kind}s"


def normal_name(package: str) -> str:
    """Return the spelling under which pip compares the names of packages."""
    return re.sub(r"[-_.]+", "-", package).lower()


def _known_kinds_of(name: str) -> list[str]:
    return [kind for kind in KINDS if _matches(kind, name)]


def _matches(kind: str, name: str) -> list[Part]:
    package, _, short = name.rpartition(":")
    return [
        part
        for part in installed(kind)
        if part.name == short and (not package or normal_name(package) == normal_name(part.package))
    ]


@cache
def _parts() -> dict[str, list[Part]]:
    @cache  # `metadata` is parsed again on every access
    def identify(distribution: Distribution) -> tuple[str, str]:
        metadata = distribution.metadata
        return metadata["Name"], metadata["Version"]

    entries = entry_points()
    return {
        kind: sorted(
            (
                Part(kind, entry.name, *identify(entry.dist), entry)
                for entry in entries.select(group=f"pnn_deap.{plural(kind)}")
            ),
            key=lambda part: (part.name, part.package),
        )
        for kind in KINDS
    }
