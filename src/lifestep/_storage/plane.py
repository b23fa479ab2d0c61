"""The open plane, held as a growing rectangle or as a quadtree, whichever is cheaper.

The rectangle pays for its area, and the tree for what is new to it, at ten times the price. Only
trying the tree shows how much that is. So the tree runs until it falls too far behind what the
rectangle would have cost, and the rectangle until another such trial would be a small part of all
the work done. Costs are counted and not timed, so a run takes the same course every time.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any, Self, TypeVar

from lifestep._base.boxes import Box, box_of_live, contains, enclosing, extent, live_part
from lifestep._base.errors import AdviceError
from lifestep._base.nodes import PLANE, Nodes, level_around, rows_of_leaves
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._boards.board import Board
from lifestep._engines.settings import Settings
from lifestep._storage.growing import Growing
from lifestep._storage.tree import Tree, is_uniform
from lifestep._storage.universe import LONE_BOARD, Universe
from lifestep._storage.workers import Workers

Result = TypeVar("Result")

# Costs, in nanoseconds on a machine with vectors of 16 bytes.
_NODE = 150  # to work out a node
_VECTOR = 2.5  # to step a vector of the rectangle
_MOVED_CELL = 0.3  # to move a cell of the box from one storage to the other
_MOVE = 200_000  # to move at all

_WARMING = 4  # nodes for each leaf that a new tree works out before it shows its worth
_TRIAL_SHARE = 8  # the rectangle runs for this many times the cost of a trial
_SMALL_CELLS = 1 << 22  # an edit that makes the box larger moves the cells to the tree
_INLAND: Box = (range(-(2**62), 2**62),) * 2  # the rectangle does not look for the plane's end


class Plane(Universe):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._held: Growing | Tree = Growing((0, 0), settings)
        self._spent = 0.0  # on the rectangle, in all
        self._trial_at = 0.0  # the tree is not tried again until so much is spent
        self._debt = 0.0  # how far the tree has fallen behind
        self._allowance = float(_MOVE)  # how far it may

    @property
    def generation(self) -> int:
        return self._held.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._held.generation = generation

    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        return self._run(most, 1, workers, lambda held, most: held.advance(most, workers))

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        if every > 32 or len(series) == 1:  # each stretch is worth choosing the storage for
            return super().record(series, every, workers)
        return self._run(
            len(series),
            every,
            workers,
            lambda held, most: held.record(series[:most], every, workers),
        )

    def _run(
        self, most: int, every: int, workers: Workers, run: Callable[[Universe, int], int]
    ) -> int:
        """Take up to `most` stretches of `every` generations, and see how the storage is doing."""
        held, start = self._held, self.generation
        try:
            if isinstance(held, Growing):
                return self._run_rectangle(held, most, every, workers, run)
            return self._run_tree(held, most, every, workers, run)
        except AdviceError as error:
            if self.generation != start:
                raise
            return self._in_the_other(error, lambda held: run(held, 1))

    def _run_rectangle(
        self,
        rectangle: Growing,
        most: int,
        every: int,
        workers: Workers,
        run: Callable[[Universe, int], int],
    ) -> int:
        if rectangle.asleep():
            return run(rectangle, most)
        price = every * self._price(rectangle.stored, workers)
        if self._trial_at:
            is_due = self._spent >= self._trial_at
        else:
            is_due = self._spent + most * price > 2 * _cost_of_moving(rectangle.stored)
        if is_due and self._try_the_tree(workers):
            return 0
        done = run(rectangle, most)
        self._spent += done * price
        return done

    def _try_the_tree(self, workers: Workers) -> bool:
        box = self.box()
        self._trial_at = 2 * self._spent + _TRIAL_SHARE * _cost_of_moving(box)
        if not contains(PLANE, box):
            return False
        try:
            tree = self._as_tree()
        except AdviceError:
            return False
        warming = _WARMING * _NODE * tree.leaves
        self._debt, self._allowance = 0, _MOVE + warming + self._spent / _TRIAL_SHARE
        if warming > 16 * self._price(box, workers):
            tree.longest = 16
        self._held = tree
        return True

    def _run_tree(
        self,
        tree: Tree,
        most: int,
        every: int,
        workers: Workers,
        run: Callable[[Universe, int], int],
    ) -> int:
        before = tree.work
        done = run(tree, most)
        self._debt += _NODE * (tree.work - before)
        if self._debt > _MOVE / 8:  # less is not worth finding the box for
            box = tree.box()
            price = self._price(box, workers)
            self._debt = max(0, self._debt - done * every * price)
            in_hand = 0 if done else min(most * every, tree.longest) * price
            if self._debt > self._allowance + in_hand:
                self._leave_the_tree(box)
        return done

    def _leave_the_tree(self, box: Box) -> None:
        trial = self._allowance + _cost_of_moving(box)
        self._debt, self._allowance = 0, 2 * self._allowance
        self._trial_at = self._spent + _TRIAL_SHARE * trial
        with suppress(AdviceError):
            self._held = self._as_rectangle()

    def _price(self, box: Box, workers: Workers) -> float:
        """Of one generation on the rectangle."""
        vectors = (extent(box[1]) + 64) // (8 * self.settings.engine.VECTOR_BYTES) + 1
        return _VECTOR * (extent(box[0]) + 64) * vectors

    def _as_tree(self) -> Tree:
        held = self._held
        if isinstance(held, Tree):
            return held
        tree = Tree(self.settings)
        _copy_cells(held, tree, held.box())
        return tree

    def _as_rectangle(self) -> Growing:
        rectangle, box = Growing((0, 0), self.settings), self.box()
        if all(box):
            if not contains(_INLAND, box):
                raise AdviceError("the pattern is too far out for a rectangle", "")
            rectangle.reserve(box)
        _copy_cells(self._held, rectangle, box)
        return rectangle

    def _in_the_other(self, error: AdviceError, work: Callable[[Universe], Result]) -> Result:
        """What does not fit one storage may fit the other."""
        try:
            other = self._as_rectangle() if isinstance(self._held, Tree) else self._as_tree()
        except AdviceError:
            raise error from None
        self._held, self._trial_at = other, 2 * self._spent + _TRIAL_SHARE * self._allowance
        return work(other)

    def _edit(self, live: Box, edit: Callable[[Universe], None]) -> None:
        if all(live):
            self.reserve(live)
        try:
            edit(self._held)
        except AdviceError as error:
            self._in_the_other(error, edit)

    def reserve(self, box: Box, limited: bool = True) -> None:
        held = self._held
        if isinstance(held, Growing) and limited and not contains(held.stored, box):
            level_around(box)
            rows, columns = wanted = enclosing(held.box(), box)
            if extent(rows) * extent(columns) > _SMALL_CELLS or not contains(_INLAND, wanted):
                with suppress(AdviceError):
                    self._held = self._as_tree()
        try:
            self._held.reserve(box, limited)
        except AdviceError as error:
            self._in_the_other(error, lambda held: held.reserve(box))

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if not cells.size:
            return
        if is_uniform(cells) and not cells[0, 0, 0]:
            self.clear(window)
            return
        live = range(0), range(0)
        if isinstance(self._held, Growing) and not contains(self._held.stored, window):
            if is_uniform(cells):
                live = window
            elif cells.any():
                live = live_part(window, cells[0])
        self._edit(live, lambda held: held.write(boards, window, cells))

    def clear(self, window: Box) -> None:
        self._edit((range(0), range(0)), lambda held: held.clear(window))

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        self._edit(box_of_live(coordinates, values), lambda held: held.set(coordinates, values))

    def load(self, board: Board, workers: Workers) -> None:
        self._edit((range(0), range(0)), lambda held: held.load(board, workers))

    def load_nodes(
        self, nodes: Nodes, shift: tuple[int, int] = (0, 0), limited: bool = True
    ) -> None:
        tree = Tree(self.settings)
        tree.generation = self.generation
        try:
            tree.load_nodes(nodes, shift, limited)
        except AdviceError as error:
            try:
                self._held.load_nodes(nodes, shift, limited)
            except AdviceError:
                raise error from None
        else:
            self._held = tree

    def box(self) -> Box:
        return self._held.box()

    def populations(self) -> Counts:
        return self._held.populations()

    def read(self, boards: Indices, window: Box) -> Cells:
        return self._held.read(boards, window)

    def get(self, coordinates: Coordinates) -> Any:
        return self._held.get(coordinates)

    def live_cells(self) -> Iterator[Counts]:
        return self._held.live_cells()

    def densities(self, window: Box, side: int) -> Counts:
        return self._held.densities(window, side)

    def _unlimited_tree(self) -> Tree:
        """For questions that must have one answer, however the cells are held."""
        if isinstance(self._held, Tree):
            return self._held
        tree = Tree(self.settings._replace(max_cells=2**66))
        _copy_cells(self._held, tree, self.box())
        return tree

    def to_nodes(self, shift: tuple[int, int] = (0, 0)) -> Nodes:
        return self._unlimited_tree().to_nodes(shift)

    def fingerprint(self) -> int:
        return self._unlimited_tree().fingerprint()

    def copy(self) -> Self:
        twin = copy(self)
        twin._held = self._held.copy()
        return twin

    def match(self, other: Self) -> Mask | None:
        mine, theirs = self._held, other._held
        if isinstance(mine, Growing) and isinstance(theirs, Growing):
            return mine.match(theirs)
        if mine.box() != theirs.box():
            return None
        return self._unlimited_tree().match(other._unlimited_tree())


def _cost_of_moving(box: Box) -> float:
    return _MOVE + _MOVED_CELL * extent(box[0]) * extent(box[1])


def _copy_cells(source: Universe, target: Universe, box: Box) -> None:
    target.generation = source.generation
    for window in rows_of_leaves(box):  # so that a tree makes no leaf twice
        target.write(LONE_BOARD, window, source.read(LONE_BOARD, window))
