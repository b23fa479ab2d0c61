"""Cells at one bit each in no engine's layout: for files, pickles and Dask."""

from typing import Any, NamedTuple, Self

import numpy as np

from lifestep._base.boxes import Box, box_at
from lifestep._base.types import Cells


class Block(NamedTuple):
    """A box, with each row as `numpy.packbits` gives it. Leading axes are a batch."""

    box: Box
    bits: Cells

    @classmethod
    def pack(cls, cells: Any, top: int = 0, left: int = 0) -> Self:
        return cls(box_at(top, left, *cells.shape[-2:]), np.packbits(cells, axis=-1))

    def cells(self, rows: slice = slice(None), columns: slice = slice(None)) -> Cells:
        """Some or all of the cells, counted from the block's corner."""
        start, stop, _ = columns.indices(len(self.box[1]))
        first_byte, spare_bits = divmod(start, 8)
        some = self.bits[..., rows, first_byte : -(-stop // 8)]
        return np.unpackbits(some, axis=-1, count=spare_bits + stop - start)[..., spare_bits:]
