"""The options that several commands share: for a run, its stops and its workers."""

import argparse
from pathlib import Path
from typing import Any


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="the same seed gives the same model")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in DIR")
    parser.add_argument("--generations", type=int, metavar="N", help="the most generations")
    parser.add_argument(
        "--islands", type=int, metavar="N", help="evolve N populations that exchange their best"
    )
    add_resource_arguments(parser)


def add_stop_arguments(parser: Any) -> None:
    """Add the stops that `run` has besides --generations."""
    parser.add_argument("--evaluations", type=int, metavar="N", help="the most networks to score")
    parser.add_argument("--target", type=float, metavar="ERROR", help="stop below it; 0 for never")
    parser.add_argument(
        "--patience", type=int, metavar="N", help="stop after N generations without a gain"
    )


def add_resource_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that may differ when a run is resumed."""
    parser.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="end the whole command after this long"
    )
    add_worker_arguments(parser, "islands or costly objectives")


def add_worker_arguments(parser: argparse.ArgumentParser, work: str) -> None:
    """Add --jobs, --scheduler and --quiet."""
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument("--jobs", type=int, metavar="N", help=f"processes for {work}; -1: all")
    workers.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster instead")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")
