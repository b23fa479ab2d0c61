"""Boards that stay packed between calls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestep._base.arguments import (
    MAX_CELLS,
    MAX_GENERATIONS,
    check_comments,
    check_generations,
    check_shape,
    check_window,
    note_change,
    whole_number,
)
from lifestep._base.boxes import extent
from lifestep._base.interrupts import note_generation
from lifestep._base.progress import Report, reporting, silent
from lifestep._base.types import Axes, CellList, Cells, Counts, Edges, Operation, Progress, Shares
from lifestep._kernel.settings import world_settings
from lifestep._kernel.workers import ALONE, Workers, workers_for
from lifestep._pictures.stills import notebook_png
from lifestep._pictures.text import draw
from lifestep._rules.board_rules import Rules
from lifestep._rules.rule import Rule
from lifestep._step.arrays import axis_order, writable_array
from lifestep._step.boards import ArrayBoard
from lifestep._storage.algebra import difference
from lifestep._storage.batch_settling import settle_batch
from lifestep._storage.series import changes_per_cell, changes_per_generation, population_series
from lifestep._storage.settling import Cycle, settle_board
from lifestep._storage.universe import Universe
from lifestep._world import algebra, indexing
from lifestep._world.coordinates import load_coordinates, to_coordinates
from lifestep._world.lock import WorldLock
from lifestep._world.read_only import read_only
from lifestep._world.state import convert, from_board, from_state, new_universe, to_state

Result = TypeVar("Result")
Array = TypeVar("Array")
AnyWorld = TypeVar("AnyWorld", bound="World")


def _operator(operation: Operation, in_place: bool) -> Callable[[AnyWorld, object], AnyWorld]:
    return lambda world, other: world._combine(other, operation, in_place)


class World:
    """A board or batch, kept at one bit a cell, that carries its rule, edges and generation.

    Index it like a NumPy array to write cells, or to read a read-only copy of them. Along an open
    axis, indices are plane coordinates, negative ones too. Calls from several threads take turns.

    ``|``, ``&``, ``^`` and ``-`` combine its live cells with those of a board, or of a world with
    the same rule and edges. Batches broadcast, and the result has the left one's generation.

    Parameters
    ----------
    cells
        Any board that `step` takes, or a read-only one; it is copied. Given a `World`, the new one
        keeps whatever the other arguments do not change.
    rule, axes, workers, engine, skip
        As for `step`, with the same defaults. A world holds its rows and columns last.
    edges
        ``"dead"`` (the default), ``"wrap"``, ``"open"`` for a plane without end, or a pair of
        them for (rows, columns).
    max_cells
        The most storage, padding included, that an open world may grow to. 2**33 by default.

    Examples
    --------
    >>> glider = World([[0, 1, 0], [0, 0, 1], [1, 1, 1]], edges="open")
    >>> print(glider.step(400))
    .O.
    ..O
    OOO
    >>> glider.origin
    (100, 100)
    """

    def __init__(
        self,
        cells: object,
        *,
        rule: Rules | None = None,
        edges: Edges | None = None,
        axes: Axes = None,
        workers: int | None = None,
        engine: str | None = None,
        skip: bool | None = None,
        max_cells: int | None = None,
    ) -> None:
        old = cells._universe.settings if isinstance(cells, World) else None
        settings = world_settings(old, rule, edges, workers, engine, skip, max_cells)
        if isinstance(cells, World):
            in_order = tuple(range(len(cells._universe.batch_shape) + 2))
            if axes is not None and axis_order((0,) * len(in_order), axes) != in_order:
                raise ValueError(
                    "a World's rows and columns are its last axes; for others, give to_numpy()"
                )
            with cells._lock():
                self._hold(convert(cells._universe, settings), cells._comments)
        else:
            self._hold(from_board(cells, settings, axes))

    @classmethod
    def empty(
        cls,
        shape: Iterable[int] | None = None,
        *,
        rule: Rules = "B3/S23",
        edges: Edges = "dead",
        workers: int = 1,
        engine: str | None = None,
        skip: bool = True,
        max_cells: int = MAX_CELLS,
    ) -> Self:
        """A world with no live cells. Along an open axis, the length in `shape` does not matter."""
        settings = world_settings(None, rule, edges, workers, engine, skip, max_cells)
        if shape is None and not all(settings.open):
            raise TypeError("a bounded world needs a shape, like (rows, columns); or edges='open'")
        return cls._of(new_universe(check_shape((0, 0) if shape is None else shape), settings))

    @classmethod
    def from_coordinates(
        cls, cells: Any, *, shape: Iterable[int] | None = None, **settings: Any
    ) -> Self:
        """A world whose live cells are these (row, column) pairs: the inverse of `coordinates`.

        The other keywords are those of `empty`. The edges are open by default, or dead if there is
        a `shape`.

        Examples
        --------
        >>> World.from_coordinates({(0, -1), (0, 0), (0, 1)}).step().coordinates().tolist()
        [[-1, 0], [0, 0], [1, 0]]
        """
        if shape is None and settings.get("edges") is None:
            settings["edges"] = "open"
        world = cls.empty(shape, **settings)
        load_coordinates(world._universe, cells)
        return world

    @classmethod
    def _of(cls, universe: Universe, comments: tuple[str, ...] = ()) -> Self:
        world = cls.__new__(cls)
        world._hold(universe, comments)
        return world

    def _hold(self, universe: Universe, comments: tuple[str, ...] = ()) -> None:
        self._universe = universe
        self._comments = comments
        self._lock = WorldLock().checked

    # What a world knows of itself.

    @property
    def generation(self) -> int:
        """How many generations the cells have been through. It can be set."""
        with self._lock():
            return self._universe.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        with self._lock():
            self._universe.generation = whole_number(generation, "generation")

    @property
    def population(self) -> Any:
        """The number of live cells; for a batch, an array with one for each board."""
        with self._lock():
            totals, batch_shape = self._universe.populations(), self._universe.batch_shape
        return totals.reshape(batch_shape) if batch_shape else totals.item()

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of `to_numpy`. An open axis spans the live cells."""
        with self._lock():
            return (*self._universe.batch_shape, *map(extent, self._universe.box()))

    @property
    def origin(self) -> tuple[int, int]:
        """The (row, column) at which `to_numpy` starts; 0 along a bounded axis."""
        with self._lock():
            rows, columns = self._universe.box()
        return rows.start, columns.start

    @property
    def rule(self) -> Any:
        """A `Rule`; or a read-only array of them, in the batch's shape, if a sequence was given."""
        rule = self._universe.settings.rule
        return rule if isinstance(rule, Rule) else rule.rules

    @property
    def edges(self) -> Edges:
        """One name if both axes have the same edges, else the pair for (rows, columns)."""
        edges = self._universe.settings.edges
        return edges[0] if edges[0] == edges[1] else edges

    @property
    def comments(self) -> tuple[str, ...]:
        """Lines of text that `read` finds in a file and `write` puts back. They can be set."""
        return self._comments

    @comments.setter
    def comments(self, comments: str | Iterable[str]) -> None:
        self._comments = check_comments(comments)

    # Advancing.

    def _run(
        self,
        work: Callable[[Universe, int, Workers, Report], Result],
        generations: int,
        progress: Progress,
    ) -> Result:
        """Do work that advances the cells. If it raises, note the generation that they are at."""
        universe, settings = self._universe, self._universe.settings
        with self._lock():
            try:
                if progress is False and settings.workers == 1:  # This saves microseconds a call.
                    return work(universe, generations, ALONE, silent)
                with reporting(progress, generations) as report, workers_for(settings) as workers:
                    return work(universe, generations, workers, report)
            except BaseException as error:
                note_generation(error, universe.generation)
                raise

    def step(self, generations: int = 1, *, progress: Progress = False) -> Self:
        """Advance the world and return it. `progress` is as for `step`.

        A bounded board or a cylinder takes any count at once when it has fallen into a cycle, as
        does a regular pattern on the open plane. Otherwise the time follows the count.
        """
        if type(generations) is not int or not 0 <= generations <= MAX_GENERATIONS:
            generations = check_generations(generations)
        self._run(type(self._universe).step, generations, progress)
        return self

    def frames(self, generations: int, *, every: int = 1, window: Any = None) -> Iterator[Cells]:
        """Advance the world as the result is read, giving the present and every `every`th state.

        Each frame is a new array. `window` is an index like ``numpy.s_[0:50, 0:80]``, applied to
        each board; an open world needs one.

        Examples
        --------
        >>> [frame.tolist() for frame in World([[1, 1], [1, 0]]).frames(1)]
        [[[1, 1], [1, 0]], [[1, 1], [1, 1]]]
        """
        generations, every = check_generations(generations), whole_number(every, "every", least=1)
        if window is not None or any(self._universe.settings.open):
            window = (..., *check_window(window, self._universe.settings.open))

        def advance() -> Iterator[Cells]:
            yield self._frame(window)
            for _ in range(generations // every):
                yield self.step(every)._frame(window)
            self.step(generations % every)

        return advance()

    def _frame(self, window: Any) -> Any:
        if window is None:
            return self.to_numpy()
        with self._lock():
            return indexing.read(self._universe, window)

    def populations(
        self, generations: int, *, every: int = 1, progress: Progress = False
    ) -> Counts:
        """Advance the world, and return its population now and at every `every`th generation.

        Examples
        --------
        >>> World([[1, 1], [1, 0]]).populations(2)
        array([3, 4, 4])
        """
        every, generations = whole_number(every, "every", least=1), check_generations(generations)
        series = self._run(partial(population_series, every=every), generations, progress)
        return series.reshape(len(series), *self._universe.batch_shape)

    def changes(
        self, generations: int, *, lag: int = 1, per: str = "generation", progress: Progress = False
    ) -> Counts:
        """Advance the world, and count the cells that differ between states `lag` apart.

        States are paired as by `numpy.diff`. `lag` is 1, or 2 to ignore blinkers. With
        ``per="generation"`` there is a count for each pair and each board. With ``per="cell"``,
        which needs bounded edges, the result has the world's shape, and says in how many pairs
        each cell differed.

        Examples
        --------
        >>> World([[1, 1], [1, 0]]).changes(3)
        array([1, 0, 0])
        >>> World([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).changes(4, per="cell").tolist()
        [[0, 4, 0], [4, 0, 4], [0, 4, 0]]
        """
        generations, lag = check_generations(generations), whole_number(lag, "lag", least=None)
        if lag not in (1, 2):
            raise ValueError(f"lag is {lag}; it must be 1 or 2")
        if per == "generation":
            series = self._run(partial(changes_per_generation, lag=lag), generations, progress)
            return series.reshape(len(series), *self._universe.batch_shape)
        if per != "cell":
            raise ValueError(f"per is {per!r}; it must be 'generation' or 'cell'")
        if any(self._universe.settings.open):
            raise ValueError("per='cell' needs bounded edges, as an open world has no fixed shape")
        totals = self._run(partial(changes_per_cell, lag=lag), generations, progress)
        return totals.reshape(self.shape)

    def settle(self, max_generations: int, *, progress: Progress = False) -> Cycle:
        """Advance until the whole world repeats, within `max_generations` from now.

        Returns the first generation of the cycle and its least period, or ``(-1, 0)``. A single
        world is left at that generation, or at the limit. A batch gives arrays, and is left at the
        latest start, or at the limit if any board did not repeat.

        Only exact repeats count: on the open plane, a pattern that sends off a glider never
        settles.

        Examples
        --------
        >>> World([[1, 1, 1], [0, 0, 0], [0, 0, 0]], edges="wrap").settle(10)
        Cycle(start=2, period=1)
        """
        limit = check_generations(max_generations, "max_generations")
        settle = settle_batch if self._universe.batch_shape else settle_board
        return self._run(settle, limit, progress)

    # Reading and writing cells.

    def __getitem__(self, index: Any) -> Any:
        with self._lock():
            cells = indexing.read(self._universe, index)
        return read_only(cells) if type(cells) is np.ndarray else cells

    def __setitem__(self, index: Any, cells: Any) -> None:
        if isinstance(cells, World):
            cells = cells.to_numpy()  # This comes first, so that two locks are never held.
        with self._lock():
            indexing.write(self._universe, index, cells)

    def __bool__(self) -> bool:
        raise ValueError(
            "the truth of a World is ambiguous; test world.population for live cells, "
            "or `world is not None`"
        )

    __iter__ = None  # Python would otherwise iterate by indexing, for ever along an open axis.

    @overload
    def to_numpy(self, out: None = None) -> Cells: ...
    @overload
    def to_numpy(self, out: Array) -> Array: ...
    def to_numpy(self, out: Any = None) -> Any:
        """The cells as a new uint8 array, or written into `out`, of any numeric dtype."""
        with self._lock():
            universe = self._universe
            box = universe.box()
            indexing.check_unpackable(universe, box)
            shape = (*universe.batch_shape, len(box[0]), len(box[1]))
            array = np.empty(shape, np.uint8) if out is None else writable_array(out, "out")
            if array.shape != shape:
                raise ValueError(f"out has shape {array.shape}; it must be {shape}")
            if out is not None:
                note_change(out)
            universe.store(ArrayBoard(array, universe.settings.engine), box, ALONE)
        return array if out is None else out

    def coordinates(self) -> CellList:
        """The live cells of a single board, as (row, column) pairs in row order.

        Examples
        --------
        >>> World([[0, 1], [1, 0]]).coordinates().tolist()
        [[0, 1], [1, 0]]
        """
        with self._lock():
            return to_coordinates(self._universe)

    def densities(self, side: int, *, window: Any = None) -> Shares:
        """The share alive of each square of `side` cells, from the corner of the world's box.

        With a `window`, like ``numpy.s_[0:50, 0:80]``, the squares start at its corner instead,
        and cells beyond it count as dead.

        Examples
        --------
        >>> World([[1, 1, 1], [1, 0, 0]]).densities(2)
        array([[0.75, 0.25]])
        """
        side = whole_number(side, "side", least=1)
        with self._lock():
            return indexing.densities(self._universe, side, window)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a World is packed, so an array of it is always a copy")
        return self.to_numpy().astype(dtype or np.uint8, copy=False)

    # Copying, comparing and combining.

    def copy(self) -> Self:
        return type(self)(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        """Whether the same cells are alive under the same rule and edges, at any generation."""
        if not isinstance(other, World):
            return NotImplemented
        mine, theirs = self._universe, other._universe
        if (mine.settings.rule, self.edges) != (theirs.settings.rule, other.edges):
            return False
        first, second = self._locks_with(other)
        with first, second:
            return mine.batch_shape == theirs.batch_shape and mine.equals(theirs)

    __hash__ = None  # type: ignore[assignment]

    def _locks_with(self, other: "World") -> list[AbstractContextManager[bool]]:
        """Both locks, in an order that every thread agrees on, so that none can deadlock."""
        return sorted([self._lock(), other._lock()], key=id)

    __or__ = _operator(np.bitwise_or, in_place=False)
    __and__ = _operator(np.bitwise_and, in_place=False)
    __xor__ = _operator(np.bitwise_xor, in_place=False)
    __sub__ = _operator(difference, in_place=False)
    __ior__ = _operator(np.bitwise_or, in_place=True)
    __iand__ = _operator(np.bitwise_and, in_place=True)
    __ixor__ = _operator(np.bitwise_xor, in_place=True)
    __isub__ = _operator(difference, in_place=True)

    def _combine(self, other: object, operation: Operation, in_place: bool) -> Self:
        if not isinstance(other, World):
            other = World._of(algebra.operand(other, self._universe))
        first, second = self._locks_with(other)
        with first, second:
            result = algebra.combined(self._universe, other._universe, operation, in_place)
            if not in_place:
                return self._of(result, self._comments)
            self._universe.become(result)
            return self

    def moved(self, rows: int, columns: int) -> Self:
        """A new world with every cell moved down by `rows` and right by `columns`.

        Cells go round an edge that wraps. Taking a live one past a dead edge is an error.

        Examples
        --------
        >>> block = World([[1, 1], [1, 1]], edges="open")
        >>> print(block | block.moved(1, 3))
        OO...
        OO.OO
        ...OO
        """
        with self._lock():
            return self._of(algebra.moved(self._universe, rows, columns), self._comments)

    def rotated(self, quarter_turns: int = 1) -> Self:
        """A new world with each board turned anticlockwise, edges and all, under the same rule.

        An open pattern keeps the top left corner of its box.
        """
        with self._lock():
            return self._of(algebra.rotated(self._universe, quarter_turns), self._comments)

    def flipped(self, axis: int) -> Self:
        """A new world reversed along an axis of `shape`: -2 is upside down, -1 left to right."""
        with self._lock():
            return self._of(algebra.flipped(self._universe, axis), self._comments)

    # Pickling and showing.

    def __getstate__(self) -> dict[str, Any]:
        with self._lock():
            return to_state(self._universe) | {"comments": self._comments}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._hold(from_state(state), state.get("comments", ()))

    def __repr__(self) -> str:
        with self._lock():
            rule = self._universe.settings.rule
            return (
                f"<World {' x '.join(map(str, self.shape))}, {rule}, edges={self.edges!r}, "
                f"generation {self.generation}, population {self._universe.populations().sum()}>"
            )

    def __str__(self) -> str:
        with self._lock():
            return draw(self._universe)

    def _repr_png_(self) -> bytes | None:
        with self._lock():
            return notebook_png(self._universe)


@contextmanager
def universe_of(world: World) -> Iterator[Universe]:
    """Lend a world's cells to another layer, with the world locked meanwhile."""
    with world._lock():
        yield world._universe


def world_of(universe: Universe) -> World:
    """A new world that takes these cells over."""
    return World._of(universe)
