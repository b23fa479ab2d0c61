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


def gain(populations: Counts, period: int) -> int:
    return int(populations[-1] - populations[-1 - period])


def first_agreeing(one: Counts, other: Counts | int) -> int:
    """From where on the two are equal."""
    return int(np.flatnonzero(one != other).max(initial=-1)) + 1


def regular_from(populations: Counts, period: int) -> int:
    """From where on each period gains what the last one does."""
    return first_agreeing(populations[period:] - populations[:-period], gain(populations, period))


def is_level(populations: Counts) -> bool:
    """Whether it only wavers of late, as it does when many periods are mixed."""
    sixth = len(populations) // 6
    lately = populations[-3 * sixth :].reshape(3, sixth)
    return bool(np.ptp(lately.mean(1)) <= lately.std() / 16)
