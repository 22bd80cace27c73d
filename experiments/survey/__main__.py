"""Reruns the survey's experiments, and writes their tables and figures into a folder."""

import argparse
from pathlib import Path

from experiments.survey import (
    architectures,
    inputs,
    joint,
    rule,
    schemata,
    simple_ga,
    transfer,
    versus_neat,
    weights,
)
from experiments.survey.study import Study
from experiments.sweep import add_sweep_arguments, open_executor

EXPERIMENTS = {
    "simple_ga": simple_ga.run,
    "schemata": schemata.run,
    "weights": weights.run,
    "direct": architectures.direct,
    "layers": architectures.layers,
    "grammar": architectures.grammar,
    "transfer": transfer.run,
    "joint": joint.run,
    "rule": rule.run,
    "inputs": inputs.run,
}


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m experiments.survey", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--quick", action="store_true", help="tiny runs, to see that all works")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    choice.add_argument("--neat", action="store_true", help="compare with neat-python instead")
    parser.add_argument(
        "--budget", type=float, default=2.0, help="with --neat: CPU seconds a run (default: 2)"
    )
    add_sweep_arguments(parser)
    args = parser.parse_args(arguments)
    args.out.mkdir(parents=True, exist_ok=True)
    with open_executor(args.jobs, args.scheduler) as executor:
        study = Study(args.out, args.quick, executor)
        if args.neat:
            versus_neat.run(study, args.budget)
        else:
            for name in args.only:
                EXPERIMENTS[name](study)


if __name__ == "__main__":
    main()
