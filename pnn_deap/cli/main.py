"""The entry point: builds the parser, runs one command and turns errors into one line."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from pnn_deap.errors import InputError

# Each is a module here with `add_arguments(parser)` and `main(args)`; its docstring is its help.
# A command imports the rest of the package inside `main`, which keeps `--help` quick.
_COMMANDS = ("run", "resume", "fit", "predict", "export", "forecast", "plugins")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"pnn-deap {import_module('pnn_deap').__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pnn-deap", description="Evolve small, readable neural networks."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        if find_spec(f"pnn_deap.cli.{name}") is None:
            continue
        module = import_module(f"pnn_deap.cli.{name}")
        summary = (module.__doc__ or "").splitlines()[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return import_module(f"pnn_deap.cli.{args.command}").main(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        if error.filename is None:
            raise
        print(f"error: {error.filename}: {error.strerror}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
