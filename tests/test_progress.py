"""Progress reports, and runs that are stopped part-way."""

import re
import signal
import threading

import numpy as np
import pytest
from boards import random_cells

from lifestep import World, step


def noted_generation(error):
    (note,) = error.__notes__
    return int(re.fullmatch(r"lifestep stopped with every cell at generation (\d+)", note)[1])


def stop(done):
    raise OSError("stop")


def test_a_function_hears_of_progress(engine):
    heard = []
    step(random_cells((100, 100)), 300, engine=engine, progress=heard.append)
    assert heard == sorted(set(heard))
    assert heard[-1] == 300


def test_true_shows_a_bar(capsys):
    World(random_cells((10, 10))).step(7, progress=True)
    assert "7/7" in capsys.readouterr().err


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist])
def test_a_callback_that_raises_leaves_a_whole_generation(engine, form):
    cells = random_cells((200, 200))
    board = form(cells)
    with pytest.raises(OSError, match="stop") as caught:
        step(board, 10**9, edges="wrap", skip=False, engine=engine, progress=stop)
    generation = noted_generation(caught.value)
    assert generation > 0
    assert np.array_equal(board, step(cells, generation, edges="wrap"))


def interrupt(work, delay):
    timer = threading.Timer(delay, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt) as caught:
        timer.start()
        work()
    timer.join()
    return noted_generation(caught.value)


@pytest.mark.parametrize("shape", [(700, 700), (500, 30, 30)], ids=str)
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_leaves_a_whole_generation(engine, shape, workers):
    cells = random_cells(shape)
    board, options = cells.copy(), {"edges": "wrap", "skip": False}
    generation = interrupt(
        lambda: step(board, 10**12, workers=workers, engine=engine, **options), 0.1
    )
    assert np.array_equal(board, step(cells, generation, **options))


@pytest.mark.parametrize("edges", ["wrap", "open"])
@pytest.mark.parametrize("method", ["step", "settle", "populations"])
def test_ctrl_c_leaves_a_world_valid(packed_engine, edges, method):
    start = World(random_cells((300, 300)), rule="B34/S34", edges=edges, skip=False)
    world = World(start, engine=packed_engine)
    generation = interrupt(lambda: getattr(world, method)(10**7), 0.1)
    assert world.generation == generation
    assert world.step(3) == start.step(generation + 3)


def test_a_callback_that_raises_after_a_short_run_names_its_end(engine):
    board = [[1, 1], [1, 0]]
    with pytest.raises(OSError, match="stop") as caught:
        step(board, 3, engine=engine, progress=stop)
    assert (noted_generation(caught.value), board) == (3, [[1, 1], [1, 1]])
