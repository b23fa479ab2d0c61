"""Finding where each board of a batch begins to repeat.

Large boards are searched one by one. Small ones are stepped and compared all together by the
engine, in Brent's method, and are dropped as they finish.
"""

import numpy as np

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._base.errors import RangeError
from lifestep._base.progress import Report, never_back, shifted, silent
from lifestep._base.types import Counts, Indices
from lifestep._kernel.interface import Search
from lifestep._kernel.workers import ALONE, Workers
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.settling import Cycle, brent_waits, settle_board
from lifestep._storage.universe import Universe

# Small boards are searched together 6 times as fast. That takes more generations, so larger ones
# are a quarter quicker one by one.
_SMALL_BOARD_BYTES = 2200
_SHORTEST_WAIT = 32  # Fewer generations are not worth a snapshot, or a call of the engine.
_WORTH_DROPPING = 0.7  # Boards are repacked once no more than this share of them is waiting.


class _Findings:
    """What is known of each board. Generations count from the start of the search."""

    def __init__(self, batch: Rectangle) -> None:
        self.starts = np.full(batch.board_count, -1, np.int64)
        self.periods = np.full(batch.board_count, -1, np.int64)
        # A state of each board that is in its cycle or at the limit, and the generation of that.
        self.states = Rectangle(batch.shape, batch.settings)
        self.generations = np.zeros(batch.board_count, np.int64)

    def keep(self, numbers: Indices, source: Rectangle, originals: Indices) -> None:
        self.states.copy_boards(numbers, source, originals)
        self.generations[numbers] = source.generation


def settle_batch(batch: Universe, limit: int, workers: Workers, report: Report) -> Cycle:
    """Leave the batch at the latest start, or at the limit if any board did not repeat."""
    assert isinstance(batch, Rectangle)  # No other kind can be a batch.
    found, report = _Findings(batch), never_back(report)
    layout = batch.layout
    is_small = layout.interleaved or layout.size < _SMALL_BOARD_BYTES * layout.boards
    search = _search_together if is_small else _search_one_by_one
    search(batch, found, limit, workers, report)
    repeats = (found.starts >= 0) & (found.starts <= limit - found.periods)
    now, latest_start = batch.generation, int(found.starts[repeats].max(initial=0))
    starts = np.full_like(found.starts, -1)
    if repeats.any():
        if now + latest_start > MAX_GENERATIONS:
            raise RangeError(
                f"a cycle starts at generation {now + latest_start:,}, which is too large for "
                "int64; set world.generation lower"
            )
        starts[repeats] = now + found.starts[repeats]
    last = latest_start if repeats.all() else limit

    # The states that were kept have only to be put in the right phase of their cycles.
    phases = (last - found.generations) % np.maximum(found.periods, 1)
    found.states.advance_unevenly(phases, workers)
    found.states.generation = now + last
    batch.become(found.states)

    periods = np.where(repeats, found.periods, 0)
    return Cycle(starts.reshape(batch.batch_shape), periods.reshape(batch.batch_shape))


def _search_one_by_one(
    batch: Rectangle, found: _Findings, limit: int, workers: Workers, report: Report
) -> None:
    for number in _numbers(batch)[:, None]:
        board = batch.take(number)
        board.generation = 0
        found.starts[number], found.periods[number] = settle_board(board, limit, workers, report)
        found.keep(number, board, _numbers(board))


def _search_together(
    batch: Rectangle, found: _Findings, limit: int, workers: Workers, report: Report
) -> None:
    _find_periods(batch, found, limit, workers, report)
    repeating = np.flatnonzero(found.periods > 0)
    if len(repeating):
        # Two runs that are a period apart first agree where the cycle starts.
        follower = batch.take(repeating)
        leader = follower.copy()
        leader.advance_unevenly(found.periods[repeating], workers)
        found.starts[repeating] = _first_meetings(follower, leader, limit, ALONE, chase=True)


def _find_periods(
    batch: Rectangle, found: _Findings, limit: int, workers: Workers, report: Report
) -> None:
    """Find the least periods of all boards that repeat within the limit, and of some others."""
    boards, numbers = batch.copy(), _numbers(batch)
    boards.generation = 0
    for done, wait in brent_waits(_SHORTEST_WAIT, limit):
        snapshot = boards.copy()
        times = _first_meetings(boards, snapshot, wait, workers, shifted(report, done))
        found.periods[numbers] = times
        met = np.flatnonzero(times > 0)
        found.keep(numbers[met], snapshot, met)
        numbers = numbers[times < 0]
        if not len(numbers):
            return
    # A cycle that closed too late for those snapshots includes the state at the limit.
    found.keep(numbers, boards, _numbers(boards))
    found.periods[numbers] = _first_meetings(boards, boards.copy(), limit, workers)


def _first_meetings(
    boards: Rectangle,
    targets: Rectangle,
    most: int,
    workers: Workers,
    report: Report = silent,
    chase: bool = False,
) -> Counts:
    """The generations after which each board first equals its target, or -1 if over `most`.

    In a chase the targets advance too, and may be met at once. If some boards meet no target, only
    they remain in `boards`.
    """
    times = np.full(boards.board_count, -1, np.int64)
    numbers = _numbers(boards)  # These are the boards that have not been dropped.
    search = Search(targets.sheets, boards.generation, 1, times.copy(), chase)
    if chase:
        boards.advance(0, workers, search=search)
    done = 0
    while True:
        times[numbers] = search.met_at
        waiting = np.flatnonzero(search.met_at < 0)
        if not len(waiting):
            return times
        if done == most:
            if len(waiting) < len(numbers):
                boards.become(boards.take(waiting))
            return times
        if len(waiting) <= _WORTH_DROPPING * len(numbers):
            boards.become(boards.take(waiting))
            targets, numbers = targets.take(waiting), numbers[waiting]
            search = search._replace(target=targets.sheets, met_at=search.met_at[waiting])
        stride = min(max(done // 4, _SHORTEST_WAIT), most - done)
        done += boards.advance(stride, workers, search=search)
        report(done)


def _numbers(batch: Rectangle) -> Indices:
    return np.arange(batch.board_count, dtype=np.intp)
