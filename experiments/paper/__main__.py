"""Reruns the paper's experiments, and writes their tables and figures into a folder."""

import argparse
from functools import partial
from pathlib import Path

import pnn_deap as pnn
from experiments.paper import figures, runs, tables
from experiments.paper.published import NODES, published_network
from experiments.survey.study import Study
from experiments.sweep import add_sweep_arguments, open_executor

SEEDS = 50
NUMBERS = {"f1": (1, 6), "f2": (3, 9)}  # of the table of nodes, and of the first figure


def reproduce(study):
    problems = {name: pnn.make_problem(name) for name in NODES}
    results, shown = {}, {}
    for name, problem in problems.items():
        evolution = partial(runs.evolution, problem, generations=study.size(None, 100))
        evolution(0, generations=1)  # compiles the kernels before anything is timed
        results[name] = {
            "growing EBP": study.seeds(partial(runs.growing_ebp, problem), SEEDS),
            "evolution": (evolved := study.seeds(evolution, SEEDS)),
        }
        shown[name], why = runs.chosen(evolved, len(NODES[name]), evolution)
        table, figure = NUMBERS[name]
        tables.nodes(study, table, name, problem, shown[name], why)
        figures.results(study, figure, name, problem, shown[name], evolved)
    tables.comparison(study, results["f1"], shown["f1"])
    tables.rates(study, problems, results)
    tables.runs_csv(study, results)
    tables.fine_tuning(study, problems, results, shown)
    figures.activation(study)
    figures.projection(study)
    figures.single_nodes(study)
    figures.genotype(study, published_network("f1"))
    for name, run in shown.items():
        pnn.save(run.network, study.folder / f"{name}.json")


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m experiments.paper", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--quick", action="store_true", help="tiny runs, to see that all works")
    add_sweep_arguments(parser)
    args = parser.parse_args(arguments)
    args.out.mkdir(parents=True, exist_ok=True)
    with open_executor(args.jobs, args.scheduler) as executor:
        reproduce(Study(args.out, args.quick, executor))


if __name__ == "__main__":
    main()
