"""A world as text: letters for `print`, and block and Braille characters for a terminal."""

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import box_at, extent
from lifestep._base.types import Shares
from lifestep._storage.universe import Universe

_MOST_BOARDS, _MOST_ROWS, _MOST_COLUMNS = 8, 200, 200

_HALF_BLOCKS = np.array(list(" \N{UPPER HALF BLOCK}\N{LOWER HALF BLOCK}\N{FULL BLOCK}"))
_BRAILLE = np.array([" ", *map(chr, range(0x2801, 0x2900))])
# A Braille character has four rows of two dots. In row order, each dot has a bit in the character's
# code, and a share of the usual density above which it is lit.
_BITS = np.array([1, 8, 2, 16, 4, 32, 64, 128], np.int64)
_THRESHOLDS = np.array([0.0, 0.4, 0.6, 0.2, 0.1, 0.5, 0.7, 0.3])


def draw(universe: Universe) -> str:
    """Each board in `.` and `O`. Like NumPy, it shows only part of what is very large."""
    rows, columns = universe.box()
    first_boards = np.arange(min(universe.board_count, _MOST_BOARDS), dtype=np.intp)
    cells = universe.read(first_boards, (rows[:_MOST_ROWS], columns[:_MOST_COLUMNS]))
    letters = np.where(cells, ord("O"), ord(".")).astype(np.uint8)
    drawings = ["\n".join(row.tobytes().decode() for row in board) for board in letters]
    text = "\n\n".join(drawings)

    shown = [*cells.shape]
    whole = [universe.board_count, extent(rows), extent(columns)]
    if shown == whole:
        return text
    if universe.board_count == 1:
        shown, whole = shown[1:], whole[1:]
    shown_size, whole_size = (" x ".join(map(str, shape)) for shape in (shown, whole))
    return f"{text}\n(the first {shown_size} of {whole_size} cells)"


def draw_screen(
    universe: Universe, corner: tuple[int, int], size: tuple[int, int], zoom: int
) -> list[str]:
    """`size` lines and columns of characters, each 2**`zoom` cells wide and twice that tall.

    Such characters tile the plane, and `corner` is the place of the first one among them.
    """
    (top, left), (lines, columns) = corner, size
    if zoom > 0:
        width, height = 2**zoom, 2 ** (zoom + 1)
        box = box_at(top * height, left * width, lines * height, columns * width)
        characters = _braille(universe.densities(box, width // 2)[0])
    else:
        # Each half of a character shows one cell, and a magnified cell fills several halves.
        magnification = 2**-zoom
        down = [half // magnification for half in range(2 * top, 2 * (top + lines))]
        across = [column // magnification for column in range(left, left + columns)]
        box = range(down[0], down[-1] + 1), range(across[0], across[-1] + 1)
        picked = np.ix_([row - down[0] for row in down], [column - across[0] for column in across])
        halves = universe.densities(box, 1)[0][picked].astype(np.intp)
        characters = _HALF_BLOCKS[halves[::2] + 2 * halves[1::2]]
    whole_lines = characters.view(f"U{columns}").ravel().tolist()
    return [line.rstrip() for line in whole_lines]


def _braille(densities: Shares) -> NDArray[np.str_]:
    """Light more dots where there is more life, and at least one wherever there is any."""
    lines, columns = densities.shape[0] // 4, densities.shape[1] // 2
    dots = densities.reshape(lines, 4, columns, 2).swapaxes(1, 2).reshape(lines, columns, 8)
    usual = np.median(dots[dots > 0]) if dots.any() else 1
    lit = (dots > usual * _THRESHOLDS) @ _BITS
    fullest = np.where(dots.any(axis=2), _BITS[dots.argmax(axis=2)], 0)
    characters: NDArray[np.str_] = _BRAILLE[lit | fullest]
    return characters
