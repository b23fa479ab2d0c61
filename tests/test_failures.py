"""Failures at every moment of a call, and what they leave behind."""

import gc
import itertools
import signal
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from boards import GLIDER, random_cells
from oracle import evolve

from lifestep import World, _kernel, step
from lifestep._base import sizes
from lifestep._kernel.layout import Layout
from lifestep._rules.codes import LIFE
from lifestep._step.boards import ArrayBoard


def interrupt_at_line(line, work):
    """Send Ctrl-C at the nth line of lifestep that runs. None if the work ended before it."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line:
            signal.raise_signal(signal.SIGINT)
        return trace if "lifestep" in frame.f_globals["__name__"] else None

    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    except KeyboardInterrupt as error:
        return getattr(error, "__notes__", [])
    finally:
        sys.settrace(tracer)
    assert next(lines) <= line, "the interrupt was lost"
    return None


@pytest.fixture
def small_work_is_shared(monkeypatch):
    monkeypatch.setattr(sizes, "THREADED_BYTES", 1)
    monkeypatch.setattr(sizes, "STREAMED_BYTES", 0)
    monkeypatch.setattr(sizes, "SHARE_BYTES", 1)


@pytest.mark.usefixtures("small_work_is_shared", "general_path")
@pytest.mark.parametrize(
    ("shape", "form", "generations"),
    [((130, 20), np.copy, 9), ((6, 7), np.ndarray.tolist, 2), ((2, 130, 9), np.int32, 1)],
)
@pytest.mark.parametrize("engine", [None, "python", "in-cell"])
def test_ctrl_c_at_every_line_of_step(engine, shape, form, generations):
    cells = random_cells(shape)
    states = [evolve(cells, n) for n in range(generations + 1)]
    stride = 1 if engine != "python" else 7
    for line in itertools.count(0, stride):
        board = form(cells)
        notes = interrupt_at_line(
            line,
            lambda board=board: step(board, generations, engine=engine, workers=2, progress=bool),
        )
        allowed = [states[int(notes[0].split()[-1])]] if notes else [states[0], states[-1]]
        assert any(np.array_equal(board, state) for state in allowed), (line, notes)
        if notes is None:
            break
    assert line > 50
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def write_far_away(world):
    world[200:240, 100:140] = 1


@pytest.mark.usefixtures("small_work_is_shared")
@pytest.mark.parametrize(
    ("workers", "call"),
    [
        (1, lambda w: w.step(150)),
        (2, lambda w: w.step(5)),
        (1, lambda w: w.settle(3)),
        (1, write_far_away),
    ],
)
def test_ctrl_c_at_every_line_of_a_world(workers, call):
    start = World(GLIDER, edges="open", workers=workers)
    finished = start.copy()
    call(finished)
    for line in itertools.count(0, 3):
        world = start.copy()
        notes = interrupt_at_line(line, lambda world=world: call(world))
        model = (
            finished.copy() if world == finished else World(start, workers=1).step(world.generation)
        )
        assert world.step(9) == model.step(9), line
        if notes is None:
            break
    assert line > 30


@pytest.mark.usefixtures("small_work_is_shared", "general_path")
def test_each_buffer_fails_to_allocate(kernel, monkeypatch):
    allocate, cells, generations = Layout.allocate, random_cells((3, 40, 40)), 40
    for failing in itertools.count():
        board, calls = cells.copy(), itertools.count()
        world = World(GLIDER, edges="open", skip=False)

        def allocate_or_fail(layout, calls=calls, failing=failing):
            if next(calls) == failing:
                raise MemoryError
            return allocate(layout)

        with monkeypatch.context() as patch, suppress(MemoryError):
            patch.setattr(Layout, "allocate", allocate_or_fail)
            step(board, generations, engine=kernel)
            world.step(600)
        assert np.array_equal(board, cells if failing < 2 else evolve(cells, generations))
        assert world.step(600 - world.generation).origin == (150, 150)
        if next(calls) <= failing:
            break
    assert failing > 4


@pytest.mark.parametrize("form", [np.copy, np.int32, np.ndarray.tolist])
def test_the_kernels_own_allocations_fail(kernel, form):
    testcapi = pytest.importorskip("_testcapi", reason="this Python cannot fail allocations")
    cells = random_cells((300, 300))
    expected = evolve(cells)
    try_step, life = _kernel.load(kernel).try_step, LIFE
    assert try_step(form(cells), 1, life, 0, True)
    failures = 0
    for failing in range(12):
        board, error = form(cells), None
        testcapi.set_nomemory(failing, failing + 1)
        try:
            stepped = try_step(board, 1, life, 0, True)
        except MemoryError as caught:
            stepped, error = False, caught
        finally:
            testcapi.remove_mem_hooks()
        failures += not stepped and error is None  # the kernel declines when it gets no scratch
        assert np.array_equal(board, expected if stepped else cells)
    assert failures


@pytest.mark.usefixtures("general_path", "small_work_is_shared")
def test_an_error_in_the_middle_of_streaming_reaches_the_caller(kernel, monkeypatch):
    calls = []

    def widen(board, piece, cells):
        calls.append(piece)
        raise OSError("the disk is full")

    monkeypatch.setattr(ArrayBoard, "widen", widen)
    with pytest.raises(OSError, match="the disk is full") as caught:
        step(random_cells((600, 600)), engine=kernel)
    assert "partly written" in caught.value.__notes__[0]
    assert len(calls) == 1


def test_an_impossible_world_is_a_memory_error():
    with pytest.raises(MemoryError):
        World.empty((2**40, 2**40))


def calls_of_every_kind(engine):
    cells = random_cells((9, 9))
    ints, bools, wide, batch = cells.tolist(), (cells == 1).tolist(), np.int32(cells), cells[None]
    bad_list, bad_array, world = [[0, 1], [1, 2]], np.full((9, 9), 2), World(cells, edges="wrap")
    watched = [0, 1, True, False, cells, ints, ints[0], wide, bad_list, bad_array, world]
    options = {"engine": engine, "rule": "B0/S"}  # every cell changes every generation
    calls = [
        *[lambda board=b: step(board, **options) for b in (cells, ints, bools, wide, batch)],
        lambda: step(np.float64(cells).tolist(), **options),
        *[lambda board=b: step(board, **options) for b in (bad_list, bad_array, [[0], []], None)],
        lambda: step(ints, -1),
        lambda: step(cells, 2, progress=lambda done: 1 / 0, **options),
        lambda: world.step().population,
        lambda: world.__setitem__((1, 2), world[2, 1]),
        lambda: world[99, 0],
    ]
    return calls, watched


@pytest.mark.parametrize("count", [4000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_nothing_leaks(engine, count):
    calls, watched = calls_of_every_kind(engine)

    def state_after(count):
        for call in itertools.islice(itertools.cycle(calls), count):
            with suppress(TypeError, ValueError, IndexError, ZeroDivisionError):
                call()
        gc.collect()
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        return tracemalloc.get_traced_memory()[0], [sys.getrefcount(each) for each in watched]

    tracemalloc.start()
    try:
        memory, references = state_after(20 * len(calls))
        later_memory, later_references = state_after(count)
    finally:
        tracemalloc.stop()
    assert later_memory - memory < 8000
    # The boards' own cells account for up to 81 references to each of the first four.
    assert np.abs(np.subtract(later_references[:4], references[:4])).max() < 120
    assert later_references[4:] == references[4:]
