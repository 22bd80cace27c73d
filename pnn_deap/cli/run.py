"""Evolve a network for a named problem, such as f1, f2, xor, parity3 or sequence110.

A part is a name with optional settings: --encoding "gray(bits=12)". `pnn-deap plugins list` shows
the installed parts.
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnn_deap.cli.run_options import add_run_arguments, add_stop_arguments
from pnn_deap.cli.runs import open_run

if TYPE_CHECKING:
    from pnn_deap.running.result import Result

_PARTS = ("genotype", "preset", "encoding", "mate", "mutate", "select", "survive", "objectives")
_OPTIONS = ("population_size", "evaluations", "target", "patience", "validation")
_DRAWING_SECONDS = 0.7
_WRITES = (
    "learning.png",
    "front.png",
    "fit.png",
    "wiring.png",
    "rollout.png",
    "pareto.png",
    "pareto.csv",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("problem", metavar="PROBLEM", help='a name, or "parity3(bits=4)"')
    parts = parser.add_argument_group("parts (each comes from the preset unless it is given)")
    parts.add_argument(
        "--preset",
        default="hybrid",
        metavar="PART",
        help="hybrid (the default), paper or any installed one",
    )
    parts.add_argument(
        "--genotype",
        default="pnn",
        metavar="PART",
        help="the kind of network to evolve (default: pnn)",
    )
    parts.add_argument("--encoding", metavar="PART", help="how a value is stored as a gene")
    for name, what in (("--mate", "crossovers"), ("--mutate", "mutations")):
        parts.add_argument(
            name, action="append", metavar="PARTS", help=f'{what} in order: "a(rate=0.1), b"'
        )
    parts.add_argument("--select", metavar="PART", help="how parents are chosen")
    parts.add_argument("--survive", metavar="PART", help="who forms the next generation")
    parts.add_argument(
        "--objectives", metavar="NAMES", help="to minimise together: error, nodes, parameters"
    )
    parser.add_argument(
        "--population-size", type=int, metavar="N", help="the individuals on each island"
    )
    parser.add_argument(
        "--start", type=Path, metavar="MODEL", help="begin from a model.json, or its folder"
    )
    parser.add_argument(
        "--validation", metavar="PROBLEM", help="a second problem, which chooses the result"
    )
    add_stop_arguments(parser)
    add_run_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from pnn_deap.plots.run_figures import save_run_figures
    from pnn_deap.run_folders.results import write_pareto
    from pnn_deap.running.evolve import evolve
    from pnn_deap.toolbox import make_toolbox

    parts = {name: getattr(args, name) for name in _PARTS}
    toolbox = make_toolbox(args.problem, **parts, seed=args.seed)
    options = {name: getattr(args, name) for name in _OPTIONS}
    options["population"] = _start(args)
    if toolbox.problem.feedback and args.genotype == "pnn":
        print("note: a projection network has no memory; try --genotype joint", file=sys.stderr)
    with open_run(args, args.problem, _WRITES) as run:
        result = evolve(toolbox, **options, **run.evolve_options(drawing=_DRAWING_SECONDS))
        run.write(result, result.network)
        report = _report(result)
        if len(result.individual.fitness.wvalues) > 1:
            write_pareto(run.folder, result, toolbox.context.genotype.network)
            report.append(f"pareto.csv lists the Pareto front: {len(result.pareto):,} in all")
        print(result.network.describe(), "", *report, sep="\n")
        if run.deadline.overdue:
            run.say_left_out("the figures")
        elif not run.interrupted:
            save_run_figures(result, run.folder, run.deadline.left / 2)
    if not run.interrupted:
        print(f"Saved in {run.out}")


def _start(args: argparse.Namespace) -> list[Any] | None:
    """Return the network to start from. `args.start` becomes its file, for the run to keep."""
    from pnn_deap.errors import InputError
    from pnn_deap.files.models import load
    from pnn_deap.networks.base import Network
    from pnn_deap.run_folders.folder import model_file

    if args.start is None:
        return None
    args.start = model_file(args.start)
    if not isinstance(network := load(args.start), Network):
        raise InputError(f"{args.start} is a model of a table; start from one that `run` saved")
    return [network]


def _report(result: "Result") -> list[str]:
    from pnn_deap.problems.control.base import Control

    name, target = result.problem.error_name, result.settings["target"]
    lines = [
        f"{name} {result.error:.4g} at generation {result.generations:,}, after "
        f"{result.evaluations:,} evaluations (stopped by {result.stop_reason}, seed {result.seed})"
    ]
    if "validation" in result.logbook.header:
        lines.append(f"Error on the validation problem: {result.logbook[-1]['validation']:.4g}")
    if isinstance(problem := result.problem, Control):
        lines.append(f"Test: {problem.test_name}: {problem.test(result.network):.4g}")
    if target and not result.target_met:
        lines.append(f"The target of {target:g} was NOT met")
    return lines
