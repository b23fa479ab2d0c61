"""The open plane as sleeping tiles, at a cost that follows the places where something happens."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from lifestep._base.boxes import (
    Box,
    area,
    box_of_live,
    contains,
    is_one_cell,
    is_uniform,
    moved,
    overlap,
)
from lifestep._base.errors import LimitError
from lifestep._base.types import CellList, Cells, Coordinates, Counts, Indices, Operation, Shares
from lifestep._hashlife.nodes import CENTRE, LEAF_LEVEL, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.costs import Costs
from lifestep._storage.tree import Tree
from lifestep._storage.universe import Universe, cells_within, forwarded, get_within, read_within
from lifestep._tiles import REACH, TILE_CELLS, WRITABLE
from lifestep._tiles import cells as tile_cells
from lifestep._tiles.quadtrees import add_quadtree, to_quadtree
from lifestep._tiles.tiles import Tiles

# These are the fewest and the most passes in a slice. The first slices are short, so that `Costs`
# soon notices growth. The longest still answer Ctrl-C promptly on the slowest engine and rule.
_FIRST_SLICE, _LONGEST_SLICE = 1 << 10, 1 << 14
_LONGEST_SERIES = 1 << 18  # The most populations in a slice. Passes do not limit those of ash.

_READABLE: Box = (range(1 - 4 * REACH, 4 * REACH),) * 2  # No cell can get outside this.
_TALLEST = level_around(WRITABLE) - LEAF_LEVEL - 1  # A quadtree with more levels may not fit.
_LARGEST_FILL = 1 << 22  # A tree fills any larger window with one value at next to no cost.
_MOST_SET = 1 << 17  # More cells in one edit may well be scattered, and far smaller as a tree.
_MOST_IN_PLACE = 1 << 15  # One edit can change this many tiles without holding up Ctrl-C.
_MOST_SORTED = 1 << 13  # Up to this many live cells are listed by sorting, up to 20 times as fast.
_SPARSE = 16  # A box whose area is this multiple of the tiles' is not worth scanning.


class Tiled(Universe):
    """Whatever is too large or too far out raises LimitError, and `Plane` gives it to the tree."""

    generation = forwarded("tiles.generation")

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tiles = Tiles(settings.code, settings.engine_name, settings.max_cells)

    @classmethod
    def of(cls, universe: Universe) -> Self:
        """The universe itself if it is tiles, or else a copy in tiles."""
        if isinstance(universe, cls):
            return universe
        tiled, nodes = cls(universe.settings), universe.to_nodes()
        # The pattern may be vast, so this is not left for the copying to find out.
        if nodes.leaves_covered() * TILE_CELLS // 4 > universe.settings.max_cells:
            raise tiled._too_large()
        tiled.generation = universe.generation
        tiled.load_nodes(nodes)
        return tiled

    def box(self) -> Box:
        return tile_cells.box(self.tiles)

    def populations(self) -> Counts:
        return np.array([self.tiles.population()], np.int64)

    def copy(self) -> Self:
        twin = copy(self)
        twin.tiles = self.tiles.copy()
        return twin

    def _too_large(self) -> LimitError:
        return LimitError(
            "the pattern needs more cells of storage, over the limit of "
            f"{self.settings.max_cells:,}; raise max_cells"
        )

    def _no_room_in(self, tiles: Tiles) -> Exception:
        return MemoryError("cannot allocate tiles") if tiles.out_of_memory else self._too_large()

    # Generations.

    def gives_way(self, costs: Costs, wanted: int) -> bool:
        """Whether the tree should take over for the generations that are still wanted."""
        return costs.start_trial(self.tiles, wanted)

    def _run_slice(self, method: Callable[..., int], *arguments: object) -> int:
        """This may take 0 generations, in the middle of a pass of very many tiles."""
        done = method(*arguments, min(max(_FIRST_SLICE, self.tiles.passes // 2), _LONGEST_SLICE))
        if not done and self.tiles.full:
            raise self._no_room_in(self.tiles)
        return done

    def advance(self, most: int, workers: Workers) -> int:
        return self._run_slice(self.tiles.advance, most)

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        return self._run_slice(self.tiles.record, series[:_LONGEST_SERIES, 0], every)

    def record_changes(self, series: Counts, lag: int) -> int:
        return self.tiles.record_changes(series[:, 0], lag, _LONGEST_SLICE)

    # Reading and editing.

    def _edit(self, most_tiles: int, edit: Callable[..., bool], *arguments: object) -> None:
        """A long edit is made to a copy, so that Ctrl-C can stop it and leave the cells whole."""
        is_long = most_tiles > _MOST_IN_PLACE
        tiles = self.tiles.copy() if is_long else self.tiles
        if not edit(tiles, *arguments, is_long):
            raise self._no_room_in(tiles)
        self.tiles = tiles

    def read(self, boards: Indices, window: Box) -> Cells:
        return read_within(window, _READABLE, lambda part: tile_cells.read(self.tiles, part)[None])

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if not cells.size:
            return
        if is_uniform(cells) and not cells[0, 0, 0]:
            self.clear(window)
            return
        is_vast_fill = is_uniform(cells) and cells.size > _LARGEST_FILL
        if is_vast_fill or cells.size > self.tiles.max_cells or not contains(WRITABLE, window):
            raise self._too_large()
        self._edit(tile_cells.most_tiles(window), tile_cells.write, window, cells[0])

    def clear(self, window: Box) -> None:
        inside = overlap(window, _READABLE)
        if all(inside):
            most_tiles = min(tile_cells.most_tiles(inside), self.tiles.used)
            self._edit(most_tiles, tile_cells.clear, inside)

    def get(self, coordinates: Coordinates) -> Any:
        if is_one_cell(coordinates, WRITABLE):
            return np.uint8(tile_cells.get_cell(self.tiles, *coordinates))
        return get_within(coordinates, _READABLE, partial(tile_cells.get_cells, self.tiles))

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        row, column = coordinates
        if is_one_cell(coordinates, WRITABLE):
            if not tile_cells.set_cell(self.tiles, row, column, values.item()):
                raise self._no_room_in(self.tiles)
            return
        live = box_of_live(coordinates, values)
        if values.size > _MOST_SET or not contains(WRITABLE, live):
            raise self._too_large()
        inside, rows, columns = cells_within(coordinates, _READABLE)
        self._edit(values.size, tile_cells.set_cells, rows, columns, values[inside.ravel()], live)

    def reserve(self, box: Box, limited: bool = True) -> None:
        if not contains(WRITABLE, box):
            raise self._too_large()
        if not limited:
            needed = TILE_CELLS * tile_cells.most_tiles(box)
            self.tiles.max_cells = max(self.tiles.max_cells, 2 * needed)

    # New patterns from old ones.

    def _paint(self, other: Self, brush: str, down: int = 0, across: int = 0) -> Self:
        """Move `other`'s live cells, and "kill", "give life" or "flip" where they land."""
        if brush != "kill" and not contains(WRITABLE, moved(other.box(), down, across)):
            raise self._too_large()
        if not tile_cells.paint_with(self.tiles, other.tiles, brush, down, across):
            raise self._no_room_in(self.tiles)
        return self

    def combined(self, other: Self, operation: Operation) -> Self:
        if operation is np.bitwise_and:
            return self.copy()._paint(self.copy()._paint(other, "kill"), "kill")
        if operation is np.bitwise_or:
            return self.copy()._paint(other, "give life")
        return self.copy()._paint(other, "flip" if operation is np.bitwise_xor else "kill")

    def moved(self, down: int, across: int) -> Self:
        result = type(self)(self.settings)
        result.generation = self.generation
        return result._paint(self, "give life", down, across)

    def equals(self, other: Universe) -> bool:
        """Tile by tile, this is 3 to 50 times as fast as by pieces or by nodes."""
        if not isinstance(other, type(self)):
            return super().equals(other)
        if self.tiles.population() != other.tiles.population():
            return False
        return not self.copy()._paint(other, "kill").tiles.population()

    # By way of a tree, which suits tiles that are few and far apart.

    def to_tree(self, limited: bool = True) -> Tree:
        """A copy in a tree. One that is only to be read need not be `limited` by `max_cells`."""
        settings = self.settings if limited else self.settings._replace(max_cells=2**66)
        tree = Tree(settings, self.generation)
        box = self.box()
        if all(box):
            height = max(1, level_around(box) - LEAF_LEVEL)
            tree.load_nodes(Nodes(*to_quadtree(self.tiles, height, CENTRE)))
        return tree

    def _is_sparse_in(self, box: Box) -> bool:
        return area(box) > _SPARSE * TILE_CELLS * (self.tiles.used + _SPARSE)

    @property
    def is_made_of_nodes(self) -> bool:
        return self._is_sparse_in(self.box())

    def to_nodes(self) -> Nodes:
        return self.to_tree(limited=False).to_nodes()

    def load_nodes(self, nodes: Nodes, limited: bool = True) -> None:
        if not len(nodes.levels[-1]):
            return
        if len(nodes.levels) > _TALLEST:
            raise self._too_large()
        tiles = Tiles(self.settings.code, self.settings.engine_name, self.settings.max_cells)
        if not add_quadtree(tiles, nodes.leaves, nodes.levels, CENTRE):
            raise self._no_room_in(tiles)
        tiles.generation = self.generation
        self.tiles = tiles

    def fingerprint(self) -> int:
        """The tree's, so that it is the same in whichever storage a plane is held."""
        return self.to_tree(limited=False).fingerprint()

    def live_cells(self) -> Iterator[CellList]:
        if self.tiles.population() > _MOST_SORTED:
            return self.to_nodes().live_cells() if self.is_made_of_nodes else super().live_cells()
        cells = tile_cells.list_live(self.tiles)
        row_order = np.lexsort((cells[:, 1], cells[:, 0]))
        return iter([cells.take(row_order, axis=0)] if len(cells) else [])

    def densities(self, window: Box, side: int) -> Shares:
        if self._is_sparse_in(overlap(window, self.box())):
            return self.to_tree(limited=False).densities(window, side)
        return super().densities(window, side)
