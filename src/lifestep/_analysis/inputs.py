"""The caller's worlds, boards and batches, as patterns for the open plane."""

import reprlib
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from math import prod
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from lifestep._analysis.cell_lists import live_cells, universe_with
from lifestep._base import sizes
from lifestep._base.boxes import area, extent
from lifestep._base.types import CellList
from lifestep._kernel.settings import Settings, world_settings
from lifestep._rules.board_rules import BoardRules
from lifestep._rules.rule import Rule, has_b0
from lifestep._storage.universe import Universe
from lifestep._world import World, universe_of
from lifestep._world.state import convert, from_board

Pattern = CellList | Universe  # a small pattern's live cells, or a large one on the open plane
Origin = tuple[int, int, int]  # the caller's generation, row and column that a pattern counts from

# A pattern is small if it is within both of these, which are the limits of the quick proof.
_SMALL_POPULATION, _SMALL_SIDE = 1 << 13, 1 << 20
_MOST_IN_A_CHUNK = 128


def copy_and_settings(source: object, rule: str | Rule | None) -> tuple[Universe, Settings]:
    """A copy of a world, board or batch, and the settings for its patterns on the plane.

    A `Universe` is not copied, and its boards are taken as patterns whatever its edges.
    """
    if isinstance(source, str | bytes):
        raise TypeError(f"the pattern is text; give lifestep.loads({reprlib.repr(source)})")
    if isinstance(source, list | tuple) and any(map(_is_whole_pattern, source)):
        raise TypeError(
            "the list holds several patterns; give one at a time, as in "
            "[identify(pattern) for pattern in patterns], or one array that holds a batch"
        )
    if isinstance(source, World):
        with universe_of(source) as universe:
            _check_is_open(universe)
            source = universe.copy()
    if isinstance(source, Universe):
        return source, _plane_settings(source.settings, rule)
    settings = _plane_settings(None, rule)
    return from_board(source, settings._replace(edges=("dead", "dead")), None), settings


def _is_whole_pattern(item: object) -> bool:
    return isinstance(item, World) or getattr(item, "ndim", 0) >= 2


def _check_is_open(universe: Universe) -> None:
    if universe.batch_shape:
        raise ValueError(
            "a batch of bounded boards is not patterns on the open plane; use its settle method, "
            'or take the boards as patterns with world.to_numpy() or World(board, edges="open")'
        )
    if not all(universe.settings.open):
        raise ValueError(
            "a World with bounded edges is not a pattern on the open plane; use its settle method, "
            'or put its cells on the plane with World(world, edges="open")'
        )


def _plane_settings(own: Settings | None, rule: str | Rule | None) -> Settings:
    """Of a source's own settings, the rule, the engine and `max_cells` carry over."""
    chosen = own.rule if own else None
    if rule is not None:
        chosen = Rule(rule)
    if isinstance(chosen, BoardRules):
        raise ValueError("the boards have different rules; give one rule=, or one board at a time")
    if chosen and has_b0(chosen):
        raise ValueError(f"rule {chosen} has B0, so no pattern can run on the open plane under it")
    return world_settings(own, chosen, "open", 1, None, True, None)


def sources_in(patterns: Any) -> tuple[Iterable[object], int | None]:
    """The worlds, boards and batches that `census` is given, and how many patterns, if known."""
    if isinstance(patterns, World | str | bytes) or not isinstance(patterns, Iterable):
        return [patterns], 1
    if isinstance(patterns, list | tuple) and patterns and _is_row(patterns[0]):
        return [patterns], 1
    if hasattr(patterns, "shape"):
        return [patterns], prod(patterns.shape[:-2])
    if not isinstance(patterns, Collection):
        return patterns, None
    return patterns, sum(prod(getattr(source, "shape", ())[:-2]) for source in patterns)


def _is_row(first: Any) -> bool:
    """Whether the first item of a list is a row, so that the list is one board and not several.

    A lone cell counts too: it is a mistake, which the check of a board will explain.
    """
    if isinstance(first, list | tuple):
        return not first or (not isinstance(first[0], list | tuple) and np.ndim(first[0]) == 0)
    return isinstance(first, Number) or getattr(first, "ndim", 2) < 2


def patterns_in(universe: Universe, settings: Settings) -> Iterator[tuple[Pattern, Origin]]:
    """The pattern on each board, in order."""
    box = universe.box()
    origin = universe.generation, 0, 0
    if not universe.batch_shape:
        if _is_small(universe.populations().item(), max(map(extent, box))):
            corner = box[0].start, box[1].start
            yield live_cells(universe) - corner, (universe.generation, *corner)
        else:
            yield convert(universe, settings), origin
        return
    side = max(map(len, box))
    at_a_time = max(1, min(_MOST_IN_A_CHUNK, sizes.PIECE_CELLS // max(1, area(box))))
    for first in range(0, universe.board_count, at_a_time):
        boards = np.arange(first, min(first + at_a_time, universe.board_count), dtype=np.intp)
        # The live cells of all these boards are listed together, and then cut up by board.
        alive = np.flatnonzero(universe.read(boards, box).view(np.bool_))
        places = np.divmod(alive % area(box), len(box[1]))
        cells = np.stack(places, axis=1, dtype=np.int64)
        bounds = alive.searchsorted(area(box) * np.arange(len(boards) + 1, dtype=np.int64))
        for start, stop in pairwise(bounds.tolist()):
            board = cells[start:stop]
            is_small = _is_small(stop - start, side)
            yield board if is_small else universe_with(board, settings), origin


def _is_small(population: int, side: int) -> bool:
    return population <= _SMALL_POPULATION and side <= _SMALL_SIDE


class Chunk(NamedTuple):
    """Consecutive patterns with the same settings, for one thread to work through."""

    first: int  # the number of the first in the whole input
    settings: Settings
    patterns: list[Pattern]
    origins: list[Origin]


def chunks(sources: Iterable[object], rule: str | Rule | None) -> Iterator[Chunk]:
    """Group the patterns. Early chunks are short, so that threads share even a few slow ones."""
    chunk = None
    count = 0
    for source in sources:
        universe, settings = copy_and_settings(source, rule)
        if chunk and chunk.settings != settings:
            yield chunk
            chunk = None
        for pattern, origin in patterns_in(universe, settings):
            chunk = chunk or Chunk(count, settings, [], [])
            chunk.patterns.append(pattern)
            chunk.origins.append(origin)
            count += 1
            is_full = len(chunk.patterns) >= min(_MOST_IN_A_CHUNK, chunk.first // 4)
            if is_full or not isinstance(pattern, np.ndarray):  # large patterns must not pile up
                yield chunk
                chunk = None
    if chunk:
        yield chunk
