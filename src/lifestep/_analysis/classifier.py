"""What a pattern becomes and what it leaves: by the quick proof, or else by a `FateFinder`."""

from functools import lru_cache
from typing import cast

import numpy as np

from lifestep._analysis.fate import Fate, FateFinder, fate_of_islands
from lifestep._analysis.inputs import Pattern, on_the_plane
from lifestep._analysis.objects import Catalogue
from lifestep._analysis.orbits import Orbit, record_orbit
from lifestep._base.progress import Report
from lifestep._files import apgcode
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE
from lifestep._tiles import has_tiles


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

    def objects(self, pattern: Pattern, catalogue: Catalogue) -> list[str]:
        """The apgcode of each object that a pattern leaves, or else its kind."""
        proof = self._quick_proof if isinstance(pattern, np.ndarray) else None
        if proof and proof.prove(pattern, self._limit):
            codes, new_islands = proof.look_up(catalogue.known)
            for island in new_islands:
                codes += catalogue.codes(Orbit(*island), self._report)
            return codes
        finder = self._fate_finder(pattern)
        fate = finder.fate()
        if fate.kind in ("unknown", "linear growth"):
            return [fate.kind]
        if fate.kind == "empty":
            return []
        ash = finder.ash or finder.find_ash(fate.period)
        if ash:
            codes = []
            for orbit, places in ash.islands:
                codes += catalogue.codes(orbit, self._report) * len(places)
            return codes
        # The whole repeats though its islands do not, as when those of a large ship change places.
        whole = record_orbit(finder.present, fate.period, self._report)
        if whole:
            return catalogue.codes(whole, self._report)
        population = finder.present.populations().item()
        return [apgcode.oversized(fate.period, fate.displacement, population)]

    def _fate_finder(self, pattern: Pattern) -> FateFinder:
        return FateFinder(on_the_plane(pattern, self._settings), self._limit, self._report)


@lru_cache(maxsize=256)
def _fewest_parents(rule: Rule) -> int:
    """The fewest live neighbours with which a cell can be born."""
    is_dead = (BLOCKS & CENTRE) == 0
    births = BLOCKS[is_dead & rule.table]
    return min((block.bit_count() for block in births.tolist()), default=9)
