from collections import Counter

import numpy as np


def prepare(cells):
    return set(map(tuple, np.argwhere(cells).tolist())), cells.shape


def step(state):
    live, (m, n) = state
    blocks = Counter((i + di, j + dj) for i, j in live for di in (-1, 0, 1) for dj in (-1, 0, 1))
    alive = [at for at, block in blocks.items() if block == 3 or (block == 4 and at in live)]
    live.clear()
    live.update((i, j) for i, j in alive if 0 <= i < m and 0 <= j < n)


def finish(state):
    live, shape = state
    cells = np.zeros(shape, np.uint8)
    for at in live:
        cells[at] = 1
    return cells
