"""Lists that change under us, and threads that share."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

from lifestep import World, step

MEDDLING = [
    lambda board: board.clear(),
    lambda board: board[0].clear(),
    lambda board: board[-1].extend([0] * 1000),
    lambda board: board.extend([[0]] * 1000),
    lambda board: board.__setitem__(-1, None),
    lambda board: board[-1].__setitem__(0, 10**30),
]
CLEAN_ERRORS = (RuntimeError, ValueError, TypeError, IndexError, OverflowError)


@pytest.mark.parametrize("meddle", MEDDLING)
@pytest.mark.parametrize("method", ["__eq__", "__bool__", "__del__", "__init__"])
def test_a_cell_that_changes_its_list(engine, meddle, method):
    """The result is unspecified, but it is a result or an exception, and the next call is right."""
    board, armed, fired = np.zeros((30, 30), int).tolist(), [], []

    def hook(cell, *arguments):
        if armed:
            fired.append(method)
            with suppress(Exception):
                meddle(board)
        return None if method in ("__del__", "__init__") else getattr(int, method)(cell, *arguments)

    board[5][5] = type("Meddler", (int,), {method: hook})(1)
    armed.append(True)
    with suppress(*CLEAN_ERRORS):
        step(board, 2, engine=engine)
    assert fired
    assert step([[1, 1], [1, 0]], engine=engine) == [[1, 1], [1, 1]]


@pytest.mark.usefixtures("general_path")
@pytest.mark.parametrize("meddle", MEDDLING[:5])
def test_a_progress_callback_that_resizes_the_list(packed_engine, meddle):
    board = random_cells((30, 30)).tolist()
    with pytest.raises(RuntimeError, match="board changed size") as caught:
        step(board, 2, engine=packed_engine, progress=lambda done: meddle(board))
    assert "partly written" in caught.value.__notes__[0]


def test_another_thread_resizes_the_list(engine):
    board, stop = random_cells((60, 300)).tolist(), threading.Event()

    def resize():
        while not stop.is_set():
            for rows in (board, board[30]):
                saved = rows[1:]
                del rows[1:]
                rows.extend(saved)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        resizer = pool.submit(resize)
        try:
            for _ in range(200):
                with suppress(*CLEAN_ERRORS):
                    step(board, 3, engine=engine)
        finally:
            stop.set()
            sys.setswitchinterval(interval)
    resizer.result()
    assert all(type(cell) is int for row in board for cell in row)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist])
def test_threads_step_separate_boards(engine, form):
    starts = [random_cells((50 + seed, 300), seed) for seed in range(8)]

    def work(cells):
        board = form(cells)
        for _ in range(5):
            step(board, 2, engine=engine)
        return board

    with ThreadPoolExecutor(4) as pool:
        for cells, board in zip(starts, pool.map(work, starts), strict=True):
            assert np.array_equal(board, evolve(cells, 10))


@pytest.mark.parametrize("edges", ["wrap", "open"])
def test_threads_take_turns_with_one_world(packed_engine, edges):
    start = World(random_cells((200, 200)), edges=edges, engine=packed_engine)
    world = start.copy()
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: world.step(5).copy(), range(40)))
    assert world.generation == 200
    for copy in sorted(seen, key=lambda copy: copy.generation):
        assert copy.generation % 5 == 0
        assert copy == start.step(copy.generation - start.generation)


def test_a_progress_callback_may_look_at_its_world():
    world, seen = World(random_cells((50, 50)), edges="open", skip=False), {}
    series = world.copy().populations(300)
    world.step(300, progress=lambda done: seen.update({done: world.population}))
    assert len(seen) > 1
    assert seen == {done: series[done] for done in seen}
