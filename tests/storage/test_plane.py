"""A world on the open plane, as it moves between tiles and the tree."""

import itertools
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from boards import ACORN, BLINKER, GLIDER, GOSPER_GUN, PULSAR, R_PENTOMINO, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import Tiled, Tree
from numpy.testing import assert_array_equal

from lifestep import World


def held(world):
    return type(world._universe._held)


def swap_storage(world):
    assert world._universe._move_to_other()


def restless():
    """Soups far apart in the tree, where a long jump takes many slices."""
    world = World(random_cells((300, 300)), rule="B36/S23", edges="open")
    for copy in range(1, 12):
        world[copy * 10**6 : copy * 10**6 + 300, 0:300] = random_cells((300, 300), copy)
    swap_storage(world)
    return world


@settings(max_examples=20)
@given(
    st.sampled_from(["B3/S23", "B36/S23", "B3678/S34678"]), st.sampled_from([2**23, 2**33]), seeds
)
def test_any_run_of_calls_agrees_with_the_rectangle(kernel, rule, max_cells, seed):
    rng = np.random.default_rng(seed)
    cells = random_cells(rng.integers(1, 160, 2), rng)
    world = World(cells, rule=rule, edges="open", engine=kernel, max_cells=max_cells)
    model = World(cells, rule=rule, edges="open", engine=kernel, skip=False)
    for _ in range(14):
        (top, left), (count, other) = rng.integers(-300, 300, 2), rng.integers(1, 150, 2).tolist()
        window = np.s_[top : top + count, left : left + other : rng.choice([1, 1, 3])]
        match rng.integers(9):
            case 0:
                world[window] = model[window] = random_cells(model[window].shape, rng)
            case 1:
                world[window] = model[window] = rng.integers(2)
            case 2:
                scattered = tuple(rng.integers(-200, 200, (2, count)))
                world[scattered] = model[scattered] = random_cells(count, rng)
            case 3:
                world[top:, :] = model[top:, :] = 0
            case 4:
                every = int(rng.choice([1, 3, 40]))
                series = world.populations(count, every=every)
                assert_array_equal(series, model.populations(count, every=every))
            case 5:
                before = world._universe.fingerprint()
                swap_storage(world := world.copy())
                assert world._universe.fingerprint() == before
            case 6:
                lag = int(rng.choice([1, 2]))
                assert_array_equal(world.changes(5, lag=lag), model.changes(5, lag=lag))
            case _:
                world.step(count)
                model.step(count)
        assert (world.generation, world.population) == (model.generation, model.population)
        assert_array_equal(world[window], model[window])
    assert_array_equal(world.coordinates(), model.coordinates())


def test_a_soup_is_in_tiles_while_young_and_its_pulsar_ends_in_the_tree():
    world = World(random_cells((200, 200)), edges="open")
    world[-500:-487, 90:103] = PULSAR
    assert held(world.step(2000)) is Tiled
    assert held(world.step(10**9)) is Tree


def test_a_machine_goes_to_the_tree_even_a_few_generations_at_a_time():
    world = World(GOSPER_GUN, edges="open")
    for _ in range(100):
        world.step(128)
    assert held(world) is Tree


def test_noise_that_grows_from_a_seed_leaves_the_tree():
    world = World(random_cells((6, 6)), rule="B2/S0", edges="open")
    swap_storage(world)
    assert held(world.step(300)) is Tiled
    assert world == World(random_cells((6, 6)), rule="B2/S0", edges="open", skip=False).step(300)


def test_a_run_makes_the_same_moves_every_time():
    def moves():
        world, seen = World(ACORN, edges="open"), []
        world.step(20_000, progress=lambda done: seen.append((done, held(world))))
        return seen

    first = moves()
    assert {storage for _, storage in first} == {Tiled, Tree}
    assert first == moves()


@pytest.mark.parametrize(("row", "storage"), [(2**60 - 1, Tiled), (2**60, Tree), (1 - 2**63, Tree)])
def test_an_edit_too_far_out_for_tiles_moves_to_the_tree(row, storage):
    world = World(GLIDER, edges="open")
    assert (world[row, 5], world[row : row + 3, 5].tolist()) == (0, [0, 0, 0])
    world[row, 5] = 1
    assert (held(world), world.population, world[row, 5]) == (storage, 6, 1)


@pytest.mark.parametrize("generations", [10**12, 2**62, 2**63 - 1])
def test_a_few_cells_in_a_vast_tree_are_combined_and_compared(generations):
    """The R-pentomino leaves six gliders and four blinkers, and each changes four cells."""
    world = World(R_PENTOMINO, edges="open").step(generations)
    assert held(world) is Tree
    assert (world | world.moved(1000, 0)).population == 2 * 116
    assert (world ^ world.copy().step()).population == 40
    assert world.changes(3).tolist() == [40, 40, 40]


def test_a_window_with_steps_may_reach_past_the_plane():
    window = np.s_[2 - 2**70 : 2**70 + 3 : 2**70, 1 - 2**80 : 2**80 : 2**80]
    assert World(GLIDER, edges="open")[window].tolist() == [[0, 0], [0, 1], [0, 0]]


