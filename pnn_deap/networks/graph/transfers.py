"""Transfer functions: each maps a node's weighted sum z to its value and its slope.

The kernels hold the built-in ones, and know them by their place in `TRANSFERS`. Any other is
compiled when it is first used, and the kernels know it by the address of its machine code.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import cfunc, njit
from numba.core.errors import NumbaError

from pnn_deap import registry
from pnn_deap.errors import InputError, PluginError
from pnn_deap.networks.graph.kernels import TRANSFERS

TransferFunction = Callable[[float], tuple[float, float]]

_given_as_functions: dict[str, TransferFunction] = {}


class _NameOfFunction(str):
    """The name of a plain function. It takes the function along when it is sent to a worker."""

    function: TransferFunction


def linear(z: float) -> tuple[float, float]:
    """z"""
    return z, 1.0


def sigmoid(z: float) -> tuple[float, float]:
    """1 / (1 + exp(-z))"""
    value = 0.5 + 0.5 * math.tanh(0.5 * z)
    return value, value * (1 - value)


def tanh(z: float) -> tuple[float, float]:
    """(1 - exp(-2z)) / (1 + exp(-2z))"""
    return math.tanh(z), 1 - math.tanh(z) ** 2


def gaussian(z: float) -> tuple[float, float]:
    """exp(-z^2)"""
    return math.exp(-z * z), -2 * z * math.exp(-z * z)


def relu(z: float) -> tuple[float, float]:
    """max(z, 0)"""
    return max(z, 0.0), 1.0 if z > 0 else 0.0


_BUILT_IN = {each.__name__: each for each in (linear, sigmoid, tanh, gaussian, relu)}


def transfer_name(transfer: Any) -> str:
    """Return the checked name that networks store, given a name or a plain function.

    A function is known by its own name for the rest of the process, numbered if that is taken.
    """
    if not (isinstance(transfer, str) or inspect.isfunction(transfer)):
        raise InputError(f"the transfer function is {transfer!r}; pass a name such as 'tanh'")
    name = transfer if isinstance(transfer, str) else _remember(transfer)
    if name.startswith(own := f"{registry.OWN_PACKAGE}:"):
        name = name.removeprefix(own)
    kernel_code(name)
    return name


def transfer_function(name: str) -> TransferFunction:
    """Return the Python function that a name stands for."""
    if isinstance(name, _NameOfFunction):
        return name.function
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    return _given_as_functions.get(name) or registry.find("transfer", name).load()


def formula(name: str) -> str:
    """Return the first line of the function's docstring, which `describe` shows."""
    return (inspect.getdoc(transfer_function(name)) or "").partition("\n")[0]


def kernel_code(name: str) -> int:
    """Return the number by which the kernels of this process know the function."""
    if name in TRANSFERS:
        return TRANSFERS.index(name)
    return _compiled(str(name), transfer_function(name)).address


def _remember(function: TransferFunction) -> str:
    """Return the function's installed name, or else give it the first free one."""
    stem = name = function.__name__.strip("<>")
    installed = {part.name: part for part in registry.installed("transfer")}
    if name in installed and installed[name].load() is function:
        return name
    number = 1
    while name in installed or _given_as_functions.setdefault(name, function) is not function:
        number += 1
        name = f"{stem}_{number}"
    named = _NameOfFunction(name)
    named.function = function
    return named


@cache  # which also keeps the machine code alive
def _compiled(name: str, function: TransferFunction) -> Any:
    try:
        both = njit("UniTuple(float64, 2)(float64)", error_model="numpy")(function)
    except (NumbaError, TypeError) as error:
        raise PluginError(
            f"numba cannot compile the transfer function {name!r}; it must take one number, "
            "return its value and its slope, and use only arithmetic and the math module"
        ) from error
    return cfunc("float64(float64, int64)")(lambda z, part: both(z)[part])
