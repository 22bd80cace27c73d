"""Predict each row of a table, as CSV on standard output.

Columns are matched by name. A classifier adds a probability for each class, and a fitted model of
numbers adds the bounds of an interval. Standard error names every value that had to be guessed.
"""

import argparse
from pathlib import Path

from pnn_deap.cli.table_options import (
    add_table_arguments,
    print_notes,
    print_table,
    read_for,
    reading_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model.json, or its folder")
    copying = parser.add_mutually_exclusive_group()
    copying.add_argument(
        "--copy",
        action="append",
        metavar="COLUMN",
        help="put this column, such as an id, before the prediction; repeat it, or list a,b,c",
    )
    copying.add_argument("--copy-all", action="store_true", help="the same for every column")
    parser.add_argument(
        "--level",
        type=float,
        default=0.9,
        metavar="SHARE",
        help="of new targets that lie between lower and upper (default: 0.9)",
    )
    add_table_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from pnn_deap.files import tables
    from pnn_deap.files.models import load
    from pnn_deap.run_folders.folder import model_file
    from pnn_deap.table_models.predictions import beside, guesses, predict_table

    model = load(model_file(args.model))
    frame = read_for(model, args)
    output = predict_table(model, frame, args.level)
    print_notes(args, guesses(model, frame))
    if args.copy or args.copy_all:
        cells = tables.read_table(args.table, **reading_options(args), typed=False)
        output = beside(cells[tables.find_columns(cells, args.copy or cells.columns)], output)
    print_table(output)
