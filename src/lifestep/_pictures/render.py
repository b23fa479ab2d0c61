"""Drawing the cells of a single board."""

import io
from typing import TYPE_CHECKING

import numpy as np

from lifestep._base.boxes import Box, extent
from lifestep._base.types import Cells
from lifestep._storage.universe import LONE_BOARD, Universe

if TYPE_CHECKING:
    from PIL.Image import Image

_DEAD_COLOUR, _LIVE_COLOUR = (255, 255, 255), (16, 32, 64)
_FAINTEST = 64  # the shade of a pixel with any life in it, so that a lone glider still shows

# In pixels
_LARGEST_CELL, _ENLARGED_SIDE, _REDUCED_SIDE = 16, 640, 2048
_LONGEST_SIDE, _LARGEST_AREA = 2**16 - 1, 2**26


def require_pillow() -> None:
    try:
        import PIL.Image  # noqa: F401
    except ImportError:
        raise ImportError(
            'pictures need Pillow; run pip install ".[images]" in the lifestep checkout'
        ) from None


def measure(box: Box, scale: int | None) -> tuple[int, int, int]:
    """The cells along a pixel's side, and the picture's width and height."""
    longest = max(1, *map(extent, box))
    side = 1 if scale else -(-longest // _REDUCED_SIDE)
    scale = scale or min(max(1, _ENLARGED_SIDE // longest), _LARGEST_CELL)
    height, width = (-(-extent(span) // side) * int(scale) for span in box)
    if max(height, width) > _LONGEST_SIDE or height * width > _LARGEST_AREA:
        raise ValueError(
            f"a picture of {width:,} x {height:,} pixels is too large; use a smaller scale"
        )
    return side, width, height


def draw(universe: Universe, box: Box, scale: int | None = None) -> "Image":
    """A box at `scale` pixels a cell, or by default at a size that suits a screen."""
    from PIL import Image

    shown = box[0] or range(1), box[1] or range(1)  # an image cannot be empty
    side, width, height = measure(shown, scale)
    image = Image.fromarray(
        _shades(universe, box, side) if all(box) else np.zeros((1, 1), np.uint8)
    )
    image.putpalette(np.linspace(_DEAD_COLOUR, _LIVE_COLOUR, 256).astype(np.uint8).tobytes())
    return image.resize((width, height), Image.Resampling.NEAREST)


def _shades(universe: Universe, box: Box, side: int) -> Cells:
    """From 0 to 255, how alive each square of so many cells a `side` is."""
    if side == 1:
        return universe.read(LONE_BOARD, box)[0] * np.uint8(255)  # type: ignore[no-any-return]
    alive = universe.densities(box, side)
    # As floats, since a square of the open plane may have more cells than an integer can count.
    down, across = (
        np.array([min(side, extent(span) - at) for at in range(0, extent(span), side)], float)
        for span in box
    )
    share = np.minimum(alive / np.outer(down, across), 1)
    shades: Cells = (_FAINTEST * (alive > 0) + (255 - _FAINTEST) * share).astype(np.uint8)
    return shades


def notebook_png(universe: Universe) -> bytes | None:
    """A world's picture, or None for a batch, for no cells at all, or without Pillow."""
    box = universe.box()
    if universe.boards != 1 or not all(box):
        return None
    try:
        image = draw(universe, box)
    except ImportError:
        return None
    image.save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()
