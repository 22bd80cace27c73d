"""Matrices that are 0 but for squares along their diagonal."""

from typing import NamedTuple

import numpy as np

from pnn_deap.checks import Floats, Integers
from pnn_deap.kernels.compiled import kernel


class Block(NamedTuple):
    """One square, and the rows that it covers."""

    span: slice
    matrix: Floats


class BlockDiagonal:
    """Lower triangular blocks that follow one another, packed for many products with vectors."""

    def __init__(self, blocks: list[Block]) -> None:
        self._sizes = np.array([len(block.matrix) for block in blocks], np.int64)
        self._columns = np.concatenate([block.matrix.ravel("F") for block in blocks])

    def times(self, vector: Floats) -> Floats:
        return _product(self._columns, self._sizes, vector, False)

    def transposed_times(self, vector: Floats) -> Floats:
        return _product(self._columns, self._sizes, vector, True)


@kernel
def _product(columns: Floats, sizes: Integers, vector: Floats, transposed: bool) -> Floats:
    result, first, place = np.zeros(len(vector)), 0, 0
    for size in sizes:
        for j in range(size):
            column, given, out = columns[place + j :], vector[first + j :], result[first + j :]
            total, factor = 0.0, given[0]
            if transposed:
                for i in range(size - j):
                    total += column[i] * given[i]
                out[0] = total
            else:
                for i in range(size - j):
                    out[i] += column[i] * factor
            place += size
        first += size
    return result
