"""Compare methods on problems over many seeds, as a TOML file describes them.

The folder gets the tables, the figures and report.html. Run the command again to continue, or
after editing the file: only what is new or changed is run.
"""

import argparse
import sys
from pathlib import Path

from pnn_deap.cli.run_options import add_worker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY.toml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: runs/STUDY")
    parser.add_argument("--retry", action="store_true", help="repeat the runs that raised an error")
    add_worker_arguments(parser, "the runs")


def main(args: argparse.Namespace) -> int:
    from pnn_deap.parallel.executors import open_executor
    from pnn_deap.studies.compare import compare
    from pnn_deap.studies.study_file import read_study

    settings, out = read_study(args.study), args.out or Path("runs", args.study.stem)
    try:
        with open_executor(args.jobs, args.scheduler) as executor:
            study = compare(
                **settings, executor=executor, out=out, retry=args.retry, progress=not args.quiet
            )
    except KeyboardInterrupt:
        print("Interrupted. The same command continues from the finished runs.", file=sys.stderr)
        raise
    print(study.to_markdown())
    print(f"The report is {out / 'report.html'}")
    return 0 if study.runs["failure"].isna().any() else 1
