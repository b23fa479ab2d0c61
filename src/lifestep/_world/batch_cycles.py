"""Finding where each board of a batch begins to repeat, by Brent's method on whole states."""

import numpy as np

from lifestep._base.progress import Report, shifted, silent
from lifestep._base.types import Counts, Mask
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe


def find_batch_cycles(
    universe: Universe, limit: int, workers: Workers, report: Report
) -> tuple[Counts, Counts]:
    """Each board's generations until its cycle, and its period, if it repeats within `limit`.

    The universe is used up.
    """
    origin = universe.copy()
    periods = _find_periods(universe, origin, limit, workers, report)
    starts, settled = np.full_like(periods, -1), periods > 0
    if settled.any():
        # Two runs a period apart first agree where the cycle starts.
        universe.rewind(origin)
        leader = origin
        _keep(settled, universe, leader)
        _advance_each(leader, periods[settled], workers)
        starts[settled] = _first_match(universe, leader, range(limit + 1), workers, chase=True)
    return starts, periods


def _find_periods(
    runner: Universe, origin: Universe, limit: int, workers: Workers, report: Report
) -> Counts:
    periods = np.zeros(runner.boards, np.int64)
    done = 0
    while done < limit and not periods.all():
        # Once a snapshot lies in the cycle, and the wait is a period or more, it is met again.
        wait = min(max(done, 2), limit - done)
        times = _first_match(
            runner,
            runner.copy(),
            range(1, wait + 1),
            workers,
            report=shifted(report, done),
        )
        periods[periods == 0] = np.maximum(times, 0)
        done += wait
    if limit and not periods.all():
        # A repeat may have come too late for the snapshots. If so, the last state is an old one.
        unknown = np.flatnonzero(periods == 0)
        last = runner.copy()
        runner.rewind(origin)
        _keep(periods == 0, runner)
        times = _first_match(runner, last.copy(), range(limit + 1), workers)
        if (repeats := times < limit).any():
            _keep(repeats, last)
            runner.become(last.copy())
            periods[unknown[repeats]] = _first_match(runner, last, range(1, limit + 1), workers)
    return periods


def _first_match(
    runner: Universe,
    target: Universe,
    times: range,
    workers: Workers,
    chase: bool = False,
    report: Report = silent,
) -> Counts:
    """Step until each board equals its target, which also moves in a chase. -1 means never.

    If some boards never match, only they remain in `runner`.
    """
    boards = np.arange(runner.boards)
    found = np.full(len(boards), -1, np.int64)
    waiting = np.ones(len(boards), np.bool_)
    for time in times:
        if time:
            runner.advance(1, workers)
            if chase:
                target.advance(1, workers)
            report(time)
        if (same := runner.match(target)) is not None and (met := same & waiting).any():
            found[boards[met]] = time
            waiting &= ~met
            left = np.count_nonzero(waiting)
            if not left:
                return found
            if left <= 0.7 * len(boards):
                _keep(waiting, runner, target)
                boards, waiting = boards[waiting], waiting[waiting]
    _keep(waiting, runner)
    return found


def _keep(boards: Mask, *universes: Universe) -> None:
    if not boards.all():
        for universe in universes:
            universe.become(universe.take(np.flatnonzero(boards)))


def _advance_each(universe: Universe, generations: Counts, workers: Workers) -> None:
    done, longest, even = 0, int(generations.max()), not np.ptp(generations)
    while done < longest:
        done += universe.advance(longest - done, workers, None if even else generations - done)
