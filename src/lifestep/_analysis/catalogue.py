"""Cutting an island into objects that would do the same apart, and naming them.

A live cell and its live neighbours of the generation before are in one *piece*. Pieces can still
interact: one might give birth to a cell if another were not there to crowd it out. Then the first
*needs* the second. An object is a group of pieces that needs no other.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.cell_lists import BLOCK, shape_of
from lifestep._analysis.groups import KEY_ROW, find, joined, keys_of, split
from lifestep._analysis.orbits import Orbit, orbit_among
from lifestep._base.progress import Report
from lifestep._base.types import Counts, Indices
from lifestep._files import apgcode
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE

Object = tuple[int, int, int, int, str]  # the top, left, height and width of its box; its apgcode
Place = Sequence[int]  # a row and a column
Site = tuple[tuple[int, int], ...]  # the pieces around a cell, each with its bits of the block
Link = tuple[int, int]  # two groups to be joined

_MOST_VISITS = 1 << 18  # After this many visits to sites, a group joins all that it may need.
_MOST_SHAPES = 1 << 17  # a catalogue with more is emptied, to bound its memory
_SMALL_POPULATION = 100  # larger islands seldom come twice, so they are not remembered
_PHASES_NOTED = 2  # of a new island; the later phases of the common ships only mirror these


class Catalogue:
    """The objects in each shape of island that has been met under one rule.

    Threads may share one: at worst, two of them work out the same entry.
    """

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.known: dict[bytes, list[Object]] = {}

    def objects(self, island: Orbit, report: Report) -> list[Object]:
        """The objects in an island's first phase, placed from its first cell."""
        cells = island.phases[0]
        if known := self.known.get(shape_of(cells)):
            return known
        if len(self.known) > _MOST_SHAPES:
            self.known.clear()
        ways = separations(island, self.rule, report)
        if len(ways[0]) == 1:
            code = apgcode.catalogue_name(*island, self.rule, report)
            objects = _whole_objects(cells[None] - cells[0], code)
        else:
            named, (row, column) = [], cells[0].tolist()
            for parts in ways:
                own = [self.objects(part, report) for part in parts]
                places = [part.phases[0][0].tolist() for part in parts]
                named.append(placed(own, places, -row, -column))
            # Between equally fine cuts, the least codes win.
            objects = min(named, key=lambda objects: sorted(code for *_, code in objects))
        if len(cells) <= _SMALL_POPULATION:
            self.known[shape_of(cells)] = objects
            # Tied cuts are not noted, or the orientation that came first would decide the boxes.
            if len(ways) == 1 and len(ways[0]) == len(objects):
                self._note_images(island, ways[0], [code for *_, code in objects])
        return objects

    def _note_images(self, island: Orbit, parts: list[Orbit], codes: list[str]) -> None:
        """Soups leave each small island in every orientation, so all are noted at once."""
        turns = apgcode.orientations(self.rule)
        for time, cells in enumerate(island.phases[:_PHASES_NOTED]):
            images = cells @ turns
            order = np.lexsort((images[..., 1], images[..., 0]))
            images = images[np.arange(len(images))[:, None], order]
            firsts = images[:, :1]
            by_part = [
                _whole_objects(part.cells_at(time) @ turns - firsts, code)
                for part, code in zip(parts, codes, strict=True)
            ]
            for image, *objects in zip(images - firsts, *by_part, strict=True):
                self.known[image.tobytes()] = objects


def _whole_objects(images: NDArray[np.int64], code: str) -> list[Object]:
    """An object for each of a stack of cell lists, with the box around all of its cells."""
    corners = np.concatenate([images.min(1), images.max(1)], axis=1).tolist()
    return [
        (top, left, bottom + 1 - top, right + 1 - left, code)
        for top, left, bottom, right in corners
    ]


def placed(
    islands: list[list[Object]], places: list[Place], down: int, across: int
) -> list[Object]:
    """The objects of some islands, each island moved to its place and then all of them further."""
    return [
        (down + row + top, across + column + left, height, width, code)
        for objects, (row, column) in zip(islands, places, strict=True)
        for top, left, height, width, code in objects
    ]


