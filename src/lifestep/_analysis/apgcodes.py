"""Catagolue's name for an object. docs/patterns.md describes it."""

import re
from itertools import compress

import numpy as np

from lifestep._analysis.orbits import Orbit
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Cells, Counts, Mask
from lifestep._files.apgcode import DIGITS, GAPS, STRIP_ROWS
from lifestep._rules.rule import Rule
from lifestep._rules.tables import symmetries

_WEIGHTS = 1 << np.arange(STRIP_ROWS, dtype=np.uint8)
_TO_DIGITS = bytes.maketrans(bytes(range(len(DIGITS))), DIGITS.encode())
_GAP_LENGTHS: Counts = np.array([len(gap) for gap in GAPS])
_LONGEST_GAP = len(GAPS) - 1


def oversized(period: int, displacement: tuple[int, int], population: int) -> str:
    return f"ov_{_prefix(period, displacement, population)}"


def _prefix(period: int, displacement: tuple[int, int], population: int) -> str:
    return f"q{period}" if any(displacement) else f"p{period}" if period > 1 else f"s{population}"


def apgcode(orbit: Orbit, rule: Rule) -> str:
    """The least text of any phase, turned in any way that leaves the rule alone."""
    spans, turns = orbit.spans(), symmetries(rule)
    is_shortest = np.ones((len(turns), orbit.period), np.bool_)
    if orbit.period > 2:  # or else measuring them takes longer than writing them all
        is_shortest = (lengths := _lengths(orbit.frames[:-1], spans, turns)) == lengths.min()
    views = {}
    for phase in np.flatnonzero(is_shortest.any(0)).tolist():
        rows, columns = (slice(starts[phase], stops[phase]) for starts, stops in spans)
        cells = orbit.frames[phase, rows, columns]
        for view in (turn(cells) for turn in compress(turns, is_shortest[:, phase].tolist())):
            views[view.shape, view.tobytes()] = view
    text = min(map(_text, views.values()), key=lambda text: (len(text), text))
    return f"x{_prefix(orbit.period, orbit.displacement, int(cells.sum()))}_{text}"


def _text(cells: Cells) -> str:
    rows, columns = cells.shape
    strips = np.zeros((-(-rows // STRIP_ROWS), STRIP_ROWS, columns), np.uint8)
    strips.reshape(-1, columns)[:rows] = cells
    digits = (_WEIGHTS @ strips).tobytes().translate(_TO_DIGITS).decode()
    text = "z".join(digits[at : at + columns].rstrip("0") for at in range(0, len(digits), columns))
    return re.sub(f"0{{2,{_LONGEST_GAP}}}", lambda zeros: GAPS[len(zeros[0])], text)


def _lengths(
    phases: Cells, spans: tuple[tuple[Counts, Counts], ...], turns: tuple[Symmetry, ...]
) -> Counts:
    """One more than the length of each text, as (turn, phase). Writing them all would be slow."""
    count, lengths = len(phases), {}
    for transposes in {turn.transposes for turn in turns}:
        (tops, bottoms), (lefts, rights) = spans[::-1] if transposes else spans
        strips = -((tops - bottoms) // STRIP_ROWS)
        down = STRIP_ROWS * np.arange(strips.max())
        # Each strip's first row, counting strips from the top and then from the bottom.
        starts = np.stack([tops[:, None] + down, bottoms[:, None] - STRIP_ROWS - down])
        used = _used_columns(phases, starts, transposes)
        strip, column = np.divmod(np.flatnonzero(used), used.shape[-1])
        is_first = np.ones(len(strip), np.bool_)
        is_first[1:] = strip[1:] != strip[:-1]
        firsts = np.flatnonzero(is_first)
        gaps = np.zeros_like(column)
        gaps[1:] = column[1:] - column[:-1] - 1
        gaps[firsts] = 0
        owner = strip[firsts] // len(down)
        inner = np.add.reduceat(_gap_length(gaps) + 1, firsts)
        leads = column[firsts] - lefts[owner % count]
        tails = rights[owner % count] - 1 - np.maximum.reduceat(column, firsts)
        for flips_columns, lead in enumerate((leads, tails)):
            totals = np.bincount(owner, inner + _gap_length(lead)).reshape(2, count) + strips
            for flips_rows in 0, 1:
                lengths[transposes, flips_rows, flips_columns] = totals[flips_rows]
    return np.array([lengths[turn] for turn in turns], np.int64)


def _used_columns(phases: Cells, starts: Counts, transposes: bool) -> Mask:
    """Where a strip's column has any life, as (..., phase, strip, column)."""
    # Dead margins, wider than a strip, let the frames be treated as one long row.
    shift, flat = 1 if transposes else phases.shape[2], phases.ravel()
    used = flat.copy()
    for row in range(1, STRIP_ROWS):
        used[: -row * shift] |= flat[row * shift :]
    lines = used.reshape(phases.shape).swapaxes(1, 2) if transposes else used.reshape(phases.shape)
    starts = starts.clip(0, len(lines[0]) - STRIP_ROWS)
    return np.asarray(lines[np.arange(len(phases))[:, None], starts], np.bool_)


def _gap_length(zeros: Counts) -> Counts:
    if zeros.max() <= _LONGEST_GAP:
        return _GAP_LENGTHS[zeros]
    return zeros // _LONGEST_GAP * len(GAPS[-1]) + _GAP_LENGTHS[zeros % _LONGEST_GAP]
