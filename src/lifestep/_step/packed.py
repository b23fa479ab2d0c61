"""Packing a board once for many generations, and writing it back however the run ends."""

import numpy as np

from lifestep._base.types import Counts
from lifestep._boards.arrays import ArrayBoard
from lifestep._step.job import Job
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.workers import workers_for

_SHORTEST_STAGE = 64  # generations that outweigh packing a batch again


def step_packed(job: Job) -> None:
    _run_stage(job, job.generations, None)


def step_unevenly(job: Job) -> None:
    """Drop finished boards each time half are done, so that a few long runs stay cheap."""
    board, limits = job.board, job.limits
    assert isinstance(board, ArrayBoard) and limits is not None  # lists are never a batch
    running = np.arange(len(limits))
    while len(running):
        median = int(np.partition(limits, len(limits) // 2)[len(limits) // 2])
        until = min(int(limits.max()), max(median, job.written + _SHORTEST_STAGE))
        _run_stage(job, until, limits if limits.min() < until else None)
        running, limits = running[limits > until], limits[limits > until]
        board.choose(running)


def _run_stage(job: Job, until: int, limits: Counts | None) -> None:
    settings = job.settings
    if job.generations < settings.engine.SKIPS_FROM:
        settings = settings._replace(skip=False)
    rectangle = Rectangle(job.board.shape, settings)
    rectangle.generation = job.written
    workers = workers_for(settings)
    rectangle.load(job.board, workers)
    job.started = True
    try:
        while (done := rectangle.generation) < until:
            rectangle.advance(until - done, workers, None if limits is None else limits - done)
            job.report(rectangle.generation)
    finally:
        job.write(
            rectangle.generation, lambda: rectangle.store(job.board, rectangle.box(), workers)
        )
