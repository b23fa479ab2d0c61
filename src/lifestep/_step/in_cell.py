"""Driving the in-cell engine, which works on the caller's cells themselves."""

import sys
from functools import partial
from itertools import chain
from math import prod

import numpy as np

from lifestep._base.interrupts import finish
from lifestep._step.boards.arrays import ArrayBoard
from lifestep._step.boards.lists import ListBoard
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
        if isinstance(board, ListBoard):
            _advance_lists(job, board, generations)
        elif isinstance(board, ArrayBoard):
            _advance_arrays(job, board, generations)
        job.report(job.written)


def _advance_lists(job: Job, board: ListBoard, generations: int) -> None:
    from lifestep._kernel.in_cell import advance_lists  # absent where nothing was compiled

    code, wrap, kinds = job.settings.code, job.settings.wrap, tuple(chain(*board.kinds.values()))
    advance = partial(advance_lists, job, generations, code, wrap, board.rows, kinds)
    if all(kind.__module__ in ("builtins", "numpy") for kind in board.kinds):
        advance()
    else:  # a cell's own methods are Python code, in which an interrupt could strike
        finish(advance, repeatable=False)


def _advance_arrays(job: Job, board: ArrayBoard, generations: int) -> None:
    from lifestep._kernel.in_cell import advance_arrays

    cells = board.view[None, ..., None]
    big_endian = cells.dtype.isnative == (sys.byteorder == "big")
    lowest_bytes = cells.view(np.uint8)[..., -1 if big_endian else 0]
    if job.limits is None:
        counts = np.broadcast_to(np.int64(generations), cells.shape[:-3])
    else:
        counts = (job.limits - job.written).clip(0, generations).reshape(cells.shape[:-3])
    advance_arrays(job, generations, job.settings.code, job.settings.wrap, lowest_bytes, counts)
