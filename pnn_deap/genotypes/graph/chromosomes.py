"""The survey's two chromosomes, connectivity and weights, as a network and back."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.scaling import Scaling


class Chromosomes(NamedTuple):
    """A row for each slot and then each output, with `GraphNetwork.from_matrix`'s columns."""

    connectivity: np.ndarray
    weights: Floats
    transfers: list[str]


class Expressed(NamedTuple):
    """A network, and the row of the chromosomes that each of its nodes stands in."""

    network: GraphNetwork
    rows: Integers

    def matrices(self, shape: tuple[int, int]) -> tuple[np.ndarray, Floats]:
        """Return the connectivity and the weights. The other rows are empty."""
        network, rows = self
        first_node = 1 + network.scaling.n_inputs
        links, weights = np.zeros(shape, bool), np.zeros(shape)
        columns = np.concatenate([np.arange(first_node), first_node + rows])[network.sources]
        cells = rows[network.targets], columns + len(links) * network.delays
        links[cells], weights[cells] = True, network.weights
        return links, weights


class Expresser:
    """Builds networks. Most children have a parent's wiring, so recent wirings are kept."""

    def __init__(self, scaling: Scaling) -> None:
        self._scaling = scaling
        self._wiring = lru_cache(64)(self._new_wiring)

    def __call__(self, chromosomes: Chromosomes) -> Expressed:
        """Return the network, without the nodes that no output depends on."""
        links, weights, transfers = chromosomes
        wiring, rows, cells = self._wiring(links.tobytes(), tuple(transfers))
        return Expressed(wiring.with_weights(weights.take(cells)), rows)

    def _new_wiring(
        self, links: bytes, transfers: tuple[str, ...]
    ) -> tuple[GraphNetwork, Integers, Integers]:
        """Return a wiring, the row of each of its nodes, and the cell of each of its weights."""
        mask = np.frombuffer(links, bool).reshape(len(transfers), -1)
        # With its cell's number as its weight, a connection can be traced through the trimming.
        cells = np.arange(mask.size).reshape(mask.shape)
        whole = GraphNetwork.from_matrix(self._scaling, transfers, cells, mask)
        wiring, rows = whole.trimmed(), np.flatnonzero(whole.needed_signals()[-len(transfers) :])
        return wiring, rows, wiring.weights.astype(int)
