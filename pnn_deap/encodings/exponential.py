"""A small floating-point code."""

import math

from pnn_deap.encodings.bits import BitEncoding
from pnn_deap.encodings.field import Field


class Exponential(BitEncoding):
    """Sign, exponent and mantissa: fine steps near zero, coarse ones far from it.

    A field that does not span zero has no sign bit, and is finest at its low end.
    """

    def decode(self, field: Field, gene: int) -> float:
        if not self._signed(field):
            return field.clip(field.value_at(_magnitude(gene, self.bits)))
        negative, code = divmod(gene, 2 ** (self.bits - 1))
        return _magnitude(code, self.bits - 1) * (field.low if negative else field.high)

    def encode(self, field: Field, value: float) -> int:
        value = field.clip(value)
        if not self._signed(field):
            return _code(field.fraction_of(value), self.bits)
        code = _code(value / (field.low if value < 0 else field.high), self.bits - 1)
        return code + 2 ** (self.bits - 1) if value < 0 else code

    def _signed(self, field: Field) -> bool:
        return field.low < 0 < field.high and self.bits > 1


def _mantissa_bits(bits: int) -> int:
    return bits - min(bits // 3, 4)


def _expand(code: int, bits: int) -> int:
    """Read the code as IEEE 754 does: a hidden leading one, except at exponent zero."""
    unit = 2 ** _mantissa_bits(bits)
    exponent, mantissa = divmod(code, unit)
    return (unit + mantissa) << (exponent - 1) if exponent else mantissa


def _magnitude(code: int, bits: int) -> float:
    return _expand(code, bits) / _expand(2**bits - 1, bits)


def _code(magnitude: float, bits: int) -> int:
    width = _mantissa_bits(bits)
    whole = magnitude * _expand(2**bits - 1, bits)
    shift = max(math.frexp(whole)[1] - 1 - width, 0)
    return min((shift << width) + round(whole / 2**shift), 2**bits - 1)
