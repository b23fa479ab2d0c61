"""NumPy-style indices on a world.

An index becomes the coordinates of single cells, or a window: the same rows and columns of some
boards. Any other index is handed to NumPy, which turns it into coordinates.
"""

import operator
from math import prod
from typing import Any

import numpy as np

from lifestep._base.arguments import MAX_CELLS, as_array, is_tensor
from lifestep._base.boxes import NOWHERE, Box, extent, squares_across
from lifestep._base.types import Cells, Coordinates, Indices, Shares
from lifestep._pictures.framing import window_box
from lifestep._step.boards import bad_cell, first_bad_cell
from lifestep._storage.universe import LONE_BOARD, Universe

_WHOLE = slice(None)
_INTEGERS = (int, np.integer)
_ARRAYS = (np.ndarray, list, range)
_ONE_CELL = {int}  # the types in an index to one cell
_STATES = np.zeros(1, np.uint8), np.ones(1, np.uint8)  # the values for one dead or live cell


def read(universe: Universe, index: Any) -> Any:
    entries = index if isinstance(index, tuple) else (index,)
    coordinates = _as_coordinates(universe, entries)
    if coordinates:
        try:
            return universe.get(coordinates)
        except IndexError:  # Checking first for negative indices would slow every read.
            return universe.get(_without_negatives(universe, coordinates))
    window = _as_window(universe, entries)
    if window:
        return window.read()
    if _is_cell_mask(index, _bounded_shape(universe)):
        return read(universe, ...)[index]
    return universe.get(_by_numpy(_bounded_shape(universe), entries))


def write(universe: Universe, index: Any, value: Any) -> None:
    entries = index if isinstance(index, tuple) else (index,)
    coordinates = _as_coordinates(universe, entries)
    if coordinates:
        try:
            _set(universe, coordinates, value)
        except IndexError:
            _set(universe, _without_negatives(universe, coordinates), value)
        return
    window = _as_window(universe, entries)
    if window:
        window.write(value)
    elif _is_cell_mask(index, _bounded_shape(universe)):
        cells = read(universe, ...)
        cells[index] = _as_cells(value, (int(np.count_nonzero(index)),))
        write(universe, ..., cells)
    else:
        _set(universe, _by_numpy(_bounded_shape(universe), entries), value)


def most_bytes(universe: Universe) -> int:
    """The size of the largest array that a world will make of itself."""
    return max(MAX_CELLS, universe.settings.max_cells)


def check_unpackable(universe: Universe, window: Box) -> None:
    """Refuse a window too large for an array, as even a small open world's box may be."""
    if any(universe.settings.open):
        rows, columns = map(extent, window)
        if max(1, rows) * max(1, columns) > most_bytes(universe):
            raise ValueError(
                f"{rows:,} x {columns:,} cells are too many to give or take one by one; use a "
                "smaller window, world.coordinates(), or a .rle, .mc or .npz file"
            )


def densities(universe: Universe, side: int, window: Any) -> Shares:
    box = universe.box() if window is None else window_box(universe, window)
    shape = (*universe.batch_shape, *squares_across(box, side))
    if 8 * prod(shape) > most_bytes(universe):
        raise ValueError(
            f"{' x '.join(f'{length:,}' for length in shape)} squares are too many to hold; "
            "use a larger side, or a smaller window"
        )
    return universe.densities(box, side).reshape(shape)


def _set(universe: Universe, coordinates: Coordinates, value: Any) -> None:
    if np.ndarray not in map(type, coordinates) and type(value) is int and 0 <= value <= 1:
        universe.set(coordinates, _STATES[value])  # Loops that edit a world do this often.
        return
    try:
        shape = np.broadcast(*coordinates).shape
    except ValueError as error:
        raise IndexError(error) from None
    universe.set(coordinates, _as_cells(value, shape).ravel())


