"""What the commands that read a table (fit, predict, forecast) have in common."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_OPTIONS = ("sheet", "header", "separator", "encoding", "decimal", "day_first", "missing")


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the positional `table`, and the options of `read_table`."""
    parser.add_argument("table", type=Path, metavar="TABLE", help="a CSV, TSV or Excel file")
    group = parser.add_argument_group("reading the table (each is found unless it is given)")
    group.add_argument("--sheet", help="a workbook's sheet, by name or number")
    group.add_argument("--header", type=int, metavar="LINE", help="the names' line; 0 for none")
    group.add_argument(
        "--separator", metavar="CHARACTER", help=r"between cells, such as ';' or '\t'"
    )
    group.add_argument("--encoding", metavar="NAME", help="of the text, such as cp1251")
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: '.' or ','"
    )
    group.add_argument(
        "--missing",
        type=_codes,
        metavar="NUMBERS",
        help="numbers that mean a missing value, as in --missing=-200,9999; or none",
    )
    order = group.add_mutually_exclusive_group()
    for option, value, day in (
        ("--day-first", True, "1 February"),
        ("--month-first", False, "2 January"),
    ):
        order.add_argument(
            option, dest="day_first", action="store_const", const=value, help=f"01/02/2024 is {day}"
        )


def _codes(text: str) -> list[float]:
    try:
        return [] if text.lower() == "none" else [float(code) for code in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of numbers, or none") from None


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name, None) for name in _OPTIONS}


def read(args: argparse.Namespace, **options: Any) -> "pd.DataFrame":
    """Return the table, and say on standard error what was left out of it."""
    from pnn_deap.files.tables import read_table, table_notes

    frame = read_table(args.table, **reading_options(args), **options)
    print_notes(args, table_notes(frame))
    return frame


def read_for(model: Any, args: argparse.Namespace) -> "pd.DataFrame":
    """Return the table, read with the `--missing` of the model's fit unless that is given anew."""
    if args.missing is None:
        args.missing = getattr(model, "missing", None)
    return read(args)


def print_notes(args: argparse.Namespace, notes: list[str]) -> None:
    """Say these things about the table on standard error."""
    for note in notes:
        print(f"{args.table.name}: {note}", file=sys.stderr)


def print_table(frame: "pd.DataFrame") -> None:
    """Write CSV to standard output."""
    from pnn_deap.files.tables import write_table

    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # a file's bytes must not depend on the locale
    write_table(frame, sys.stdout)
