"""Cutting an island into objects that would do the same apart, and naming them.

A live cell and its live neighbours of the generation before are in one *piece*. Pieces can still
interact: one might give birth to a cell if another were not there to crowd it out. Then the first
*needs* the second. An object is a group of pieces that needs no other.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.cell_lists import BLOCK, shape_of
from lifestep._analysis.orbits import Orbit, orbit_among
from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts
from lifestep._files import apgcode
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE

Object = tuple[int, int, int, int, str]  # the top, left, height and width of its box; its apgcode

# Islands are mostly so small that dictionaries are quicker than arrays. A place is one integer.
_ROW = 1 << 65

Pieces = dict[int, int]  # the piece at each live place of one phase, in row order
Groups = list[int]  # for union-find: each piece names a lower one of its group, or else itself

# The pieces around a cell that is about to be dead, each with its bits of that cell's block.
Site = tuple[tuple[int, int], ...]

_MOST_VISITS = 1 << 18  # to sites, after which the search merges pieces instead of choosing
_MOST_SHAPES = 1 << 17  # that a catalogue remembers
_SMALL_POPULATION = 100  # larger islands seldom come twice
_PHASES_NOTED = 2  # the other phases of the common ships are mirror images of these


class Catalogue:
    """The objects in each shape of island that has been met under one rule.

    Threads may share one: at worst, two of them work out the same entry.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._orientations = apgcode.orientations(rule)
        self.known: dict[bytes, list[Object]] = {}

    def objects(self, island: Orbit, report: Report) -> list[Object]:
        """The objects in an island's first phase, placed from its first cell."""
        cells = island.phases[0]
        if known := self.known.get(shape_of(cells)):
            return known
        if len(self.known) > _MOST_SHAPES:
            self.known.clear()
        ways = separations(island, self._rule, report)
        if len(ways[0]) == 1:
            code = apgcode.catalogue_name(*island, self._rule, report)
            self._note_images(island, code)
            objects = _whole_objects(cells[None] - cells[0], code)
        else:
            # Between equally fine cuts, the least codes win.
            named = [self._objects_of_parts(parts, cells[0], report) for parts in ways]
            objects = min(named, key=lambda objects: sorted(code for *_, code in objects))
        if len(cells) <= _SMALL_POPULATION:
            self.known[shape_of(cells)] = objects
        return objects

    def _objects_of_parts(self, parts: list[Orbit], cell: Counts, report: Report) -> list[Object]:
        places = np.array([part.phases[0][0] for part in parts])
        return placed([self.objects(part, report) for part in parts], places - cell)

    def _note_images(self, orbit: Orbit, code: str) -> None:
        """Soups leave each small object in every orientation, so all are noted at once."""
        for cells in orbit.phases[:_PHASES_NOTED]:
            if len(cells) <= _SMALL_POPULATION:
                images = cells @ self._orientations
                order = np.lexsort((images[..., 1], images[..., 0]))
                images = images[np.arange(len(images))[:, None], order]
                images -= images[:, :1]
                for image, whole in zip(images, _whole_objects(images, code), strict=True):
                    self.known[image.tobytes()] = [whole]


def _whole_objects(images: NDArray[np.int64], code: str) -> list[Object]:
    """An object for each of a stack of cell lists, with the box around all of its cells."""
    corners = np.concatenate([images.min(1), images.max(1)], axis=1).tolist()
    return [
        (top, left, bottom + 1 - top, right + 1 - left, code)
        for top, left, bottom, right in corners
    ]


def placed(
    islands: list[list[Object]], places: CellList, down: int = 0, across: int = 0
) -> list[Object]:
    """The objects of some islands, each island moved to its place and then all of them further."""
    return [
        (down + row + top, across + column + left, height, width, code)
        for objects, (row, column) in zip(islands, places.tolist(), strict=True)
        for top, left, height, width, code in objects
    ]


def separations(island: Orbit, rule: Rule, report: Report) -> list[list[Orbit]]:
    """Every way to cut an island into the most objects."""
    phases = [*island.phases, island.cells_at(island.period)]
    neighbours, table = _neighbours_and_table(rule)
    pieces = _pieces(phases, neighbours, report)
    distinct = set(pieces[0].values())
    if len(distinct) == 1:
        return [[island]]
    sites = _sites(pieces[:-1], neighbours, report)
    groupings = list(_groupings(len(phases[0]), sites, table))
    counts = [len({groups[piece] for piece in distinct}) for groups in groupings]
    return [
        _objects(phases, pieces, groups)
        for groups, count in zip(groupings, counts, strict=True)
        if count == max(counts)
    ]


