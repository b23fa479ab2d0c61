"""Proving that patterns are ash."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.catalogue import Catalogue, Entry
from lifestep._analysis.survey import Islands
from lifestep._base.types import Indices, Mask

_TOUCHING = 2.01  # cells no further apart share a neighbour; the rest allows for rounding
_COURSE = 7  # the floats in one
_PAIRS_AT_A_TIME = 1 << 18


def prove(islands: Islands, watch: int, catalogue: Catalogue) -> tuple[Mask, dict[int, Entry]]:
    """Which islands are part of ash, and entries by the numbers of their shapes.

    The islands kept apart for `watch` generations. That is for ever, if they stand still and repeat
    within that time, or if they fly together and all repeat at once within it.
    """
    shapes, numbers, owners, corners = islands
    entries = {}
    for number, shape in enumerate(shapes):
        if (entry := catalogue.entry(shape, watch)) and entry.period <= watch:
            entries[number] = entry
        elif owners[0] == owners[-1]:
            return np.zeros(len(owners), np.bool_), {}
    courses = np.zeros((len(shapes), _COURSE))
    courses[list(entries)] = np.frombuffer(b"".join(e.course for e in entries.values())).reshape(
        -1, _COURSE
    )
    courses = courses[numbers]
    is_ash = ~np.isin(owners, owners[courses[:, 0] == 0])
    if is_ash.any():
        meeting = _meeting(owners[is_ash], corners[is_ash], courses[is_ash], watch)
        is_ash &= ~np.isin(owners, list(meeting))
    return is_ash, entries


def _meeting(
    owners: Indices, corners: Indices, courses: NDArray[np.float64], watch: int
) -> set[int]:
    """The owners with a ship that may meet something. A *fleet* has one owner and velocity."""
    order = np.lexsort((courses[:, 1], courses[:, 2], owners))
    owners, periods = owners[order], courses[order, 0].astype(np.int64)
    boxes = courses[order, 1:].reshape(-1, 3, 2)  # the velocity, and the first and last corner
    boxes[:, 1:] += corners[order, None]
    changes = (owners[1:] != owners[:-1]) | (boxes[1:, 0] != boxes[:-1, 0]).any(1)
    starts = np.flatnonzero(np.concatenate([[True], changes]))
    stops, fleet_owners = np.append(starts[1:], len(owners)), owners[starts]
    fleets = np.minimum.reduceat(boxes, starts)
    fleets[:, 2] = np.maximum.reduceat(boxes[:, 2], starts)
    laps = np.lcm.reduceat(periods, starts)  # it may overflow, if it is far too long
    is_unproved = fleets[:, 0].any(1) & ((laps > watch) | (laps <= 0))
    meeting = set(fleet_owners[is_unproved].tolist())
    ships = np.flatnonzero(boxes[:, 0].any(1))
    first, last = (fleet_owners.searchsorted(owners[ships], side) for side in ("left", "right"))
    for ship, fleet in _close_pairs(boxes, ships, fleets, first, last):
        for near, _ in _close_pairs(boxes, ship, boxes, starts[fleet], stops[fleet]):
            meeting.update(owners[near].tolist())
            if len(meeting) == 1 and owners[0] == owners[-1]:
                return meeting
    return meeting


def _close_pairs(
    boxes: NDArray[np.float64],
    ships: Indices,
    others: NDArray[np.float64],
    starts: Indices,
    stops: Indices,
) -> Iterator[tuple[Indices, Indices]]:
    """Each ship with those in its range of the others that it will close with and touch."""
    counts = stops - starts
    at_a_time = max(1, _PAIRS_AT_A_TIME // counts.max(initial=1))
    for some in (slice(at, at + at_a_time) for at in range(0, len(ships), at_a_time)):
        ends = counts[some].cumsum()
        ship = ships[some].repeat(counts[some])
        other = np.arange(ends[-1]) + (stops[some] - ends).repeat(counts[some])
        mine, theirs = boxes[ship], others[other]
        closing = mine[:, 0] - theirs[:, 0]
        with np.errstate(divide="ignore"):  # level along an axis: in touch always, or never
            one_side = (theirs[:, 1] - mine[:, 2] - _TOUCHING) / closing
            other_side = (theirs[:, 2] - mine[:, 1] + _TOUCHING) / closing
        begins, ceases = np.minimum(one_side, other_side), np.maximum(one_side, other_side)
        begin, cease = np.maximum(*begins.T).clip(0), np.minimum(*ceases.T)
        is_close = (begin <= cease) & np.logical_or(*closing.T)
        yield ship[is_close], other[is_close]
