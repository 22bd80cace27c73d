"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pnn_deap.evolution.state import State


@contextmanager
def progress_bar(
    shown: bool, generations: int, error_name: str
) -> Iterator[Callable[[State], None]]:
    """Yield a function to call after each generation."""
    if not shown:
        yield lambda state: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=generations, desc="evolving", unit="gen", dynamic_ncols=True) as bar:

        def show(state: State) -> None:
            row = state.logbook[-1]
            status = f"{error_name} {row['error']:.4g}, {row['n_hidden']} nodes"
            bar.set_postfix_str(status, refresh=False)
            bar.update(state.generation - bar.n)

        yield show
