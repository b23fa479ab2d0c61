"""Sharing generations among threads: a batch by sheets, and one board by bands.

Between the first share and `commit` the cells are at no one generation, so nothing may interrupt.
"""

from itertools import pairwise

from lifestep._base.boxes import divide_up
from lifestep._base.types import Counts
from lifestep._kernel.interface import CompiledSheets, Search
from lifestep._kernel.workers import Workers

_SHARES_PER_THREAD = 16  # With several each, a slow thread holds up no other.
FEWEST_BANDS = 8  # A thread that had fewer would meet the others too often.


def _shares(total: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(total * part // parts for part in range(parts + 1)))


def share_sheets(
    sheets: CompiledSheets,
    count: int,
    generations: int,
    workers: Workers,
    durations: Counts | None,
    search: Search | None,
) -> None:
    sheets.prepare()
    shares = _shares(count, min(count, _SHARES_PER_THREAD * workers.threads))
    workers.each(
        lambda share: sheets.advance_sheets(*share, generations, durations, search), shares
    )
    sheets.commit(generations)


def share_bands(
    sheets: CompiledSheets, rows: int, band_rows: int, generations: int, workers: Workers
) -> None:
    """Threads meet only twice in many generations.

    Each first advances its own share, which shrinks by a band at each end every generation as it
    loses sight of its neighbours. Then each fills in the wedge left between two shares.
    """
    sheets.prepare()
    bands = divide_up(rows, band_rows)
    shares = _shares(bands, min(workers.threads, bands // FEWEST_BANDS))
    wedges = [(first, first) for first, _ in shares]
    deepest = bands // len(shares) // 2 - 1  # A share would shrink to nothing after this.

    def advance_all(watch: bool, depth: int) -> None:
        if watch:
            # Two threads set flags at each seam. With all of them set already, none can be lost.
            for first, _ in shares:
                sheets.touch(0, 1, first * band_rows, first * band_rows)
        workers.each(lambda share: sheets.advance_bands(*share, 1, depth, watch), shares)
        if depth > 1:
            workers.each(lambda wedge: sheets.advance_bands(*wedge, -1, depth, watch), wedges)
        sheets.commit(depth, forget=not watch)

    while generations and not sheets.asleep():
        watch, depth = sheets.plan(min(generations, deepest))
        advance_all(watch, depth)
        generations -= depth
    sheets.advance(generations)
