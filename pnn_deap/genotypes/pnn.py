"""The projection network with everything free to learn: the default genotype."""

import math
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.encodings.field import Encoding, Field
from pnn_deap.errors import InputError
from pnn_deap.genotypes.base import Genotype, Score
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.genotypes.pnn_paper import PaperPNN, PNNIndividual, numbered
from pnn_deap.limits import MAX_TRAINED_PARAMETERS
from pnn_deap.networks import evidence
from pnn_deap.networks.losses import Samples
from pnn_deap.networks.projection import ProjectionNetwork, unit_rows
from pnn_deap.networks.projection_derivatives import ProjectionFit, Weights, on_sphere
from pnn_deap.networks.projection_growth import Readout
from pnn_deap.networks.threads import one_blas_thread
from pnn_deap.networks.training import levenberg_marquardt
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import use
from pnn_deap.networks.evidence import T
T.update(ard=0, sb=1, ev=0, nz=1, s0=0.0, sprec=1.0, hprec=1.0, h=1.5, ta=1.0,tq=0.5,tc=2.0,tv=1.0,tl=0.3, ctv=3.0, ctl=1.0, steps=12, pop=6, off=0.5, gens=25, pat=8, tol=0.003, damp=1e-2, grow=0.7, prune=0.4, share=0.5, tour=3, cap=500, curv=4096, maxn=32, mate=0.0)

T.update(belief=30, price=1.3, warp=.7, tq=.2)
_GROUPS = ("slope", "curvature", "offset", "v", "linear")
_SEARCH_ROWS = 20_480
_GROWTH_ROWS = 2048


