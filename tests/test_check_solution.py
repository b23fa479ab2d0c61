"""The checker passes right solutions, and shows each common mistake on the smallest board."""

import sys
import tracemalloc
from contextlib import nullcontext
from math import prod
from types import SimpleNamespace

import numpy as np
import pytest

import lifestep
from lifestep.testing import check_solution, verdict
from lifestep.testing.memory import COUNTS_PAGES


def next_board(board, height=None, width=None, lowest=0):
    height, width = height or len(board), width or len(board[0])

    def fate(row, column):
        near = range(max(lowest, column - 1), min(width, column + 2))
        block = sum(
            board[r][c] for r in range(max(lowest, row - 1), min(height, row + 2)) for c in near
        )
        return int(block == 3 or (block == 4 and board[row][column]))

    return [[fate(row, column) for column in range(width)] for row in range(height)]


def replaces_the_rows(board):
    board[:] = next_board(board)


def returns_its_board_of_bools(board):
    board[:] = np.array(next_board(board), bool).tolist()
    return board


def uses_one_row_object(board):
    new = [[0] * len(board[0])] * len(board)
    for row, cells in zip(new, next_board(board), strict=True):
        row[:] = cells
    board[:] = new


def forces_the_border_dead(board):
    board[:] = np.pad(np.array(next_board(board))[1:-1, 1:-1], 1)[: len(board), : len(board[0])]


def wraps_at_minus_one(board):
    board[:] = next_board(board, lowest=-1)


def swaps_rows_and_columns(board):
    board[:] = next_board(board, len(board[0]), len(board))


def takes_it_for_square(board):
    for row, cells in zip(board, next_board(board, width=len(board)), strict=True):
        row[: len(cells)] = cells


def reads_cells_it_has_written(board):
    for row in range(len(board)):
        board[row] = next_board(board)[row]


def leaves_its_marks(board):
    board[:] = (2 * np.array(next_board(board))).tolist()


def has_room_for_24_columns(board):
    board[:] = [row[:24] + [0] * len(row[24:]) for row in next_board(board)]


def rebinds_its_argument(board):
    board = next_board(board)


def flattens_the_board(board):
    board[:] = np.ravel(next_board(board)).tolist()


@pytest.mark.parametrize("solution", [replaces_the_rows, returns_its_board_of_bools])
def test_right_solutions_pass(solution):
    check_solution(solution)


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        (uses_one_row_object, "wrong result, on this 3 x 1 board"),
        (forces_the_border_dead, "wrong result, on this 1 x 3 board"),
        (wraps_at_minus_one, "unchanged, on this 1 x 1 board"),
        (swaps_rows_and_columns, "raised IndexError.* 1 x 2 board"),
        (takes_it_for_square, "raised IndexError.* 2 x 1 board"),
        (reads_cells_it_has_written, "wrong result, on this 3 x 1 board"),
        (leaves_its_marks, "(?s)wrong result, on this 1 x 3 board.*0 2 0"),
        (has_room_for_24_columns, r"wrong result, on this \d x 25 board"),
        (rebinds_its_argument, "left the board unchanged, on this 1 x 1 board"),
        (next_board, r"returned \[\[0\]\], which is neither its own board nor None"),
        (flattens_the_board, "wrong result, on this 1 x 1 board"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_mistake_is_found_on_the_smallest_board(solution, message):
    with pytest.raises(AssertionError, match=message):
        check_solution(solution)


def test_the_board_is_drawn_beside_both_results():
    with pytest.raises(AssertionError) as caught:
        check_solution(uses_one_row_object)
    assert str(caught.value).splitlines()[2:] == [
        "board    expected    actual",
        "1        0           0",
        "1        1           0",
        "1        0           0",
    ]


def test_what_is_tried():
    tried = []

    def watched(board):
        tried.append([list(row) for row in board])
        replaces_the_rows(board)

    check_solution(watched)
    assert [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]] in tried
    assert [[1, 1], [1, 0]] in tried
    assert len({str(board) for board in tried if np.shape(board) == (3, 3)}) == 512
    assert set(map(np.shape, tried)) == {(r + 1, c + 1) for r, c in np.ndindex(25, 25)}


def test_a_board_is_not_a_solution():
    with pytest.raises(TypeError, match="must be a function"):
        check_solution([[0, 1]])


def in_cell(board):
    height, width = len(board), len(board[0])
    for row in range(height):
        above = board[row - 1] if row else None
        below = board[row + 1] if row + 1 < height else None
        cells, left, middle = board[row], 0, 0
        for column in range(-1, width):
            right = 0
            if column + 1 < width:
                for line in above, cells, below:
                    right += line[column + 1] & 1 if line else 0
            block, left, middle = left + middle + right, middle, right
            if column >= 0 and (block == 3 or (block == 4 and cells[column])):
                cells[column] |= 2
    for cells in board:
        for column in range(width):
            cells[column] >>= 1


