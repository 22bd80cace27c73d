"""The random links and weights with which parts of a `joint` network start."""

import math
from random import Random

from pnn_deap.genotypes.graph.gene_cells import GeneCells
from pnn_deap.genotypes.graph.presets import is_noisy_table
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem


def usual_start(problem: Problem) -> tuple[int, int]:
    """Return the fewest and the most nodes of a new network. Tables need more than logic."""
    if not isinstance(problem, DataProblem):
        return 0, 1
    return (1, 10) if is_noisy_table(problem) else (1, 3)


class JointDraws:
    """On rows of data, what is new starts quietly: it undoes no earlier work, and training can
    grow it. Without training it must be loud enough to matter.
    """

    def __init__(self, problem: Problem, cells: GeneCells) -> None:
        self._inputs, self._outputs, self._cells = problem.n_inputs, problem.n_outputs, cells
        self._trained = isinstance(problem, DataProblem)
        self._output_gain = 0.1 if self._trained else 1.0

    def node(self, rng: Random) -> list[float]:
        """Return the links and then the weights of a hidden node, which reaches every output."""
        ways_out = self._cells.ways_out
        links, weights = self._row(self._cells.node_cells.shape[1] - ways_out, rng)
        weights += [rng.gauss(0, self._output_gain) for _ in range(ways_out)]
        return [*links, *[1] * ways_out, *weights]

    def outputs(self, rng: Random) -> list[float]:
        """Return the links and then the weights of the outputs' own rows."""
        width = len(self._cells.shared_cells) // self._outputs
        rows = [self._row(width, rng) for _ in range(self._outputs)]
        links = [link for links, _ in rows for link in links]
        return [*links, *(self._output_gain * weight for _, weights in rows for weight in weights)]

    def weight(self, rng: Random) -> float:
        """Return the weight of a new connection between existing nodes."""
        return rng.gauss(0, 0.02 if self._trained else 0.5)

    def _row(self, width: int, rng: Random) -> tuple[list[int], list[float]]:
        """Connect the bias, every input and half of the nodes."""
        inputs = self._inputs
        # Nodes range from nearly linear to nearly a step across the data.
        size = rng.uniform(0.25, 1) / math.sqrt(inputs)
        if self._trained:
            bias, from_input, from_node = 1.0, 2 * size, 0.5
        else:  # the inputs are not standardised, and are often small
            bias, from_input, from_node = rng.choice((2.5, 0.05)) * size, 5 * size, 0.9
        sizes = [bias, *[from_input] * inputs, *[from_node] * (width - 1 - inputs)]
        links = [int(i <= inputs or rng.random() < 0.5) for i in range(width)]
        return links, [rng.gauss(0, each) for each in sizes]
