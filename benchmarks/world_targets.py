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
from benchmarks.peers import numba_baselines, ours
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


def bounded_golly() -> Iterator[Target]:
    """Against QuickLife on the same bounded grid.

    On the larger grid it is given only the first fifth of the run, so those are lower bounds.
    """
    for work in _soups():
        generations = work.generations if work.shape[0] == 1024 else 4000
        rival = golly.enter(World(work.start, edges=work.edges), generations, checked=300)
        rival = replace(rival, name=f"{rival.name}, {generations} gen")
        yield Race(title(work), on_its_start(one_call(work)), rival, 50)


def pipelines() -> Iterator[Target]:
    """What a loop, counting, skipping, editing and settling add to a plain run."""
    work = Work((1024, 1024), 200)

    def one_at_a_time(world: World) -> None:
        for _ in range(200):
            world.step()

    counting = on_world("lifestep", work, lambda world: world.populations(200))
    stepping = on_world("lifestep", work, one_at_a_time)
    yield Race(title(work, "a call each"), stepping, one_call(work), 0.8)
    yield Race(title(work, "populations"), counting, one_call(work), 0.7)
    skipping, dense = ours(skip=True).enter(work), ours("skip=False").enter(work)
    yield Race(title(work, "skipping, all active"), skipping, dense, 0.95)
    yield _toggling()
    yield _settling()
    yield _settling_in_empty_space()


def _toggling() -> Race:
    work, turns = Work((256, 25, 25)), 50
    boards = np.arange(256)
    moves = np.random.default_rng(0).integers(0, 25, (turns, 2, 256))
    out = np.empty(work.shape, np.float32)
    numba_batch = numba_baselines().numba_batch

    def with_world(world: World) -> np.ndarray:
        for rows, columns in moves:
            world[boards, rows, columns] ^= 1
            world.step().to_numpy(out)
        return out

    def with_numba(cells: np.ndarray) -> np.ndarray:
        for rows, columns in moves:
            cells[boards, rows, columns] ^= 1
            numba_batch(cells, 1)
            out[...] = cells
        return out

    def enter(name: str, prepare: Callable, run: Callable) -> Entrant:
        start = partial(prepare, work.start)
        return Entrant(name, start, run, verify, scale=1 / turns, vary=work.varied(prepare))

    verify = partial(np.array_equal, with_numba(work.start.copy()).copy())
    return Race(
        "256x25x25, toggle, step, copy out",
        enter("lifestep", World, with_world),
        enter("numba_batch", np.copy, with_numba),
        2,
    )


def _settling() -> Race:
    work = Work((10_000, 32, 32), edges="wrap")
    start, period = World(work.start, edges="wrap").settle(10**6)
    settling = on_world(
        "lifestep", replace(work, generations=int(start.max())), lambda world: world.settle(10**6)
    )
    to_last_repeat = one_call(replace(work, generations=int((start + period).max())))
    return Race("10000x32x32, wrap, settle", *map(on_its_start, (settling, to_last_repeat)), 1 / 3)


def _settling_in_empty_space() -> Race:
    world = World.empty((1024, 1024))
    world[500:503, 500:503] = [[0, 1, 1], [1, 1, 0], [0, 1, 0]]
    start, period = world.copy().settle(10**5)
    settling = Entrant(
        "lifestep", world.copy, lambda w: w.settle(10**5), lambda cycle: cycle == (start, period)
    )
    last = world.copy().step(start + period).population
    counting = Entrant(
        "populations", world.copy, lambda w: w.populations(start + period), lambda p: p[-1] == last
    )
    return Race("1024x1024, R-pentomino, settle", settling, counting)


def indexing() -> Iterator[Target]:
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

    many, few = (enter(f"{n} boards", Work((n, 8, 8)), World, n) for n in (10**6, 100))
    yield Race("1000000x8x8, batch[i]", many, few, 0.95)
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


GROUPS = [long_runs, bounded_golly, pipelines, indexing, world_memory, files]
