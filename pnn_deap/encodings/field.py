"""A field is one named value of a genome; an encoding stores it as a gene."""

import math
import random
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

import numpy as np

Gene = Any  # immutable, hashable and storable as JSON: a number, a string or a tuple of them


@dataclass(frozen=True)
class Field:
    """One named value of a genome, with its range.

    `mutation_scale` multiplies a mutation's rate. With `log`, the range is spread evenly over
    orders of magnitude. If it is not `bounded`, encodings that can leave the range may do so. With
    `choices`, the value is a whole number below that, stored as it is under any encoding.
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    mutation_scale: float = 1.0
    log: bool = False
    bounded: bool = True
    choices: int | None = None

    def value_at(self, fraction: float) -> float:
        """Return the value that lies this fraction of the way from `low` to `high`."""
        if self.log:
            return self.low * math.exp(min(fraction * math.log(self.high / self.low), 600))
        return self.low + fraction * (self.high - self.low)

    def fraction_of(self, value: float) -> float:
        """Invert `value_at`. A value outside the range gives a fraction outside 0 to 1."""
        if self.log:
            return math.log(max(value, 1e-300) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def clip(self, value: float) -> float:
        """Return the nearest value within the range."""
        return self.low if value < self.low else self.high if value > self.high else value


def numbered(name: str, count: int, low: float = 0, high: float = 1, **options: Any) -> list[Field]:
    """Return `count` like fields, numbered from 1 if there are several."""
    names = [name] if count == 1 else [f"{name}{i + 1}" for i in range(count)]
    return [Field(each, low, high, **options) for each in names]


class Encoding(Protocol):
    """What an encoding offers. With an attribute `bits`, its genes are integers of that width."""

    def draw(self, field: Field, rng: random.Random) -> Gene:
        """Return a random gene."""

    def encode(self, field: Field, value: float) -> Gene:
        """Return the gene whose value is nearest to `value`."""

    def decode(self, field: Field, gene: Gene) -> float:
        """Return the gene's value."""

    def mutate(self, field: Field, gene: Gene, rng: random.Random) -> Gene:
        """Return the gene after one small random change."""


def gene_fault(encoding: Encoding, field: Field, gene: Gene) -> str | None:
    """Return what makes this an invalid gene for the field, or None."""
    bits = getattr(encoding, "bits", None)
    if bits and not (isinstance(gene, int) and 0 <= gene < 2**bits):
        return f"{gene!r:.60} is not an int of {bits} bits"
    if not _is_plain(gene):
        return f"{gene!r:.60} is not a number, a string or a tuple of them"
    value = encoding.decode(field, gene)
    if not (isinstance(value, Real) and math.isfinite(value)):
        return f"{gene!r:.60} decodes to {value!r:.60}, not to a finite number"
    slack = 1e-9 * (field.high - field.low)
    if field.bounded and not field.low - slack <= float(value) <= field.high + slack:
        return f"{gene!r:.60} decodes to {value!r}, outside {field.low:g} to {field.high:g}"
    return None


def _is_plain(gene: Gene) -> bool:
    if type(gene) is tuple:
        return all(map(_is_plain, gene))
    return isinstance(gene, int | float | str | np.integer | np.floating)
