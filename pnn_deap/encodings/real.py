"""Real-valued genes."""

import random

from pnn_deap.encodings.field import Field


class Real:
    """The gene is the value itself."""

    def draw(self, field: Field, rng: random.Random) -> float:
        return self.encode(field, field.value_at(rng.random()))

    def encode(self, field: Field, value: float) -> float:
        return float(field.clip(value) if field.bounded else value)

    def decode(self, field: Field, gene: float) -> float:
        return gene

    def mutate(self, field: Field, gene: float, rng: random.Random) -> float:
        # Steps of many sizes, from half the range to 1/256 of it, as flipping one of 8 bits gives.
        step = rng.gauss(0, 2 ** -(1 + 7 * rng.random()))
        return self.encode(field, field.value_at(field.fraction_of(gene) + step))
