"""The general path of `step`: check every argument, explain any mistake, and choose a route."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lifestep import _kernel
from lifestep._base import sizes
from lifestep._base.arguments import (
    check_generations,
    generations_per_board,
    is_tensor,
    note_change,
)
from lifestep._base.interrupts import note_generation
from lifestep._base.progress import reporting
from lifestep._base.types import Axes, Counts, Progress
from lifestep._kernel.interface import Engine
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import workers_for
from lifestep._step.boards import Board, writable_board
from lifestep._step.routes import Job, step_in_cell, step_packed, step_streamed, step_unevenly

_THREADED_UPDATES = 1 << 25  # fewer cell updates are over before more threads could help
_PACKING_GENERATIONS = 3  # packing and unpacking cost as much as so many generations


def step_generally(
    given: Any, generations: Any, settings: Settings, axes: Axes, progress: Progress
) -> None:
    if callable(getattr(given, "step", None)):
        name = type(given).__name__
        raise TypeError(f"board is a {name}; call {name.lower()}.step() instead")
    board = writable_board(given, _reading_engine(given, settings), axes)
    settings = settings.over(board.batch_shape)
    if any(board.seen):
        settings = settings.transformed(board.seen)
    generations, durations = _check_counts(generations, board)
    if callable(progress) and is_tensor(given):
        given.numpy()  # after this the callback cannot resize it, which would free its memory

    with reporting(progress, generations) as report, workers_for(settings) as workers:
        job = Job(board, settings, generations, durations, report, workers)
        try:
            _run(job)
        finally:
            if job.written or job.writing:
                note_change(given)


def _reading_engine(given: object, settings: Settings) -> Engine:
    """The engine that checks and converts the cells. The in-cell engine borrows another's."""
    if settings.engine_name != _kernel.IN_CELL:
        return settings.engine
    # It must know the types of a list's cells, which are noted only when Python reads them.
    return _kernel.load("python" if isinstance(given, list) else _kernel.fastest_packed_name())


def _check_counts(generations: Any, board: Board) -> tuple[int, Counts | None]:
    """The largest count of generations, and each board's own if there is one for each."""
    if type(generations) is int or not np.ndim(generations):
        return check_generations(generations), None
    durations = generations_per_board(generations, board.batch_shape)
    return int(durations.max(initial=0)), durations


def _run(job: Job) -> None:
    route = _report_end if _offer_to_engine(job) else _choose_route(job)
    try:
        route(job)
    except BaseException as error:
        is_refusal = isinstance(error, TypeError | ValueError) and not job.started
        if not is_refusal:
            note_generation(error, None if job.writing else job.written)
        raise


def _offer_to_engine(job: Job) -> bool:
    """The engine may take the call now that its arguments are plain. It notes any interrupt."""
    cells, settings, generations = job.board.cells, job.settings, job.generations
    if job.workers.threads > 1 and not suits_one_thread(cells, generations):
        return False
    code, wrap = settings.code, settings.wrap
    job.writing = generations > 0
    done = settings.engine.try_step(cells, generations, code, wrap, settings.skip, job.durations)
    if done:
        job.started, job.written = True, generations
    job.writing = False
    return done


def suits_one_thread(board: Any, generations: int) -> bool:
    """One generation waits on memory, so it is no quicker on several threads."""
    if generations <= 1:
        return True
    if type(board) is np.ndarray:
        return board.size * (generations + _PACKING_GENERATIONS) < _THREADED_UPDATES
    if type(board) is list and board and type(board[0]) is list:
        return len(board) * len(board[0]) * generations < _THREADED_UPDATES
    return False


def _choose_route(job: Job) -> Callable[[Job], None]:
    board, settings = job.board, job.settings
    if job.generations == 0 or 0 in board.shape:
        return _check_only
    if settings.engine_name == _kernel.IN_CELL:
        return step_in_cell
    if job.durations is not None:
        return step_unevenly
    is_large = settings.layout(*board.shape).size > sizes.STREAMED_BYTES
    if job.generations == 1 and is_large and settings.engine.COMPILED:
        return step_streamed
    return step_packed


def _report_end(job: Job) -> None:
    if job.generations:
        job.report(job.generations)


def _check_only(job: Job) -> None:
    job.board.check()
