"""Stepping the caller's own board."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lifestep import _engines
from lifestep._arguments import (
    MAX_GENERATIONS,
    Settings,
    check_generations,
    check_settings,
    generations_per_board,
)
from lifestep._boards import writable_board
from lifestep._boards.arrays import ArrayBoard
from lifestep._boards.sharing import shared_array
from lifestep._in_place import InCellJob, Job, PackedJob
from lifestep._interrupts import note_generation
from lifestep._rule import Rule
from lifestep._run import reporting
from lifestep._types import Edges, Progress
from lifestep._world import World

AnyBoard = TypeVar("AnyBoard")

_THREADED_WORK = 1 << 25  # cell updates below which more workers are no help
_PACKING = 3  # what packing and unpacking cost, in generations


def game_of_life(board: AnyBoard) -> AnyBoard:
    """Advance a board one generation of Conway's Life, in place, and return it.

    A live cell with two or three live neighbours survives, and a dead cell with exactly three is
    born. Nothing lives beyond the edges. `step` says what a board can be, and has more options.

    Examples
    --------
    >>> board = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]]
    >>> game_of_life(board)
    [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]
    >>> board[1]
    [1, 0, 1]
    """
    return step(board)


def step(
    board: AnyBoard,
    generations: ArrayLike = 1,
    *,
    rule: str | Rule = "B3/S23",
    edges: Edges = "dead",
    workers: int = 1,
    engine: str | None = None,
    skip: bool = True,
    progress: Progress = False,
) -> AnyBoard:
    """Advance a board, in place, and return it.

    Parameters
    ----------
    board
        A list of lists of 0 and 1, or an array of them: bool, integer or float, with any strides,
        from any library that shares its memory with NumPy. An array's leading axes are a batch.
    generations
        How many. For a batch it may be an array with a count for each board.
    rule
        Any B/S rule; see `Rule`.
    edges
        ``"dead"``, ``"wrap"``, or a pair of them for (rows, columns).
    workers
        How many threads to use, or -1 for one on every core.
    engine
        A name from `engines`.
    skip
        Whether to skip regions that have settled. The result is the same either way.
    progress
        True for a progress bar, or a function to call with the generations done so far.

    Raises
    ------
    TypeError, ValueError
        For bad input, which is left untouched.

    Examples
    --------
    >>> step([[1, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], edges="wrap")
    [[0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
    """
    cells = board if type(board) is np.ndarray or isinstance(board, list) else _as_array(board)
    if type(generations) is not int and isinstance(generations, np.integer):
        generations = int(generations)
    # Looking at a small board from Python takes longer than stepping it, so the engine goes first.
    if type(generations) is int and 0 <= generations <= MAX_GENERATIONS and progress is False:
        try:
            try_step, mask, wrap = _shortcut(
                rule, tuple(edges) if type(edges) is list else edges, workers, engine
            )
        except TypeError:
            pass  # an argument is unhashable or wrong; the general path deals with both
        else:
            plain = type(cells) is not np.ndarray or cells.ndim != 3 or cells.shape[2] != 3
            if (
                plain
                and (workers == 1 or _is_small(cells, generations))
                and try_step(cells, generations, mask, wrap, skip)
            ):
                return board
    _step_generally(cells, generations, _bounded(rule, edges, workers, engine, skip), progress)
    return board


def _as_array(board: object) -> object:
    if isinstance(board, World):
        raise TypeError("board is a World; call world.step() instead")
    return shared_array(board)


@lru_cache(maxsize=256, typed=True)
def _shortcut(
    rule: str | Rule, edges: Edges, workers: int, engine: str | None
) -> tuple[Callable[..., bool], int, int]:
    settings = _bounded(rule, edges, workers, engine, True)
    return settings.engine.try_step, settings.mask, settings.wrap


def _is_small(board: Any, generations: int) -> bool:
    if type(board) is np.ndarray:
        return board.size * (generations + _PACKING) < _THREADED_WORK
    rows = board if type(board) is list and board else [[]]
    return type(rows[0]) is list and len(rows) * len(rows[0]) * generations < _THREADED_WORK


def _bounded(
    rule: str | Rule, edges: Edges, workers: int, engine: str | None, skip: bool
) -> Settings:
    settings = check_settings(rule, edges, workers, engine, skip)
    if "open" in settings.edges:
        raise ValueError("a board cannot grow in place; use lifestep.World(board, edges='open')")
    return settings


def _step_generally(
    cells: object, generations: Any, settings: Settings, progress: Progress
) -> None:
    in_cell = settings.engine_name == _engines.IN_CELL
    board = writable_board(cells, _engines.load("python") if in_cell else settings.engine)
    if isinstance(board, ArrayBoard) and board.follow_memory():
        settings = settings._replace(edges=settings.edges[::-1])

    limits = None
    if type(generations) is not int and np.ndim(generations):
        limits = generations_per_board(generations, board.batch_shape)
        generations = limits.max(initial=0)
    generations = check_generations(generations)

    job: Job = (InCellJob if in_cell else PackedJob)(board, settings, limits)
    with reporting(progress, generations) as report:
        try:
            job.run(generations, report)
        except BaseException as error:
            if job.started or not isinstance(error, TypeError | ValueError):
                note_generation(error, None if job.writing else job.written)
            raise
