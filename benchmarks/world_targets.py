"""`World` with bounded edges, and RLE files."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.baselines import numpy_step
from benchmarks.step_targets import title
from benchmarks.targets import Limit, Race, Target
from benchmarks.timing import Entrant, Work, peak_bytes
from lifestep import World


def on_world(name: str, work: Work, run: Callable[[World], object]) -> Entrant:
    def run_and_keep(world: World) -> World:
        run(world)
        return world

    return Entrant(
        name,
        lambda: World(work.start, edges=work.edges),
        run_and_keep,
        lambda world: np.array_equal(world, work.end),
        vary=work.varied(partial(World, edges=work.edges)),
    )


def one_call(work: Work) -> Entrant:
    return on_world("one call of step", work, lambda world: world.step(work.generations))


def on_its_start(entrant: Entrant) -> Entrant:
    """For a long run, whose work depends on the soup, against a rival that has just the one."""
    return replace(entrant, vary=None)


def _soups() -> Iterator[Work]:
    for side in (1024, 4096) if golly.PRESENT else ():
        for edges in ("dead", "wrap"):
            yield Work((side, side), 20_000, edges=edges)


def long_runs() -> Iterator[Target]:
    """Against QuickLife on the open plane, where it is fastest."""
    for work in _soups():
        rival = golly.enter(World(work.start, edges="open"), work.generations)
        yield Race(title(work), on_its_start(one_call(work)), rival, 2)


def _agreeing(
    name: str, work: Work, prepare: Callable, run: Callable, expected: Any, scale: float = 1
) -> Entrant:
    """An entrant that is given a new soup each time, and must return what is expected of one."""
    return Entrant(
        name,
        partial(prepare, work.start),
        run,
        partial(np.array_equal, expected),
        scale=scale,
        vary=work.varied(prepare),
    )


def whole_boards() -> Iterator[Target]:
    """Boards of a batch by a mask, against making a `World` of the whole batch."""
    for shape in (4096, 32, 32), (3000, 25, 41), (200, 150, 150):
        for share, ratio in (0.1, 1), (1, 0.5):
            yield from _by_mask(Work(shape), share, ratio)


def _by_mask(work: Work, share: float, ratio: float) -> Iterator[Race]:
    mask = np.random.default_rng(0).random(work.shape[0]) < share
    new = 1 - work.start[mask]

    def write(world: World) -> World:
        world[mask] = new
        return world

    packing = _agreeing("World(boards)", work, np.copy, World, work.start)
    reading = _agreeing("lifestep", work, World, lambda world: world[mask], work.start[mask])
    writing = _agreeing("lifestep", work, World, write, work.start ^ mask[:, None, None])
    size = "x".join(map(str, work.shape))
    yield Race(f"{size}, read {share:.0%} of the boards", reading, packing, ratio)
    yield Race(f"{size}, write {share:.0%} of the boards", writing, packing, ratio)


def environments() -> Iterator[Target]:
    """One turn: toggle a cell of each board, step, count, reset 2% and observe as float32."""
    for shape in (4096, 32, 32), (3000, 25, 41), (500, 84, 84):
        yield _environment(Work(shape))


def _environment(work: Work) -> Race:
    turns, rng = 10, np.random.default_rng(0)
    count, height, width = work.shape
    boards, observation = np.arange(count), np.empty(work.shape, np.float32)
    moves = []
    for _ in range(turns):
        finished = rng.random(count) < 0.02
        soups = lifestep.soup((int(finished.sum()), height, width), rng=rng)
        rows, columns = rng.integers(height, size=count), rng.integers(width, size=count)
        moves.append((rows, columns, finished, soups))

    def with_world(world: World) -> np.ndarray:
        for rows, columns, finished, soups in moves:
            world[boards, rows, columns] ^= 1
            populations = world.step().population
            world[finished] = soups
            world.to_numpy(observation)
        return np.append(populations, observation[-9:])

    def with_numpy(cells: np.ndarray) -> np.ndarray:
        for rows, columns, finished, soups in moves:
            cells[boards, rows, columns] ^= 1
            numpy_step(cells, wrap=True)
            populations = cells.sum(axis=(1, 2), dtype=np.uint16)
            cells[finished] = soups
            observation[...] = cells
        return np.append(populations, observation[-9:])

    expected = with_numpy(work.start.copy())
    torus = partial(World, edges="wrap")
    return Race(
        "x".join(map(str, work.shape)) + ", one turn",
        _agreeing("lifestep", work, torus, with_world, expected, 1 / turns),
        _agreeing("NumPy", work, np.copy, with_numpy, expected, 1 / turns),
        5,
    )


def changes() -> Iterator[Target]:
    """Counting the cells that change, against NumPy comparing each state with the one before."""
    for shape in (100, 100), (333, 217), (1024, 1024), (300, 40, 40):
        for per in "generation", "cell":
            yield _changes(Work(shape, 100), per)


def _changes(work: Work, per: str) -> Race:
    def with_numpy(cells: np.ndarray) -> np.ndarray:
        series, totals = [], np.zeros(cells.shape, np.uint8)
        for _ in range(work.generations):
            before = cells.copy()
            numpy_step(cells)
            changed = cells != before
            if per == "cell":
                totals += changed.view(np.uint8)
            elif cells.ndim == 2:
                series.append(np.count_nonzero(changed))
            else:
                series.append(changed.sum(axis=(1, 2), dtype=np.uint16))
        return np.asarray(totals if per == "cell" else series, np.int64)

    def with_world(world: World) -> np.ndarray:
        return world.changes(work.generations, per=per)

    expected = with_numpy(work.start.copy())
    return Race(
        title(work, f"changes per {per}"),
        _agreeing("lifestep", work, World, with_world, expected),
        _agreeing("NumPy", work, np.copy, with_numpy, expected),
        15,
    )


def any_count() -> Iterator[Target]:
    """Runs that end in a cycle, against `settle`; and the cost of looking for one in vain."""
    for shape in (32, 32), (200, 300), (1000, 25, 25):
        yield _vast_count("soup", Work(shape).start)
    for shape in (64, 64), (101, 103):
        cells = np.zeros(shape, np.uint8)
        cells[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
        yield _vast_count("glider", cells)
    for shape, generations in ((64, 64), 400_000), ((1024, 1024), 5000), ((512, 32, 32), 8000):
        work = Work(shape, generations, "B34/S34", "wrap")
        yield _never_repeating(work)


def _vast_count(name: str, cells: np.ndarray) -> Race:
    world, count = World(cells, edges="wrap"), 10**18
    start, period = world.copy().settle(count)
    expected = lifestep.step(
        cells.copy(), start + (count - start) % period, edges="wrap", skip=False
    )
    return Race(
        f"{'x'.join(map(str, cells.shape))}, wrap, {name}, 10^18 gen",
        Entrant("lifestep", world.copy, lambda w: w.step(count), partial(np.array_equal, expected)),
        Entrant(
            "settle",
            world.copy,
            lambda w: w.settle(count),
            partial(np.array_equal, (start, period)),
        ),
        1 / 3,
    )


def _never_repeating(work: Work) -> Race:
    def in_short_runs(world: World) -> World:
        for _ in range(work.generations // 1000):  # too short to look for a cycle
            world.step(1000)
        return world

    def in_one_run(world: World) -> World:
        return world.step(work.generations)

    prepare = partial(World, rule=work.rule, edges=work.edges)
    return Race(
        title(work, "no cycle"),
        _agreeing("lifestep", work, prepare, in_one_run, work.end),
        _agreeing("runs of 1000", work, prepare, in_short_runs, work.end),
        0.97,
    )


def batch_settling() -> Iterator[Target]:
    """`settle` on a batch, against a Python loop over its boards."""
    for shape in (
        (4, 16, 16),
        (200, 16, 16),
        (12, 64, 64),
        (8, 128, 128),
        (6, 170, 190),
        (4, 256, 256),
    ):
        for limit in 500, 10**6:
            yield _batch_settling(Work(shape, edges="wrap"), limit)


def _batch_settling(work: Work, limit: int) -> Race:
    def together(boards: np.ndarray) -> Any:
        return World(boards, edges=work.edges).settle(limit)

    def one_by_one(boards: np.ndarray) -> Any:
        return np.transpose([together(board) for board in boards])

    expected = one_by_one(work.start)
    return Race(
        f"{'x'.join(map(str, work.shape))}, wrap, settle({limit})",
        _agreeing("lifestep", work, np.copy, together, expected),
        _agreeing("a loop", work, np.copy, one_by_one, expected),
    )


def indexing() -> Iterator[Target]:
    """One cell, against a NumPy array."""

    def enter(name: str, work: Work, form: Callable, *lengths: int) -> Entrant:
        """Each call reads another place."""
        cells, rng = form(work.start), np.random.default_rng(0)
        first = (1,) * len(lengths)
        return Entrant(
            name,
            lambda: first,
            cells.__getitem__,
            partial(np.array_equal, work.start[first]),
            calls=200,
            vary=lambda: tuple(rng.integers(lengths).tolist()),
        )

    work = Work((1024, 1024))
    world, array = (enter("NumPy", work, form, *work.shape) for form in (World, np.copy))
    yield Race("1024x1024, world[row, column]", world, array, behind=1.5e-6)


def world_memory() -> Iterator[Target]:
    """Peak allocation, as `tracemalloc` sees it."""
    side = 65_536

    def bits(*calls: Callable[[World], object]) -> float:
        def live() -> None:
            world = World.empty((side, side))
            world[100:103, 100] = 1
            for call in calls:
                call(world)

        return 8 * peak_bytes(live) / side**2

    yield Limit("65536x65536 world, new", bits, 1.1, "bits/cell")
    yield Limit("65536x65536 world, stepping", partial(bits, World.step), 2.3, "bits/cell")
    settling = partial(bits, World.step, lambda world: world.settle(4))
    yield Limit("65536x65536 world, settling", settling, 4.5, "bits/cell")


def files() -> Iterator[Target]:
    world = World(Work((4096, 4096)).start, edges="open")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.rle"), Path(folder, "out.rle")
        lifestep.write(source, world)

        def enter(name: str, rewrite: Callable[[Any], object]) -> Entrant:
            return Entrant(
                name,
                lambda: source,
                rewrite,
                lambda _: np.array_equal(lifestep.read(target), world),
            )

        if golly.PRESENT:
            yield Race(
                "4096x4096, read and write RLE",
                enter("lifestep", lambda path: lifestep.write(target, lifestep.read(path))),
                enter("Golly", lambda path: golly.rewrite(path, target)),
            )


GROUPS = [
    long_runs,
    whole_boards,
    environments,
    changes,
    any_count,
    batch_settling,
    indexing,
    world_memory,
    files,
]
