"""Stepping the caller's own board."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._base.interrupts import note_generation
from lifestep._base.progress import reporting
from lifestep._base.tensors import as_array, is_tensor, note_change
from lifestep._base.types import Axes, Counts, Edges, Progress
from lifestep._kernel.settings import Settings, check_settings
from lifestep._rules.board_rules import Rules
from lifestep._rules.codes import BatchCode
from lifestep._rules.rule import Rule, as_rule
from lifestep._step.boards.axes import MOST_CHANNELS, axis_order
from lifestep._step.boards.sharing import shared_array
from lifestep._step.routes import step_generally

AnyBoard = TypeVar("AnyBoard")
_Shortcut = tuple[Callable[..., bool], BatchCode, int]  # try_step, with its rule and edges

_ARRAY = np.ndarray  # looking it up in NumPy would show in the time of a small call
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
    rule: Rules = "B3/S23",
    edges: Edges = "dead",
    axes: Axes = None,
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
        from any library that shares its memory with NumPy. Further axes are a batch.
    generations
        How many. For a batch it may be an array with a count for each board.
    rule
        Text or a `Rule`. For a batch it may be a sequence, with a rule for each board.
    edges
        ``"dead"``, ``"wrap"``, or a pair of them for (rows, columns).
    axes
        Which two axes are the rows and the columns; the others are the batch. By default the last
        two, but a shape that could be images with channels last needs them named.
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
    cells: Any = board
    view: Any  # what the engine is offered, with rows and columns last
    if type(cells) is not _ARRAY:
        if not isinstance(cells, list):
            return _step_shared(  # type: ignore[no-any-return]
                board, generations, progress,
                rule=rule, edges=edges, axes=axes, workers=workers, engine=engine, skip=skip,
            )  # fmt: skip
        view = cells if axes is None else None
    elif axes is None and (cells.ndim <= 2 or cells.shape[-1] > MOST_CHANNELS):
        view = cells
    else:
        view = cells.transpose(axis_order(cells.shape, axes))
    most: Any = generations
    limits = None
    if type(most) is not int:
        most, limits = _plain_counts(generations, view)
    # Looking at a small board from Python takes longer than stepping it, so the engine goes first.
    if (
        0 <= most <= MAX_GENERATIONS
        and type(workers) is int
        and (progress is False or progress is True or callable(progress))
    ):
        try:
            try_step, code, wrap = _shortcut(
                rule, tuple(edges) if type(edges) is list else edges, workers, engine
            )
        except TypeError:  # there are many rules, or an argument is unhashable or wrong
            rule, (try_step, code, wrap) = _uncached(view, rule, edges, workers, engine)
        if (workers == 1 or _is_quickest_alone(view, most)) and try_step(
            view, most, code, wrap, skip, limits
        ):
            if progress is not False:
                _report_end(progress, most)
            return board
    step_generally(cells, generations, _bounded(rule, edges, workers, engine, skip), axes, progress)
    return board


def _step_shared(board: Any, generations: Any, progress: Progress, **options: Any) -> Any:
    """Step another library's array, through a NumPy array of the same memory."""
    if hasattr(board, "_universe"):
        raise TypeError("board is a World; call world.step() instead")
    cells = shared_array(board)
    if not is_tensor(board):
        step(cells, generations, progress=progress, **options)
        return board
    changed = True
    try:
        step(cells, generations, progress=_pinning(board, progress), **options)
        changed = bool(generations if type(generations) is int else as_array(generations).any())
    except (TypeError, ValueError) as error:
        changed = hasattr(error, "__notes__")  # a refusal names no generation
        raise
    finally:
        if changed:
            note_change(board)
    return board


def _pinning(tensor: Any, progress: Progress) -> Progress:
    """A callback that resized the tensor would free the memory that is being stepped."""
    if not callable(progress):
        return progress
    return lambda done: (tensor.numpy(), progress(done))


def _as_shortcut(settings: Settings) -> _Shortcut:
    return settings.engine.try_step, settings.code, settings.wrap


def _look_up(rule: str | Rule, edges: Edges, workers: int, engine: str | None) -> _Shortcut:
    return _as_shortcut(_bounded(as_rule(rule), edges, workers, engine, True))


_shortcut: Callable[..., _Shortcut] = lru_cache(maxsize=256)(_look_up)


def _uncached(
    view: Any, rule: Rules, edges: Edges, workers: int, engine: str | None
) -> tuple[Any, _Shortcut]:
    """Also returns the rules as they were read, which may have taken a while."""
    try:
        settings = _bounded(rule, edges, workers, engine, True)
        settings = settings.over(view.shape[:-2] if type(view) is _ARRAY else ())
    except (TypeError, ValueError) as error:
        raise error from None  # what the cache made of the arguments is no part of it
    return settings.rule, _as_shortcut(settings)


def _plain_counts(generations: Any, view: Any) -> tuple[int, Counts | None]:
    """The largest count, and each board's own; or -1 for counts that need a closer look."""
    if isinstance(generations, np.integer):
        return int(generations), None
    if type(view) is _ARRAY and type(generations) in (_ARRAY, list, tuple):
        counts = np.asarray(generations)
        if counts.dtype.kind == "i" and counts.shape == view.shape[:-2] and counts.size:
            return int(counts.max()), counts.astype(np.int64).ravel()
    return -1, None


def _report_end(progress: Progress, generations: int) -> None:
    try:
        with reporting(progress, generations) as report:
            if generations:
                report(generations)
    except BaseException as error:
        note_generation(error, generations)
        raise


def _is_quickest_alone(board: Any, generations: int) -> bool:
    if type(board) is _ARRAY:
        # Threads take whole boards, which is slow where those lie cell by cell.
        mingled = generations == 1 and board.ndim > 2 and board.itemsize not in board.strides[-2:]
        return mingled or board.size * (generations + _PACKING) < _THREADED_WORK
    rows = board if type(board) is list and board else [[]]
    return type(rows[0]) is list and len(rows) * len(rows[0]) * generations < _THREADED_WORK


def _bounded(rule: Rules, edges: Edges, workers: int, engine: str | None, skip: bool) -> Settings:
    settings = check_settings(rule, edges, workers, engine, skip)
    if "open" in settings.edges:
        raise ValueError("a board cannot grow in place; use lifestep.World(board, edges='open')")
    return settings
