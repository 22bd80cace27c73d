"""Compare every installed encoding on f1 and f2 under the paper preset, and measure their cost.

python -m experiments.encodings --out results/encodings
"""

import argparse
import json
import sys
import time
from itertools import product
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import numpy as np
from scipy import stats

import pnn_deap as pnn
from experiments.sweep import add_sweep_arguments, open_executor, sweep
from pnn_deap import registry
from pnn_deap.plots.figures import literal, png
from pnn_deap.testing import check_plugin

PROBLEMS = ("f1", "f2")
PLAIN = "binary + a plain function"
# A generation has a fixed cost, so a run that happens on small networks costs more for each node.
SIZES = {"Sizes free": "pnn", "Five nodes each": "pnn(min_nodes=5, max_nodes=5)"}
Row = dict[str, Any]


def sound_encodings() -> list[str]:
    """Return every installed encoding that keeps its contract, and report the others."""
    names = []
    for part in registry.installed("encoding"):
        try:
            check_plugin(part.unique_name, "encoding")
            names.append(part.unique_name)
        except pnn.PluginError as error:
            print(f"skipped: {error}", file=sys.stderr)
    return names


def learn(problem: str, encoding: str, seed: int, generations: int | None) -> Row:
    toolbox = pnn.make_toolbox(problem, preset="paper", encoding=encoding, seed=seed)
    result = pnn.evolve(toolbox, generations=generations)
    return {
        "problem": problem,
        "encoding": encoding,
        "seed": seed,
        "error": result.error,
        "solved": result.stop_reason == "target",
        "generations": result.generations,
        "n_hidden": result.network.n_hidden,
    }


def summarise(runs: list[Row]) -> Row:
    """Return the share solved (Wilson) and the medians (bootstrap), with 95% intervals."""
    solved = sum(run["solved"] for run in runs)
    share = stats.binomtest(solved, len(runs)).proportion_ci(method="wilson")
    row = {
        "problem": runs[0]["problem"],
        "encoding": runs[0]["encoding"],
        "seeds": len(runs),
        "solved": [solved / len(runs), float(share.low), float(share.high)],
    }
    for key in ("error", "generations", "n_hidden"):
        row[key] = median_interval([run[key] for run in runs])
    return row


def median_interval(values: list[float]) -> list[float]:
    samples = np.random.default_rng(0).choice(values, (4000, len(values)))
    return [median(values), *np.quantile(np.median(samples, axis=1), [0.025, 0.975]).tolist()]


def nudge_one_gene(individual: Any, *, rate: float = 0.05, rng: Random, context: Any) -> tuple[Any]:
    """A mutation as a user would write it, with no help from the library."""
    if rng.random() < rate:
        at = rng.randrange(len(individual))
        values = context.values(individual[at])
        values[rng.randrange(len(values))] *= rng.uniform(0.8, 1.2)
        individual[at] = context.node(values)
    return (individual,)


def timed_run(variant: str, genotype: str, seed: int, generations: int) -> tuple[float, int]:
    """Return a whole run's processor time, and the nodes of all the individuals it evaluated."""
    encoding = f"{registry.OWN_PACKAGE}:binary" if variant == PLAIN else variant
    options: Row = {"genotype": genotype, "preset": "paper", "encoding": encoding, "seed": seed}
    toolbox = pnn.make_toolbox("f1", **options)
    if variant == PLAIN:
        toolbox = pnn.make_toolbox("f1", **options, mutate=[*toolbox.preset.mutate, nudge_one_gene])
    nodes, batch_map = 0, toolbox.map

    def counting_map(function: Any, individuals: list[Any]) -> Any:
        nonlocal nodes
        nodes += sum(map(len, individuals))
        return batch_map(function, individuals)

    toolbox.register("map", counting_map)
    started = time.process_time()
    pnn.evolve(toolbox, generations=generations, target=0)
    return time.process_time() - started, nodes


def costs(encodings: list[str], seeds: int, generations: int) -> list[Row]:
    """Return each variant's time per node over all seeds, and its ratio to binary's."""
    variants = [*encodings, PLAIN]
    binary = variants.index(registry.find("encoding", "binary", [registry.OWN_PACKAGE]).unique_name)
    rows: list[Row] = [{"variant": variant} for variant in variants]
    resampled = np.random.default_rng(0).choice(seeds, (4000, seeds))
    for sizes, genotype in SIZES.items():
        # The variants take turns, so that a busy moment hits them all alike.
        runs = np.array(
            [[timed_run(v, genotype, seed, generations) for v in variants] for seed in range(seeds)]
        )
        per_node = np.divide(*runs.sum(axis=0).T)
        samples = np.divide(*runs[resampled].sum(axis=1).T)  # (variants, resamples)
        intervals = np.quantile(samples / samples[binary], [0.025, 0.975], axis=1).T
        for row, seconds, interval in zip(rows, per_node, intervals):
            ratio = [seconds / per_node[binary], *interval]
            row[sizes] = {"microseconds": 1e6 * seconds, "ratio": ratio}
    return rows


