"""Proving in a few dozen looks that an open world does not repeat, because part of it flies away.

No box grows faster than a cell a generation, so looks far apart still bound all the boxes between
them. A world that had repeated would stay within those bounds for ever.
"""

from lifestep._base.boxes import NOWHERE, Box, contains, enclosing
from lifestep._base.progress import Report, shifted, silent
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe

_SLOWEST = 16  # generations for each cell that the slowest ship to be noticed travels
_LEAST_LIMIT = 256  # nearer than this, looking at fingerprints is as quick


def escapes(universe: Universe, limit: int, workers: Workers, report: Report) -> bool:
    """Whether a lone board is shown to have no repeat in its next `limit` generations.

    If so it is left at the limit, and otherwise anywhere on the way.
    """
    if limit < _LEAST_LIMIT or not any(universe.settings.open):
        return False
    beyond, time = limit + limit // 8, 0
    bounds = seen = NOWHERE
    grown_at = _LEAST_LIMIT
    while time < limit:
        box = universe.box()
        if not contains(seen, box):
            seen, grown_at = enclosing(seen, box), max(time, grown_at)
        elif time >= 2 * grown_at:
            return False
        stride = min(max(time, 64), (beyond - time) // _SLOWEST)
        stride = min(1 << stride.bit_length() - 1, limit - time)
        bounds = enclosing(bounds, _widened(box, stride))
        universe.step(stride, workers, shifted(report, time))
        time += stride
    at_limit = universe.copy()
    try:
        universe.step(beyond - limit, workers, silent)
        return all(box := universe.box()) and not contains(bounds, box)
    except ValueError:  # it has no room to go on
        return False
    finally:
        universe.become(at_limit)


def _widened(box: Box, margin: int) -> Box:
    rows, columns = (range(span.start - margin, span.stop + margin) for span in box)
    return rows, columns
