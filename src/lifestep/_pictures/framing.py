"""Which cells a picture shows, and how large.

A picture is made of dots. A dot is one cell or, in a reduced picture, a square of cells. In an
enlarged picture each dot is a square of pixels. The boards of a batch stand one dot apart.
"""

from math import ceil, sqrt
from typing import Any, NamedTuple

from lifestep._base.arguments import check_window, whole_number
from lifestep._base.boxes import Box, divide_up, extent, squares_across
from lifestep._storage.universe import Universe

MOST_BOARDS = 64
_LONGEST_ROW = 16  # The last axis of a batch is shown as a row if it has this many boards or fewer.

# These are in pixels.
_LARGEST_CELL = 64
_ENLARGED_SIDE = 640  # A small picture is enlarged up to this.
_SCREEN_SIDE = 1024  # A larger picture may be shrunk by its viewer, so lone life is marked.
_REDUCED_SIDE = 2048  # A large picture is reduced to fit this.
_THINNEST_SIDE = 12
_LONGEST_SIDE = 2**16 - 1  # A GIF has 16 bits for a side.
_LARGEST_AREA = 2**26


class Framing(NamedTuple):
    box: Box
    boards: int
    table: tuple[int, int]  # places for boards, down and across
    cells_per_dot: int = 1  # along a side
    pixels_per_dot: int = 1  # along a side
    marks_lone_life: bool = False

    @property
    def dots(self) -> tuple[int, int]:
        """The rows and columns of dots in one board. An image cannot be empty."""
        rows, columns = squares_across(self.box, self.cells_per_dot)
        return max(1, rows), max(1, columns)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        (down, across), (rows, columns) = self.table, self.dots
        width = (across * (columns + 1) - 1) * self.pixels_per_dot
        height = (down * (rows + 1) - 1) * self.pixels_per_dot
        if self.cells_per_dot > 1:  # A long, thin board would be reduced to a hairline.
            return max(width, _THINNEST_SIDE), max(height, _THINNEST_SIDE)
        return width, height


def choose_framing(
    universe: Universe, scale: int | None, window: Any, live: Box | None = None
) -> Framing:
    """Frame the caller's `window`, or else the `live` box, which is the present one by default.

    A cell is `scale` pixels along a side. With no scale, the picture's size suits a screen.
    """
    box = (live or universe.box()) if window is None else window_box(universe, window)
    boards = min(universe.board_count, MOST_BOARDS)
    framing = Framing(box, boards, _table(universe.batch_shape, max(1, boards)))
    if scale is not None:
        return _at_scale(framing, whole_number(scale, "scale", least=1))
    longest = max(map(extent, box))
    if window is None and longest > _REDUCED_SIDE:
        # Something lives on every edge of an open world's box, where it is easily overlooked.
        framing = framing._replace(box=with_margin(universe, box, longest // 64))
    return _to_suit_a_screen(framing)


def window_box(universe: Universe, window: Any) -> Box:
    """A caller's window. Its slices are coordinates on an open axis, and NumPy's on any other."""
    open_axes = universe.settings.open
    slices = check_window(window, open_axes)
    rows, columns = (
        range(part.start, part.stop, part.step or 1) if is_open else whole[part]
        for part, whole, is_open in zip(slices, universe.box(), open_axes, strict=True)
    )
    if not (rows and columns and rows.step == columns.step == 1):
        raise ValueError("window must hold some cells, and have no steps")
    return rows, columns


def with_margin(universe: Universe, box: Box, margin: int) -> Box:
    """The box with a margin of cells at both ends of each open axis."""
    rows, columns = (
        range(span.start - margin, span.stop + margin) if is_open else span
        for span, is_open in zip(box, universe.settings.open, strict=True)
    )
    return rows, columns


def _table(batch_shape: tuple[int, ...], boards: int) -> tuple[int, int]:
    has_rows = len(batch_shape) > 1 and 1 < batch_shape[-1] <= _LONGEST_ROW
    across = batch_shape[-1] if has_rows else ceil(sqrt(boards))
    return divide_up(boards, across), across


def _at_scale(framing: Framing, scale: int) -> Framing:
    framing = framing._replace(pixels_per_dot=scale)
    width, height = framing.size
    if max(width, height) > _LONGEST_SIDE or width * height > _LARGEST_AREA:
        raise ValueError(
            f"a picture of {width:,} x {height:,} pixels is too large; use a smaller scale, or none"
        )
    return framing


def _to_suit_a_screen(framing: Framing) -> Framing:
    longest_side = max(framing.size)
    if longest_side <= _SCREEN_SIDE:
        scale = min(max(1, _ENLARGED_SIDE // longest_side), _LARGEST_CELL)
        return framing._replace(pixels_per_dot=scale)
    cells_per_dot = 1
    for span, places in zip(framing.box, framing.table, strict=True):
        dots_per_board = (_REDUCED_SIDE + 1) // places - 1
        cells_per_dot = max(cells_per_dot, divide_up(extent(span), dots_per_board))
    # Dots whose side is a round number in binary cut a quadtree's nodes in few different places.
    # That makes the picture of a vast, regular pattern about ten times as quick.
    unit = 1 << max(0, cells_per_dot.bit_length() - 5)
    cells_per_dot = divide_up(cells_per_dot, unit) * unit
    return framing._replace(cells_per_dot=cells_per_dot, marks_lone_life=True)
