"""Writing a world to a path, an open file or text."""

import io
import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import IO, Any, BinaryIO, NamedTuple, Self

from lifestep._files.buffering import buffering, write_text
from lifestep._files.compression import compressing
from lifestep._files.formats import FORMATS
from lifestep._files.replacing import FilePath, name_of, replacing
from lifestep._files.text import check_comment_count, decode
from lifestep._pictures.stills import check_png, still_png
from lifestep._world import World, universe_of
from lifestep._world.indexing import check_unpackable


def write(
    path: FilePath | IO[Any],
    world_or_board: object,
    *,
    format: str | None = None,
    scale: int | None = None,
    window: Any = None,
) -> None:
    """Save a world, or a board as Life with dead edges.

    Parameters
    ----------
    path
        A name or an open file. A failed or interrupted write leaves an old file of that name whole.
    format
        By default the name's ending, or RLE for an open file that has none. ``"npz"`` holds all of
        any world. ``"rle"``, ``"mc"`` and ``"cells"`` hold all of most. ``"npy"`` and ``"json"``
        hold the cells alone, and ``"png"`` is a picture. A further ``.gz`` compresses.
    scale, window
        For a picture only, as in `animate`: the pixels along the side of a cell, and the cells to
        show, like ``numpy.s_[0:50, 0:80]``.

    Raises
    ------
    ValueError
        If the world would not resume as it was from this format, naming those that would do.
    """
    world = as_world(world_or_board)
    if format is not None:
        output = Output.for_format(format)
    elif hasattr(path, "write"):
        # Its name's ".gz" is ignored, since a file from gzip.open compresses by itself.
        suffix, _ = ending(name_of(path))
        output = Output(suffix if suffix in FORMATS else "rle")
    else:
        output = Output.for_name(path)
    output = output._replace(scale=scale, window=window)

    with universe_of(world):  # This locks it, so that no thread changes it after the check.
        output.check([world])
        if not hasattr(path, "write"):
            with replacing(path) as stream:
                output.send(stream, [world])
        elif not _takes_text(path):
            with buffering(path) as stream:
                output.send(stream, [world])
        elif output.is_text:
            content = io.BytesIO()
            output.send(content, [world])
            write_text(path, decode(content.getvalue()))
        else:
            raise TypeError("the file is open for text, and this format is not; open it with 'wb'")


def dumps(world_or_board: object, format: str = "rle") -> str:
    """The text that `write` would save, as ``"rle"``, ``"cells"``, ``"mc"`` or ``"json"``.

    Examples
    --------
    >>> dumps([[0, 1], [1, 1]], "json")
    '[[0,1],[1,1]]\\n'
    """
    if not Output.for_format(format).is_text:
        raise ValueError(f"format {format!r} is not text; write it to a file or an io.BytesIO")
    text = io.StringIO()
    write(text, world_or_board, format=format)
    return text.getvalue()


class Output(NamedTuple):
    """How worlds are to be written. Call `check` before `send`."""

    format: str  # It is a key of FORMATS.
    compress: bool = False
    cells_only: bool = False  # The caller accepts losing the rule, the edges and all the rest.
    scale: int | None = None
    window: Any = None

    @classmethod
    def for_name(cls, path: FilePath) -> Self:
        suffix, compress = ending(path)
        if suffix not in FORMATS:
            endings = ", ".join(f".{name}" for name in FORMATS)
            raise ValueError(
                f"{path}: the name must end in one of {endings}; animate makes .gif and .mp4"
            )
        return cls(suffix, compress)

    @classmethod
    def for_format(cls, format: object) -> Self:
        suffix, compress = ending(f".{format}")
        if not isinstance(format, str) or suffix not in FORMATS:
            raise ValueError(f"format is {format!r}; it must be one of {', '.join(FORMATS)}")
        return cls(suffix, compress)

    @property
    def is_text(self) -> bool:
        return FORMATS[self.format].text and not self.compress

    def check(self, worlds: Sequence[World]) -> None:
        """Refuse worlds that would not resume as they are."""
        chosen = FORMATS[self.format]
        if len(worlds) > 1 and not chosen.many_worlds:
            raise ValueError(f".{self.format} cannot hold {len(worlds)} boards; use .jsonl")
        if not chosen.is_picture and (self.scale is not None or self.window is not None):
            raise ValueError(
                f"scale and window are for a picture, and .{self.format} is not one; write a .png, "
                "or save a part of the cells as world[window]"
            )
        for world in worlds:
            with universe_of(world) as universe:
                if chosen.is_picture:
                    check_png(universe, self.scale, self.window)
                if chosen.write_cells:
                    check_unpackable(universe, universe.box())
            if loss := _loss(self.format, world, self.cells_only):
                others = [other for other in ("npz", "rle", "mc") if holds(other, world)]
                advice = " or ".join(f".{other}" for other in others)
                if chosen.write_cells:
                    advice += ", or world.to_numpy() for the cells alone"
                raise ValueError(f".{self.format} cannot hold {loss}; use {advice}")

    def send(self, file: BinaryIO, worlds: Sequence[World]) -> None:
        chosen = FORMATS[self.format]
        writer = chosen.write_cells if self.cells_only else chosen.write
        with compressing(file) if self.compress else nullcontext(file) as stream:
            for world in worlds:
                with universe_of(world) as universe:
                    if writer:
                        writer(stream, universe, world.comments)
                    else:
                        stream.write(still_png(universe, self.scale, self.window))


def holds(format: str, world: World) -> bool:
    """Whether a world would resume from a format."""
    try:
        return not _loss(format, world)
    except ValueError:
        return False


def _loss(format: str, world: World, cells_only: bool = False) -> str | None:
    """What a format would lose of a world. Losses that need other advice raise ValueError."""
    chosen = FORMATS[format]
    with universe_of(world) as universe:
        if universe.batch_shape and not chosen.batches:
            raise ValueError(
                f".{format} cannot hold a batch; use .npz, or .npy for the cells alone"
            )
        if chosen.comments:
            check_comment_count(len(world.comments))
        return None if cells_only else chosen.cannot_hold(universe, world.comments)


def _takes_text(file: Any) -> bool:
    try:
        file.write(b"")
    except TypeError:
        return True
    return False


def ending(path: FilePath) -> tuple[str, bool]:
    """The ending that names the format, without its dot, and whether ``.gz`` follows it."""
    name = os.path.basename(os.fsdecode(path)).lower()
    _, dot, suffix = name.removesuffix(".gz").rpartition(".")
    return suffix if dot else "", name.endswith(".gz")


def as_world(world_or_board: object) -> World:
    return world_or_board if isinstance(world_or_board, World) else World(world_or_board)
