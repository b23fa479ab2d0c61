"""The centre: stepping the caller's own board, in place.

A plain call takes the short path, short_path.pyx, which does all the work in compiled code.
Anything else, and anything that it declines, takes the general path in general.py.
"""

from typing import TypeVar

from numpy.typing import ArrayLike

from lifestep._base.types import Axes, Edges, Progress
from lifestep._rules.board_rules import Rules
from lifestep._step.general import bounded_settings, step_generally

try:
    from lifestep._step.short_path import try_call
except ImportError:  # lifestep was installed without a compiler

    def try_call(board: object, /, *options: object) -> bool:
        return False


__all__ = ["game_of_life", "step"]

AnyBoard = TypeVar("AnyBoard")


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
    if not try_call(board):
        step_generally(board, 1, bounded_settings("B3/S23", "dead", 1, None, True), None, False)
    return board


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
    if not (is_plain and try_call(board, generations, rule, edges, workers, engine, skip)):
        settings = bounded_settings(rule, edges, workers, engine, skip)
        step_generally(board, generations, settings, axes, progress)
    return board
