"""The open plane, moved between tiles and the tree as the one or the other is cheaper or fits.

A pattern starts in tiles, unless it is loaded from a large tree. costs.py says when it moves.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any, Self

import numpy as np

from lifestep._base.boxes import Box, contains
from lifestep._base.errors import LimitError
from lifestep._base.progress import silent
from lifestep._base.types import CellList, Cells, Coordinates, Counts, Indices, Operation, Shares
from lifestep._hashlife.nodes import PLANE, Nodes
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.costs import Costs
from lifestep._storage.growing import Growing
from lifestep._storage.tiled import SLICE_PASSES, Tiled
from lifestep._storage.tree import Tree
from lifestep._storage.universe import Universe
from lifestep._tiles import TILE_CELLS

_FIRST_SLICE = 1 << 10  # passes; slices of tiles start short, so that growth is soon noticed
_FEW_LEAVES = 64  # a quadtree that covers no more is loaded as tiles
_SMALL_TREE = 1 << 10  # live cells; it is quicker to copy so few to tiles than to combine the tree
_FEW_PAIRS = 16  # of states to compare; they are not worth losing what a tree has learned
# Tiles count the changes in this many leaves in the time that it takes to compare two trees: at the
# least, and for each leaf that is distinct.
_COMPARING_TREES, _COMPARING_A_LEAF = 1 << 14, 16
_ENDLESS = 1 << 32  # more generations than anyone would wait for tiles to take


class Plane(Universe):
    """Each change of storage is one assignment to `_held`, so an interrupt loses nothing."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._held: Universe = Tiled(settings)
        self._costs = Costs()
        self._stuck_at: int | None = None  # the generation at which a storage last had no room
        self._has_tree_failed = False

    def advance(self, most: int, workers: Workers) -> int:
        held = self._choose_storage(most)
        try:
            if isinstance(held, Tiled):
                return held.advance(most, workers, _slice_for(held))
            if not isinstance(held, Tree):
                return held.advance(most, workers)
            work = held.work
            done = held.advance(most, workers)
        except LimitError as error:
            self._find_room(error, most)
            return 0
        self._judge_tree(held, held.work - work, done, most)
        return done

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        wanted = len(series) * every
        held = self._choose_storage(wanted)
        if isinstance(held, Tiled):
            done = held.record_some(series, every, _slice_for(held))
            rows, beyond = divmod(done, every)
            if rows and not beyond:
                return rows
            self.step(every - beyond, workers, silent)
            series[rows] = self.populations()
            return rows + 1
        if isinstance(held, Tree):
            work = held.work
            recorded = held.record_quickly(series, every, workers)
            if recorded is not None:
                self._judge_tree(held, held.work - work, recorded * every, wanted)
                return recorded
        return super().record(series, every, workers)

    def record_changes(self, series: Counts, lag: int) -> int:
        if isinstance(self._held, Tree) and len(series) > _FEW_PAIRS:
            nodes = self._held.to_nodes()
            if _count_leaves(nodes) <= _COMPARING_TREES + _COMPARING_A_LEAF * len(nodes.leaves):
                self._move_to_tiles()
        return self._held.record_changes(series, lag)

    # Moving to the cheaper storage.

    def _choose_storage(self, wanted: int) -> Universe:
        """The storage in which to start on so many generations."""
        held, costs = self._held, self._costs
        if costs.is_new:
            is_soup = costs.notice_soup(held)
            if is_soup and isinstance(held, Tree):
                self._move_to_tiles()
            if isinstance(self._held, Tree):
                costs.assume_trial(self._held, wanted)
        is_trial_due = isinstance(held, Tiled) and costs.start_trial(held.tiles, wanted)
        if is_trial_due and not self._move_to_tree():
            costs.end_trial()
        if isinstance(self._held, Tree):
            self._held.slice_nodes = costs.slice_nodes()
        return self._held

    def _judge_tree(self, tree: Tree, nodes: int, done: int, wanted: int) -> None:
        if self._costs.has_tree_lost(tree, nodes, done, wanted):
            self._costs.end_trial()
            if not self._move_to_tiles():
                self._costs.assume_trial(tree, wanted)

    def _move_to_tree(self) -> bool:
        if isinstance(self._held, Tiled):
            with suppress(LimitError):
                self._held = self._held.as_tree(self.settings.max_cells)
        return isinstance(self._held, Tree)

    def _move_to_tiles(self) -> bool:
        self._held = self._copy_to_tiles() or self._held
        return isinstance(self._held, Tiled)

    def _copy_to_tiles(self) -> Tiled | None:
        """None if the pattern does not fit them."""
        nodes = self._held.to_nodes()
        if _count_leaves(nodes) * TILE_CELLS // 4 > self.settings.max_cells:
            return None  # it may be vast, so this is not left for the copying to find out
        tiled = Tiled(self.settings)
        tiled.generation = self.generation
        try:
            tiled.load_nodes(nodes)
        except LimitError:
            return None
        return tiled

    # Moving to the storage that has room.

    def _move_to_other(self) -> bool:
        return self._move_to_tiles() if isinstance(self._held, Tree) else self._move_to_tree()

    def _find_room(self, error: LimitError, wanted: int) -> None:
        """Go on in the other storage, unless that has just failed too or would never finish."""
        is_hopeless = self._stuck_at == self.generation
        if isinstance(self._held, Tree):
            is_hopeless |= self._has_tree_failed and wanted > _ENDLESS
            self._has_tree_failed = True
            self._costs.end_trial()
            self._costs.hold_back_tree(self.generation)
        if is_hopeless or not self._move_to_other():
            self._stuck_at = None
            raise error
        self._stuck_at = self.generation

    def _edit(self, edit: Callable[[Universe], None]) -> None:
        try:
            edit(self._held)
            return
        except LimitError:
            if not self._move_to_other():
                raise
        self._costs = Costs()
        edit(self._held)

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        self._edit(lambda held: held.write(boards, window, cells))

    def clear(self, window: Box) -> None:
        self._edit(lambda held: held.clear(window))

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        self._edit(lambda held: held.set(coordinates, values))

    def reserve(self, box: Box, limited: bool = True) -> None:
        if not limited and not contains(PLANE, box):  # a pickle of format 1 can hold such a pattern
            self._held = Growing((0, 0), self.settings)
        self._edit(lambda held: held.reserve(box, limited))

    def load_nodes(self, nodes: Nodes, limited: bool = True) -> None:
        if len(nodes.leaves) > _FEW_LEAVES or _count_leaves(nodes) > _FEW_LEAVES:
            self._move_to_tree()
        self._edit(lambda held: held.load_nodes(nodes, limited=limited))

    def copy(self) -> Self:
        twin = copy(self)
        twin._held, twin._costs = self._held.copy(), copy(self._costs)
        return twin

    # New planes, made tile by tile.

    def combined_as_tiles(self, other: Universe, operation: Operation) -> Universe | None:
        mine = self._as_tiles()
        theirs = other._as_tiles() if mine and isinstance(other, Plane) else None
        if mine and theirs:
            with suppress(LimitError):
                return self._new_plane(mine.combined(theirs, operation))
        return None

    def moved_as_tiles(self, down: int, across: int) -> Universe | None:
        mine = self._as_tiles()
        if mine:
            with suppress(LimitError):
                return self._new_plane(mine.moved(down, across))
        return None

    def _as_tiles(self) -> Tiled | None:
        """The tiles that hold the pattern, or new ones if it has few cells, however far apart."""
        if isinstance(self._held, Tiled):
            return self._held
        is_small = isinstance(self._held, Tree) and self.populations().item() <= _SMALL_TREE
        return self._copy_to_tiles() if is_small else None

    def _new_plane(self, tiled: Tiled) -> "Plane":
        plane = Plane(self.settings)
        plane._held = tiled
        plane.generation = self.generation
        return plane

    # The rest is the same in either storage.

    @property
    def generation(self) -> int:
        return self._held.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._held.generation = generation

    @property
    def is_made_of_nodes(self) -> bool:
        return self._held.is_made_of_nodes

    def box(self) -> Box:
        return self._held.box()

    def populations(self) -> Counts:
        return self._held.populations()

    def read(self, boards: Indices, window: Box) -> Cells:
        return self._held.read(boards, window)

    def get(self, coordinates: Coordinates) -> Any:
        return self._held.get(coordinates)

    def live_cells(self) -> Iterator[CellList]:
        return self._held.live_cells()

    def densities(self, window: Box, side: int) -> Shares:
        return self._held.densities(window, side)

    def to_nodes(self) -> Nodes:
        return self._held.to_nodes()

    def equals(self, other: Universe) -> bool:
        return self._held.equals(other._held if isinstance(other, Plane) else other)

    def fingerprint(self) -> int:
        return self._held.fingerprint()


def _slice_for(tiled: Tiled) -> int:
    return min(max(_FIRST_SLICE, tiled.tiles.passes // 2), SLICE_PASSES)


def _count_leaves(nodes: Nodes) -> int:
    """With each counted in every place where it is used."""
    return nodes.total(np.ones(len(nodes.leaves), np.int64))
