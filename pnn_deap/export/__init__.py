"""Models as ONNX, C or plain Python, none of which needs pnn-deap."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError
from pnn_deap.export.c_source import c_source
from pnn_deap.export.interface import Interface
from pnn_deap.export.python_source import python_source
from pnn_deap.storage import PathLike, write_atomically

SUFFIXES = {"onnx": ".onnx", "c": ".c", "python": ".py"}


def export_model(
    model: Any, path: PathLike, format: str | None = None, *, prefix: str = "pnn"
) -> None:
    """Write a network, a fitted estimator or a table model as "onnx", "c" or "python".

    Without a `format`, the path's suffix chooses. `prefix` starts every public name in C.
    """
    if format is None:
        format = {end: name for name, end in SUFFIXES.items()}.get(Path(path).suffix.lower())
        if format is None:
            raise InputError(f"{path} does not end in .onnx, .c or .py; name the format")
    if format not in SUFFIXES:
        raise unknown("format", format, SUFFIXES)
    interface = Interface.of(model)
    if format == "onnx":
        if find_spec("onnx") is None:
            raise InputError("ONNX export needs the onnx package: pip install onnx")
        from pnn_deap.export.onnx_graph import onnx_model

        content = onnx_model(interface).SerializeToString()
    else:
        source = c_source(interface, prefix) if format == "c" else python_source(interface)
        content = source.encode("ascii")
    write_atomically(path, content)
