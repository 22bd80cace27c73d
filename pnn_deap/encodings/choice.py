"""The encoding of fields that hold one of several choices."""

import random

from pnn_deap.encodings.field import Field


class Choice:
    """The gene is the number of the choice."""

    def draw(self, field: Field, rng: random.Random) -> int:
        return rng.randrange(field.choices or 1)

    def encode(self, field: Field, value: float) -> int:
        return min(max(round(value), 0), (field.choices or 1) - 1)

    def decode(self, field: Field, gene: int) -> float:
        return gene

    def mutate(self, field: Field, gene: int, rng: random.Random) -> int:
        choices = field.choices or 1
        return (gene + rng.randrange(1, max(choices, 2))) % choices
