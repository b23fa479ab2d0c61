"""Whether an entry's result is right, and a picture of it if not."""

import reprlib
from itertools import product, zip_longest
from typing import Any

import numpy as np

from lifestep._base.types import Cells
from lifestep._step import step
from lifestep._step.soup import soup
from lifestep.testing.entries import Entry, raised

LONGEST_SIDE = 25  # the problem's own limit
_EXAMPLES = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]], [[1, 1], [1, 0]]
_NEIGHBOURHOOD = 9  # Every board of up to this many cells is tried.


class WrongError(AssertionError):
    """Its text says what an entry did, as in "gave a wrong result"."""


def boards(*, every_shape: bool) -> list[Cells]:
    """The boards to try, smallest first: all the tiny ones, and perhaps soups of every shape."""
    found: list[Any] = list(_EXAMPLES)
    for rows, columns in product(range(1, LONGEST_SIDE + 1), repeat=2):
        if rows * columns <= _NEIGHBOURHOOD:
            found.extend(product(product((0, 1), repeat=columns), repeat=rows))
        elif every_shape:
            found.extend(soup((2, rows, columns), [0.3, 0.5], rng=(rows, columns)))
    arrays = (np.array(board, np.uint8) for board in found)
    return sorted(arrays, key=lambda board: (board.size, board.sum()))


def check_result(entry: Entry, start: Cells, generations: int = 1, *, in_place: bool) -> None:
    __tracebackhide__ = True  # pytest then points at the caller's test.
    expected = step(start.copy(), generations)
    try:
        state = entry.start(start)
        returned = entry.advancing(generations)(state)
        is_own = returned is None or returned is state
        actual = entry.finish(state if is_own or in_place else returned)
        actual = np.asarray(actual) if hasattr(actual, "__array__") else _rows(actual)
        is_right, is_unchanged = _equal(actual, expected), _equal(actual, start)
    except (Exception, SystemExit) as error:
        raise WrongError(_failure(raised(error), start, expected=expected)) from error
    if in_place and not is_own:
        fault = f"returned {reprlib.repr(returned)}, which is neither its own board nor None"
    elif not is_right:
        fault = "left the board unchanged" if is_unchanged else "gave a wrong result"
    else:
        return
    raise WrongError(_failure(fault, start, expected=expected, actual=actual))


def show_shape(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def _equal(actual: Any, cells: Cells) -> bool:
    if isinstance(actual, np.ndarray):
        return np.array_equal(actual, cells)
    return bool(actual == cells.tolist())


def _rows(board: Any) -> list[list[Any]]:
    """As lists, whatever a solution has put in the place of a row."""
    return [list(row) if hasattr(row, "__iter__") else [[row]] for row in board]


def _failure(fault: str, start: Cells, **results: Any) -> str:
    if max(start.shape) > LONGEST_SIDE:
        return f"{fault}, on a board of {show_shape(start.shape)}"
    pictures = [
        [title, *(" ".join(map(str, row)) for row in _rows(board))]
        for title, board in {"board": start, **results}.items()
    ]
    widths = [max(map(len, picture)) for picture in pictures]
    lines = [
        "    ".join(map(str.ljust, parts, widths)).rstrip()
        for parts in zip_longest(*pictures, fillvalue="")
    ]
    return "\n".join([f"{fault}, on this {show_shape(start.shape)} board:", "", *lines])
