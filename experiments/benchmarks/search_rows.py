"""The overview's rows for evolving and fitting."""

import random
from functools import cache, partial
from importlib.util import find_spec
from itertools import product
from operator import attrgetter

from deap import algorithms, tools

import pnn_deap as pnn
from experiments.benchmarks import paper_speed, rivals
from experiments.benchmarks.generated import label, shapes, surface, table
from experiments.benchmarks.rows import Measure, Row, measure
from pnn_deap import registry

TIME_LIMIT = 3  # seconds for a whole fit, except with the default genotype and encoding
# These presets judge a network as its genes give it. The others train every network.
UNTRAINED = {
    "weights": {"paper", "es_comma", "es_plus", "ep", "ga_then_backpropagation"},
    "joint": {"paper", "ep"},
    "pnn": {"paper"},
}


def built_in(kind):
    return [part for part in registry.installed(kind) if part.package == registry.OWN_PACKAGE]


def generation_rows(quick):
    """The paper's algorithm in each encoding, beside the plain script."""

    @cache
    def generation(run, rows, generations, **parts):
        X, y = surface(rows)
        runs = []
        for seed in range(1 if quick else 2):
            work = partial(paper_speed.RUNS[run], X, y, generations, seed, **parts)
            cost, (seconds, nodes) = measure(work, quick=True)
            runs.append((seconds, cost.megabytes, nodes))
        seconds, megabytes, nodes = zip(*runs)
        nodes = sum(nodes) / len(runs)
        return Measure(sum(seconds) / len(runs), max(megabytes), f"{nodes:.1f} nodes", nodes)

    plain, *interfaces = paper_speed.RUNS
    sizes = [(40, 1)] if quick else [(1000, 200), (50_000, 40)]
    for size, run, encoding in product(sizes, interfaces, built_in("encoding")):
        yield Row(
            f"a generation: pnn, paper, {encoding.name}, {run}, {label((size[0], 2))}",
            partial(generation, run, *size, encoding=encoding.unique_name),
            {plain: partial(generation, plain, *size)},
        )


def evolve_counting(toolbox, size, generations):
    """Return the best network, and how many were evaluated."""
    result = pnn.evolve(toolbox, population_size=size, generations=generations, target=0)
    return result.network, sum(result.logbook.select("evals"))


def ea_simple_counting(toolbox, size, generations):
    """`eaSimple` also counts unchanged children, which cost us nothing: count distinct genes."""
    random.seed(0)
    seen, best, genes = set(), tools.HallOfFame(1), tools.Statistics(attrgetter("genes"))
    genes.register("seen", seen.update)
    algorithms.eaSimple(toolbox.population(size), toolbox, 1, 1, generations, genes, best, False)
    return toolbox.express(best[0]), len(seen)


def network_rows(quick):
    """Every genotype and preset, by the time for each network that a short search evaluates."""

    def network(run, shape, genotype, preset, size, generations):
        data = table(*shape)

        def work():
            problem = pnn.Regression(data.X, data.y)
            toolbox = pnn.make_toolbox(problem, genotype, preset=preset, seed=0)
            return run(toolbox, size, generations)

        cost, (best, count) = measure(work, quick)
        return cost._replace(seconds=cost.seconds / count, note=data.error_of(best.predict))

    interfaces = {"`evolve`": evolve_counting, "`eaSimple`": ea_simple_counting}
    for shape, part in product(shapes(quick), built_in("genotype")):
        small = shape[0] < 1000
        for preset in part.load().presets(pnn.Regression(*table(*shape)[:2])):
            if preset in UNTRAINED.get(part.name, ()):
                kind, size, generations = "a network", None, 20 if small else 5
                peers = {
                    "PyGAD": partial(rivals.pygad_network, shape, 1 if quick else 20, quick),
                    "neat-python": partial(rivals.neat_network, shape, quick),
                }
            else:
                kind, size, generations = "a trained network", 6 if small else 2, 1 + small
                peers = {"8-unit MLP": partial(rivals.mlp_fit, shape, 8, 200, quick)}
            effort = (2, 1) if quick else (size, generations)
            for interface, run in interfaces.items():
                yield Row(
                    f"{kind}: {part.name}, {preset}, {interface}, {label(shape)}",
                    partial(network, run, shape, part.unique_name, preset, *effort),
                    peers,
                )


def fit_rows(quick):
    """Whole fits with the default preset, through the estimators."""
    effort = {"generations": 1, "population_size": 2} if quick else {}

    def fit(shape, classify=False, **parts):
        data, kind = table(*shape), pnn.PNNClassifier if classify else pnn.PNNRegressor
        limit = TIME_LIMIT if parts else None
        model = kind(random_state=0, time_limit=limit, **effort, **parts)
        cost, _ = measure(lambda: model.fit(data.X, data.y > 0 if classify else data.y), quick)
        note = f"{rivals.quality(model, data, classify)}, {model.network_.n_hidden} nodes"
        return cost._replace(note=note, cut_short=bool(limit and cost.seconds >= limit))

    choices = {part.name: {"genotype": part.unique_name} for part in built_in("genotype")}
    choices["pnn"] = {}
    for part in built_in("encoding"):
        if part.name != "real":  # the default
            choices[f"pnn, {part.name}"] = {"encoding": part.unique_name}
    for shape in shapes(quick):
        mlp = partial(rivals.mlp_fit, shape, 32, 500, quick)
        peers = {"32-unit MLP": mlp}
        if find_spec("pyoperon"):
            peers["pyoperon"] = partial(rivals.operon_fit, shape, quick)
        for name, parts in choices.items():
            ours = partial(fit, shape, **parts)
            yield Row(f"a fit: {name}, `PNNRegressor`, {label(shape)}", ours, peers)
        yield Row(
            f"a fit: pnn, `PNNClassifier`, {label(shape)}",
            partial(fit, shape, classify=True),
            {"32-unit MLP": partial(mlp, classify=True)},
        )
