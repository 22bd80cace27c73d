"""Fit a network that predicts one column of a table from the others.

A COLUMN is a name, or a number from 1. The saved model learns from every row. Its error on new
rows is estimated by trial fits that each leave some rows out. report.html explains the result.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from pnn_deap.cli.run_options import add_run_arguments
from pnn_deap.cli.runs import open_run
from pnn_deap.cli.table_options import add_table_arguments, read
from pnn_deap.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from pnn_deap.files.table_fit import TableFit

_WRITES = ("model.txt", "learning.png", "front.png", "fit.png", "effects.png", "report.html")
_MOST_PRINTED_CHARACTERS = 1200  # of the network's description
_DRAWING_SECONDS, _SECONDS_A_COLUMN = 1.4, 0.05  # of the report, which has a panel for a column
_LIMITS = ("max_nodes", "inputs_per_node", "max_parameters")
_FITTER_OPTIONS = (
    *("task", "loss", "weight", "balanced", "group", "hold_out", "ignore", "as_text", "keep"),
    *("genotype", "preset", "nodes", *_LIMITS),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument(
        "--task",
        choices=("regression", "classification"),
        help="default: classification for a text or two-valued target",
    )
    rows = parser.add_argument_group("how rows count")
    rows.add_argument(
        "--loss",
        default="auto",
        metavar="NAME",
        help="squared, absolute, huber, poisson, gamma or 'quantile(q=0.9)'; default: by the data",
    )
    rows.add_argument("--weight", metavar="COLUMN", help="how much each row counts")
    rows.add_argument("--balanced", action="store_true", help="let every class count the same")
    holding = rows.add_mutually_exclusive_group()
    holding.add_argument("--group", metavar="COLUMN", help="hold out whole groups, as of patients")
    holding.add_argument(
        "--hold-out",
        choices=("auto", "random"),
        default="auto",
        help="default: the latest rows if there is a date, and whole groups if an id repeats",
    )
    columns = parser.add_argument_group("columns (repeat an option, or list several: a,b,c)")
    for option, effect in {
        "--ignore": "leave this column out",
        "--as-text": "treat its values as categories",
        "--keep": "use it although it looks like an identifier",
        "--increasing": "the prediction never falls as it rises",
        "--decreasing": "the prediction never rises as it rises",
    }.items():
        columns.add_argument(option, action="append", default=[], metavar="COLUMN", help=effect)
    network = parser.add_argument_group("the network")
    network.add_argument("--preset", default="hybrid", help="hybrid (the default) or paper")
    network.add_argument(
        "--genotype",
        default="pnn",
        metavar="PART",
        help="the kind of network to evolve (default: pnn)",
    )
    for option, effect in {
        "--max-nodes": "the most hidden nodes",
        "--nodes": "save the best of this size",
        "--inputs-per-node": "the most inputs that a node reads",
        "--max-parameters": "the most parameters",
    }.items():
        network.add_argument(option, type=int, metavar="N", help=effect)
    add_table_arguments(parser)
    add_run_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from pnn_deap import findings
    from pnn_deap.files.table_fit import TableFitter
    from pnn_deap.files.tables import table_notes
    from pnn_deap.safe_files import write_atomically

    frame = read(args, check_width=partial(_check_width, args))
    options = {name: getattr(args, name) for name in _FITTER_OPTIONS}
    fitter = TableFitter(frame, args.target, monotonic=_signs(args, frame), **options)
    with open_run(args, args.table.stem, _WRITES) as run:
        reading = [
            f"Read {len(frame):,} rows and {frame.shape[1]:,} columns",
            f"Target {fitter.target.describe()}",
            f"Loss: {fitter.loss_reason}"
            + f"; rows are weighted by {args.weight}" * bool(args.weight),
        ]
        print(*reading, sep="\n")
        print("Columns", *findings.column_outline(fitter.features), sep="\n  ")
        for warning in findings.giveaway_warnings(fitter.giveaways):
            print(f"Check: {warning}")
        print(flush=True)
        drawing = _DRAWING_SECONDS + _SECONDS_A_COLUMN * min(len(fitter.features.used), 30)
        options_of = partial(run.evolve_options, drawing=drawing)
        fit = fitter.fit(args.seed, options_of, lambda: run.interrupted)
        run.write(fit.result, fit.model, **fit.summary())
        write_atomically(run.folder / "model.txt", f"{fit.model.describe()}\n".encode())
        if run.interrupted:
            return
        lines = fit.model.network.describe().splitlines()
        if sum(map(len, lines)) > _MOST_PRINTED_CHARACTERS:
            lines[1:] = ["model.txt describes each node"]
        print(*lines, *findings.leading_columns(fit), "", *_scores(fit), sep="\n", flush=True)
        from pnn_deap.plots.report import write_report  # a refusal need not wait for matplotlib

        reading += table_notes(frame)
        is_whole = write_report(fit, run.folder, args.table.name, reading, run.deadline)
        if fit.trials_left_out or not is_whole:
            parts = ["trial fits"] * bool(fit.trials_left_out) + ["figures"] * (not is_whole)
            run.say_left_out(f"some {' and '.join(parts)}")
    print(f"\nSaved in {run.out} (seed {fit.result.seed}). Open report.html there to see more.")


def _check_width(args: argparse.Namespace, n_columns: int) -> None:
    from pnn_deap.files.table_fit import check_width

    ignored = [name for names in args.ignore for name in names.split(",")]
    no_inputs = [args.target, *ignored, *filter(None, [args.weight])]
    limits = {name: getattr(args, name) for name in _LIMITS}
    check_width(n_columns - len(no_inputs), args.genotype, args.preset, **limits)


def _signs(args: argparse.Namespace, frame: "pd.DataFrame") -> dict[str, int]:
    from pnn_deap.files.tables import find_columns

    up, down = find_columns(frame, args.increasing), find_columns(frame, args.decreasing)
    if both := set(up) & set(down):
        raise InputError(f"{min(both)!r} cannot be both --increasing and --decreasing")
    return dict.fromkeys(up, 1) | dict.fromkeys(down, -1)


def _scores(fit: "TableFit") -> list[str]:
    from pnn_deap import findings

    lines = [f"Error of the saved model on the {len(fit.rows):,} rows that it learned from"]
    lines += findings.as_text(findings.score_table(fit, None))
    for trials in fit.all_trials:
        lines += [findings.heading(trials), *findings.as_text(findings.score_table(fit, trials))]
        if trials.by_class and trials is fit.trials:
            lines += findings.as_text(findings.class_table(trials))
    return [*lines, *findings.verdict(fit)]
