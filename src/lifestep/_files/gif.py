"""An animation of a world."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

from lifestep._base.arguments import check_generations, whole_number
from lifestep._base.boxes import Box, enclosing
from lifestep._base.progress import Report, silent
from lifestep._files.replacing import FilePath, check_replaceable, replacing
from lifestep._files.writing import ending
from lifestep._pictures.render import draw, measure, require_pillow
from lifestep._world import World
from lifestep._world.indexing import fixed_window

_FASTEST = 50  # viewers slow anything faster down to ten frames a second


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
    """Write a looping GIF of the present and the next `generations`, leaving the world as it was.

    Parameters
    ----------
    path
        A name ending in ``.gif``. A failed or interrupted write leaves an old file whole.
    world_or_board
        A `World`, or a board, which is run as Life with dead edges.
    every
        Generations from one frame to the next.
    fps
        Frames a second, up to 50.
    scale
        Pixels along the side of a cell. By default small boards are enlarged, and those over 2048
        cells a side are reduced, with shades for density.
    window
        The cells to show, like ``numpy.s_[0:50, 0:80]``. By default the whole board, or all of the
        open plane that is alive in any frame.
    """
    generations = check_generations(generations)
    world, style = World(world_or_board), Style(every, fps, scale)
    check(path, world, style, window)
    write(path, world, generations, style, window)


def check(path: FilePath, world: World, style: Style, window: Any = None) -> None:
    every, fps, scale = style
    if ending(path) != ("gif", False):
        raise ValueError(f"{path}: an animation's name must end in .gif")
    if world._universe.batch_shape:
        raise ValueError("a batch cannot be animated; pick one board of it")
    whole_number(every, "every", least=1)
    if scale is not None:
        whole_number(scale, "scale", least=1)
    if not isinstance(fps, Real):
        raise TypeError(f"fps is {fps!r}; it must be a number")
    if not 0.01 <= fps <= _FASTEST:
        raise ValueError(f"fps is {fps}; a GIF can show from 0.01 to {_FASTEST} frames a second")
    measure(world._universe.box() if window is None else _window_box(world, window), scale)
    require_pillow()
    check_replaceable(path)


def write(
    path: FilePath,
    world: World,
    generations: int,
    style: Style,
    window: Any = None,
    report: Report = silent,
) -> None:
    """Advance `world` to its last frame. Each frame is written at once, so none are kept."""
    from PIL import GifImagePlugin

    every, fps, scale = style
    frames = range(0, generations + 1, every)
    box = _reach(world, frames, report) if window is None else _window_box(world, window)
    with replacing(path) as stream:
        for done in _visit(world, frames, report):
            image = draw(world._universe, box, scale)
            if not done:
                stream.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            stream.writelines(GifImagePlugin.getdata(image, duration=10 * round(100 / fps)))
        stream.write(b";")  # the trailer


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
