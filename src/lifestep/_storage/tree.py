"""The open plane as a quadtree, at a cost that follows the pattern's distinct parts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any, Self, TypeVar

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import NOWHERE, Box, box_of_live, is_one_cell, live_part
from lifestep._base.errors import LimitError
from lifestep._base.types import CellList, Cells, Coordinates, Counts, Indices, Shares
from lifestep._hashlife import MOST_COUNTED, Quadtree, TreeFullError, quadtree_for
from lifestep._hashlife.nodes import PLANE, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._storage.costs import Costs
from lifestep._storage.universe import Universe, cells_within, forwarded, get_within

Result = TypeVar("Result")

_LONGEST_JUMP = 1 << 63
_SHORTEST_SERIES, _LONGEST_SERIES = 16, 128  # Jumps of these lengths can count populations.
_LEAST_COUNTED_SIDE = 4  # For smaller squares, `densities` is quicker by reading the cells.
# A run's pace is reviewed whenever it has filled the tree this many times. It is refused if at
# that pace it would need more than `_MOST_REVIEWS`.
_FILLS_PER_REVIEW, _MOST_REVIEWS = 256, 64
# A *request* is a whole run or edit. After one, garbage is collected if there are too many records.
# The allowance is some 10 MB of spare ones, plus this many times the largest request.
_SPARE_RECORDS, _REQUESTS_KEPT = 1 << 18, 64


class Tree(Universe):
    """A jump may take many slices of work. Until the last, `advance` and `record` return 0."""

    generation = forwarded("_quadtree.generation")
    is_made_of_nodes = True

    def __init__(self, settings: Settings, generation: int = 0) -> None:
        self.settings = settings
        self.longest = _LONGEST_JUMP  # No jump takes more generations than this.
        self._slice_nodes = sizes.SLICE_NODES  # No call works out more nodes than this.
        self._limit = min(settings.max_cells // 8, sys.maxsize)  # This is in bytes.
        self._quadtree = self._new_quadtree(Nodes.empty(), generation)
        self.work = self._done = 0  # The nodes and the generations since `gives_way` was asked.
        self._jump_work = self._jump_early_work = 0  # The nodes spent on the jump under way.
        self._retrying = 0  # The length of a jump that filled the tree, until another succeeds.
        self._has_room_for_series = True
        self._fills = self._done_since_review = 0
        self._records = 0  # The records that were stored when the last request ended.
        self._largest_request = 0  # The most that one has added since garbage was collected.

    def _new_quadtree(self, nodes: Nodes, generation: int) -> Quadtree:
        kind = quadtree_for(self.settings.engine_name)
        assert kind is not None
        return kind(nodes, self.settings.code, self._limit, generation)

    def box(self) -> Box:
        return self._quadtree.box()

    def populations(self) -> Counts:
        population = self._quadtree.population()
        return np.array([population], np.int64 if population < 2**63 else object)

    def fingerprint(self) -> int:
        return self._quadtree.fingerprint()

    def gives_way(self, costs: Costs, wanted: int) -> bool:
        """Whether tiles should take over for the generations that are still wanted."""
        has_lost = costs.has_tree_lost(self, self.work, self._done, wanted)
        self.work = self._done = 0
        self._slice_nodes = min(costs.slice_nodes(), sizes.SLICE_NODES)
        return has_lost

    def advance(self, most: int, workers: Workers) -> int:
        generations = min(most, self.longest)
        try:
            is_done = self._run_slice(self._quadtree.jump, generations)
        except TreeFullError:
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
            return method(*arguments, self._slice_nodes)
        finally:
            self.work += quadtree.work - work
            self._jump_work += quadtree.work - work
            self._jump_early_work += quadtree.early_work - early_work

    def _end_jump(self, generations: int) -> None:
        self._done += generations
        self._done_since_review += generations
        self._jump_work = self._jump_early_work = self._retrying = 0

    def _end_request(self) -> None:
        """Collect garbage now and then, so that many small requests do not fill the tree."""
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
        self._fills += 1
        if self._fills < _FILLS_PER_REVIEW:
            return
        is_crawling = remaining > _MOST_REVIEWS * self._done_since_review
        self._fills = self._done_since_review = 0
        if is_crawling:
            raise LimitError(
                f"the limit of {self.settings.max_cells:,} cells of storage leaves too little room "
                f"to take {remaining:,} more generations in a reasonable time; raise max_cells"
            )

    def _collect_garbage(self) -> None:
        nodes = self.to_nodes()
        self._quadtree = self._new_quadtree(nodes, self.generation)
        self.work += len(nodes.leaves)
        self._records = self._largest_request = 0

    def _too_large(self) -> LimitError:
        return LimitError(
            "the pattern's distinct parts need more cells of storage, over the limit of "
            f"{self.settings.max_cells:,}; raise max_cells"
        )

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        """Counting inside one jump is 30 times as fast for a gun as taking each generation."""
        count = min(len(series), _LONGEST_SERIES // every)
        generations = count * every
        if count < 4 or generations < _SHORTEST_SERIES or not self._has_room_for_series:
            return super().record(series, every, workers)
        with suppress(TreeFullError):
            populations = self._run_slice(self._quadtree.next_populations)
            if populations is None:
                return 0
            if populations.max() == MOST_COUNTED:
                return super().record(series, every, workers)
            if not self._run_slice(self._quadtree.jump, generations):
                return 0
            series[:count, 0] = populations[every - 1 : generations : every]
            self._end_jump(generations)
            if count == len(series):
                self._end_request()
            return generations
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
        if cells.size:
            live = live_part(window, cells[0])
            self._edit(lambda quadtree: quadtree.write(window, cells[0], live))

    def clear(self, window: Box) -> None:
        self._edit(lambda quadtree: quadtree.write(window, np.zeros((1, 1), np.uint8), NOWHERE))

    def get(self, coordinates: Coordinates) -> Any:
        if is_one_cell(coordinates, PLANE):
            return np.uint8(self._quadtree.get_one(*coordinates))
        return get_within(coordinates, PLANE, self._quadtree.get)

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        live = box_of_live(coordinates, values)
        row, column = coordinates
        if is_one_cell(coordinates, PLANE):
            self._edit(lambda quadtree: quadtree.set_one(row, column, values.item(), live))
            return
        inside, rows, columns = cells_within(coordinates, PLANE)
        self._edit(lambda quadtree: quadtree.set(rows, columns, values[inside.ravel()], live))

    def reserve(self, box: Box, limited: bool = True) -> None:
        level_around(box)  # It raises if the box is beyond the plane.

    def live_cells(self) -> Iterator[CellList]:
        return self.to_nodes().live_cells()

    def densities(self, window: Box, side: int) -> Shares:
        if side < _LEAST_COUNTED_SIDE:
            return super().densities(window, side)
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
