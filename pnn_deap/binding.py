"""Gives a part its settings, `rng` and `context`, and holds operators to their contract."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError, PluginError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.settings import Linear, Rate, Use

_ARGUMENTS = {
    "mutation": ("individual",),
    "crossover": ("a", "b"),
    "selection": ("population", "k"),
    "survival": ("parents", "offspring", "k"),
}
_SUPPLIED = ("rng", "context")
# Outputs are checked until this is used up: a point for a call, more if it changed something.
_CHECK_BUDGET, _CHANGE_COST = 120, 30


def parameters(function: Callable[..., Any], skip: int = 0) -> dict[str, inspect.Parameter]:
    """Return the parameters that follow the first `skip`, which are passed by position."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # an annotation names something imported only for type checkers
        signature = inspect.signature(function)
    taken = signature.bind_partial(*[None] * skip).arguments
    return {name: each for name, each in signature.parameters.items() if name not in taken}


def check_settings(
    label: str, accepted: dict[str, inspect.Parameter], settings: dict[str, Any]
) -> None:
    """Refuse a setting that is misspelt, missing, or outside what its annotation allows."""
    named = {
        name: each
        for name, each in accepted.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL) and name not in _SUPPLIED
    }
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    for name, value in settings.items():
        if name in named:
            for progress in (0, 1):
                _check_value(label, named[name], _at(value, progress, _counts(named[name])))
        elif not takes_any:
            raise InputError(f"{label}: {unknown('setting', name, named)}")
    for name, each in named.items():
        if each.default is each.empty and name not in settings:
            raise InputError(f"{label} needs the setting {name!r}; give it with use(..., {name}=…)")


def _counts(parameter: inspect.Parameter) -> bool:
    """Return whether the setting is a whole number."""
    return int in (parameter.annotation, *get_args(parameter.annotation)[:1])


def _at(value: Any, progress: float, whole: bool) -> Any:
    if not isinstance(value, Linear):
        return value
    return round(value.at(progress)) if whole else value.at(progress)


def _check_value(label: str, parameter: inspect.Parameter, value: Any) -> None:
    wanted = Rate if parameter.name in ("rate", "indpb") else parameter.annotation
    if wanted is parameter.empty and type(parameter.default) in (int, float):
        wanted = float if isinstance(value, str) else Any
    literals = [each for each in (wanted, *get_args(wanted)) if get_origin(each) is Literal]
    if literals and isinstance(value, str) and value not in get_args(literals[0]):
        raise InputError(f"{label}: {unknown(parameter.name, value, get_args(literals[0]))}")
    if get_origin(wanted) is Annotated or wanted in (int, float, bool):
        try:
            msgspec.convert(value, wanted)
        except msgspec.ValidationError as error:
            advice = "pass a number from 0 to 1" if wanted is Rate else str(error).replace("`", "")
            raise InputError(f"{label}: {parameter.name} is {value!r}; {advice}") from None


