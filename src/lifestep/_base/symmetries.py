"""What can be done to cells: combining two sets of them, and turning one over."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Operation = Callable[..., NDArray[Any]]  # as NumPy's bitwise ones; dead with dead stays dead


def difference(
    one: NDArray[Any], other: NDArray[Any], out: NDArray[Any] | None = None
) -> NDArray[Any]:
    shared: NDArray[Any] = np.bitwise_and(one, other, out=out)
    shared ^= one
    return shared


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
