"""A list of lists through numba_bytes.py and back."""

import runpy
from pathlib import Path

import numpy as np

step_array = runpy.run_path(str(Path(__file__).with_name("numba_bytes.py")))["step"]


def step(board: list[list[int]]) -> None:
    # `bytearray` reads a list of small integers sooner than `np.array` does.
    joined = bytearray().join(map(bytearray, board))
    array = np.ndarray((len(board), len(board[0])), np.uint8, joined)
    step_array(array)
    for old, new in zip(board, array.tolist(), strict=True):
        old[:] = new
