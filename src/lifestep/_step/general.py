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
from lifestep._base.types import Axes, Counts, Edges, Progress
from lifestep._kernel.interface import Engine
from lifestep._kernel.settings import Settings, check_settings
from lifestep._kernel.workers import workers_for
from lifestep._rules.board_rules import Rules
from lifestep._step.boards import Board, writable_board
from lifestep._step.routes import Call, step_in_cell, step_packed, step_streamed, step_unevenly
from lifestep._step.shares import route_in_shares

_THREADED_UPDATES = 1 << 25  # fewer cell updates are over before more threads could help
_PACKING_GENERATIONS = 3  # packing and unpacking cost as much as this many generations


def bounded_settings(
    rule: Rules, edges: Edges, workers: int, engine: str | None, skip: bool
) -> Settings:
    settings = check_settings(rule, edges, workers, engine, skip)
    if "open" in settings.edges:
        raise ValueError("a board cannot grow in place; use lifestep.World(board, edges='open')")
    return settings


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
        call = Call(board, settings, generations, durations, report, workers)
        try:
            _run(call)
        finally:
            if call.written or call.writing:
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


def _run(call: Call) -> None:
    route = _choose_route(call)
    try:
        route(call)
    except BaseException as error:
        is_refusal = isinstance(error, TypeError | ValueError) and not call.started
        if not is_refusal:
            note_generation(error, None if call.writing else call.written)
        raise


def _offer_to_engine(call: Call) -> bool:
    """Whether the engine has done the whole call, now that the arguments are in its own terms."""
    cells, settings, generations = call.board.cells, call.settings, call.generations
    if call.durations is not None:
        return False
    if call.workers.threads > 1 and generations > 1 and not suits_one_thread(cells, generations):
        return False
    call.writing = generations > 0
    done = settings.engine.try_step(cells, generations, settings.code, settings.wrap, settings.skip)
    if done:
        call.started, call.written = True, generations
    call.writing = False
    return done


def suits_one_thread(board: Any, generations: int) -> bool:
    """Whether the work would be over before more threads could help."""
    if generations <= 1:
        return type(board) is not np.ndarray or board.nbytes < 2 * sizes.SHARE_BYTES
    if type(board) is np.ndarray:
        return board.size * (generations + _PACKING_GENERATIONS) < _THREADED_UPDATES
    if type(board) is list and board and type(board[0]) is list:
        return len(board) * len(board[0]) * generations < _THREADED_UPDATES
    return False


def _choose_route(call: Call) -> Callable[[Call], None]:
    board, settings = call.board, call.settings
    if route := route_in_shares(call):
        return route
    if _offer_to_engine(call):
        return _report_end
    if call.generations == 0 or 0 in board.shape:
        return _check_only
    if settings.engine_name == _kernel.IN_CELL:
        return step_in_cell
    if call.durations is not None:
        return step_unevenly
    is_large = settings.layout(*board.shape).size > sizes.STREAMED_BYTES
    if call.generations == 1 and is_large and settings.engine.COMPILED:
        return step_streamed
    return step_packed


def _report_end(call: Call) -> None:
    if call.generations:
        call.report(call.generations)


def _check_only(call: Call) -> None:
    call.board.check()