class PNN(Genotype):
    individual_class = PNNIndividual
    size = staticmethod(len)  # type: ignore[assignment]

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        min_nodes: int = 1,
        max_nodes: int | None = None,
        initial_nodes: tuple[int, int] = (1, 2),
    ) -> None:
        inputs, outputs = problem.n_inputs, problem.n_outputs
        self.trainable = isinstance(problem, DataProblem)
        fixed, per_node = (outputs + 1) * (inputs + 1), inputs + 2 + outputs
        if max_nodes is None:
            max_nodes = max(min_nodes, min(T["maxn"], max(4, T["cap"] // per_node)))
        wide = 16 if self.trainable else 1
        free: dict[str, Any] = {"bounded": False}
        super().__init__(
            problem,
            encoding,
            fields=[
                *numbered("w", inputs + 1, -1, 1),
                Field("mu", 0.3 / wide, 30 * wide, log=True, **free),
                Field("beta", -wide, wide, **free),
                *numbered("v", outputs, -2 * wide, 2 * wide, **free),
            ],
            shared_fields=[
                Field("h", 0.1, 100, log=True),
                *numbered("relevance", inputs, -8, 8, **free),
                *numbered("linear", inputs * outputs, -2 * wide, 2 * wide, **free),
                *numbered("bias", outputs, -2 * wide, 2 * wide, **free),
                *(Field(f"decay_{name}", 1e-16, 1e4, 0, log=True) for name in (*_GROUPS, *map(str, range(inputs)), "noise")),
            ],
            min_nodes=max(min_nodes, 1),
            max_nodes=max_nodes,
            initial_nodes=initial_nodes,
        )

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        hybrid = Preset(
            encoding="real",
            encoding_settings={"bits": 24},
            mate=[use("append_best", rate=T["mate"])],
            mutate=[
                use("prune", rate=T["prune"]),
                use("grow", rate=T["grow"], share=T["share"]),
                use("levenberg_marquardt", steps=T["steps"]),
                "shrink_to_target",
            ],
            select=use("tournament", size=T["tour"]),
            survive="best_per_size",
            population_size=T["pop"],
            offspring=T["off"],
            generations=T["gens"],
            patience=T["pat"],
            tolerance=T["tol"],
        )
        return {"hybrid": hybrid} | PaperPNN.presets(problem)

    def abilities(self) -> set[str]:
        learning = {"train", "solve_outputs", "add_fitted_nodes"}
        return super().abilities() | (learning if self.trainable else set())

    def random_node(self, rng: Random) -> Node:
        inputs, outputs = self.problem.n_inputs, self.problem.n_outputs
        w = unit_rows(np.array([[rng.gauss(0, 1) for _ in range(inputs + 1)]]))[0]
        v = [rng.gauss(0, 0.3) for _ in range(outputs)]
        return self.node([*w, rng.uniform(1, 3), rng.uniform(-0.5, 0.5), *v])

    def new_individual(self, rng: Random) -> Individual:
        inputs, outputs = self.problem.n_inputs, self.problem.n_outputs
        nodes = [self.random_node(rng) for _ in range(rng.randint(*self.initial_nodes))]
        noise = 1.0 if self._samples.classify else 0.1
        shared = [T["h"] * math.sqrt(inputs), *[1.0] * inputs, *[0.0] * ((inputs + 1) * outputs), *noise / self._typical**2, *[noise * T['sprec']] * inputs, noise]
        return self.individual_class(nodes, self.shared_genes(shared))

    @cached_property
    def _typical(self) -> Floats:
        c = "c" * self._samples.classify
        return np.array([T["ta"], T["tq"], T["tc"], T[c + "tv"], T[c + "tl"]])

    @cached_property
    def _samples(self) -> Samples:
        return self.problem.samples.take(slice(_SEARCH_ROWS))

    def _read(self, individual: Individual) -> tuple[Weights, Floats]:
        inputs, outputs = self.problem.n_inputs, self.problem.n_outputs
        table = np.array([self.values(node) for node in individual])
        shared = np.array(self.shared_values(individual))
        mu, beta = table[:, inputs + 1 : inputs + 2], table[:, inputs + 2 : inputs + 3]
        aq = unit_rows(table[:, : inputs + 1]) * mu
        linear = shared[inputs + 1 : (inputs + 1) + inputs * outputs].reshape(outputs, inputs)
        bias = shared[(inputs + 1) + inputs * outputs :][:outputs]
        weights = Weights(
            np.hstack([aq, aq[:, -1:] - mu * beta]),
            shared[1 : inputs + 1],
            np.log(shared[:1]),
            np.ascontiguousarray(np.hstack([table[:, inputs + 3 :].T, linear, bias[:, None]])),
        )
        return weights, shared[-len(_GROUPS) - inputs - 1 :]

    def _write(self, individual: Individual, weights: Weights, decays: Floats) -> None:
        hidden, aq = len(weights.nodes), weights.nodes[:, :-1]
        mu = np.maximum(np.linalg.norm(aq, axis=1), 1e-12)
        beta = (aq[:, -1] - weights.nodes[:, -1]) / mu
        table = np.column_stack([unit_rows(aq), mu, beta, weights.readout[:, :hidden].T])
        individual[:] = map(self.node, table.tolist())
        linear, bias = weights.readout[:, hidden:-1].ravel(), weights.readout[:, -1]
        shared = np.concatenate([[weights.h], weights.relevance, linear, bias, decays])
        individual.shared = self.shared_genes(shared.tolist())

    def _groups(self, weights: Weights) -> Integers:
        hidden, inputs = len(weights.nodes), len(weights.relevance)
        node, output = [0] * inputs + [1, 2], [3] * hidden + [4] * inputs + [6 + inputs]
        return np.array(node * hidden + list(range(5, 6 + inputs)) + output * len(weights.readout))

    def _decay(self, decays: Floats, groups: Integers) -> Floats:
        noise = decays[-1]
        return np.append(decays[:-1], [noise * T["hprec"], noise * 1e-2])[groups]

    def _centre(self, groups):
        return np.array([0,0,0,0,0,*[0] * self.problem.n_inputs, math.log(T["h"] * math.sqrt(self.problem.n_inputs)),0])[groups]

    def train(self, individual: Individual, steps: int) -> None:
        weights, decays = self._read(individual)
        samples, groups = self._samples, self._groups(weights)
        fit = ProjectionFit(weights, samples, T["curv"])
        decay, centre = self._decay(decays, groups), self._centre(groups)
        with one_blas_thread:
            first = levenberg_marquardt(fit, weights.flat(), steps=(steps + 1) // 2, decay=decay, centre=centre, damping=T["damp"], tolerance=1e-4)
            shares = evidence.determined(fit.normal_equations(first.parameters)[1], decay)
            noise = evidence.noise_variance(samples, first.loss, shares)
            if T["nz"] and not samples.classify:
                noise = min(evidence.expected_error(samples, first.loss, shares) ** 2, 1.0)
            d, m = len(weights.relevance), len(weights.nodes)
            typical = np.append(self._typical, [1] * (d + 2))
            prec = evidence.precisions(first.parameters, shares, groups, typical, T["c" * samples.classify + "belief"])[: 5 + d]
            w1, g1 = weights.like(first.parameters), weights.like(shares)
            prec[5:] = T["sprec"]
            if T["ard"]:
                prec[0] = 1 / T["ta"] ** 2
                prec[5:] = (T["ard"] * g1.nodes[:, :d].sum(axis=0) + T["sb"]) / (w1.relevance**2 + T["sb"] / T["sprec"])
            decays = np.append(noise * prec, noise)
            second = levenberg_marquardt(fit, first.parameters, steps=steps // 2, decay=self._decay(decays, groups), centre=centre, damping=first.damping, tolerance=1e-4)
        self._write(individual, weights.like(second.parameters), decays)

    def assess(self, individual: Individual) -> Score:
        weights, decays = self._read(individual)
        samples, parameters = self._samples, weights.flat()
        fit = ProjectionFit(weights, samples, T["curv"])
        with one_blas_thread:
            loss = fit.loss(parameters)
            shares = evidence.determined(fit.normal_equations(parameters)[1], self._decay(decays, self._groups(weights)))
        fitness = evidence.expected_error(samples, loss, shares) * (1 + T["c" * samples.classify + "node"] * len(individual))
        if T["ev"]:
            decay = self._decay(decays, self._groups(weights)); H = fit.normal_equations(parameters)[1]; N = evidence.observations(samples)
            off = parameters - self._centre(self._groups(weights))
            ld = np.linalg.slogdet(H + np.diag(decay + 1e-6 * H.diagonal()))[1] - np.log(decay + 1e-6 * H.diagonal()).sum()
            cost = loss + 0.5 * off @ (decay * off)
            fitness = (cost + 0.5 * T["ev"] * ld) / N if samples.classify else math.sqrt(2 * cost / N) * math.exp(0.5 * T["ev"] * ld / N)
            fitness *= 1 + T["c" * samples.classify + "node"] * len(individual)
        error = loss / evidence.observations(samples)
        if samples.classify:
            return Score(fitness, error)
        unit = float(self.problem.scaling.output_scale.mean())
        return Score(fitness * unit, math.sqrt(2 * error) * unit)

    def _readout(self, weights, decays):
        return Readout(weights, self._few, decays[3] * self._few.weights.sum() / self._samples.weights.sum())

    @cached_property
    def _few(self):
        return self._samples.take(slice(_GROWTH_ROWS))

    def node_errors(self, individual):
        with one_blas_thread:
            return (-self._readout(*self._read(individual)).saliencies()).tolist()

    def remove_node(self, individual, index):
        weights, decays = self._read(individual)
        with one_blas_thread:
            self._write(individual, self._readout(weights, decays).without(index), decays)

    def solve_outputs(self, individual):
        weights, decays = self._read(individual)
        with one_blas_thread:
            self._write(individual, Readout(weights, self._samples, decays[3]).solved(), decays)

    def add_fitted_nodes(self, individual, count, rng):
        weights, decays = self._read(individual)
        generator = np.random.default_rng(rng.getrandbits(64))
        with one_blas_thread:
            for _ in range(count):
                weights = self._readout(weights, decays).grown(generator)
        self._write(individual, weights, decays)

    def network(self, individual: Individual) -> ProjectionNetwork:
        weights, decays = self._read(individual)
        nodes, hidden = on_sphere(weights), len(weights.nodes)
        mu = np.maximum(np.linalg.norm(nodes[:, :-1], axis=1), 1e-12)
        return ProjectionNetwork.from_nodes(
            nodes[:, :-1],
            mu,
            -nodes[:, -1] / mu,
            weights.readout[:, :hidden].T,
            self.problem.scaling,
            h=weights.h,
            h_is_fitted=True,
            relevance=weights.relevance,
            bias=weights.readout[:, -1],
            linear=weights.readout[:, hidden:-1].T,
        )
