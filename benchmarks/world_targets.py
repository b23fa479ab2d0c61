"""`World`, its files, and the census.

Golly's time is less its time to start and read the board.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.entries import numpy_sums
from benchmarks.targets import Entrant, Result, Work, race
from lifestep import World


def _census(name: str, soups: int, take: Callable, count: Callable = Counter) -> Entrant:
    """`count` turns what `take` gives into a number for each code."""

    def check(boards: np.ndarray) -> bool:
        found = count(take(boards))
        return abs(found.total() / found["xs4_33"] - 3.24) < 0.1  # Catagolue's share of blocks

    return Entrant(name, lambda seed: lifestep.soup((soups, 16, 16), rng=seed), take, check)


def census() -> Iterator[Result]:
    """Each call has new soups of 16x16, and knows no objects at its start. Golly only runs its
    soups, 4,096 cells apart on one plane, for 4,096 generations."""
    plane = World.empty(edges="open")
    for number, cells in enumerate(lifestep.soup((1024, 16, 16), rng=0)):
        top, left = (4096 * place for place in divmod(number, 32))
        plane[top : top + 16, left : left + 16] = cells
    rival = golly.enter("Golly, only running them", plane, 4096, checked=256)
    yield race("1,024 soups", _census("lifestep", 1024, lifestep.census), rival, target=9)


def objects() -> Iterator[Result]:
    """`objects` also says where each object lies, and in which soup."""
    ours = _census("lifestep", 4096, lifestep.objects, lambda found: Counter(found["code"]))
    yield race("4,096 soups", ours, _census("`census`", 4096, lifestep.census), target=0.6)


def _by_way_of_an_array(pairs: np.ndarray | set[tuple[int, int]]) -> World:
    if isinstance(pairs, set):
        pairs = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2)
    rows, columns = pairs.T
    cells = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    cells[rows, columns] = 1
    return World(cells, edges="open")


def from_coordinates() -> Iterator[Result]:
    """The rival sets the cells of an array as large as their box, and makes a `World` of it."""

    def enter(name: str, call: Callable, form: Callable, side: int) -> Entrant:
        def make(seed: int) -> Any:
            return form(np.random.default_rng(seed).integers(side, size=(100_000, 2)))

        def check(pairs: Any) -> bool:
            return set(map(tuple, call(pairs).coordinates().tolist())) == set(map(tuple, pairs))

        return Entrant(name, make, call, check)

    forms = {"an array": np.asarray, "a set": lambda pairs: set(map(tuple, pairs.tolist()))}
    for (kind, form), side in product(forms.items(), (500, 10_000)):
        ours = enter("lifestep", World.from_coordinates, form, side)
        rival = enter("NumPy", _by_way_of_an_array, form, side)
        yield race(f"{kind} of 100,000 random cells of {side}²", ours, rival)


def densities() -> Iterator[Result]:
    """The rival is given the cells as an array."""

    def by_slices(strips: np.ndarray, side: int) -> np.ndarray:
        return sum(strips[:, column::side].astype(np.uint16) for column in range(side))

    def by_reshaping(strips: np.ndarray, side: int) -> np.ndarray:
        return strips.reshape(len(strips), -1, side).sum(axis=2, dtype=np.uint16)

    def with_numpy(add: Callable, side: int, cells: np.ndarray) -> np.ndarray:
        strips = cells.reshape(-1, side, cells.shape[1]).sum(axis=1, dtype=np.uint8)
        return add(strips, side) / side**2

    work = Work((4096, 4096))
    for side in 8, 64:
        enter = partial(work.enter, expected=with_numpy(by_slices, side, work.start))
        ours = enter("lifestep", partial(World.densities, side=side), World)
        rivals = [
            enter("NumPy", partial(with_numpy, add, side)) for add in (by_slices, by_reshaping)
        ]
        yield race(f"a soup of 4096², squares of {side}²", ours, *rivals)


def long_runs() -> Iterator[Result]:
    """Soups that settle. Golly runs on the open plane, where it is fastest."""
    for edges in "dead", "wrap":
        work = Work((1024, 1024), 20_000, edges=edges)
        plane = World(work.start, edges="open")
        ours = work.enter(
            "lifestep", lambda world: world.step(20_000), partial(World, edges=edges)
        ).on_one_input()
        yield race(work.title(edges), ours, golly.enter("Golly", plane, 20_000, 1000), target=2)


def rule_tables() -> Iterator[Result]:
    """Soups that stay active on a torus, under rules other than Life."""
    table = np.random.default_rng(0).random(512) < 0.5
    table[0] = False  # Golly would not run B0 as it is written.
    rules = {"B34/S34": "B34/S34", "a random MAP": str(lifestep.Rule(table=table))}
    for side, (name, rule) in product((1024, 4096), rules.items()):
        work = Work((side, side), 200, rule, "wrap")
        run = partial(lifestep.step, generations=200, rule=rule, edges="wrap", skip=False)
        rival = golly.enter("Golly", World(work.start, rule=rule, edges="wrap"), 200, checked=20)
        yield race(work.title(name), work.enter("lifestep", run), rival, target=5)


def environments() -> Iterator[Result]:
    """In a turn: toggle a cell of each board, step, count, reset 2% and observe as float32."""
    for shape in (4096, 32, 32), (3000, 25, 41), (500, 84, 84):
        yield _environment(Work(shape, 10))


def _environment(work: Work) -> Result:
    rng, (count, height, width) = np.random.default_rng(0), work.shape
    boards, observation = np.arange(count), np.empty(work.shape, np.float32)
    moves = []
    for _ in range(work.generations):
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
            numpy_sums.step(cells, wrap=True)
            populations = cells.sum(axis=(1, 2), dtype=np.uint16)
            cells[finished] = soups
            observation[...] = cells
        return np.append(populations, observation[-9:])

    enter = partial(work.enter, expected=with_numpy(work.start.copy()))
    ours = enter("lifestep", with_world, partial(World, edges="wrap"))
    return race(work.title(), ours, enter("NumPy", with_numpy), target=5)


def files() -> Iterator[Result]:
    """Reading a file and writing it again. Golly's time is less only its time to start."""
    soup = World(lifestep.soup((2048, 2048), rng=1), edges="open")
    yield _rewriting("a soup of 2048²", soup, ".rle")
    yield _rewriting("a soup of 2048²", soup, ".mc")
    yield _rewriting("`demonoid`", golly.pattern("demonoid-c512-hashlife-friendly"), ".mc")


def _rewriting(title: str, world: World, suffix: str) -> Result:
    def with_lifestep(source: Path) -> None:
        lifestep.write(source.with_stem("out"), lifestep.read(source))

    def with_golly(source: Path) -> None:
        golly.run(source, 0, "-o", source.with_stem("out"))

    def enter(name: str, rewrite: Callable[[Path], None], **more: Any) -> Entrant:
        def check(source: Path) -> bool:
            source.with_stem("out").unlink(missing_ok=True)  # so that it cannot pass by another's
            rewrite(source)
            return np.array_equal(lifestep.read(source.with_stem("out")).coordinates(), cells)

        return Entrant(name, lambda _: source, rewrite, check, **more)

    cells = world.coordinates()
    with tempfile.TemporaryDirectory() as folder:
        lifestep.write(source := Path(folder, "in" + suffix), world)
        lifestep.write(tiny := source.with_stem("tiny"), lifestep.loads("glider"))
        rival = enter("Golly", with_golly, idle=lambda _: with_golly(tiny))
        return race(f"{title}, `{suffix}`", enter("lifestep", with_lifestep), rival)


GROUPS = [census, objects, from_coordinates, densities, long_runs, rule_tables, environments, files]
