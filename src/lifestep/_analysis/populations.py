"""What a series of populations, one for each generation, suggests about a pattern."""

import numpy as np

from lifestep._base.types import Counts


def likely_period(populations: Counts, length: int) -> int:
    """The least lag at which the latest `length` changes and the population both repeat, or 0."""
    changes = np.diff(populations)[::-1].tobytes()  # bytes have a quick search, and arrays do not
    size = populations.itemsize
    latest = changes[: length * size]
    at = changes.find(latest, 1)
    while at > 0 and at % size:  # a match that starts inside an element is no match
        at = changes.find(latest, at + 1)
    period = max(0, at // size)
    return period if populations[-1] == populations[-1 - period] else 0


def is_level(populations: Counts) -> bool:
    """Whether the population has only wavered of late, as it does when many periods are mixed."""
    sixth = len(populations) // 6
    lately = populations[-3 * sixth :].reshape(3, sixth)
    return bool(np.ptp(lately.mean(1)) <= lately.std() / 16)


def first_agreeing(one: Counts, other: Counts | int) -> int:
    """The time from which the two are always equal."""
    return int(np.flatnonzero(one != other).max(initial=-1)) + 1


def gains(populations: Counts, period: int) -> Counts:
    """How much the population rises in the period after each time."""
    return populations[period:] - populations[:-period]


def steady_from(populations: Counts, period: int) -> int:
    """The time from which each period gains what the one before did, phase by phase."""
    return first_agreeing(gains(gains(populations, period), period), 0)


def steady_period(populations: Counts) -> int:
    """The least period that is steady throughout and fits four times, or 0."""
    periods = np.arange(1, len(populations) // 4 + 1)
    while len(periods):
        start = steady_from(populations, periods[0])
        if start == 0:
            return int(periods[0])
        # At a time when one period fails, most others do too, and they are all quick to try there.
        time, periods = start - 1, periods[1:]
        steps = periods if 2 * time < len(populations) else -periods
        middle, end = populations[time + steps], populations[time + 2 * steps]
        periods = periods[end - middle == middle - populations[time]]
    return 0


def predicted(populations: Counts, period: int, time: int) -> int:
    """The population at a later time, if it stays steady."""
    laps, phase = divmod(time - len(populations), period)
    before, last = int(populations[phase - 2 * period]), int(populations[phase - period])
    return last + (laps + 1) * (last - before)
