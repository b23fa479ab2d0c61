"""The open plane, held as a growing rectangle or as a quadtree, whichever is cheaper."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from time import perf_counter
from typing import Any, Self, TypeVar

from lifestep._base.boxes import (
    Box,
    area,
    box_of_live,
    contains,
    enclosing,
    live_part,
)
from lifestep._base.errors import LimitError
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._hashlife.nodes import PLANE, Nodes, level_around, rows_of_leaves
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step.boards.board import Board
from lifestep._storage.costs import Ledger
from lifestep._storage.growing import Growing
from lifestep._storage.tree import Tree
from lifestep._storage.universe import LONE_BOARD, Universe

Result = TypeVar("Result")
Run = Callable[[Growing | Tree, int], int | None]  # takes up to so many strides

_FEW_CELLS = 1 << 14  # a board with more is loaded as a rectangle
_MANY_CELLS = 1 << 22  # an edit that would stretch a rectangle over more moves it to a tree
_INLAND: Box = (range(-(2**62), 2**62),) * 2  # a rectangle does not watch for the plane's end
_PREPAID = 64  # generations charged for at once, lest short steps spend their time on accounts
_FEW_LEAVES = 64  # a tree with no more has little to lose
_CAUTIOUS_JUMP = 16  # the first, for a tree that might well lose


class Plane(Universe):
    """Each change of storage is one assignment to `_held`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._held: Growing | Tree = Tree(settings)
        self._ledger = Ledger(8 * settings.engine.VECTOR_BYTES)
        self._is_judged = False  # whether the tree's trial has begun
        self._prepaid = 0  # generations that need no account

    @property
    def generation(self) -> int:
        return self._held.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._held.generation = generation

    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        if most <= self._prepaid:
            self._prepaid -= most
            try:
                return self._held.advance(most, workers)
            except LimitError:
                self._prepaid = 0
        return self._run(lambda held, most: held.advance(most, workers), most, 1) or 0

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        done = self._run(
            lambda held, most: held.record_quickly(series[:most], every, workers),
            len(series),
            every,
        )
        return super().record(series, every, workers) if done is None else done

    def _run(self, run: Run, most: int, stride: int) -> int | None:
        held = self._held
        try:
            if isinstance(held, Growing):
                return self._run_rectangle(held, run, most, stride)
            return self._run_tree(held, run, most, stride)
        except LimitError as error:
            return self._in_the_other(error, lambda held: run(held, 1))

    def _run_rectangle(self, rectangle: Growing, run: Run, most: int, stride: int) -> int | None:
        if rectangle.asleep():
            self._prepaid = _PREPAID
            return run(rectangle, most)
        ledger = self._ledger
        if ledger.is_trial_due(most * stride, rectangle.stored):
            box = self.box()
            if not ledger.is_hopeless(box, self.populations().item()) and self._try_tree():
                return 0
            ledger.postpone_trial(box)
        start = perf_counter()
        if done := run(rectangle, most):
            seconds, generations = perf_counter() - start, done * stride
            charged = _PREPAID if most * stride < _PREPAID // 8 else generations
            ledger.charge_rectangle(seconds * charged / generations, charged, rectangle.stored)
            self._prepaid = charged - generations
        return done

    def _run_tree(self, tree: Tree, run: Run, most: int, stride: int) -> int | None:
        ledger = self._ledger
        if not self._is_judged and tree.leaves > _FEW_LEAVES:
            box = tree.box()
            if ledger.is_hopeless(box, tree.populations().item()) and self._leave_tree(box):
                return 0
            if ledger.start_trial(box, tree.leaves):
                tree.longest = _CAUTIOUS_JUMP
        self._is_judged, start, work = True, perf_counter(), tree.work
        done = run(tree, most)
        if done is not None and ledger.charge_tree(perf_counter() - start, tree.work - work):
            in_hand = 0 if done else min(most * stride, tree.longest)
            if ledger.has_tree_lost(box := tree.box(), done * stride, in_hand, most * stride):
                self._leave_tree(box)
        return done

    def _try_tree(self) -> bool:
        with suppress(LimitError):
            self._held, self._is_judged = self._as_tree(self.settings), False
        return isinstance(self._held, Tree)

    def _leave_tree(self, box: Box) -> bool:
        self._ledger.postpone_trial(box)
        with suppress(LimitError):
            self._held = self._as_rectangle()
        return isinstance(self._held, Growing)

    def _as_tree(self, settings: Settings) -> Tree:
        if isinstance(self._held, Tree):
            return self._held
        if not contains(PLANE, box := self.box()):  # a pickle of format 1 can hold such a pattern
            raise LimitError("the pattern lies beyond the plane; move it nearer to the origin")
        _copy_cells(self._held, tree := Tree(settings), box)
        return tree

    def _as_rectangle(self) -> Growing:
        rectangle = Growing((0, 0), self.settings)
        if not contains(_INLAND, box := self.box()):
            raise LimitError("the pattern is too far out; move it nearer to the origin")
        if all(box):
            rectangle.reserve(box)
        _copy_cells(self._held, rectangle, box)
        return rectangle

    def _in_the_other(self, error: LimitError, work: Callable[[Growing | Tree], Result]) -> Result:
        """What does not fit one storage may fit the other."""
        if not (self._leave_tree(self.box()) if isinstance(self._held, Tree) else self._try_tree()):
            raise error
        return work(self._held)

    def _edit(self, edit: Callable[[Universe], None]) -> None:
        try:
            edit(self._held)
        except LimitError as error:
            self._in_the_other(error, edit)

    def _expect_life(self, box: Box) -> None:
        held = self._held
        if isinstance(held, Growing) and all(box) and not contains(held.stored, box):
            level_around(box)
            wanted = enclosing(held.box(), box)
            if area(wanted) > _MANY_CELLS or not contains(_INLAND, wanted):
                self._try_tree()

    def reserve(self, box: Box, limited: bool = True) -> None:
        if limited:
            self._expect_life(box)
        else:  # a dense pickle, which may not fit a tree
            self._held = self._as_rectangle()
        self._edit(lambda held: held.reserve(box, limited))

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if isinstance(self._held, Growing) and not contains(self._held.stored, window):
            self._expect_life(live_part(window, cells[0]))
        self._edit(lambda held: held.write(boards, window, cells))

    def clear(self, window: Box) -> None:
        self._edit(lambda held: held.clear(window))

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        if isinstance(self._held, Growing):
            self._expect_life(box_of_live(coordinates, values))
        self._edit(lambda held: held.set(coordinates, values))

    def load(self, board: Board, workers: Workers) -> None:
        if board.shape[1] * board.shape[2] > _FEW_CELLS:
            self._held = self._as_rectangle()
        self._edit(lambda held: held.load(board, workers))

    def load_nodes(
        self, nodes: Nodes, shift: tuple[int, int] = (0, 0), limited: bool = True
    ) -> None:
        self._edit(lambda held: held.load_nodes(nodes, shift, limited))

    @property
    def is_made_of_nodes(self) -> bool:
        return isinstance(self._held, Tree)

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
        return self._as_tree(self.settings._replace(max_cells=2**66))

    def to_nodes(self, shift: tuple[int, int] = (0, 0)) -> Nodes:
        return self._unlimited_tree().to_nodes(shift)

    def fingerprint(self) -> int:
        self._ledger.charge_fingerprint(isinstance(self._held, Tree))
        return self._unlimited_tree().fingerprint()

    def copy(self) -> Self:
        return self._twin(self._held.copy())

    def combined_as_packed(self, other: Self, operation: Operation) -> Self | None:
        if not (isinstance(self._held, Growing) and isinstance(other._held, Growing)):
            return None
        held = self._held.combined_as_packed(other._held, operation)
        return None if held is None else self._twin(held)

    def _twin(self, held: Growing | Tree) -> Self:
        twin = copy(self)
        twin._held, twin._ledger = held, copy(self._ledger)
        return twin

    def match(self, other: Self) -> Mask | None:
        if isinstance(self._held, Growing) and isinstance(other._held, Growing):
            return self._held.match(other._held)
        if self.box() != other.box():
            return None
        return self._unlimited_tree().match(other._unlimited_tree())


def _copy_cells(source: Universe, target: Universe, box: Box) -> None:
    target.generation = source.generation
    for window in rows_of_leaves(box):  # so that a tree makes no leaf twice
        target.write(LONE_BOARD, window, source.read(LONE_BOARD, window))
