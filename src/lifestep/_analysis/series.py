"""What a series of populations suggests."""

import numpy as np

from lifestep._base.types import Counts


def lag(populations: Counts, length: int) -> int:
    """How long ago the last `length` changes of population were last made before, or 0."""
    changes, size = np.diff(populations)[::-1].tobytes(), populations.itemsize
    at = 0
    while (at := changes.find(changes[: length * size], at + 1)) > 0:
        if at % size == 0:
            return at // size
    return 0


def is_back(populations: Counts, lag: int) -> bool:
    return bool(lag and populations[-1] == populations[-1 - lag])


def first_agreeing(one: Counts, other: Counts | int) -> int:
    """From where on the two are equal."""
    return int(np.flatnonzero(one != other).max(initial=-1)) + 1


def gains(populations: Counts, period: int) -> Counts:
    return populations[period:] - populations[:-period]


def steady_from(populations: Counts, period: int) -> int:
    """From where on each period gains what the one before did. That may vary with the phase."""
    return first_agreeing(gains(gains(populations, period), period), 0)


def steady_period(populations: Counts) -> int:
    """The least that is steady throughout and fits four times, or 0."""
    periods = np.arange(1, len(populations) // 4 + 1)
    while len(periods):
        if not (start := steady_from(populations, periods[0])):
            return int(periods[0])
        # Where one period fails, most others do.
        at, periods = start - 1, periods[1:]
        steps = periods if 2 * at < len(populations) else -periods
        middle, end = populations[at + steps], populations[at + 2 * steps]
        periods = periods[end - middle == middle - populations[at]]
    return 0


def foretold(populations: Counts, period: int, time: int) -> int:
    """The population at a later time, if it stays steady."""
    laps = -((len(populations) - 1 - time) // period)
    before, last = populations[time - (laps + 1) * period :: period].tolist()
    return int(last + laps * (last - before))


def is_level(populations: Counts) -> bool:
    """Whether it only wavers of late, as it does when many periods are mixed."""
    sixth = len(populations) // 6
    lately = populations[-3 * sixth :].reshape(3, sixth)
    return bool(np.ptp(lately.mean(1)) <= lately.std() / 16)
