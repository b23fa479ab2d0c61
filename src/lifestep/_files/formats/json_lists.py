"""Boards as JSON lists of lists, alone or one after another as in JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from lifestep._base.errors import restated
from lifestep._base.types import Mask
from lifestep._files.formats.headers import Comments
from lifestep._files.placing import place_board
from lifestep._files.request import Request
from lifestep._files.text import LineError, Text
from lifestep._storage.universe import Universe
from lifestep._world import World

_NOT_BLANK = re.compile(r"\S")
_END_OF_LAST_ROW = re.compile(r"\](?!\s*,)")
_END_OF_BOARD = re.compile(r"\]\s*\]")


def read(text: Text, request: Request) -> Iterator[World]:
    line = text.number
    # Python's spelling of a list is read too, with its capitals and a comma after the last row.
    content = re.sub(r"\],(?=\s*\])", "] ", "".join(text.pages()))
    content = content.replace("True", "true").replace("False", "false")
    start = end = 0
    while found := _NOT_BLANK.search(content, end):
        line += content.count("\n", start, found.start())
        start = found.start()
        try:
            board, end = _parse_board(content, start, request)
            world = place_board(board, request)
        except json.JSONDecodeError as error:
            line += content.count("\n", start, min(error.pos, len(content.rstrip())))
            raise LineError(line, f"not valid JSON: {error.msg} at column {error.colno}") from None
        except RecursionError:
            raise LineError(line, "lists are nested too deeply for a board") from None
        except (TypeError, ValueError) as error:
            raise restated(error, f"line {line}: {error}") from None
        yield world


def _parse_board(content: str, start: int, request: Request) -> tuple[Any, int]:
    """The board that starts here, and where it ends."""
    # Lists take 64 bits a cell, so the size is judged from the text before any are made.
    last_row = _END_OF_LAST_ROW.search(content, start)
    stop = last_row.start() if last_row else len(content)
    rows = max(1, content.count("[", start, stop) - 1)
    columns = (content.count(",", start, stop) + 1) // rows
    request.check_size((rows, columns))
    end = _END_OF_BOARD.match(content, stop)
    if end and content[start] == "[":
        cells = _parse_digits(content[start + 1 : stop + 1], rows, columns)
        if cells is not None:
            return cells, end.end()
    board, stop = json.JSONDecoder().raw_decode(content, start)
    if not isinstance(board, list):
        raise ValueError("a board in JSON is a list of lists, like [[0,1],[1,0]]")
    return board, stop


def _parse_digits(text: str, rows: int, columns: int) -> Mask | None:
    """Rows of plain 0 and 1, three times as fast as through lists. None for any other text."""
    compact = text.encode(errors="replace").translate(None, b" \t\n") + b","
    dead_row = b"[" + b",".join([b"0"] * columns) + b"],"
    if compact.replace(b"1", b"0") != dead_row * rows:
        return None
    digits = np.frombuffer(compact, np.uint8).reshape(rows, -1)[:, 1:-2:2]
    alive: Mask = digits == ord("1")
    return alive


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    rows, columns = box = universe.box()
    stream.write(b"[")
    if not columns:
        stream.write(b",".join([b"[]"] * len(rows)))
    for piece, (cells,) in universe.scan(box):
        # Each row is laid out as ",[0,1,0]".
        lines = np.full((len(cells), 2 * len(columns) + 2), ord(","), np.uint8)
        lines[:, 1] = ord("[")
        lines[:, 2::2] = cells + ord("0")
        lines[:, -1] = ord("]")
        text = lines.tobytes()
        stream.write(text if piece.rows.start else text.removeprefix(b","))
    stream.write(b"]\n")
