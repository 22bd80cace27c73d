"""Real-valued genes."""

import random

from pnn_deap.encodings.field import Field


class Real:
    """The gene is the value itself."""

    def draw(self, field: Field, rng: random.Random) -> float:
        return self.encode(field, field.value_at(rng.random()))

    def encode(self, field: Field, value: float) -> float:
        # Adding zero turns -0.0 into 0.0: as keys of a cache the two are one gene.
        return float(field.clip(value) if field.bounded else value) + 0.0

    def decode(self, field: Field, gene: float) -> float:
        return gene

    def mutate(self, field: Field, gene: float, rng: random.Random) -> float:
        # Like flipping one of 8 bits: a leap to anywhere, or a step of any size down to 1/256.
        # Long steps are no substitute for the leap, since clipping piles them up at the ends.
        if field.bounded and rng.random() < 0.5:
            return self.draw(field, rng)
        step = rng.gauss(0, 2.0 ** ((5 if field.bounded else 7) * rng.random() - 8))
        if field.log:
            return self.encode(field, field.value_at(field.fraction_of(gene) + step))
        return self.encode(field, gene + step * (field.high - field.low))
