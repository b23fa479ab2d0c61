"""`step` on lists, arrays and batches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import lifestep
from benchmarks.baselines import numpy_step
from benchmarks.peers import PEERS, numba_baselines, ours, strongest
from benchmarks.targets import Limit, Race, Target
from benchmarks.timing import Entrant, Work, peak_bytes

LARGE_SHAPES = [(4096, 4096), (7001, 5003), (16384, 16384)]


def squares(*sides: int) -> list[tuple[int, int]]:
    return [(side, side) for side in sides]


def title(work: Work, *remarks: str) -> str:
    remarks += tuple(text for text in (work.edges, work.rule) if text not in ("dead", "B3/S23"))
    shape = "x".join(map(str, work.shape))
    return ", ".join([shape, f"{work.generations} gen", *remarks])


def bare(name: str, call: Callable, work: Work, prepare: Callable = np.copy) -> Entrant:
    """A call with no wrapper around it, since one would count on small boards."""

    def verify(_: object) -> bool:
        board = prepare(work.start)
        call(board)
        return np.array_equal(board, work.end)

    calls = max(1, 2**18 // max(work.updates, 1000))
    return Entrant(
        name, lambda: prepare(work.start), call, verify, calls, vary=work.varied(prepare)
    )


def on_lists(name: str, call: Callable, work: Work) -> Entrant:
    return replace(bare(name, call, work, np.ndarray.tolist), calls=1 + 2**16 // work.cells)


def as_bool(cells: np.ndarray) -> np.ndarray:
    return cells.astype(bool)


def numba_steps(work: Work) -> Entrant:
    """The strongest of the Numba baselines that can do this work."""
    baselines, generations = numba_baselines(), work.generations
    batch, sliced = (
        partial(call, generations=generations)
        for call in (baselines.numba_batch, baselines.numba_sliced)
    )
    if len(work.shape) == 3:
        rivals = [bare("numba_sliced", sliced, work)]
        if generations == 1:  # Over many generations, these two are far behind.
            rivals.append(bare("numba_batch", batch, work))
        if generations == 1 and PEERS["JAX"].present:
            rivals.append(PEERS["JAX"].enter(work))
        return strongest(*rivals)
    if generations == 1:
        return bare("numba_bytes", baselines.numba_bytes, work)
    if work.shape[1] <= 32:
        return bare("numba_rows", partial(baselines.numba_rows, generations=generations), work)
    return PEERS["numba_packed"].enter(work)


def lists() -> Iterator[Target]:
    """Lists of lists, against Numba and against the textbook's in-place loop."""
    baselines = numba_baselines()
    for side in (25, 100, 500):
        work = Work((side, side))
        rival = strongest(
            on_lists("numba_lists", baselines.numba_lists, work),
            on_lists("numba_joined_lists", baselines.numba_joined_lists, work),
        )
        entrant = on_lists("lifestep", lifestep.game_of_life, work)
        yield Race(title(work, "lists"), entrant, rival, 2)
    work = Work((25, 25))
    for engine, ratio in (("in-cell", 60), ("python", 10)):
        entrant = on_lists(engine, partial(lifestep.step, engine=engine), work)
        yield Race(title(work, "lists", engine), entrant, PEERS["textbook"].enter(work), ratio)


def one_generation() -> Iterator[Target]:
    """Every uint8 cell is checked before the first is written, so a large board is read twice.

    Any byte is a valid bool, so bools are read once. `numba_bytes` checks nothing.
    """
    for side in (25, 50, 64, 100, 128):
        work = Work((side, side))
        entrant = bare("lifestep", lifestep.step, work)
        yield Race(title(work), entrant, numba_steps(work), behind=0.5e-6, work=work)
    for shape in [*squares(256, 333, 700, 1000, 1024), (451, 1307), *LARGE_SHAPES]:
        work = Work(shape)
        entrant, rival = bare("lifestep", lifestep.step, work), numba_steps(work)
        yield Race(title(work), entrant, rival, 1.6 if shape in LARGE_SHAPES else 2, work=work)
        if shape in [*squares(256, 1024), *LARGE_SHAPES]:
            yield Race(
                title(work, "bool"), bare("lifestep", lifestep.step, work, as_bool), rival, 2
            )


def in_cell() -> Iterator[Target]:
    """The engine that keeps each cell's next state in a spare bit."""
    work, call = Work((25, 25)), partial(lifestep.step, engine="in-cell")
    yield Race(title(work, "in-cell"), bare("in-cell", call, work), numba_steps(work), behind=1e-6)
    for shape in [*squares(256, 1024), (451, 1307), *LARGE_SHAPES]:
        work = Work(shape)
        for name, prepare in (("uint8", np.copy), ("bool", as_bool)):
            entrant = bare("in-cell", call, work, prepare)
            yield Race(title(work, "in-cell", name), entrant, numba_steps(work))


def small_boards() -> Iterator[Target]:
    """Small boards, for many generations and with uncommon arguments."""
    for shape in ((19, 27), (25, 25), (32, 32)):
        work = Work(shape, 200)
        entrant = bare("lifestep", lambda board: lifestep.step(board, 200, skip=False), work)
        yield Race(title(work), entrant, numba_steps(work), 2)
    one, few = Work((25, 25)), Work((4, 25, 25))
    for remark, work, options, prepare in (
        ("progress", one, {"progress": bool}, np.copy),
        ("a count for each", few, {"generations": np.ones(4, int)}, np.copy),
        ("big-endian", one, {}, partial(np.array, dtype=">i4")),
        ("lists of NumPy scalars", one, {}, lambda cells: list(map(list, cells))),
    ):
        entrant = bare("lifestep", partial(lifestep.step, **options), work, prepare)
        yield Race(title(work, remark), entrant, bare("numpy_step", numpy_step, work))


