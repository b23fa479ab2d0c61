"""Writing run-length encoded patterns."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.boxes import Box, extent
from lifestep._base.types import Cells, Counts
from lifestep._files import comments, rule_field
from lifestep._files.patches import check_box
from lifestep._files.request import fits, size_text
from lifestep._files.rle import MOST_DIGITS
from lifestep._storage.universe import Universe
from lifestep._world import World

_SPARSE = 256  # with more area than this for each live cell, a list beats a rectangle


def objection(world: World) -> str | None:
    universe = world._universe
    if all(universe.settings.open):
        shape, population = tuple(map(extent, universe.box())), world.population
        if max(shape) >= 10**MOST_DIGITS or not fits(shape, universe.settings, population):
            return f"so large a pattern: {population:,} live cells in {size_text(shape)}"
    check_box(universe.box())
    return rule_field.objection(world)


def write(stream: BinaryIO, world: World) -> None:
    rows, columns = box = world._universe.box()
    field, (top, left) = rule_field.spell(world)
    notes = list(map(comments.to_hash_line, world.comments))
    long = (at for at, note in enumerate(notes) if len(note) > comments.LONGEST_FOR_GOLLY)
    early = next(long, len(notes))  # the others go after the `!`
    header = (
        f"#CXRLE Pos={columns.start + left},{rows.start + top} Gen={world.generation}\n"
        f"{''.join(notes[:early])}x = {len(columns)}, y = {len(rows)}, rule = {field}\n"
    )
    stream.write(comments.encode(header))
    sparse = _SPARSE * world.population < len(rows) * len(columns) and world.edges == "open"
    line = b""
    for counts in (_runs_of_list if sparse else _runs_of_rows)(world._universe, box):
        # Lines of at most 70 characters, the last with room for "!", that split no run.
        *lines, line = re.findall(rb".{0,68}[bo$]", line + _spell_runs(counts))
        stream.write(b"\n".join([*lines, b""]))
    stream.write(line + b"!\n" + comments.encode("".join(notes[early:])))


def _runs_of_rows(universe: Universe, box: Box) -> Iterator[Counts]:
    """For each live run, the counts of its `$`, `b` and `o`."""
    row = 0
    for piece, (cells,) in universe.scan(box):
        if cells.any():
            counts, last_row = _find_runs(cells, piece.rows.start - row)
            row = piece.rows.start + last_row
            yield counts


def _runs_of_list(universe: Universe, box: Box) -> Iterator[Counts]:
    """The same, from the coordinates of the live cells."""
    last = np.array([[0, -1]])
    for cells in filter(len, universe.live_cells()):
        cells = cells - (box[0].start, box[1].start)  # noqa: PLW2901
        down, across = np.diff(cells, axis=0, prepend=last).T
        gaps = np.where(down, cells[:, 1], across - 1)
        starts = np.union1d(0, np.flatnonzero(down | gaps))
        yield np.stack([down[starts], gaps[starts], np.diff(starts, append=len(cells))], axis=1)
        last = cells[-1:]


def _find_runs(cells: Cells, rows_above: int) -> tuple[Counts, int]:
    """The counts for some rows, and the row of the last run."""
    stride = cells.shape[1] + 1
    changes = np.diff(cells.view(np.bool_), prepend=False, append=False)
    starts, stops = np.flatnonzero(changes).reshape(-1, 2).T
    counts = np.zeros((len(starts), 3), np.int64)
    counts[1:, 1], counts[:, 2] = starts[1:] - stops[:-1], stops - starts
    rows = np.flatnonzero(cells.max(1))
    firsts = np.searchsorted(starts, rows * stride)
    counts[firsts, 0] = np.diff(rows, prepend=-rows_above)
    counts[firsts, 1] = starts[firsts] - rows * stride
    return counts, int(rows[-1])


def _spell_runs(counts: Counts) -> bytes:
    """Each run is laid out at one width, with zero bytes for whatever is to be left out."""
    largest = int(counts.max())
    numbers, digits = counts.ravel().astype(np.min_scalar_type(largest)), len(str(largest))
    text = np.empty((len(numbers), digits + 1), np.uint8)
    text[:, -1] = np.frombuffer(b"$bo" * len(counts), np.uint8) * (numbers > 0)
    numbers *= numbers > 1
    for place in reversed(range(digits)):
        tens = numbers // 10
        text[:, place] = (numbers - 10 * tens + ord("0")) * (numbers > 0)
        numbers = tens
    return text.tobytes().translate(None, b"\0")
