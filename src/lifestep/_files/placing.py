"""Making a world from what a file holds and what the caller asks for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lifestep._base.boxes import NOWHERE, Box, area, box_at, enclosing, extent
from lifestep._files.patches import Patch, Strokes, Whole, check_box, live_block, paint, whole
from lifestep._files.request import Request, size_text
from lifestep._rules.rule import Rule
from lifestep._world import World


class Grid(NamedTuple):
    """A file's own board, in the file's coordinates. It is empty along an open axis."""

    box: Box = NOWHERE
    edges: tuple[str, str] = ("open", "open")


def centred(rows: int, columns: int) -> Box:
    """As in Golly, the middle of a board is at the origin of a file's coordinates."""
    return box_at(-(rows // 2), -(columns // 2), rows, columns)


class Pattern(NamedTuple):
    """What a file holds."""

    patches: list[Patch]
    rule: Rule | None = None
    grid: Grid = Grid()
    generation: int = 0
    outline: Box = NOWHERE  # of a drawing, or as a header gives it: the board, if one is wanted
    loss: str = ""  # what else the file holds, which no world keeps


def gather(source: Iterable[Patch], request: Request) -> list[Patch]:
    """All the patches, stopping as soon as they are too many."""
    patches, box, cost = [], NOWHERE, 0
    for patch in source:
        box = enclosing(box, patch.box)
        # A block is dense, so it is counted as one cell for each 64 of its area.
        cost += int(patch.lengths.sum()) if isinstance(patch, Strokes) else area(patch.box) // 64
        request.check_size(tuple(map(extent, box)), cost)
        patches.append(patch)
    return patches


def place_pattern(pattern: Pattern, request: Request) -> World:
    live = NOWHERE
    for patch in pattern.patches:
        live = enclosing(live, patch.box)
    settings = request.settings(pattern.rule, _edges(pattern.grid, request))
    bounded = [edge != "open" for edge in settings["edges"]]
    board = _own_board(pattern, live, bounded, request)
    shape = _shape(board, bounded, request)
    if any(bounded):
        request.check_size(shape)
    world = World.empty(shape, **settings)
    world.generation = pattern.generation
    if not pattern.patches:
        return world

    placed = _position(live, board, shape, centre=request.shape is not None)
    if not isinstance(first := pattern.patches[0], Whole):
        check_box(placed)
    elif placed != live:  # nodes can be moved only cell by cell
        request.check_size(tuple(map(extent, live)), first.nodes.population())
    world._universe.reserve(placed)
    down, across = (new.start - old.start for new, old in zip(placed, live, strict=True))
    for patch in pattern.patches:
        paint(patch, world, patch.box[0].start + down, patch.box[1].start + across)
    return world


def place_board(board: Any, request: Request) -> World:
    """A world of an array or a list of lists."""
    if request.shape is None:
        return World(board, axes=(-2, -1), **request.settings())
    return place_world(World(board, axes=(-2, -1)), request)


def place_world(world: World, request: Request) -> World:
    """A world that a file held whole, changed as the caller asks."""
    universe = world._universe
    edges, is_open = universe.settings.edges, universe.settings.open
    if request.shape is None and (request.edges in (None, edges) or not any(is_open)):
        settings = request.settings(None, edges)
        settings["rule"] = request.rule  # None keeps the world's, which may be one for each board
        unchanged = request.rule in (None, universe.settings.rule) and settings["edges"] == edges
        return world if unchanged else World(world, **settings)
    if universe.batch_shape:
        raise ValueError("a batch cannot be centred on another shape; leave the shape out")
    rows, columns = box = universe.box()
    grid = Grid((range(0) if is_open[0] else rows, range(0) if is_open[1] else columns), edges)
    if any(is_open):
        patches = whole(universe.to_nodes())
    else:
        scan = universe.scan(box)
        patches = [b for piece, (cells,) in scan for b in live_block(cells, piece.rows.start, 0)]
    placed = place_pattern(Pattern(patches, world.rule, grid, world.generation), request)
    placed.comments = world.comments
    return placed


def _edges(grid: Grid, request: Request) -> tuple[str, str]:
    rows, columns = ("dead" if request.shape and edge == "open" else edge for edge in grid.edges)
    return rows, columns


def _own_board(pattern: Pattern, live: Box, bounded: list[bool], request: Request) -> Box:
    """The file's grid, and along other bounded axes its outline, unless that is the wrong size."""
    outline, lengths = pattern.outline, tuple(map(extent, pattern.outline))
    asked = zip(bounded, request.shape or lengths, lengths, strict=True)
    if (
        not all(outline)
        or enclosing(outline, live) != outline
        or any(b and m != n for b, m, n in asked)
    ):
        return pattern.grid.box
    rows, columns = (
        own or (drawn if is_bounded else own)
        for own, drawn, is_bounded in zip(pattern.grid.box, outline, bounded, strict=True)
    )
    return rows, columns


def _shape(board: Box, bounded: list[bool], request: Request) -> tuple[int, ...]:
    """The length of each bounded axis, and 0 for an open one."""
    if request.shape and not any(bounded):
        raise ValueError("the edges are open; open edges have no shape")
    if not request.shape and any(b and not own for b, own in zip(bounded, board, strict=True)):
        raise ValueError("the pattern is on an open plane; bounding it needs a shape as well")
    lengths = request.shape or map(extent, board)
    return tuple(b * length for b, length in zip(bounded, lengths, strict=True))


def _position(box: Box, board: Box, shape: tuple[int, ...], centre: bool) -> Box:
    """Where the box of a file's live cells lies in the world."""
    spans = []
    for live, own, length in zip(box, board, shape, strict=True):
        start, size = live.start - (own.start if own else 0), extent(live)
        if centre and length:
            start = length // 2 + (
                start - len(own) // 2 if 0 < extent(own) <= length else -(size // 2)
            )
        if length and not 0 <= start <= length - size:
            where = "" if size > length else "where it is placed "
            raise ValueError(
                f"the pattern of {size_text(map(extent, box))} cells does not fit {where}on the "
                f"board of {size_text(shape)} (rows x columns); "
                "give a larger shape, or open edges",
            )
        spans.append(range(start, start + size))
    return spans[0], spans[1]
