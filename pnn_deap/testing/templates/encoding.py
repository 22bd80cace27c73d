"""An encoding maps the value of one field to a gene and back."""

from pnn_deap import BitEncoding


class Encoding(BitEncoding):
    """Offset binary: the gene 0 stands for the middle of the range."""

    # The base class spaces the levels 0 to `self.top` evenly over each field, and takes the
    # setting `bits`. To space them otherwise, define decode(field, gene) and encode(field, value).

    def to_level(self, gene: int) -> int:
        return gene ^ (1 << (self.bits - 1))

    def from_level(self, level: int) -> int:
        return level ^ (1 << (self.bits - 1))
