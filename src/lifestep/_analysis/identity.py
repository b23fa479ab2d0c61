"""`identify`: what kind of thing a pattern becomes, and when."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.catalogue import Catalogue
from lifestep._analysis.classifier import Classifier, summaries
from lifestep._analysis.fate import DEFAULT_LIMIT, Fate
from lifestep._analysis.inputs import Chunk, copy_and_settings, patterns_in
from lifestep._base.arguments import check_generations, thread_count, whole_number
from lifestep._base.progress import reporting
from lifestep._base.types import Progress
from lifestep._files import loads
from lifestep._files.names import OBJECTS
from lifestep._rules.rule import Rule


class Identity(NamedTuple):
    """What a pattern is, or becomes. For a batch, each field is an array in the batch's shape.

    Attributes
    ----------
    kind
        ``"empty"``, ``"still life"``, ``"oscillator"`` or ``"spaceship"`` if it repeats as a whole;
        ``"ash"`` if it is periodic objects that move apart for ever; ``"linear growth"`` if it
        holds guns or puffers, and gains cells steadily; or else ``"unknown"``.
    start
        The first generation from which that holds, or -1 if it was not established.
    period
        The least in which all of it repeats, or 0. Of linear growth, that is the guns and puffers
        and all that keeps pace with them.
    displacement
        The rows and columns that a spaceship moves in a period.
    code
        The apgcode of a pattern that repeats as a whole, unless it is vast; otherwise None.
    """

    kind: Any
    start: Any
    period: Any
    displacement: Any
    code: Any


Identity.__module__ = "lifestep"


def identify(
    pattern: object,
    *,
    rule: str | Rule | None = None,
    max_generations: int = DEFAULT_LIMIT,
    workers: int = 1,
    progress: Progress = False,
) -> Identity:
    """Find what a pattern becomes on the open plane, leaving it unchanged.

    Parameters
    ----------
    pattern
        A world with open edges, a board, or an array that holds a batch of boards.
    rule
        By default a world's own, or Life.
    max_generations
        The latest start to look for, from now. A pattern that keeps growing is given up sooner.
    workers, progress
        As for `step`. Workers share a batch, and progress is counted in patterns.

    Examples
    --------
    >>> identify([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    Identity(kind='spaceship', start=0, period=4, displacement=(1, 1), code='xq4_153')
    >>> identify([[0, 1, 1], [1, 1, 0], [0, 1, 0]])[:2]
    ('ash', 1103)
    >>> identify(soup((10, 20, 8, 8))).displacement.shape
    (10, 20, 2)
    """
    limit = check_generations(max_generations, "max_generations")
    workers = thread_count(whole_number(workers, "workers", least=None))
    universe, settings = copy_and_settings(pattern, rule)
    with reporting(progress, universe.board_count, " patterns") as report:
        if not universe.batch_shape:
            ((alone, _),) = patterns_in(universe, settings)
            catalogue = Catalogue(cast(Rule, settings.rule))
            fate = Classifier(settings, limit, lambda _: report(0), catalogue).fate(alone)
            report(1)
            start = fate.start if fate.start < 0 else universe.generation + fate.start
            return Identity(*fate._replace(start=start))
        fates = list(chain(*summaries(_fates, [universe], rule, limit, workers, report)))
    shape = universe.batch_shape
    return Identity(
        np.array([fate.kind for fate in fates], np.str_).reshape(shape),
        integers([fate.start for fate in fates]).reshape(shape),
        integers([fate.period for fate in fates]).reshape(shape),
        integers([fate.displacement for fate in fates]).reshape(*shape, 2),
        np.array([fate.code for fate in fates], object).reshape(shape),
    )


def _fates(classifier: Classifier, chunk: Chunk) -> list[Fate]:
    return [classifier.fate(pattern) for pattern in chunk.patterns]


def integers(values: Sequence[Any]) -> NDArray[Any]:
    """An array of int64, or of Python's integers if a period, place or time is too large for it."""
    try:
        return np.array(values, np.int64)
    except OverflowError:
        return np.array(values, object)


def common_names() -> dict[str | None, str]:
    """The names of the best known objects under Life, by apgcode."""
    return {identify(loads(name)).code: name for name in OBJECTS}
