"""Algebra, `identify` and `census`."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from time import perf_counter
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.baselines import numpy_step
from benchmarks.targets import Limit, Race, Target
from benchmarks.timing import Entrant, Work
from lifestep import World
from lifestep._rules.spelling import NAMES

_LIFESPANS = {"acorn": 5206, "rabbits": 17331, "Lidka": 29055}
_APART, _GOLLYS_GENERATIONS = 4096, 4096


def _taking_census(soups: int, workers: int) -> Entrant:
    seeds = count(1)

    def verify(found: Counter[str]) -> bool:
        return abs(found.total() / found["xs4_33"] - 3.24) < 0.1  # Catagolue's share of blocks

    return Entrant(
        "one worker",
        lambda: lifestep.soup((soups, 16, 16), rng=0),
        partial(lifestep.census, workers=workers),
        verify,
        vary=lambda: lifestep.soup((soups, 16, 16), rng=next(seeds)),
    )


def census() -> Iterator[Target]:
    """Each call has new soups of 16x16, and knows no objects at its start. Golly only runs its
    soups, 4,096 cells apart on one plane, for 4,096 generations."""
    if golly.PRESENT:
        plane = World.empty(edges="open")
        for number, cells in enumerate(lifestep.soup((1024, 16, 16), rng=0)):
            top, left = (_APART * place for place in divmod(number, 32))
            plane[top : top + 16, left : left + 16] = cells
        rival = replace(golly.enter(plane, _GOLLYS_GENERATIONS, checked=256), name="Golly")
        yield Race("census of 1,024 soups", _taking_census(1024, 1), rival, 9)
    two, one = (_taking_census(10_000, workers) for workers in (2, 1))
    yield Race("census of 10,000 soups, two workers", two, one, 1.66)


def _slowest_soup() -> float:
    slowest = 0.0
    for rule in (name for name in NAMES if not lifestep.Rule(name).table[0]):  # B0 is refused
        for cells in lifestep.soup((200, 16, 16), rng=0)[:2]:
            start = perf_counter()
            lifestep.identify(cells, rule=rule)
            slowest = max(slowest, perf_counter() - start)
    return slowest


def identify() -> Iterator[Target]:
    """A batch is raced against a census, which need not find when each soup settles."""
    seeds = count(1)
    first = partial(lifestep.soup, (1024, 16, 16), rng=0)

    def agrees_with_stepping(found: lifestep.Identity) -> bool:
        """The population must repeat from each start on."""
        for cells, start, period in zip(first()[:64], found.start, found.period, strict=False):
            world = World(cells, edges="open").step(start)
            if world.population != world.step(period).population:
                return False
        return True

    batch = Entrant(
        "identify",
        first,
        lifestep.identify,
        agrees_with_stepping,
        vary=lambda: lifestep.soup((1024, 16, 16), rng=next(seeds)),
    )
    yield Race(
        "identify 1,024 soups", batch, replace(_taking_census(1024, 1), name="census"), 1 / 3
    )
    yield Limit("the slowest of two soups under each named rule", _slowest_soup, 2, "s")
    for name, lifespan in _LIFESPANS.items():
        fresh = partial(lifestep.loads, name)
        final = fresh().step(lifespan).population
        yield Race(
            f"identify {name}",
            Entrant("identify", fresh, lifestep.identify, lambda it, n=lifespan: it.start == n),
            Entrant(
                "populations for its lifespan",
                fresh,
                partial(World.populations, generations=lifespan),
                lambda series, final=final: series[-1] == final,
            ),
            1 / 3,
        )


def algebra() -> Iterator[Target]:
    work = Work((4096, 4096), 2)
    other, worlds = World(work.end).step(), work.varied(lambda cells: World(cells).step())
    damage = np.count_nonzero(work.start != other.to_numpy())
    first = partial(World, work.start)
    yield Race(
        "4096x4096, (a ^ b).population",
        Entrant("xor", first, lambda a: (a ^ other).population, damage.__eq__, vary=worlds),
        Entrant(
            "two generations",
            first,
            lambda world: world.step(2),
            partial(np.array_equal, work.end),
            vary=worlds,
        ),
    )

    work, rng = Work((1024, 1024)), np.random.default_rng(0)

    def on_a_world(world: World) -> World:
        world ^= (world ^ world.copy().step()) & lifestep.soup(world.shape, 0.9, rng=rng)
        return world

    def in_numpy(board: np.ndarray) -> np.ndarray:
        numpy_step(following := board.copy())
        board[...] = np.where(rng.random(board.shape) < 0.9, following, board)
        return board

    def is_mostly_stepped(result: object) -> bool:
        changed, due = np.asarray(result) != work.start, work.end != work.start
        return not (changed & ~due).any() and abs(changed.sum() / due.sum() - 0.9) < 0.01

    def enter(name: str, make: Callable[[np.ndarray], Any], step: Callable[[Any], Any]) -> Entrant:
        return Entrant(
            name,
            partial(make, work.start),
            lambda board: [step(board) for _ in range(10)],
            is_mostly_stepped,
            scale=1 / 10,
            rehearse=step,
            vary=work.varied(make),
        )

    yield Race(
        "1024x1024, a random 90% of cells updated, in a loop",
        enter("World", World, on_a_world),
        enter("NumPy", np.copy, in_numpy),
        5,
    )


GROUPS = [census, identify, algebra]
