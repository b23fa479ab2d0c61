import itertools
import os
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from boards import BOUNDED_EDGES, GLIDER, bounded_edges, placed, random_cells, rules, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import use_threads_from
from oracle import evolve

from lifestep import World, step
from lifestep._kernel.workers import Workers


@pytest.fixture(scope="module", autouse=True)
def threads_for_any_work():
    with pytest.MonkeyPatch.context() as patch:
        use_threads_from(1, patch)
        yield


@settings(max_examples=30)
@given(st.integers(128, 400), st.integers(1, 200), st.integers(2, 7), rules, bounded_edges, seeds)
def test_any_number_of_workers_on_one_board(kernel, rows, columns, workers, rule, edges, seed):
    cells, generations = random_cells((rows, columns), seed), seed % 70
    world = World(cells, rule=rule, edges=edges, workers=workers, engine=kernel).step(generations)
    assert np.array_equal(world, evolve(cells, generations, rule, edges))


@pytest.mark.parametrize("workers", [2, 3, 5])
def test_gliders_cross_between_threads_into_sleeping_regions(kernel, workers):
    gliders = [(GLIDER, 0, 0), (np.flipud(GLIDER), 100, 300), (np.fliplr(GLIDER), 200, 700)]
    board = placed((333, 1100), *gliders)
    world = World(board, edges="wrap", workers=workers, engine=kernel).step(1500)
    assert np.array_equal(world, step(board, 1500, edges="wrap", skip=False))
    assert world.population == 15


@pytest.mark.parametrize("shape", [(3001, 3001), (14_000, 25, 25), (3, 1700, 1700)], ids=str)
@pytest.mark.parametrize("edges", BOUNDED_EDGES[:2])
@pytest.mark.parametrize("generations", [1, 9])
def test_large_work_is_the_same_with_workers(shape, edges, generations):
    cells = random_cells(shape)
    alone = step(cells.copy(), generations, edges=edges)
    for workers in (2, 3, -1):
        assert np.array_equal(step(cells.copy(), generations, edges=edges, workers=workers), alone)


def test_every_engine_accepts_workers(engine):
    cells = random_cells((150, 40))
    assert np.array_equal(step(cells.copy(), 5, workers=2, engine=engine), evolve(cells, 5))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork on this platform")
def test_workers_still_work_after_a_fork():
    cells = random_cells((600, 600))
    expected = World(cells, workers=2).step(30)
    if (child := os.fork()) == 0:
        os._exit(0 if World(cells, workers=2).step(30) == expected else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs a list of threads")
def test_threads_end_with_their_call():
    before, during = set(os.listdir("/proc/self/task")), set()
    World(random_cells((600, 600)), workers=3).step(
        30, progress=lambda done: during.update(os.listdir("/proc/self/task"))
    )
    assert len(during - before) >= 3
    deadline = time.monotonic() + 20
    while (during - before) & set(os.listdir("/proc/self/task")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("threads", [1, 3])
def test_map_keeps_order_and_reads_only_a_little_ahead(threads):
    def square(number, check):
        time.sleep(0.002 * (number % 3 == 0))
        return number**2

    numbers = itertools.count()
    with Workers(threads) as workers, closing(workers.map(square, numbers)) as squares:
        assert list(itertools.islice(squares, 40)) == [number**2 for number in range(40)]
    assert next(numbers) < 80


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("failing", ["reading", "work"])
def test_map_gives_the_results_that_come_before_an_error(threads, failing):
    texts, results = ["1", "2", "three", "4"], []
    items = map(int, texts) if failing == "reading" else texts
    with Workers(threads) as workers, pytest.raises(ValueError, match="three"):
        results.extend(workers.map(lambda item, check: int(item), items))
    assert results == [1, 2]


def test_closing_a_map_ends_the_work_in_hand():
    begun, running = threading.Event(), set()

    def endless(number, check):
        if number == 0:
            return begun.wait()
        running.add(number)
        try:
            while True:
                begun.set()
                check(0)
        finally:
            running.remove(number)

    with Workers(2) as workers, closing(workers.map(endless, range(100))) as results:
        assert next(results)
    assert not running


def test_each_raises_a_threads_error_once_all_have_stopped():
    finished = []

    def work(number):
        if number == 0:
            raise ZeroDivisionError
        time.sleep(0.01)
        finished.append(number)

    with Workers(3) as workers, pytest.raises(ZeroDivisionError):
        workers.each(work, range(3))
    assert sorted(finished) == [1, 2]
