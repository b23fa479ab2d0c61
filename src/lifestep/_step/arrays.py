"""Getting a NumPy array that is the caller's own memory, and finding its rows and columns."""

import operator
import reprlib
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.arguments import as_array, is_tensor
from lifestep._base.types import Axes

IMAGE_CHANNELS = 4  # a last axis no longer than this could be an image's colours
_DLPACK_CPU = (1, 3)  # the device numbers of ordinary and pinned memory


def axis_order(shape: tuple[int, ...], axes: Axes) -> tuple[int, ...]:
    """The batch's axes, then the rows, then the columns."""
    dimensions = len(shape)
    if axes is None:
        if dimensions > 2 and 0 < shape[-1] <= IMAGE_CHANNELS < min(shape[-3:-1]):
            raise ValueError(
                f"board has shape {shape}, which could be images with channels last; give "
                f"axes=({dimensions - 3}, {dimensions - 2}) for boards of {shape[-3]} x "
                f"{shape[-2]}, or axes=({dimensions - 2}, {dimensions - 1}) for boards of "
                f"{shape[-2]} x {shape[-1]}"
            )
        return tuple(range(dimensions))
    advice = "it must name the axis of rows and the axis of columns, like (0, 1)"
    try:
        pair = list(map(operator.index, axes))
    except TypeError:
        raise TypeError(f"axes is {reprlib.repr(axes)}; {advice}") from None
    for axis in pair:
        if not -dimensions <= axis < dimensions:
            raise ValueError(f"axes includes {axis}, but the board has {dimensions} dimensions")
    pair = [axis % dimensions for axis in pair]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise ValueError(f"axes is {reprlib.repr(axes)}; {advice}")
    return (*(axis for axis in range(dimensions) if axis not in pair), *pair)


def readable_array(board: Any, name: str = "board") -> NDArray[Any]:
    array = _convert(board)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} has dtype {array.dtype}; use a bool, integer or float array")
    if array.ndim < 2:
        raise ValueError(
            f"{name} has shape {array.shape}; it needs two dimensions, (rows, columns)"
        )
    return array


def coordinates_advice(board: Any) -> str:
    """The end of the message that refuses a board, if it may be a list of live cells."""
    if isinstance(board, Iterator):  # To look would use it up.
        return "; if it gives coordinates, use World.from_coordinates(pairs)"
    with suppress(Exception):
        numbers = [number for row, column in islice(board, 100) for number in (row, column)]
        are_cells = all(number in (0, 1) for number in numbers)
        are_whole = numbers and all(int(number) == number for number in numbers)
        if are_whole and (isinstance(board, Set | Mapping) or not are_cells):
            return "; these look like coordinates, so use World.from_coordinates(pairs)"
    return ""


def shared_array(board: Any) -> NDArray[Any]:
    """The very memory of an object that is about to be written."""
    if type(board) is np.ndarray:
        return board
    if hasattr(board, "__dask_graph__") and board.__dask_graph__() is not None:
        raise TypeError("a Dask array cannot change in place; use lifestep.distributed.step")
    if isinstance(board, tuple):
        raise TypeError("board is a tuple, which cannot change in place; use a list of lists")
    array = _convert(board)
    # Some objects copy whatever they are asked; two conversions then lie at different addresses.
    if not is_tensor(board) and array.size and _convert(board).ctypes.data != array.ctypes.data:
        raise TypeError(
            f"a {type(board).__name__} gives only copies of its cells, so it cannot change in "
            "place; step numpy.array(board) instead"
        )
    return array


def writable_array(board: Any, name: str = "board") -> NDArray[Any]:
    if isinstance(board, list):
        raise TypeError(f"{name} is a list; it must be an array")
    array = readable_array(shared_array(board), name)
    if _overlaps_itself(array):
        raise ValueError(f"{name}'s cells overlap in memory, as in a broadcast view; use a copy")
    if not array.flags.writeable:
        raise ValueError(
            f"{name} is read-only, so it cannot change in place; use numpy.array({name})"
        )
    return array


def _convert(board: Any) -> NDArray[Any]:
    if isinstance(board, np.ndarray):
        if type(board) is not np.ndarray and np.ma.is_masked(board):
            raise ValueError("board has masked cells; give them values with board.filled(0)")
        return np.asarray(board)
    if getattr(board, "requires_grad", False) is True:
        raise TypeError("board requires gradients, which Life does not have; use board.detach()")
    try:
        if hasattr(board, "__array__") or hasattr(board, "__array_interface__"):
            return as_array(board)
        if hasattr(board, "__dlpack__"):
            return np.from_dlpack(board)
    except (TypeError, BufferError, RuntimeError) as error:
        _refuse_other_devices(board)
        raise TypeError(f"NumPy cannot view this {type(board).__name__}: {error}") from None
    _refuse_other_devices(board)
    try:
        return np.asarray(memoryview(board))
    except TypeError:
        raise TypeError(
            f"board is of type {type(board).__name__}; it must be a list of lists or an array"
        ) from None


def _refuse_other_devices(board: Any) -> None:
    """Explain what to do if the array is in memory that NumPy cannot reach."""
    device = getattr(getattr(board, "device", None), "type", None)
    if device is None:
        with suppress(AttributeError, BufferError):
            device = "cpu" if board.__dlpack_device__()[0] in _DLPACK_CPU else "a GPU or other"
    if device not in (None, "cpu"):
        method = "get" if hasattr(board, "get") else "cpu"  # CuPy's name, and PyTorch's
        raise TypeError(
            f"board is on {device} device memory; move it with board.{method}()"
        ) from None


def _overlaps_itself(array: NDArray[Any]) -> bool:
    if array.flags.forc:
        return False
    while array.ndim and array.size:
        if np.shares_memory(array[:1], array[1:]):
            return True
        array = array[0, ...]
    return False
