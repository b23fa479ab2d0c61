"""The frames of a run, as a GIF or an MP4."""

from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lifestep._base.arguments import check_generations, whole_number
from lifestep._base.boxes import Box, enclosing
from lifestep._base.progress import Report, silent
from lifestep._files import gif, mp4
from lifestep._files.replacing import FilePath, check_replaceable, replacing
from lifestep._files.writing import as_world, ending
from lifestep._pictures.render import MOST_BOARDS, draw, frame
from lifestep._world import World
from lifestep._world.indexing import fixed_window

if TYPE_CHECKING:
    from PIL.Image import Image

ENCODERS = {"gif": gif, "mp4": mp4}


class Style(NamedTuple):
    every: int = 1
    fps: float = 10
    scale: int | None = None


def animate(
    path: FilePath,
    world_or_board: object,
    generations: int,
    *,
    every: int = 1,
    fps: float = 10,
    scale: int | None = None,
    window: Any = None,
) -> None:
    """Save the present and the next `generations` as a film, leaving the world as it was.

    Parameters
    ----------
    path
        A name ending in ``.gif``, which loops, or ``.mp4``. A failed or interrupted write leaves an
        old file whole.
    world_or_board
        A `World`, or a board, which is run as Life with dead edges. A batch shows its first 64
        boards side by side.
    every
        Generations from one frame to the next.
    fps
        Frames a second, up to 50 in a GIF and 240 in an MP4.
    scale
        Pixels along the side of a cell. By default small boards are enlarged, and those over 2048
        cells a side are reduced, with shades for density.
    window
        The cells to show, like ``numpy.s_[0:50, 0:80]``. By default the whole board, or all of the
        open plane that is alive in any frame.
    """
    generations, style = check_generations(generations), Style(every, fps, scale)
    world = as_world(world_or_board)
    check(path, world, style, window)
    write(path, world, generations, style, window)


def check(path: FilePath, world: World, style: Style, window: Any = None) -> None:
    name, compress = ending(path)
    if name not in ENCODERS or compress:
        raise ValueError(f"{path}: an animation's name must end in .gif or .mp4")
    check_style(name, world, style, window)
    check_replaceable(path)


def check_style(name: str, world: World, style: Style, window: Any) -> None:
    (every, fps, scale), encoder = style, ENCODERS[name]
    whole_number(every, "every", least=1)
    if scale is not None:
        whole_number(scale, "scale", least=1)
    if not isinstance(fps, Real):
        raise TypeError(f"fps is {fps!r}; it must be a number")
    if not 0.01 <= fps <= encoder.FASTEST:
        raise ValueError(f"fps is {fps}; a .{name} shows 0.01 to {encoder.FASTEST} frames a second")
    with world._lock():
        box = world._universe.box() if window is None else _window_box(world, window)
    encoder.check(frame(world._universe, box, scale).size)


def write(
    path: FilePath,
    world: World,
    generations: int,
    style: Style,
    window: Any = None,
    report: Report = silent,
) -> None:
    """Each frame is written at once, so none are kept."""
    with replacing(path) as stream:
        images = film(world, generations, style, window, report)
        ENCODERS[ending(path)[0]].write(stream, images, float(style.fps))


def film(
    world: World, generations: int, style: Style, window: Any, report: Report = silent
) -> Iterator["Image"]:
    frames = range(0, generations + 1, style.every)
    shown = _first_boards(world)
    box = _reach(shown, frames, report) if window is None else _window_box(shown, window)
    framing = frame(world._universe, box, style.scale)
    for _ in _visit(shown, frames, report):
        yield draw(shown._universe, framing)


def _first_boards(world: World) -> World:
    """A copy, with no more boards than a picture has."""
    if world._universe.boards <= MOST_BOARDS:
        return world.copy()
    with world._lock():
        return World._of(world._universe.take(np.arange(MOST_BOARDS)))


def _visit(world: World, frames: range, report: Report) -> Iterator[int]:
    for done in frames:
        world.step(frames.step if done else 0)
        report(done)
        yield done


def _reach(world: World, frames: range, report: Report) -> Box:
    """One frame for the whole animation, with a dead cell to spare along open axes."""
    box = world._universe.box()
    if any(world._universe.settings.open):
        scout = world.copy()
        for _ in _visit(scout, frames, report):
            box = enclosing(box, scout._universe.box())
    rows, columns = (
        range(span.start - is_open, span.stop + is_open)
        for span, is_open in zip(box, world._universe.settings.open, strict=True)
    )
    return rows, columns


def _window_box(world: World, window: Any) -> Box:
    universe, slices = world._universe, fixed_window(world._universe, window)[1:]
    rows, columns = (
        range(part.start, part.stop, part.step or 1) if is_open else whole[part]
        for part, whole, is_open in zip(slices, universe.box(), universe.settings.open, strict=True)
    )
    if not (rows and columns and rows.step == columns.step == 1):
        raise ValueError("window must hold some cells, and have no steps")
    return rows, columns
