"""A crossover edits two individuals in place, and returns both. Their lengths may differ."""

from random import Random
from typing import Any


def mate(a: Any, b: Any, *, rate: float = 0.1, rng: Random) -> tuple[Any, Any]:
    """Swap the first few nodes of the parents."""
    # `rng` is supplied, and so is `context` if you ask for it. Every other keyword is a setting.
    if a and b and rng.random() < rate:
        cut = rng.randint(1, min(len(a), len(b)))
        a[:cut], b[:cut] = b[:cut], a[:cut]
    return a, b
