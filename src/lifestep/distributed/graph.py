"""Which tasks step a Dask array, and what each needs from the others."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise, product
from math import prod, sqrt
from typing import Any

import numpy as np

from lifestep._base.boxes import divide_up
from lifestep.distributed import tasks
from lifestep.distributed.tasks import Side

Index = tuple[int, ...]  # of a chunk or a block, along every axis
Tasks = Iterator[tuple[Any, Any]]  # Dask's keys, each with its function and arguments

# Chunks are joined into blocks of about a quarter of each axis, within these bounds.
_THIN_BLOCK = 1024
_THICK_BLOCK = 3072
_LEAST_DEPTH = 128  # of a halo, unless a block is thinner
_BLOCK_PER_DEPTH = 16  # A deeper halo means fewer rounds, but more cells computed twice.


class _Axis:
    """The rows or the columns, with their chunks joined into blocks."""

    def __init__(self, chunks: tuple[int, ...], edge: str, boards: int) -> None:
        self.starts = [0, *accumulate(chunks)]
        self.blocks = _join_chunks(chunks, boards)
        self.is_split = len(self.blocks) > 1
        # A lone block wraps by itself. Those of a split axis wrap through their neighbours.
        self.block_edge = "dead" if self.is_split else edge
        self._wraps = self.is_split and edge == "wrap"

    def block_lengths(self) -> list[int]:
        return [self.starts[block.stop] - self.starts[block.start] for block in self.blocks]

    def neighbours(self, block: int) -> list[tuple[int, int]]:
        """Each step of -1, 0 or 1 that leads to a block, and that block."""
        count = len(self.blocks)
        steps = [step for step in (-1, 0, 1) if self._wraps or 0 <= block + step < count]
        return [(step, (block + step) % count) for step in steps]

    def place_in_block(self, chunk: int, block: int) -> slice:
        first = self.starts[self.blocks[block].start]
        return slice(self.starts[chunk] - first, self.starts[chunk + 1] - first)


def _join_chunks(chunks: tuple[int, ...], boards: int) -> list[range]:
    """The chunks in each block along an axis. A block is enough work to be worth a task."""
    enough = max(_THIN_BLOCK, min(sum(chunks) // 4, _THICK_BLOCK)) / sqrt(boards)
    ends = [0]
    length = 0
    for end, chunk in enumerate(chunks, 1):
        length += chunk
        if length >= enough:
            ends.append(end)
            length = 0
    if length < enough / 2 and len(ends) > 1:  # a short remainder joins the last block
        ends.pop()
    return [range(start, stop) for start, stop in pairwise([*ends, len(chunks)])]


def _depths(generations: int, axes: tuple[_Axis, _Axis]) -> list[int]:
    """The generations in each round. That is the halo's depth, so no block may be thinner."""
    lengths = [length for axis in axes if axis.is_split for length in axis.block_lengths()]
    if not lengths:
        return [generations]
    deepest = min(*lengths, max(_LEAST_DEPTH, max(lengths) // _BLOCK_PER_DEPTH))
    rounds = divide_up(generations, deepest)
    return [(generations + done) // rounds for done in range(rounds)]


class Graph:
    """The tasks for an array whose last axes are its rows and columns.

    `rule` is text, or nested lists of it in the shape of the batch. `name` is the result's.
    """

    def __init__(
        self, array: Any, name: str, generations: int, rule: Any, edges: tuple[str, str]
    ) -> None:
        self._array, self._name = array, name
        self._rules = np.array(rule, object)
        self._starts = [[0, *accumulate(chunks)] for chunks in array.chunks]
        boards = prod(max(chunks) for chunks in array.chunks[:-2])
        self._rows = _Axis(array.chunks[-2], edges[0], boards)
        self._columns = _Axis(array.chunks[-1], edges[1], boards)
        self._depths = _depths(generations, (self._rows, self._columns))

    def tasks(self, source: str, order: tuple[int, ...]) -> Tasks:
        """`source` is the array's name, and `order` says which of the caller's axes it has."""
        counts = *self._array.numblocks[:-2], len(self._rows.blocks), len(self._columns.blocks)
        for block in np.ndindex(counts):
            yield from self._pack(block, source, order)
            yield from self._advance(block)
            yield from self._unpack(block)

    def _chunks(self, block: Index) -> list[Index]:
        *batch, row, column = block
        places = product(self._rows.blocks[row], self._columns.blocks[column])
        return [(*batch, *place) for place in places]

    def _bits(self, rounds_done: int, block: Index) -> tuple[Any, ...]:
        return f"{self._name}-bits", rounds_done, *block

    def _halo(self, rounds_done: int, block: Index) -> tuple[Any, ...]:
        return f"{self._name}-halo", rounds_done, *block

    def _pack(self, block: Index, source: str, order: tuple[int, ...]) -> Tasks:
        keys = []
        for chunk in self._chunks(block):
            corner = [starts[at] for starts, at in zip(self._starts, chunk, strict=True)]
            check = partial(tasks.check_and_pack, corner=corner, order=order)
            keys.append((f"{self._name}-pack", *chunk))
            yield keys[-1], (check, (source, *chunk))
        join = partial(tasks.join, across=len(self._columns.blocks[block[-1]]))
        yield self._bits(0, block), (join, *keys)

    def _advance(self, block: Index) -> Tasks:
        neighbours = self._neighbours(block)
        edges = self._rows.block_edge, self._columns.block_edge
        rule = self._rule(block)
        for done, depth in enumerate(self._depths):
            bits = self._bits(done, block)
            if neighbours:
                yield self._halo(done, block), (partial(tasks.cut_halos, depth=depth), bits)
            halos = [self._halo(done, neighbour) for neighbour in neighbours.values()]
            advance = partial(
                tasks.advance, sides=list(neighbours), depth=depth, rule=rule, edges=edges
            )
            yield self._bits(done + 1, block), (advance, bits, *halos)

    def _unpack(self, block: Index) -> Tasks:
        for chunk in self._chunks(block):
            rows = self._rows.place_in_block(chunk[-2], block[-2])
            columns = self._columns.place_in_block(chunk[-1], block[-1])
            cut_out = partial(tasks.cut_out, window=[rows, columns], dtype=self._array.dtype)
            yield (self._name, *chunk), (cut_out, self._bits(len(self._depths), block))

    def _neighbours(self, block: Index) -> dict[Side, Index]:
        return {
            (down, across): (*block[:-2], row, column)
            for down, row in self._rows.neighbours(block[-2])
            for across, column in self._columns.neighbours(block[-1])
            if down or across
        }

    def _rule(self, block: Index) -> Any:
        if not self._rules.ndim:
            return self._rules.item()
        batch = zip(self._starts[:-2], block[:-2], strict=True)
        boards = tuple(slice(starts[at], starts[at + 1]) for starts, at in batch)
        return self._rules[boards].tolist()
