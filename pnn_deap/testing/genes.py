"""What an encoding must do with single genes."""

import math
from bisect import bisect
from random import Random

import numpy as np

from pnn_deap.encodings.field import Encoding, Field, Gene, gene_fault
from pnn_deap.testing.contract import Report, require

FIELDS = (
    Field("w", -1, 1),
    Field("mu", 0, 100),
    Field("negative", -7, -2),
    Field("lopsided", -0.5, 30),
    Field("h", 0.01, 1000, log=True),
    Field("free", -4, 4, bounded=False),
)
_DRAWS = 40


def check_genes(encoding: Encoding, report: Report) -> None:
    width = f", {encoding.bits} bits" if hasattr(encoding, "bits") else ""
    for field in FIELDS:
        case = f"the field {field.name} from {field.low:g} to {field.high:g}{width}"
        with report.rule("draws valid genes", case):
            genes = _draws(encoding, field)
            require(len(set(genes)) > 1, f"draw always gives {genes[0]!r}")
        with report.rule("mutates to valid genes", case):
            mutants = _mutants(encoding, field, genes)
            require(mutants != genes, f"mutate changed none of {len(genes)} genes")
        with report.rule("one seed gives one result", case):
            advice = "differs between calls; draw only from rng, and keep no state"
            require(_draws(encoding, field) == genes, f"draw {advice}")
            require(_mutants(encoding, field, genes) == mutants, f"mutate {advice}")
        if bits := getattr(encoding, "bits", None):
            with report.rule("every string of bits is a gene", case):
                rng = Random(0)
                patterns = [0, 2**bits - 1, *(rng.getrandbits(bits) for _ in range(_DRAWS))]
                genes = genes + [_valid(encoding, field, gene, "bit_flip") for gene in patterns]
        with report.rule("round trip", case):
            values = sorted(encoding.decode(field, gene) for gene in genes + mutants)
            for value in values:
                again = _stored(encoding, field, value)
                require(_same(field, value, again), f"{value!r} encodes, then decodes to {again!r}")
        with report.rule("encodes any value as a neighbouring gene", case):
            _check_neighbours(encoding, field, values)


def _check_neighbours(encoding: Encoding, field: Field, values: list[float]) -> None:
    """No value that the encoding can hold may lie between the one asked for and the one given."""
    for step in range(-4, 25):  # operators also ask for values beyond the range
        wanted: float = np.float64(field.value_at(step / 20))  # as trainers pass it
        given = _stored(encoding, field, wanted)
        low, high = sorted((field.clip(wanted), field.clip(given)))
        for other in values[bisect(values, low) : bisect(values, high)]:
            require(
                _same(field, other, low) or _same(field, other, high),
                f"{wanted:g} is stored as {given:g}, though a gene for {other:g} exists",
            )
    ends = [_stored(encoding, field, end) for end in (field.low, field.high)]
    require(
        field.fraction_of(ends[1]) - field.fraction_of(ends[0]) >= 0.5,
        f"its genes reach only from {ends[0]:g} to {ends[1]:g}",
    )


def _draws(encoding: Encoding, field: Field) -> list[Gene]:
    rng = Random(1)
    return [_valid(encoding, field, encoding.draw(field, rng), "draw") for _ in range(_DRAWS)]


def _mutants(encoding: Encoding, field: Field, genes: list[Gene]) -> list[Gene]:
    rng = Random(2)
    mutants = [_valid(encoding, field, encoding.mutate(field, g, rng), "mutate") for g in genes]
    for end in (field.low, field.high):  # where a step most easily leaves the range
        gene = _valid(encoding, field, encoding.encode(field, end), f"encode({end:g})")
        for _ in range(8):
            _valid(encoding, field, encoding.mutate(field, gene, rng), "mutate")
    return mutants


def _stored(encoding: Encoding, field: Field, value: float) -> float:
    gene = _valid(encoding, field, encoding.encode(field, value), f"encode({value:g})")
    return encoding.decode(field, gene)


def _valid(encoding: Encoding, field: Field, gene: Gene, origin: str) -> Gene:
    fault = gene_fault(encoding, field, gene)
    require(fault is None, f"after {origin}, {fault}")
    return gene


def _same(field: Field, a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12 * (field.high - field.low))
