"""Making a world from what a file holds and what the caller asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from lifestep._base.arguments import MAX_CELLS, check_shape, edge_pair, whole_number
from lifestep._base.boxes import Box, enclosing, extent
from lifestep._base.errors import AdviceError
from lifestep._base.rule import Rule, as_rule
from lifestep._base.types import Edges
from lifestep._files.patches import Patch, check_box, live_block, paint
from lifestep._storage import storage_cells
from lifestep._world import World


@dataclass
class Request:
    """What the caller asks for. None leaves the choice to the file."""

    rule: str | Rule | None = None
    edges: Edges | None = None
    shape: tuple[int, ...] | None = None
    max_cells: int = MAX_CELLS
    workers: int = 1
    engine: str | None = None

    def __post_init__(self) -> None:
        """Find the caller's mistakes now, or they would be blamed on the file."""
        self.max_cells = whole_number(self.max_cells, "max_cells", least=1)
        self.rule = None if self.rule is None else as_rule(self.rule)
        self.edges = None if self.edges is None else edge_pair(self.edges)
        self.shape = None if self.shape is None else check_shape(self.shape)
        if self.shape is not None and (len(self.shape) != 2 or 0 in self.shape):
            raise ValueError(f"shape is {self.shape}; it must be (rows, columns), each 1 or more")
        trial = World.empty((0, 0), workers=self.workers, engine=self.engine)
        self._trial = trial._universe.settings

    def settings(self, rule: Rule | None = None, edges: Edges = "dead") -> dict[str, Any]:
        """`World`'s keywords, given the file's rule and edges."""
        return {
            "rule": self.rule or rule or "Life",
            "edges": self.edges or edges,
            "max_cells": self.max_cells,
            "workers": self.workers,
            "engine": self.engine,
        }

    def check_size(self, shape: tuple[int, ...]) -> None:
        """Refuse a board or batch whose storage would be over the limit."""
        needed = storage_cells(tuple(max(1, length) for length in shape), self._trial)
        if needed > self.max_cells:
            raise AdviceError(
                f"the pattern is too large: {_size(shape)} cells need {needed:,} cells of "
                f"storage, over the limit of {self.max_cells:,}",
                "raise {max_cells}",
            )


class Grid(NamedTuple):
    """A board's (rows, columns), 0 along an open axis, and its edges. As in Golly, the middle of
    the board is at the origin of a file's coordinates."""

    shape: tuple[int, int] = (0, 0)
    edges: tuple[str, str] = ("open", "open")

    @property
    def corner(self) -> tuple[int, int]:
        return -(self.shape[0] // 2), -(self.shape[1] // 2)


class Pattern(NamedTuple):
    """What a file holds. The patches are parsed as they are taken."""

    patches: Iterable[Patch]
    rule: Rule | None = None
    grid: Grid = Grid()
    generation: int = 0


def place_pattern(pattern: Pattern, request: Request) -> World:
    settings = request.settings(pattern.rule, _edges(pattern.grid, request))
    shape = _shape(pattern.grid, settings["edges"], request)
    request.check_size(shape)
    world = World.empty(shape, **settings)
    world.generation = pattern.generation
    patches, box = _gather(pattern.patches, request)
    if not patches:
        return world

    placed = _position(box, pattern.grid, shape, centred=request.shape is not None)
    check_box(placed)
    world._universe.reserve(placed)
    down, across = (new.start - old.start for new, old in zip(placed, box, strict=True))
    for patch in patches:
        paint(patch, world, patch.box[0].start + down, patch.box[1].start + across)
    return world


def place_board(board: Any, request: Request) -> World:
    """A world of an array or a list of lists."""
    if request.shape is None:
        return World(board, **request.settings())
    world = World(board)
    if len(world.shape) > 2:
        raise ValueError("a batch cannot be centred on another shape; leave the shape out")
    grid = Grid((world.shape[0], world.shape[1]), ("dead", "dead"))

    def patches() -> Iterator[Patch]:
        top, left = grid.corner
        for piece, cells in world._universe.scan(world._universe.box()):
            yield from live_block(cells[0], top + piece.rows.start, left)

    return place_pattern(Pattern(patches(), grid=grid), request)


def _edges(grid: Grid, request: Request) -> tuple[str, str]:
    rows, columns = ("dead" if request.shape and edge == "open" else edge for edge in grid.edges)
    return rows, columns


def _shape(grid: Grid, edges: tuple[str, str], request: Request) -> tuple[int, ...]:
    """The length of each bounded axis, and 0 for an open one."""
    bounded = [edge != "open" for edge in edges]
    if request.shape and not any(bounded):
        raise AdviceError("the edges are open", "open edges have no {shape}")
    if not request.shape and any(b and not n for b, n in zip(bounded, grid.shape, strict=True)):
        raise AdviceError("the pattern is on an open plane", "bounding it needs a {shape} as well")
    return tuple(b * n for b, n in zip(bounded, request.shape or grid.shape, strict=True))


def _position(box: Box, grid: Grid, shape: tuple[int, ...], centred: bool) -> Box:
    """Where the box of a file's live cells lies in the world."""
    spans = []
    for live, corner, own, length in zip(box, grid.corner, grid.shape, shape, strict=True):
        start = live.start - corner
        if centred and length:
            start = length // 2 + (live.start if 0 < own <= length else -(len(live) // 2))
        if length and not 0 <= start <= length - len(live):
            where = "" if len(live) > length else "where it is placed "
            raise AdviceError(
                f"the pattern of {_size(map(len, box))} cells does not fit {where}on the board of "
                f"{_size(shape)} (rows x columns)",
                "give a larger {shape}, or open edges",
            )
        spans.append(range(start, start + len(live)))
    return spans[0], spans[1]


def _gather(source: Iterable[Patch], request: Request) -> tuple[list[Patch], Box]:
    """All the patches and the box around them, stopping as soon as that is too large."""
    patches: list[Patch] = []
    box = range(0), range(0)
    for patch in source:
        box = enclosing(box, patch.box)
        request.check_size(tuple(map(extent, box)))
        patches.append(patch)
    return patches, box


def _size(shape: Iterable[int]) -> str:
    return " x ".join(f"{length:,}" if length else "any" for length in shape)
