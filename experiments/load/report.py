"""The table of errors as CSV, as Markdown and as a figure."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.load.comparison import OURS
from experiments.load.task import Task
from pnn_deap.files.tables import write_table
from pnn_deap.plots.figures import literal, png

_HEADINGS = {
    "method": "Method",
    "training_error": "Training MAPE %",
    "test_error": "Test MAPE %",
    "hidden": "Hidden nodes",
    "weights": "Weights",
    "seconds": "CPU seconds",
    "survey_test_error": "Survey, 1993",
    "note": "Note",
}


def write_report(
    rows: list[dict[str, Any]], task: Task, title: str, quick: bool, folder: Path
) -> str:
    """Write table.csv, table.md and errors.png, and return the Markdown."""
    columns = [*_HEADINGS, "survey_training_error"]
    table = pd.DataFrame(rows).reindex(columns=columns).sort_values("test_error")
    days = task.frame.index[[0, 24 * task.train_days - 1, 24 * task.train_days, -1]].date
    caveat = " (quick run: methods are not fully trained)" if quick else ""
    report = (
        f"# {title}{caveat}\n\n"
        f"Trained on {days[0]} to {days[1]}, and tested on {days[2]} to {days[3]}. Each day is "
        "forecast from midnight, on a fixed UTC offset. "
        "Temperatures are observed, not forecast.\n\n"
        f"{_markdown(table)}\n"
    )
    write_table(table, folder / "table.csv")
    (folder / "table.md").write_text(report, encoding="utf-8")
    _plot(table, title, folder / "errors.png")
    return report


def _markdown(table: pd.DataFrame) -> str:
    formats = {"hidden": "{:.0f}", "weights": "{:,.0f}", "seconds": "{:.1f}"}
    formats |= {"method": "{}", "note": "{}"}
    lines = [list(_HEADINGS.values()), ["---"] * len(_HEADINGS)]
    for row in table.to_dict("records"):
        lines.append(
            ["" if pd.isna(row[k]) else formats.get(k, "{:.2f}").format(row[k]) for k in _HEADINGS]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plot(table: pd.DataFrame, title: str, path: Path) -> None:
    shown = table.dropna(subset="test_error")[::-1]
    with png(path, 7.5, 1.2 + 0.3 * len(shown)) as figure:
        ax = figure.subplots()
        colours = np.where(shown["method"] == OURS, "C0", "0.7")
        ax.bar_label(ax.barh(shown["method"], shown["test_error"], color=colours), fmt=" %.2f")
        ax.set(xlabel="test MAPE, %", title=literal(title))
        ax.margins(x=0.1)
