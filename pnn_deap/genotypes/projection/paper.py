"""The projection network's genes as Hwang and Choi lay them out."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pnn_deap.checks import Floats, number, unknown
from pnn_deap.encodings.field import Encoding, Field, numbered
from pnn_deap.errors import InputError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.base import Network
from pnn_deap.networks.projection.kernels import projected
from pnn_deap.networks.projection.network import ProjectionNetwork, unit_rows
from pnn_deap.networks.projection.node_cache import NodeCache
from pnn_deap.networks.scaling import Scaling
from pnn_deap.presets import FirstOf, Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import Classification, Regression
from pnn_deap.settings import Linear, use

_NODE_ERRORS = ("leave_one_out", "stand_alone")
# Relative mutation rates. Where v changes slowly, a second node makes up for a wrong height first.
_W, _MU, _BETA, _V = 3, 2, 7, 12
_TRIAL_LENGTHS = 256  # enough to meet every positive value that 8 bits can hold
# A run that lacks a bump waits for rare joint flips, which cease as the mutation rate falls to 0.
_GENERATIONS = 50_000
_SLACK = 0.005  # of a range: about the step of an 8-bit gene, which a start is rounded to anyway
_OTHER_START = "start without it, or use the hybrid preset, which converts a network"


class PNNIndividual(Individual):
    """A projection network: one node for each hidden unit."""


class PaperPNN(Genotype):
    """A node is (w1 … wn+1, mu, beta, v). beta is rounded to 0 or 1, and the fitness is the error.

    `node_error` judges a node by the error of the network without it, or of the node alone.
    """

    individual_class = PNNIndividual
    size = staticmethod(len)  # type: ignore[assignment]

    def __init__(
        self,
        problem: Problem,
        encoding: Encoding,
        *,
        min_nodes: int = 1,
        max_nodes: int = 10,
        initial_nodes: tuple[int, int] = (1, 10),
        radius: float = 1.0,
        h: float = 1.0,
        node_error: str = "leave_one_out",
    ) -> None:
        if node_error not in _NODE_ERRORS:
            raise unknown("node_error", node_error, _NODE_ERRORS)
        self.node_error = node_error
        self.radius, self.h = number("radius", radius, 1e-6), number("h", h, 1e-6)
        self._cached = isinstance(problem, Regression) and problem.loss.is_squared
        self._mu = problem.n_inputs + 1  # the position of mu in a node
        if isinstance(problem, Classification):
            v_range = -10.0, 10.0  # logits need more room than the paper's outputs
        else:
            v_range = (
                (
                    0.0
                    if isinstance(problem, Regression)
                    and problem.loss.link != "log"
                    and problem.Y.min() >= 0
                    else -2.0
                ),
                2.0,
            )
        ws, vs = problem.n_inputs + 1, problem.n_outputs
        mean = (ws * _W + _MU + _BETA + vs * _V) / (ws + 2 + vs)  # keeps the paper's overall rate
        super().__init__(
            problem,
            encoding,
            fields=[
                *numbered("w", ws, -1, 1, mutation_scale=_W / mean),
                Field("mu", 0, 100, _MU / mean),
                Field("beta", 0, 1, _BETA / mean),
                *numbered("v", vs, *v_range, mutation_scale=_V / mean),
            ],
            min_nodes=max(min_nodes, 1),
            max_nodes=max_nodes,
            initial_nodes=initial_nodes,
        )

    @classmethod
    def presets(cls, problem: Problem) -> dict[str, Preset]:
        target = problem.paper_target
        if target is None and isinstance(problem, Regression) and problem.loss.is_squared:
            target = 0.03 * float(problem.paper_scaling.output_scale.min())
        structural = Linear(0.1, 0.2)
        flip = use("bit_flip", rate=Linear(0.005, 0))
        nudge = use("point_mutation", rate=Linear(0.04, 0))  # as many genes as 8 bits at 0.005
        paper = Preset(
            genotype=cls,
            encoding="binary",
            mate=[use("node_exchange", rate=Linear(0.05, 0)), use("append_best", rate=structural)],
            mutate=[FirstOf([flip, nudge]), use("delete_worst", rate=structural)],
            select=use("sigma_truncation", alpha=Linear(3, 1)),
            survive="elitism",
            population_size=50,
            generations=_GENERATIONS,
            target=target,
        )
        return {"paper": paper}

    def network(self, individual: Individual) -> ProjectionNetwork:
        table, mu = np.array([self.values(node) for node in individual]), self._mu
        return ProjectionNetwork.from_nodes(
            table[:, :mu],
            table[:, mu],
            table[:, mu + 1] >= 0.5,
            table[:, mu + 2 :],
            self.problem.paper_scaling,
            radius=self.radius,
            h=self.h,
        )

    def individual_of(self, network: Network) -> Individual:
        extras = "relevance", "bend", "bias", "linear", "monotonic"
        if not isinstance(network, ProjectionNetwork) or not (
            all(getattr(network, name) is None for name in extras)
            and not network.local
            and (network.radius, network.h) == (self.radius, self.h)
        ):
            raise InputError(
                "the paper preset can start only from a network of the paper's own form, with "
                "the same radius and h; use the preset that made this one"
            )
        _check_units(network.scaling, self.problem.paper_scaling)
        units = network.scaling.output_scale / self.problem.paper_scaling.output_scale
        w = list(map(self._nearest_direction, network.w))
        table = np.column_stack([w, network.mu, network.beta, network.v * units])
        for field, values in zip(self.fields, table.T):
            slack = _SLACK * (field.high - field.low)
            if len(beyond := values[(values < field.low - slack) | (values > field.high + slack)]):
                raise InputError(
                    f"the network needs {field.name} = {beyond[0]:.3g} on this problem, but the "
                    f"paper's genes hold {field.low:g} to {field.high:g}; {_OTHER_START}"
                )
        return self.individual_class(map(self.node, table.tolist()))

    def _nearest_direction(self, w: Floats) -> Floats:
        """Only w's direction counts, so take the length at which its genes lose least of that."""
        encoding, field = self.encoding, self.fields[0]

        def stored(values: Iterable[float]) -> list[float]:
            return [encoding.decode(field, encoding.encode(field, value)) for value in values]

        lengths = np.unique(stored(np.linspace(0, 1, _TRIAL_LENGTHS)))
        trials = np.array([stored(w * length / abs(w).max()) for length in lengths[lengths > 0]])
        return trials[(unit_rows(trials) @ w).argmax()]

    def read(self, individual: Individual) -> Individual:
        return individual

    @cached_property
    def learner(self) -> NodeCache | None:
        """It only judges, by the inner products that give a squared error."""
        if not self._cached:
            return None
        assert isinstance(self.problem, Regression)
        scaling = self.problem.paper_scaling
        rows = self.problem.scaled(scaling)
        points = projected(rows.inputs, self.h)
        unit = float(scaling.output_scale.max())
        shares = (scaling.output_scale / unit) ** 2 / scaling.n_outputs
        return NodeCache(
            *(points, rows.targets, rows.weights, shares, self.values),
            max_nodes=self.max_nodes,
            radius=self.radius,
            unit=unit,
            alone=self.node_error == "stand_alone",
        )


def _check_units(own: Scaling, wanted: Scaling) -> None:
    """Refuse a start whose function would change: the paper's genes hold no shift or stretch."""
    if own.link != wanted.link:
        raise InputError(
            f"the network has the {own.link} link, and the problem the {wanted.link} link; "
            "use the loss that made it"
        )
    own_ends, ends = (
        each.input_offset + np.outer([-1, 1], each.input_scale) for each in (own, wanted)
    )
    moved = np.abs(own_ends - ends).max(axis=0) > _SLACK * (ends[1] - ends[0])
    if moved.any():
        i = int(moved.argmax())
        raise InputError(
            f"the network was made for {wanted.input_labels[i]} from {own_ends[0, i]:.4g} to "
            f"{own_ends[1, i]:.4g}, but here it spans {ends[0, i]:.4g} to {ends[1, i]:.4g}, and "
            f"the paper's genes cannot hold the same function on another range; {_OTHER_START}"
        )
    if (np.abs(own.output_offset - wanted.output_offset) > _SLACK * wanted.output_scale).any():
        raise InputError(
            "the network was made for targets of another mean, and the paper's genes have no "
            f"bias to make up for that; {_OTHER_START}"
        )
