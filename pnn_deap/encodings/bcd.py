"""Binary-coded decimal."""

from pnn_deap.encodings.bits import BitEncoding


class BCD(BitEncoding):
    """Binary-coded decimal: four bits a digit.

    The patterns 10 to 15 read as 9. Bits left over form a smaller leading digit.
    """

    def __init__(self, *, bits: int = 8) -> None:
        super().__init__(bits=bits)
        self.top = self.to_level(self.top)

    def to_level(self, gene: int) -> int:
        return int(f"{gene:x}".translate(_SATURATE))

    def from_level(self, level: int) -> int:
        return int(str(level), 16)


_SATURATE = str.maketrans("abcdef", "999999")
