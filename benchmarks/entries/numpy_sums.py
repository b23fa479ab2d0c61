"""NumPy: sums down the columns and then along the rows. Leading axes are a batch."""

import numpy as np

prepare = np.copy


def step(board: np.ndarray, wrap: bool = False) -> None:
    margins = [(0, 0)] * (board.ndim - 2) + [(1, 1)] * 2
    padded = np.pad(board, margins, mode="wrap" if wrap else "constant")
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    block = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:]
    board[...] = ((block - board) | board) == 3
