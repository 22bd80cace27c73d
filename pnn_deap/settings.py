"""How a part is asked for: its name or callable, its settings, and their spelling as text."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from pnn_deap.checks import number
from pnn_deap.errors import InputError

# A setting annotated with one of these is checked when the toolbox is made.
Rate = Annotated[float, Meta(ge=0, le=1)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Count = Annotated[int, Meta(ge=1)]
# Given as `mutate` is. The operator gets a list of functions of one individual.
Mutations = Sequence[Callable[..., tuple[Any]]]


@dataclass(frozen=True)
class Linear:
    """A setting that moves from `start` to `end` as the run's progress goes from 0 to 1."""

    start: float
    end: float

    def __post_init__(self) -> None:
        for name in ("start", "end"):
            object.__setattr__(self, name, number(f"Linear's {name}", getattr(self, name)))

    def at(self, progress: float) -> float:
        """Return the value at this progress."""
        return self.start * (1 - progress) + self.end * progress

    def __repr__(self) -> str:
        return f"Linear({self.start!r}, {self.end!r})"


@dataclass(frozen=True)
class Schedule:
    """A setting that is any function of the run's progress, which goes from 0 to 1.

    A bare function does as well, where the setting's annotation or default is a number. With
    `whole`, the value is rounded to a whole number.
    """

    function: Callable[[float], float]
    whole: bool = False  # round it, for a setting that counts

    def at(self, progress: float) -> float:
        """Return the value at this progress."""
        value = float(self.function(progress))
        return round(value) if self.whole else value

    def __repr__(self) -> str:
        return f"Schedule({Use(self.function).name})"


@dataclass(frozen=True)
class Use:
    """A part with its settings. `str` gives the spelling that `parse_uses` reads back."""

    part: Any
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        if isinstance(self.part, str):
            return self.part
        part = getattr(self.part, "func", self.part)
        return str(getattr(part, "__name__", type(part).__name__))

    def __str__(self) -> str:
        def spell(value: Any) -> str:
            # A function's repr holds its address, which would differ in every process.
            if isinstance(value, list) and any(isinstance(v, Use) or callable(v) for v in value):
                return repr([str(use(each)) for each in value])
            return Use(value).name if callable(value) else repr(value)

        settings = ", ".join(f"{key}={spell(value)}" for key, value in self.settings.items())
        return f"{self.name}({settings})" if settings else self.name


def use(name_or_callable: Any, /, **settings: Any) -> Use:
    """Return a part with its settings: `use("gray", bits=12)`, `use(my_mutation, rate=0.1)`."""
    settings = {
        key: value.item() if getattr(value, "shape", None) == () else value  # NumPy scalars
        for key, value in settings.items()
    }
    if isinstance(name_or_callable, Use):
        return Use(name_or_callable.part, name_or_callable.settings | settings)
    part = name_or_callable
    if type(part) is partial and not part.args and not hasattr(part, "needs"):
        return use(part.func, **part.keywords | settings)
    return Use(part, settings)


def parse_uses(text: str) -> list[Use]:
    """Read `gaussian(sigma=Linear(0.1, 0)), delete_worst`. Nothing in the text is executed."""
    uses, rest = [], text.strip()
    while rest:
        head = re.match(r"[\w.:-]+", rest)
        if head is None:
            raise _unreadable(text)
        settings, rest = _split_settings(rest[head.end() :].lstrip(), text)
        uses.append(Use(head.group(), settings))
        rest = rest.lstrip().removeprefix(",").lstrip()
    return uses


def one_use(kind: str, given: Any) -> Use:
    """Return the one part that is given as text, a callable, a `use` or a list of one of those."""
    uses = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        uses += parse_uses(entry) if isinstance(entry, str) else [use(entry)]
    if len(uses) != 1:
        raise InputError(f"{kind} is {given!r:.80}, which names {len(uses)}; pass exactly one")
    return uses[0]


def _split_settings(rest: str, text: str) -> tuple[dict[str, Any], str]:
    if not rest.startswith("("):
        return {}, rest
    # A ")" may be nested or in a string, so the settings end at the first one that parses.
    for closing in re.finditer(r"\)", rest):
        try:
            call = ast.parse("part" + rest[: closing.end()], mode="eval").body
            if isinstance(call, ast.Call) and not call.args:
                return {str(k.arg): _value(k.value) for k in call.keywords}, rest[closing.end() :]
        except (SyntaxError, ValueError, TypeError):
            continue
    raise _unreadable(text)


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Linear":
        return Linear(*map(ast.literal_eval, node.args))
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id, node.id)
    if isinstance(node, ast.Dict):
        return {_value(key): _value(value) for key, value in zip(node.keys, node.values) if key}
    return ast.literal_eval(node)


def _unreadable(text: str) -> InputError:
    return InputError(
        f"cannot read {text!r}; write NAME or NAME(setting=value, ...), "
        "such as 'gray(bits=12)' or 'bit_flip(rate=Linear(0.01, 0))'"
    )
