"""What a pattern becomes and what it leaves: by the quick proof, or else by a `FateFinder`."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from lifestep._analysis.catalogue import Catalogue, Object, Place
from lifestep._analysis.cell_lists import universe_with
from lifestep._analysis.fate import Fate, FateFinder, fate_of_islands
from lifestep._analysis.inputs import Chunk, Pattern, chunks
from lifestep._analysis.orbits import Displacement, Orbit, record_orbit
from lifestep._base.arguments import check_generations, thread_count, whole_number
from lifestep._base.boxes import extent
from lifestep._base.progress import Report, silent
from lifestep._base.types import CellList
from lifestep._files import apgcode
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._rules.rule import Rule
from lifestep._rules.tables import BLOCKS, CENTRE
from lifestep._storage.universe import Universe
from lifestep._tiles import has_tiles

Summary = TypeVar("Summary")


class Remains(NamedTuple):
    """What a pattern leaves, `time` generations on: each island's objects, and its place."""

    time: int
    islands: list[list[Object]]
    places: list[Place]


class Classifier:
    """It serves one thread. `limit` is the latest start to look for, and `report` may raise."""

    def __init__(
        self, settings: Settings, limit: int, report: Report, catalogue: Catalogue
    ) -> None:
        self._catalogue = catalogue
        self._settings = settings
        self._limit = limit
        self._report = report
        self._quick_proof = None
        if has_tiles(settings.engine_name):
            from lifestep._analysis.quick_proof import QuickProof  # it is absent without a compiler

            parents = _fewest_parents(catalogue.rule)
            self._quick_proof = QuickProof(
                settings.code, settings.engine_name, settings.max_cells, parents
            )

    def fate(self, pattern: Pattern) -> Fate:
        proof = self._quick_proof if isinstance(pattern, np.ndarray) else None
        if proof and proof.prove(pattern, self._limit, wants_start=True):
            fate = fate_of_islands(proof.start, proof.motions())
            orbit = Orbit(proof.phases(fate.period), fate.displacement) if fate.repeats else None
        else:
            finder = self._finder(pattern)
            fate = finder.fate()
            if not fate.repeats:
                return fate
            orbit = record_orbit(finder.present, fate.period, self._report)
        if orbit:
            return fate._replace(code=apgcode.encode(*orbit, self._catalogue.rule, self._report))
        return fate

    def remains(self, pattern: Pattern, wants_places: bool = False) -> Remains:
        """A pattern that does not become ash is one object as it is, with its kind for a code."""
        proof = self._quick_proof if isinstance(pattern, np.ndarray) else None
        if proof and proof.prove(pattern, self._limit):
            islands = proof.look_up(self._catalogue.known, self._objects_in)
            return Remains(proof.frames_from, islands, proof.places() if wants_places else [])
        finder = self._finder(pattern)
        fate = finder.fate()
        if fate.kind in ("unknown", "linear growth"):
            return _as_one_object(0, finder.first, fate.kind)
        if fate.kind == "empty":
            return Remains(fate.start, [], [])
        if ash := finder.ash or finder.find_ash(fate.period):
            remains = Remains(ash.generation - finder.first.generation, [], [])
            for orbit, places in ash.islands:
                remains.islands.extend([self._objects_in(orbit)] * len(places))
                remains.places.extend(places.tolist())
            return remains
        # The whole repeats though its islands do not, as when those of a large ship change places.
        if whole := record_orbit(finder.present, fate.period, self._report):
            return Remains(finder.time, [self._objects_in(whole)], [whole.phases[0][0].tolist()])
        population = finder.present.populations().item()
        code = apgcode.oversized(fate.period, fate.displacement, population)
        return _as_one_object(finder.time, finder.present, code)

    def _finder(self, pattern: Pattern) -> FateFinder:
        if isinstance(pattern, np.ndarray):
            pattern = universe_with(pattern, self._settings)
        return FateFinder(pattern, self._limit, self._report)

    def _objects_in(self, island: tuple[list[CellList], Displacement]) -> list[Object]:
        return self._catalogue.objects(Orbit(*island), self._report)


def _as_one_object(time: int, universe: Universe, code: str) -> Remains:
    rows, columns = universe.box()
    whole = 0, 0, extent(rows), extent(columns), code
    return Remains(time, [[whole]], [(rows.start, columns.start)])


def summaries(
    summarise: Callable[[Classifier, Chunk], Summary],
    sources: Iterable[object],
    rule: str | Rule | None,
    max_generations: int,
    workers: int,
    report: Report = silent,
) -> Generator[Summary, None, None]:
    """Summarise each chunk of the input, in order. Closing this stops the threads."""
    limit = check_generations(max_generations, "max_generations")
    threads = thread_count(whole_number(workers, "workers", least=None))
    catalogue_for = lru_cache(maxsize=16)(Catalogue)

    def work(chunk: Chunk, check: Report) -> tuple[Summary, int]:
        catalogue = catalogue_for(chunk.settings.rule)
        summary = summarise(Classifier(chunk.settings, limit, check, catalogue), chunk)
        return summary, chunk.first + len(chunk.patterns)

    with Workers(threads) as pool, closing(pool.map(work, chunks(sources, rule))) as results:
        for summary, done in results:
            yield summary
            report(done)


@lru_cache(maxsize=256)
def _fewest_parents(rule: Rule) -> int:
    """The fewest live neighbours with which a cell can be born."""
    is_dead = (BLOCKS & CENTRE) == 0
    births = BLOCKS[is_dead & rule.table]
    return min((block.bit_count() for block in births.tolist()), default=9)
