"""Proving in a few dozen looks that an open world does not repeat, because part of it flies away.

No box grows faster than a cell a generation, so looks far apart still bound all the boxes between
them. A world that had repeated would stay within those bounds for ever. For a pattern that sends
off a glider, this makes `settle` at least 40 times as fast.
"""

from lifestep._base.boxes import NOWHERE, Box, contains, enclosing
from lifestep._base.progress import Report, shifted, silent
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe

_SLOWEST = 16  # A ship is noticed if it takes no more generations than this to move a cell.
_LEAST_LIMIT = 256  # With a nearer limit, looking at fingerprints is as quick.


def escapes(universe: Universe, limit: int, workers: Workers, report: Report) -> bool:
    """Whether a lone board is shown to have no repeat in its next `limit` generations.

    If so it is left at the limit, and otherwise anywhere on the way.
    """
    if limit < _LEAST_LIMIT or not any(universe.settings.open):
        return False
    beyond = limit + limit // 8  # By then a ship has left the bounds, margins and all.
    seen = NOWHERE  # This encloses the boxes that were looked at.
    bounds = NOWHERE  # This encloses those in between as well.
    time, grown_at = 0, _LEAST_LIMIT
    while time < limit:
        box = universe.box()
        if not contains(seen, box):
            seen, grown_at = enclosing(seen, box), max(time, grown_at)
        elif time >= 2 * grown_at:  # It has long stopped spreading, so it may well repeat.
            return False
        longest = min(max(time, 64), (beyond - time) // _SLOWEST)
        power_of_two = 1 << (longest.bit_length() - 1)  # The tree takes these in one jump.
        stride = min(power_of_two, limit - time)
        bounds = enclosing(bounds, _widened(box, stride))
        universe.step(stride, workers, shifted(report, time))
        time += stride
    at_limit = universe.copy()
    try:
        universe.step(beyond - limit, workers, silent)
        box = universe.box()
        return all(box) and not contains(bounds, box)
    except ValueError:  # It has no room to go on.
        return False
    finally:
        universe.become(at_limit)


def _widened(box: Box, margin: int) -> Box:
    rows, columns = (range(span.start - margin, span.stop + margin) for span in box)
    return rows, columns