def separations(island: Orbit, rule: Rule, report: Report) -> list[list[Orbit]]:
    """Every way to cut an island into the most objects."""
    phases = [*island.phases, island.cells_at(island.period)]
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, phases), initial=0))]
    keys = keys_of(np.concatenate(phases))
    steps, bits, table = _neighbours_and_table(rule)
    pieces = _pieces(keys, spans, steps, report)
    if not pieces.any():
        return [[island]]
    sites: set[Site] = set()
    for span in spans[:-1]:
        sites.update(_sites(keys[span], pieces[span], steps, bits))
        report(0)
    groupings = list(_groupings(pieces[spans[0]], sorted(sites), table))
    counts = [len(set(groups.tolist())) for groups in groupings]
    ways = []
    for groups, count in zip(groupings, counts, strict=True):
        if count == max(counts):
            labels = [groups[pieces[span]] for span in spans]
            by_object = zip(*map(split, phases, labels), strict=True)
            ways.append([orbit_among(list(own_phases)) for own_phases in by_object])
    return ways


@lru_cache(maxsize=256)
def _neighbours_and_table(rule: Rule) -> tuple[Counts, list[int], list[bool]]:
    """The step in keys to each place of the block that a rule heeds, their bits, and the table."""
    table, bits = rule.table, 256 >> np.arange(9)
    is_heeded = [bit == CENTRE or (table != table[BLOCKS ^ bit]).any() for bit in bits]
    return BLOCK[is_heeded] @ (KEY_ROW, 1), bits[is_heeded].tolist(), table.tolist()


def _pieces(keys: Counts, spans: list[slice], steps: Counts, report: Report) -> Indices:
    """Label the cells of all the phases, with each joined to its parents."""
    cells = np.arange(len(keys))
    ends, other_ends = [cells[spans[0]]], [cells[spans[-1]]]  # the last phase is the first again
    for before, after in pairwise(spans):
        links, parents = find(keys[before], (keys[after, None] + steps).ravel())
        ends.append(after.start + links // len(steps))
        other_ends.append(before.start + parents)
        report(0)
    return joined(cells, np.concatenate(ends), np.concatenate(other_ends))


def _sites(keys: Counts, pieces: Indices, steps: Counts, bits: list[int]) -> list[Site]:
    """The places that several pieces border in one phase."""
    blocks: dict[int, dict[int, int]] = defaultdict(dict)
    neighbours = list(zip(steps.tolist(), bits, strict=True))
    for key, piece in zip(keys.tolist(), pieces.tolist(), strict=True):
        for step, bit in neighbours:
            block = blocks[key - step]
            block[piece] = block.get(piece, 0) | bit
    return [tuple(block.items()) for block in blocks.values() if len(block) > 1]


def _groupings(pieces: Indices, sites: list[Site], table: list[bool]) -> Iterator[Indices]:
    """Ways to join pieces, so that none of the groups gives birth at any site when alone."""
    waiting = [pieces]
    tried = set()
    visits = 0
    while waiting:
        groups = waiting.pop()
        if groups.tobytes() in tried:
            continue
        tried.add(groups.tobytes())
        visits += len(sites)
        is_out_of_time = visits > _MOST_VISITS
        needs = list(_needs(groups.tolist(), sites, table))
        if not needs:
            yield groups
            if is_out_of_time:
                return
            continue
        # A group that only one other can stop must join it. Otherwise each choice is tried.
        forced = [link for links in needs if len(links) == 1 or is_out_of_time for link in links]
        if forced:
            waiting.append(joined(groups, *np.transpose(forced)))
        else:
            waiting += [np.where(groups == max(link), min(link), groups) for link in needs[0]]


def _needs(groups: list[int], sites: list[Site], table: list[bool]) -> Iterator[list[Link]]:
    """For each group that would give birth alone, a link to each other that could stop it."""
    for site in sites:
        blocks: dict[int, int] = defaultdict(int)
        for piece, bits in site:
            blocks[groups[piece]] |= bits
        for needy, block in blocks.items():
            if table[block]:
                yield [(needy, other) for other in blocks if other != needy]
