"""A lone board's live cells as (row, column) pairs, on the way in and on the way out."""

import reprlib
import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from lifestep._base.arguments import as_array
from lifestep._base.boxes import NOWHERE, Box, area, contains, enclosing
from lifestep._base.errors import RangeError
from lifestep._base.types import CellList
from lifestep._hashlife.nodes import PLANE
from lifestep._storage.universe import LONE_BOARD, Universe
from lifestep._world.indexing import most_bytes

_PAIRS_AT_A_TIME = 1 << 14
_SPARSE = 64  # With more area than this for each live cell, the box is not made as an array.


def to_coordinates(universe: Universe) -> CellList:
    if universe.batch_shape:
        raise ValueError("a batch has no single list of cells; use numpy.argwhere(world)")
    population = universe.populations().item()
    if all(universe.settings.open) and 16 * population > most_bytes(universe):
        raise ValueError(
            f"{population:,} live cells are too many to list; index a window, or write a .mc file"
        )
    coordinates = np.empty((population, 2), np.int64)
    done = 0
    for cells in universe.live_cells():
        coordinates[done : done + len(cells)] = cells
        done += len(cells)
    return coordinates


def load_coordinates(universe: Universe, cells: Any) -> None:
    """Check a caller's pairs, and bring them to life. Nothing is alive yet."""
    if universe.batch_shape:
        raise ValueError("pairs make one board, so shape must be (rows, columns)")
    board, is_open = universe.box(), universe.settings.open
    board = PLANE[0] if is_open[0] else board[0], PLANE[1] if is_open[1] else board[1]
    parts, box = [], NOWHERE
    for number, pairs in enumerate(_in_parts(cells)):
        axes, part_box = _as_axes(pairs, number * _PAIRS_AT_A_TIME, board)
        parts.append(axes)
        box = enclosing(box, part_box)
    if not parts:
        return
    universe.reserve(box)
    if area(box) > _SPARSE * sum(len(rows) for rows, _ in parts):
        for rows, columns in parts:
            universe.set((rows, columns), np.ones(len(rows), np.uint8))
    else:  # Cells that lie close together go in about ten times as fast by way of an array.
        array = np.zeros((1, len(box[0]), len(box[1])), np.uint8)
        for rows, columns in parts:
            array.ravel()[(rows - box[0].start) * len(box[1]) + (columns - box[1].start)] = 1
        universe.write(LONE_BOARD, box, array)


def _in_parts(cells: Any) -> Iterator[Any]:
    """Arrays or lists of pairs, so that a generator's tuples are never all held at once."""
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.tolist()  # A masked number becomes None, which is refused.
    if hasattr(cells, "__array__"):
        cells = np.atleast_1d(as_array(cells))
        return (cells[at : at + _PAIRS_AT_A_TIME] for at in range(0, len(cells), _PAIRS_AT_A_TIME))
    if not isinstance(cells, Iterable):
        raise TypeError(f"cells is {reprlib.repr(cells)}; it must hold (row, column) pairs")
    if isinstance(cells, Mapping) and not all(state == 1 for state in cells.values()):
        raise ValueError("cells is a mapping whose values are not all 1; give only its live keys")
    pairs = iter(cells)
    return iter(lambda: list(islice(pairs, _PAIRS_AT_A_TIME)), [])


def _as_axes(pairs: Any, first: int, board: Box) -> tuple[CellList, Box]:
    """The rows and the columns of some pairs, and their box. `first` is the first one's number."""
    with suppress(TypeError, ValueError, struct.error):
        axes = np.ascontiguousarray(_convert_at_once(pairs).T)
        (top, left), (bottom, right) = axes.min(axis=1).tolist(), axes.max(axis=1).tolist()
        box = range(top, bottom + 1), range(left, right + 1)
        if contains(board, box):
            return axes, box
    # One by one, each pair is refused by name, or else becomes two of Python's integers.
    pairs = pairs.tolist() if isinstance(pairs, np.ndarray) else pairs
    plain = [_check_pair(pair, number, board) for number, pair in enumerate(pairs, first)]
    return _as_axes(plain, first, board)


def _convert_at_once(pairs: Any) -> CellList:
    """Raise unless every number is kept exactly. NumPy alone would round or parse some."""
    if isinstance(pairs, list) and set(map(len, pairs)) == {2}:
        packed = struct.pack(f"{2 * len(pairs)}q", *chain.from_iterable(pairs))
        return np.frombuffer(packed, np.int64).reshape(-1, 2)
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,) and pairs.dtype.kind in "iuf":
        with np.errstate(invalid="ignore"):
            whole: CellList = pairs.astype(np.int64, copy=False)
        # A float that is too large may become the largest integer, and compare equal to it.
        if pairs.dtype.kind == "i" or ((whole == pairs) & (whole < PLANE[0][-1])).all():
            return whole
    raise TypeError


def _check_pair(pair: Any, number: int, board: Box) -> tuple[int, int]:
    try:
        row, column = pair
        cell = int(row), int(column)
    except (TypeError, ValueError, OverflowError):
        cell = None
    if cell is None or cell != (row, column):
        raise TypeError(f"pair {number} is {reprlib.repr(pair)}; it must be two whole numbers")
    for index, span, lines in zip(cell, board, ("rows", "columns"), strict=True):
        if index not in span:
            error = RangeError if span in PLANE else ValueError
            raise error(
                f"pair {number} is {cell}; {lines} run from {span.start} to {span.stop - 1}"
            )
    return cell
