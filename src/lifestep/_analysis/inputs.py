"""The caller's worlds and boards, as patterns for the open plane."""

import reprlib
from collections.abc import Collection, Iterable, Iterator
from math import prod
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from lifestep._analysis.leavings import MOST_POPULATION
from lifestep._analysis.survey import REACH, Patterns
from lifestep._base import sizes
from lifestep._base.boxes import area, corner, extent
from lifestep._kernel.settings import Settings, world_settings
from lifestep._rules.board_rules import BoardRules
from lifestep._rules.rule import Rule, has_b0
from lifestep._storage.universe import Universe
from lifestep._world import World
from lifestep._world.indexing import live_coordinates
from lifestep._world.state import convert, from_board

_LOT_CELLS, _LOT_PATTERNS = 1 << 16, 1 << 9  # either fills a lot


def plane_settings(world: World | None, rule: str | Rule | None) -> Settings:
    """Of a world's own, the rule, the engine and the limit carry over."""
    own = None if world is None else world._universe.settings
    chosen = Rule(rule) if rule is not None else own.rule if own else None
    if isinstance(chosen, BoardRules):
        raise ValueError("the boards have different rules; give one rule=, or one board at a time")
    if chosen and has_b0(chosen):
        raise ValueError(f"rule {chosen} has B0, so no pattern can run on the open plane under it")
    return world_settings(own, chosen, "open", 1, None, True, None)


def stored(pattern: object, settings: Settings) -> Universe:
    """A copy, which may have any edges and be a batch."""
    if isinstance(pattern, World):
        return pattern.copy()._universe
    if isinstance(pattern, str | bytes):
        raise TypeError(f"the pattern is text; give lifestep.loads({reprlib.repr(pattern)})")
    return from_board(pattern, settings._replace(edges=("dead", "dead")), None)


class Lot(NamedTuple):
    """Many small patterns, or a large one."""

    first: int  # the place in the input
    settings: Settings
    patterns: Patterns | Universe


def split_up(patterns: Any) -> tuple[Iterable[object], int | None]:
    """Worlds, boards and batches, and how many patterns they hold if that is plain."""
    if isinstance(patterns, World):
        return [patterns], patterns._universe.boards
    if isinstance(patterns, list | tuple) and patterns and _is_row(patterns[0]):
        return [patterns], 1
    if isinstance(patterns, str | bytes) or not isinstance(patterns, Iterable):
        return [patterns], 1
    if hasattr(patterns, "shape"):
        return [patterns], prod(patterns.shape[:-2])
    if not isinstance(patterns, Collection):
        return patterns, None
    return patterns, sum(prod(getattr(source, "shape", ())[:-2]) for source in patterns)


def _is_row(first: Any) -> bool:
    """Or a cell, which is a mistake that the board's own check explains."""
    if isinstance(first, list | tuple):
        return not first or (not isinstance(first[0], list | tuple) and np.ndim(first[0]) == 0)
    return isinstance(first, Number) or getattr(first, "ndim", 2) < 2


def lots(sources: Iterable[object], rule: str | Rule | None) -> Iterator[Lot]:
    """Neighbours with the same settings go together."""
    first, waiting, cells = 0, list[Patterns](), 0
    last = for_boards = plane_settings(None, rule)

    def gathered() -> Iterator[Lot]:
        nonlocal first, cells
        if waiting:
            patterns = Patterns(*map(np.concatenate, zip(*waiting, strict=True)))
            yield Lot(first, last, patterns)
            first, cells = first + len(patterns.populations), 0
            waiting.clear()

    for source in sources:
        settings = plane_settings(source, rule) if isinstance(source, World) else for_boards
        universe = stored(source, settings)
        is_large = not universe.batch_shape and (
            universe.populations().item() > MOST_POPULATION
            or max(map(extent, universe.box())) > REACH
        )
        if is_large or settings != last:
            yield from gathered()
        last = settings
        if is_large:
            yield Lot(first, settings, convert(universe, settings))
            first += 1
            continue
        for patterns in _patterns_of(universe):
            waiting.append(patterns)
            cells += len(patterns.cells) + _LOT_CELLS // _LOT_PATTERNS * len(patterns.populations)
            if cells >= _LOT_CELLS:
                yield from gathered()
    yield from gathered()


def _patterns_of(universe: Universe) -> Iterator[Patterns]:
    box = universe.box()
    if not universe.batch_shape:
        cells = live_coordinates(universe) - corner(box)
        yield Patterns(cells, np.array([len(cells)], np.int64))
        return
    at_a_time = max(1, min(_LOT_PATTERNS // 4, sizes.PIECE_CELLS // max(1, area(box))))
    for first in range(0, universe.boards, at_a_time):
        boards = np.arange(first, min(first + at_a_time, universe.boards))
        board, place = np.divmod(np.flatnonzero(universe.read(boards, box) != 0), area(box))
        cells = np.stack(np.divmod(place, len(box[1])), axis=1)
        yield Patterns(cells, np.bincount(board, minlength=len(boards)))
