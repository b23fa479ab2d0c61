"""Compiled callers, and Dask."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numba
import numpy as np

from benchmarks.numba_baselines import numba_bytes, numba_packed, pack, unpack
from benchmarks.step_targets import bare, numba_steps, title
from benchmarks.targets import Race, Target
from benchmarks.timing import Entrant, Work
from lifestep import capi

step_cells = capi.step_pointer

_HALO = 128


@numba.njit
def through_pointer(board: np.ndarray, generations: int) -> None:
    rows, columns = board.shape
    step_cells(board.ctypes.data, rows, columns, board.strides[0], generations, capi.LIFE, 0)


@numba.njit
def each_through_pointer(boards: np.ndarray) -> None:
    for board in boards:
        through_pointer(board, 1)


@numba.njit
def each_with_numba(boards: np.ndarray) -> None:
    for board in boards:
        numba_bytes(board)


def compiled_callers() -> Iterator[Target]:
    """`capi.step_pointer`, called from Numba."""
    small = Work((400, 25, 25))
    calls = ("lifestep", each_through_pointer), ("numba_bytes", each_with_numba)
    entrant, rival = (replace(bare(name, call, small), scale=1 / 400) for name, call in calls)
    yield Race("25x25, 1 gen, inside njit", entrant, rival, 2)
    for work in (Work((4096, 4096)), Work((4096, 4096), 200)):
        entrant = bare("lifestep", partial(through_pointer, generations=work.generations), work)
        yield Race(title(work, "inside njit"), entrant, numba_steps(work))


def _numba_block(block: np.ndarray) -> np.ndarray:
    width = block.shape[1]
    return unpack(numba_packed(pack(block), width, _HALO), width)


def _overlap_with_numba(array: Any, generations: int) -> Any:
    for _ in range(generations // _HALO):
        array = array.map_overlap(_numba_block, depth=_HALO, boundary="none", meta=array._meta)
    return array


def dask_cluster() -> Iterator[Target]:
    """A local cluster of two one-thread workers, from and to persisted arrays.

    `map_overlap` runs `numba_packed` on each chunk, with a halo deep enough for 128 generations.
    """
    if not find_spec("distributed"):
        return
    import dask.array
    from distributed import Client, wait

    import lifestep.distributed

    work = Work((16384, 16384), 256)

    def enter(name: str, advance: Any, array: Any) -> Entrant:
        def run(_: None) -> Any:
            result = advance(array, work.generations).persist()
            wait(result)
            return result

        def verify(result: Any) -> bool:
            return np.array_equal(result.compute(), work.end)

        return Entrant(name, lambda: None, run, verify)

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        for chunk in (4096, 2048):
            parts = [
                [
                    dask.array.from_delayed(client.scatter(part), part.shape, part.dtype)
                    for part in np.hsplit(rows, len(rows.T) // chunk)
                ]
                for rows in np.vsplit(work.start, len(work.start) // chunk)
            ]
            array = dask.array.block(parts).persist()
            entrant = enter("lifestep", lifestep.distributed.step, array)
            rival = enter("map_overlap", _overlap_with_numba, array)
            yield Race(title(work, f"chunks of {chunk}"), entrant, rival, 2)


GROUPS = [compiled_callers, dask_cluster]
