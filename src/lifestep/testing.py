"""Checking your own solution to the in-place Game of Life."""

import reprlib
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import product, zip_longest
from typing import Any, Literal

from lifestep._step import game_of_life
from lifestep._step.soup import soup

__all__ = ["check_solution"]

Board = list[list[int]]
Solution = Callable[[Board], object]

_EXAMPLES = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]], [[1, 1], [1, 0]]
_LONGEST_SIDE = 25
_NEIGHBOURHOOD = 9  # Every board of up to so many cells is tried.

# Each way for a board to grow, as a smaller shape and a larger one. The long sides are so long that
# even one bit for each row or column shows.
_GROWTH = {
    "width": ((6, 512), (6, 8192)),
    "height": ((512, 6), (8192, 6)),
    "shorter side": ((16, 16), (200, 200)),
}
_SLACK_BYTES = 512  # Larger indices are larger objects, though there are no more of them.


def check_solution(solution: Solution, *, memory: Literal["constant", "row"] | None = None) -> None:
    """Check that a function advances a list of lists one generation, in place, with dead edges.

    It is tried on the two defining examples, every board of up to nine cells, and random boards of
    every shape from 1 x 1 to 25 x 25. It must change the board that it is given, and return that
    board or None.

    Parameters
    ----------
    solution
        A function of one board.
    memory
        ``"constant"`` also requires that its extra memory, as `tracemalloc` sees it, does not grow
        with the board. ``"row"`` lets that grow with one side of the board, but not with both.
        Either tries it on boards of up to 50,000 cells. Of lifestep's own engines only ``in-cell``
        passes, as the others spend up to 1 MiB on speed.

    Raises
    ------
    AssertionError
        With the smallest board that failed, beside the expected and the actual result; or with the
        memory that was taken.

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
    __tracebackhide__ = True  # pytest then points at the caller's test.
    if not callable(solution):
        raise TypeError(f"solution is {reprlib.repr(solution)}; it must be a function of a board")
    if memory not in (None, "constant", "row"):
        raise ValueError(f"memory is {reprlib.repr(memory)}; it must be 'constant', 'row' or None")
    for start in sorted(_boards(), key=_size):
        _check_result(solution, start)
    if memory is not None:
        _check_memory(solution, memory)


def _check_result(solution: Solution, start: Board) -> None:
    __tracebackhide__ = True
    board, expected = _copy(start), game_of_life(_copy(start))
    try:
        returned = solution(board)
    except Exception as error:
        raise _failure(f"raised {error!r}", start, expected, board) from error
    if returned is not None and returned is not board:
        fault = f"returned {reprlib.repr(returned)}, which is neither its own board nor None"
        raise _failure(fault, start, expected, board)
    actual = _copy(board)
    if actual != expected:
        fault = "left the board unchanged" if actual == start else "gave a wrong result"
        raise _failure(fault, start, expected, board)


def _check_memory(solution: Solution, memory: str) -> None:
    __tracebackhide__ = True
    growth = {}
    for side, shapes in _GROWTH.items():
        smaller, larger = (soup(shape, rng=shape).tolist() for shape in shapes)
        for start in smaller, larger:
            _check_result(solution, start)
        less, more = _extra_bytes(solution, smaller), _extra_bytes(solution, larger)
        if more > less + _SLACK_BYTES:
            growth[side] = f"{less:,} bytes at {_shape(smaller)} and {more:,} at {_shape(larger)}"
    if "width" in growth and "height" in growth:
        raise AssertionError(
            "the solution's extra memory grows with both sides of the board: it took "
            f"{growth['width']}; and {growth['height']}"
        )
    if growth and memory == "constant":
        side, figures = next(iter(growth.items()))
        raise AssertionError(
            f"the solution's extra memory grows with the board's {side}: it took {figures}"
        )


def _extra_bytes(solution: Solution, start: Board) -> int:
    """The most memory that a solution holds at once, apart from the board itself."""
    was_tracing = tracemalloc.is_tracing()
    _, callers_peak = tracemalloc.get_traced_memory()
    if not was_tracing:
        tracemalloc.start()
    try:
        # The board is made while tracing, so that replacing a row also counts as freeing one.
        board = _copy(start)
        size = _bytes_of_rows(board)
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        solution(board)
        _, peak = tracemalloc.get_traced_memory()
        return peak - before - max(0, _bytes_of_rows(board) - size)
    finally:
        if was_tracing:
            # The only way to give the caller's peak back is to reach it again.
            bytes(max(0, callers_peak - tracemalloc.get_traced_memory()[0]))
        else:
            tracemalloc.stop()


def _bytes_of_rows(board: Board) -> int:
    return sum(map(sys.getsizeof, board))


def _boards() -> Iterator[Board]:
    yield from _EXAMPLES
    for rows, columns in product(range(1, _LONGEST_SIDE + 1), repeat=2):
        if rows * columns <= _NEIGHBOURHOOD:
            yield from map(_copy, product(product((0, 1), repeat=columns), repeat=rows))
        else:
            yield from soup((2, rows, columns), [0.3, 0.5], rng=(rows, columns)).tolist()


def _shape(board: Board) -> str:
    return f"{len(board)} x {len(board[0])}"


def _size(board: Board) -> tuple[int, int]:
    return len(board) * len(board[0]), sum(map(sum, board))


def _copy(board: Any) -> list[list[Any]]:
    """As lists, whatever a solution has put in the place of a row."""
    return [list(row) if hasattr(row, "__iter__") else [[row]] for row in board]


def _failure(fault: str, start: Any, expected: Any, actual: Any) -> AssertionError:
    if max(len(start), len(start[0])) > _LONGEST_SIDE:
        return AssertionError(f"the solution {fault}, on a board of {_shape(start)}")
    pictures = [
        [title, *(" ".join(map(str, row)) for row in _copy(board))]
        for title, board in (("board", start), ("expected", expected), ("actual", actual))
    ]
    widths = [max(map(len, picture)) for picture in pictures]
    lines = [
        "    ".join(map(str.ljust, parts, widths)).rstrip()
        for parts in zip_longest(*pictures, fillvalue="")
    ]
    heading = f"the solution {fault}, on this {_shape(start)} board:"
    return AssertionError("\n".join([heading, "", *lines]))
