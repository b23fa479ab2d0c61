"""Compiled callers, and Dask."""

from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np

from benchmarks.entries import numba_packed
from benchmarks.specialists import numba_batch
from benchmarks.targets import Entrant, Result, Work, race
from lifestep import capi

HALO = 128

step_cells = capi.step_pointer


@numba.njit
def _each_through_pointer(boards: np.ndarray, generations: int) -> None:
    for board in boards:
        rows, columns = board.shape
        step_cells(board.ctypes.data, rows, columns, board.strides[0], generations, capi.LIFE, 0)


def compiled_callers() -> Iterator[Result]:
    """`capi.step_pointer`, called for each board in a Numba loop."""
    for work in Work((400, 25, 25)), Work((1, 4096, 4096)):
        ours = work.enter("lifestep", lambda boards: _each_through_pointer(boards, 1))
        yield race(work.title(), ours, work.enter("Numba", lambda boards: numba_batch(boards, 1)))


def _numba_block(block: np.ndarray) -> np.ndarray:
    return numba_packed.finish(numba_packed.step(numba_packed.prepare(block), HALO))


def _overlap_with_numba(array: Any, generations: int) -> Any:
    for _ in range(generations // HALO):
        array = array.map_overlap(_numba_block, depth=HALO, boundary="none", meta=array._meta)
    return array


def _held(array: Any) -> Any:
    from distributed import wait

    wait(persisted := array.persist())
    return persisted


def dask_cluster() -> Iterator[Result]:
    """A local cluster of two one-thread workers, from and to persisted arrays.

    `map_overlap` runs bit-packed Numba on each chunk, with a halo deep enough for 128 generations.
    """
    import dask.array
    from distributed import Client

    import lifestep.distributed

    work = Work((16384, 16384), 256)

    def enter(name: str, advance: Callable, array: Any) -> Entrant:
        def make(seed: int) -> Any:
            """Dask would answer a repeated call from the result that it still holds."""
            return _held(array.map_blocks(np.roll, seed, meta=array._meta))

        def run(start: Any) -> Any:
            return _held(advance(start, work.generations))

        return Entrant(name, make, run, lambda it: np.array_equal(run(it).compute(), work.end))

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        parts = [
            [
                dask.array.from_delayed(client.scatter(part), part.shape, part.dtype)
                for part in np.hsplit(rows, 4)
            ]
            for rows in np.vsplit(work.start, 4)
        ]
        array = dask.array.block(parts).persist()
        ours = enter("lifestep", lifestep.distributed.step, array)
        rival = enter("`map_overlap`", _overlap_with_numba, array)
        yield race(work.title("chunks of 4096"), ours, rival, target=2)


GROUPS = [compiled_callers, dask_cluster]
