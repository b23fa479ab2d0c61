"""A series of populations."""

import numpy as np

from lifestep._base.errors import RangeError
from lifestep._base.progress import Report, shifted
from lifestep._base.types import Counts
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe

_MOST_COUNTS = 2**33
_SHORT_STRIDE = 1 << 10  # generations that need no report of their own


def count(
    universe: Universe, generations: int, workers: Workers, report: Report, every: int
) -> Counts:
    rows, done = generations // every, 0
    if rows * universe.boards > _MOST_COUNTS:
        raise ValueError(f"a series of {rows + 1:,} populations is too long; raise every")
    series = np.zeros((rows + 1, universe.boards), np.int64)
    try:
        series[0] = universe.populations()
        while done < rows:
            if every <= _SHORT_STRIDE:
                done += universe.record(series[done + 1 :], every, workers)
                report(done * every)
            else:
                universe.step(every, workers, shifted(report, done * every))
                series[done := done + 1] = universe.populations()
    except OverflowError:
        raise RangeError("a population is too large for int64; read world.population") from None
    universe.step(generations % every, workers, shifted(report, rows * every))
    return series
