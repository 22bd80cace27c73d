"""What the commands that evolve something (run, fit, forecast) have in common."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="the same seed gives the same model")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in DIR")
    parser.add_argument("--generations", type=int, metavar="N", help="the most generations")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")


class Run:
    """A command's folder, and the options that it passes on to `evolve`."""

    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.folder = folder
        self.evolve_options: dict[str, Any] = {
            "generations": args.generations,
            "time_limit": args.time_limit,
            "progress": not args.quiet,
        }

    def write(self, result: Any, model: Any, **summary: Any) -> None:
        """Write model.json, log.csv and summary.json, which also gets the given entries."""
        from pnn_deap.files.run_folder import write_run

        write_run(self.folder, result, model, summary)


@contextmanager
def open_run(args: argparse.Namespace, name: str) -> Iterator[Run]:
    """Claim the output folder. Call it once the input is checked; read `args.table` before it."""
    from pnn_deap.files.run_folder import claim_folder

    yield Run(args, claim_folder(args.out, name, overwrite=args.overwrite))
