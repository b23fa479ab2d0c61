"""The ways to turn or flip a board."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Symmetry(NamedTuple):
    """One of the eight symmetries of a square. Any transposing comes first."""

    transposes: bool
    flips_rows: bool
    flips_columns: bool

    def __call__(self, cells: NDArray[Any]) -> NDArray[Any]:
        """A view, with the last two axes turned."""
        cells = cells.swapaxes(-2, -1) if self.transposes else cells
        row_step = -1 if self.flips_rows else 1
        column_step = -1 if self.flips_columns else 1
        return cells[..., ::row_step, ::column_step]


IDENTITY, TRANSPOSED = Symmetry(False, False, False), Symmetry(True, False, False)
QUARTER_TURNS = (  # anticlockwise, as numpy.rot90
    IDENTITY,
    Symmetry(True, True, False),
    Symmetry(False, True, True),
    Symmetry(True, False, True),
)
