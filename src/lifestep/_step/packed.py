"""Packing a board once for many generations, and writing it back however the run ends."""

import numpy as np

from lifestep._base.progress import shifted
from lifestep._base.symmetries import TRANSPOSED
from lifestep._base.types import Counts
from lifestep._kernel.layout import is_quicker_turned
from lifestep._step import cycles
from lifestep._step.boards.arrays import ArrayBoard
from lifestep._step.job import Job
from lifestep._step.packed_boards import PackedBoards

_SHORTEST_STAGE = 64  # generations that outweigh packing a batch again
_SAMPLE = 1000  # counts from which to judge their median


def step_packed(job: Job) -> None:
    board, settings = job.board, job.settings
    vector, threads = settings.engine.VECTOR_BYTES, job.workers.threads
    if isinstance(board, ArrayBoard) and is_quicker_turned(
        board.shape, vector, job.generations, threads
    ):
        board.turn()
        job.settings = settings.transformed(TRANSPOSED)
    _run_stage(job, job.generations, None)


def step_unevenly(job: Job) -> None:
    """Drop finished boards now and then, so that a few long runs stay cheap and the rest can skip.

    A stage ends when about half of its boards are done, or else at twice the shortest count.
    """
    board, limits = job.board, job.limits
    assert isinstance(board, ArrayBoard) and limits is not None  # lists are never a batch
    running, settings = np.arange(len(limits)), job.settings
    while len(running):
        some = np.sort(limits[:: 1 + len(limits) // _SAMPLE])
        until = min(int(some[len(some) // 2]), 2 * int(limits.min()))
        until = max(until, job.written + _SHORTEST_STAGE)
        _run_stage(job, min(until, job.generations), limits)
        running, limits = running[limits > job.written], limits[limits > job.written]
        board.choose(running)
        job.settings = settings.take(running)


def _run_stage(job: Job, until: int, limits: Counts | None) -> None:
    settings = job.settings
    if job.generations < settings.engine.SKIPS_FROM:
        settings = settings._replace(skip=False)
    boards = PackedBoards(job.board.shape, settings)
    start = boards.generation = job.written
    boards.load(job.board, job.workers)
    job.started = True
    left = None if limits is None else limits - start
    try:
        cycles.run(boards, until - start, job.workers, shifted(job.report, start), left)
    finally:
        job.write(boards.generation, lambda: boards.store(job.board, boards.box(), job.workers))
