"""A network of any wiring, with or without feedback."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pnn_deap.checks import Floats, Integers, expect_shape, finite_array, whole_number
from pnn_deap.errors import InputError
from pnn_deap.limits import MAX_NODES
from pnn_deap.networks.base import Network
from pnn_deap.networks.graph.connections import check_order, checked_indices, layered_mask
from pnn_deap.networks.graph.equations import equations
from pnn_deap.networks.graph.runner import Runner
from pnn_deap.networks.graph.transfers import kernel_code, transfer_name
from pnn_deap.networks.scaling import Scaling
from pnn_deap.storage import to_plain


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GraphNetwork(Network):
    """Nodes that are computed in order: the hidden ones, then one for each output.

    Signal 0 is the constant 1, signals 1 to I are the scaled inputs, and signal I + 1 + j is
    node j. Node j is `transfers[j]` of z = Σ weight·signal over the connections whose target is
    j (z = 0 if there are none): "linear" z, "sigmoid" 1 / (1 + exp(-z)), "tanh" tanh(z),
    "gaussian" exp(-z²), "relu" max(z, 0), or a plugin. The output nodes' values then go through
    the output scaling.

    A connection of delay 0 reads the constant, an input or an earlier node. One of delay 1 reads
    any node's value at the step before (unscaled; 0 before the first step). Connections are
    sorted by target, delay and source, and none repeats.
    """

    kind: ClassVar[str] = "graph"
    transfers: tuple[str, ...]  # (nodes,)
    sources: Integers  # (connections,): a signal
    targets: Integers  # (connections,): a node
    delays: Integers  # (connections,): 0 or 1
    weights: Floats  # (connections,)

    def __post_init__(self) -> None:
        inputs, nodes = self.scaling.n_inputs, len(self.transfers)
        whole_number("the number of hidden nodes", self.n_hidden, 0, MAX_NODES)
        names = {transfer: transfer_name(transfer) for transfer in set(self.transfers)}
        weights = np.array(finite_array("weights", self.weights))
        expect_shape("weights", weights, (weights.size,))
        vars(self).update(  # the class is frozen
            transfers=tuple(names[transfer] for transfer in self.transfers),
            sources=checked_indices("sources", self.sources, len(weights), 1 + inputs + nodes),
            targets=checked_indices("targets", self.targets, len(weights), nodes),
            delays=checked_indices("delays", self.delays, len(weights), 2),
            weights=weights,
        )
        check_order(self.sources, self.targets, self.delays, inputs, nodes)

    @classmethod
    def from_matrix(
        cls, scaling: Scaling, transfers: Sequence[str], weights: Any, mask: Any = None
    ) -> "GraphNetwork":
        """Build a network from a row of weights for each node, where `mask` is set (or nonzero).

        The columns are the constant, the inputs and the nodes; then, with feedback, the nodes
        again, as they were at the step before.
        """
        weights, nodes = np.asarray(weights), len(transfers)
        signals = 1 + scaling.n_inputs + nodes
        if weights.shape != (nodes, signals):
            expect_shape("weights", weights, (nodes, signals + nodes))
        mask = weights if mask is None else np.asarray(mask)
        expect_shape("mask", mask, weights.shape)
        targets, columns = mask.nonzero()
        delays = columns >= signals
        return cls(
            scaling=scaling,
            transfers=tuple(transfers),
            sources=columns - nodes * delays,
            targets=targets,
            delays=delays,
            weights=weights[targets, columns],
        )

    @classmethod
    def layered(
        cls,
        scaling: Scaling,
        sizes: Sequence[int],
        *,
        transfer: str = "tanh",
        feedback: bool = False,
        seed: Any = 0,
    ) -> "GraphNetwork":
        """Return fully connected hidden layers and linear outputs, with random weights.

        With `feedback` each hidden layer also reads its own last values: an Elman network.
        """
        sizes = [whole_number("a layer's size", size, 1, MAX_NODES) for size in sizes]
        mask = layered_mask(scaling.n_inputs, sizes, scaling.n_outputs, feedback)
        transfers = [transfer] * sum(sizes) + ["linear"] * scaling.n_outputs
        return cls.from_matrix(scaling, transfers, mask).randomised(seed)

    def with_weights(self, weights: Any) -> "GraphNetwork":
        """Return a copy with these weights and a zero state. The wiring needs no new check."""
        weights = np.array(finite_array("weights", weights))
        expect_shape("weights", weights, self.weights.shape)
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), weights=weights, tables=self.tables, runner=self.runner)
        vars(twin).pop("_state", None)
        return twin

    def with_transfers(self, transfers: Sequence[str]) -> "GraphNetwork":
        """Return a copy whose nodes have these transfer functions."""
        return replace(self, transfers=tuple(transfers))

    def randomised(self, seed: Any) -> "GraphNetwork":
        """Return the same wiring with weights to start training from, of variance 1 / fan-in."""
        fan_in = np.bincount(self.targets)[self.targets]
        return self.with_weights(np.random.default_rng(seed).normal(0, fan_in**-0.5))

    def keeping(self, kept: Any) -> "GraphNetwork":
        """Return the network with only the connections where the boolean `kept` is set."""
        kept = np.asarray(kept)
        if kept.dtype != bool or kept.shape != self.weights.shape:
            raise InputError(
                f"kept holds {kept.dtype} in the shape {kept.shape}; "
                f"pass True or False for each of the {len(self.weights)} weights"
            )
        sources, targets, delays = self.sources[kept], self.targets[kept], self.delays[kept]
        return self._part(self.transfers, sources, targets, delays, self.weights[kept])

    def _part(
        self,
        transfers: tuple[str, ...],
        sources: Integers,
        targets: Integers,
        delays: Integers,
        weights: Floats,
    ) -> "GraphNetwork":
        """Return a network of some of this one's nodes and connections, which need no new check."""
        for indices in sources, targets, delays:
            indices.flags.writeable = False
        part = object.__new__(type(self))
        vars(part).update(
            scaling=self.scaling,
            transfers=transfers,
            sources=sources,
            targets=targets,
            delays=delays,
            weights=weights,
        )
        return part

    def needed_signals(self) -> np.ndarray:
        """Return a boolean for each signal: false for hidden nodes that no output depends on."""
        base = 1 + self.scaling.n_inputs
        needed = np.ones(base + len(self.transfers), bool)
        needed[base : base + self.n_hidden] = False
        while True:
            read = self.sources[needed[base + self.targets]]
            if needed[read].all():
                return needed
            needed[read] = True

    def trimmed(self) -> "GraphNetwork":
        """Return the same function without the hidden nodes that no output depends on."""
        base, used = 1 + self.scaling.n_inputs, self.needed_signals()
        if used.all():
            return self
        renumbered, kept = used.cumsum() - 1, used[base + self.targets]
        return self._part(
            transfers=tuple(t for t, keep in zip(self.transfers, used[base:]) if keep),
            sources=renumbered[self.sources[kept]],
            targets=renumbered[base + self.targets[kept]] - base,
            delays=self.delays[kept],
            weights=self.weights[kept],
        )

    @property
    def n_hidden(self) -> int:
        return len(self.transfers) - self.scaling.n_outputs

    @property
    def n_parameters(self) -> int:
        return len(self.weights)

    @property
    def n_connections(self) -> int:
        """The connections from inputs and nodes: every weight but the biases."""
        return int(np.count_nonzero(self.sources))

    @cached_property
    def has_feedback(self) -> bool:
        """Whether some connection reads a value from the step before."""
        return bool(self.delays.any())

    @property
    def used_inputs(self) -> list[int]:
        """The columns of X that some node reads."""
        return [s - 1 for s in np.unique(self.sources).tolist() if 0 < s <= self.scaling.n_inputs]

    @property
    def signal_labels(self) -> tuple[str, ...]:
        """The name of each signal: the constant, the inputs, the hidden nodes and the outputs."""
        hidden = (f"h{j + 1}" for j in range(self.n_hidden))
        return "1", *self.scaling.input_labels, *hidden, *self.scaling.link_labels

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """The `nodes` and `links` that the kernels take."""
        count = len(self.transfers)
        from_node = self.sources > self.scaling.n_inputs
        # Each node has two runs of connections: from the constant and inputs, then from nodes.
        edges = np.searchsorted(2 * self.targets + from_node, np.arange(2 * count + 1))
        kinds = list(map(kernel_code, self.transfers))
        nodes = np.array([edges[:-1:2], edges[1::2], edges[2::2], kinds], np.int64)
        return nodes.T.copy(), np.array([self.sources, self.delays], np.uint32).T.copy()

    @cached_property
    def runner(self) -> Runner:
        """What runs rows through this wiring on the kernels, with any weights and state."""
        return Runner(self.scaling, *self.tables)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as plain data, with each transfer function as its bare name."""
        names = tuple(map(str, self.transfers))
        return to_plain(self._part(names, self.sources, self.targets, self.delays, self.weights))

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the tables, whose addresses hold only in this process."""
        return {k: v for k, v in vars(self).items() if k not in ("tables", "runner")}

    def forward(self, rows: Floats) -> Floats:
        """Run the rows as time steps from a zero state. The state of `step` is left alone."""
        rows = np.require(rows, float, ["C", "W"])  # the kernel is compiled for one kind of array
        if self.has_feedback:
            return self.runner.in_turn(rows, self.weights, self.runner.zero_state())
        return self.runner.independently(rows, self.weights)

    def step(self, observation: Any) -> Floats:
        try:
            row = np.array(observation, np.float64, order="C").reshape(1, -1)
        except (TypeError, ValueError):
            row = self.scaling.rows(observation)
        return self.scaling.predictions(self.runner.in_turn(row, self.weights, self._state)[0])

    def reset(self) -> None:
        self._state.fill(0.0)

    @cached_property
    def _state(self) -> Floats:
        return self.runner.zero_state()

    def describe(self) -> str:
        """Return an equation for each node, in the user's units."""
        return equations(self)
