"""Names for the kinds of array and argument that recur."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Cells: TypeAlias = NDArray[np.uint8]
CellList: TypeAlias = NDArray[np.int64]  # a (row, column) pair for each cell
Counts: TypeAlias = NDArray[np.int64]
Shares: TypeAlias = NDArray[np.float64]  # each from 0 to 1
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Coordinates: TypeAlias = tuple[Any, ...]  # an integer or an integer array for each axis
Operation: TypeAlias = Callable[..., NDArray[Any]]  # a bitwise ufunc, or like one; 0 and 0 give 0

Axes: TypeAlias = Sequence[int] | None
Edges: TypeAlias = str | Sequence[str]
Progress: TypeAlias = bool | Callable[[int], object]
