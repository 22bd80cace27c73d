"""Turns the ways of asking for a loss into a `Loss`."""

import inspect
from typing import Any

from pnn_deap import registry
from pnn_deap.checks import unknown
from pnn_deap.errors import InputError
from pnn_deap.losses.base import Loss
from pnn_deap.settings import one_use

# What scikit-learn calls them.
_ALIASES = {"squared_error": "squared", "absolute_error": "absolute"}


def make_loss(loss: Any) -> Loss:
    """Return the loss for a name, text such as "quantile(q=0.9)", a `use`, a class or a loss."""
    if isinstance(loss, Loss):
        return loss
    chosen = one_use("loss", loss)
    maker, settings = chosen.part, chosen.settings
    if isinstance(maker, str):
        maker = registry.find("loss", _ALIASES.get(maker, maker)).load()
    if not (isinstance(maker, type) and issubclass(maker, Loss)):
        raise InputError(
            f"loss is {loss!r}; pass a name such as 'huber', or a subclass of pnn_deap.Loss"
        )
    signature = inspect.signature(maker)
    try:
        signature.bind(**settings)
    except TypeError as error:
        misspelt = [name for name in settings if name not in signature.parameters]
        cause = unknown("setting", misspelt[0], signature.parameters) if misspelt else error
        raise InputError(f"the loss {chosen.name!r}: {cause}") from None
    if inspect.isabstract(maker):
        raise InputError(f"the loss {chosen.name!r} must define values and derivatives")
    return maker(**settings)
