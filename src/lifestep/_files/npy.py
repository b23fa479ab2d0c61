"""NumPy's own format, for a board or a batch."""

import io
from math import prod
from typing import BinaryIO

import numpy as np
from numpy.lib import format as numpy_format

from lifestep._files.placing import Request, place_board
from lifestep._world import World

MAGIC = numpy_format.MAGIC_PREFIX


def read(stream: BinaryIO, request: Request) -> World:
    try:
        if numpy_format.read_magic(stream) == (1, 0):
            shape, fortran_order, dtype = numpy_format.read_array_header_1_0(stream)
        else:
            shape, fortran_order, dtype = numpy_format.read_array_header_2_0(stream)
    except Exception:  # the header is Python source, and can fail in every way that source can
        raise ValueError("the .npy header is damaged or cut short") from None
    if dtype.kind not in "biuf":
        raise ValueError(f"the array has dtype {dtype}; save it as bool, integer or float")
    if len(shape) < 2 or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"the array has shape {shape}; it needs two dimensions, (rows, columns)")
    request.check_size(shape)

    start, size = stream.tell(), prod(shape) * dtype.itemsize
    if (found := stream.seek(0, io.SEEK_END) - start) < size:
        raise ValueError(f"the array needs {size:,} bytes but has {found:,}; the file is cut short")
    stream.seek(start)
    cells = np.frombuffer(stream.read(size), dtype)
    return place_board(cells.reshape(shape, order="F" if fortran_order else "C"), request)


def objection(world: World) -> None:
    """Any world's cells are an array."""


def write(stream: BinaryIO, world: World) -> None:
    if len(shape := world.shape) > 2:  # the pieces of a batch do not come in the file's order
        np.save(stream, world.to_numpy())
        return
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    numpy_format.write_array_header_1_0(stream, header)
    for _, cells in world._universe.scan(world._universe.box()):
        stream.write(cells.tobytes())