def test_gliders_fly_further_than_tiles_reach():
    world = World(GLIDER, edges="open").step(2**62).step(2**62)
    assert (world.origin, world.to_numpy().tolist()) == ((2**61, 2**61), GLIDER)


def test_noise_that_is_too_much_for_the_tree_still_fits_tiles():
    cells = random_cells((120, 120))
    world = World(cells, edges="open", max_cells=70_000).step(30)
    assert world == World(cells, edges="open", skip=False).step(30)


def test_tiles_that_reach_the_limit_become_a_tree():
    world = World(np.tile(np.pad(BLINKER, (0, 29)), (64, 64)), edges="open", max_cells=2 * 10**6)
    assert (held(world), world.step(5).population) == (Tree, 3 * 64**2)


def test_a_limit_too_low_for_the_tree_does_not_leave_tiles_crawling():
    world = World(ACORN, edges="open", max_cells=2**18)
    world[900:913, 0:13] = PULSAR
    with pytest.raises(ValueError, match="raise max_cells"):
        world.step(10**12)
    assert world.generation < 10**6


@pytest.mark.parametrize("left", [2**61, 2**70])
def test_the_first_pickles_held_cells_at_any_distance(left):
    state = World(GLIDER, edges="wrap").__getstate__()
    world = World.__new__(World)
    world.__setstate__(state | {"format": 1, "edges": ("open", "open"), "origin": (0, left)})
    assert (world.step(40).origin, world.to_numpy().tolist()) == ((10, left + 10), GLIDER)


def test_a_pattern_that_fits_neither_is_left_whole():
    world = World(random_cells((6, 6)), rule="B2/S0", edges="open", max_cells=10**6)
    model = World(world, skip=False, max_cells=10**8)
    with pytest.raises(ValueError, match="over the limit of 1,000,000; raise max_cells"):
        world.step(10**9)
    assert world.generation > 300
    assert world == model.step(world.generation)


def test_memory_stays_near_the_limit():
    limit, world = 1 << 19, World(ACORN, edges="open")
    world[10**9 : 10**9 + 9, 0:36] = GOSPER_GUN
    peaks, ends = [], []
    for twin in world.copy(), World(world, max_cells=8 * limit):
        swap_storage(twin)
        tracemalloc.start()
        ends.append(twin.step(10**6).population)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] > 3 * limit
    assert peaks[1] < 1.75 * limit  # while a table grows, the old one is there too
    assert ends[0] == ends[1]


def test_progress_moves_during_a_long_jump():
    reports = []

    def stop_when_moving(done):
        reports.append(done)
        if len(set(reports)) > 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        restless().step(2**60, progress=stop_when_moving)
    assert reports == sorted(reports)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_in_the_middle_of_a_jump():
    world = restless()
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        with pytest.raises(KeyboardInterrupt) as caught:
            world.step(2**60)
    finally:
        signal.signal(signal.SIGVTALRM, handler)
    assert world.generation < 2**60
    assert caught.value.__notes__[0].endswith(f"generation {world.generation}")
    assert world.step(50) == restless().step(world.generation)


def test_gliders_that_are_parked_when_ctrl_c_comes_are_not_lost():
    world = World(ACORN, edges="open")

    def interrupt_once_some_are_parked(done):
        twin = world.copy()
        twin[0, 0]  # Reading puts parked gliders back, which wakes tiles.
        if twin._universe._held.tiles.awake > world._universe._held.tiles.awake:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        world.step(5206, progress=interrupt_once_some_are_parked)
    assert world == World(ACORN, edges="open", skip=False).step(world.generation)
    assert world.step(5206 - world.generation).population == 633


@pytest.mark.parametrize(
    ("cells", "call"),
    [
        (R_PENTOMINO, lambda world: world.step(3001)),  # it parks gliders
        (R_PENTOMINO, lambda world: world.populations(400, every=3)),
        (GOSPER_GUN, lambda world: world.step(10**5)),  # it moves to the tree
        (ACORN, lambda world: world.step(20_000)),  # it goes there and back
    ],
)
def test_an_exception_at_any_line_leaves_a_whole_generation(cells, call):
    start = World(cells, edges="open")
    for line in itertools.count(0, 7):
        world, lines = start.copy(), itertools.count()

        def trace(frame, event, argument, line=line, lines=lines):
            if event == "line" and next(lines) == line:
                raise KeyboardInterrupt
            return trace if "lifestep._storage" in frame.f_globals["__name__"] else None

        tracer = sys.gettrace()
        sys.settrace(trace)
        try:
            call(world)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(tracer)
        assert world.step(9) == start.copy().step(world.generation), line
    assert line > 50


def test_copies_step_on_threads_of_their_own():
    world = World(ACORN, edges="open").step(1000)
    with ThreadPoolExecutor(4) as pool:
        ends = list(pool.map(lambda more: world.copy().step(4206 + more), range(0, 16, 2)))
    assert [end.population for end in ends] == [633] * 8
    assert world.generation == 1000


