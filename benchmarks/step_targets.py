"""`game_of_life` and `step` on lists, arrays and batches.

C is `rival.c`, which checks the cells of a list and none of an array. Numba checks none. Where
several rivals can do the work, all are raced and the row names the fastest.
"""

# ruff: noqa: PLW0108  # Where one side of a race needs a lambda, the other gets one too.

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType

import numpy as np

from benchmarks import specialists
from benchmarks.entries import numba_lists, numba_packed
from benchmarks.entries.numba_bytes import step as numba_step
from benchmarks.targets import Entrant, Result, Work, race
from lifestep import game_of_life, step

Shape = tuple[int, ...]

AROUND_25 = [(25, 25), (23, 29)]


def _entry(name: str) -> ModuleType:
    """An entry that needs a compiler or JAX. Without it, only the groups that race it fail."""
    return import_module(f"benchmarks.entries.{name}")


def _squares(*sides: int) -> list[Shape]:
    return [(side, side) for side in sides]


def _lists(shapes: list[Shape], target: float | None = None) -> Iterator[Result]:
    calls = {"lifestep": game_of_life, "C": _entry("c_lists").step, "Numba": numba_lists.step}
    for work in map(Work, shapes):
        entrants = [work.enter(name, call, np.ndarray.tolist) for name, call in calls.items()]
        yield race(work.title(), *entrants, target=target)


def _arrays(shapes: list[Shape], dtype: str, target: float | None = None) -> Iterator[Result]:
    calls = {"lifestep": game_of_life, "Numba": numba_step}
    if dtype in ("bool", "uint8", "int64"):
        calls["C"] = _entry("c_arrays").step
    convert = partial(np.array, dtype=dtype)
    for work in map(Work, shapes):
        entrants = [work.enter(name, call, convert) for name, call in calls.items()]
        yield race(work.title(dtype), *entrants, target=target)


def example() -> Iterator[Result]:
    """Lists of the shape of the problem's own example, on which the call is most of the time."""
    return _lists([(4, 3)])


def lists() -> Iterator[Result]:
    yield from _lists([(10, 10), (13, 17)], target=1)
    yield from _lists(AROUND_25, target=1.4)
    yield from _lists([(50, 50), (77, 41), (100, 100), (170, 300), (500, 500)], target=1)


def small_arrays() -> Iterator[Result]:
    yield from _arrays([(10, 10), (13, 17)], "uint8", target=1)
    yield from _arrays(AROUND_25, "uint8", target=2)
    yield from _arrays([(77, 41), *_squares(50, 64, 100, 128)], "uint8", target=1)


def large_arrays() -> Iterator[Result]:
    """Every cell is checked before the first is written, so a large board is read twice."""
    shapes = [*_squares(256, 333, 700, 1000, 1024, 4096, 16384), (451, 1307), (7001, 5003)]
    return _arrays(sorted(shapes, key=np.prod), "uint8", target=1)


def int64() -> Iterator[Result]:
    """This is the type that `numpy.array(board)` gives."""
    return _arrays([*AROUND_25, (77, 41), *_squares(64, 100), (170, 300), (300, 300)], "int64", 1.2)


def large_int64() -> Iterator[Result]:
    """Beyond the cache, checking first costs a second pass over memory. The rivals make one."""
    return _arrays([(1000, 1000), (1501, 2003), (4096, 4096)], "int64")


def wide_cells() -> Iterator[Result]:
    """`rival.c` does not take these types. Numba is compiled for each."""
    for dtype in "int32", "float32", "float64":
        yield from _arrays([(25, 25), (170, 300), (1000, 1000), (4096, 4096)], dtype)


def bools() -> Iterator[Result]:
    """Any byte is a valid bool, so these are read only once."""
    return _arrays(_squares(25, 256, 4096), "bool")


def named_options() -> Iterator[Result]:
    """`step(board, rule="B3/S23", edges="dead")`. Both sides are called through a lambda."""
    work = Work((25, 25))
    for form, prepare in ("lists", np.ndarray.tolist), ("uint8", np.copy):
        named = work.enter("step", lambda board: step(board, rule="B3/S23", edges="dead"), prepare)
        plain = work.enter("`game_of_life`", lambda board: game_of_life(board), prepare)
        yield race(work.title(form), named, plain)


