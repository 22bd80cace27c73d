"""Saving and loading models, as versioned JSON."""

from importlib import import_module
from typing import Any

from pnn_deap import registry
from pnn_deap.errors import InputError, PluginError
from pnn_deap.networks.base import Network
from pnn_deap.safe_files import PathLike
from pnn_deap.storage import from_plain, read_document, to_plain, write_document

VERSION = 2  # version 1 lacks fields that have defaults, such as the link
# A file names one of these kinds or an installed kind of network, and never a class, so that it
# cannot choose what is imported.
_KINDS = {
    "table": ("pnn_deap.table_models.model", "TableModel"),
    "forecaster": ("pnn_deap.forecasting.forecaster", "Forecaster"),
}


def save(model: Any, path: PathLike) -> None:
    """Write a network, a fitted estimator's whole model, a table model or a forecaster."""
    write_document(path, "model", VERSION, to_record(getattr(model, "model_", model)))


def load(path: PathLike) -> Any:
    """Read what `save` wrote. Only a plugin's transfer function or network needs its plugin."""
    document = read_document(path, "model", VERSION)
    try:
        return from_record(document)
    except PluginError as error:
        raise PluginError(f"{path} cannot be loaded: {error}") from None
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def to_record(model: Any) -> dict[str, Any]:
    """Return a model as plain data: its `to_dict()` if it has one, else its dataclass fields."""
    kind = getattr(type(model), "kind", None)
    if isinstance(model, Network) and _class_of(kind) is not type(model):
        raise InputError(
            f"cannot save a {type(model).__name__}, since `load` could not find it; install the "
            "class as a plugin in the group pnn_deap.networks, under the name in its `kind`"
        )
    if not isinstance(model, Network) and kind not in _KINDS:
        raise InputError(f"cannot save a {type(model).__name__}; pass a network or a fitted model")
    content = model.to_dict() if hasattr(model, "to_dict") else to_plain(model)
    return {"kind": model.kind, "model": content}


def from_record(record: Any) -> Any:
    kind = record.get("kind") if isinstance(record, dict) else None
    if not isinstance(kind, str) or "model" not in record:
        raise InputError(f"it holds no model of a known kind (found {kind!r:.60})")
    model_class = _class_of(kind)
    if model_class is None:
        raise PluginError(
            f"it holds no model of a known kind (found {kind!r:.60}); "
            "install the plugin that has this kind of network"
        )
    if hasattr(model_class, "from_dict"):
        return model_class.from_dict(record["model"])
    return from_plain(record["model"], model_class)


def _class_of(kind: Any) -> Any:
    """Return the class that loads this kind, or None."""
    if kind in _KINDS:
        module, name = _KINDS[kind]
        return getattr(import_module(module), name)
    if not any(part.name == kind for part in registry.installed("network")):
        return None
    return registry.find("network", kind, prefer=[registry.OWN_PACKAGE]).load()