def _as_cells(value: Any, shape: tuple[int, ...]) -> Cells:
    """What is being assigned, checked, as bytes in the shape of its place."""
    cells = as_array(value)
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"cells of dtype {cells.dtype} cannot be assigned; they must be 0 or 1")
    if cells.dtype != np.uint8 or cells.max(initial=0) > 1:
        position = None if cells.dtype.kind == "b" else first_bad_cell(cells)
        if position is not None:
            raise bad_cell(position, cells[position], "value")
        cells = np.asarray(cells != 0).view(np.uint8)
    if cells.shape == shape:
        return cells
    spare = cells.ndim - len(shape)  # NumPy lets a value have extra leading axes of length 1.
    try:
        return np.broadcast_to(cells, (1,) * spare + shape).reshape(shape)
    except ValueError:
        raise ValueError(
            f"cells of shape {cells.shape} do not fit a place of shape {shape}"
        ) from None


def _as_window(universe: Universe, entries: tuple[Any, ...]) -> "_Window | None":
    """The window that an index chooses, unless it picks out cells within the boards."""
    batch_shape = universe.batch_shape
    if all(entry is ... or isinstance(entry, slice) or _is_integer(entry) for entry in entries):
        *batch, rows, columns = _spell_out(entries, len(batch_shape) + 2)
        return _Window(universe, _boards_by_slices(batch_shape, batch), rows, columns)
    if not batch_shape:
        return None
    spelled = _spell_out(tuple(map(_as_index_array, entries)), len(batch_shape) + 2)
    if [type(entry) for entry in spelled[-2:]] != [slice, slice]:
        return None
    if len(spelled) < len(entries):  # An ellipsis that takes no axes can still reorder them.
        return None
    # A mask or index array over the batch, as in `world[mask]`, becomes the numbers of its boards.
    boards = np.ravel_multi_index(_by_numpy(batch_shape, spelled[:-2]), batch_shape)
    return _Window(universe, np.asarray(boards), *spelled[-2:])


def _as_index_array(entry: Any) -> Any:
    """A sequence or tensor as an array, so that a mask can be told from numbers."""
    if not (_is_array(entry) or isinstance(entry, tuple)):
        return entry
    array = as_array(entry)
    return array if array.size else entry  # NumPy takes an empty list for integers.


def _boards_by_slices(batch_shape: tuple[int, ...], entries: list[Any]) -> Indices:
    """The numbers of the boards that slices and integers choose, in the shape of the choice."""
    boards = LONE_BOARD.reshape(())
    for entry, length in zip(entries, batch_shape, strict=True):
        span = _span(entry, range(length), False)
        if isinstance(entry, slice):
            numbers = np.arange(span.start, span.stop, span.step, dtype=np.intp)
            boards = boards[..., None] * length + numbers
        else:
            boards = np.asarray(boards * length + span.start)
    return boards


class _Window:
    """The same rows and columns of some boards. Each of the two is a slice or an integer."""

    def __init__(self, universe: Universe, boards: Indices, rows: Any, columns: Any) -> None:
        open_rows, open_columns = universe.settings.open
        # Finding the live cells takes time, so it is done only if an axis needs them.
        is_explicit = open_rows and open_columns and _has_ends(rows) and _has_ends(columns)
        box = NOWHERE if is_explicit else universe.box()
        down, across = _span(rows, box[0], open_rows), _span(columns, box[1], open_columns)
        self._universe = universe
        self._boards = boards.ravel()
        self._flips = _WHOLE, _ascending(down), _ascending(across)
        self._box = down[self._flips[1]], across[self._flips[2]]
        self._shape = boards.shape
        for entry, span in (rows, down), (columns, across):
            if isinstance(entry, slice):
                self._shape += (extent(span),)

    def read(self) -> Any:
        check_unpackable(self._universe, self._box)
        cells = self._universe.read(self._boards, self._box)
        return np.ascontiguousarray(cells[self._flips]).reshape(self._shape)[()]

    def write(self, value: Any) -> None:
        if any(self._universe.settings.open):
            value = as_array(value)
            if value.ndim:
                check_unpackable(self._universe, self._box)
            elif not _as_cells(value, ()):
                self._universe.clear(self._box)
                return
            elif prod(map(extent, self._box)) >= 2**62:
                raise ValueError("the window has 2**62 cells or more; fill a smaller window")
        cells = _as_cells(value, self._shape).reshape(len(self._boards), *map(len, self._box))
        self._universe.write(self._boards, self._box, cells[self._flips])


def _ascending(span: range) -> slice:
    """The slice that reverses a descending span, or the cells read through it."""
    return _WHOLE if span.step > 0 else slice(None, None, -1)


