"""Drawing a board, or the first boards of a batch side by side."""

import io
from math import ceil, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lifestep._base.boxes import Box, extent
from lifestep._base.types import Cells, Counts
from lifestep._storage.universe import Universe

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BOARDS = 64

_DEAD_COLOUR, _LIVE_COLOUR = (255, 255, 255), (16, 32, 64)
_PALETTE = np.linspace(_DEAD_COLOUR, _LIVE_COLOUR, 256).astype(np.uint8).tobytes()
_FAINTEST = 64  # the shade of a dot with any life in it, so that a lone glider still shows
_GAP = 96  # the shade between boards
_COMPRESSION = 4  # four times as fast as Pillow's default, for files a tenth larger
_LONGEST_ROW = 16  # boards, when the batch's own last axis is kept as a row

# In pixels
_LARGEST_CELL, _ENLARGED_SIDE, _REDUCED_SIDE = 16, 640, 2048
_LONGEST_SIDE, _LARGEST_AREA = 2**16 - 1, 2**26


class Framing(NamedTuple):
    """A picture is made of dots, each a square of cells, and boards are one dot apart."""

    box: Box
    side: int  # cells along a dot
    scale: int  # pixels along a dot
    boards: int
    places: tuple[int, int]  # for boards, down and across

    @property
    def dots(self) -> tuple[int, int]:
        """Of one board. An image cannot be empty."""
        down, across = (max(1, -(-extent(span) // self.side)) for span in self.box)
        return down, across

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        height, width = (
            (places * (dots + 1) - 1) * self.scale
            for places, dots in zip(self.places, self.dots, strict=True)
        )
        return width, height


def require_pillow() -> None:
    try:
        import PIL.Image  # noqa: F401
    except ImportError:
        raise ImportError(
            'pictures need Pillow; run pip install ".[images]" in the lifestep checkout'
        ) from None


def frame(universe: Universe, box: Box, scale: int | None = None) -> Framing:
    """For a box at `scale` pixels a cell, or by default at a size that suits a screen."""
    boards = min(universe.boards, MOST_BOARDS)
    places = _places(universe.batch_shape, max(1, boards))
    framing = Framing(box, 1, 1, boards, places)
    if scale is None:
        room = ((_REDUCED_SIDE + 1) // count - 1 for count in places)
        side = max(1, *(-(-extent(span) // dots) for span, dots in zip(box, room, strict=True)))
        scale = min(max(1, _ENLARGED_SIDE // max(framing.size)), _LARGEST_CELL)
        return framing._replace(side=side, scale=scale)
    width, height = (framing := framing._replace(scale=int(scale))).size
    if max(height, width) > _LONGEST_SIDE or height * width > _LARGEST_AREA:
        raise ValueError(
            f"a picture of {width:,} x {height:,} pixels is too large; use a smaller scale"
        )
    return framing


def _places(batch_shape: tuple[int, ...], boards: int) -> tuple[int, int]:
    is_table = len(batch_shape) > 1 and 1 < batch_shape[-1] <= _LONGEST_ROW
    across = batch_shape[-1] if is_table else ceil(sqrt(boards))
    return -(-boards // across), across


def draw(universe: Universe, framing: Framing) -> "Image":
    from PIL import Image

    (down, across), (rows, columns) = framing.places, framing.dots
    dots = np.full((down, rows + 1, across, columns + 1), _GAP, np.uint8)
    for board, shades in enumerate(_shades(universe, framing)):
        dots[board // across, :rows, board % across, :columns] = shades
    image = Image.fromarray(dots.reshape(down * (rows + 1), -1)[:-1, :-1])
    image.putpalette(_PALETTE)
    return image.resize(framing.size, Image.Resampling.NEAREST)


def _shades(universe: Universe, framing: Framing) -> Cells:
    """From 0 to 255, how alive each dot of each board is."""
    box, side, boards = framing.box, framing.side, np.arange(framing.boards)
    if not (all(box) and framing.boards):
        return np.zeros((framing.boards, 1, 1), np.uint8)
    if side == 1:
        return universe.read(boards, box) * np.uint8(255)
    each = map(universe.take, boards[:, None]) if universe.boards > 1 else [universe]
    return np.array([_shade(board.densities(box, side), box, side) for board in each])


def _shade(alive: Counts, box: Box, side: int) -> Cells:
    # As floats, since a square of the open plane may have more cells than an integer can count.
    shades = alive.astype(np.float32)
    shades *= (255 - _FAINTEST) / side**2
    for lines, span in zip((shades, shades.T), box, strict=True):
        lines[-1] *= side / (extent(span) % side or side)  # the last squares are cut short
    np.minimum(shades, 255 - _FAINTEST, out=shades)
    return np.rint(shades, out=shades).astype(np.uint8) + (alive > 0) * np.uint8(_FAINTEST)


def picture(universe: Universe) -> bytes:
    return as_png(draw(universe, frame(universe, universe.box())))


def as_png(image: "Image") -> bytes:
    """A copy is saved, since saving leaves its options on the image."""
    image.copy().save(stream := io.BytesIO(), "PNG", compress_level=_COMPRESSION)
    return stream.getvalue()


def notebook_png(universe: Universe) -> bytes | None:
    """A world's picture, or None for no cells at all, or without Pillow."""
    try:
        return picture(universe) if universe.boards and all(universe.box()) else None
    except ImportError:
        return None
