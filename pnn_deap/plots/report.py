"""Writes a fit's figures, and report.html: one page that needs no other file and runs no script."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import matplotlib

from pnn_deap import findings
from pnn_deap.deadlines import GRACE, Deadline
from pnn_deap.files.features import title
from pnn_deap.files.table_fit import TableFit
from pnn_deap.plots import fitted, table_figures
from pnn_deap.plots.effects import MOST_EFFECTS
from pnn_deap.plots.figures import png
from pnn_deap.plots.interactions import interacting_pairs
from pnn_deap.safe_files import write_atomically

Drawing = Callable[[TableFit, Any], None]

_SECONDS_A_PANEL = 0.04  # about what the effect of one column takes to draw
_MOST_SURFACES = 4
_LONGEST_FORMULA = 200_000  # characters


def write_report(
    fit: TableFit,
    folder: Path,
    table_name: str,
    reading: list[str],
    deadline: Deadline | None = None,
) -> bool:
    """Write report.html and four of its figures. `reading` says how the table was read.

    Return whether it is whole: figures that would be drawn well past the `deadline` are left out.
    """
    model, deadline, left_out = fit.model, deadline or Deadline(None), []

    def image(draw: Drawing, name: str = "", panels: int = 1) -> str:
        if deadline.left + GRACE < panels * _SECONDS_A_PANEL:
            left_out.append(draw)
            return ""
        return _image(fit, draw, folder / name if name else None)

    n_effects = min(len(model.features.used), MOST_EFFECTS)
    images = {
        "predictions": image(table_figures.predictions, "fit.png"),
        "effects": image(table_figures.effects, "effects.png", n_effects),
        "front": image(partial(table_figures.front, deadline.left / 2), "front.png"),
        "learning": image(table_figures.learning, "learning.png"),
        "calibration": image(table_figures.calibration) if fit.trials and fit.judge.classes else "",
    }
    pairs = [] if left_out else interacting_pairs(model, fit.rows)[:_MOST_SURFACES]
    surfaces = {pair: image(partial(table_figures.surface, pair)) for pair in pairs}
    shares = fitted.importances(model)
    formula = model.formula()
    template = (files("pnn_deap.plots") / "report.html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        fit=fit,
        findings=findings,
        title=title,
        table_name=table_name,
        reading=reading,
        importances=[(name, share) for name, share in shares.items() if share],
        most_effects=MOST_EFFECTS,
        formula=formula if len(formula) <= _LONGEST_FORMULA else "",
        surfaces=[(pair, picture) for pair, picture in surfaces.items() if picture],
        is_whole=not left_out,
        **images,
    )
    write_atomically(folder / "report.html", page.encode(errors="replace"))
    return not left_out


def _image(fit: TableFit, draw: Drawing, path: Path | None) -> str:
    """Draw a figure, save it at `path` if there is one, and return it as a data address."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        with png(file := io.BytesIO()) as figure:
            draw(fit, figure)
        if path:
            write_atomically(path, file.getvalue())
        kind = "png"
        if any("Glyph" in str(each.message) for each in caught):  # a browser has more fonts
            with matplotlib.rc_context({"svg.fonttype": "none"}):
                figure.savefig(file := io.BytesIO(), format="svg")
            kind = "svg+xml"
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
