import numpy as np


def prepare(cells):
    return cells


def step(board):
    padded = np.pad(board, 1)
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    block = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    board[...] = (block - board | board) == 3
