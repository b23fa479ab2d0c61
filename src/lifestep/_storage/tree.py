"""The open plane as a quadtree, at a cost that follows the pattern's distinct parts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any, Self, TypeVar

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box, box_of_live, is_one_cell, is_uniform, live_part
from lifestep._base.errors import LimitError
from lifestep._base.types import CellList, Cells, Coordinates, Counts, Indices, Mask, Shares
from lifestep._hashlife import Quadtree, TreeFullError, quadtree_for
from lifestep._hashlife.nodes import PLANE, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.universe import Universe

Result = TypeVar("Result")

_LONGEST_JUMP = 1 << 63
_SHORTEST_SERIES, _LONGEST_SERIES = 16, 128  # generations that are worth counting inside one jump
_COLLECTIONS_REVIEWED = 256  # after so many garbage collections, a run's pace is judged
_MOST_REVIEWS = 64  # a run that would need more at that pace is refused
_SPARE_RECORDS = 1 << 18  # any tree may keep this many, which take some 10 MB
_REQUESTS_KEPT = 64  # it may also keep what this many of its largest requests would add


class Tree(Universe):
    """Work is done a slice at a time, so `advance` and `record_quickly` may return 0."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.longest = _LONGEST_JUMP  # the most generations to try at once
        self.slice_nodes = sizes.SLICE_NODES  # the most to work out in one call
        self.work = 0  # nodes worked out or copied so far
        self._limit = min(settings.max_cells // 8, sys.maxsize)
        self._quadtree = self._new_quadtree(Nodes.empty(), 0)
        self._jump_work = self._jump_early_work = 0  # spent on the jump in hand
        self._retrying = 0  # generations that ran out of room, and are tried again with no garbage
        self._has_room_for_series = True
        self._collections = self._generations_taken = 0  # since the pace was last judged
        self._records = 0  # stored when the last request ended
        self._largest_request = 0  # in records added, since the last garbage collection

    def _new_quadtree(self, nodes: Nodes, generation: int) -> Quadtree:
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
    def is_made_of_nodes(self) -> bool:
        return True

    @property
    def leaves(self) -> int:
        return self._quadtree.leaves

    def box(self) -> Box:
        return self._quadtree.box()

    def populations(self) -> Counts:
        population = self._quadtree.population()
        return np.array([population], np.int64 if population < 2**63 else object)

    def fingerprint(self) -> int:
        return self._quadtree.fingerprint()

    def advance(self, most: int, workers: Workers) -> int:
        generations = min(most, self.longest)
        is_done = None
        with suppress(TreeFullError):
            is_done = self._run_slice(self._quadtree.jump, generations)
        if is_done is None:
            self._make_room(generations, most)
            return 0
        # A jump is kept to a few slices, so that progress shows and Ctrl-C loses little. But in too
        # short a jump, most work goes on walking the pattern, which the early results measure.
        work, early_work = self._jump_work, self._jump_early_work
        if not is_done:
            if work > 8 * sizes.SLICE_NODES and early_work < work / 64:
                self._shorten_jumps(generations)
            return 0
        is_too_short = work < 2 * sizes.SLICE_NODES or early_work > work / 8
        if is_too_short and generations == self.longest:
            self.longest = min(2 * generations, _LONGEST_JUMP)
        self._end_jump(generations)
        if generations == most:
            self._end_request()
        return generations

    def _run_slice(self, method: Callable[..., Result], *arguments: int) -> Result:
        """Call a method of the quadtree with the work that it may do, and count what it did."""
        quadtree = self._quadtree
        work, early_work = quadtree.work, quadtree.early_work
        try:
            return method(*arguments, min(self.slice_nodes, sizes.SLICE_NODES))
        finally:
            self.work += quadtree.work - work
            self._jump_work += quadtree.work - work
            self._jump_early_work += quadtree.early_work - early_work

    def _end_jump(self, generations: int) -> None:
        self._generations_taken += generations
        self._jump_work = self._jump_early_work = self._retrying = 0

    def _end_request(self) -> None:
        """Between whole runs or edits, see that many small ones do not fill the tree."""
        records = self._quadtree.records
        self._largest_request = max(self._largest_request, records - self._records)
        self._records = records
        if records > _SPARE_RECORDS + _REQUESTS_KEPT * self._largest_request:
            self._collect_garbage()

    def _shorten_jumps(self, generations: int) -> None:
        self.longest = 1 << max(0, generations.bit_length() - 3)
        self._jump_work = self._jump_early_work = 0

    def _make_room(self, generations: int, remaining: int) -> None:
        """After a jump has filled the tree, prepare to try a shorter one, or else give up."""
        if generations == self._retrying == 1:
            raise self._too_large()
        self._collect_garbage()
        self._retrying = generations
        self._shorten_jumps(generations)
        self._collections += 1
        if self._collections < _COLLECTIONS_REVIEWED:
            return
        is_crawling = remaining > _MOST_REVIEWS * self._generations_taken
        self._collections = self._generations_taken = 0
        if is_crawling:
            raise LimitError(
                f"the limit of {self.settings.max_cells:,} cells of storage leaves too little room "
                f"to take {remaining:,} more generations in a reasonable time; raise max_cells"
            )

    def _collect_garbage(self) -> None:
        self._quadtree = self._new_quadtree(self._quadtree.nodes(), self.generation)
        self.work += self.leaves
        self._records = self._largest_request = 0

    def _too_large(self) -> LimitError:
        return LimitError(
            "the pattern's distinct parts need more cells of storage, over the limit of "
            f"{self.settings.max_cells:,}; raise max_cells"
        )

    def record_quickly(self, series: Counts, every: int, workers: Workers) -> int | None:
        """As `record`, counting inside one jump. None if that cannot be done, or would not pay."""
        count = min(len(series), _LONGEST_SERIES // every)
        generations = count * every
        if count < 4 or generations < _SHORTEST_SERIES or not self._has_room_for_series:
            return None
        with suppress(TreeFullError):
            populations = self._run_slice(self._quadtree.next_populations)
            if populations is None:
                return None
            if not len(populations) or not self._run_slice(self._quadtree.jump, generations):
                return 0
            series[:count, 0] = populations[every - 1 : generations : every]
            self._end_jump(generations)
            if count == len(series):
                self._end_request()
            return count
        self._has_room_for_series = self._retrying != generations
        self._collect_garbage()
        self._retrying = generations
        return 0

    def _edit(self, edit: Callable[[Quadtree], None]) -> None:
        self._retrying = 0
        self._end_request()
        with suppress(TreeFullError):
            return edit(self._quadtree)
        self._collect_garbage()
        with suppress(TreeFullError):
            return edit(self._quadtree)
        raise self._too_large()

    def read(self, boards: Indices, window: Box) -> Cells:
        return self._quadtree.read(window)[None]

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if not cells.size:
            return
        if is_uniform(cells):
            self._edit(lambda quadtree: quadtree.fill(window, cells[0, 0, 0]))
            return
        live = live_part(window, cells[0])
        if all(live):
            self._edit(lambda quadtree: quadtree.write(window, cells[0], live))
        else:
            self.clear(window)

    def clear(self, window: Box) -> None:
        self._edit(lambda quadtree: quadtree.fill(window, 0))

    def get(self, coordinates: Coordinates) -> Any:
        if is_one_cell(coordinates, PLANE):
            return np.uint8(self._quadtree.get_one(*coordinates))
        on_plane, rows, columns = _flatten(coordinates)
        cells = self._quadtree.get(rows, columns).reshape(on_plane.shape) & on_plane
        return cells[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        live = box_of_live(coordinates, values)
        row, column = coordinates
        if is_one_cell(coordinates, PLANE):
            self._edit(lambda quadtree: quadtree.set_one(row, column, values.item(), live))
            return
        on_plane, rows, columns = _flatten(coordinates)
        kept = on_plane.ravel()
        self._edit(lambda quadtree: quadtree.set(rows[kept], columns[kept], values[kept], live))

    def reserve(self, box: Box, limited: bool = True) -> None:
        level_around(box)  # it raises if the box is beyond the plane

    def live_cells(self) -> Iterator[CellList]:
        return self.to_nodes().live_cells()

    def densities(self, window: Box, side: int) -> Shares:
        return self._quadtree.densities(window, side)[None]

    def to_nodes(self) -> Nodes:
        return self._quadtree.nodes()

    def load_nodes(self, nodes: Nodes, limited: bool = True) -> None:
        quadtree = self._new_quadtree(nodes, self.generation)
        if limited and quadtree.size > self._limit:
            raise self._too_large()
        self._quadtree = quadtree

    def copy(self) -> Self:
        twin = copy(self)
        twin._collect_garbage()
        return twin


def _flatten(coordinates: Coordinates) -> tuple[Mask, Counts, Counts]:
    """Which cells are on the plane, and the rows and columns, which are 0 for the others."""
    axes = np.broadcast_arrays(*coordinates)
    on_plane = np.ones(axes[0].shape, np.bool_)
    for axis, span in zip(axes, PLANE, strict=True):
        on_plane &= (axis >= span[0]) & (axis <= span[-1])
    rows, columns = (np.where(on_plane, axis, 0).astype(np.int64).ravel() for axis in axes)
    return on_plane, rows, columns
