"""Which axes of an array are its rows and columns."""

import operator
import reprlib

from lifestep._base.types import Axes

MOST_CHANNELS = 4


def axis_order(shape: tuple[int, ...], axes: Axes) -> tuple[int, ...]:
    """The batch's axes, then the rows, then the columns."""
    dimensions = len(shape)
    if axes is None:
        if dimensions > 2 and 0 < shape[-1] <= MOST_CHANNELS < min(shape[-3:-1]):
            raise ValueError(
                f"board has shape {shape}, which could be images with channels last; give "
                f"axes=({dimensions - 3}, {dimensions - 2}) for boards of {shape[-3]} x "
                f"{shape[-2]}, or axes=({dimensions - 2}, {dimensions - 1}) for boards of "
                f"{shape[-2]} x {shape[-1]}"
            )
        return tuple(range(dimensions))
    advice = "it must name the axis of rows and the axis of columns, like (0, 1)"
    try:
        pair = list(map(operator.index, axes))
    except TypeError:
        raise TypeError(f"axes is {reprlib.repr(axes)}; {advice}") from None
    if stray := [axis for axis in pair if not -dimensions <= axis < dimensions]:
        raise ValueError(f"axes includes {stray[0]}, but the board has {dimensions} dimensions")
    pair = [axis % dimensions for axis in pair]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise ValueError(f"axes is {reprlib.repr(axes)}; {advice}")
    return (*(axis for axis in range(dimensions) if axis not in pair), *pair)
