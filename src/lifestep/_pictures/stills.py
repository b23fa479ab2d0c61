"""Drawing a board, or the first boards of a batch side by side, and saving that as a PNG."""

import io
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from lifestep._base.boxes import extent
from lifestep._base.types import Cells
from lifestep._pictures.framing import Framing, choose_framing
from lifestep._storage.universe import Universe

if TYPE_CHECKING:
    from PIL.Image import Image

# A pixel is a shade from 0, which is dead, to 255, which is alive.
_PALETTE = np.linspace((255, 255, 255), (16, 32, 64), 256).astype(np.uint8).tobytes()
_ALIVE = 255
_FAINTEST = 80  # a dot of a reduced picture with any life in it
_GAP = 96  # between boards
_GRID = 48  # between cells
# These are the palest and darkest marks on lone life. A single cell must show against its mark.
_MARKS_ON_SQUARES = 40, _ALIVE
_MARKS_ON_CELLS = 0, 112

_SMALLEST_GRID_CELL = 8  # Lines would hide cells of fewer pixels.
_COMPRESSION = 4  # This is four times as fast as Pillow's default, for files a tenth larger.


def require_pillow() -> None:
    try:
        import PIL.Image  # noqa: F401
    except ImportError:
        raise ImportError(
            'pictures need Pillow; run pip install ".[images]" in the lifestep checkout'
        ) from None


def check_png(universe: Universe, scale: int | None, window: Any) -> None:
    """Raise what `still_png` would, before a file is opened."""
    choose_framing(universe, scale, window)
    require_pillow()


def still_png(universe: Universe, scale: int | None = None, window: Any = None) -> bytes:
    framing = choose_framing(universe, scale, window)
    return as_png(draw(universe, framing), is_enlarged=framing.pixels_per_dot > 1)


def notebook_png(universe: Universe) -> bytes | None:
    """A world's picture, or None if it has no cells at all or Pillow is missing."""
    with suppress(ImportError):
        if universe.board_count and all(universe.box()):
            return still_png(universe)
    return None


def as_png(image: "Image", is_enlarged: bool = True) -> bytes:
    # Only an enlarged picture repeats its rows. For any other, Z_RLE is twice as fast.
    strategy = zlib.Z_DEFAULT_STRATEGY if is_enlarged else zlib.Z_RLE
    stream = io.BytesIO()
    # Saving leaves its options on the image, where they would upset the GIF encoder.
    image.copy().save(stream, "PNG", compress_level=_COMPRESSION, compress_type=strategy)
    return stream.getvalue()


def draw(universe: Universe, framing: Framing) -> "Image":
    from PIL import Image

    (down, across), (rows, columns) = framing.table, framing.dots
    places = np.full((down, rows + 1, across, columns + 1), _GAP, np.uint8)
    marks = _MARKS_ON_SQUARES if framing.cells_per_dot > 1 else _MARKS_ON_CELLS
    for board, shades in enumerate(_shades(universe, framing)):
        marked = _mark_lone_life(shades, *marks) if framing.marks_lone_life else shades
        row, column = divmod(board, across)
        places[row, :rows, column, :columns] = marked
    dots = places.reshape(down * (rows + 1), -1)[:-1, :-1]  # No gap follows the last board.
    image = Image.fromarray(dots).resize(framing.size, Image.Resampling.NEAREST)
    if framing.pixels_per_dot >= _SMALLEST_GRID_CELL:
        _draw_grid(image, framing.pixels_per_dot)
    image.putpalette(_PALETTE)
    return image


def _shades(universe: Universe, framing: Framing) -> Cells:
    """The shade of each dot of each board."""
    boards = np.arange(framing.boards, dtype=np.intp)
    if not (framing.boards and all(framing.box)):
        return np.zeros((framing.boards, *framing.dots), np.uint8)
    if framing.cells_per_dot == 1:
        return universe.read(boards, framing.box) * np.uint8(_ALIVE)
    side = framing.cells_per_dot
    shown = universe.take(boards) if universe.board_count > len(boards) else universe
    densities = shown.densities(framing.box, side)
    darkness = np.multiply(densities, _ALIVE - _FAINTEST, dtype=np.float32)
    # The last row and column of dots may cover fewer cells than the others.
    last_height, last_width = (extent(span) % side or side for span in framing.box)
    darkness[:, -1, :] *= side / last_height
    darkness[:, :, -1] *= side / last_width
    shades: Cells = np.ceil(darkness, out=darkness).astype(np.uint8)
    shades.clip(0, _ALIVE - _FAINTEST, out=shades)
    shades += (shades > 0) * np.uint8(_FAINTEST)
    return shades


def _mark_lone_life(shades: Cells, palest: int, darkest: int) -> Cells:
    """Put a mark of 12 x 12 dots on all life, since one dot is too small to see.

    Marks fade as they crowd together, and are palest where they cover a third of the page. So a
    lone cell or a stream of gliders stands out, and a field of ash keeps its detail.
    """
    from PIL import Image, ImageFilter

    # For speed, the marks are made on a grid of squares, each of 4 x 4 dots.
    rows, columns = shades.shape
    padded = np.pad(shades, [(0, -rows % 4), (0, -columns % 4)])
    bands = padded.reshape(-1, 4, padded.shape[1])
    has_life = bands.max(axis=1).view(np.uint32) != 0  # One word holds the four columns.
    spread = Image.fromarray(has_life * np.uint8(255)).filter(ImageFilter.BoxBlur(1))
    marks = (np.asarray(spread) > 0) * np.uint8(255)  # the squares and their eight neighbours

    # Shrinking the marks gives the share of each neighbourhood that they cover, from 0 to 255.
    height, width = marks.shape
    neighbourhoods = max(1, width // 24), max(1, height // 24)
    covered = np.asarray(Image.fromarray(marks).resize(neighbourhoods, Image.Resampling.BILINEAR))
    strength = (darkest * (1 - covered / 85)).clip(palest).astype(np.uint8)
    smoothed = Image.fromarray(strength).resize((width, height), Image.Resampling.BILINEAR)
    faded = np.minimum(marks, np.asarray(smoothed))
    np.maximum(bands, faded.repeat(4, axis=1)[:, None, :], out=bands)
    return padded[:rows, :columns]


def _draw_grid(image: "Image", spacing: int) -> None:
    """The lines take the top row and left column of each cell, so the picture keeps its size."""
    width, height = image.size
    for row in [*range(0, height, spacing), height - 1]:
        image.paste(_GRID, (0, row, width, row + 1))
    for column in [*range(0, width, spacing), width - 1]:
        image.paste(_GRID, (column, 0, column + 1, height))
