"""Lists are written as addresses, so what Python would have seen to is checked here."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

from lifestep import game_of_life, step

# Rows shorter and longer than a vector, on small, packed and streamed boards.
SHAPES = [(4, 3), (9, 15), (25, 25), (17, 64), (90, 333), (600, 500)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("generations", [1, 2, 60])
@pytest.mark.parametrize("states", [(0, 1), (False, True)], ids=str)
def test_reference_counts_follow_the_cells(kernel, shape, generations, states):
    """The counts must be those of a board that Python built, whether or not it counts them."""
    cells = random_cells(shape)
    after = evolve(cells, generations)

    def counts_with(make):
        board = make()
        assert np.array_equal(board, after)
        return np.array([sys.getrefcount(state) for state in states])

    def as_lists(cells):
        return cells.astype(type(states[0])).tolist()

    def stepped():
        return step(as_lists(cells), generations, engine=kernel)

    stepped()  # so that no cache fills between the counts
    assert (counts_with(stepped) == counts_with(lambda: as_lists(after))).all()


@pytest.mark.parametrize("shape", SHAPES[:-1], ids=str)
@pytest.mark.parametrize("stranger", [2, -1, 8, 256, None, "1"])
def test_any_other_object_is_refused_in_any_column(kernel, shape, stranger):
    """Small ints lie beside 0 and 1 in memory, and 8 has the same last byte of address as 0."""
    cells = random_cells(shape)
    for column in {*range(min(shape[1], 40)), shape[1] - 1}:
        board = cells.tolist()
        board[-1][column] = stranger
        before = [row[:] for row in board]
        with pytest.raises((TypeError, ValueError), match=rf"\[{shape[0] - 1}\]\[{column}\] is"):
            step(board, engine=kernel)
        assert board == before


@pytest.mark.parametrize("shape", SHAPES[:-1], ids=str)
@pytest.mark.parametrize("other", [bool, float, np.uint8])
@pytest.mark.parametrize("place", [np.s_[:1, :1], np.s_[-1:, -1:], np.s_[1:2]], ids=str)
def test_cells_of_another_type_keep_it(kernel, shape, other, place):
    cells = random_cells(shape)
    kinds = np.full(shape, int)
    kinds[place] = other
    convert = np.frompyfunc(lambda kind, cell: [kind(cell)], 2, 1)
    board, expected = (
        [[cell for (cell,) in row] for row in convert(kinds, state)]
        for state in (cells, evolve(cells))
    )
    assert repr(step(board, engine=kernel)) == repr(expected)


@pytest.mark.parametrize("shape", SHAPES[:-1], ids=str)
def test_a_row_in_two_places_is_parted_and_one_held_elsewhere_is_updated(kernel, shape):
    board = random_cells(shape).tolist()
    board[-1] = board[1]
    expected = evolve(board).tolist()
    assert step(board, engine=kernel) == expected
    for held in board[:1], board[:]:
        expected = evolve(board).tolist()
        step(board, engine=kernel)
        assert held == expected[: len(held)]


@pytest.mark.parametrize("shape", SHAPES[:-1], ids=str)
@pytest.mark.parametrize("index", [0, -1])
def test_a_row_may_be_a_subclass(kernel, shape, index):
    board = random_cells(shape).tolist()
    board[index] = row = type("Row", (list,), {})(board[index])
    expected = evolve(board).tolist()
    assert step(board, engine=kernel) == expected
    assert board[index] is row


@pytest.mark.parametrize("shape", [(12, 12), (25, 25), (60, 300)], ids=str)
def test_an_object_that_another_thread_puts_in_is_never_leaked(shape):
    """Without a GIL, that thread also replaces and resizes rows in the middle of a call."""
    board, stranger, stop = random_cells(shape).tolist(), object(), threading.Event()
    references = sys.getrefcount(stranger)

    def meddle():
        while not stop.is_set():
            for _ in range(50):
                board[5][5] = stranger
                board[5][5] = 0
            board[7] = [0] * shape[1]
            board[3].extend([0] * 100)
            del board[3][shape[1] :]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        meddler = pool.submit(meddle)
        try:
            for _ in range(300):
                with suppress(RuntimeError, TypeError, ValueError, IndexError):
                    game_of_life(board)
        finally:
            stop.set()
            sys.setswitchinterval(interval)
    meddler.result()
    held = sum(row.count(stranger) for row in board)
    assert sys.getrefcount(stranger) == references + held
