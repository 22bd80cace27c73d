"""The command line that most experiments share, and their output folder."""

import argparse
import math
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import pnn_deap as pnn
from pnn_deap.plots.wiring import plot_wiring


@dataclass
class Lab:
    """What an experiment is given: its size, a way to compare methods, and a place for results."""

    folder: Path
    quick: bool
    seed_count: int | None  # in place of each experiment's own
    executor: Any

    def size(self, full, quick):
        return quick if self.quick else full

    def seeds(self, count):
        return range(self.seed_count or self.size(count, 1))

    def compare(self, name, methods, problems, *, seeds, **settings):
        """Run a study in the folder NAME, where it resumes and leaves its full report."""
        study = pnn.compare(
            methods,
            problems,
            seeds=self.seeds(seeds),
            executor=self.executor,
            out=self.folder / name,
            report=not self.quick,
            retry=True,
            progress=not self.quick,
            **settings,
        )
        failed = study.runs.dropna(subset="failure")
        if len(failed):
            run = next(failed.itertuples())
            raise RuntimeError(study.record(run.problem, run.method, run.seed).traceback)
        return study

    def table(self, name, title, header, rows):
        """Print a Markdown table, and write it to NAME.md."""
        lines = [header, ["---"] * len(header), *rows]
        cells = [[_spelt(cell) for cell in line] for line in lines]
        text = f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)
        (self.folder / f"{name}.md").write_text(text, encoding="utf-8")
        print(text, flush=True)

    @contextmanager
    def figure(self, name, width=6.4, height=4.2):
        """Yield a figure, sized in inches, that is then saved as NAME.png."""
        figure = Figure((width, height), dpi=110, layout="constrained")
        yield figure
        figure.savefig(self.folder / f"{name}.png")

    def wirings(self, name, networks):
        """Draw networks side by side, each under its caption."""
        with self.figure(name, 5 * len(networks), 3.8) as figure:
            panels = figure.subplots(1, len(networks), squeeze=False)[0]
            for ax, (caption, network) in zip(panels, networks.items()):
                plot_wiring(network, ax).set_title(f"{caption}\n{ax.get_title()}", fontsize=10)


def winners(study, problem, method):
    return [study.network(problem, method, seed) for seed in study.seeds]


def tally(outcomes):
    return f"{sum(map(bool, outcomes))} of {len(outcomes)}"


def success(row):
    """Spell the success rate of a row of `study.summary()`, with its interval."""
    return f"{row.solved} of {row.runs} ({row.success_low:.0%} to {row.success_high:.0%})"


def run_experiments(name, description, experiments, arguments=None):
    """Parse the command line, and call the chosen `experiments`, which map names to functions."""
    parser = argparse.ArgumentParser(prog=f"python -m experiments.{name}", description=description)
    parser.add_argument("--out", type=Path, default=Path("results", name), metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=experiments, default=list(experiments))
    parser.add_argument("--seeds", type=int, metavar="N", help="default: each experiment's own")
    parser.add_argument("--quick", action="store_true", help="tiny runs, to see that all works")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes; -1 for every core")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a running Dask cluster")
    args = parser.parse_args(arguments)
    if args.seeds is not None and args.seeds < 1:
        parser.error(f"--seeds is {args.seeds}; pass at least 1")
    args.out.mkdir(parents=True, exist_ok=True)
    with pnn.open_executor(args.jobs, args.scheduler) as executor:
        for chosen in args.only:
            experiments[chosen](Lab(args.out, args.quick, args.seeds, executor))


def _spelt(cell):
    if not isinstance(cell, float):
        return str(cell)
    if abs(cell) >= 999.5:
        return f"{cell:,.0f}".replace("inf", "∞")
    return "" if math.isnan(cell) else f"{cell:.3g}"
