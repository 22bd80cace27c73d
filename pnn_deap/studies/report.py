"""Writes a study's files: the tidy CSV, the tables, the figures and report.html."""

import base64
import html
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pnn_deap.files.tables import write_table
from pnn_deap.safe_files import write_atomically
from pnn_deap.studies import figures
from pnn_deap.studies.findings import budget
from pnn_deap.studies.tables import Table, as_html, figure, latex, markdown

if TYPE_CHECKING:
    from pnn_deap.studies.study import Study

_PANEL_INCHES = 3.5, 3.2
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.2rem 0 0.6rem } h3 { margin: 1.6rem 0 0.4rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.25rem 0.7rem; text-align: left; border-bottom: 1px solid #ddd }
th { border-bottom: 2px solid #444 } .number { text-align: right; white-space: nowrap }
.wide { overflow-x: auto } .note { color: #555; max-width: 52rem } img { max-width: 100% }
"""
_READING_THE_FIGURES = (
    "Convergence shows the median run, in a band that holds the middle half of the runs; the "
    "dotted line is the target. Below it a curve may rise, as a smaller network takes over. "
    "In error against size each mark is a run. A dashed line is "
    "the median of a method that has no count of evaluations, or no nodes."
)


def write(study: "Study", tables: list[Table], folder: Path) -> None:
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    pictures = {}
    for name, title, drawing in _drawings(study):
        pictures[title] = picture = _svg(drawing)
        write_atomically(folder / "figures" / f"{name}.svg", picture)
    write_table(study.runs, runs := io.StringIO())
    for name, text in {
        "runs.csv": runs.getvalue(),
        "tables.md": markdown(tables),
        "tables.tex": latex(tables),
        "report.html": _page(study, tables, pictures),
    }.items():
        write_atomically(folder / name, text.encode())


def _drawings(study: "Study") -> Iterator[tuple[str, str, Any]]:
    """Yield (file name, title, figure)."""
    from matplotlib.figure import Figure

    for place, problem in enumerate(study.problems, 1):
        name = re.sub(r"\W+", "-", problem, flags=re.ASCII).strip("-")[:40]
        yield f"{place}-{name}", problem, _panels(study, problem)
    if len(study.methods) > 1 and len(study.problems) > 1:
        drawing = Figure((7, 1 + 0.4 * len(study.methods)), layout="constrained")
        figures.ranks(study, drawing.subplots())
        yield "ranks", "Mean ranks, with a grey mark for each problem", drawing


def _panels(study: "Study", problem: str) -> Any:
    from matplotlib.figure import Figure

    panels: list[Any] = [figures.convergence]
    uncounted = np.isnan(study.values(problem, "evaluations")).all(axis=1).any()
    if (uncounted or study.values(problem, "trains").any()) and study.cost(problem) != "seconds":
        panels.append(partial(figures.convergence, cost="seconds"))
    if study.values(problem, "solved").any():
        panels.append(figures.time_to_target)
    if (study.values(problem, "n_hidden") >= 0).any():
        panels.append(figures.size)
    width, height = _PANEL_INCHES
    width *= max(2, len(panels))
    handles, labels = figures.legend(study)
    inches_for_a_label = 0.7 + 0.08 * max(map(len, labels))
    columns = max(1, min(len(labels), int(width / inches_for_a_label)))
    legend_height = 0.22 * -(-len(labels) // columns)
    drawing = Figure((width, height + legend_height), layout="constrained")
    for draw, ax in zip(panels, drawing.subplots(1, len(panels), squeeze=False)[0]):
        draw(study, problem, ax)
        ax.spines[["top", "right"]].set_visible(False)
    drawing.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return drawing


def _svg(drawing: Any) -> bytes:
    import matplotlib

    content = io.BytesIO()
    # Words stay words, so that they can be searched and edited; the salt makes files repeatable.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pnn-deap"}):
        drawing.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()


def _page(study: "Study", tables: list[Table], pictures: dict[str, bytes]) -> str:
    plan = study.plan
    methods = Table("Methods", ["method", "settings"], [*map(list, plan.methods.items())], labels=2)
    terms = [
        [name, each.error_name, budget(each), "" if each.target is None else figure(each.target)]
        for name, each in plan.problems.items()
    ]
    origin = f"Made by pnn-deap {plan.version}, with the seeds {', '.join(map(str, plan.seeds))}."
    problems = Table("Problems", ["problem", "error", "budget", "target"], terms, [origin], 3)
    title = html.escape(f"A comparison of {', '.join(study.methods)}")
    parts = [
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>',
        f'<meta name="viewport" content="width=device-width">\n<style>{_STYLE}</style>',
        f"<h1>{title}</h1>",
        as_html(tables[0]),
        f'<h2>Figures</h2>\n<p class="note">{_READING_THE_FIGURES}</p>',
    ]
    for caption, picture in pictures.items():
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"
        caption = html.escape(caption)
        parts.append(f'<h3>{caption}</h3>\n<img alt="Figure: {caption}" src="{source}">')
    parts += map(as_html, [*tables[1:], methods, problems])
    return "\n".join(parts) + "\n</html>\n"