def _is_array(entry: object) -> bool:
    return isinstance(entry, _ARRAYS) or is_tensor(entry)


def _is_integer(entry: object) -> bool:
    return isinstance(entry, _INTEGERS) and not isinstance(entry, bool)


def _has_ends(entry: Any) -> bool:
    return not isinstance(entry, slice) or None not in (entry.start, entry.stop)


def _as_coordinates(universe: Universe, entries: tuple[Any, ...]) -> Coordinates:
    """An integer or an integer array for each axis, or nothing if the entries are not that."""
    if len(entries) != len(universe.batch_shape) + 2:
        return ()
    types = set(map(type, entries))
    if types == _ONE_CELL:
        return entries
    if slice in types:
        return ()
    coordinates: list[Any] = []
    for entry in entries:
        if _is_array(entry):
            array = entry if type(entry) is np.ndarray else as_array(entry)
            if array.dtype.kind not in "iu":
                return ()
            coordinates.append(array)
        elif _is_integer(entry):
            coordinates.append(int(entry))
        else:
            return ()
    return tuple(coordinates)


def _without_negatives(universe: Universe, coordinates: Coordinates) -> Coordinates:
    """Count every index along a bounded axis from its start, or say which one is outside it."""
    shape = (*universe.batch_shape, *map(extent, universe.box()))
    is_open = (*[False] * len(universe.batch_shape), *universe.settings.open)
    counted = list(coordinates)
    for axis, (indices, length) in enumerate(zip(coordinates, shape, strict=True)):
        if not is_open[axis] and type(indices) is int:
            counted[axis] = _span(indices, range(length), False).start
        elif not is_open[axis] and indices.size:
            for extreme in indices.min(), indices.max():
                _span(extreme, range(length), False)  # This raises if it is outside.
            counted[axis] = indices.astype(np.intp) % length
    return tuple(counted)


def _spell_out(entries: tuple[Any, ...], dimensions: int) -> tuple[Any, ...]:
    """The entries with a whole slice for each axis that they leave out."""
    ellipses = [at for at, entry in enumerate(entries) if entry is Ellipsis]
    missing = dimensions - sum(map(_axes_taken, entries))
    if missing < 0 or len(ellipses) > 1:
        raise IndexError(f"too many indices for a world of {dimensions} dimensions")
    at = ellipses[0] if ellipses else len(entries)
    return (*entries[:at], *[_WHOLE] * missing, *entries[at + 1 :])


def _axes_taken(entry: object) -> int:
    if entry is None or entry is Ellipsis or isinstance(entry, bool | np.bool_):
        return 0
    if isinstance(entry, np.ndarray) and entry.dtype == np.bool_:
        return entry.ndim
    return 1


def _span(entry: Any, whole: range, is_open: bool) -> range:
    """What a slice or an integer chooses from an axis. `whole` is the live part of an open one."""
    if not isinstance(entry, slice):
        if not is_open and not -len(whole) <= entry < len(whole):
            raise IndexError(f"index {entry} is outside an axis of {len(whole)} cells")
        start = int(entry) if is_open else whole[entry]
        return range(start, start + 1)
    if not is_open:
        return whole[entry]
    default = whole[:: entry.step]
    return range(
        default.start if entry.start is None else operator.index(entry.start),
        default.stop if entry.stop is None else operator.index(entry.stop),
        default.step,
    )


def _bounded_shape(universe: Universe) -> tuple[int, ...]:
    if any(universe.settings.open):
        raise IndexError("an open world takes slices, or an integer or integer array for each axis")
    return (*universe.batch_shape, *map(len, universe.box()))


def _is_cell_mask(index: Any, shape: tuple[int, ...]) -> bool:
    """A mask of every cell is applied to the unpacked world, in a third of the time."""
    return isinstance(index, np.ndarray) and index.dtype == bool and index.shape == shape


def _by_numpy(shape: tuple[int, ...], entries: tuple[Any, ...]) -> Coordinates:
    """Let NumPy apply any index to each axis's numbers, broadcast so as to take no memory."""
    axes = np.indices(shape, np.intp, sparse=True)
    index = tuple(as_array(entry) if is_tensor(entry) else entry for entry in entries)
    return tuple(np.asarray(np.broadcast_to(axis, shape)[index]) for axis in axes)