def in_cell() -> Iterator[Result]:
    """`engine="in-cell"`, the classic method. Both sides are called through a lambda."""
    c_step = _entry("c_arrays").step
    for work in map(Work, _squares(25, 256, 4096)):
        yield race(
            work.title("uint8"),
            work.enter("lifestep", lambda board: step(board, engine="in-cell")),
            work.enter("C", lambda board: c_step(board)),
            work.enter("Numba", lambda board: numba_step(board)),
        )


def _counted(name: str, call: Callable, work: Work) -> Entrant:
    generations = work.generations
    return work.enter(name, lambda board: call(board, generations))


def _every_cell(work: Work) -> Entrant:
    generations = work.generations
    return work.enter("lifestep", lambda board: step(board, generations, skip=False))


def small_boards() -> Iterator[Result]:
    """The rival keeps each row in one word."""
    for shape in (19, 27), (25, 25), (32, 32):
        work = Work(shape, 200)
        rival = _counted("bit-packed Numba", specialists.numba_rows, work)
        yield race(work.title(), _every_cell(work), rival, target=2)


def _packed(work: Work) -> Entrant:
    run = partial(numba_packed.step, generations=work.generations)
    return work.enter("bit-packed Numba", run, numba_packed.prepare, numba_packed.finish)


def many_generations() -> Iterator[Result]:
    """The rival's board is already packed. For a thin board it gets a square of the same area."""
    for shape in _squares(64, 128, 256, 512, 777, 1024, 2500, 4096, 16384):
        work = Work(shape, 200)
        yield race(work.title(), _every_cell(work), _packed(work), target=2)
    for shape in (100_000, 40), (40, 100_000), (57_971, 69):
        work = Work(shape, 200)
        yield race(work.title(), _every_cell(work), _packed(Work((2000, 2000), 200)), target=1.5)


def batches() -> Iterator[Result]:
    """Many boards in one array. Bit-sliced Numba gives each bit of a word to another board."""
    c_step, jax_loop = _entry("c_arrays").step, _entry("jax_loop")

    def each_in_c(boards: np.ndarray) -> None:
        for board in boards:
            c_step(board)

    for work in map(Work, [(31_001, 23, 27), (50_000, 25, 25), (2000, 100, 100)]):
        yield race(
            work.title(),
            _every_cell(work),
            _counted("bit-sliced Numba", specialists.numba_sliced, work),
            _counted("Numba", specialists.numba_batch, work),
            work.enter("JAX", jax_loop.step, jax_loop.prepare),
            work.enter("C", each_in_c),
            target=2,
        )


def long_batches() -> Iterator[Result]:
    """Over many generations the other rivals are far behind."""
    for shape in (50_000, 25, 25), (100_000, 12, 12), (2000, 100, 100):
        work = Work(shape, 100)
        rival = _counted("bit-sliced Numba", specialists.numba_sliced, work)
        yield race(work.title(), _every_cell(work), rival, target=2)


def _two_workers(work: Work, dtype: str, target: float) -> Result:
    run = partial(step, generations=work.generations, skip=False)
    convert = partial(np.array, dtype=dtype)
    two, one = (work.enter(f"`workers={n}`", partial(run, workers=n), convert) for n in (2, 1))
    return race(work.title(dtype), two, one, target=target)


def workers() -> Iterator[Result]:
    """Two threads against one."""
    yield _two_workers(Work((8192, 8192)), "uint8", 1.7)
    yield _two_workers(Work((4096, 4096)), "int64", 1.7)
    yield _two_workers(Work((50_000, 32, 32)), "uint8", 1.7)


def long_workers() -> Iterator[Result]:
    for shape in (4096, 4096), (50_000, 25, 25):
        yield _two_workers(Work(shape, 200), "uint8", 1.8)


GROUPS = [
    example, lists, small_arrays, large_arrays, int64, large_int64, wide_cells, bools,
    named_options, in_cell, small_boards, many_generations, batches, long_batches, workers,
    long_workers,
]  # fmt: skip
