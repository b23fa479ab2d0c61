"""The tasks that Dask runs on one block of a board. None of them changes its input."""

from typing import Any

import numpy as np

from lifestep._base.blocks import Block
from lifestep._base.boxes import box_at
from lifestep._base.types import Edges
from lifestep._step import step
from lifestep._step.boards.arrays import first_bad_cell
from lifestep._step.boards.board import bad_cell
from lifestep._step.boards.sharing import readable_array

Side = tuple[int, int]  # -1, 0 or 1 along each axis


def check_and_pack(chunk: Any, corner: list[int], order: tuple[int, ...]) -> Block:
    cells = readable_array(chunk, "a chunk")
    if cells.dtype != np.uint8 or cells.max(initial=0) > 1:
        if (position := first_bad_cell(cells)) is not None:
            raise bad_cell(np.add(corner, position)[np.argsort(order)], cells[position])
        cells = cells != 0
    return Block.pack(cells)


def join(*chunks: Block, across: int) -> Block:
    grid = [chunks[first : first + across] for first in range(0, len(chunks), across)]
    if any(len(chunk.box[1]) % 8 for chunk in grid[0][:-1]):
        return Block.pack(np.block([[chunk.cells() for chunk in row] for row in grid]))
    bits = np.block([[chunk.bits for chunk in row] for row in grid])
    width = sum(len(chunk.box[1]) for chunk in grid[0])
    return Block(box_at(0, 0, bits.shape[-2], width), bits)


def rim(block: Block, depth: int) -> dict[Side, Block]:
    """The cells that neighbours need, by the side of the neighbour on which they go."""
    parts = {-1: slice(-depth, None), 0: slice(None), 1: slice(depth)}
    return {
        (down, across): Block.pack(block.cells(parts[down], parts[across]))
        for down in parts
        for across in parts
        if down or across
    }


def advance(
    block: Block, *rims: dict[Side, Block], sides: list[Side], depth: int, rule: Any, edges: Edges
) -> Block:
    parts = {(0, 0): block} | {side: rim[side] for side, rim in zip(sides, rims, strict=True)}
    downs, acrosses = (sorted(set(steps)) for steps in zip(*parts, strict=True))
    around = [parts[down, across] for down in downs for across in acrosses]
    cells = join(*around, across=len(acrosses)).cells()
    step(cells, depth, rule=rule, edges=edges, axes=(-2, -1))
    top, left = (depth if -1 in steps else 0 for steps in (downs, acrosses))
    return Block.pack(cells[..., top : top + len(block.box[0]), left : left + len(block.box[1])])


def cut_out(block: Block, window: list[slice], dtype: Any) -> Any:
    return np.ascontiguousarray(block.cells(*window), dtype)