@dataclass
class Operator:
    """An operator with everything that it will be called with, except individuals."""

    label: str
    function: Any
    keywords: dict[str, Any]
    counts: frozenset[str]  # the settings that are whole numbers
    unchecked: int = _CHECK_BUDGET

    @classmethod
    def bind(
        cls, kind: str, label: str, function: Any, chosen: Use, rng: Random, context: Genotype
    ) -> "Operator":
        try:
            accepted = parameters(function, len(_ARGUMENTS[kind]))
        except (TypeError, ValueError):
            shape = ", ".join(_ARGUMENTS[kind])
            raise PluginError(f"{label} must be a function that takes ({shape})") from None
        check_settings(label, accepted, chosen.settings)
        supplied = {k: v for k, v in zip(_SUPPLIED, (rng, context)) if k in accepted}
        counts = frozenset(name for name, each in accepted.items() if _counts(each))
        return cls(label, function, chosen.settings | supplied, counts)

    def at(self, progress: float) -> Callable[..., Any]:
        """Return the operator, in bulk if it has that form, with its keywords filled in."""
        call, keywords, schedules = self._bound
        for name, schedule in schedules:
            keywords[name] = _at(schedule, progress, name in self.counts)
        return call

    @cached_property
    def _bound(self) -> tuple[Callable[..., Any], dict[str, Any], list[tuple[str, Linear]]]:
        schedules = [item for item in self.keywords.items() if isinstance(item[1], Linear)]
        function = self.function.bulk if self.in_bulk else self.function
        return *_with_keywords(function, self.keywords), schedules

    @cached_property
    def in_bulk(self) -> bool:
        # A decorator that copies attributes would pass `bulk` on, and be skipped.
        bulk = getattr(self.function, "bulk", None)
        return bulk is not None and bulk is getattr(self.function, "__wrapped__", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_bound"}


def _with_keywords(function: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return a `partial` and its live keywords.

    A plain function is copied with new defaults instead, which halves the cost of a call.
    """
    if type(function) is FunctionType:
        code = function.__code__
        if keywords.keys() <= set(code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]):
            copy = FunctionType(
                code, function.__globals__, None, function.__defaults__, function.__closure__
            )
            copy.__kwdefaults__ = defaults = (function.__kwdefaults__ or {}) | keywords
            return copy, defaults
    call = partial(function, **keywords)
    return call, call.keywords


class Steps:
    """A toolbox alias: operators of one kind, applied in order at the context's progress.

    Keywords given in a call override the operators' settings.
    """

    # `Toolbox.register` would copy a __dict__ onto its wrapper.
    __slots__ = ("_calls", "_progress", "context", "kind", "operators")

    def __init__(self, kind: str, operators: Sequence[Operator], context: Genotype) -> None:
        self.kind, self.operators, self.context = kind, operators, context
        self._progress: float | None = None
        self._calls: list[tuple[Callable[..., Any], bool]] = []

    def __call__(self, *arguments: Any, **overrides: Any) -> Any:
        if self._progress != self.context.progress:
            self._prepare()
        for call, in_bulk in self._calls:
            if in_bulk:
                call(arguments, arguments.__getitem__, **overrides)
            else:
                arguments = call(*arguments, **overrides)
        return arguments

    def calls(self) -> list[tuple[Callable[..., Any], bool]]:
        """Return each operator, ready to call, and whether it is in bulk form."""
        if self._progress != self.context.progress:
            self._prepare()
        return self._calls

    def check_again(self) -> None:
        """Check the operators' next outputs too, to name one whose fault is rare."""
        for operator in self.operators:
            operator.unchecked = sys.maxsize
        self._progress = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Steps, (self.kind, self.operators, self.context)

    def _prepare(self) -> None:
        progress = self.context.progress
        self._calls = [
            (partial(self._checked, operator, operator.at(progress)), False)
            if operator.unchecked > 0
            else (operator.at(progress), operator.in_bulk)
            for operator in self.operators
        ]
        self._progress = progress

    def _checked(self, operator: Operator, call: Any, *arguments: Any, **overrides: Any) -> Any:
        varies = self.kind in ("mutation", "crossover")
        before = [(list(each), getattr(each, "shared", ())) for each in arguments] if varies else []
        try:
            if operator.in_bulk:
                call(result := arguments, arguments.__getitem__, **overrides)
            else:
                result = call(*arguments, **overrides)
        except Exception as error:
            error.add_note(f"raised by {operator.label}")
            raise
        if varies:
            fault = self._shape_fault(arguments, result)
            changed = fault or before != [(list(each), each.shared) for each in result]
            if changed and not fault:
                faults = filter(None, map(self.context.fault, result))
                fault = next((f"an invalid individual: {each}" for each in faults), None)
        else:
            changed, fault = True, self._choice_fault(arguments, overrides, result)
        if fault:
            raise PluginError(f"{operator.label} returned {fault}")
        operator.unchecked -= _CHANGE_COST if changed else 1
        if operator.unchecked <= 0:
            self._progress = None
        return result

    def _shape_fault(self, arguments: tuple[Any, ...], result: Any) -> str | None:
        wanted = self.context.individual_class
        if type(result) not in (tuple, list) or len(result) != len(arguments):
            shape = "(individual,)" if len(arguments) == 1 else "(a, b)"
            return f"{_sketch(result)}; a {self.kind} returns the tuple {shape}"
        for each in result:
            if not isinstance(each, wanted):
                return f"{_sketch(each)} in place of a {wanted.__name__}; edit the one passed in"
        if len(result) == 2 and result[0] is result[1] and arguments[0] is not arguments[1]:
            return "one individual twice"
        return None

    def _choice_fault(self, arguments: Any, overrides: dict[str, Any], result: Any) -> str | None:
        k = overrides["k"] if "k" in overrides else arguments[-1]
        if not isinstance(result, list) or len(result) != k:
            return f"{_sketch(result)}; a {self.kind} returns a list of k = {k} individuals"
        strangers = [each for each in result if not hasattr(each, "fitness")]
        return f"a list that holds {_sketch(strangers[0])}, not individuals" if strangers else None


def _sketch(value: Any) -> str:
    if value is None:
        return "None"
    length = f" of length {len(value)}" if isinstance(value, list | tuple) else ""
    return f"a {type(value).__name__}{length}"