def test_the_deepest_tree_fits_a_small_stack(kernel):
    def work():
        world = World(R_PENTOMINO, edges="open", engine=kernel).step(2**63 - 300)
        world[: -(10**18), :] = 0
        return world.populations(200)[-1]

    size = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(work).result() == 116 - 3 * 5
    finally:
        threading.stack_size(size)


def test_other_threads_run_during_a_jump():
    quadtree, ticks, stop = restless()._universe._held._quadtree, [], threading.Event()

    def tick():
        while not stop.wait(0.0005):
            ticks.append(time.perf_counter())

    (thread := threading.Thread(target=tick)).start()
    start = time.perf_counter()
    quadtree.jump(2**40, 1 << 19)
    end = time.perf_counter()
    stop.set()
    thread.join()
    assert sum(start < moment < end for moment in ticks) > 2


def scattered(count):
    return tuple(np.random.default_rng(count).integers(0, 10**5, (2, count)))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.parametrize(
    ("index", "value"),
    [
        (scattered(100_000), 1),
        (np.s_[0:100_000:300, 0:100_000:300], random_cells((334, 334))),
        (np.s_[0:100_000, 0:100_000], 0),
    ],
    ids=["set", "write", "clear"],
)
def test_a_long_edit_of_tiles_can_be_stopped_and_shows_no_half_of_itself(index, value):
    world = World(BLINKER, edges="open")
    world[scattered(40_000)] = 1
    before = world.copy()

    def stop_inside_the_edit(number, frame):
        if frame.f_code.co_name == "_edit" and world._universe._held.tiles is tiles:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    tiles = world._universe._held.tiles
    handler = signal.signal(signal.SIGALRM, stop_inside_the_edit)
    timer = signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
    try:
        with pytest.raises(KeyboardInterrupt):
            world[index] = value
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
    assert_array_equal(world.coordinates(), before.coordinates())
    world[index] = value
    swap_storage(before)
    before[index] = value
    assert (held(world), held(before)) == (Tiled, Tree)
    assert_array_equal(world.coordinates(), before.coordinates())


@pytest.mark.parametrize("ages", [(0, 0), (1, 2), (2, 3), (403, 401)])
def test_operators_on_tiles_agree_with_the_rectangle_at_any_generation(ages):
    def results(skip):
        one, other = (
            World(random_cells((90, 70), seed), edges="open", skip=skip).step(age)
            for seed, age in enumerate(ages)
        )
        shifted = other.moved(-31, 13)
        assert one == one.moved(5, 5).moved(-5, -5) != one.moved(0, 1)
        return one ^ other, one | shifted, one & other, one - shifted, shifted

    for ours, model in zip(results(True), results(False), strict=True):
        assert ours.generation == model.generation
        assert_array_equal(ours.step(37).coordinates(), model.step(37).coordinates())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.parametrize("action", ["world[places] = 1", "world.step(10**5)"])
def test_tiles_that_the_system_has_no_memory_for_do_not_blame_max_cells(action):
    script = f"""
import resource, numpy as np
from lifestep import World
world = World(np.ones((2, 2), int), rule="B2/S", edges="open").step(2)
places = tuple(np.random.default_rng(0).integers(0, 10**7, (2, 30_000)))
world._universe._costs.start_trial = lambda *_: False
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 2**22, size + 2**22))
try:
    {action}
except MemoryError as error:
    print(error, world.population > 0)
"""
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    assert result.stdout == "cannot allocate tiles True\n", result.stderr


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "i4", "u4", "u8"])
def test_index_arrays_of_any_integer_type(dtype):
    world = World.empty(edges="open")
    rows, columns = np.array([[3, 100], [127, 0]], dtype)
    world[rows, columns] = 1
    assert world.coordinates().tolist() == [[3, 127], [100, 0]]
    assert world[rows, columns].tolist() == [1, 1]
    assert world[columns, rows].tolist() == [0, 0]


@pytest.mark.parametrize(
    "watch",
    [
        lambda world, _: world.step(100)[0:3, 0:3],
        lambda world, _: list(world.frames(100, every=100, window=np.s_[0:3, 0:3])),
        lambda world, _: world.populations(100),
        lambda world, time: [world.__setitem__((-9, 99 * time), alive) for alive in (1, 0)],
    ],
    ids=["reads", "frames", "populations", "edits"],
)
def test_a_watched_glider_does_not_fill_the_tree(watch, monkeypatch):
    monkeypatch.setattr("lifestep._storage.tree._SPARE_RECORDS", 1000)
    monkeypatch.setattr("lifestep._storage.costs.Costs.has_tree_lost", lambda *_: False)
    start = World(GLIDER, edges="open")
    world = start.copy()
    swap_storage(world)
    for look in range(4000):
        watch(world, look)
        assert world._universe._held._quadtree.records < 30_000
    assert world == start.step(world.generation)
