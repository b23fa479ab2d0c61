"""NumPy's own format, for a board or a batch."""

from math import prod
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
from numpy.lib import format as numpy_format
from numpy.typing import NDArray

from lifestep._files.formats.headers import Comments
from lifestep._files.placing import place_board
from lifestep._files.request import Request
from lifestep._step.arrays import axis_order
from lifestep._storage.universe import Universe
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
    # A shape like (480, 640, 3) could be an image, so it is refused. The exception is uint8 in C
    # order. Since 0.1.0, `write` has saved a batch of narrow boards in just that way, with nothing
    # to tell it from an image, and whatever a release stored must still open.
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
    except Exception:  # The header is Python source, and can fail in every way that source can.
        raise ValueError("the .npy header is damaged or cut short") from None
    if not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"the array has shape {shape}, which is not whole numbers")
    return Header(shape, dtype, "F" if fortran_order else "C")


def read_array(stream: BinaryIO, header: Header) -> NDArray[Any]:
    """Unlike NumPy's own reader, this takes no more memory than the file has bytes."""
    size = prod(header.shape) * header.dtype.itemsize
    data = bytearray()
    while len(data) < size:
        more = stream.read(min(size - len(data), 1 << 22))
        if not more:
            raise ValueError(
                f"the array needs {size:,} bytes but has {len(data):,}; it is cut short"
            )
        data += more
    return np.frombuffer(data, header.dtype).reshape(header.shape, order=header.order)


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    rows, columns = box = universe.box()
    shape = (*universe.batch_shape, len(rows), len(columns))
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    numpy_format.write_array_header_1_0(stream, header)
    if not universe.batch_shape:
        stream.writelines(cells.tobytes() for _, cells in universe.scan(box))
        return
    # The pieces of a batch do not come in the file's order.
    batch = np.empty((universe.board_count, len(rows), len(columns)), np.uint8)
    for piece, cells in universe.scan(box):
        batch[piece] = cells
    stream.write(batch.reshape(-1).data)
