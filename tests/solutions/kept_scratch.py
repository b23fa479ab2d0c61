# The scratch is made by the first call for each shape, and kept.
import numpy as np

prepare = np.array
scratch = {}


def step(board):
    m, n = board.shape
    if (m, n) not in scratch:
        scratch[m, n] = np.zeros((m + 2, n + 2), np.uint8), np.zeros_like(board)
    padded, block = scratch[m, n]
    padded[1:-1, 1:-1], block[...] = board, 0
    for i, j in np.ndindex(3, 3):
        block += padded[i : i + m, j : j + n]
    block -= board
    block |= board
    np.equal(block, 3, out=board.view(bool))
