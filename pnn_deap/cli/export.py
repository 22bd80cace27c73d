"""Write a model as ONNX, as C or as plain Python, with its scaling."""

import argparse
from pathlib import Path

from pnn_deap.cli.single_file import check_output, is_an_export
from pnn_deap.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model.json, or its folder")
    parser.add_argument(
        "--format", choices=("onnx", "c", "python"), help="default: by the suffix of --out"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: beside the model")
    parser.add_argument(
        "--prefix", default="pnn", help="the start of the names in C (default: pnn)"
    )
    parser.add_argument(
        "--precision",
        choices=("float64", "float32"),
        default="float64",
        help="of C and ONNX; for float32, the largest deviation is printed",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier FILE")


def main(args: argparse.Namespace) -> None:
    from pnn_deap.export import SUFFIXES, export_model
    from pnn_deap.export.interface import Interface
    from pnn_deap.export.precision import deviation_note
    from pnn_deap.files.models import load
    from pnn_deap.run_folders.folder import model_file

    source = model_file(args.model)
    if not (args.out or args.format):
        raise InputError("pass --format onnx, c or python")
    out = args.out or source.with_suffix(SUFFIXES[args.format])
    model = load(source)

    def replaceable(path: Path) -> bool:
        """A file of this format that the user named, or an earlier export."""
        named = args.out and path.suffix.lower() == SUFFIXES.get(args.format, path.suffix.lower())
        return bool(named) or is_an_export(path)

    check_output(out, sources=[source], overwrite=args.overwrite, replaceable=replaceable)
    deviation = export_model(model, out, args.format, prefix=args.prefix, precision=args.precision)
    print(f"Wrote {out}")
    if deviation is not None:
        print(deviation_note(Interface.of(model), deviation))
