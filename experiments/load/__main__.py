"""Rebuild the survey's table of load forecasts: train on one year, and test on the next.

python -m experiments.load [TABLE] --out results/load [--quick]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

import pnn_deap as pnn
from experiments.load.comparison import compare, published
from experiments.load.generated import generated_load
from experiments.load.report import write_report
from experiments.load.task import Task, hourly
from pnn_deap.files.tables import read_table


def _task(args: argparse.Namespace) -> Task:
    if args.table is None:
        task = Task.for_year(generated_load(), args.year)
    else:
        task = Task.for_year(
            hourly(read_table(args.table), args.time, args.target), args.year, args.since
        )
    if args.quick:  # ten weeks to train on, and three to test on
        end = 24 * task.train_days
        return Task(task.frame.iloc[end - 24 * 70 : end + 24 * 21], 70)
    return task


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.load", description=__doc__)
    parser.add_argument("table", nargs="?", type=Path, help="default: a generated series")
    parser.add_argument("--time", default="time", metavar="COLUMN")
    parser.add_argument("--target", default="load", metavar="COLUMN")
    parser.add_argument("--year", type=int, help="to train on; default: the first whole one")
    parser.add_argument(
        "--since", type=int, metavar="YEAR", help="train on the years from this too"
    )
    parser.add_argument(
        "--published",
        nargs=2,
        action="append",
        default=[],
        metavar=("LABEL", "TABLE"),
        help="score these forecasts too",
    )
    parser.add_argument("--only", nargs="+", default=(), metavar="WORD", help="of methods' names")
    parser.add_argument("--quick", action="store_true", help="a smoke test: ten weeks, few steps")
    parser.add_argument("--out", type=Path, default=Path("results/load"), metavar="DIR")
    args = parser.parse_args(argv)
    try:
        task = _task(args)
        args.out.mkdir(parents=True, exist_ok=True)
        with threadpool_limits(1):
            others = [published(task, *each) for each in args.published]
            rows = [*compare(task, args.quick, args.only), *others]
    except (pnn.InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    title = args.table.name if args.table else "A generated series, not real data"
    print(write_report(rows, task, title, args.quick, args.out))


if __name__ == "__main__":
    main()