def tables(summary: list[Row], cost: list[Row]) -> str:
    def spell(interval: list[float], style: str) -> str:
        return "{} ({} to {})".format(*(format(value, style) for value in interval))

    lines = ["| Problem | Encoding | Solved | RMSE | Generations | Nodes |", "|---" * 6 + "|"]
    lines += [
        f"| {row['problem']} | {row['encoding']} | {spell(row['solved'], '.0%')} | "
        f"{spell(row['error'], '.3f')} | {spell(row['generations'], '.0f')} | "
        f"{row['n_hidden'][0]:g} |"
        for row in summary
    ]
    lines += ["", f"| Time per evaluated node | {' | '.join(SIZES)} |", "|---" * 3 + "|"]
    for row in cost:
        cells = (f"{row[s]['microseconds']:.1f} µs, {spell(row[s]['ratio'], '.2f')}" for s in SIZES)
        lines.append(f"| {row['variant']} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def plot(runs: list[Row], summary: list[Row], encodings: list[str], path: Path) -> None:
    with png(path, 11, 2.2 + 0.7 * len(encodings)) as figure:
        grid = figure.subplots(len(PROBLEMS), 3, sharey=True, sharex="col")
        for problem, axes in zip(PROBLEMS, grid):
            rows = [row for row in summary if row["problem"] == problem]
            for ax, key in zip(axes, ("solved", "error", "generations")):
                middle, low, high = np.array([row[key] for row in rows]).T
                ax.hlines(range(len(rows)), low, high, linewidth=2)
                ax.plot(middle, range(len(rows)), "o")
                if key != "solved":
                    own = [run for run in runs if run["problem"] == problem]
                    places = [encodings.index(run["encoding"]) + 0.25 for run in own]
                    ax.plot([run[key] for run in own], places, "|", color="grey", markersize=5)
                ax.grid(axis="x", alpha=0.3)
            axes[1].axvline(pnn.make_problem(problem).paper_target, color="C3", linestyle=":")
            axes[0].set_ylabel(problem, rotation=0, fontsize="x-large", labelpad=15)
        share, error, generations = grid[-1]
        share.set_yticks(range(len(encodings)), map(literal, encodings))
        share.set(xlabel="share of runs that met the target", xlim=(-0.03, 1.03))
        share.invert_yaxis()
        error.set(xlabel="median final RMSE (dotted: the target)", xlim=(0, None))
        generations.set(xlabel="median generations", xlim=(0, None))
        figure.suptitle(
            f"Encodings under the paper preset: {summary[0]['seeds']} seeds, 95% intervals; "
            "grey marks are single runs"
        )


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/encodings"), metavar="DIR")
    parser.add_argument("--seeds", type=int, metavar="N", help="default: 20")
    parser.add_argument("--quick", action="store_true", help="a smoke test: few, short runs")
    add_sweep_arguments(parser)
    args = parser.parse_args(argv)
    if args.seeds is not None and args.seeds < 1:
        parser.error(f"--seeds is {args.seeds}; pass at least 1")
    seeds, generations = args.seeds or (2 if args.quick else 20), 15 if args.quick else None
    args.out.mkdir(parents=True, exist_ok=True)
    encodings = sound_encodings()
    jobs = list(product(PROBLEMS, encodings, range(seeds)))
    with open_executor(args.jobs, args.scheduler) as executor:
        runs = sweep(lambda job: learn(job[0], job[1], job[2], generations), jobs, executor)
    summary = [summarise(runs[i : i + seeds]) for i in range(0, len(runs), seeds)]
    cost = costs(encodings, *((2, 10) if args.quick else (24, 150)))
    results = {"summary": summary, "cost": cost, "runs": runs}
    (args.out / "encodings.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
    (args.out / "encodings.md").write_text(tables(summary, cost), encoding="utf-8")
    plot(runs, summary, encodings, args.out / "encodings.png")
    print(tables(summary, cost), end="")


if __name__ == "__main__":
    main()
