"""The survey engine: a module for each instruction set, imported when first needed."""

from functools import cache
from typing import NamedTuple, Protocol

from lifestep._base.types import Counts
from lifestep._kernel import built_for
from lifestep._rules.codes import BatchCode

REACH = 2**40  # no cell may start further than this from the origin


class Patterns(NamedTuple):
    """The live cells of many patterns, end to end, as (row, column) pairs."""

    cells: Counts
    populations: Counts


class Islands(NamedTuple):
    """Parts of patterns that come within two cells of no other part while they are watched.

    A *shape* is the bytes of an island's cells, as int64 pairs in row order, from its corner.
    """

    shapes: list[bytes]  # the distinct ones
    numbers: Counts  # of each island's shape
    owners: Counts  # the pattern that each is part of, ascending
    corners: Counts


class Survey(NamedTuple):
    patterns: Patterns  # as they now are
    generations: Counts  # that each has taken
    islands: Islands  # of those that are quiet


class Surveyor(Protocol):
    def __call__(
        self, patterns: Patterns, rule: BatchCode, watch: int, most: int, effort: int
    ) -> Survey:
        """Run each pattern on the open plane until it is quiet, and then find its islands.

        They are watched for `watch` generations, a multiple of 4. A pattern is quiet once its
        population is the same at a few such intervals, or at once if `most` is 0. It is given up
        after `most` generations, or `effort` steps of a plot.
        """


@cache
def surveyor_for(engine_name: str) -> Surveyor | None:
    """An engine's surveyor, if it has one."""
    module = built_for(f"{__name__}.survey", engine_name)
    return module.survey if module else None
