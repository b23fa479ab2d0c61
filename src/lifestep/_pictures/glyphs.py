"""Any part of a board as characters for a terminal, which are twice as tall as they are wide."""

import numpy as np

from lifestep._base.boxes import Box, box_at
from lifestep._base.types import Counts
from lifestep._storage.universe import LONE_BOARD, Universe

_HALF_BLOCKS = np.array(list(" \N{UPPER HALF BLOCK}\N{LOWER HALF BLOCK}\N{FULL BLOCK}"))
_BRAILLE = np.array([" ", *map(chr, range(0x2801, 0x2900))])
# For the dots of a Braille character, in row order: the bit of each, and the density that lights it
_BITS = np.array([1, 8, 2, 16, 4, 32, 64, 128])
_THRESHOLDS = np.array([0, 4, 6, 2, 1, 5, 7, 3]) / 10


def draw(
    universe: Universe, corner: tuple[int, int], size: tuple[int, int], zoom: int
) -> list[str]:
    """So many lines and columns, with 2**`zoom` cells across a character.

    `corner` is the place of the first character, among characters that tile the plane.
    """
    (top, left), (lines, columns) = corner, size
    if zoom > 0:
        dots = box_at(4 * top, 2 * left, 4 * lines, 2 * columns)
        glyphs = _BRAILLE[_dither(_populations(universe, dots, 1 << zoom - 1))]
    else:
        down, across = (
            [dot >> -zoom for dot in span] for span in box_at(2 * top, left, 2 * lines, columns)
        )
        box = range(down[0], down[-1] + 1), range(across[0], across[-1] + 1)
        picked = np.ix_([at - down[0] for at in down], [at - across[0] for at in across])
        cells = _populations(universe, box, 1)[picked]
        glyphs = _HALF_BLOCKS[cells[::2] + 2 * cells[1::2]]
    return [line.rstrip() for line in glyphs.view(f"U{columns}").ravel().tolist()]


def _populations(universe: Universe, dots: Box, side: int) -> Counts:
    """Of a box of squares, among those of so many cells a `side` that tile the plane."""
    alive = np.zeros((len(dots[0]), len(dots[1])), np.int64)
    rows, columns = window = tuple(
        range(max(span.start, live.start // side) * side, min(span.stop * side, live.stop))
        for span, live in zip(dots, universe.box(), strict=True)
    )
    if rows and columns and all(universe.box()):
        top, left = (
            part.start // side - span.start for part, span in zip(window, dots, strict=True)
        )
        if side == 1:
            found = universe.read(LONE_BOARD, (rows, columns))[0]
        else:
            found = universe.densities((rows, columns), side)
        alive[top : top + found.shape[0], left : left + found.shape[1]] = found
    return alive


def _dither(alive: Counts) -> Counts:
    """Light more dots where there is more life, and one wherever there is any."""
    lines, columns = alive.shape[0] // 4, alive.shape[1] // 2
    dots = alive.reshape(lines, 4, columns, 2).swapaxes(1, 2).reshape(lines, columns, 8)
    dense = np.median(alive[alive > 0]) if alive.any() else 1
    codes: Counts = ((dots > dense * _THRESHOLDS) @ _BITS) | _BITS[dots.argmax(2)] * dots.any(2)
    return codes
