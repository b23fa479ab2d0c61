"""The general path of `step`, for whatever an engine's `try_step` declines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lifestep import _kernel
from lifestep._base import sizes
from lifestep._base.arguments import check_generations, generations_per_board
from lifestep._base.interrupts import note_generation
from lifestep._base.progress import reporting
from lifestep._base.types import Axes, Progress
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import workers_for
from lifestep._step.boards import writable_board
from lifestep._step.in_cell import step_in_cell
from lifestep._step.job import Job
from lifestep._step.packed import step_packed, step_unevenly
from lifestep._step.streaming import step_streamed
from lifestep._storage import storage_cells


def _choose_route(job: Job) -> Callable[[Job], None]:
    if not (job.generations and all(job.board.shape)):
        return lambda job: job.board.check()
    if job.settings.engine_name == _kernel.IN_CELL:
        return step_in_cell
    if job.limits is not None:
        return step_unevenly
    large = storage_cells(job.board.shape, job.settings) > 8 * sizes.STREAMED_BYTES
    return step_streamed if large and job.generations == 1 else step_packed


def step_generally(
    cells: object, generations: Any, settings: Settings, axes: Axes, progress: Progress
) -> None:
    reader = settings.engine_name
    if reader == _kernel.IN_CELL:  # it needs a list's kinds of cell, which only Python notes
        reader = "python" if isinstance(cells, list) else _kernel.fastest_packed_name()
    board = writable_board(cells, _kernel.load(reader), axes)
    settings = settings.over(board.batch_shape)
    if any(board.seen):
        settings = settings.transformed(board.seen)

    limits = None
    if type(generations) is not int and np.ndim(generations):
        limits = generations_per_board(generations, board.batch_shape)
        generations = limits.max(initial=0)
    generations = check_generations(generations)

    with reporting(progress, generations) as report, workers_for(settings) as workers:
        job = Job(board, settings, generations, limits, report, workers)
        try:
            _choose_route(job)(job)
        except BaseException as error:
            if job.started or not isinstance(error, TypeError | ValueError):
                note_generation(error, None if job.writing else job.written)
            raise
