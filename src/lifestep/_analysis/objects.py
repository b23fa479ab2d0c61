"""Cutting an island into objects that would do the same apart, and naming them.

A cell belongs with the neighbours that it came from, which makes *pieces*. Where several pieces
border a cell that is about to be dead, some of them may need the others to keep it so. An object is
a group of pieces that needs no other.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from lifestep._analysis.cells import BLOCK, KEY_ROW, joined, keys_of, search, shape_of, split
from lifestep._analysis.orbits import Orbit, orbit_among
from lifestep._base.progress import Report
from lifestep._base.types import Counts, Indices, Mask
from lifestep._files import apgcode
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE

# The pieces around a cell that is about to be dead, each with its bits of that cell's block.
Site = tuple[tuple[int, int], ...]

_MOST_VISITS = 1 << 18  # to sites, after which the search stops telling choices apart
_MOST_SHAPES = 1 << 17  # that a catalogue remembers
_SMALL_POPULATION = 100


class Catalogue:
    """The objects in each shape of island that has been met under one rule.

    Threads may share one: at worst, two of them work out the same entry.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._orientations = apgcode.orientations(rule)
        self.known: dict[bytes, list[str]] = {}

    def codes(self, island: Orbit, report: Report) -> list[str]:
        """The apgcodes of an island's objects. Of equally fine ways to cut it, the least."""
        known = self.known.get(shape_of(island.phases[0]))
        if known:
            return known
        ways = separations(island, self._rule, report)
        if len(ways[0]) == 1:
            code = apgcode.encode(*island, self._rule, report)
            population = len(island.phases[0])
            codes = [code or apgcode.oversized(island.period, island.displacement, population)]
        else:
            codes = min(self._all_codes(objects, report) for objects in ways)
        self._remember(island, codes)
        return codes

    def _all_codes(self, objects: list[Orbit], report: Report) -> list[str]:
        return sorted(code for orbit in objects for code in self.codes(orbit, report))

    def _remember(self, island: Orbit, codes: list[str]) -> None:
        """Soups leave each small island in every orientation, so all are noted at once."""
        if len(self.known) > _MOST_SHAPES:
            self.known.clear()
        for cells in island.phases[:4]:
            if len(cells) <= _SMALL_POPULATION:
                images = cells @ self._orientations
                order = np.lexsort((images[..., 1], images[..., 0]))
                images = images[np.arange(len(images))[:, None], order]
                for image in images - images[:, :1]:
                    self.known[image.tobytes()] = codes


def separations(island: Orbit, rule: Rule, report: Report) -> list[list[Orbit]]:
    """Every way to cut an island into the most objects."""
    phases = [*island.phases, island.cells_at(island.period)]
    pieces = _pieces(phases, rule, report)
    if not pieces[0].any():
        return [[island]]
    sites = _sites(phases, pieces, rule, report)
    groupings = list(_groupings(len(phases[0]), sites, rule.table.tolist()))
    counts = [len(set(groups[pieces[0]].tolist())) for groups in groupings]
    ways = []
    for groups, count in zip(groupings, counts, strict=True):
        if count == max(counts):
            parts = [split(cells, groups[at]) for cells, at in zip(phases, pieces, strict=True)]
            ways.append([orbit_among(list(own)) for own in zip(*parts, strict=True)])
    return ways


@lru_cache(maxsize=256)
def _heeded(rule: Rule) -> tuple[Counts, Counts]:
    """The cells of the block that matter to a rule: their bits, and their keys from the centre."""
    bits = 256 >> np.arange(9, dtype=np.int64)
    table = rule.table
    matters: Mask = (table != table[BLOCKS ^ bits[:, None]]).any(1) | (bits == CENTRE)
    return bits[matters], BLOCK[matters] @ np.array([KEY_ROW, 1], np.int64)


def _influence(before: Counts, after: Counts, rule: Rule) -> tuple[Counts, Indices, Indices]:
    """The key of each place that heeds each cell, in the order of the cells and then of `_heeded`.

    With them come those of the places that are alive afterwards, and which cells they are then.
    """
    keys = keys_of(np.concatenate([before, after]))
    places = (keys[: len(before), None] - _heeded(rule)[1]).ravel()
    return places, *search(keys[len(before) :], places)


def _pieces(phases: list[Counts], rule: Rule, report: Report) -> list[Indices]:
    """For each cell of each phase, its piece: the lowest cell of the first phase that is in it."""
    firsts = np.arange(len(phases[0]))
    pieces, ancestors = firsts, [firsts]
    for before, after in pairwise(phases):
        _, alive, children = _influence(before, after, rule)
        parents = ancestors[-1][alive // len(_heeded(rule)[0])]
        inherited = np.empty(len(after), np.intp)
        inherited[children] = parents  # any one will do, since all are joined
        pieces = joined(pieces, inherited[children], parents)
        ancestors.append(inherited)
        report(0)
    pieces = joined(pieces, ancestors[-1], firsts)  # the last phase is the first again
    return [pieces[cells] for cells in ancestors]


def _sites(phases: list[Counts], pieces: list[Indices], rule: Rule, report: Report) -> list[Site]:
    """The distinct ways in which several pieces border a cell that is about to be dead."""
    bits, _ = _heeded(rule)
    sites: set[Site] = set()
    for (before, after), piece_of_cell in zip(pairwise(phases), pieces, strict=False):
        places, _, _ = _influence(before, after, rule)
        owners = piece_of_cell.repeat(len(bits))
        # Find the places that have a cell of any piece but the one that was noted there last.
        _, numbers = np.unique(places, return_inverse=True)
        noted = np.empty(len(places), np.intp)
        noted[numbers] = owners
        is_shared = np.zeros(len(places), np.bool_)
        is_shared[numbers[noted[numbers] != owners]] = True
        (shared,) = is_shared[numbers].nonzero()
        blocks: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        found = numbers[shared], owners[shared], bits[shared % len(bits)]
        for place, piece, bit in np.stack(found, axis=1).tolist():
            blocks[place][piece] |= bit
        sites.update(tuple(block.items()) for block in blocks.values())
        report(0)
    return sorted(sites)


def _groupings(count: int, sites: list[Site], table: list[bool]) -> Iterator[Indices]:
    """Ways to join pieces, so that none of the groups gives birth at any site when alone."""
    waiting = [np.arange(count)]
    tried = set()
    visits = 0
    while waiting:
        groups = waiting.pop()
        if groups.tobytes() in tried:
            continue
        tried.add(groups.tobytes())
        visits += len(sites)
        is_hurried = visits > _MOST_VISITS
        needs = list(_needs(groups.tolist(), sites, table))
        if not needs:
            yield groups
            if is_hurried:
                return
            continue
        forced = [(needy, others) for needy, others in needs if len(others) == 1 or is_hurried]
        if forced:
            choices = [[(needy, other) for needy, others in forced for other in others]]
        else:
            needy, others = needs[0]
            choices = [[(needy, other)] for other in others]
        waiting += [joined(groups, *np.array(links).T) for links in choices]


def _needs(
    groups: list[int], sites: list[Site], table: list[bool]
) -> Iterator[tuple[int, list[int]]]:
    """Each group that would give birth alone, with the others that could stop it."""
    for site in sites:
        blocks: dict[int, int] = defaultdict(int)
        for piece, bits in site:
            blocks[groups[piece]] |= bits
        for needy, block in blocks.items():
            if table[block]:
                yield needy, [other for other in blocks if other != needy]
