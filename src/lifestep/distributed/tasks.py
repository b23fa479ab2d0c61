"""The tasks that Dask runs on one block of a board. None of them changes its input."""

from typing import Any

import numpy as np

from lifestep._base.boxes import Block, box_at
from lifestep._base.types import Edges
from lifestep._step import step
from lifestep._step.arrays import readable_array
from lifestep._step.boards import bad_cell, first_bad_cell

Side = tuple[int, int]  # -1, 0 or 1 along each axis


def check_and_pack(chunk: Any, corner: list[int], order: tuple[int, ...]) -> Block:
    cells = readable_array(chunk, "a chunk")
    if cells.dtype != np.uint8 or cells.max(initial=0) > 1:
        position = first_bad_cell(cells)
        if position is not None:
            raise bad_cell(np.add(corner, position)[np.argsort(order)], cells[position])
        cells = cells != 0
    return Block.pack(cells)


def join(*chunks: Block, across: int) -> Block:
    """Make one block of a grid of them, which is given row by row.

    It is unpacked only if a seam falls inside a byte, which saves a quarter of a short run.
    """
    grid = [chunks[first : first + across] for first in range(0, len(chunks), across)]
    if any(len(chunk.box[1]) % 8 for chunk in grid[0][:-1]):
        return Block.pack(np.block([[chunk.cells() for chunk in row] for row in grid]))
    bits = np.block([[chunk.bits for chunk in row] for row in grid])
    width = sum(len(chunk.box[1]) for chunk in grid[0])
    return Block(box_at(0, 0, bits.shape[-2], width), bits)


def cut_halos(block: Block, depth: int) -> dict[Side, Block]:
    """The cells that neighbours need, by the side of the neighbour on which they go."""
    parts = {-1: slice(-depth, None), 0: slice(None), 1: slice(depth)}
    return {
        (down, across): Block.pack(block.cells(parts[down], parts[across]))
        for down in parts
        for across in parts
        if down or across
    }


def advance(
    block: Block, *halos: dict[Side, Block], sides: list[Side], depth: int, rule: Any, edges: Edges
) -> Block:
    """Step a block inside the halos from its neighbours, and cut it out again."""
    parts = {(0, 0): block} | {side: halo[side] for side, halo in zip(sides, halos, strict=True)}
    across = len({column for _, column in parts})
    cells = join(*(parts[side] for side in sorted(parts)), across=across).cells()
    step(cells, depth, rule=rule, edges=edges, axes=(-2, -1))
    top = depth if (-1, 0) in parts else 0
    left = depth if (0, -1) in parts else 0
    rows, columns = block.box
    return Block.pack(cells[..., top : top + len(rows), left : left + len(columns)])


def cut_out(block: Block, window: list[slice], dtype: Any) -> Any:
    return np.ascontiguousarray(block.cells(*window), dtype)
