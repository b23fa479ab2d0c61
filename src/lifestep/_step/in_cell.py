"""Driving the in-cell engine, which works on the caller's cells themselves."""

import sys
from functools import partial
from math import prod

import numpy as np

from lifestep._boards.arrays import ArrayBoard
from lifestep._boards.lists import ListBoard
from lifestep._step.job import Job

_SLICE_UPDATES = 1 << 21  # between chances for Ctrl-C


def step_in_cell(job: Job) -> None:
    board = job.board
    board.check()
    if isinstance(board, ArrayBoard) and board.array.dtype.kind == "f":
        raise TypeError("a float has no spare bit for the in-cell engine; use another engine")
    job.started = True
    if isinstance(board, ListBoard):
        board.unshare()
    elif isinstance(board, ArrayBoard) and board.array.dtype.kind == "b":
        as_bytes = board.array.view(np.uint8)
        np.minimum(as_bytes, 1, out=as_bytes)  # NumPy takes any byte but 0 for True
    while left := job.generations - job.written:
        generations = min(left, max(1, _SLICE_UPDATES // prod(board.shape)))
        job.write(job.written + generations, partial(_advance, job, generations), repeatable=False)
        job.report(job.written)


def _advance(job: Job, generations: int) -> None:
    from lifestep._engines import in_cell  # absent where nothing was compiled

    board, rule, wrap = job.board, job.settings.mask, job.settings.wrap
    if isinstance(board, ListBoard):
        kinds = tuple(board.kinds.values())
        in_cell.advance_lists(board.rows, kinds, board.shape[2], generations, rule, wrap)
    elif isinstance(board, ArrayBoard):
        cells = board.view
        big_endian = cells.dtype.isnative == (sys.byteorder == "big")
        low_byte = cells.itemsize - 1 if big_endian else 0
        for flat, index in enumerate(np.ndindex(board.batch_shape)):
            left = generations if job.limits is None else job.limits[flat] - job.written
            in_cell.advance_array(cells[index], low_byte, min(generations, left), rule, wrap)
