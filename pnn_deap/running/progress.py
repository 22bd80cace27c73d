"""The progress bar, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from pnn_deap.evolution.state import State
from pnn_deap.evolution.stops import Stops

_FINISHED = ("target", "patience", "converged")


def new_bar(items: Iterable[Any] | None = None, **options: Any) -> Any:
    """Return a tqdm bar that suits where it is shown: a terminal, a notebook or a log."""
    in_notebook = "ipykernel" in sys.modules
    tqdm = import_module("tqdm.auto" if in_notebook else "tqdm").tqdm  # the first is slow to load
    seconds_between = 0.1 if sys.stderr.isatty() or in_notebook else 5  # a log needs few lines
    return tqdm(items, dynamic_ncols=True, mininterval=seconds_between, **options)


@contextmanager
def progress_bar(
    shown: bool | str, start: State, stops: Stops, error_name: str
) -> Iterator[Callable[[State, str | None], None]]:
    """Yield a function to call after each generation, with any reason to stop."""
    if not shown:
        yield lambda state, reason: None
        return

    def status(state: State) -> str:
        n_hidden = state.row["n_hidden"]
        return f"{error_name} {state.row['error']:.4g}, {n_hidden} node{'s' * (n_hidden != 1)}"

    def done(state: State) -> int:
        return state.evaluations if stops.evaluations else state.generation

    with new_bar(
        total=stops.evaluations or stops.generations,
        initial=done(start),
        desc=shown if isinstance(shown, str) else "evolving",
        unit="eval" if stops.evaluations else "gen",
        postfix=status(start),
    ) as bar:

        def show(state: State, reason: str | None) -> None:
            if reason in _FINISHED and done(state):  # a bar left at 40% looks like a failure
                bar.total = done(state)
            bar.set_postfix_str(status(state), refresh=False)
            bar.update(done(state) - bar.n)

        yield show
