"""Continue a run, fit or forecast from its folder, to the model that it would have found.

A finished run is extended by giving it new stops, as in `pnn-deap resume DIR --generations 500`.
"""

import argparse
import io
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnn_deap.cli.main import build_parser
from pnn_deap.cli.run_options import add_resource_arguments, add_stop_arguments
from pnn_deap.cli.runs import input_paths
from pnn_deap.errors import InputError, PluginError

if TYPE_CHECKING:
    from pnn_deap.run_folders.folder import RunFolder

_LENGTHS = ("generations", "evaluations", "patience")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the run's folder")
    parser.add_argument(
        "--input",
        type=Path,
        metavar="FILE",
        help="the file that the run read, if it has been moved",
    )
    stops = parser.add_argument_group("extending a finished run (numbers count from its start)")
    stops.add_argument("--generations", type=int, metavar="N", help="the most generations")
    add_stop_arguments(stops)
    add_resource_arguments(parser)


def main(args: argparse.Namespace) -> Any:
    from pnn_deap.run_folders.claims import stored_run, successor

    with stored_run(args.folder) as place:
        command = _parse(place.manifest.arguments, place.work).command
        place.move_home()
        stops, from_first_release = (
            _stops(args, place, command),
            place.manifest.began_in_version < 2,
        )
        extending = stops != place.manifest.stops
        if not extending and _is_complete(place):
            print(f"The run in {place.home} is finished. --generations N extends it.")
            return 0
        _check_plugins(place)
        try:
            with (
                successor(place, stops, afresh=False) if extending else nullcontext(place) as going
            ):
                return _continue(going, args)
        except InputError as error:
            # Columns now become other inputs, which the stored networks do not fit.
            if not from_first_release or command == "run" or "another run:" not in str(error):
                raise
        print(
            "note: 0.1.0 prepared the table otherwise, so the search starts again", file=sys.stderr
        )
        with successor(place, stops, afresh=True) as going:
            return _continue(going, args)


def _stops(args: argparse.Namespace, place: "RunFolder", command: str) -> dict[str, Any]:
    """Return the stops that replace the first call's. A new length replaces every old one."""
    names = (*_LENGTHS, "target")
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if command != "run" and (others := given.keys() - {"generations"}):
        raise InputError(f"--{min(others)} is for `run`; extend a {command} with --generations")
    if command == "run" and given.keys() & _LENGTHS:
        given = dict.fromkeys(_LENGTHS) | given
    stops = place.manifest.stops | given
    if stops != place.manifest.stops and not place.manifest.finished:
        raise InputError(f"the run in {place.home} is not finished; resume it, and then extend it")
    return stops


def _is_complete(place: "RunFolder") -> bool:
    manifest = place.manifest
    if manifest.began_in_version == 1:  # a new search would give another model
        return manifest.finished
    whole = all((place.work / name).exists() for name in manifest.results)
    return manifest.finished and whole and not manifest.timed


def _check_plugins(place: "RunFolder") -> None:
    """Refuse a run that used a part which is no longer installed, and name its package."""
    from pnn_deap import registry
    from pnn_deap.checkpoints.checkpoint import stored_plugins

    paths = [place.work / name for name in place.manifest.state if name.startswith("checkpoint")]
    for note in (note for path in paths if path.exists() for note in stored_plugins(path)):
        if note["name"] not in {part.name for part in registry.installed(note["kind"])}:
            raise PluginError(
                f"the run needs the {note['kind']} {note['name']!r} of the package "
                f"{note['package']} {note['version']}; install it to continue"
            )


def _continue(place: "RunFolder", args: argparse.Namespace) -> Any:
    first = _parse(place.manifest.arguments, place.work)
    for name in place.manifest.stops.keys() & {*_LENGTHS, "target"}:
        setattr(first, name, place.manifest.stops[name])
    for name, path in input_paths(first).items():
        if name not in place.manifest.inputs:
            raise InputError(f"the run cannot continue: it read {path}, which could not be copied")
        setattr(first, name, place.input_file(name, *filter(None, [args.input, path])))
    first.out, first.seed, first.resumed = place.home, place.manifest.seed, place
    # A scheduler can run code here, so its address is never taken from a file.
    first.scheduler, first.quiet, first.stopwatch = args.scheduler, args.quiet, args.stopwatch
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
        if hasattr(first, "jobs") and first.command != "resume":  # a command that evolves
            return first
    except SystemExit:
        pass
    raise InputError(f"{folder / 'run.json'} is damaged: {arguments!r:.200} does not start a run")
