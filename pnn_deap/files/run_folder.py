"""The folder that a command leaves behind."""

import csv
import io
import platform
import re
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from pnn_deap.errors import InputError
from pnn_deap.evolution.result import Result
from pnn_deap.files.models import save
from pnn_deap.storage import write_atomically


def claim_folder(folder: Path | None, name: str, *, overwrite: bool) -> Path:
    if folder is None:
        stem = re.sub(r"\W+", "-", name).strip("-")
        folder = next(f for n in count(1) if not (f := Path("runs", f"{stem}-{n}")).exists())
    if folder.is_dir() and any(folder.iterdir()) and not overwrite:
        raise InputError(f"{folder} is not empty; choose another --out, or pass --overwrite")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_run(folder: Path, result: Result, model: Any, extra: dict[str, Any]) -> None:
    save(model, folder / "model.json")
    log = io.StringIO()
    writer = csv.DictWriter(log, result.logbook.header, lineterminator="\n")
    writer.writeheader()
    writer.writerows(result.logbook)
    write_atomically(folder / "log.csv", log.getvalue().encode())
    summary = {
        "error": result.error,
        "n_hidden": result.network.n_hidden,
        "n_parameters": result.network.n_parameters,
        "generations": result.generations,
        "stop_reason": result.stop_reason,
        "seed": result.seed,
        **extra,
        "settings": result.settings,
        "plugins": result.plugins,
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("pnn-deap", "deap", "numba", "numpy", "scipy")},
    }
    text = msgspec.json.format(msgspec.json.encode(summary))
    write_atomically(folder / "summary.json", text + b"\n")
