"""Runs rows through the wiring of a graph network, on the compiled kernel."""

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.kernels.threads import share_among_cores
from pnn_deap.networks.graph.kernels import BLOCK, run_blocks, run_rows
from pnn_deap.networks.scaling import Scaling

_FEW_ROWS = 32  # fewer are quicker one by one than in a block


class Runner:
    """It holds no weights and no state, so all the networks of one wiring can share it.

    `arguments` are those of `run_rows` between the rows and the weights.
    """

    def __init__(self, scaling: Scaling, nodes: np.ndarray, links: np.ndarray) -> None:
        limits = scaling.input_limits
        columns = np.empty((4, scaling.n_inputs))
        columns[:2] = [[-np.inf], [np.inf]] if limits is None else limits
        columns[2:] = scaling.input_offset, scaling.input_scale
        units = np.array([scaling.output_offset, scaling.output_scale], float)
        self.arguments = columns, units, nodes, links
        self._scaling, self._signals = scaling, 1 + scaling.n_inputs + len(nodes)

    def zero_state(self) -> Floats:
        """Return every signal's value now and a step ago, as they are before the first step."""
        return np.zeros((2, self._signals))

    def in_turn(self, rows: Floats, weights: Floats, state: Floats) -> Floats:
        """Return the (rows, outputs) of consecutive time steps, and update `state` in place."""
        columns, units, nodes, links = self.arguments
        outputs = np.empty((len(rows), units.shape[1]))
        fits = rows.shape[1] == columns.shape[1]
        if not (fits and run_rows(rows, columns, units, nodes, links, weights, state, outputs)):
            self._scaling.rows(rows)  # raises the error that names the cause
        return outputs

    def independently(self, rows: Floats, weights: Floats) -> Floats:
        """Return the (rows, outputs) of a wiring without feedback, on several cores if it pays."""
        if len(rows) < _FEW_ROWS:
            return self.in_turn(rows, weights, self.zero_state())
        self._scaling.rows(rows[:1])  # the kernel checks no shape
        outputs, finite = np.empty((len(rows), self._scaling.n_outputs)), np.ones(1, bool)
        work = 2 * len(rows) * len(weights)
        arguments = rows, *self.arguments, weights, outputs, finite
        share_among_cores(run_blocks, -(-len(rows) // BLOCK), work, *arguments)
        if not finite[0]:
            self._scaling.rows(rows)  # raises the error that names the cause
        return outputs
