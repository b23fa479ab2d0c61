"""SciPy: a correlation gives the total of each cell's 3 x 3 block."""

import numpy as np
from scipy import ndimage

BLOCK = np.ones((3, 3), np.uint8)

prepare = np.copy


def step(board: np.ndarray) -> None:
    block = ndimage.correlate(board, BLOCK, mode="constant")
    board[...] = ((block - board) | board) == 3
