"""Checking that a steady gain in population comes from guns or puffers, and finding their period.

The population alone misleads in two ways. A sawtooth gains steadily for a long time, and then
stops. And the population's period is seldom that of the cells: two guns that fire in turn halve it,
and ships whose populations waver can multiply it.
"""

from math import gcd, lcm

import numpy as np

from lifestep._analysis.cell_lists import BLOCK, live_cells, universe_with
from lifestep._analysis.islands import Envelope, clusters
from lifestep._analysis.orbits import first_return, stepped
from lifestep._analysis.populations import predicted
from lifestep._base.boxes import extent
from lifestep._base.progress import Report
from lifestep._base.types import CellList, Cells, Counts
from lifestep._kernel.workers import ALONE
from lifestep._storage.universe import Universe

_LOOK_AHEAD = 1024  # times the sum of the pattern's age and size
_LONGEST_STRIDE = 1 << 60
_MOST_IN_TURN = 32  # sources that take turns, and so divide the population's period
ENVELOPE_STRIDE = 4  # generations in which no ship can leave a wide gap in its envelope


def steady_until(
    universe: Universe, populations: Counts, period: int, report: Report
) -> int | None:
    """The last time at which the population is seen to be as predicted, or None if it always is.

    The last of the populations is the universe's own. Only a quadtree can afford to look so far.
    """
    time = len(populations) - 1
    end = _LOOK_AHEAD * (time + max(map(extent, universe.box())))
    state = universe.copy()
    while time < end:
        stride = 8 << time.bit_length()  # a quadtree is quickest at large powers of two
        later = time + state.advance(min(stride, _LONGEST_STRIDE), ALONE)
        report(0)
        if later > time:
            expected = predicted(populations, period, later)
            if state.populations().item() != expected:
                return time
        time = later
    return None


def source_period(universe: Universe, steady_period: int, watch: int, report: Report) -> int | None:
    """The least time in which every gun and puffer repeats, if they all are seen to.

    A source is an island that does not repeat alone. `watch` must be at least the period of the
    population, so that the envelope joins each source to its latest output.
    """
    envelope = Envelope(universe, report)
    cells = envelope.watch(2 * watch, ENVELOPE_STRIDE)
    present = envelope.state
    later = stepped(present, lcm(steady_period, 12), report)
    periods = []
    for alike in envelope.islands(cells).values():
        island = alike[0]
        if _repeats_alone(island, present, watch, report):
            continue
        # What a puffer has left behind does not move with it, so only what changes is followed.
        # Nothing changes about a gun, unless its stream holds stray ships.
        changes = (_blocks(present, island) != _blocks(later, island)).any(1)
        parts = clusters(island[changes], watch, report) if changes.any() else []
        puffers = [part for part in parts if not _repeats_alone(part, present, watch, report)]
        gun = island[~changes]
        for source in puffers or [gun]:
            period = _period_of(source, bool(puffers), present, steady_period, report)
            if period is None:
                return None
            periods.append(period)
    if not periods:
        return None
    if max(periods) > watch:  # an oscillator that is slower than the watch looks like a gun
        return source_period(universe, steady_period, max(periods), report)
    return lcm(*periods)


def _repeats_alone(cells: CellList, like: Universe, longest: int, report: Report) -> bool:
    alone = universe_with(cells - cells[0], like.settings)
    return first_return(alone, range(1, longest + 1), report) is not None


def _blocks(universe: Universe, cells: CellList) -> Cells:
    """The states of the nine places around each cell."""
    places = cells[:, None] + BLOCK
    return np.asarray(universe.get((places[..., 0], places[..., 1])))


def _period_of(
    source: CellList, may_move: bool, present: Universe, steady_period: int, report: Report
) -> int | None:
    """The least time after which some cells are there again with the same neighbours.

    They must be so twice running, or they might have been mistaken for those of a twin.
    """
    if not len(source):
        return None
    blocks = _blocks(present, source)
    sample = source[:: 1 + len(source) // 16]  # a few cells, to rule out most shifts cheaply
    state = present.copy()
    for period in range(1, _MOST_IN_TURN * steady_period + 1):
        sources_in_turn = period // gcd(period, steady_period)
        if sources_in_turn > _MOST_IN_TURN:
            continue
        state.step(present.generation + period - state.generation, ALONE, report)
        shifts = np.zeros((1, 2), np.int64)
        if may_move:
            shifts = live_cells(state) - source[0]
            shifts = shifts[(abs(shifts) <= period).all(1)]  # nothing is faster than light
        places = shifts[:, None] + sample
        is_likely = state.get((places[..., 0], places[..., 1])).all(1)
        for shift in shifts[is_likely]:
            if np.array_equal(blocks, _blocks(state, source + shift)):
                again = stepped(state, period, report)
                if np.array_equal(blocks, _blocks(again, source + 2 * shift)):
                    return period
    return None
