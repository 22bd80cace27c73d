"""Crossovers. Each acts with probability `rate`, on parents of any two lengths."""

from collections.abc import Callable, Sequence
from random import Random

from pnn_deap.context import Context
from pnn_deap.encodings.field import Field, Gene
from pnn_deap.genotypes.individual import Individual, Node
from pnn_deap.operators.generation import Generation
from pnn_deap.settings import Amount, Rate

Pair = tuple[Individual, Individual]


def node_exchange(generation: Generation, *, rate: Rate = 0.05, rng: Random) -> None:
    """Swap one random node of each parent (the paper's section 3.3)."""
    for first, second in generation.pick_pairs(rate, rng):
        if generation.current[first] and generation.current[second]:
            a, b = generation.edit(first), generation.edit(second)
            i, j = rng.randrange(len(a)), rng.randrange(len(b))
            a[i], b[j] = b[j], a[i]


def append_best(generation: Generation, *, rate: Rate = 0.1, rng: Random, context: Context) -> None:
    """Give each parent a copy of its mate's node of least error (the paper's section 3.4)."""
    if not (picked := generation.pick(rate, rng)):
        return
    children, takers, mates = generation.current, [], []
    for i in picked:
        mate = i - 1 if i % 2 else i + 1
        if mate < len(children) and children[mate] and len(children[i]) < context.max_nodes:
            takers.append(i)
            mates.append(children[mate])
    # All are chosen first, so that a node which a mate has just been given is no candidate.
    errors = iter(context.node_errors_of([mate for mate in mates if len(mate) > 1]))
    gifts = [mate[_least(next(errors))] if len(mate) > 1 else mate[0] for mate in mates]
    for i, gift in zip(takers, gifts):
        generation.edit(i).append(gift)


def one_point(
    a: Individual, b: Individual, *, rate: Rate = 0.6, rng: Random, context: Context
) -> Pair:
    """Cut both chromosomes between the same two genes, and swap everything before the cut."""
    genes = min(len(a), len(b)) * len(context.fields) + len(context.shared_fields)
    if rng.random() < rate and genes > 1:
        places, cut = iter(range(genes)), rng.randrange(1, genes)
        _pairwise(a, b, context, lambda _, x, y: (y, x) if next(places) < cut else (x, y))
    return a, b


def uniform_crossover(
    a: Individual, b: Individual, *, rate: Rate = 0.6, rng: Random, context: Context
) -> Pair:
    """Swap each pair of aligned genes with probability one half."""
    if rng.random() < rate:
        _pairwise(a, b, context, lambda _, x, y: (y, x) if rng.random() < 0.5 else (x, y))
    return a, b


def blend(
    a: Individual,
    b: Individual,
    *,
    rate: Rate = 0.6,
    alpha: Amount = 0.5,
    rng: Random,
    context: Context,
) -> Pair:
    """Mix aligned values, up to `alpha` of their distance beyond either parent.

    BLX-α (Eshelman and Schaffer, 1993). Choices are swapped with probability one half.
    """
    encoding = context.encoding

    def mix(field: Field, x: Gene, y: Gene) -> tuple[Gene, Gene]:
        if x == y or field.choices:
            return (y, x) if rng.random() < 0.5 else (x, y)
        p, q = (field.fraction_of(encoding.decode(field, gene)) for gene in (x, y))
        shift = rng.uniform(-alpha, 1 + alpha) * (q - p)
        x, y = (encoding.encode(field, field.value_at(f)) for f in (p + shift, q - shift))
        return x, y

    if rng.random() < rate:
        _pairwise(a, b, context, mix)
    return a, b


def _least(values: list[float]) -> int:
    return values.index(min(values))


def _pairwise(
    a: Individual,
    b: Individual,
    context: Context,
    combine: Callable[[Field, Gene, Gene], tuple[Gene, Gene]],
) -> None:
    """Combine the genes that both parents have: node by node, then the shared ones."""

    def combined(fields: Sequence[Field], x: Node, y: Node) -> tuple[Node, Node]:
        pairs = list(map(combine, fields, x, y))
        return tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)

    for i in range(min(len(a), len(b))):
        a[i], b[i] = combined(context.fields, a[i], b[i])
    a.shared, b.shared = combined(context.shared_fields, a.shared, b.shared)
