"""Encodings whose gene is an integer read as a string of bits."""

import random

from pnn_deap.checks import whole_number
from pnn_deap.encodings.field import Field
from pnn_deap.limits import MAX_BITS


class BitEncoding:
    """Evenly spaced levels over the field's range.

    A subclass reorders the levels with `to_level` and `from_level`, or spaces them differently
    with `decode` and `encode`.
    """

    def __init__(self, *, bits: int = 8) -> None:
        self.bits = whole_number("bits", bits, 1, MAX_BITS)
        self.top = 2**self.bits - 1  # the highest level

    def to_level(self, gene: int) -> int:
        return gene

    def from_level(self, level: int) -> int:
        return level

    def decode(self, field: Field, gene: int) -> float:
        return field.clip(field.value_at(self.to_level(gene) / self.top))

    def encode(self, field: Field, value: float) -> int:
        level = round(field.fraction_of(field.clip(value)) * self.top)
        return self.from_level(min(level, self.top))

    def draw(self, field: Field, rng: random.Random) -> int:
        return rng.getrandbits(self.bits)

    def mutate(self, field: Field, gene: int, rng: random.Random) -> int:
        return gene ^ (1 << rng.randrange(self.bits))


class Binary(BitEncoding):
    """Plain binary numbers, as in the paper."""


class Gray(BitEncoding):
    """Reflected Gray code: neighbouring values differ in one bit."""

    def to_level(self, gene: int) -> int:
        for shift in (1, 2, 4, 8, 16, 32):
            gene ^= gene >> shift
        return gene

    def from_level(self, level: int) -> int:
        return level ^ (level >> 1)
