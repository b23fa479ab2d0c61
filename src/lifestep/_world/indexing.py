"""NumPy-style indices on a world, turned into a window or into the coordinates of single cells."""

import operator
from math import prod
from typing import Any

import numpy as np

from lifestep._base.arguments import MAX_CELLS
from lifestep._base.boxes import Box, extent
from lifestep._base.tensors import as_array, is_tensor
from lifestep._base.types import Cells, Coordinates, Counts
from lifestep._step.boards.arrays import first_bad_cell
from lifestep._step.boards.board import bad_cell
from lifestep._storage.universe import LONE_BOARD, Universe

_WHOLE = slice(None)
_INTEGERS = (int, np.integer)
_ARRAYS = (np.ndarray, list, range)
_ONE_CELL = {int}
_STATES = np.zeros(1, np.uint8), np.ones(1, np.uint8)


def read(universe: Universe, index: Any) -> Any:
    entries = index if isinstance(index, tuple) else (index,)
    if coordinates := _as_coordinates(universe, entries):
        try:
            return universe.get(coordinates)
        except IndexError:
            return universe.get(_from_the_start(universe, coordinates))
    if all(map(_is_basic, entries)):
        return _Window(universe, entries).read()
    if _is_whole_mask(universe, index):
        return read(universe, ...)[index]
    return universe.get(_by_numpy(universe, entries))


def write(universe: Universe, index: Any, value: Any) -> None:
    entries = index if isinstance(index, tuple) else (index,)
    if coordinates := _as_coordinates(universe, entries):
        try:
            _set(universe, coordinates, value)
        except IndexError:
            _set(universe, _from_the_start(universe, coordinates), value)
    elif all(map(_is_basic, entries)):
        _Window(universe, entries).write(value)
    elif _is_whole_mask(universe, index):
        cells = read(universe, ...)
        cells[index] = _as_cells(value, (int(np.count_nonzero(index)),))
        write(universe, ..., cells)
    else:
        _set(universe, _by_numpy(universe, entries), value)


def fixed_window(universe: Universe, window: Any) -> tuple[Any, ...]:
    """An index for the same cells of every board, however the pattern moves."""
    example = "like window=numpy.s_[0:50, 0:80]"
    if window is None:
        raise ValueError(f"an open world has no fixed shape, so it needs a window, {example}")
    if not isinstance(window, tuple) or [type(entry) for entry in window] != [slice, slice]:
        raise TypeError(f"window must be a slice of rows and a slice of columns, {example}")
    for entry, is_open in zip(window, universe.settings.open, strict=True):
        if is_open and None in (entry.start, entry.stop):
            raise ValueError(f"window needs both ends along an open axis, {example}")
    return (..., *window)


def check_unpackable(universe: Universe, window: Box) -> None:
    """An open world's box may be vast, though the world is small."""
    if "open" in universe.settings.edges:
        rows, columns = map(extent, window)
        if max(1, rows) * max(1, columns) > max(MAX_CELLS, universe.settings.max_cells):
            raise ValueError(
                f"{rows:,} x {columns:,} cells are too many to give or take one by one; use a "
                "smaller window, world.coordinates(), or a .rle, .mc or .npz file"
            )


def live_coordinates(universe: Universe) -> Counts:
    if universe.batch_shape:
        raise ValueError("a batch has no single list of cells; use numpy.argwhere(world)")
    population, done = universe.populations().item(), 0
    if all(universe.settings.open) and 16 * population > max(
        MAX_CELLS, universe.settings.max_cells
    ):
        raise ValueError(
            f"{population:,} live cells are too many to list; index a window, or write a .mc file"
        )
    coordinates = np.empty((population, 2), np.int64)
    for cells in universe.live_cells():
        coordinates[done : (done := done + len(cells))] = cells
    return coordinates


def _set(universe: Universe, coordinates: Coordinates, value: Any) -> None:
    if np.ndarray not in map(type, coordinates) and type(value) is int and 0 <= value <= 1:
        universe.set(coordinates, _STATES[value])  # loops that edit a world do this often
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
    if cells.dtype != np.uint8 or not _all_bits(cells):
        if cells.dtype.kind != "b" and (position := first_bad_cell(cells)) is not None:
            raise bad_cell(position, cells[position], "value")
        cells = np.asarray(cells != 0).view(np.uint8)
    if cells.shape == shape:
        return cells
    if not cells.ndim:  # far quicker than broadcast_to
        return np.ndarray(shape, np.uint8, cells.tobytes(), strides=(0,) * len(shape))
    spare = cells.ndim - len(shape)  # NumPy lets a value have extra leading axes of length 1
    try:
        return np.broadcast_to(cells, (1,) * spare + shape).reshape(shape)
    except ValueError:
        raise ValueError(
            f"cells of shape {cells.shape} do not fit a place of shape {shape}"
        ) from None


def _all_bits(cells: Cells) -> bool:
    if cells.size > 2048:
        return bool(cells.max() <= 1)
    return not cells.tobytes().translate(None, b"\0\1")  # over before NumPy would have started


