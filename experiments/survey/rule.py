"""Evolving a learning rule on a few tasks, and trying it on others."""

import numpy as np

import pnn_deap as pnn

DELTA = {"xt": 1.0, "xy": -1.0}


def task(seed):
    """Return a random linear task, of numbers or of classes, as (training, test) problems."""
    rng = np.random.default_rng(seed)
    inputs = rng.integers(2, 8)
    X = rng.normal(size=(260, inputs)) @ (np.eye(inputs) + rng.normal(0, 0.3, (inputs, inputs)))
    signal = X @ rng.normal(size=inputs)
    y = signal / signal.std() + rng.normal(0, 0.3) + rng.normal(0, 0.1, len(X))
    kind, y = (pnn.Classification, y > 0) if seed % 2 else (pnn.Regression, y)
    return kind(X[:60], y[:60]), kind(X[60:], y[60:])


def on_unseen_tasks(rule, individual):
    """Return the mean test RMSE of ten tasks, and the mean test accuracy of ten more."""
    errors, accuracies = [], []
    for training, test in map(task, range(1000, 1020)):
        network = rule.teach(individual, training)
        if test.classify:
            accuracies.append(np.mean(network.predict(test.X) == test.codes))
        else:
            errors.append(test.error(network))
    return np.mean(errors), np.mean(accuracies)


def spelt(coefficients):
    largest = max(map(abs, coefficients.values())) or 1
    ordered = sorted(coefficients.items(), key=lambda item: -abs(item[1]))
    terms = [f"{value / largest:+.2f} {term}" for term, value in ordered if value]
    return " ".join(terms[:4]) + " …" * (len(terms) > 4)


def run(study):
    def toolbox_for(seed, preset):
        first, *others = [task(10 * seed + i)[0] for i in range(4)]
        genotype = pnn.use("rule", tasks=others, hidden=0, updates=600)
        return pnn.make_toolbox(first, genotype, preset=preset, seed=seed)

    rows = []
    for preset in ("hybrid", "paper"):

        def solve(seed, preset=preset):
            toolbox = toolbox_for(seed, preset)
            best = pnn.evolve(toolbox, generations=study.size(100, 2)).individual
            rule = toolbox.context
            return [preset, seed, spelt(rule.coefficients(best)), *on_unseen_tasks(rule, best)]

        rows += study.seeds(solve, 3)
    toolbox = toolbox_for(0, "hybrid")
    rule, delta = toolbox.context, toolbox.individual()
    delta[:], delta.shared = [rule.node([DELTA.get(term, 0), 1]) for term in rule.terms], (1.0,)
    rows.append(["the delta rule", "", spelt(DELTA), *on_unseen_tasks(rule, delta)])
    header = ["preset", "seed", "Δw, scaled", "RMSE on unseen tasks", "accuracy"]
    study.table("rule", "Learning rules", header, rows)
