"""A world's cells in no engine's layout: for pickles, archives and changes of settings."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.arguments import check_shape
from lifestep._base.boxes import Block, box_at, contains, divide_up
from lifestep._base.types import Axes
from lifestep._hashlife.nodes import PLANE, Nodes
from lifestep._kernel.settings import Settings, world_settings
from lifestep._kernel.workers import workers_for
from lifestep._rules.board_rules import spelled
from lifestep._step.arrays import coordinates_advice
from lifestep._step.boards import readable_board
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

_FORMAT = 2  # of a pickle. Every later release must load this and each earlier one.
_NODE_ARRAYS = {"leaves": "<u2", "nodes": "<u4", "levels": "<u4"}
_SETTINGS = "rule", "edges", "workers", "skip", "max_cells"

Arrays = dict[str, Any]


def new_universe(shape: tuple[int, ...], settings: Settings) -> Universe:
    if len(shape) > 2 and any(settings.open):
        raise ValueError("a batch cannot have open edges; make a World of each board")
    return empty_universe(shape, settings.over(shape[:-2]))


def from_board(cells: object, settings: Settings, axes: Axes) -> Universe:
    try:
        board = readable_board(cells, settings.engine, axes)
        universe = new_universe(board.batch_shape + board.shape[1:], settings)
        with workers_for(settings) as threads:
            universe.load(board, threads)
    except (TypeError, ValueError) as error:
        if advice := coordinates_advice(cells):
            raise type(error)(f"{error}{advice}") from None
        raise
    return universe


def to_arrays(universe: Universe) -> Arrays:
    """The open plane as shared nodes, and anything bounded as rows of bits."""
    if all(universe.settings.open):
        return dict(zip(_NODE_ARRAYS, universe.to_nodes().to_arrays(), strict=True))
    box = universe.box()
    rows, columns = box
    bits = np.empty((universe.board_count, len(rows), divide_up(len(columns), 8)), np.uint8)
    for piece, cells in universe.scan(box):
        bits[piece] = Block.pack(cells).bits
    return {
        "shape": (*universe.batch_shape, len(rows), len(columns)),
        "origin": (rows.start, columns.start),
        "bits": bits.reshape(*universe.batch_shape, *bits.shape[1:]),
    }


def from_arrays(arrays: Arrays, settings: Settings, limited: bool = False) -> Universe:
    """Only if `limited` does `max_cells` apply: cells may take more room on another engine."""
    if "bits" not in arrays:
        if not all(settings.open):
            raise ValueError("the world is damaged: it has bounded edges and no shape")
        universe = new_universe((0, 0), settings)
        nodes = Nodes.from_arrays(*(arrays[name] for name in _NODE_ARRAYS))
        universe.load_nodes(nodes, limited=limited)
        return universe
    return _from_bits(arrays, settings, limited)


def _from_bits(arrays: Arrays, settings: Settings, limited: bool) -> Universe:
    shape = check_shape(arrays["shape"])
    *batch_shape, rows, columns = shape
    top, left = map(int, arrays["origin"])
    bits: NDArray[np.uint8] = arrays["bits"]
    stored_shape = prod(batch_shape), rows, divide_up(columns, 8)
    is_misplaced = (top and not settings.open[0]) or (left and not settings.open[1])
    if bits.size != prod(stored_shape) or bits.dtype != np.uint8 or is_misplaced:
        raise ValueError("the world is damaged: its cells do not fit its shape")
    bits = bits.reshape(stored_shape)
    box = box_at(top, left, rows, columns)
    if all(settings.open) and not limited and not contains(PLANE, box):
        settings = settings._replace(skip=False)  # Format 1 went further than tiles and trees do.
    universe = new_universe(shape, settings)
    if rows and columns:
        universe.reserve(box, limited)
    for piece in universe.cut(box):
        if bits[piece].any():
            part = Block((box[0][piece.rows], box[1]), bits[piece])
            universe.write(piece.board_numbers(), part.box, part.cells())
    return universe


def convert(universe: Universe, settings: Settings) -> Universe:
    """A copy with other settings."""
    settings = settings.over(universe.batch_shape)
    if settings == universe.settings and type(settings.rule) is type(universe.settings.rule):
        return universe.copy()
    if any(was and not now for was, now in zip(universe.settings.open, settings.open, strict=True)):
        raise ValueError(
            "bounding an open world needs a shape; make a World of the window to keep, "
            "as in World(world[-50:50, -50:50], edges='wrap')"
        )
    converted = from_arrays(to_arrays(universe), settings)
    converted.generation = universe.generation
    return converted


def to_state(universe: Universe) -> dict[str, Any]:
    """What a pickle holds: built-in types only."""
    settings = universe.settings
    cells = {
        name: value.tobytes() if isinstance(value, np.ndarray) else value
        for name, value in to_arrays(universe).items()
    }
    return {
        "format": _FORMAT,
        **cells,
        "generation": universe.generation,
        "rule": spelled(settings.rule),
        "edges": settings.edges,
        # A count like -8, for all but seven cores, could be an error on a smaller machine.
        "workers": max(-1, settings.workers),
        "skip": settings.skip,
        "max_cells": settings.max_cells,
    }


def from_state(state: dict[str, Any]) -> Universe:
    """The reverse of `to_state`, on the default engine. Format 1 has bits for open worlds too."""
    if state["format"] > _FORMAT:
        raise ValueError("this World was pickled by a newer lifestep; upgrade to load it")
    dtypes = {"bits": "u1"} if "bits" in state else _NODE_ARRAYS
    arrays = state | {name: np.frombuffer(state[name], dtype) for name, dtype in dtypes.items()}
    settings = world_settings(None, engine=None, **{name: state[name] for name in _SETTINGS})
    universe = from_arrays(arrays, settings)
    universe.generation = state["generation"]
    return universe