def dtypes() -> Iterator[Target]:
    """Wider cells. `numba_bytes` is compiled for each type."""
    work = Work((1000, 1000))
    for dtype in ("int32", "int64", "float32", "float64"):
        convert = partial(np.array, dtype=dtype)
        rival = bare("numba_bytes", numba_baselines().numba_bytes, work, convert)
        yield Race(title(work, dtype), bare("lifestep", lifestep.step, work, convert), rival)


VIEWS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Fortran order": lambda cells: cells.copy("F"),
    "flipped": lambda cells: cells[::-1, ::-1].copy()[::-1, ::-1],
    "window": lambda cells: np.pad(cells, 37)[37:-37, 37:-37],
}


def views() -> Iterator[Target]:
    """Views. `numba_bytes` is given a contiguous array."""
    for work in (Work((1000, 1000)), Work((3000, 5000))):
        for name, view in VIEWS.items():
            yield Race(title(work, name), ours(prepare=view).enter(work), numba_steps(work))


def many_generations() -> Iterator[Target]:
    """Larger boards. Where one is not square, `numba_packed` gets a square of the same area."""

    def against_packed(work: Work, ratio: float, square: tuple[int, ...] | None = None) -> Race:
        rival = PEERS["numba_packed"].enter(Work(square or work.shape, work.generations))
        return Race(title(work), ours().enter(work), rival, ratio)

    for side in (64, 128, 256, 512, 777, 1024, 2500, 4096, 16384):
        yield against_packed(Work((side, side), 200), 2)
    for side in (777, 4096):
        yield against_packed(Work((side, side), 200, edges="wrap"), 2)
    for side in (512, 4096):
        yield against_packed(Work((side, side), 200, rule="B3678/S34678"), 0.8)
    for shape in ((100_000, 40), (40, 100_000), (57_971, 69)):
        yield against_packed(Work(shape, 200), 1.5, square=(2000, 2000))


def batches() -> Iterator[Target]:
    """Many small boards in one array, against the strongest of JAX and two Numba loops.

    `numba_sliced` gives each bit of a word to a different board.
    """
    for work in (
        Work((31_001, 23, 27)),
        Work((50_000, 25, 25)),
        Work((2000, 100, 100)),
        Work((50_000, 25, 25), 100),
        Work((100_000, 12, 12), 100),
        Work((2000, 100, 100), 100),
    ):
        yield Race(title(work), ours().enter(work), numba_steps(work), 2)


def batch_orders() -> Iterator[Target]:
    """Batches whose boards lie cell by cell. `numpy_step` is given the same view.

    Shapes are (boards, rows, columns) or (images, channels, rows, columns).
    """

    def channels_last(cells: np.ndarray) -> np.ndarray:
        return np.moveaxis(np.moveaxis(cells, -3, -1).copy(), -1, -3)

    for name, order, shapes in (
        ("Fortran order", np.asfortranarray, [(20_000, 25, 25), (1000, 64, 64), (37, 300, 301)]),
        ("channels last", channels_last, [(5000, 3, 32, 32), (256, 16, 33, 31), (3, 1080, 1920)]),
    ):
        for work in map(Work, shapes):
            entrant = bare("lifestep", lifestep.step, work, order)
            yield Race(title(work, name), entrant, bare("numpy_step", numpy_step, work, order), 3)


def workers() -> Iterator[Target]:
    """Two threads against one."""
    for work, ratio in (
        (Work((4096, 4096), 200), 1.8),
        (Work((50_000, 25, 25), 200), 1.8),
        (Work((256, 256), 200), 0.95),  # Small work must be no slower, to within the noise.
    ):
        two, one = (ours(f"workers={n}", workers=n).enter(work) for n in (2, 1))
        yield Race(title(work, "workers=2"), two, one, ratio)


def memory() -> Iterator[Target]:
    """Peak extra allocation, as `tracemalloc` sees it."""

    def extra(work: Work, **options: Any) -> int:
        board = work.start.copy()
        lifestep.step(board[:3].copy(), **options)  # so that no import is counted
        return peak_bytes(lambda: lifestep.step(board, work.generations, **options))

    for work in (Work((16384, 16384)), Work((65536, 16384))):
        yield Limit(title(work, "memory"), lambda work=work: extra(work) / 2**20, 1, "MiB")
    work = Work((16384, 16384))
    yield Limit(
        title(work, "in-cell, memory"), lambda: extra(work, engine="in-cell") / 2**10, 16, "KiB"
    )
    for long in (Work((4096, 4096), 2000), Work((100_000, 40), 200), Work((40, 100_000), 200)):
        most = 0.4 + 256 / long.shape[1]
        yield Limit(title(long, "memory"), lambda w=long: extra(w) / w.cells, most, "B/cell")


GROUPS = [
    lists, dtypes, views, one_generation, in_cell, small_boards, many_generations, batches,
    batch_orders, workers, memory,
]  # fmt: skip
