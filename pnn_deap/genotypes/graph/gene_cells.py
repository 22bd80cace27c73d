"""Where each of the joint genotype's genes lies in the matrix of all possible connections."""

import numpy as np


class GeneCells:
    """The matrix has a row for each slot and each output, and `GraphNetwork.from_matrix`'s columns.

    `node_cells[slot]` lists the flat positions of a node's genes: its own row, starting with the
    bias and the inputs, and then `ways_out` cells of the outputs' rows. `shared_cells` is the rest
    of the outputs' rows, each again starting with the bias and the inputs.
    """

    def __init__(self, inputs: int, slots: int, outputs: int, feedback: bool) -> None:
        base, nodes = 1 + inputs, slots + outputs
        delayed = base + nodes  # the first column of values from the step before
        self.shape = nodes, delayed + nodes
        self._allowed = np.zeros(self.shape, bool)
        self._allowed[:, : base + slots] = np.tri(nodes, base + slots, inputs)
        self._allowed[:, delayed:] = feedback
        self.most_connections = int(self._allowed[:, 1:].sum())
        self._always_present = np.ones(base, bool)
        cells = np.arange(self._allowed.size).reshape(self.shape)
        # The columns that read a slot, now or a step ago; and the rest that an output can read.
        of_slots = np.r_[base : base + slots, delayed : delayed + feedback * slots]
        others = np.r_[:base, delayed + slots : delayed + slots + feedback * outputs]
        ways_out = cells[slots:, of_slots].reshape(-1, slots).T
        self.ways_out = ways_out.shape[1]
        self.node_cells = np.hstack([cells[:slots, others], cells[:slots, of_slots], ways_out])
        self.shared_cells = cells[slots:, others].ravel()

    def possible(self, present: np.ndarray, remembered: np.ndarray) -> np.ndarray:
        """Return the connections that the present nodes can have, if only some are fed back."""
        sources = np.concatenate([self._always_present, present, present & remembered])
        return self._allowed & present[:, None] & sources
