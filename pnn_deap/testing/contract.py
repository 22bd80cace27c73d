"""Runs the rules of a contract, and says which one a part broke and where."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pnn_deap.errors import InputError, PluginError


class ContractError(PluginError, AssertionError):
    """A part broke a rule. The message names the part, the rule and the case."""


class Breach(Exception):
    """Raised inside a rule, with what was seen."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


@dataclass
class Report:
    """The rules that a part kept, the cases that they were tried in, and what went untried."""

    label: str
    rules: list[str] = field(default_factory=list)
    cases: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def rule(self, rule: str, case: str = "") -> Iterator[None]:
        """Turn any failure in the block into a `ContractError`."""
        try:
            yield
        except ContractError:
            raise
        except (Exception, SystemExit) as error:
            seen = str(error).removeprefix(self.label).lstrip(": ")
            if not isinstance(error, Breach | InputError):
                seen = f"it raised {type(error).__name__}: {error}"
            where = f" (with {case})" if case else ""
            raise ContractError(f"{self.label} breaks the rule '{rule}': {seen}{where}") from error
        if rule not in self.rules:
            self.rules.append(rule)
        if case:
            self.cases.add(case)

    def __str__(self) -> str:
        lines = [f"  ok    {rule}" for rule in self.rules] + [f"  note  {n}" for n in self.notes]
        return "\n".join([f"{self.label} passes", *lines])
