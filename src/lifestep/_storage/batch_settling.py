"""Finding where each of many small boards begins to repeat, by Brent's method on whole states.

The engine steps and compares all the boards together. Those that are finished are dropped.
"""

import numpy as np

from lifestep._base.progress import Report, shifted, silent
from lifestep._base.types import Counts, Mask
from lifestep._kernel.interface import Search
from lifestep._kernel.workers import ALONE, Workers
from lifestep._storage.rectangle import Rectangle

_SHORTEST_WAIT = 32  # Generations that are worth a snapshot, or a call of the engine.
_WORTH_DROPPING = 0.7  # Boards are repacked once no more than this share of them is waiting.


def find_cycles(
    boards: Rectangle, limit: int, workers: Workers, report: Report
) -> tuple[Counts, Counts]:
    """Each board's generations until its cycle, and its period; or -1 and 0.

    A cycle counts only if it closes within `limit` generations. The boards are not changed.
    """
    periods = _find_periods(boards.copy(), limit, workers, report)
    starts = np.full_like(periods, -1)
    repeats = periods > 0
    if repeats.any():
        # Two runs that are a period apart first agree where the cycle starts.
        follower = boards.take(np.flatnonzero(repeats))
        leader = follower.copy()
        leader.advance_each(periods[repeats], workers)
        starts[repeats] = _first_meetings(follower, leader, limit, ALONE, silent, chase=True)
    in_time = (starts >= 0) & (starts <= limit - periods)
    return np.where(in_time, starts, -1), np.where(in_time, periods, 0)


def _find_periods(boards: Rectangle, limit: int, workers: Workers, report: Report) -> Counts:
    """The least periods of all boards that repeat within the limit, and of some others; or -1."""
    periods = np.full(boards.boards, -1, np.int64)
    done = 0
    while done < limit and periods.min() < 0:
        # Once a snapshot lies in the cycle, and the wait is a period or more, it is met again.
        wait = min(max(done, _SHORTEST_WAIT), limit - done)
        times = _first_meetings(boards, boards.copy(), wait, workers, shifted(report, done))
        periods[periods < 0] = times
        done += wait
    if periods.min() < 0:
        # A cycle that closed too late for those snapshots holds the state at the limit.
        periods[periods < 0] = _first_meetings(boards, boards.copy(), limit, workers, silent)
    return periods


def _first_meetings(
    boards: Rectangle,
    targets: Rectangle,
    most: int,
    workers: Workers,
    report: Report,
    chase: bool = False,
) -> Counts:
    """The generations after which each board first equals its target, or -1 if over `most`.

    In a chase the targets advance too, and may be met at once. If some boards meet no target, only
    they remain in `boards`.
    """
    times = np.full(boards.boards, -1, np.int64)
    numbers = np.arange(boards.boards)  # These are the boards that have not been dropped.
    search = Search(targets.sheets, boards.generation, 1, times.copy(), chase)
    if chase:
        boards.advance(0, workers, search=search)
    done = 0
    while True:
        times[numbers] = search.met_at
        waiting = search.met_at < 0
        if not waiting.any():
            return times
        if done == most:
            _keep(boards, waiting)
            return times
        if waiting.mean() <= _WORTH_DROPPING:
            _keep(boards, waiting)
            _keep(targets, waiting)
            numbers = numbers[waiting]
            search = search._replace(target=targets.sheets, met_at=search.met_at[waiting])
        stride = min(max(done // 4, _SHORTEST_WAIT), most - done)
        done += boards.advance(stride, workers, search=search)
        report(done)


def _keep(boards: Rectangle, chosen: Mask) -> None:
    if not chosen.all():
        boards.become(boards.take(np.flatnonzero(chosen)))
