"""How large a value may be. A cell is one number, or as much else as takes 16 bytes to send."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MOST_CELLS = 4_000_000  # in a check's arguments, and in the reference's result
DEEPEST = 100
BYTES_PER_CELL = 16


class TooLarge(Exception):
    pass


@dataclass
class Allowance:
    cells: int

    @classmethod
    def beside(cls, expected_cells: int = MOST_CELLS) -> "Allowance":
        """For a student's results, which may be right in a bulkier form than the reference's."""
        return cls(400_000 + 3 * expected_cells)

    def spend(self, cells: int, depth: int = 0) -> None:
        self.cells -= cells
        if self.cells < 0 or depth > DEEPEST:
            raise TooLarge


def cells_in(shape: Iterable[int]) -> int:
    # An empty array can have a huge shape, which would cost as much to print or compare.
    return math.prod(max(length, 1) for length in shape)
