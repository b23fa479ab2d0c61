"""A rule as a table of 512 next states, one for each 3 x 3 block.

The index of a block is its cells in reading order, the first as the highest bit. So in octal,
each digit is a row.
"""

from functools import lru_cache
from itertools import product, starmap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestep._base.arguments import as_array
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Mask
from lifestep._rules.codes import SURVIVAL, Code

BLOCKS = np.arange(512, dtype=np.intp)
# These are the bits of a block's own cell, and of each set of neighbours.
CENTRE, MOORE, HEXAGONAL, VON_NEUMANN = 0o020, 0o757, 0o653, 0o252

SYMMETRIES = tuple(starmap(Symmetry, product([False, True], repeat=3)))


@lru_cache
def _deciding_bits(neighbours: int) -> NDArray[np.intp]:
    """For each block, the bit of a mask that decides it, if only these neighbours count."""
    counted = BLOCKS & neighbours
    counts = sum((counted >> place) & 1 for place in range(9))
    return np.where(BLOCKS & CENTRE, counts + SURVIVAL, counts)


def from_mask(mask: int, neighbours: int = MOORE) -> Mask:
    """The table of a rule that counts these neighbours. codes.py says what a mask is."""
    states = (mask >> _deciding_bits(neighbours)) & 1
    return states.astype(np.bool_)


def to_mask(table: Mask, neighbours: int = MOORE) -> int | None:
    """The reverse of `from_mask`, or None if the rule depends on more than the count."""
    bits = _deciding_bits(neighbours)[table]
    mask = int(np.bitwise_or.reduce(1 << bits))
    return mask if from_mask(mask, neighbours).tobytes() == table.tobytes() else None


def check(table: ArrayLike) -> Mask:
    """A caller's table as booleans."""
    states = as_array(table)
    if states.dtype.kind not in "biuf":
        raise TypeError(f"table holds {states.dtype} values; it must hold 512 booleans")
    if states.shape != BLOCKS.shape:
        raise ValueError(f"table has shape {states.shape}; it must hold 512 booleans, in one row")
    alive: Mask = states != 0
    stray = alive != states
    if stray.any():
        at = stray.argmax()
        raise ValueError(f"table[{at}] is {states[at]}; a state must be 0 or 1")
    return alive


def encode(table: Mask) -> Code:
    mask = to_mask(table)
    return np.packbits(table).tobytes() if mask is None else mask


def decode(code: Code) -> Mask:
    if isinstance(code, int):
        table = from_mask(code)
    else:
        table = np.unpackbits(np.frombuffer(code, np.uint8)).view(np.bool_)
    table.setflags(write=False)
    return table


def rearranged(table: NDArray[Any], symmetry: Symmetry) -> NDArray[Any]:
    """A table in which each block's entry has moved to the block that a symmetry makes of it."""
    # With an axis for each of the nine cells, moving the cells is transposing the table.
    axes = symmetry(np.arange(9).reshape(3, 3)).ravel()
    return table.reshape((2,) * 9).transpose(axes).ravel()