@lru_cache(maxsize=256)
def _neighbours_and_table(rule: Rule) -> tuple[list[tuple[int, int]], list[bool]]:
    """The step to each place of the block that matters to a rule, with its bit; and the table."""
    table = rule.table
    neighbours = []
    for number, (down, across) in enumerate(BLOCK.tolist()):
        bit = 256 >> number
        if bit == CENTRE or (table != table[BLOCKS ^ bit]).any():
            neighbours.append((down * _ROW + across, bit))
    return neighbours, table.tolist()


def _pieces(
    phases: list[CellList], neighbours: list[tuple[int, int]], report: Report
) -> list[Pieces]:
    """Each cell of the first phase starts a piece, and pieces merge where they have a child."""
    groups = list(range(len(phases[0])))
    places = ([row * _ROW + column for row, column in cells.tolist()] for cells in phases)
    pieces = [dict(zip(next(places), groups, strict=True))]
    for children in places:
        before, after = pieces[-1], {}
        for child in children:
            parents = {before[child + step] for step, _ in neighbours if child + step in before}
            after[child] = _merge(groups, parents)
        pieces.append(after)
        report(0)
    for first, last in enumerate(pieces[-1].values()):  # the last phase is the first again
        _merge(groups, (first, last))
    _flatten(groups)
    return [{place: groups[piece] for place, piece in phase.items()} for phase in pieces]


def _merge(groups: Groups, pieces: Iterable[int]) -> int:
    """Put some pieces in one group, and return its lowest."""
    passed = list(pieces)
    for piece in passed:  # the list grows, until it holds every piece on the way to each root
        if groups[piece] != piece:
            passed.append(groups[piece])
    lowest = min(passed)
    for piece in passed:
        groups[piece] = lowest
    return lowest


def _flatten(groups: Groups) -> Groups:
    """Have each piece name the lowest of its group."""
    for piece, lower in enumerate(groups):
        groups[piece] = groups[lower]
    return groups


def _sites(pieces: list[Pieces], neighbours: list[tuple[int, int]], report: Report) -> list[Site]:
    """The distinct ways in which several pieces border a cell."""
    sites: set[Site] = set()
    for phase in pieces:
        blocks: dict[int, dict[int, int]] = defaultdict(dict)
        for place, piece in phase.items():
            for step, bit in neighbours:
                block = blocks[place - step]
                block[piece] = block.get(piece, 0) | bit
        sites.update(tuple(block.items()) for block in blocks.values() if len(block) > 1)
        report(0)
    return sorted(sites)


def _objects(phases: list[CellList], pieces: list[Pieces], groups: Groups) -> list[Orbit]:
    """The orbit of each group of pieces."""
    objects = defaultdict(list)
    for cells, phase in zip(phases, pieces, strict=True):
        members = defaultdict(list)
        for number, piece in enumerate(phase.values()):
            members[groups[piece]].append(number)
        for group, numbers in members.items():
            objects[group].append(cells.take(numbers, axis=0))
    return [orbit_among(own_phases) for own_phases in objects.values()]


def _groupings(count: int, sites: list[Site], table: list[bool]) -> Iterator[Groups]:
    """Ways to merge pieces, so that none of the groups gives birth at any site when alone."""
    waiting = [list(range(count))]
    tried = set()
    visits = 0
    while waiting:
        groups = waiting.pop()
        if tuple(groups) in tried:
            continue
        tried.add(tuple(groups))
        visits += len(sites)
        is_out_of_time = visits > _MOST_VISITS
        needs = list(_needs(groups, sites, table))
        if not needs:
            yield groups
            if is_out_of_time:
                return
            continue
        # A group that only one other can stop must merge with it. Otherwise each choice is tried.
        forced = [[needy, *others] for needy, others in needs if len(others) == 1 or is_out_of_time]
        if forced:
            waiting.append(_with_merges(groups, forced))
        else:
            needy, others = needs[0]
            waiting += [_with_merges(groups, [[needy, other]]) for other in others]


def _with_merges(groups: Groups, merges: list[list[int]]) -> Groups:
    groups = groups.copy()
    for pieces in merges:
        _merge(groups, pieces)
    return _flatten(groups)


def _needs(groups: Groups, sites: list[Site], table: list[bool]) -> Iterator[tuple[int, list[int]]]:
    """Each group that would give birth alone, with the others that could stop it."""
    for site in sites:
        blocks: dict[int, int] = defaultdict(int)
        for piece, bits in site:
            blocks[groups[piece]] |= bits
        for needy, block in blocks.items():
            if table[block]:
                yield needy, [other for other in blocks if other != needy]
