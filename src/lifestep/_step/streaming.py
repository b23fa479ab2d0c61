"""One generation of a large board or batch, a piece at a time, in little memory."""

from collections.abc import Callable
from itertools import pairwise
from math import prod
from operator import call

import numpy as np

from lifestep._base import sizes
from lifestep._base.pieces import Piece, pieces
from lifestep._base.types import Cells
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._rules.board_rules import BoardRules
from lifestep._step.boards.board import Board
from lifestep._step.job import Job
from lifestep._step.packed_boards import PackedBoards

Work = Callable[[], None]


def step_streamed(job: Job) -> None:
    board = job.board
    board.check()
    job.started = True
    workers = job.workers.at_most(board.thread_safe * prod(board.shape) // sizes.THREADED_CELLS)
    _, rows, columns = board.shape
    # Narrow rows take more room packed than their cells suggest.
    height = board.piece_cells // (columns + 8 * job.settings.engine.VECTOR_BYTES)
    if rows <= height:
        job.write(1, _by_boards(board, job.settings, workers))
    else:
        job.write(1, _by_rows(board, job.settings, workers, min(rows, max(4, height))))
    job.report(1)


def _in_turn(count: int, prepare: Callable[[int], object], write: Callable[[int], object]) -> Work:
    """Work on some parts that goes on where it was interrupted. Either half can be repeated."""
    halves = 0

    def resume() -> None:
        nonlocal halves
        while halves < 2 * count:
            (write if halves % 2 else prepare)(halves // 2)
            halves += 1

    return resume


class _Scratch:
    """A small rectangle. It is used again and again, unless boards have their own rules."""

    def __init__(self, boards: int, rows: int, columns: int, settings: Settings) -> None:
        self._size, self._settings = (rows, columns), settings._replace(skip=False)
        self._renew(slice(0, boards))

    def _renew(self, boards: slice) -> None:
        self.rectangle = PackedBoards(
            (boards.stop - boards.start, *self._size), self._settings.take(boards)
        )
        self.rectangle.sheets.advance(0)  # takes the second buffer

    def for_boards(self, boards: slice) -> PackedBoards:
        if isinstance(self._settings.rule, BoardRules):
            self._renew(boards)
        return self.rectangle


def _by_boards(board: Board, settings: Settings, workers: Workers) -> Work:
    _, rows, columns = board.shape
    at_once = _boards_at_once(board, settings)

    def share(parts: list[Piece]) -> Work:
        scratch = _Scratch(at_once, rows, columns, settings)

        def prepare(part: int) -> None:
            rectangle = scratch.for_boards(parts[part].boards)
            rectangle.load_piece(board, parts[part], at=(0, 0))
            rectangle.sheets.advance(1)

        def write(part: int) -> None:
            scratch.rectangle.store_piece(board, parts[part], (0, 0))

        return _in_turn(len(parts), prepare, write)

    parts = list(pieces(board.shape, at_once * rows * columns))
    shares = [share(parts[first :: workers.threads]) for first in range(workers.threads)]
    return lambda: workers.each(call, shares)


def _by_rows(board: Board, settings: Settings, workers: Workers, height: int) -> Work:
    boards, rows, columns = board.shape
    ends = sorted({rows * share // workers.threads for share in range(workers.threads + 1)})
    unwrapped = settings._replace(edges=("dead", settings.edges[1]))
    scratches = [_Scratch(1, height + 2, columns, unwrapped) for _ in ends[1:]]
    shares: list[Work] = []

    def prepare(index: int) -> None:
        # The rows around each share are saved before any thread can overwrite them.
        rectangles = (scratch.for_boards(slice(index, index + 1)) for scratch in scratches)
        shares[:] = [
            _rows(board, rectangle, index, range(*span), *_around(board, settings, index, *span))
            for rectangle, span in zip(rectangles, pairwise(ends), strict=True)
        ]

    return _in_turn(boards, prepare, lambda _: workers.each(call, shares))


def _boards_at_once(board: Board, settings: Settings) -> int:
    """As many as fit in a piece and, with their padding, in a small buffer; in whole sheets."""
    boards, rows, columns = board.shape
    count = min(boards, board.piece_cells // (rows * columns))
    while count > 1 and settings.layout(count, rows, columns).size > sizes.STREAMED_BYTES:
        count //= 2
    return count - count % settings.layout(count, rows, columns).per_sheet or count


def _around(board: Board, settings: Settings, index: int, top: int, end: int) -> list[Cells]:
    """Copies of the rows just above and below a share, which may lie beyond the edge."""
    _, rows, columns = board.shape
    return [
        board.narrow(Piece(slice(index, index + 1), slice(row % rows, row % rows + 1)))
        if 0 <= row < rows or settings.edges[0] == "wrap"
        else np.zeros((1, 1, columns), np.uint8)
        for row in (top - 1, end)
    ]


def _rows(
    board: Board, scratch: PackedBoards, index: int, rows: range, above: Cells, below: Cells
) -> Work:
    """Step rows through a short board whose top and bottom rows are their old neighbours."""
    height, aboves = scratch.shape[1] - 2, (above, np.empty_like(above))
    tops = rows[::height]

    def piece(part: int, extra_rows: int) -> Piece:
        end = min(tops[part] + height + extra_rows, rows.stop)
        return Piece(slice(index, index + 1), slice(tops[part], end))

    def prepare(part: int) -> None:
        scratch.sheets.pack(aboves[part % 2], 0, 0)
        scratch.load_piece(board, piece(part, 1), at=(0, 1))
        if part + 1 < len(tops):
            scratch.sheets.unpack(aboves[1 - part % 2], 0, height)
        else:
            scratch.sheets.pack(below, 0, 1 + rows.stop - tops[part])
        scratch.sheets.advance(1)

    return _in_turn(len(tops), prepare, lambda n: scratch.store_piece(board, piece(n, 0), (0, 1)))
