"""The open plane as a quadtree, at a cost that follows the pattern's distinct parts."""

import sys
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self, TypeVar

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box, box_of_live, is_uniform, live_part
from lifestep._base.errors import LimitError
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._hashlife import OutOfRoomError, Quadtree, quadtree_for
from lifestep._hashlife.nodes import PLANE, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe

Result = TypeVar("Result")

_LONGEST_JUMP = 1 << 63
_FIRST_EFFORT = 1 << 12
_FORESEEN = range(16, 129)  # generations whose populations are worth counting inside one jump


class Tree(Universe):
    """`advance` and `record` may return 0, while they work towards a long jump."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._limit = min(settings.max_cells // 8, sys.maxsize)
        self._quadtree = self._plant(Nodes.empty(), 0)
        self.longest = _LONGEST_JUMP  # the most generations to try at once
        self.work = 0  # nodes worked out or copied so far
        self._tried = 0, 0  # work on the jump in hand, and how much of that stopped short
        self._can_foresee = True  # false once that has proved too much for the limit
        self._retrying = 0  # generations that ran out of room, and are tried again with no garbage

    def _plant(self, nodes: Nodes, generation: int) -> Quadtree:
        kind = quadtree_for(self.settings.engine_name)
        assert kind is not None
        return kind(nodes, self.settings.code, self._limit, generation)

    @property
    def generation(self) -> int:
        return self._quadtree.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._quadtree.generation = generation

    @property
    def leaves(self) -> int:
        return self._quadtree.leaves

    @property
    def _effort(self) -> int:
        """Slices start short, so that a tree that is the wrong choice is soon found out."""
        return min(max(_FIRST_EFFORT, self.work), sizes.SLICE_NODES)

    def box(self) -> Box:
        return self._quadtree.box()

    def populations(self) -> Counts:
        population = self._quadtree.population()
        return np.array([population], np.int64 if population < 2**63 else object)

    def fingerprint(self) -> int:
        return self._quadtree.fingerprint()

    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        generations = min(most, self.longest)
        try:
            done = self._jump(generations)
        except OutOfRoomError:
            if generations == self._retrying == 1:
                raise self._too_large() from None
            self._collect()
            self._retrying = generations
            self._shorten(generations)
            return 0
        work, early_work = self._tried
        # Jumps are kept to a few slices, so that progress shows and Ctrl-C loses little; but not
        # so short that most of the work is walking the pattern, which stopping short measures.
        if done:
            self._tried, self._retrying = (0, 0), 0
            is_too_short = work < 2 * sizes.SLICE_NODES or 8 * early_work > work
            if is_too_short and generations == self.longest:
                self.longest = min(2 * generations, _LONGEST_JUMP)
        elif work > 8 * sizes.SLICE_NODES and 64 * early_work < work:
            self._shorten(generations)
        return generations * done

    def _jump(self, generations: int) -> bool:
        return self._working(lambda quadtree: quadtree.jump(generations, self._effort))

    def _working(self, work: Callable[[Quadtree], Result]) -> Result:
        quadtree = self._quadtree
        before, early_before = quadtree.work, quadtree.early_work
        try:
            return work(quadtree)
        finally:
            done, early = quadtree.work - before, quadtree.early_work - early_before
            self.work += done
            self._tried = self._tried[0] + done, self._tried[1] + early

    def _shorten(self, generations: int) -> None:
        self.longest, self._tried = 1 << max(0, generations.bit_length() - 3), (0, 0)

    def _collect(self) -> None:
        self._quadtree = self._plant(self._quadtree.nodes(), self.generation)
        self.work += self.leaves

    def _too_large(self) -> LimitError:
        return LimitError(
            "the pattern's distinct parts need more cells of storage, over the limit of "
            f"{self.settings.max_cells:,}; "
            "raise max_cells",
        )

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        done = self.record_quickly(series, every, workers)
        return super().record(series, every, workers) if done is None else done

    def record_quickly(self, series: Counts, every: int, workers: Workers) -> int | None:
        """As `record`, counting inside one jump. None if that cannot be done, or would not pay."""
        count = min(len(series), _FORESEEN[-1] // every)
        if count < 4 or count * every not in _FORESEEN or not self._can_foresee:
            return None
        try:
            populations = self._working(lambda quadtree: quadtree.foresee(self._effort))
            if populations is None:
                return None
            if not (len(populations) and self._jump(count * every)):
                return 0
        except OutOfRoomError:
            self._can_foresee = self._retrying != count * every
            self._collect()
            self._retrying = count * every
            return 0
        series[:count, 0] = populations[every - 1 :: every][:count]
        self._tried, self._retrying = (0, 0), 0
        return count

    def _edit(self, edit: Callable[[Quadtree], None]) -> None:
        self._retrying = 0
        try:
            edit(self._quadtree)
        except OutOfRoomError:
            self._collect()
            try:
                edit(self._quadtree)
            except OutOfRoomError:
                raise self._too_large() from None

    def read(self, boards: Indices, window: Box) -> Cells:
        return self._quadtree.read(window)[None]

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if not cells.size:
            return
        if is_uniform(cells):
            self._edit(lambda quadtree: quadtree.fill(window, cells[0, 0, 0]))
        elif all(live := live_part(window, cells[0])):
            self._edit(lambda quadtree: quadtree.write(window, cells[0], live))
        else:
            self.clear(window)

    def clear(self, window: Box) -> None:
        self._edit(lambda quadtree: quadtree.fill(window, 0))

    def get(self, coordinates: Coordinates) -> Any:
        if _is_one_cell(*coordinates):
            return np.uint8(self._quadtree.peek_one(*coordinates))
        on_plane, rows, columns = _flatten(coordinates)
        return (self._quadtree.peek(rows, columns).reshape(on_plane.shape) & on_plane)[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        live, (row, column) = box_of_live(coordinates, values), coordinates
        if _is_one_cell(row, column):
            self._edit(lambda quadtree: quadtree.poke_one(row, column, values.item(), live))
            return
        on_plane, rows, columns = _flatten(coordinates)
        kept = on_plane.ravel()
        self._edit(lambda quadtree: quadtree.poke(rows[kept], columns[kept], values[kept], live))

    def reserve(self, box: Box, limited: bool = True) -> None:
        level_around(box)

    def live_cells(self) -> Iterator[Counts]:
        return self.to_nodes().live_cells()

    def densities(self, window: Box, side: int) -> Counts:
        return self._quadtree.densities(window, min(side, 2**64 - 1))

    def to_nodes(self, shift: tuple[int, int] = (0, 0)) -> Nodes:
        return super().to_nodes(shift) if any(shift) else self._quadtree.nodes()

    def load_nodes(
        self, nodes: Nodes, shift: tuple[int, int] = (0, 0), limited: bool = True
    ) -> None:
        if any(shift):
            super().load_nodes(nodes, shift, limited)
            return
        quadtree = self._plant(nodes, self.generation)
        if limited and quadtree.size > self._limit:
            raise self._too_large()
        self._quadtree = quadtree

    def copy(self) -> Self:
        twin = copy(self)
        twin._collect()
        return twin

    def match(self, other: Self) -> Mask | None:
        if self.fingerprint() != other.fingerprint():
            return None
        mine, theirs = self.to_nodes().to_arrays(), other.to_nodes().to_arrays()
        return np.ones(1, np.bool_) if all(map(np.array_equal, mine, theirs)) else None


def _is_one_cell(row: object, column: object) -> bool:
    return type(row) is type(column) is int and row in PLANE[0] and column in PLANE[1]


def _flatten(coordinates: Coordinates) -> tuple[Mask, Counts, Counts]:
    """Which cells are on the plane, and the rows and columns, which are 0 for the others."""
    axes = np.broadcast_arrays(*coordinates)
    on_plane = np.ones(axes[0].shape, np.bool_)
    for axis, span in zip(axes, PLANE, strict=True):
        on_plane &= (axis >= span[0]) & (axis <= span[-1])
    rows, columns = (np.where(on_plane, axis, 0).astype(np.int64).ravel() for axis in axes)
    return on_plane, rows, columns
