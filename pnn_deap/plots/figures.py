"""Axes to draw on, and files to draw into, without choosing a back end for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from pnn_deap.safe_files import PathLike


def axes(ax: Any = None, **options: Any) -> Any:
    """Return `ax`, or new pyplot axes if it is None."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(subplot_kw=options, layout="constrained")[1]


@contextmanager
def png(path: PathLike | IO[bytes], width: float = 6.4, height: float = 4.2) -> Iterator[Any]:
    """Yield a figure, sized in inches, that is saved on leaving. pyplot is not involved."""
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=110, layout="constrained")
    yield figure
    figure.savefig(path)


def shortened(text: Any, most: int) -> str:
    """Return `literal` text, with its middle cut out if it is longer than `most` characters."""
    text = str(text)
    return literal(text if len(text) <= most else f"{text[: most - 6]}…{text[-5:]}")


def literal(text: Any) -> str:
    """Return a user's text so that matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")
