"""The open plane, moved between tiles and the tree as the one or the other is cheaper or fits.

A pattern starts in tiles, unless it is loaded from a large tree. costs.py says when it moves.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any, Self

from lifestep._base.boxes import Box, area, enclosing
from lifestep._base.errors import LimitError
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Operation
from lifestep._hashlife.nodes import Nodes
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.costs import Costs
from lifestep._storage.tiled import Tiled
from lifestep._storage.tree import Tree
from lifestep._storage.universe import Universe, forwarded

_TO_THE_OTHER: dict[type, Callable[[Any], Tiled | Tree]] = {Tiled: Tiled.to_tree, Tree: Tiled.of}

_FEW_LEAVES = 64  # A quadtree that covers no more leaves than this is loaded into tiles.
_FEW_PAIRS = 16  # A tree is not given up to count the changes in this few pairs of states.
# Comparing two trees has a fixed cost, and a cost for each distinct leaf. Both are given as the
# number of leaves whose changes tiles could count in the same time.
_COMPARING_TREES, _COMPARING_A_LEAF = 1 << 14, 16
# A pattern is combined or moved in tiles if it has few live cells, or is dense in a modest box.
# Tiles store every repeat of a part, so a pattern that is built by doubling must leave them.
_FEW_LIVE, _MODEST_AREA = 1 << 14, 1 << 25


class Plane(Universe):
    """Each change of storage is one assignment to `_held`, so an interrupt loses nothing."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._held: Tiled | Tree = Tiled(settings)
        self._costs = Costs()

    generation = forwarded("_held.generation")
    is_made_of_nodes = forwarded("_held.is_made_of_nodes")
    box = forwarded("_held.box")
    populations = forwarded("_held.populations")
    read = forwarded("_held.read")
    get = forwarded("_held.get")
    live_cells = forwarded("_held.live_cells")
    densities = forwarded("_held.densities")
    to_nodes = forwarded("_held.to_nodes")
    fingerprint = forwarded("_held.fingerprint")

    def equals(self, other: Universe) -> bool:
        return self._held.equals(other._held if isinstance(other, Plane) else other)

    def copy(self) -> Self:
        twin = copy(self)
        twin._held, twin._costs = self._held.copy(), copy(self._costs)
        return twin

    # Generations

    def advance(self, most: int, workers: Workers) -> int:
        try:
            return self._held.advance(most, workers) if self._stays(most) else 0
        except LimitError as error:
            return self._find_room(error, most)

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        wanted = len(series) * every
        try:
            return self._held.record(series, every, workers) if self._stays(wanted) else 0
        except LimitError as error:
            return self._find_room(error, wanted)

    def record_changes(self, series: Counts, lag: int) -> int:
        """Only tiles can count changes. For ash, that is 100 times as fast as comparing trees."""
        done = self._held.record_changes(series, lag)
        if done or len(series) <= _FEW_PAIRS:
            return done
        nodes = self.to_nodes()
        if nodes.leaves_covered() <= _COMPARING_TREES + _COMPARING_A_LEAF * len(nodes.leaves):
            self._move(Tiled.of)
        return self._held.record_changes(series, lag)

    # Moving to the storage that is cheaper, or has room

    def _stays(self, wanted: int) -> bool:
        """Whether this storage is to start on the generations wanted. If not, try the other."""
        if self._costs.is_new and self._costs.notice_soup(self._held):
            self._move(Tiled.of)
        if not self._held.gives_way(self._costs, wanted):
            return True
        if not self._move_to_other():
            self._costs.end_trial()
        return False

    def _find_room(self, error: LimitError, wanted: int) -> int:
        """Move to the other storage, or else raise the error. This takes 0 generations."""
        if self._costs.is_hopeless(self.generation, wanted) or not self._move_to_other():
            self._costs.stuck_at = None
            raise error
        self._costs.stuck_at = self.generation
        return 0

    def _move_to_other(self) -> bool:
        return self._move(_TO_THE_OTHER[type(self._held)])

    def _move(self, convert: Callable[[Any], Tiled | Tree]) -> bool:
        """Return whether the pattern fitted."""
        with suppress(LimitError):
            self._held = convert(self._held)
            return True
        return False

    # Editing

    def _edit(self, edit: Callable[[Universe], None]) -> None:
        try:
            return edit(self._held)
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
        self._edit(lambda held: held.reserve(box, limited))

    def load_nodes(self, nodes: Nodes, limited: bool = True) -> None:
        if len(nodes.leaves) > _FEW_LEAVES or nodes.leaves_covered() > _FEW_LEAVES:
            self._held = Tree(self.settings, self.generation)
        self._edit(lambda held: held.load_nodes(nodes, limited=limited))

    # New planes, made tile by tile. That is 2 to 40 times as fast as by pieces or by nodes.

    def combined(self, other: Self, operation: Operation) -> Self | None:
        if self._suits_tiles(other):
            with suppress(LimitError):
                mine, theirs = Tiled.of(self._held), Tiled.of(other._held)
                return self._holding(mine.combined(theirs, operation))
        return None

    def moved(self, down: int, across: int) -> Self | None:
        if self._suits_tiles(self):
            with suppress(LimitError):
                return self._holding(Tiled.of(self._held).moved(down, across))
        return None

    def _suits_tiles(self, other: Self) -> bool:
        if max(self.populations().item(), other.populations().item()) <= _FEW_LIVE:
            return True
        is_dense = not (self.is_made_of_nodes or other.is_made_of_nodes)
        return is_dense and area(enclosing(self.box(), other.box())) <= _MODEST_AREA

    def _holding(self, tiled: Tiled) -> Self:
        plane = copy(self)
        plane._held, plane._costs = tiled, Costs()
        return plane
