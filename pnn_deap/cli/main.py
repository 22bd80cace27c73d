"""The entry point: builds the parser, runs one command and turns errors into one line."""

import argparse
import atexit
import errno
import gc
import secrets
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from pnn_deap.cli.compiling import compile_notice
from pnn_deap.cli.streams import forgiving_streams
from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError

# Each is a module here with `add_arguments(parser)` and `main(args)`; its docstring is its help.
# A command imports the rest of the package inside `main`, which keeps `--help` quick.
_COMMANDS = ("run", "resume", "compare", "fit", "predict", "export", "forecast", "plugins")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"pnn-deap {import_module('pnn_deap').__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pnn-deap", description="Evolve small, readable neural networks."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(arguments=[], resumed=None, exit_status=0)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"pnn_deap.cli.{name}")
        summary = (module.__doc__ or "").splitlines()[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours
        # The libraries make a million lasting objects, which the collector need not keep visiting.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        with forgiving_streams():
            return _run([str(each) for each in (sys.argv[1:] if argv is None else argv)])
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        if _from_users_code(error) or not (error.filename or error.errno in _NO_ROOM):
            raise
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def _run(arguments: list[str]) -> int:
    args = build_parser().parse_args(arguments)
    args.arguments, args.stopwatch = arguments, Deadline(None)
    if getattr(args, "seed", 0) is None:  # drawn here, so that the run's folder can keep it
        args.seed = secrets.randbits(32)
    with nullcontext() if getattr(args, "quiet", False) else compile_notice():
        return import_module(f"pnn_deap.cli.{args.command}").main(args) or args.exit_status


def _from_users_code(error: Exception) -> bool:
    """An objective's or an operator's own failure needs its traceback."""
    return any(note.startswith("raised by") for note in getattr(error, "__notes__", ()))
