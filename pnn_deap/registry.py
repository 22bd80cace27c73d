"""Finds installed parts through entry points. Only a part that is asked for is imported."""

import importlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError, PluginError

KINDS = ("encoding", "mutation", "crossover", "selection", "survival", "genotype", "problem")


@dataclass(frozen=True)
class Part:
    kind: str
    entry: EntryPoint

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def package(self) -> str:
        return _distribution(self.entry.dist)[0]

    @property
    def version(self) -> str:
        return _distribution(self.entry.dist)[1]

    @property
    def qualified_name(self) -> str:
        """The name that stays unambiguous when two packages claim `name`."""
        return f"{self.package}:{self.name}"

    def load(self) -> Any:
        try:
            return self.entry.load()
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"the {self.kind} {self.name!r} of the package {self.package} failed to import: "
                f"{type(error).__name__}: {error}"
            ) from error


def installed(kind: str) -> list[Part]:
    """Return every installed part of a kind, by name, without importing any."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    entries = _entry_points().select(group=f"pnn_deap.{kind}s")
    return sorted((Part(kind, entry) for entry in entries), key=lambda part: part.name)


def find(kind: str, name: str) -> Part:
    """Return the part called `name` or `package:name`."""
    matches = _matches(kind, name)
    if not matches:
        refresh()  # it may have been installed since, as happens in a notebook
        matches = _matches(kind, name)
    if not matches:
        for other in KINDS:
            if _matches(other, name):
                choices = ", ".join(part.name for part in installed(kind))
                raise InputError(f"{name!r} is a {other}, not a {kind}. Choose from: {choices}")
        raise unknown(kind, name, (part.name for part in installed(kind)))
    if len(matches) > 1:
        raise PluginError(
            f"the {kind} {name!r} is claimed by {' and '.join(p.package for p in matches)}; "
            f"choose one as {' or '.join(repr(p.qualified_name) for p in matches)}"
        )
    return matches[0]


def refresh() -> None:
    """Look again for installed packages."""
    importlib.invalidate_caches()
    _entry_points.cache_clear()
    _distribution.cache_clear()


def _matches(kind: str, name: str) -> list[Part]:
    package, _, short = name.rpartition(":")
    return [
        part
        for part in installed(kind)
        if part.name == short and (not package or _normal(package) == _normal(part.package))
    ]


def _normal(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


@cache
def _entry_points() -> Any:
    return entry_points()


@cache
def _distribution(distribution: Any) -> tuple[str, str]:
    metadata = distribution.metadata  # parsed again on every access
    return metadata["Name"], metadata["Version"]
