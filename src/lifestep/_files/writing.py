"""Choosing a format by a file's name, and writing it."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import BinaryIO, Protocol, cast

from lifestep._files import json_lists, npy, plaintext, png, rle
from lifestep._files.replacing import FilePath, check_replaceable, replacing
from lifestep._world import World


class Format(Protocol):
    """A module that writes worlds."""

    def objection(self, world: World) -> str | None:
        """What the format cannot hold of a single board, if anything."""

    def write(self, stream: BinaryIO, world: World) -> None: ...


FORMATS: dict[str, Format] = {
    ".rle": rle,
    ".cells": plaintext,
    ".npy": npy,
    ".json": json_lists,
    ".jsonl": json_lists,
    ".png": png,
}


def write(path: FilePath, world_or_board: object) -> None:
    """Save a world, or a board as Life with dead edges.

    The name's ending chooses the format. ``.rle`` keeps everything: the cells and their position,
    the shape, rule, edges and generation. ``.cells``, ``.npy`` and ``.json`` keep the cells alone,
    and ``.png`` is a picture. A further ``.gz`` compresses. A failed or interrupted write leaves an
    old file whole.

    Raises
    ------
    ValueError
        If the format cannot hold this world: RLE cannot hold a batch, a B0 rule, or one dead and
        one wrapped axis, and ``.cells`` holds no rule but Life.
    """
    world = world_or_board if isinstance(world_or_board, World) else World(world_or_board)
    with world._lock():
        check(path, [world])
        write_all(path, [world])


def suffixes(path: FilePath) -> tuple[str, bool]:
    """The suffix that names the format, and whether ``.gz`` follows it."""
    name = os.path.basename(os.fsdecode(path)).lower()
    _, dot, suffix = name.removesuffix(".gz").rpartition(".")
    return dot + suffix, name.endswith(".gz")


def check(path: FilePath, worlds: Sequence[World]) -> None:
    """Raise now whatever can be known to stop `write_all`."""
    suffix, _ = suffixes(path)
    if suffix not in FORMATS:
        raise ValueError(
            f"{path}: the name must end in one of {', '.join(FORMATS)}; a .gif is made by animate"
        )
    check_format(suffix, worlds)
    check_replaceable(path)


def check_format(suffix: str, worlds: Sequence[World]) -> None:
    chosen, world = FORMATS[suffix], worlds[0]
    if len(worlds) > 1 and chosen is not json_lists:
        raise ValueError(f"{suffix} cannot hold {len(worlds)} boards; use .jsonl")
    objection = (
        "a batch" if world._universe.batch_shape and chosen is not npy else chosen.objection(world)
    )
    if objection:
        instead = ".rle" if chosen is plaintext and not world._universe.batch_shape else "pickle"
        raise ValueError(
            f"{suffix} cannot hold {objection}; use .npy for the cells alone, or {instead} for "
            "the whole world"
        )


def write_all(path: FilePath, worlds: Sequence[World]) -> None:
    import gzip

    suffix, compress = suffixes(path)
    with (
        replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if compress else nullcontext(file) as stream,
    ):
        for world in worlds:
            FORMATS[suffix].write(cast(BinaryIO, stream), world)