class _Window:
    """What slices and integers choose."""

    def __init__(self, universe: Universe, entries: tuple[Any, ...]) -> None:
        self._universe, batch_shape = universe, universe.batch_shape
        *batch, rows, columns = entries = _spell_out(entries, len(batch_shape) + 2)
        open_rows, open_columns = universe.settings.open
        # Finding the live cells takes time, so it is done only if an axis needs them.
        placed = open_rows and open_columns and _has_ends(rows) and _has_ends(columns)
        box = (range(0), range(0)) if placed else universe.box()
        spans = [_span(entry, range(n), False) for entry, n in zip(batch, batch_shape, strict=True)]
        self._boards = LONE_BOARD
        for span, length in zip(spans, batch_shape, strict=True):
            numbers = np.arange(span.start, span.stop, span.step)
            self._boards = (self._boards[:, None] * length + numbers).ravel()
        down, across = _span(rows, box[0], open_rows), _span(columns, box[1], open_columns)
        self._flips = _WHOLE, _ascending(down), _ascending(across)
        self._box = down[self._flips[1]], across[self._flips[2]]
        chosen = zip((*spans, down, across), entries, strict=True)
        self._shape = tuple(extent(span) for span, entry in chosen if isinstance(entry, slice))

    def read(self) -> Any:
        check_unpackable(self._universe, self._box)
        cells = self._universe.read(self._boards, self._box)
        return np.ascontiguousarray(cells[self._flips]).reshape(self._shape)[()]

    def write(self, value: Any) -> None:
        if any(self._universe.settings.open):
            if np.ndim(value := as_array(value)):
                check_unpackable(self._universe, self._box)
            elif not _as_cells(value, ()):
                self._universe.clear(self._box)
                return
            elif prod(map(extent, self._box)) >= 2**62:
                raise ValueError("the window has 2**62 cells or more; fill a smaller window")
        cells = _as_cells(value, self._shape).reshape(len(self._boards), *map(len, self._box))
        self._universe.write(self._boards, self._box, cells[self._flips])


def _ascending(span: range) -> slice:
    return _WHOLE if span.step > 0 else slice(None, None, -1)


def _is_basic(entry: object) -> bool:
    return entry is Ellipsis or isinstance(entry, slice) or _is_integer(entry)


def _is_integer(entry: object) -> bool:
    return isinstance(entry, _INTEGERS) and not isinstance(entry, bool)


def _has_ends(entry: Any) -> bool:
    return not isinstance(entry, slice) or None not in (entry.start, entry.stop)


def _as_coordinates(universe: Universe, entries: tuple[Any, ...]) -> Coordinates:
    """An integer or an integer array for each axis, or nothing if the entries are not that."""
    if len(entries) != len(universe.batch_shape) + 2:
        return ()
    if (types := set(map(type, entries))) == _ONE_CELL:
        return entries
    if slice in types:
        return ()
    coordinates: list[Any] = []
    for entry in entries:
        if isinstance(entry, _ARRAYS) or is_tensor(entry):
            coordinates.append(array := entry if type(entry) is np.ndarray else as_array(entry))
            if array.dtype.kind not in "iu":
                return ()
        elif _is_integer(entry):
            coordinates.append(int(entry))
        else:
            return ()
    return tuple(coordinates)


def _from_the_start(universe: Universe, coordinates: Coordinates) -> Coordinates:
    """Count every index along a bounded axis from its start, or say which one is outside it."""
    shape = (*universe.batch_shape, *map(extent, universe.box()))
    is_open = (*[False] * len(universe.batch_shape), *universe.settings.open)
    counted = list(coordinates)
    for axis, (indices, length) in enumerate(zip(coordinates, shape, strict=True)):
        if not is_open[axis] and type(indices) is int:
            counted[axis] = _span(indices, range(length), False).start
        elif not is_open[axis] and indices.size:
            for extreme in indices.min(), indices.max():
                _span(extreme, range(length), False)
            counted[axis] = indices.astype(np.intp) % length
    return tuple(counted)


def _spell_out(entries: tuple[Any, ...], dimensions: int) -> tuple[Any, ...]:
    """One entry for every axis."""
    given = [entry for entry in entries if entry is not Ellipsis]
    if len(given) > dimensions or len(entries) > len(given) + 1:
        raise IndexError(f"too many indices for a world of {dimensions} dimensions")
    at = next((at for at, entry in enumerate(entries) if entry is Ellipsis), len(given))
    return (*given[:at], *[_WHOLE] * (dimensions - len(given)), *given[at:])


def _span(entry: Any, whole: range, is_open: bool) -> range:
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


def _is_whole_mask(universe: Universe, index: Any) -> bool:
    """Such a mask is no smaller than the world unpacked, and far smaller than its coordinates."""
    shape = _bounded_shape(universe)
    return isinstance(index, np.ndarray) and index.dtype == bool and index.shape == shape


def _by_numpy(universe: Universe, entries: tuple[Any, ...]) -> Coordinates:
    """Let NumPy apply any index, to a stand-in for each coordinate that takes no memory."""
    shape = _bounded_shape(universe)
    axes = np.indices(shape, np.intp, sparse=True)
    index = tuple(as_array(entry) if is_tensor(entry) else entry for entry in entries)
    return tuple(np.asarray(np.broadcast_to(axis, shape)[index]) for axis in axes)
