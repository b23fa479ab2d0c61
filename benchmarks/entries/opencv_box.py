"""OpenCV, on one thread: a box filter gives the total of each cell's 3 x 3 block."""

import cv2
import numpy as np

cv2.setNumThreads(1)

prepare = np.copy


def step(board: np.ndarray) -> None:
    block = cv2.boxFilter(board, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    board[...] = ((block - board) | board) == 3
