"""What a pattern becomes and what it leaves: by the quick proof, or else by a `FateFinder`."""

from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from lifestep._analysis.catalogue import Catalogue, Object
from lifestep._analysis.cell_lists import NO_CELLS
from lifestep._analysis.fate import Fate, FateFinder, fate_of_islands
from lifestep._analysis.inputs import Pattern, on_the_plane
from lifestep._analysis.orbits import Displacement, Orbit, record_orbit
from lifestep._base.boxes import corner, extent
from lifestep._base.progress import Report
from lifestep._base.types import CellList
from lifestep._files import apgcode
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE
from lifestep._storage.universe import Universe
from lifestep._tiles import has_tiles


class Remains(NamedTuple):
    """What a pattern leaves, `time` generations on: each island's objects, and its place."""

    time: int
    islands: list[list[Object]]
    places: CellList


class Classifier:
    """Each thread needs its own. `limit` is the latest start to look for; `report` may raise."""

    def __init__(self, settings: Settings, limit: int, report: Report) -> None:
        self._settings = settings
        self._rule = cast(Rule, settings.rule)
        self._limit = limit
        self._report = report
        self._quick_proof = None
        if has_tiles(settings.engine_name):
            from lifestep._analysis.quick_proof import QuickProof  # it is absent without a compiler

            parents = _fewest_parents(self._rule)
            self._quick_proof = QuickProof(
                settings.code, settings.engine_name, settings.max_cells, parents
            )

    def fate(self, pattern: Pattern) -> tuple[Fate, str | None]:
        """What becomes of a pattern, and its apgcode if it repeats as a whole."""
        orbit = None
        proof = self._quick_proof if isinstance(pattern, np.ndarray) else None
        if proof and proof.prove(pattern, self._limit, wants_start=True):
            fate = fate_of_islands(proof.start, *proof.motion())
            if fate.repeats:
                orbit = Orbit(proof.phases(fate.period), fate.displacement)
        else:
            finder = self._fate_finder(pattern)
            fate = finder.fate()
            if fate.repeats:
                orbit = record_orbit(finder.present, fate.period, self._report)
        if orbit:
            return fate, apgcode.encode(*orbit, self._rule, self._report)
        if fate.kind == "empty":
            return fate, apgcode.EMPTY
        return fate, None

    def remains(self, pattern: Pattern, catalogue: Catalogue) -> Remains:
        """A pattern that does not become ash is one object as it is, with its kind for a code."""

        def objects_in(island: tuple[list[CellList], Displacement]) -> list[Object]:
            return catalogue.objects(Orbit(*island), self._report)

        proof = self._quick_proof if isinstance(pattern, np.ndarray) else None
        if proof and proof.prove(pattern, self._limit):
            return Remains(proof.frames_from, *proof.look_up(catalogue.known, objects_in))
        finder = self._fate_finder(pattern)
        fate = finder.fate()
        if fate.kind in ("unknown", "linear growth"):
            return _as_one_object(0, finder.first, fate.kind)
        if fate.kind == "empty":
            return Remains(fate.start, [], NO_CELLS)
        if ash := finder.ash or finder.find_ash(fate.period):
            islands = []
            for orbit, places in ash.islands:
                islands += [objects_in(orbit)] * len(places)
            places = np.concatenate([copies.places for copies in ash.islands])
            return Remains(ash.generation - finder.first.generation, islands, places)
        # The whole repeats though its islands do not, as when those of a large ship change places.
        if whole := record_orbit(finder.present, fate.period, self._report):
            return Remains(finder.time, [objects_in(whole)], whole.phases[0][:1])
        population = finder.present.populations().item()
        code = apgcode.oversized(fate.period, fate.displacement, population)
        return _as_one_object(finder.time, finder.present, code)

    def _fate_finder(self, pattern: Pattern) -> FateFinder:
        return FateFinder(on_the_plane(pattern, self._settings), self._limit, self._report)


def _as_one_object(time: int, universe: Universe, code: str) -> Remains:
    rows, columns = box = universe.box()
    return Remains(time, [[(0, 0, extent(rows), extent(columns), code)]], corner(box)[None])


@lru_cache(maxsize=256)
def _fewest_parents(rule: Rule) -> int:
    """The fewest live neighbours with which a cell can be born."""
    is_dead = (BLOCKS & CENTRE) == 0
    births = BLOCKS[is_dead & rule.table]
    return min((block.bit_count() for block in births.tolist()), default=9)
