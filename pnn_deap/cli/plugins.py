"""List the installed parts, check one against its contract, or start a new one."""

import argparse
import shutil
import sys
import textwrap
from contextlib import suppress
from itertools import product

_KINDS = (
    "encoding, mutation, crossover, selection, survival, genotype, preset, problem, loss, "
    "transfer or network"
)


_PRESET_SUMMARIES = {
    "hybrid": "The default: evolution, with training where the problem allows it.",
    "paper": "The algorithm that the genotype's source describes.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    listing = actions.add_parser("list", help="show each part's kind, name, package and summary")
    listing.add_argument("--kind", help=f"only this kind: {_KINDS}")
    check = actions.add_parser("check", help="hold a part to the contract of its kind")
    check.add_argument("name", metavar="NAME", help="with settings if you like: 'gray(bits=12)'")
    check.add_argument("--kind", help="default: every kind that has a part of this name")
    check.add_argument("--genotype", metavar="NAME", help="try it on this genotype, not on pnn")
    new = actions.add_parser("new", help="write the folder NAME, a package to start from")
    new.add_argument("name", metavar="NAME")
    new.add_argument("--kind", required=True, help=_KINDS)


def main(args: argparse.Namespace) -> int:
    {"list": _list, "check": _check, "new": _new}[args.action](args)
    return 0


def _list(args: argparse.Namespace) -> None:
    from pnn_deap import registry
    from pnn_deap.errors import PluginError

    rows = [("KIND", "NAME", "PACKAGE", "SUMMARY")]
    for kind in [args.kind] if args.kind else registry.KINDS:
        rows += _genotypes_presets() if kind == "preset" else []
        for part in registry.installed(kind):
            try:
                summary = part.summary()
            except PluginError as error:
                summary = f"BROKEN: {type(error.__cause__).__name__}: {error.__cause__}"
            package = f"{part.package} {part.version}"
            rows.append((kind, part.unique_name, package, " ".join(summary.split())))
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    for *cells, summary in rows:
        start = "".join(cell.ljust(width + 2) for cell, width in zip(cells, widths))
        if sys.stdout.isatty():  # elsewhere a part stays on one line, for grep
            room = max(shutil.get_terminal_size().columns - len(start), 30)
            summary = ("\n" + " " * len(start)).join(textwrap.wrap(summary, room))
        print((start + summary).rstrip())


def _genotypes_presets() -> list[tuple[str, str, str, str]]:
    """Return rows for the presets that genotypes carry, which have no entry points."""
    from pnn_deap import registry
    from pnn_deap.problems.data import Regression
    from pnn_deap.problems.objective import Objective

    problems = Regression([[0.0], [1.0]], [0.0, 1.0]), Objective(lambda network: 0.0, 1, 1)
    genotypes = registry.installed("genotype")
    carriers: dict[str, dict[str, registry.Part]] = {}
    for genotype, problem in product(genotypes, problems):
        with suppress(Exception):  # it does not suit the problem, or is listed as broken
            for name in genotype.load().presets(problem):
                carriers.setdefault(name, {})[genotype.unique_name] = genotype
    rows = []
    for name, parts in carriers.items():
        first = min(parts.values(), key=lambda part: part.package != registry.OWN_PACKAGE)
        owners = "every genotype" if len(parts) == len(genotypes) else ", ".join(parts)
        summary = f"{_PRESET_SUMMARIES.get(name, '')} It comes with {owners}."
        rows.append(("preset", name, f"{first.package} {first.version}", summary.strip()))
    return rows


def _check(args: argparse.Namespace) -> None:
    from pnn_deap import registry
    from pnn_deap.testing import check_plugin

    kinds = [] if args.kind else registry.kinds_of(args.name.partition("(")[0])
    for kind in kinds or [args.kind]:
        print(check_plugin(args.name, kind, genotype=args.genotype))


def _new(args: argparse.Namespace) -> None:
    from pnn_deap.testing.scaffold import write_plugin

    folder = write_plugin(args.name, args.kind)
    print(f"Wrote {folder}/. Edit {next(folder.glob('pnn_deap_*.py'))}, then:")
    print(f"  pip install -e ./{folder}\n  pnn-deap plugins check {args.name}")
