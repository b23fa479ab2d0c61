"""The caller's boards, whether lists or arrays, behind one interface."""

import numpy as np

from lifestep._base.symmetries import TRANSPOSED
from lifestep._base.types import Axes
from lifestep._kernel.interface import Engine
from lifestep._step.boards.arrays import ArrayBoard
from lifestep._step.boards.axes import axis_order
from lifestep._step.boards.board import Board
from lifestep._step.boards.lists import ListBoard
from lifestep._step.boards.sharing import readable_array, writable_array


def writable_board(board: object, engine: Engine, axes: Axes) -> Board:
    """A board that can be updated where it lies."""
    if isinstance(board, list):
        lists = ListBoard(board, engine, list)
        if axis_order(lists.shape[1:], axes) == (1, 0):
            lists.seen = TRANSPOSED
        return lists
    array = writable_array(board)
    arrays = ArrayBoard(array, engine, axis_order(array.shape, axes))
    arrays.follow_memory()
    return arrays


def readable_board(board: object, engine: Engine, axes: Axes) -> Board:
    if isinstance(board, list | tuple):
        lists = ListBoard(board, engine, list | tuple)
        if axis_order(lists.shape[1:], axes) == (0, 1):
            return lists
        lists.check()
        board = np.array(board, np.bool_).reshape(lists.shape[1:])
    array = readable_array(board)
    return ArrayBoard(array, engine, axis_order(array.shape, axes))
