"""Random boards."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestep._base.arguments import as_array, check_shape, over_batch
from lifestep._base.boxes import divide_up
from lifestep._base.types import Cells

_DRAWN_CELLS = 1 << 16
_FEW_CELLS = 1 << 13  # up to this many, it is quickest to draw a float for each


def soup(shape: Iterable[int], density: ArrayLike = 0.5, *, rng: Any = None) -> Cells:
    """A random uint8 board, or a batch of them.

    Parameters
    ----------
    shape
        ``(rows, columns)``, or ``(..., rows, columns)`` for a batch.
    density
        The chance that a cell is alive. For a batch it may be an array with one for each board.
    rng
        A seed, a generator, or anything else that `numpy.random.default_rng` takes.

    Examples
    --------
    >>> soup((2, 2, 4), density=[0, 1])[1]
    array([[1, 1, 1, 1],
           [1, 1, 1, 1]], dtype=uint8)
    """
    shape = check_shape(shape)
    generator = np.random.default_rng(rng)
    if not (isinstance(density, float) and 0 <= density <= 1):
        density = _check_density(density, shape[:-2])[..., None, None]
    if prod(shape) <= _FEW_CELLS:
        return np.less(generator.random(shape), density).view(np.uint8)
    chances = np.broadcast_to(density, (*shape[:-2], 1, 1)).reshape(-1, 1)
    return _draw(generator, chances, prod(shape[-2:])).reshape(shape)


def _check_density(density: ArrayLike, batch_shape: tuple[int, ...]) -> NDArray[np.float64]:
    chances = as_array(density)
    if chances.dtype.kind not in "biuf":
        raise TypeError(f"density is {density!r}; it must be a number from 0 to 1")
    stray = chances[~((chances >= 0) & (chances <= 1))]
    if stray.size:
        raise ValueError(f"density is {stray[0]}; it must be from 0 to 1")
    return over_batch(chances, batch_shape, "density").astype(np.float64)


def _draw(generator: "np.random.Generator", chances: NDArray[Any], area: int) -> Cells:
    cells = np.empty((len(chances), area), np.bool_)
    # A random byte settles all but one cell in 256, and only those need a second, finer draw.
    coarse = np.minimum(chances * 256, 255).astype(np.uint8)
    fine = chances * 256 - coarse
    boards_at_once = max(1, _DRAWN_CELLS // max(1, area))
    for first in range(0, len(cells), boards_at_once):
        boards = slice(first, first + boards_at_once)
        bounds, shares, lines = coarse[boards], fine[boards, 0], cells[boards]
        for start in range(0, area, _DRAWN_CELLS):
            part = lines[:, start : start + _DRAWN_CELLS]
            words = generator.integers(0, 2**64, divide_up(part.size, 8), np.uint64)
            random_bytes = words.astype("<u8", copy=False).view(np.uint8)
            draws = random_bytes[: part.size].reshape(part.shape)
            (ties,) = np.equal(draws, bounds, out=part).ravel().nonzero()
            np.less(draws, bounds, out=part)
            share = shares if len(part) == 1 else shares[ties // area]
            part.ravel()[ties] = generator.random(len(ties)) < share  # `ravel` gives a view
    return cells.view(np.uint8)
