"""Checking your own solution to the in-place Game of Life."""

import reprlib
from collections.abc import Callable, Iterator
from itertools import product, zip_longest
from typing import Any

from lifestep._step import game_of_life
from lifestep._step.soup import soup

__all__ = ["check_solution"]

_EXAMPLES = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]], [[1, 1], [1, 0]]
_LONGEST_SIDE = 25
_NEIGHBOURHOOD = 9  # cells; every board of up to so many is tried


def check_solution(solution: Callable[[list[list[int]]], object]) -> None:
    """Check that a function advances a list of lists one generation, in place, with dead edges.

    It is tried on the two defining examples, every board of up to nine cells, and random boards of
    every shape from 1 x 1 to 25 x 25. It must change the board that it is given, and return that
    board or None.

    Raises
    ------
    AssertionError
        With the smallest board that failed, beside the expected and the actual result.

    Examples
    --------
    >>> check_solution(game_of_life)
    >>> check_solution(lambda board: None)
    Traceback (most recent call last):
    AssertionError: the solution left the board unchanged, on this 1 x 1 board:
    <BLANKLINE>
    board    expected    actual
    1        0           1
    """
    __tracebackhide__ = True  # pytest then points at the caller's test
    if not callable(solution):
        raise TypeError(f"solution is {reprlib.repr(solution)}; it must be a function of a board")
    for start in sorted(_boards(), key=_size):
        board, expected = _copy(start), game_of_life(_copy(start))
        try:
            returned = solution(board)
        except Exception as error:
            raise _failure(f"raised {error!r}", start, expected, board) from error
        actual = _copy(board)
        if returned is not None and returned is not board:
            fault = f"returned {reprlib.repr(returned)}, which is neither its own board nor None"
        elif actual != expected:
            fault = "left the board unchanged" if actual == start else "gave a wrong result"
        else:
            continue
        raise _failure(fault, start, expected, board)


def _boards() -> Iterator[list[list[int]]]:
    yield from _EXAMPLES
    for rows, columns in product(range(1, _LONGEST_SIDE + 1), repeat=2):
        if rows * columns <= _NEIGHBOURHOOD:
            yield from map(_copy, product(product((0, 1), repeat=columns), repeat=rows))
        else:
            yield from soup((2, rows, columns), [0.3, 0.5], rng=(rows, columns)).tolist()


def _size(board: list[list[int]]) -> tuple[int, int]:
    return len(board) * len(board[0]), sum(map(sum, board))


def _copy(board: Any) -> list[list[Any]]:
    """As lists, whatever a solution has put in the place of a row."""
    return [list(row) if hasattr(row, "__iter__") else [[row]] for row in board]


def _failure(fault: str, start: Any, expected: Any, actual: Any) -> AssertionError:
    pictures = [
        [title, *(" ".join(map(str, row)) for row in _copy(board))]
        for title, board in (("board", start), ("expected", expected), ("actual", actual))
    ]
    widths = [max(map(len, picture)) for picture in pictures]
    lines = [
        "    ".join(map(str.ljust, parts, widths)).rstrip()
        for parts in zip_longest(*pictures, fillvalue="")
    ]
    heading = f"the solution {fault}, on this {len(start)} x {len(start[0])} board:"
    return AssertionError("\n".join([heading, "", *lines]))
