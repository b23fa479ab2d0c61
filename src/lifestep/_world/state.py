"""A world's cells as plain bits, in no engine's layout: for pickles and for changing settings."""

from math import prod
from typing import Any

import numpy as np

from lifestep._base.blocks import Block
from lifestep._base.boxes import box_at
from lifestep._engines.settings import Settings, world_settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

_FORMAT = 1  # every later release must load it


def to_block(universe: Universe) -> Block:
    rows, columns = box = universe.box()
    bits = np.empty((universe.boards, len(rows), -(-len(columns) // 8)), np.uint8)
    for piece, cells in universe.scan(box):
        bits[piece] = Block.pack(cells).bits
    return Block(box, bits)


def _from_block(block: Block, batch_shape: tuple[int, ...], settings: Settings) -> Universe:
    (rows, columns), bits = block
    universe = empty_universe((*batch_shape, len(rows), len(columns)), settings)
    if rows and columns:
        # Another engine pads differently, and cells that were within the limit must still load.
        universe.reserve(block.box, limited=False)
    for piece in universe.cut(block.box):
        if bits[piece].any():
            part = Block((rows[piece.rows], columns), bits[piece])
            universe.write(np.r_[piece.boards], part.box, part.cells())
    return universe


def convert(universe: Universe, settings: Settings) -> Universe:
    """A copy with other settings."""
    if settings == universe.settings:
        return universe.copy()
    if any(
        was and edge != "open"
        for was, edge in zip(universe.settings.open, settings.edges, strict=True)
    ):
        raise ValueError(
            "bounding an open world needs a shape; make a World of the window to keep, "
            "as in World(world[-50:50, -50:50], edges='wrap')"
        )
    converted = _from_block(to_block(universe), universe.batch_shape, settings)
    converted.generation = universe.generation
    return converted


def to_state(universe: Universe) -> dict[str, Any]:
    """What a pickle holds: built-in types only."""
    ((rows, columns), bits), settings = to_block(universe), universe.settings
    return {
        "format": _FORMAT,
        "shape": (*universe.batch_shape, len(rows), len(columns)),
        "origin": (rows.start, columns.start),
        "bits": bits.tobytes(),
        "generation": universe.generation,
        "rule": str(settings.rule),
        "edges": settings.edges,
        # All but a few cores may be more than the next machine has.
        "workers": max(-1, settings.workers),
        "skip": settings.skip,
        "max_cells": settings.max_cells,
    }


def from_state(state: dict[str, Any]) -> Universe:
    """On this machine's default engine."""
    if state["format"] != _FORMAT:
        raise ValueError("this World was pickled by a newer lifestep; upgrade to load it")
    (*batch_shape, rows, columns), (top, left) = state["shape"], state["origin"]
    bits = np.frombuffer(state["bits"], np.uint8).reshape(prod(batch_shape), rows, -(-columns // 8))
    stored = {name: state[name] for name in ("rule", "edges", "workers", "skip", "max_cells")}
    settings = world_settings(None, engine=None, **stored)
    universe = _from_block(
        Block(box_at(top, left, rows, columns), bits), tuple(batch_shape), settings
    )
    universe.generation = state["generation"]
    return universe
