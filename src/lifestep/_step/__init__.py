"""The centre: stepping the caller's own board, in place.

`step` offers a plain call straight to the engine, whose `try_step` does all the work in compiled
code. Anything else, and anything that the engine declines, takes the general path in general.py.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any, TypeVar

from numpy import integer, ndarray
from numpy.typing import ArrayLike

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._base.types import Axes, Edges, Progress
from lifestep._kernel.settings import Settings, check_settings
from lifestep._rules.board_rules import Rules
from lifestep._rules.codes import BatchCode
from lifestep._rules.rule import Rule
from lifestep._step.arrays import IMAGE_CHANNELS
from lifestep._step.general import step_generally, suits_one_thread

__all__ = ["game_of_life", "step"]

AnyBoard = TypeVar("AnyBoard")

_EDGE_PAIRS = tuple(product(("dead", "wrap"), repeat=2))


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
    if _try_engine(board, 1, "B3/S23", "dead", workers=1, engine=None, skip=True):
        return board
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
    is_plain = axes is None and progress is False
    if is_plain and _try_engine(board, generations, rule, edges, workers, engine, skip):
        return board
    settings = _bounded_settings(rule, edges, workers, engine, skip)
    step_generally(board, generations, settings, axes, progress)
    return board


def _try_engine(
    board: Any, generations: Any, rule: Any, edges: Any, workers: Any, engine: Any, skip: bool
) -> bool:
    """Checking a small board in Python takes longer than stepping it, so the engine goes first."""
    is_one_count = type(generations) is int or isinstance(generations, integer)
    if not (is_one_count and 0 <= generations <= MAX_GENERATIONS):
        return False
    if type(board) is ndarray and board.ndim > 2 and board.shape[-1] <= IMAGE_CHANNELS:
        return False  # its last axis may be an image's channels
    can_be_cached = (
        (type(rule) is str or type(rule) is Rule)
        and (type(edges) is str or (type(edges) is tuple and edges in _EDGE_PAIRS))
        and type(workers) is int
        and (engine is None or type(engine) is str)
    )
    if not (can_be_cached and (workers == 1 or suits_one_thread(board, generations))):
        return False
    try_step, code, wrap = _engine_call(rule, edges, workers, engine)
    return try_step(board, generations, code, wrap, skip)


@lru_cache(maxsize=256)
def _engine_call(
    rule: str | Rule, edges: Edges, workers: int, engine: str | None
) -> tuple[Callable[..., bool], BatchCode, int]:
    """The engine's `try_step`, with the rule and the edges as it takes them."""
    settings = _bounded_settings(rule, edges, workers, engine, True)
    return settings.engine.try_step, settings.code, settings.wrap


def _bounded_settings(
    rule: Rules, edges: Edges, workers: int, engine: str | None, skip: bool
) -> Settings:
    settings = check_settings(rule, edges, workers, engine, skip)
    if "open" in settings.edges:
        raise ValueError("a board cannot grow in place; use lifestep.World(board, edges='open')")
    return settings
