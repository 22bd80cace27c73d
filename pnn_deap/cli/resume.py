"""Continue a run, fit or forecast from its folder, to the model that it would have found."""

import argparse
import io
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from pnn_deap.cli.main import build_parser
from pnn_deap.cli.runs import add_resource_arguments, input_paths
from pnn_deap.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the run's folder")
    add_resource_arguments(parser)


def main(args: argparse.Namespace) -> Any:
    from pnn_deap.files.run_folder import check_plugins, copied_input, read_manifest

    manifest = read_manifest(args.folder)
    check_plugins(args.folder)
    first = _parse(manifest.arguments, args.folder)
    for name, path in input_paths(first).items():
        if name not in manifest.inputs:
            raise InputError(f"the run cannot continue: it read {path}, which could not be copied")
        setattr(first, name, copied_input(args.folder, manifest.inputs[name]))
    first.out, first.seed, first.resumed = args.folder, manifest.seed, manifest
    # A scheduler can run code here, so its address is never taken from a file.
    first.scheduler, first.quiet = args.scheduler, args.quiet
    if args.jobs is not None or args.scheduler is not None:
        first.jobs = args.jobs
    if args.time_limit is not None:
        first.time_limit = args.time_limit
    status = import_module(f"pnn_deap.cli.{first.command}").main(first)
    return status or first.exit_status


def _parse(arguments: list[str], folder: Path) -> argparse.Namespace:
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            first = build_parser().parse_args(arguments)
        if hasattr(first, "islands"):  # only a command that evolves has them
            return first
    except SystemExit:
        pass
    raise InputError(f"{folder / 'run.json'} is damaged: {arguments!r:.200} does not start a run")
