"""Mutations that change genes and keep the number of nodes."""

import math
from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from math import log, log1p
from random import Random
from typing import Any

from pnn_deap.checks import number, unknown
from pnn_deap.encodings.field import Field, Gene
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.operators import needs
from pnn_deap.operators.bulk import Children, Edit, in_bulk
from pnn_deap.settings import Amount, Rate

Scales = dict[str, float] | None
Change = Callable[[Genotype, Field, Gene, int, Random, float], Gene]


@needs("bits")
@in_bulk("individual")
def bit_flip(
    children: Children,
    edit: Edit,
    *,
    rate: Rate = 0.005,
    scales: Scales = None,
    rng: Random,
    context: Genotype,
) -> None:
    """Flip each bit with probability `rate` times its field's scale (the paper's section 3.2).

    Exactly: 1 - (1 - rate)**scale.
    `scales` overrides the fields' own, by name: {"mu": 2, "w": 0.5}. A choice counts as one bit.
    """
    _scatter(children, edit, rate, scales, True, _flip, 0.0, rng, context)


@in_bulk("individual")
def point_mutation(
    children: Children,
    edit: Edit,
    *,
    rate: Rate = 0.04,
    scales: Scales = None,
    rng: Random,
    context: Genotype,
) -> None:
    """Give each gene its encoding's own small change, with probability `rate` times its scale."""
    _scatter(children, edit, rate, scales, False, _nudge, 0.0, rng, context)


@in_bulk("individual")
def gaussian(
    children: Children,
    edit: Edit,
    *,
    rate: Rate = 0.1,
    sigma: Amount = 0.05,
    scales: Scales = None,
    rng: Random,
    context: Genotype,
) -> None:
    """With probability `rate`, add to a value normal noise of `sigma` times its range."""
    _scatter(children, edit, rate, scales, False, _shift, sigma, rng, context)


def self_adaptive(
    individual: Individual, *, sigma: Amount = 0.05, rng: Random, context: Genotype
) -> tuple[Individual]:
    """Add normal noise to every value, with step sizes that are inherited and evolve too.

    There is one step size for each field, starting at `sigma` of its range, and mutated
    log-normally (Schwefel, 1977). A choice changes with its step size as the probability.
    """
    fields, split = context.fields + context.shared_fields, len(context.fields)
    steps = (
        individual.strategy if len(individual.strategy) == len(fields) else [sigma] * len(fields)
    )
    common, own = rng.gauss(0, (2 * len(fields)) ** -0.5), (4 * len(fields)) ** -0.25
    steps = [min(max(s * math.exp(common + rng.gauss(0, own)), 1e-9), 1.0) for s in steps]

    def shifted(genes: Node, first: int) -> Node:
        return tuple(
            gene
            if field.choices and rng.random() >= step * field.mutation_scale
            else _shift(context, field, gene, 0, rng, step)
            for gene, field, step in zip(genes, fields[first:], steps[first:])
        )

    individual[:] = [shifted(node, 0) for node in individual]
    individual.shared = shifted(individual.shared, split)
    individual.strategy = tuple(steps)
    return (individual,)


def _flip(context: Genotype, field: Field, gene: Gene, bit: int, rng: Random, _: float) -> Gene:
    return _nudge(context, field, gene, bit, rng, 0) if field.choices else gene ^ (1 << bit)


def _nudge(context: Genotype, field: Field, gene: Gene, _: int, rng: Random, __: float) -> Gene:
    return context.encoding_of(field).mutate(field, gene, rng)


def _shift(context: Genotype, field: Field, gene: Gene, _: int, rng: Random, sigma: float) -> Gene:
    if field.choices:
        return _nudge(context, field, gene, 0, rng, 0)
    encoding = context.encoding
    fraction = field.fraction_of(encoding.decode(field, gene)) + rng.gauss(0, sigma)
    return encoding.encode(field, field.value_at(fraction))


def _scatter(
    children: Children,
    edit: Edit,
    rate: float,
    scales: Scales,
    by_bit: bool,
    change: Change,
    amount: float,
    rng: Random,
    context: Genotype,
) -> None:
    """Apply `change` at each site (a bit or a gene), with probability 1 - (1 - rate)**scale.

    The sites lie along a line, each as long as its scale. The gaps between hits are drawn
    directly, so the cost follows the hits and not the sites.
    """
    key = (by_bit, *scales.items()) if scales else by_bit
    layout = context.memo.get(key) or context.memo.setdefault(key, _sites(context, scales, by_bit))
    sites, ends, node_length, shared_length = layout
    if rate <= 0:
        return
    gap, draw = 1 / log1p(-rate) if rate < 1 else 0.0, rng.random
    for i, child in enumerate(children):
        rows, row = len(child), 0
        at = log(1 - draw()) * gap  # measured from the start of `row`
        while at < (rows - row) * node_length + shared_length:
            while at >= node_length and row < rows:
                at, row = at - node_length, row + 1
            shared = row == rows
            site = bisect(ends[shared], at)
            if site == len(ends[shared]):  # rounding carried it just past the end
                break
            place, field, bit = sites[shared][site]
            child = edit(i)
            genes = list(child.shared if shared else child[row])
            genes[place] = change(context, field, genes[place], bit, rng, amount)
            if shared:
                child.shared = tuple(genes)
            else:
                child[row] = tuple(genes)
            at = ends[shared][site] + log(1 - draw()) * gap


def _sites(context: Genotype, scales: Scales, by_bit: bool) -> tuple[Any, Any, float, float]:
    """For a node and for the shared genes: the sites, where each ends, and their whole length."""
    scales = scales or {}
    names = {field.name for field in context.fields + context.shared_fields}
    names |= {name.rstrip("0123456789") for name in names}
    for name, scale in scales.items():
        if name not in names:
            raise unknown("field", name, names)
        number(f"the scale of {name}", scale, 0)

    def scale_of(field: Field) -> float:
        family = scales.get(field.name.rstrip("0123456789"), field.mutation_scale)
        return scales.get(field.name, family)

    bits = getattr(context.encoding, "bits", 1) if by_bit else 1
    sites = [
        [
            (place, field, bit)
            for place, field in enumerate(fields)
            for bit in range(1 if field.choices else bits)
        ]
        for fields in (context.fields, context.shared_fields)
    ]
    ends = [list(accumulate(float(scale_of(site[1])) for site in part)) for part in sites]
    return sites, ends, max(ends[0], default=0.0), max(ends[1], default=0.0)
