"""Checks a part's settings against its signature, before any work starts."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError
from pnn_deap.settings import Count, Linear, Mutations, Rate, Schedule

Parameters = dict[str, inspect.Parameter]
SUPPLIED = ("rng", "context", "state")
_EMPTY = inspect.Parameter.empty
_PROBABILITIES = ("rate", "indpb")
_TRIAL_PROGRESS = (0.0, 1.0, 0.25, 0.5, 0.75)


def parameters(function: Callable[..., Any], skip: int = 0) -> Parameters:
    """Return the parameters that follow the first `skip`, which are passed by position."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # an annotation names something imported only for type checkers
        signature = inspect.signature(function)
    taken = signature.bind_partial(*[None] * skip).arguments
    return {name: each for name, each in signature.parameters.items() if name not in taken}


def check_settings(label: str, accepted: Parameters, settings: dict[str, Any]) -> None:
    """Refuse a setting that is misspelt, missing, or outside what its annotation allows."""
    named = _named_settings(accepted, settings)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    for name, value in settings.items():
        if name in named:
            _check_value(label, named[name], value)
        elif not takes_any:
            raise InputError(f"{label}: {unknown('setting', name, named)}")
    if missing := missing_settings(accepted, settings):
        name = missing[0]
        raise InputError(f"{label} needs the setting {name!r}; give it with use(..., {name}=…)")


def missing_settings(accepted: Parameters, settings: dict[str, Any]) -> list[str]:
    """Return the settings that have no default, and were not given."""
    named = _named_settings(accepted, settings)
    return [name for name in named if named[name].default is _EMPTY and name not in settings]


def _named_settings(accepted: Parameters, settings: dict[str, Any]) -> Parameters:
    return {
        name: each
        for name, each in accepted.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        and (name not in SUPPLIED or (name == "state" and name in settings))
    }


def build(label: str, factory: Any, settings: dict[str, Any], *arguments: Any) -> Any:
    """Call a class or function with settings that have been checked."""
    for name, value in settings.items():
        if isinstance(value, Linear | Schedule):
            raise InputError(f"{label}: {name} is {value!r}; only an operator's setting can move")
    check_settings(label, parameters(factory, len(arguments)), settings)
    return factory(*arguments, **settings)


def mutation_settings(function: Any) -> dict[str, Any]:
    """Return the default of each setting that is annotated as `Mutations`."""
    try:
        accepted = parameters(function)
    except (TypeError, ValueError):  # no function at all, which binding it will report
        return {}
    return {
        name: () if each.default is each.empty else each.default
        for name, each in accepted.items()
        if each.annotation == Mutations
    }


def schedules(
    label: str, accepted: Parameters, settings: dict[str, Any], all_numbers: bool = False
) -> dict[str, Schedule]:
    """Return the settings that move: schedules, and functions given where a number belongs."""
    moving = {}
    for name, value in settings.items():
        parameter = accepted.get(name)
        kind = _number_type(parameter) if parameter else None
        if isinstance(value, Linear | Schedule):
            moving[name] = Schedule(value.at, whole=kind is int)
        elif callable(value) and (kind or all_numbers):
            moving[name] = Schedule(value, whole=kind is int)
    for name, schedule in moving.items():
        for progress in _TRIAL_PROGRESS:
            try:
                value = schedule.at(progress)
            except Exception as error:
                raise InputError(
                    f"{label}: the schedule of {name} fails at a progress of {progress}: {error}"
                ) from error
            if name in accepted:
                _check_value(label, accepted[name], value)
    return moving


def _number_type(parameter: inspect.Parameter) -> type | None:
    annotated = (parameter.annotation, *get_args(parameter.annotation)[:1])
    if int in annotated or parameter.name == "tournsize":
        return int
    unannotated = parameter.annotation is parameter.empty
    is_number = unannotated and type(parameter.default) in (int, float)
    return float if float in annotated or is_number or parameter.name in _PROBABILITIES else None


def _check_value(label: str, parameter: inspect.Parameter, value: Any) -> None:
    wanted = Rate if parameter.name in _PROBABILITIES else parameter.annotation
    if wanted is parameter.empty and parameter.name == "tournsize":
        wanted = Count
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
