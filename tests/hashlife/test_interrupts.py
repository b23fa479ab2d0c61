"""Signal handlers get their turn inside the quadtree's long operations."""

import os
import pickle
import signal
import time
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
from internals import Tree, in_tree

from lifestep import engines

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX timers"),
    pytest.mark.skipif(engines() == ["python"], reason="needs a compiled engine"),
]


@contextmanager
def every_millisecond(handler):
    old = signal.signal(signal.SIGALRM, lambda number, frame: handler(frame))
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old)


def scattered(count):
    return tuple(np.random.default_rng(0).integers(-(2**30), 2**30, (2, count)))


def pauses(work):
    """The processor's time between chances for a handler, which a busy machine does not stretch."""
    times = [time.thread_time()]
    with every_millisecond(lambda frame: times.append(time.thread_time())):
        work()
    return [later - earlier for earlier, later in pairwise([*times, time.thread_time()])]


def test_writing_counting_and_collecting_garbage_are_not_one_long_pause():
    world, cells = in_tree(), scattered(60_000)
    for work in lambda: world.__setitem__(cells, 1), lambda: world.population, world.copy:
        lengths = pauses(work)
        assert max(lengths) < sum(lengths) / 2
    assert world.population == 60_000


@pytest.mark.slow
def test_no_pause_on_half_a_million_scattered_cells_lasts_a_fifth_of_a_second():
    world, cells = in_tree(), scattered(500_000)
    for work in (
        lambda: world.__setitem__(cells, 1),
        lambda: world[cells],
        lambda: str(world),
        lambda: world.copy() == world,
        lambda: pickle.loads(pickle.dumps(world)),
        lambda: world | world,
        world.rotated,
        world.coordinates,
    ):
        assert max(pauses(work)) < 0.2


def is_in_the_tree(frame):
    return frame.f_globals["__name__"] == Tree.__module__


@pytest.mark.parametrize("chances", [1, 3, 6])
def test_an_interrupted_write_changes_nothing(chances):
    world, cells, calls = in_tree(), scattered(30_000), []
    world[0, 0] = 1

    def interrupt(frame):
        if is_in_the_tree(frame) and frame.f_code.co_name == "<lambda>":
            calls.append(frame)
            if len(calls) == chances:
                raise KeyboardInterrupt

    with every_millisecond(interrupt), pytest.raises(KeyboardInterrupt):
        world[cells] = 1
    assert world.coordinates().tolist() == [[0, 0]]
    world[cells] = 1
    assert world.population == 30_001


def test_a_handler_may_save_a_busy_world_but_not_change_it():
    world, cells, saved, refusals = in_tree(), scattered(30_000), [], []
    world[0, 0] = 1

    def save(frame):
        if is_in_the_tree(frame) and len(refusals) < 3 and len(saved) == len(refusals):
            saved.append(None)  # so that this handler does not run inside itself
            try:
                world[0, 0] = 1
            except RuntimeError as error:
                saved[-1] = world.population, pickle.loads(pickle.dumps(world)).population
                refusals.append(str(error))
            else:
                saved.pop()

    with every_millisecond(save):
        world[cells] = 1
    assert saved == [(1, 1)] * 3
    assert "may read a World that is busy" in refusals[0]
    assert world.population == 30_001
