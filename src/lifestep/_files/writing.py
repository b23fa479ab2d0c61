"""Writing a world to a path, an open file or text."""

import gzip
import io
import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import IO, Any, BinaryIO, cast

from lifestep._files.comments import decode
from lifestep._files.formats import FORMATS, Writer, writer
from lifestep._files.replacing import FilePath, name_of, replacing
from lifestep._world import World

_COMPRESSION = 4  # five times as fast as 6, for files a tenth larger


def write(path: FilePath | IO[Any], world_or_board: object, *, format: str | None = None) -> None:
    """Save a world, or a board as Life with dead edges.

    Parameters
    ----------
    path
        A name or an open file. A failed or interrupted write leaves an old file of that name whole.
    format
        By default the name's ending, or RLE for an open file that has none. ``"npz"`` holds all of
        any world. ``"rle"``, ``"mc"`` and ``"cells"`` hold all of most. ``"npy"`` and ``"json"``
        hold the cells alone, and ``"png"`` is a picture. A further ``.gz`` compresses.

    Raises
    ------
    ValueError
        If the world would not resume as it was from this format, naming those that would do.
    """
    world = as_world(world_or_board)
    with world._lock():
        if not hasattr(path, "write"):
            name, compress = choose_format(path) if format is None else _named_format(format)
            save(path, [world], writer(name, [world]), compress)
            return
        own, _ = ending(name_of(path))
        name, compress = _named_format(format or (own if own in FORMATS else "rle"))
        if not _takes_text(path):
            send(cast(BinaryIO, path), [world], writer(name, [world]), compress)
        elif FORMATS[name].text and not compress:
            path.write(dumps(world, name))
        else:
            raise TypeError("the file is open for text, and this format is not; open it with 'wb'")


def dumps(world_or_board: object, format: str = "rle") -> str:
    """The text that `write` would save, as ``"rle"``, ``"cells"``, ``"mc"`` or ``"json"``.

    Examples
    --------
    >>> dumps([[0, 1], [1, 1]], "json")
    '[[0,1],[1,1]]\\n'
    """
    name, compress = _named_format(format)
    if compress or not FORMATS[name].text:
        raise ValueError(f"format {format!r} is not text; write it to a file or an io.BytesIO")
    write(stream := io.BytesIO(), world_or_board, format=name)
    return decode(stream.getvalue())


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


def choose_format(path: FilePath) -> tuple[str, bool]:
    if (chosen := ending(path))[0] not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise ValueError(
            f"{path}: the name must end in one of {endings}; animate makes .gif and .mp4"
        )
    return chosen


def _named_format(format: object) -> tuple[str, bool]:
    if not isinstance(format, str) or (chosen := ending(f".{format}"))[0] not in FORMATS:
        raise ValueError(f"format is {format!r}; it must be one of {', '.join(FORMATS)}")
    return chosen


def save(path: FilePath, worlds: Sequence[World], write_world: Writer, compress: bool) -> None:
    with replacing(path) as file:
        send(file, worlds, write_world, compress)


def send(file: BinaryIO, worlds: Sequence[World], write_world: Writer, compress: bool) -> None:
    with (
        gzip.GzipFile("", "wb", _COMPRESSION, file, mtime=0)
        if compress
        else nullcontext(file) as stream
    ):
        for world in worlds:
            write_world(cast(BinaryIO, stream), world)


def as_world(world_or_board: object) -> World:
    return world_or_board if isinstance(world_or_board, World) else World(world_or_board)
