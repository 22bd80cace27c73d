"""For a command that writes one file, and no run."""

import io
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pnn_deap.errors import InputError


def check_output(
    path: Path, *, sources: Iterable[Path], overwrite: bool, replaceable: Callable[[Path], bool]
) -> None:
    """Refuse a path that holds a source, or anything that `overwrite` was not meant to replace."""
    if not os.path.lexists(path):
        return
    if not path.is_file():
        raise InputError(f"{path} is not a file; choose another --out")
    if any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path} is this command's own source; choose another --out")
    if not path.stat().st_size:
        return
    if not replaceable(path):
        raise InputError(f"{path} is not from this command; move it, or choose another --out")
    if not overwrite:
        raise InputError(f"{path} exists; choose another --out, or pass --overwrite")


def is_an_export(path: Path) -> bool:
    """Whether the file starts with an export's first comment, or names us as an ONNX producer."""
    return bool(re.search(rb"exported by pnn-deap|^\x08.\x12\x08pnn-deap", _start(path), re.S))


def is_a_forecast(path: Path) -> bool:
    """Whether the file starts with the header that `write_forecast` gives it."""
    return bool(re.match(rb'("[^"]*"|[^,\n]*),forecast,lower,upper\n', _start(path)))


def write_forecast(forecast: Any, path: Path, table: Path) -> None:
    """Write the forecast in one step, for no more readers than its `table` has."""
    from pnn_deap.files.tables import write_table
    from pnn_deap.run_folders.folder import rewriting
    from pnn_deap.safe_files import restrict, write_atomically

    write_table(forecast, text := io.StringIO())
    path.parent.mkdir(parents=True, exist_ok=True)
    with rewriting(path):
        write_atomically(path, text.getvalue().encode())
    if table.is_file():
        restrict(path, like=table)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)
