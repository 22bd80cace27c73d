"""What is known of a set of genes once they have been measured, and how long it is remembered."""

from typing import NamedTuple

from pnn_deap.genotypes.individual import Genes
from pnn_deap.networks.learner import Score

_REMEMBERED_GENES = 500_000  # some tens of megabytes
_GENES_AN_ENTRY = 20  # an entry of a dict takes about the room of this many


class Rating(NamedTuple):
    score: Score
    values: tuple[float, ...]  # one for each objective, never NaN


Ratings = dict[Genes, Rating]


def is_full(ratings: Ratings, like: Genes) -> bool:
    """Return whether ratings, of genes of about this size, take all the memory that they may."""
    nodes, shared = like
    genes = _GENES_AN_ENTRY + sum(map(len, nodes)) + len(shared)
    return len(ratings) * genes > _REMEMBERED_GENES
