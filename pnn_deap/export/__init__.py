"""Models as ONNX, C or plain Python, none of which needs pnn-deap."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pnn_deap.checks import unknown
from pnn_deap.errors import InputError
from pnn_deap.export.c_source import c_source
from pnn_deap.export.interface import Interface
from pnn_deap.export.precision import PRECISIONS, deviation_note, largest_deviation, run_as_c
from pnn_deap.export.python_source import python_source
from pnn_deap.safe_files import PathLike, write_atomically

SUFFIXES = {"onnx": ".onnx", "c": ".c", "python": ".py"}


def export_model(
    model: Any,
    path: PathLike,
    format: str | None = None,
    *,
    prefix: str = "pnn",
    precision: str = "float64",
) -> float | None:
    """Write a network, a fitted estimator or a table model as "onnx", "c" or "python".

    Without a `format`, the path's suffix chooses. `prefix` starts every public name in C. With the
    `precision` "float32", return the largest deviation from `predict` across the training range.
    """
    suffix = Path(path).suffix.lower()
    if format is None:
        format = {".h": "c", **{end: name for name, end in SUFFIXES.items()}}.get(suffix)
        if format is None:
            raise InputError(f"{path} does not end in .onnx, .c, .h or .py; name the format")
    if format not in SUFFIXES:
        raise unknown("format", format, SUFFIXES)
    if precision not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    interface, narrow, deviation = Interface.of(model), precision == "float32", None
    if format == "onnx":
        content, deviation = _onnx(interface, narrow)
    elif format == "c":
        deviation = largest_deviation(interface, partial(run_as_c, interface)) if narrow else None
        note = None if deviation is None else deviation_note(interface, deviation)
        content = c_source(interface, prefix, header=suffix == ".h", float32_note=note).encode()
    elif narrow:
        raise InputError("Python computes in float64; float32 is for C and ONNX")
    else:
        content = python_source(interface).encode("ascii")
    write_atomically(path, content)
    return deviation


def _onnx(interface: Interface, narrow: bool) -> tuple[bytes, float | None]:
    if find_spec("onnx") is None:
        raise InputError("ONNX export needs the onnx package: pip install onnx")
    from pnn_deap.export.onnx_graph import onnx_model, to_float32

    model, deviation = onnx_model(interface), None
    if narrow:
        from onnx.reference import ReferenceEvaluator

        to_float32(model.graph)
        run: Any = ReferenceEvaluator(model).run
        deviation = largest_deviation(interface, lambda X: run(None, {"inputs": X})[-1])
        model.doc_string = deviation_note(interface, deviation)
    return model.SerializeToString(), deviation
