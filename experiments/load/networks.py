"""The survey's networks: hand-designed, constructive, pruned and evolved."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge

import pnn_deap as pnn
from experiments.load.task import Fitted, Inputs, rows, with_clock
from pnn_deap.checks import Floats
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph_training import GraphTrainable
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling
from pnn_deap.networks.surgeon import Surgeon
from pnn_deap.networks.training import levenberg_marquardt

HIDDEN = 8  # as in the survey
_DECAYS = (0.3, 1.5, 7.5)


class Days:
    """The training days as samples: `fitting` leaves out the held-out weeks, and `all` does not."""

    def __init__(self, inputs: Inputs, quick: bool) -> None:
        self.X, goal, _, n = with_clock(inputs)
        self.steps, self.decays = (8, _DECAYS[:1]) if quick else (60, _DECAYS)
        self.unit = float(goal[:n].std())
        self.scaling = Scaling.identity(self.X.shape[2])
        held, X, y = inputs.held_out, self.X[:n], goal[:n] / self.unit
        self.fitting, self.held, self.all = (_samples(X[d], y[d]) for d in (~held, held, slice(n)))

    def train(
        self, network: GraphNetwork, samples: Samples, decay: float, steps: int | None = None
    ) -> GraphNetwork:
        trainable, steps = GraphTrainable(network, samples), steps or self.steps
        trained = levenberg_marquardt(trainable, network.weights, steps=steps, decay=decay)
        return network.with_weights(trained.parameters)

    def held_out_error(self, network: GraphNetwork) -> float:
        outputs = GraphTrainable(network, self.held).outputs(network.weights)
        return float(np.abs(outputs - self.held.targets).mean())

    def layered(self, feedback: bool) -> tuple[GraphNetwork, float]:
        """Return one hidden layer, trained with the weight decay that is best on held-out weeks."""
        start = GraphNetwork.layered(self.scaling, [HIDDEN], feedback=feedback)
        start = start.with_weights(start.weights / 2)
        trials = [(self.train(start, self.fitting, decay), decay) for decay in self.decays]
        return min(trials, key=lambda trial: self.held_out_error(trial[0]))

    def finish(self, network: GraphNetwork, decay: float) -> Fitted:
        return self.fitted(self.train(network, self.all, decay, self.steps // 2))

    def fitted(self, network: GraphNetwork) -> Fitted:
        forecast = self.unit * np.array([network.predict(day) for day in self.X])
        return Fitted(forecast, network.n_hidden, network.n_parameters)


def _samples(X: Floats, y: Floats) -> Samples:
    starts = np.arange(0, y.size, y.shape[1])
    return Samples(rows(X).T.copy(), y.reshape(1, -1), np.ones(y.size), starts=starts)


def perceptron(inputs: Inputs, quick: bool = False) -> Fitted:
    """One layer of tanh nodes, trained by Levenberg–Marquardt."""
    days = Days(inputs, quick)
    return days.finish(*days.layered(feedback=False))


def elman(inputs: Inputs, quick: bool = False) -> Fitted:
    """The same with feedback in the hidden layer. Each day is a sequence."""
    days = Days(inputs, quick)
    return days.finish(*days.layered(feedback=True))


def radial_basis(inputs: Inputs, quick: bool = False) -> Fitted:
    """Gaussian nodes on k-means centres, beside a linear term.

    A graph network's nodes see a weighted sum and never a distance, so this one is plain NumPy.
    """
    days = Days(inputs, quick)

    def features(X: Floats, centres: Floats, width: float) -> Floats:
        return np.hstack([X, np.exp(-cdist(X, centres, "sqeuclidean") / (width * X.shape[1]))])

    def fit(samples: Samples, centres: Floats, width: float) -> Callable[[Floats], Floats]:
        ridge = Ridge(0.01).fit(features(samples.inputs.T, centres, width), samples.targets[0])
        return lambda X: ridge.predict(features(X, centres, width))

    trials = []
    for count in (8, 32) if quick else (8, 32, 128):
        centres = KMeans(count, random_state=0).fit(days.fitting.inputs.T).cluster_centers_
        for width in (0.3, 1, 3):
            outputs = fit(days.fitting, centres, width)(days.held.inputs.T)
            trials.append((np.abs(outputs - days.held.targets).mean(), centres, width))
    _, centres, width = min(trials, key=lambda trial: trial[0])
    forecast = fit(days.all, centres, width)(rows(days.X)).reshape(days.X.shape[:2])
    return Fitted(days.unit * forecast, len(centres), centres.size + sum(centres.shape) + 2)


def cascade_correlation(inputs: Inputs, quick: bool = False) -> Fitted:
    """Add frozen nodes one by one, each fed by all before it (Fahlman and Lebiere, 1990)."""
    days, rng = Days(inputs, quick), np.random.default_rng(0)
    signals = np.vstack([np.ones(len(days.fitting)), days.fitting.inputs])
    goal, nodes, trials = days.fitting.targets[0], [], []
    for _ in range(1 + (4 if quick else 3 * HIDDEN)):
        readout = Ridge(1.0, fit_intercept=False).fit(signals.T, goal).coef_
        trials.append(_cascade(days.scaling, [*nodes, readout]))
        residual = goal - readout @ signals
        nodes.append(_most_correlated(signals, residual - residual.mean(), rng, days.steps))
        signals = np.vstack([signals, np.tanh(nodes[-1] @ signals)])
    best = min(trials[1:], key=days.held_out_error)
    signals = GraphTrainable(best, days.all).values(best.weights)[:-1]
    readout = Ridge(1.0, fit_intercept=False).fit(signals.T, days.all.targets[0]).coef_
    return days.fitted(_cascade(days.scaling, [*nodes[: best.n_hidden], readout]))


def _cascade(scaling: Scaling, nodes: list[Floats]) -> GraphNetwork:
    matrix = [np.pad(node, (0, len(nodes) - j)) for j, node in enumerate(nodes)]
    return GraphNetwork.from_matrix(scaling, ["tanh"] * (len(nodes) - 1) + ["linear"], matrix)


def _most_correlated(
    signals: Floats, residual: Floats, rng: np.random.Generator, steps: int
) -> Floats:
    """Return the weights of the best of four candidates: its output covaries with the residual."""
    residual = residual / max(np.abs(residual).sum(), 1e-12)

    def cost(weights: Floats) -> tuple[float, Floats]:
        output = np.tanh(weights @ signals)
        slope = signals @ (residual * (1 - output**2))
        return 1e-3 * weights @ weights - output @ residual, 2e-3 * weights - slope

    starts = rng.normal(0, len(signals) ** -0.5, (4, len(signals)))
    options = {"jac": True, "method": "L-BFGS-B", "options": {"maxiter": steps}}
    return min((minimize(cost, start, **options) for start in starts), key=lambda r: r.fun).x


def damage(weights: Floats, curvature: Floats, count: int) -> tuple[Floats, np.ndarray]:
    """Optimal brain damage (LeCun, Denker and Solla, 1990): cut the smallest H_ii·w_i².

    Return the weights, and which are kept.
    """
    return weights, (curvature.diagonal() * weights**2).argsort().argsort() >= count


def surgery(weights: Floats, curvature: Floats, count: int) -> tuple[Floats, np.ndarray]:
    """Optimal brain surgeon (Hassibi and Stork, 1993): cut the smallest w_i² / (H⁻¹)_ii.

    The other weights make up for each cut.
    """
    surgeon = Surgeon(weights, np.linalg.inv(curvature))
    for _ in range(count):
        surgeon.remove(int(surgeon.costs().argmin()))
    return surgeon.parameters, surgeon.kept


def pruned(cut: Callable[..., tuple[Floats, np.ndarray]], inputs: Inputs, quick: bool) -> Fitted:
    """Cut a tenth of the perceptron's weights and retrain, over and over; keep the best."""
    days = Days(inputs, quick)
    network, decay = days.layered(feedback=False)
    trials = []
    for _ in range(3 if quick else 15):
        curvature = GraphTrainable(network, days.fitting).normal_equations(network.weights)[1]
        count = network.n_parameters
        weights, kept = cut(network.weights, curvature + decay * np.eye(count), count // 10)
        network = network.with_weights(weights).keeping(kept).trimmed()
        network = days.train(network, days.fitting, decay, days.steps // 4)
        trials.append(network)
    return days.finish(min(trials, key=days.held_out_error), decay)


def brain_surgeon(inputs: Inputs, quick: bool = False) -> Fitted:
    return pruned(surgery, inputs, quick)


def brain_damage(inputs: Inputs, quick: bool = False) -> Fitted:
    return pruned(damage, inputs, quick)


def genetic(inputs: Inputs, quick: bool = False, feedback: bool = False) -> Fitted:
    """The `joint` genotype evolves the wiring and the weights together."""
    days = Days(inputs, quick)
    X, y = days.X[: inputs.n_train], inputs.goal[: inputs.n_train] / days.unit
    problem = pnn.Sequences(X, y) if feedback else pnn.Regression(rows(X), rows(y))
    genotype = pnn.use("joint", max_nodes=3 if quick else HIDDEN)
    effort = {"generations": 2, "population_size": 4} if quick else {"generations": 40}
    return days.fitted(pnn.evolve(pnn.make_toolbox(problem, genotype, seed=0), **effort).network)


def genetic_feedback(inputs: Inputs, quick: bool = False) -> Fitted:
    return genetic(inputs, quick, feedback=True)
