"""The objects that patterns leave: many small ones at a time, or one the thorough way."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lifestep._analysis.apgcodes import oversized
from lifestep._analysis.ash import prove
from lifestep._analysis.catalogue import Catalogue, coordinates_of
from lifestep._analysis.fate import Fate, Study
from lifestep._analysis.survey import Patterns, surveyor_for
from lifestep._analysis.tally import Tally
from lifestep._base.progress import Report
from lifestep._base.types import Mask
from lifestep._storage.universe import Universe

# For how long islands are watched in each round, and the most generations that it takes. A longer
# watch allows more periods, and gives a glider more time to land.
_ROUNDS = [(12, 2048), (12, 2048), (12, 4096), (120, 4096), (120, 8192), (840, 32768)]
_EFFORT = 1 << 21  # plots to step in a round, which is a fraction of a second
MOST_POPULATION = 1 << 13


def survey_all(
    patterns: Patterns, first: int, catalogue: Catalogue, limit: int, report: Report
) -> tuple[Tally, Mask]:
    """What those patterns leave that soon prove to be ash, and which they are."""
    settings, tally = catalogue.settings, Tally()
    survey = surveyor_for(settings.engine_name)
    places = np.arange(len(patterns.populations))
    ages, is_done = np.zeros_like(places), np.zeros(len(places), np.bool_)
    for watch, most in _ROUNDS:
        cells, populations = patterns
        is_open = ~is_done[places] & (ages[places] < limit) & (populations <= MOST_POPULATION)
        if not (survey and is_open.any()):
            break
        places = places[is_open]
        patterns, generations, islands = survey(
            Patterns(cells.compress(is_open.repeat(populations), axis=0), populations[is_open]),
            settings.code,
            watch,
            min(most, limit),
            _EFFORT // max(16, len(places)),
        )
        ages[places] += generations
        is_ash, entries = prove(islands, watch, catalogue)
        is_ash &= ages[owners := places[islands.owners]] <= limit
        is_done[owners := owners[is_ash]] = True
        is_done[places[(patterns.populations == 0) & (ages[places] <= limit)]] = True
        numbers, at, times = np.unique(islands.numbers[is_ash], True, return_counts=True)
        for number, count, owner in np.stack([numbers, times, owners[at]], axis=1).tolist():
            tally.count(catalogue.codes(entries[number]), count, first + owner)
        report(0)
    tally.patterns = int(is_done.sum())
    return tally, is_done


def study_one(
    universe: Universe, place: int, catalogue: Catalogue, limit: int, report: Report
) -> Tally:
    """What a pattern leaves, or else its kind."""
    study, tally = Study(universe, catalogue, report), Tally(1)
    fate = study.fate(limit)
    if fate.kind in ("unknown", "linear growth"):
        tally.count([fate.kind], 1, place)
    elif fate.kind != "empty":
        for codes, times in _objects(study, fate, catalogue):
            tally.count(codes, times, place)
    return tally


def _objects(study: Study, fate: Fate, catalogue: Catalogue) -> Iterator[tuple[list[str], int]]:
    too_large = partial(oversized, fate.period, fate.displacement)
    islands, watch = fate.islands or study.islands(fate.period) or (None, 0)
    if islands is None or (not fate.islands and watch < fate.period):
        yield [too_large(study.present.populations().item())], 1
        return
    for shape, times in zip(islands.shapes, np.bincount(islands.numbers).tolist(), strict=True):
        entry = catalogue.entry(shape, watch)
        yield catalogue.codes(entry) if entry else [too_large(len(coordinates_of(shape)))], times
