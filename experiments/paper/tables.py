"""Tables 1 to 3 beside the published values, the rates over seeds, and fine-tuning."""

from collections import Counter
from statistics import median

import numpy as np
from scipy.optimize import linear_sum_assignment

from experiments.paper.descent import descend
from experiments.paper.published import COLUMNS, COMPARISON, NODES, published_network
from experiments.paper.runs import rate


def nodes(study, number, name, problem, run, why):
    """Table 1 or 3. Each of our nodes stands below the published one that points its way."""
    ours, theirs = run.network, published_network(name)
    partners = dict(zip(*linear_sum_assignment(theirs.w @ ours.w.T, maximize=True)))
    values = np.column_stack([ours.w, ours.mu, ours.v, ours.beta]).round(3).tolist()
    roles, rows = [node.role for node in ours.roles()], []
    for i, (printed, node) in enumerate(zip(NODES[name], theirs.roles())):
        rows.append([i + 1, "paper", node.role, *map(str, printed)])
        if i in partners:
            rows.append([i + 1, "ours", roles[partners[i]], *values[partners[i]]])
    spare = sorted(set(range(run.nodes)) - set(partners.values()))
    rows += [["extra", "ours", roles[j], *values[j]] for j in spare]
    title = (
        f"Table {number}: the nodes for {name}. RMSE: the paper's {problem.error(theirs):.4f}, "
        f"ours {run.error:.4f} (seed {run.seed}: {why})"
    )
    study.table(f"table{number}", title, ["node", "source", "role", *COLUMNS], rows)


def comparison(study, methods, shown):
    """Table 2, from each method's runs on f1 and the run that Table 1 shows."""
    rows = []
    for method, runs in methods.items():
        rows.append([method, "paper", *COMPARISON[method]])
        if hits := [run for run in runs if run.reached]:
            source = f"ours, median of the {len(hits)} of {len(runs)} seeds that reach the stop"
            rows.append([method, source, *_medians(hits)])
    rows.append(["evolution", f"ours, {shown.label}", *_medians([shown])])
    title = "Table 2: evolution against growing EBP on f1. Our times are CPU seconds"
    study.table("table2", title, ["method", "source", "RMSE", "structure", "time"], rows)


def _medians(runs):
    error, size, seconds = np.median([(run.error, run.nodes, run.seconds) for run in runs], axis=0)
    return error, f"3-{size:g}-1", f"{seconds:.2f} s"


def rates(study, problems, results):
    rows = []
    for name, methods in results.items():
        for method, runs in methods.items():
            sizes = Counter(run.nodes for run in runs if run.reached)
            rows.append(
                [
                    f"{name} < {problems[name].paper_target}",
                    method,
                    rate([run.reached for run in runs]),
                    rate([run.reached and run.nodes == len(NODES[name]) for run in runs]),
                    ", ".join(f"{size}: {count}" for size, count in sorted(sizes.items())),
                    median(run.error for run in runs),
                    f"{np.mean([run.seconds for run in runs]):.2f}",
                ]
            )
    header = ["stop", "method", "reached", "with the paper's nodes", "nodes: seeds"]
    title = "Rates over consecutive seeds from 0, with 95% intervals"
    study.table("rates", title, [*header, "median RMSE", "mean CPU seconds"], rows)


def fine_tuning(study, problems, results, shown):
    epochs, rows = study.size(1000, 50), []
    for name, problem in problems.items():
        evolved = [run.network for run in results[name]["evolution"]]
        groups = {
            "the paper's": [published_network(name)],
            shown[name].label: [shown[name].network],
            f"median of all {len(evolved)} seeds": evolved,
        }
        for label, networks in groups.items():
            errors = [_tuned_errors(problem, network, epochs) for network in networks]
            rows.append([name, label, *np.median(errors, axis=0)])
    header = ["problem", "network", "as evolved", "tuned, β held", "tuned, β free"]
    study.table("fine_tuning", f"RMSE after {epochs:,} epochs of backpropagation", header, rows)


def _tuned_errors(problem, network, epochs):
    tuned = [descend(problem, network, epochs=epochs, free_beta=free) for free in (False, True)]
    return [problem.error(each) for each in (network, *tuned)]


def runs_csv(study, results):
    lines = ["problem,method,seed,reached,rmse,nodes,generations,cpu_seconds"]
    lines += [
        f"{name},{method},{run.seed},{run.reached},{run.error:.6f},{run.nodes},"
        f"{'' if run.curve is None else len(run.curve) - 1},{run.seconds:.3f}"
        for name, methods in results.items()
        for method, runs in methods.items()
        for run in runs
    ]
    (study.folder / "runs.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
