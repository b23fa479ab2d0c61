import numba
import numpy as np

prepare = np.array


@numba.njit
def step(board):
    m, n = board.shape
    for i in range(m):
        for j in range(n):
            block = 0
            for x in range(max(i - 1, 0), min(i + 2, m)):
                for y in range(max(j - 1, 0), min(j + 2, n)):
                    block += board[x, y] & 1
            if block == 3 or (block == 4 and board[i, j]):
                board[i, j] |= 2
    for i in range(m):
        for j in range(n):
            board[i, j] >>= 1
