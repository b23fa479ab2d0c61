"""Cutting an island into objects that would do the same apart.

A cell belongs with the neighbours that it came from; that makes *pieces*. Where several pieces
border a cell that is about to be dead, some of them may need the others to keep it so.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from lifestep._analysis.components import components, split
from lifestep._analysis.orbits import Orbit
from lifestep._base.types import Counts, Indices
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE

Site = list[tuple[int, int]]  # the pieces around a dead cell, each with its share of the block

_MOST_VISITS = 1 << 18  # to sites, after which the search stops telling choices apart


def separations(orbit: Orbit, rule: Rule) -> list[list[Counts]]:
    """Every way to cut the first phase into the most objects."""
    frames, (bits, down, across) = orbit.frames, _neighbours(rule)
    _, rows, columns = frames.shape
    cells = np.flatnonzero(frames.view(np.bool_))
    population = int(np.count_nonzero(frames[0]))
    parents = len(cells) - population
    seen_by = (cells[:parents, None] + ((rows - down) * columns - across)).ravel()
    lives, parent = frames.ravel()[seen_by] != 0, np.arange(parents).repeat(len(bits))
    pieces = components(
        len(cells),
        np.concatenate([parent[lives], np.arange(population)]),
        np.concatenate([cells.searchsorted(seen_by[lives]), np.arange(parents, len(cells))]),
    )
    first = np.stack(np.divmod(cells[:population], columns), axis=1)
    if not pieces.any():
        return [[first]]
    keys, key = np.unique((seen_by * population + pieces[parent])[~lives], return_inverse=True)
    shares = np.bincount(key, np.tile(bits, parents)[~lives]).astype(np.intp)
    pieces = pieces[:population]
    if not rule.table[shares].any():
        return [split(first, pieces)]
    sites: dict[int, Site] = defaultdict(list)
    for place, share in zip(keys.tolist(), shares.tolist(), strict=True):
        sites[place // population].append((place % population, share))
    shared = [site for site in sites.values() if len(site) > 1]
    found = [objects[pieces] for objects in _groupings(population, shared, rule.table.tolist())]
    ways = [split(first, objects) for objects in found]
    most = max(map(len, ways))
    return [way for way in ways if len(way) == most]


@lru_cache(maxsize=256)
def _neighbours(rule: Rule) -> tuple[Indices, Indices, Indices]:
    """The cells of the block that the rule heeds: their bits, rows and columns."""
    table = rule.table
    heeded = [k for k in range(9) if 1 << k == CENTRE or (table != table[BLOCKS ^ 1 << k]).any()]
    places = np.array(heeded)
    return 1 << places, 1 - places // 3, 1 - places % 3


def _groupings(count: int, sites: list[Site], table: list[bool]) -> Iterator[Indices]:
    """Ways to join pieces, so that none of the objects gives birth at any site when alone."""
    waiting, tried, visits = [np.arange(count)], set(), 0
    while waiting:
        objects = waiting.pop()
        if objects.tobytes() in tried:
            continue
        tried.add(objects.tobytes())
        visits += len(sites)
        needs = list(_needs(objects.tolist(), sites, table))
        if not needs:
            yield objects
            if visits > _MOST_VISITS:
                return
            continue
        forced = [need for need in needs if len(need) == 2 or visits > _MOST_VISITS]
        if forced:
            choices = [[(needy, other) for needy, *others in forced for other in others]]
        else:
            choices = [[(needs[0][0], other)] for other in needs[0][1:]]
        waiting += [components(count, *np.array(links).T)[objects] for links in choices]


def _needs(objects: list[int], sites: list[Site], table: list[bool]) -> Iterator[list[int]]:
    """Each object that would give birth alone, followed by those that could stop it."""
    for site in sites:
        blocks: dict[int, int] = defaultdict(int)
        for piece, share in site:
            blocks[objects[piece]] |= share
        for needy, block in blocks.items():
            if table[block]:
                yield [needy, *(other for other in blocks if other != needy)]
