"""A logarithmic encoding for pnn-deap."""

from math import asinh, sinh

from pnn_deap import Field
from pnn_deap.checks import number
from pnn_deap.encodings.bits import Gray


class Logarithmic(Gray):
    """Gray code with even steps up to `knee`, and steps in proportion to the value beyond it.

    Levels are evenly spaced in asinh(value / knee), which allows zero and negative values.
    """

    def __init__(self, *, bits: int = 8, knee: float = 1.0) -> None:
        super().__init__(bits=bits)
        self.knee = number("knee", knee, 1e-12, 1e12)

    def decode(self, field: Field, gene: int) -> float:
        if field.log:  # such a field is spread over orders of magnitude already
            return super().decode(field, gene)
        low, high = asinh(field.low / self.knee), asinh(field.high / self.knee)
        return field.clip(self.knee * sinh(low + (high - low) * self.to_level(gene) / self.top))

    def encode(self, field: Field, value: float) -> int:
        if field.log:
            return super().encode(field, value)
        low, at, high = (asinh(x / self.knee) for x in (field.low, field.clip(value), field.high))
        return self.from_level(min(round((at - low) / (high - low) * self.top), self.top))
