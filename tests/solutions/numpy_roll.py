# The bug: `roll` joins the edges.
import numpy as np

prepare = np.array


def step(board):
    block = sum(np.roll(board, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1))
    board[...] = (block - board | board) == 3
