"""Tells whether two runs gave the same rows, in any order."""

import math
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

# Larger results are compared by a checksum of their exact text, and never held in memory.
LARGEST_HELD_BYTES = 2 << 20
NULLS = (b"NULL", b"\\N", b"")

Cell = tuple[bytes, float]


def lines(files: list[Path]) -> Iterator[bytes]:
    for path in files:
        with path.open("rb") as file:
            yield from file


def cell(text: bytes) -> Cell:
    """Engines spell numbers and NULL differently."""
    try:
        return b"", float(text)
    except ValueError:
        return b"NULL" if text in NULLS else text.lower() if text in (b"True", b"False") else text, 0


def is_close(one: Cell, other: Cell, tolerance: float) -> bool:
    """The last digits of a sum depend on the order in which it was added up."""
    return one[0] == other[0] and math.isclose(one[1], other[1], rel_tol=1e-9, abs_tol=tolerance)


class Rows:
    def __init__(self, files: list[Path]) -> None:
        self.held: list[list[Cell]] = []
        self.checksum = 0
        if sum(path.stat().st_size for path in files) > LARGEST_HELD_BYTES:
            self.checksum = sum(map(zlib.crc32, lines(files)))
        else:
            self.held = sorted([cell(text) for text in line.rstrip(b"\n").split(b"\t")] for line in lines(files))

    def agree_with(self, other: "Rows", tolerance: float) -> bool:
        """Numbers may be `tolerance` apart."""
        return (
            self.checksum == other.checksum
            and list(map(len, self.held)) == list(map(len, other.held))
            and all(is_close(*pair, tolerance) for pair in zip(chain(*self.held), chain(*other.held), strict=True))
        )
