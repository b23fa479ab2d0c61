"""One generation of a large board or batch, a piece at a time, in little memory."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from lifestep._base import sizes
from lifestep._base.pieces import Piece, pieces
from lifestep._base.types import Cells
from lifestep._boards.board import Board
from lifestep._engines.layout import choose_layout
from lifestep._engines.settings import Settings
from lifestep._step.job import Job
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.workers import Workers, workers_for


def step_streamed(job: Job) -> None:
    job.board.check()
    job.started = True
    with workers_for(job.settings) as workers:
        stream = _plan(job.board, job.settings, workers)
        with job.write(1):
            stream()
    job.report(1)


def _plan(board: Board, settings: Settings, workers: Workers) -> Callable[[], None]:
    """Take the memory for stepping a checked board, and return what does the stepping."""
    boards, rows, columns = board.shape
    threads = min(workers.count, boards * rows * columns // sizes.THREADED_CELLS)
    shares = range(max(1, threads) if board.thread_safe else 1)
    # Narrow rows take more room packed than their cells suggest.
    padding = 8 * settings.engine.VECTOR_BYTES

    if rows * (columns + padding) <= board.piece_cells:
        parts = list(pieces(board.shape, _boards_at_once(board, settings) * rows * columns))
        scratch = [_scratch((parts[0].boards.stop, rows, columns), settings) for _ in shares]
        return lambda: workers.each(
            lambda share: _stream_boards(board, scratch[share], parts[share :: len(shares)]), shares
        )

    height = min(rows, max(4, board.piece_cells // (columns + padding)))
    unwrapped = settings._replace(edges=("dead", settings.edges[1]))
    scratch = [_scratch((1, height + 2, columns), unwrapped) for _ in shares]
    ends = sorted({rows * share // len(shares) for share in range(len(shares) + 1)})

    def stream() -> None:
        for index in range(boards):
            # The rows around each share are saved before any thread can overwrite them.
            parts: list[Any] = [
                (rectangle, index, range(top, end), *_around(board, settings, index, top, end))
                for rectangle, (top, end) in zip(scratch, pairwise(ends), strict=False)
            ]
            workers.each(lambda part: _stream_rows(board, *part), parts)

    return stream


def _scratch(shape: tuple[int, int, int], settings: Settings) -> Rectangle:
    rectangle = Rectangle(shape, settings._replace(skip=False))
    rectangle.sheets.advance(0)  # takes the second buffer
    return rectangle


def _boards_at_once(board: Board, settings: Settings) -> int:
    """As many as fit in a piece and, with their padding, in a small buffer; in whole sheets."""
    boards, rows, columns = board.shape
    count, vector = min(boards, board.piece_cells // (rows * columns)), settings.engine.VECTOR_BYTES
    while count > 1 and choose_layout(count, rows, columns, vector).size > sizes.STREAMED_BYTES:
        count //= 2
    return count - count % choose_layout(count, rows, columns, vector).per_sheet or count


def _stream_boards(board: Board, rectangle: Rectangle, parts: list[Piece]) -> None:
    for piece in parts:
        rectangle.load_piece(board, piece, at=(0, 0))
        rectangle.sheets.advance(1)
        rectangle.store_piece(board, piece, at=(0, 0))


def _around(board: Board, settings: Settings, index: int, top: int, end: int) -> list[Cells]:
    """Copies of the rows just above and below a share, which may lie beyond the edge."""
    _, rows, columns = board.shape
    return [
        board.narrow(Piece(slice(index, index + 1), slice(row % rows, row % rows + 1)))
        if 0 <= row < rows or settings.edges[0] == "wrap"
        else np.zeros((1, 1, columns), np.uint8)
        for row in (top - 1, end)
    ]


def _stream_rows(
    board: Board, rectangle: Rectangle, index: int, rows: range, above: Cells, below: Cells
) -> None:
    """Step rows through a short board whose top and bottom rows are their old neighbours."""
    height, which = rectangle.shape[1] - 2, slice(index, index + 1)
    for top in rows[::height]:
        end = min(top + height, rows.stop)
        rectangle.sheets.pack(above, 0, 0)
        rectangle.load_piece(board, Piece(which, slice(top, min(end + 1, rows.stop))), at=(0, 1))
        if end == rows.stop:
            rectangle.sheets.pack(below, 0, 1 + end - top)
        rectangle.sheets.unpack(above, 0, end - top)
        rectangle.sheets.advance(1)
        rectangle.store_piece(board, Piece(which, slice(top, end)), at=(0, 1))
