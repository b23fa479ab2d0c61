"""The open plane as sleeping tiles, at a cost that follows the places where something happens."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np

from lifestep._base.boxes import (
    Box,
    area,
    bounds,
    box_of_live,
    clipped,
    contains,
    is_one_cell,
    is_uniform,
    overlap,
)
from lifestep._base.errors import LimitError
from lifestep._base.types import CellList, Cells, Coordinates, Counts, Indices, Operation, Shares
from lifestep._hashlife.nodes import CENTRE, LEAF_LEVEL, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.tree import Tree
from lifestep._storage.universe import Universe
from lifestep._tiles import REACH, TILE_CELLS, WRITABLE
from lifestep._tiles import cells as tile_cells
from lifestep._tiles.quadtrees import add_quadtree, to_quadtree
from lifestep._tiles.tiles import Tiles

SLICE_PASSES = 1 << 14  # between chances for Ctrl-C; few enough for a table on the scalar engine

_READABLE: Box = (range(1 - 4 * REACH, 4 * REACH),) * 2  # further than any cell can get
_TALLEST = level_around(WRITABLE) - LEAF_LEVEL - 1  # levels of a quadtree that lies within that
_LONGEST_SERIES = 1 << 18  # populations to record at once; sleeping tiles spend no passes on them
_LARGEST_FILL = 1 << 22  # a tree fills any larger window with one value at next to no cost
_MOST_SET = 1 << 17  # cells at once; more may well be scattered, and far smaller as a tree
_MOST_IN_PLACE = 1 << 15  # tiles that one edit can change without holding up Ctrl-C
_MOST_SORTED = 1 << 13  # live cells; more are listed sooner by a scan or a tree
_SPARSE = 16  # a box with so many times the area of the tiles is not worth scanning


class Tiled(Universe):
    """Whatever is too large or too far out raises LimitError, and `Plane` gives it to the tree."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tiles = Tiles(settings.code, settings.engine_name, settings.max_cells)

    @property
    def generation(self) -> int:
        return self.tiles.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self.tiles.generation = generation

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

    def advance(self, most: int, workers: Workers, passes: int = SLICE_PASSES) -> int:
        """This may return 0, in the middle of a pass of very many tiles."""
        done = self.tiles.advance(most, passes)
        if not done and self.tiles.full:
            raise self._no_room_in(self.tiles)
        return done

    def record_some(self, series: Counts, every: int, passes: int) -> int:
        """Store populations as `record` does, but return the generations taken, of any count."""
        return self.tiles.record(series[:_LONGEST_SERIES, 0], min(every, REACH), passes)

    def record_changes(self, series: Counts, lag: int) -> int:
        return self.tiles.record_changes(series[:, 0], lag, SLICE_PASSES)

    # Reading and editing.

    def _edit(self, most_tiles: int, edit: Callable[..., bool], *arguments: object) -> None:
        """A long edit is made to a copy, so that Ctrl-C can stop it and leave the cells whole."""
        is_long = most_tiles > _MOST_IN_PLACE
        tiles = self.tiles.copy() if is_long else self.tiles
        if not edit(tiles, *arguments, is_long):
            raise self._no_room_in(tiles)
        self.tiles = tiles

    def read(self, boards: Indices, window: Box) -> Cells:
        rows, columns = window
        if rows and columns and contains(_READABLE, bounds(window)):
            return tile_cells.read(self.tiles, window)[None]
        cells = np.zeros((1, len(rows), len(columns)), np.uint8)
        (down, across), inside = clipped(window, _READABLE)
        if all(inside):
            cells[:, down, across] = self.read(boards, inside)
        return cells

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
        rows, columns = _near_enough(coordinates)
        cells = tile_cells.get_cells(self.tiles, rows.ravel(), columns.ravel())
        return cells.reshape(rows.shape)[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        row, column = coordinates
        if is_one_cell(coordinates, WRITABLE):
            if not tile_cells.set_cell(self.tiles, row, column, values.item()):
                raise self._no_room_in(self.tiles)
            return
        live = box_of_live(coordinates, values)
        if values.size > _MOST_SET or not contains(WRITABLE, live):
            raise self._too_large()
        rows, columns = (axis.ravel() for axis in _near_enough(coordinates))
        self._edit(values.size, tile_cells.set_cells, rows, columns, values, live)

    def reserve(self, box: Box, limited: bool = True) -> None:
        if not contains(WRITABLE, box):
            raise self._too_large()
        if not limited:
            needed = TILE_CELLS * tile_cells.most_tiles(box)
            self.tiles.max_cells = max(self.tiles.max_cells, 2 * needed)

    # New patterns from old ones.

    def _painted(self, other: "Tiled", brush: str, down: int = 0, across: int = 0) -> Self:
        """A copy in which to "kill", "give life" to or "flip" the live cells of `other`, moved."""
        twin = self.copy()
        if not tile_cells.paint_with(twin.tiles, other.tiles, brush, down, across):
            raise self._no_room_in(twin.tiles)
        return twin

    def combined(self, other: "Tiled", operation: Operation) -> Self:
        if operation is np.bitwise_and:
            return self._painted(self._painted(other, "kill"), "kill")
        if operation is np.bitwise_or:
            return self._painted(other, "give life")
        return self._painted(other, "flip" if operation is np.bitwise_xor else "kill")

    def moved(self, down: int, across: int) -> "Tiled":
        return Tiled(self.settings)._painted(self, "give life", down, across)

    def equals(self, other: Universe) -> bool:
        if not isinstance(other, Tiled):
            return super().equals(other)
        if self.tiles.population() != other.tiles.population():
            return False
        return not self._painted(other, "kill").tiles.population()

    # What only a tree can do, or does better if the tiles are few and far apart.

    def as_tree(self, max_cells: int = 2**66) -> Tree:
        tree = Tree(self.settings._replace(max_cells=max_cells))
        box = self.box()
        if all(box):
            height = max(1, level_around(box) - LEAF_LEVEL)
            tree.load_nodes(Nodes(*to_quadtree(self.tiles, height, CENTRE)))
        tree.generation = self.generation
        return tree

    def _is_sparse_in(self, box: Box) -> bool:
        return area(box) > _SPARSE * TILE_CELLS * (self.tiles.used + _SPARSE)

    @property
    def is_made_of_nodes(self) -> bool:
        return self._is_sparse_in(self.box())

    def to_nodes(self) -> Nodes:
        return self.as_tree().to_nodes()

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
        return self.as_tree().fingerprint()

    def live_cells(self) -> Iterator[CellList]:
        if self.tiles.population() > _MOST_SORTED:
            return self.as_tree().live_cells() if self.is_made_of_nodes else super().live_cells()
        cells = tile_cells.list_live(self.tiles)
        row_order = np.lexsort((cells[:, 1], cells[:, 0]))
        return iter([cells.take(row_order, axis=0)] if len(cells) else [])

    def densities(self, window: Box, side: int) -> Shares:
        if self._is_sparse_in(overlap(window, self.box())):
            return self.as_tree().densities(window, side)
        return super().densities(window, side)


def _near_enough(coordinates: Coordinates) -> list[Counts]:
    """As int64 arrays of one shape. A place too far out for that becomes another that is dead."""
    first, last = _READABLE[0][0], _READABLE[0][-1]
    axes = []
    for given in np.broadcast_arrays(*coordinates):
        is_near = (given >= first) & (given <= last)
        axis = np.full(given.shape, last, np.int64)  # The given type may be too narrow for `last`.
        axis[is_near] = given[is_near]
        axes.append(axis)
    return axes
