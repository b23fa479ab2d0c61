"""A pattern on the plane as a quadtree of shared nodes, in no engine's layout.

Pickles and .npz files store `Nodes.to_arrays`, so its meaning must never change.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lifestep._base import sizes
from lifestep._base.boxes import NOWHERE, Block, Box
from lifestep._base.errors import RangeError
from lifestep._base.symmetries import IDENTITY, TRANSPOSED, Symmetry
from lifestep._base.types import CellList, Counts

Numbers: TypeAlias = NDArray[np.uint32]

LEAF_LEVEL, TOP_LEVEL = 4, 64  # a level is the logarithm of a side
LEAF_SIDE = 1 << LEAF_LEVEL
CENTRE = 1, 0  # the first cell of the root's last quarter, as in a macrocell file
PLANE: Box = (range(1 - 2**63, 2**63),) * 2  # every cell that a quadtree can hold

_BOTTOM_UP, _RIGHT_UP = Symmetry(False, True, False), Symmetry(True, True, False)
_QUARTER_PLACES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.int64)
_LEAVES_AT_A_TIME = 1 << 11
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def area_of(level: int) -> Box:
    """The box that a root of this level covers."""
    half = 1 << (level - 1)
    row, column = CENTRE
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
    """Windows of whole leaves that cover a box, each small enough to unpack."""
    if not all(box):
        return
    rows = _widened_to_leaves(box[0], CENTRE[0])
    columns = _widened_to_leaves(box[1], CENTRE[1])
    height = LEAF_SIDE * max(1, sizes.PIECE_CELLS // (LEAF_SIDE * len(columns)))
    for top in rows[::height]:
        yield range(top, min(top + height, rows.stop)), columns


def _widened_to_leaves(lines: range, centre: int) -> range:
    before = (lines.start - centre) % LEAF_SIDE
    after = (centre - lines.stop) % LEAF_SIDE
    return range(lines.start - before, lines.stop + after)


class Nodes(NamedTuple):
    """A quadtree as arrays. No leaf or node is empty, but some may be alike or unused.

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
        return self.leaves.astype("<u2"), np.concatenate(self.levels, dtype="<u4"), lengths

    @classmethod
    def from_arrays(cls, leaves: NDArray[Any], nodes: NDArray[Any], lengths: NDArray[Any]) -> Self:
        """The reverse of `to_arrays`, checked. The first two may be flat, and hold empty items."""
        for array, width, size in (leaves, LEAF_SIDE, 2), (nodes, 4, 4), (lengths, 1, 4):
            if array.dtype.kind != "u" or array.itemsize != size or array.size % width:
                raise ValueError("the quadtree is damaged: an array has the wrong type or size")
        leaves = leaves.reshape(-1, LEAF_SIDE)
        nodes = nodes.reshape(-1, 4)
        lengths = lengths.ravel()
        if not 0 < len(lengths) <= TOP_LEVEL - LEAF_LEVEL:
            raise ValueError(f"the quadtree is damaged: it has {len(lengths)} levels of nodes")
        if lengths.sum(dtype=np.int64) != len(nodes) or lengths[-1] > 1:
            raise ValueError("the quadtree is damaged: its levels have the wrong lengths")
        levels = np.split(nodes, np.cumsum(lengths[:-1], dtype=np.int64))
        for level, below in zip(levels, [leaves, *levels], strict=False):
            if level.max(initial=0) > len(below):
                raise ValueError("the quadtree is damaged: a node has a quarter that is missing")
        pattern = cls.without_empty(leaves.astype(np.uint16), levels)
        if LEAF_LEVEL + len(levels) == TOP_LEVEL:
            level_around(pattern.box())  # it raises if a cell is beyond the plane
        return pattern

    @classmethod
    def without_empty(cls, leaves: NDArray[np.uint16], levels: Iterable[Numbers]) -> Self:
        """From leaves and levels of which some items may be empty."""
        leaves, numbers = drop_empty(leaves)
        kept = []
        for level in levels:
            nodes, numbers = drop_empty(numbers.take(level))
            kept.append(nodes)
        return cls(leaves, tuple(kept))

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block]) -> Self:
        """From blocks of whole leaves that do not overlap."""
        parts = [_cut_into_leaves(block) for block in blocks]
        if not sum(len(leaves) for leaves, _ in parts):
            return cls.empty()
        leaves, places = map(np.concatenate, zip(*parts, strict=True))
        leaves, numbers = merge_alike(leaves)
        levels = []
        # A place is counted from the centre, so the root's quarters are at -1 and 0.
        while places.min() < -1 or places.max() > 0:
            parent_places, parents = merge_alike(places >> 1)
            nodes = np.zeros((len(parent_places), 2, 2), np.uint32)
            nodes[parents - 1, places[:, 0] & 1, places[:, 1] & 1] = numbers
            level, numbers = merge_alike(nodes.reshape(-1, 4))
            levels.append(level)
            places = parent_places
        root = np.zeros((2, 2), np.uint32)
        root[places[:, 0] + 1, places[:, 1] + 1] = numbers
        return cls(leaves, (*levels, root.reshape(1, 4)))

    def population(self) -> int:
        counts = np.unpackbits(self.leaves.view(np.uint8), axis=1).sum(axis=1, dtype=np.int64)
        return self._total(counts)

    def leaves_covered(self) -> int:
        """How many leaves there would be if none were shared."""
        return self._total(np.ones(len(self.leaves), np.int64))

    def _total(self, counts: NDArray[Any]) -> int:
        """Add up a count for each leaf, in every place where the leaf is used."""
        for level, nodes in enumerate(self.levels, LEAF_LEVEL + 1):
            if level == 32:  # from here on, a count may not fit 64 bits
                counts = counts.astype(object)
            counts = by_number(counts)[nodes].sum(axis=1)
        return int(counts.sum())

    def box(self) -> Box:
        if not len(self.levels[-1]):
            return NOWHERE
        rows, columns = area_of(LEAF_LEVEL + len(self.levels))
        top = rows.start + self._distance_from_top(IDENTITY)
        bottom = rows.stop - self._distance_from_top(_BOTTOM_UP)
        left = columns.start + self._distance_from_top(TRANSPOSED)
        right = columns.stop - self._distance_from_top(_RIGHT_UP)
        return range(top, bottom), range(left, right)

    def _distance_from_top(self, symmetry: Symmetry) -> int:
        """How many rows of the root are empty above all life, once it has been turned."""
        upper, lower = symmetry(np.arange(4).reshape(2, 2)).tolist()
        distance = 0
        indices = [0]  # of the highest live nodes of a level
        for height in reversed(range(len(self.levels))):
            quarters = self.levels[height][indices].T.tolist()
            numbers = {*quarters[upper[0]], *quarters[upper[1]]} - {0}
            if not numbers:
                distance += LEAF_SIDE << height
                numbers = {*quarters[lower[0]], *quarters[lower[1]]} - {0}
            indices = [number - 1 for number in numbers]
        overlaid = np.bitwise_or.reduce(self.leaves[indices])
        cells = symmetry(cells_of(overlaid).reshape(LEAF_SIDE, LEAF_SIDE))
        return distance + int(cells.argmax()) // LEAF_SIDE

    def live_cells(self) -> Iterator[CellList]:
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
        root = self.levels[-1].ravel()
        (quarters,) = root.nonzero()
        stack = [(len(self.levels) - 1, _QUARTER_PLACES[quarters] - 1, root[quarters])]
        while stack:
            height, places, numbers = stack.pop()
            rows = places[:, 0]
            if len(rows) > _LEAVES_AT_A_TIME and rows[0] < rows[-1]:
                cut = np.searchsorted(rows, max(rows[0] + 1, rows[len(rows) // 2]))
                stack.append((height, places[cut:], numbers[cut:]))
                stack.append((height, places[:cut], numbers[:cut]))
            elif height:
                nodes = self.levels[height - 1][numbers - 1]
                node, quarter = nodes.nonzero()
                places = 2 * places[node] + _QUARTER_PLACES[quarter]
                order = np.argsort(places[:, 0], kind="stable")
                stack.append((height - 1, places[order], nodes[node, quarter][order]))
            elif len(rows):
                yield places, numbers

    def matches(self, other: "Nodes") -> bool:
        """Whether the same cells are alive. Both trees are numbered as one, from the leaves up."""
        height = max(len(self.levels), len(other.levels))
        mine, theirs = self.widened(height), other.widened(height)
        my_numbers, their_numbers = _number_together(mine.leaves, theirs.leaves)
        for my_level, their_level in zip(mine.levels, theirs.levels, strict=True):
            my_numbers, their_numbers = _number_together(
                by_number(my_numbers).take(my_level), by_number(their_numbers).take(their_level)
            )
        return np.array_equal(my_numbers, their_numbers)

    def widened(self, height: int) -> "Nodes":
        """The same cells, in at least `height` levels."""
        *levels, root = self.levels
        while len(levels) + 1 < height:
            quarters = root[0] if len(root) else np.zeros(4, np.uint32)
            # Each quarter goes into a new node, in the corner that is nearest to the centre.
            level, numbers = drop_empty(np.fliplr(np.diag(quarters)))
            levels.append(level)
            root, _ = drop_empty(numbers[None, 1:])
        return Nodes(self.leaves, (*levels, root))


def cells_of(rows: NDArray[np.uint16]) -> NDArray[np.bool_]:
    return np.unpackbits(rows.astype(">u2").view(np.uint8)).view(np.bool_)


def by_number(values: NDArray[Any]) -> NDArray[Any]:
    """Put a zero in front for the empty item, so that an item's number is its index."""
    return np.concatenate([np.zeros((1, *values.shape[1:]), values.dtype), values])


def drop_empty(items: NDArray[Any]) -> tuple[NDArray[Any], Numbers]:
    """The items that are not all 0, and a table from old numbers to new ones."""
    words = np.ascontiguousarray(items).view(np.uint64)
    kept = reduce(np.bitwise_or, words.T) != 0  # `any` is slow along a short axis
    numbers = np.where(kept, kept.cumsum(dtype=np.uint32), np.uint32(0))
    return items.compress(kept, axis=0), by_number(numbers)


def merge_alike(items: NDArray[Any]) -> tuple[NDArray[Any], Numbers]:
    """The distinct items, and the number of each item among them.

    `numpy.unique` would sort them, in one call that keeps Ctrl-C waiting. Here each item is hashed
    to a slot, which one of them wins. Those that differ from their winner are hashed again.
    """
    words = np.ascontiguousarray(items).view(np.uint64).T
    everyone = waiting = np.arange(len(items), dtype=np.intp)
    twins = np.empty_like(everyone)  # Each item's twin is the equal one that is kept.
    hashes = np.zeros(len(items), np.uint64)
    while len(waiting):
        for word in words:
            hashes = (hashes ^ (hashes >> np.uint64(32)) ^ word) * _HASH_MULTIPLIER
        bits = max(16, len(waiting).bit_length() + 2)  # a few items then need only one round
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


def _number_together(some: NDArray[Any], others: NDArray[Any]) -> tuple[Numbers, Numbers]:
    _, numbers = merge_alike(np.concatenate([some, others]))
    return numbers[: len(some)], numbers[len(some) :]


def _cut_into_leaves(block: Block) -> tuple[NDArray[np.uint16], Counts]:
    """A block's live leaves and their places."""
    rows = np.ascontiguousarray(block.bits).view(">u2").astype(np.uint16)
    grid = rows.reshape(-1, LEAF_SIDE, rows.shape[1]).swapaxes(1, 2)
    alive = grid.any(axis=2)
    corner = [(span.start - at) // LEAF_SIDE for span, at in zip(block.box, CENTRE, strict=True)]
    return grid[alive], np.argwhere(alive) + np.array(corner, np.int64)
