"""A pattern on the plane as a quadtree of shared nodes, in no engine's layout.

Pickles and .npz files store `Nodes.to_arrays`, so its meaning must never change.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lifestep._base import sizes
from lifestep._base.blocks import Block
from lifestep._base.boxes import NOWHERE, Box
from lifestep._base.errors import RangeError
from lifestep._base.types import Counts

Numbers: TypeAlias = NDArray[np.uint32]

LEAF_LEVEL, TOP_LEVEL = 4, 64  # a level is the logarithm of a side
LEAF_SIDE = 1 << LEAF_LEVEL
CENTRE = 1, 0  # the first cell of the root's last quarter, as in a macrocell file
PLANE: Box = (range(1 - 2**63, 2**63),) * 2  # every cell that a quadtree can hold

_LEAVES_AT_A_TIME = 1 << 11
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def area_of(level: int) -> Box:
    """The cells of a root."""
    half, (row, column) = 1 << level - 1, CENTRE
    return range(row - half, row + half), range(column - half, column + half)


def level_around(box: Box) -> int:
    """The level of the least root that holds a box, which must be on the `PLANE`."""
    rows, columns = box
    if not (rows and columns):
        return 0
    if max(-rows[0], rows[-1], -columns[0], columns[-1]) not in PLANE[0]:
        raise beyond_the_plane("a live cell would lie")
    row, column = CENTRE
    reach = max(row - 1 - rows[0], rows[-1] - row, column - 1 - columns[0], columns[-1] - column)
    return reach.bit_length() + 1


def beyond_the_plane(what: str) -> RangeError:
    return RangeError(f"{what} beyond the plane, whose rows and columns end at ±(2**63 - 1)")


def rows_of_leaves(box: Box) -> Iterator[Box]:
    """Windows of whole leaves that cover a box, each of about a piece."""
    if not all(box):
        return
    rows, columns = (
        range(span.start - (span.start - at) % LEAF_SIDE, span.stop + (at - span.stop) % LEAF_SIDE)
        for span, at in zip(box, CENTRE, strict=True)
    )
    height = LEAF_SIDE * max(1, sizes.PIECE_CELLS // (LEAF_SIDE * len(columns)))
    for top in rows[::height]:
        yield range(top, min(top + height, rows.stop)), columns


class Nodes(NamedTuple):
    """No leaf or node is empty, but some may be alike or unused.

    A leaf is 16 rows, each with its leftmost cell in the highest of 16 bits. `levels` holds the
    nodes of side 32, 64 and so on, and ends with the root alone, or with no node if nothing lives.
    A node is its top left, top right, bottom left and bottom right quarters, each as a number from
    1 in the level below, or 0 if it is empty.
    """

    leaves: NDArray[np.uint16]
    levels: tuple[Numbers, ...]

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, LEAF_SIDE), np.uint16), (np.zeros((0, 4), np.uint32),))

    def to_arrays(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The leaves, all the levels end to end, and the length of each level; little-endian."""
        lengths = np.array([len(level) for level in self.levels], "<u4")
        return self.leaves.astype("<u2"), np.concatenate(self.levels).astype("<u4"), lengths

    @classmethod
    def from_arrays(cls, leaves: NDArray[Any], nodes: NDArray[Any], lengths: NDArray[Any]) -> Self:
        """The reverse of `to_arrays`, checked. The first two may be flat, and hold empty items."""
        for array, width, size in (leaves, LEAF_SIDE, 2), (nodes, 4, 4), (lengths, 1, 4):
            if array.dtype.kind != "u" or array.itemsize != size or array.size % width:
                raise ValueError("the quadtree is damaged: an array has the wrong type or size")
        leaves, nodes, lengths = (
            leaves.reshape(-1, LEAF_SIDE),
            nodes.reshape(-1, 4),
            lengths.ravel(),
        )
        if not 0 < len(lengths) <= TOP_LEVEL - LEAF_LEVEL:
            raise ValueError(f"the quadtree is damaged: it has {len(lengths)} levels of nodes")
        if lengths.sum(dtype=np.int64) != len(nodes) or lengths[-1] > 1:
            raise ValueError("the quadtree is damaged: its levels have the wrong lengths")
        leaves, numbers = drop_empty(leaves.astype(np.uint16))
        levels = []
        for stored in np.split(nodes, np.cumsum(lengths[:-1], dtype=np.int64)):
            if stored.max(initial=0) >= len(numbers):
                raise ValueError("the quadtree is damaged: a node has a quarter that is missing")
            level, numbers = drop_empty(numbers.take(stored))
            levels.append(level)
        pattern = cls(leaves, tuple(levels))
        if LEAF_LEVEL + len(levels) == TOP_LEVEL:
            level_around(pattern.box())
        return pattern

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block]) -> Self:
        """From blocks of whole leaves that do not overlap."""
        parts = [_cut_into_leaves(block) for block in blocks]
        if not sum(len(leaves) for leaves, _ in parts):
            return cls.empty()
        leaves, places = map(np.concatenate, zip(*parts, strict=True))
        leaves, numbers = merge_alike(leaves)
        levels = []
        while places.min() < -1 or places.max() > 0:
            parents, parent = merge_alike(places >> 1)
            nodes = np.zeros((len(parents), 4), np.uint32)
            nodes[parent - 1, (places & 1) @ (2, 1)] = numbers
            (nodes, numbers), places = merge_alike(nodes), parents
            levels.append(nodes)
        root = np.zeros((1, 4), np.uint32)
        root[0, (places + 1) @ (2, 1)] = numbers
        return cls(leaves, (*levels, root))

    def population(self) -> int:
        counts = np.unpackbits(self.leaves.view(np.uint8), axis=1).sum(axis=1, dtype=np.int64)
        for level, nodes in enumerate(self.levels, LEAF_LEVEL + 1):
            counts = by_number(counts if level < 32 else counts.astype(object))[nodes].sum(1)
        return int(counts.sum())

    def box(self) -> Box:
        if not len(self.levels[-1]):
            return NOWHERE
        rows, columns = area_of(LEAF_LEVEL + len(self.levels))
        top, leaves = self._nearest([0, 1], [2, 3])
        top += int(leaves.any(axis=0).argmax())
        bottom, leaves = self._nearest([2, 3], [0, 1])
        bottom += int(leaves[:, ::-1].any(axis=0).argmax())
        left, leaves = self._nearest([0, 2], [1, 3])
        left += LEAF_SIDE - int(leaves.max()).bit_length()
        right, leaves = self._nearest([1, 3], [0, 2])
        right += int(cells_of(np.bitwise_or.reduce(leaves.ravel(), keepdims=True))[::-1].argmax())
        return (
            range(rows.start + top, rows.stop - bottom),
            range(columns.start + left, columns.stop - right),
        )

    def _nearest(self, near: list[int], far: list[int]) -> tuple[int, NDArray[np.uint16]]:
        """The leaves nearest to the side of the `near` quarters, and how far from it they are."""
        distance, indices = 0, [0]
        for level, nodes in reversed(list(enumerate(self.levels, LEAF_LEVEL))):
            quarters = nodes[indices].T.tolist()
            numbers = {*quarters[near[0]], *quarters[near[1]]} - {0}
            if not numbers:
                distance += 1 << level
                numbers = {*quarters[far[0]], *quarters[far[1]]} - {0}
            indices = [number - 1 for number in numbers]
        return distance, self.leaves[indices]

    def live_cells(self) -> Iterator[Counts]:
        """As (row, column) pairs in row order, many at a time."""
        for places, numbers in self._live_leaves():
            lines = self.leaves[numbers - 1]
            leaf, row = np.nonzero(lines)
            rows = places[leaf, 0] * LEAF_SIDE + row + CENTRE[0]
            order = np.argsort(rows, kind="stable")
            leaf, row, rows = leaf[order], row[order], rows[order]
            line, column = np.divmod(np.flatnonzero(cells_of(lines[leaf, row])), LEAF_SIDE)
            columns = places[leaf[line], 1] * LEAF_SIDE + column + CENTRE[1]
            yield np.stack([rows[line], columns], axis=1)

    def _live_leaves(self) -> Iterator[tuple[Counts, Numbers]]:
        """Whole rows of leaves in order: their places, in leaves from the centre, and numbers."""
        (quarters,) = np.nonzero(self.levels[-1].ravel())
        places = np.stack(np.divmod(quarters, 2), axis=1).astype(np.int64) - 1
        waiting = [(len(self.levels) - 1, places, self.levels[-1].ravel()[quarters])]
        while waiting:
            height, places, numbers = waiting.pop()
            rows = places[:, 0]
            if len(rows) > _LEAVES_AT_A_TIME and rows[0] < rows[-1]:
                cut = np.searchsorted(rows, max(rows[0] + 1, rows[len(rows) // 2]))
                waiting.append((height, places[cut:], numbers[cut:]))
                waiting.append((height, places[:cut], numbers[:cut]))
            elif height:
                nodes = self.levels[height - 1][numbers - 1]
                node, quarter = np.nonzero(nodes)
                places = 2 * places[node] + np.stack(np.divmod(quarter, 2), axis=1)
                order = np.argsort(places[:, 0], kind="stable")
                waiting.append((height - 1, places[order], nodes[node, quarter][order]))
            elif len(rows):
                yield places, numbers

    def matches(self, other: "Nodes") -> bool:
        """Whether the same cells are alive."""
        height = max(len(self.levels), len(other.levels))
        mine, theirs = self.widened(height), other.widened(height)
        _, numbers = merge_alike(np.concatenate([mine.leaves, theirs.leaves]))
        split = len(mine.leaves)
        for one, another in zip(mine.levels, theirs.levels, strict=True):
            renumbered = by_number(numbers[:split])[one], by_number(numbers[split:])[another]
            (_, numbers), split = merge_alike(np.concatenate(renumbered)), len(one)
        return np.array_equal(numbers[:split], numbers[split:])

    def widened(self, height: int) -> "Nodes":
        """The same cells, with so many levels."""
        *levels, root = self.levels
        while len(levels) + 1 < height:
            corners, numbers = drop_empty(np.diag(root.sum(axis=0, dtype=np.uint32))[:, ::-1])
            levels.append(corners)
            root, _ = drop_empty(numbers[None, 1:])
        return Nodes(self.leaves, (*levels, root))


def cells_of(rows: NDArray[np.uint16]) -> NDArray[np.bool_]:
    return np.unpackbits(rows.astype(">u2").view(np.uint8)).view(np.bool_)


def by_number(values: NDArray[Any]) -> NDArray[Any]:
    """With a 0 in front, for what is empty."""
    return np.concatenate([np.zeros((1, *values.shape[1:]), values.dtype), values])


def drop_empty(items: NDArray[Any]) -> tuple[NDArray[Any], Numbers]:
    """The items that are not all 0, and the new number for each old one, from 0 on."""
    words = np.ascontiguousarray(items).view(np.uint64)
    kept = reduce(np.bitwise_or, words.T) != 0  # `any` is slow along a short axis
    return items.compress(kept, axis=0), by_number(np.cumsum(kept, dtype=np.uint32) * kept)


def merge_alike(items: NDArray[Any]) -> tuple[NDArray[Any], Numbers]:
    """The distinct items, and the number of each item among them.

    `numpy.unique` would sort them, in one call that keeps Ctrl-C waiting. Here each item is hashed
    to a slot, which one of them wins. Those that differ from their winner are hashed again.
    """
    words = np.ascontiguousarray(items).view(np.uint64).T
    everyone = waiting = np.arange(len(items), dtype=np.intp)
    twins = np.empty_like(everyone)  # for each item, the equal one that stands for it
    hashes = np.zeros(len(items), np.uint64)
    while len(waiting):
        for word in words:
            hashes = (hashes ^ (hashes >> np.uint64(32)) ^ word) * _HASH_MULTIPLIER
        bits = len(waiting).bit_length() + 2
        slots = (hashes >> np.uint64(64 - bits)).astype(np.intp)
        table = np.empty(1 << bits, np.uint32)
        table[slots] = np.arange(len(waiting), dtype=np.uint32)
        winners = table.take(slots)
        twins[waiting] = waiting.take(winners)
        differences = reduce(np.bitwise_or, [word ^ word.take(winners) for word in words])
        (losers,) = differences.nonzero()
        waiting, hashes, words = waiting[losers], hashes[losers], words[:, losers]
    is_kept = twins == everyone
    return items.compress(is_kept, axis=0), is_kept.cumsum(dtype=np.uint32).take(twins)


def _cut_into_leaves(block: Block) -> tuple[NDArray[np.uint16], Counts]:
    """A block's live leaves and their places."""
    rows = np.ascontiguousarray(block.bits).view(">u2").astype(np.uint16)
    grid = rows.reshape(-1, LEAF_SIDE, rows.shape[1]).swapaxes(1, 2)
    alive = grid.any(axis=2)
    corner = [(span.start - at) // LEAF_SIDE for span, at in zip(block.box, CENTRE, strict=True)]
    return grid[alive], np.argwhere(alive) + np.array(corner, np.int64)