def holding(scratch):
    """A quick solution that takes only the memory that `scratch` returns."""

    def solution(board):
        held = scratch(len(board), len(board[0]))
        lifestep.step(board, engine="in-cell")
        del held

    return solution


def renews_each_row(board):
    lifestep.step(board, engine="in-cell")
    for row in range(len(board)):
        board[row] = [int(cell) for cell in board[row]]


def renews_each_row_with_spare_room(board):
    lifestep.step(board, engine="in-cell")
    for row in range(len(board)):
        board[row] = list(int(cell) for cell in board[row])  # noqa: C400


def test_the_classic_solution_takes_constant_memory():
    check_solution(in_cell, memory="constant")


def test_a_solution_that_copies_the_board_passes_only_without_a_limit_on_memory():
    def copies(board):
        board[:] = lifestep.game_of_life([list(row) for row in board])

    check_solution(copies)
    for memory in "constant", "row":
        with pytest.raises(AssertionError, match=r"grows with the whole board.* bytes at 4 x 160"):
            check_solution(copies, memory=memory)


@pytest.mark.parametrize(
    ("solution", "side"),
    [
        (holding(lambda rows, columns: 1 << columns), "width"),
        (holding(lambda rows, columns: bytearray(rows)), "height"),
        (holding(lambda rows, columns: [0] * min(rows, columns)), "shorter side"),
        (renews_each_row, "width"),
        (renews_each_row_with_spare_room, "width"),
    ],
)
def test_memory_for_one_side(solution, side):
    check_solution(solution, memory="row")
    with pytest.raises(AssertionError, match=f"grows with .*the board's {side}"):
        check_solution(solution, memory="constant")


def test_one_bit_for_each_cell_is_too_much():
    with pytest.raises(AssertionError, match="the whole board"):
        check_solution(holding(lambda rows, columns: 1 << rows * columns), memory="row")


def test_a_solution_cannot_save_memory_by_leaving_large_boards_alone():
    def shirks(board):
        if len(board[0]) <= 25:
            lifestep.game_of_life(board)

    with pytest.raises(AssertionError, match=r"unchanged, on a board of 4 x 160$"):
        check_solution(shirks, memory="row")


def test_tracing_is_left_as_it_was():
    solution = holding(lambda rows, columns: None)
    check_solution(solution, memory="constant")
    assert not tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        bytes(10**8)
        with nullcontext() if COUNTS_PAGES else pytest.raises(AssertionError, match="not be meas"):
            check_solution(solution, memory="constant")
        assert tracemalloc.get_traced_memory()[1] == pytest.approx(10**8, rel=0.01)
    finally:
        tracemalloc.stop()


def test_an_unknown_limit_on_memory():
    with pytest.raises(ValueError, match="'constant', 'row' or None"):
        check_solution(in_cell, memory="O(1)")


def test_a_class_and_a_module_are_solutions():
    class Solution:
        def gameOfLife(self, board):  # noqa: N802
            lifestep.game_of_life(board)

    check_solution(Solution)
    check_solution(SimpleNamespace(Solution=Solution))
    with pytest.raises(AssertionError, match="unchanged"):  # lifestep's own step is not the entry
        check_solution(SimpleNamespace(step=lifestep.step, game_of_life=rebinds_its_argument))


def test_a_solution_that_exits_is_wrong():
    with pytest.raises(AssertionError, match="raised SystemExit"):
        check_solution(lambda board: sys.exit())


def test_kept_scratch_counts():
    kept = {}
    solution = holding(lambda *shape: shape in kept or kept.update({shape: bytes(prod(shape))}))
    with pytest.raises(AssertionError, match="the whole board"):
        check_solution(solution, memory="constant")


@pytest.mark.skipif(not COUNTS_PAGES, reason="needs Linux and glibc")
def test_printing_is_not_memory():
    def prints(board):
        for row in range(len(board)):
            print(row)
        lifestep.step(board, engine="in-cell")

    check_solution(prints, memory="constant")


def test_a_large_table_of_fixed_size_is_constant():
    check_solution(holding(lambda rows, columns: [0] * 20_000), memory="constant")


def test_memory_is_traced_in_the_callers_process_where_pages_cannot_be_counted(monkeypatch):
    monkeypatch.setattr("lifestep.testing.memory.COUNTS_PAGES", False)
    monkeypatch.setattr(verdict, "_TRIALS", verdict._TRIALS[:1])
    check_solution(holding(lambda rows, columns: None), memory="constant")
    with pytest.raises(AssertionError, match="width"):
        check_solution(holding(lambda rows, columns: bytes(columns)), memory="constant")
    assert not tracemalloc.is_tracing()
