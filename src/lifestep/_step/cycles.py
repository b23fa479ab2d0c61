"""Long runs, which jump to their end once every board has fallen into a cycle.

This is Brent's method. A snapshot is taken whenever the run has doubled in length, and the boards
are compared with it as they advance. A board that is back at its snapshot after n generations will
be back every n generations for ever, so only the remainder of its count has to be computed.
"""

import numpy as np

from lifestep._base.progress import Report
from lifestep._base.types import Counts
from lifestep._kernel.interface import Search
from lifestep._kernel.workers import Workers
from lifestep._step.packed_boards import PackedBoards

# Generations between comparisons. What is found is then a multiple of both this and the period.
_EVERY = 24
_FIRST_SNAPSHOT = 8 * _EVERY
# A snapshot is taken only if the rest of the run would cost this many generations of every cell.
LONG_RUN = 2000
_SLEEPING_COST = 0.001  # This is the share of its usual time that a sleeping brick still takes.


def run(
    boards: PackedBoards,
    generations: int,
    workers: Workers,
    report: Report,
    durations: Counts | None = None,
) -> None:
    """Advance the boards, and report the generations done. No board passes its own duration.

    A duration may exceed `generations`. If every board cycles, each is taken to the end of its own.
    """
    longest = generations if durations is None else int(durations.max())
    may_jump = boards.settings.skip and longest > LONG_RUN and boards.layout.boards > 0
    periods = np.full(boards.board_count if may_jump else 0, -1, np.int64)
    done, next_snapshot, search = 0, _FIRST_SNAPSHOT, None
    while done < generations:
        stop = generations
        left = None if durations is None else durations - done
        if may_jump and boards.sheets.asleep():
            if left is None:  # The engine takes any count at once, with no copy.
                boards.sheets.advance(generations - done)
                report(generations)
                return
            periods.fill(2)
        if may_jump and periods.min() > 0:
            search = None  # This frees the snapshot.
            _jump_to_end(boards, longest - done if left is None else left, periods, workers)
            report(longest)
            return
        if may_jump:
            if done == next_snapshot:
                next_snapshot, search = 2 * done, None
                if _is_worth_a_snapshot(boards, done, longest - done):
                    search = Search(boards.copy().sheets, boards.generation, _EVERY, periods)
            stop = min(stop, next_snapshot)
        if search:  # The engine does not stop when it succeeds, so it is asked now and then.
            stop = min(stop, done + done // 4)
        done += boards.advance(stop - done, workers, left, search)
        report(done)


def _is_worth_a_snapshot(boards: PackedBoards, done: int, left: int) -> bool:
    """Whether searching would add little to the run if it failed, and save much if it did not."""
    if left < 4 * done:  # So no search starts after the first fifth of a run.
        return False
    size = boards.layout.size
    bytes_to_step = left * size * (boards.sheets.awake_share() + _SLEEPING_COST)
    # Less than a slice of work is over at once anyway.
    return bytes_to_step > LONG_RUN * size + boards.settings.engine.SLICE_BYTES // 2


def _jump_to_end(
    boards: PackedBoards, counts: int | Counts, periods: Counts, workers: Workers
) -> None:
    """Advance each board by its count, given a multiple of its period.

    The work is done on a copy, so that an interruption leaves all the boards at one generation.
    """
    each = np.maximum(np.asarray(counts, np.int64), 0)
    later = boards.copy()
    later.advance_unevenly(each % periods, workers)
    later.generation = boards.generation + int(each.max())
    boards.sheets = later.sheets
