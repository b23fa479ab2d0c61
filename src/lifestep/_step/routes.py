"""The routes of the general path. Each takes a Call that an engine's `try_step` has declined."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Piece, pieces
from lifestep._base.interrupts import finish
from lifestep._base.progress import Report, shifted
from lifestep._base.symmetries import TRANSPOSED
from lifestep._base.types import Cells, Counts
from lifestep._kernel.layout import is_quicker_transposed
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step import cycles
from lifestep._step.boards import ArrayBoard, Board, ListBoard
from lifestep._step.packed_boards import PackedBoards

_SHORTEST_STAGE = 64  # generations; in fewer, packing the batch again would not pay
_SAMPLE = 1000  # this many durations are enough to judge their median
_IN_CELL_UPDATES = 1 << 21  # cell updates between two chances for Ctrl-C


@dataclass
class Call:
    """One call of `step`, and how far it has come."""

    board: Board
    settings: Settings
    generations: int
    durations: Counts | None  # each board's own count of generations, if they differ
    report: Report
    workers: Workers
    started: bool = False  # whether the cells have passed their check
    written: int = 0  # the generation that the caller's board is at
    writing: bool = False  # whether it may be between two generations

    def write(self, generation: int, work: Callable[[], object], repeatable: bool = True) -> None:
        """Bring the caller's board to a generation, whatever interrupts come meanwhile."""

        def write() -> None:
            self.writing = True
            work()
            self.writing, self.written = False, generation

        finish(write, repeatable)


def step_packed(call: Call) -> None:
    """Pack the board once for many generations, and write it back however the run ends."""
    board, settings = call.board, call.settings
    vector, threads = settings.engine.VECTOR_BYTES, call.workers.threads
    is_quicker = is_quicker_transposed(board.shape, vector, call.generations, threads)
    if is_quicker and isinstance(board, ArrayBoard):
        board.transpose()
        call.settings = settings.transformed(TRANSPOSED)
    _run_stage(call, call.generations, None)


def step_unevenly(call: Call) -> None:
    """Drop finished boards now and then, so that a few long runs stay cheap and the rest can skip.

    A stage ends when about half of its boards are done, or else at twice the shortest count.
    """
    board, durations = call.board, call.durations
    assert isinstance(board, ArrayBoard) and durations is not None  # lists are never a batch
    running, settings = np.arange(len(durations)), call.settings
    while len(running):
        sample = np.sort(durations[:: 1 + len(durations) // _SAMPLE])
        median = int(sample[len(sample) // 2])
        until = min(median, 2 * int(durations.min()))
        until = max(until, call.written + _SHORTEST_STAGE)
        _run_stage(call, min(until, call.generations), durations)
        unfinished = durations > call.written
        running, durations = running[unfinished], durations[unfinished]
        board.choose(running)
        call.settings = settings.take(running)


def _run_stage(call: Call, until: int, durations: Counts | None) -> None:
    settings = call.settings
    if call.generations < settings.engine.SKIPS_FROM:
        settings = settings._replace(skip=False)
    boards = PackedBoards(call.board.shape, settings)
    start = boards.generation = call.written
    boards.load(call.board, call.workers)
    call.started = True
    left = None if durations is None else durations - start
    try:
        cycles.run(boards, until - start, call.workers, shifted(call.report, start), left)
    finally:
        call.write(boards.generation, lambda: boards.store(call.board, boards.box(), call.workers))


def step_streamed(call: Call) -> None:
    """One generation, in little memory, of cells that the engine cannot read by itself."""
    call.board.check()
    call.started = True
    call.write(1, partial(_stream, call.board, call.settings), repeatable=False)
    call.report(1)


def _stream(board: Board, settings: Settings) -> None:
    """Step a piece at a time as bytes, between the old rows that lie above and below it."""
    rows = board.shape[1]

    def past_edge(boards: slice, far_row: int) -> Cells:
        row = board.narrow(Piece(boards, slice(far_row, far_row + 1)))
        return row if settings.wraps[0] else np.zeros_like(row)

    for piece in pieces(board.shape, sizes.COPIED_CELLS // 4):
        boards, end = piece.boards, piece.rows.stop
        if piece.rows.start == 0:
            above, below_last = past_edge(boards, rows - 1), past_edge(boards, 0)
        below = board.narrow(Piece(boards, slice(end, end + 1))) if end < rows else below_last
        cells = np.concatenate([above, board.narrow(piece), below], axis=1)
        above = cells[:, -2:-1].copy()
        code = settings.take(boards).code
        if not settings.engine.try_step(cells, 1, code, settings.wrap, skip=False, checked=True):
            raise MemoryError
        board.widen(piece, np.ascontiguousarray(cells[:, 1:-1]))


def step_in_cell(call: Call) -> None:
    """The in-cell engine works on the caller's cells themselves."""
    board = call.board
    board.check()
    if isinstance(board, ArrayBoard) and board.array.dtype.kind == "f":
        raise TypeError("a float has no spare bit for the in-cell engine; use another engine")
    call.started = True
    if isinstance(board, ListBoard):
        board.unshare()
    elif isinstance(board, ArrayBoard) and board.array.dtype.kind == "b":
        as_bytes = board.array.view(np.uint8)
        np.minimum(as_bytes, 1, out=as_bytes)  # NumPy takes any byte but 0 for True
    at_a_time = max(1, _IN_CELL_UPDATES // prod(board.shape))
    while call.written < call.generations:
        generations = min(call.generations - call.written, at_a_time)
        if isinstance(board, ListBoard):
            _advance_lists_in_cell(call, board, generations)
        else:
            _advance_arrays_in_cell(call, generations)
        call.report(call.written)


def _advance_lists_in_cell(call: Call, board: ListBoard, generations: int) -> None:
    engine: Any = call.settings.engine
    code, wrap = call.settings.code, call.settings.wrap
    states = tuple(chain(*board.states.values()))
    advance = partial(engine.advance_lists, call, generations, code, wrap, board.cells, states)
    if all(kind.__module__ in ("builtins", "numpy") for kind in board.states):
        advance()
    else:  # a cell's own methods are Python code, in which an interrupt could strike
        finish(advance, repeatable=False)


def _advance_arrays_in_cell(call: Call, generations: int) -> None:
    engine: Any = call.settings.engine
    code, wrap = call.settings.code, call.settings.wrap
    # The first new axis makes a lone board a batch, and the last holds the bytes of each cell.
    cells = call.board.cells[None, ..., None]
    is_big_endian = cells.dtype.isnative == (sys.byteorder == "big")
    lowest_bytes = cells.view(np.uint8)[..., -1 if is_big_endian else 0]
    batch_shape = cells.shape[:-3]
    if call.durations is None:
        counts = np.broadcast_to(np.int64(generations), batch_shape)
    else:
        counts = (call.durations - call.written).clip(0, generations).reshape(batch_shape)
    engine.advance_arrays(call, generations, code, wrap, lowest_bytes, counts)
