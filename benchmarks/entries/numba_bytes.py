"""Numba, in place, with three rolling rows of bytes. It checks no cell."""

import numba
import numpy as np

prepare = np.copy


@numba.njit(nogil=True)
def step(board: np.ndarray) -> None:
    height, width = board.shape
    above = np.zeros(width + 2, np.uint8)
    here = np.zeros(width + 2, np.uint8)
    below = np.zeros(width + 2, np.uint8)
    for j in range(width):
        here[j + 1] = board[0, j]
    for i in range(height):
        if i + 1 < height:
            source = board[i + 1]
            for j in range(width):
                below[j + 1] = source[j]
        else:
            below[:] = 0
        target = board[i]
        for j in range(width):
            count = np.uint8(
                above[j]
                + above[j + 1]
                + above[j + 2]
                + here[j]
                + here[j + 2]
                + below[j]
                + below[j + 1]
                + below[j + 2]
            )
            target[j] = np.uint8(count | here[j + 1]) == np.uint8(3)
        above, here, below = here, below, above
