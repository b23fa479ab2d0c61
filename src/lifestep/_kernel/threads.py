"""Sharing generations among threads: a batch by sheets, and one board by bands.

Between the first part and `commit` the cells are at no one generation, so nothing may interrupt.
"""

from itertools import pairwise

from lifestep._base.types import Counts
from lifestep._kernel.interface import ThreadedSheets
from lifestep._kernel.workers import Workers


def _shares(total: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(total * part // parts for part in range(parts + 1)))


def share_sheets(
    sheets: ThreadedSheets, count: int, generations: int, workers: Workers, limits: Counts | None
) -> None:
    sheets.prepare()
    # Several shares each, so that a slow thread holds up no other.
    shares = _shares(count, min(count, 16 * workers.threads))
    workers.each(lambda share: sheets.advance_sheets(*share, generations, limits), shares)
    sheets.commit(generations, False)


def share_bands(
    sheets: ThreadedSheets, rows: int, band_rows: int, generations: int, workers: Workers
) -> None:
    """Threads meet only twice in many generations.

    Each first advances its own share, which shrinks by a band at each end every generation as it
    loses sight of its neighbours. Then each fills in the wedge left between two shares.
    """
    sheets.prepare()
    bands = -(-rows // band_rows)
    shares = _shares(bands, min(workers.threads, bands // 8))
    wedges = [(first, first) for first, _ in shares]

    def take_turn(watch: bool, depth: int) -> None:
        if watch:
            # Two threads set flags at each seam; with all of them set already, none can be lost.
            for first, _ in shares:
                sheets.touch(0, 1, first * band_rows, first * band_rows)
        workers.each(lambda share: sheets.advance_bands(*share, 1, depth, watch), shares)
        if depth > 1:
            workers.each(lambda wedge: sheets.advance_bands(*wedge, -1, depth, watch), wedges)
        sheets.commit(depth, not watch)

    while generations and not sheets.asleep():
        watch, depth = sheets.plan(min(generations, bands // len(shares) // 2 - 1))
        take_turn(watch, depth)
        generations -= depth
    sheets.advance(generations)
