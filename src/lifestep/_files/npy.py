"""NumPy's own format, for a board or a batch."""

from math import prod
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
from numpy.lib import format as numpy_format
from numpy.typing import NDArray

from lifestep._files.placing import place_board
from lifestep._files.request import Request
from lifestep._step.boards.axes import axis_order
from lifestep._world import World

MAGIC = numpy_format.MAGIC_PREFIX


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"]


def read(stream: BinaryIO, request: Request) -> World:
    header = read_header(stream)
    shape, dtype = header.shape, header.dtype
    if dtype.kind not in "biuf":
        raise ValueError(f"the array has dtype {dtype}; save it as bool, integer or float")
    if len(shape) < 2:
        raise ValueError(f"the array has shape {shape}; it needs two dimensions, (rows, columns)")
    # What `write` makes of a batch always opens again. Anything else might be images.
    if dtype != np.uint8 or header.order == "F":
        try:
            axis_order(shape, None)
        except ValueError as error:
            raise ValueError(f"{error}, to World(numpy.load(...))") from None
    request.check_size(shape)
    return place_board(read_array(stream, header), request)


def read_header(stream: BinaryIO) -> Header:
    try:
        if numpy_format.read_magic(stream) == (1, 0):
            shape, fortran_order, dtype = numpy_format.read_array_header_1_0(stream)
        else:
            shape, fortran_order, dtype = numpy_format.read_array_header_2_0(stream)
    except Exception:  # the header is Python source, and can fail in every way that source can
        raise ValueError("the .npy header is damaged or cut short") from None
    if not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"the array has shape {shape}, which is not whole numbers")
    return Header(shape, dtype, "F" if fortran_order else "C")


def read_array(stream: BinaryIO, header: Header) -> NDArray[Any]:
    """Unlike NumPy's own reader, this takes no more memory than the file has bytes."""
    data, size = bytearray(), prod(header.shape) * header.dtype.itemsize
    while len(data) < size and (more := stream.read(min(size - len(data), 1 << 22))):
        data += more
    if len(data) < size:
        raise ValueError(f"the array needs {size:,} bytes but has {len(data):,}; it is cut short")
    return np.frombuffer(data, header.dtype).reshape(header.shape, order=header.order)


def write(stream: BinaryIO, world: World) -> None:
    header = {"descr": "|u1", "fortran_order": False, "shape": world.shape}
    numpy_format.write_array_header_1_0(stream, header)
    if world._universe.batch_shape:  # the pieces of a batch do not come in the file's order
        stream.write(world.to_numpy().reshape(-1).data)
        return
    for _, cells in world._universe.scan(world._universe.box()):
        stream.write(cells.tobytes())
