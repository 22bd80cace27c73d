"""Chooses the bits or genes of a generation that a mutation changes."""

from bisect import bisect
from itertools import accumulate
from math import log, log1p
from random import Random
from typing import NamedTuple

from pnn_deap.checks import number, unknown
from pnn_deap.context import Context
from pnn_deap.encodings.field import Field, Gene
from pnn_deap.genotypes.individual import Individual
from pnn_deap.operators.generation import Generation

Scales = dict[str, float] | None
SHARED = -1  # the row of `individual.shared`
Site = tuple[int, Field, int]  # the column, its field, the bit
Hit = tuple[int, int, int, Field, int]  # the child and the row, and then the site


class _Row(NamedTuple):
    """The sites of a node, or of the shared genes, on a line. Each is as long as its scale."""

    sites: list[Site]
    ends: list[float]
    length: float


def gene_at(individual: Individual, row: int, column: int) -> Gene:
    return (individual.shared if row == SHARED else individual[row])[column]


def set_gene(individual: Individual, row: int, column: int, gene: Gene) -> None:
    genes = list(individual.shared if row == SHARED else individual[row])
    genes[column] = gene
    if row == SHARED:
        individual.shared = tuple(genes)
    else:
        individual[row] = tuple(genes)


def hits(
    generation: Generation,
    rate: float,
    scales: Scales,
    rng: Random,
    context: Context,
    by_bit: bool = False,
) -> list[Hit]:
    """Pick each site, a bit or a gene, with probability 1 - (1 - rate)**scale.

    The sites of all the children's nodes lie along one line, and those of their shared genes
    along another. The gaps between hits are drawn directly, so the cost follows the hits.
    """
    key = ("sites", by_bit, *scales.items()) if scales else "bits" if by_bit else "genes"
    rows = context.memo.get(key) or context.memo.setdefault(key, _rows(context, scales, by_bit))
    node, shared = rows
    found: list[Hit] = []
    if rate <= 0:
        return found
    children, mean_gap = generation.current, -1 / log1p(-rate) if rate < 1 else 0.0
    child = first = 0  # the child that the line has reached, and the number of its first node
    for index, site in _struck(node, sum(map(len, children)), mean_gap, rng):
        while index - first >= len(children[child]):
            first += len(children[child])
            child += 1
        found.append((child, index - first, *site))
    if shared.length:
        found += [(i, SHARED, *site) for i, site in _struck(shared, len(children), mean_gap, rng)]
    return found


def _struck(row: _Row, count: int, mean_gap: float, rng: Random) -> list[tuple[int, Site]]:
    """Lay `count` such rows end to end. Return the sites that are hit, with their rows' numbers."""
    sites, ends, length = row
    found, index, at = [], 0, 0.0  # `at` is measured from the start of the present row
    while (at := at - mean_gap * log(1 - rng.random())) < (count - index) * length:
        passed, at = divmod(at, length)
        index += int(passed)
        if index == count:  # rounding has carried it just past the end
            break
        place = bisect(ends, at)
        found.append((index, sites[place]))
        at = ends[place]
    return found


def _rows(context: Context, given: Scales, by_bit: bool) -> tuple[_Row, _Row]:
    scales = given or {}

    def family(name: str) -> str:
        return name.rstrip("0123456789")

    names = {field.name for field in context.fields + context.shared_fields}
    names |= set(map(family, names))
    for name, scale in scales.items():
        if name not in names:
            raise unknown("field", name, names)
        number(f"the scale of {name}", scale, 0)

    def row(fields: tuple[Field, ...]) -> _Row:
        bits = getattr(context.encoding, "bits", 1) if by_bit else 1
        sites = [
            (column, field, bit)
            for column, field in enumerate(fields)
            for bit in range(1 if field.choices else bits)
        ]
        lengths = [
            float(scales.get(field.name, scales.get(family(field.name), field.mutation_scale)))
            for _, field, _ in sites
        ]
        ends = list(accumulate(lengths))
        return _Row(sites, ends, max(ends, default=0.0))

    return row(context.fields), row(context.shared_fields)
