"""The files that every search leaves: its model, its log and its summary."""

import csv
import io
import platform
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from pnn_deap.files.models import save
from pnn_deap.running.result import Result, objective_names
from pnn_deap.safe_files import write_atomically
from pnn_deap.storage import to_plain


def write_run(folder: Path, result: Result, model: Any, extra: dict[str, Any]) -> None:
    """Write model.json, log.csv and summary.json."""
    save(model, folder / "model.json")
    header = result.logbook.header
    _write_csv(
        folder / "log.csv", header, ([row[name] for name in header] for row in result.logbook)
    )
    summary = {
        "error": result.error,
        "n_hidden": result.network.n_hidden,
        "n_parameters": result.network.n_parameters,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "target_met": result.target_met,
        "stop_reason": result.stop_reason,
        "seed": result.seed,
        **extra,
        "settings": extra.get("settings", result.settings),
        "plugins": result.plugins,
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("pnn-deap", "deap", "numba", "numpy", "scipy")},
    }
    text = msgspec.json.format(msgspec.json.encode(to_plain(summary)))
    write_atomically(folder / "summary.json", text + b"\n")


def write_pareto(folder: Path, result: Result, network_of: Callable[[Any], Any]) -> None:
    """Write each member of the Pareto front as a model, and pareto.csv with their objectives."""
    rows = []
    for place, member in enumerate(result.pareto, 1):
        save(network_of(member), path := folder / f"pareto-{place}.json")
        rows.append([path.name, *member.fitness.values])
    _write_csv(folder / "pareto.csv", ["model", *objective_names(result)], rows)


def _write_csv(path: Path, header: list[str], rows: Iterable[list[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    write_atomically(path, text.getvalue().encode())
