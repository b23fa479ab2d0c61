"""Boards as JSON lists of lists, alone or one after another as in JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.errors import prefixed
from lifestep._base.types import Mask
from lifestep._files.placing import place_board
from lifestep._files.request import Request
from lifestep._files.text import LineError, Text
from lifestep._world import World

_VISIBLE, _LAST_ROW_END = re.compile(r"\S"), re.compile(r"\](?!\s*,)")
_END = re.compile(r"\]\s*\]")


def read(text: Text, request: Request) -> Iterator[World]:
    line, start = text.number, 0
    # Python spells a list like this too.
    content = re.sub(r"\],(?=\s*\])", "] ", "".join(text.pages()))
    content = content.replace("True", "true").replace("False", "false")
    decoder, end = json.JSONDecoder(), 0
    while found := _VISIBLE.search(content, end):
        line += content.count("\n", start, found.start())
        start = found.start()
        try:
            # Lists take 64 bits a cell, so the size is judged from the text.
            stop = (
                found.start() if (found := _LAST_ROW_END.search(content, start)) else len(content)
            )
            rows = max(1, content.count("[", start, stop) - 1)
            request.check_size(shape := (rows, (content.count(",", start, stop) + 1) // rows))
            board, end = _parse_digits(content, start, stop, shape) or decoder.raw_decode(
                content, start
            )
            if not isinstance(board, list | np.ndarray):
                raise ValueError("a board in JSON is a list of lists, like [[0,1],[1,0]]")
            world = place_board(board, request)
        except json.JSONDecodeError as error:
            line += content.count("\n", start, min(error.pos, len(content.rstrip())))
            raise LineError(line, f"not valid JSON: {error.msg} at column {error.colno}") from None
        except RecursionError:
            raise LineError(line, "lists are nested too deeply for a board") from None
        except (TypeError, ValueError) as error:
            raise prefixed(f"line {line}: ", error) from None
        yield world


def _parse_digits(
    content: str, start: int, stop: int, shape: tuple[int, int]
) -> tuple[Mask, int] | None:
    """A board of plain 0 and 1, and where it ends, without the time and memory of lists."""
    if not (end := _END.match(content, stop)):
        return None
    text = content[start + 1 : stop + 1].encode(errors="replace").translate(None, b" \t\n") + b","
    row = b"[" + b",".join([b"0"] * shape[1]) + b"],"
    if content[start] != "[" or text.replace(b"1", b"0") != row * shape[0]:
        return None
    return np.frombuffer(text, np.uint8).reshape(shape[0], -1)[:, 1:-2:2] == ord("1"), end.end()


def write(stream: BinaryIO, world: World) -> None:
    universe = world._universe
    rows, columns = universe.box()
    stream.write(b"[" if columns else b"[" + b",".join([b"[]"] * len(rows)))
    for piece, (cells,) in universe.scan((rows, columns)):
        text = np.full((len(cells), 2 * len(columns) + 2), ord(","), np.uint8)
        text[:, 1], text[:, 2::2], text[:, -1] = ord("["), cells + ord("0"), ord("]")
        stream.write(text.tobytes()[piece.rows.start == 0 :])  # no comma before the first row
    stream.write(b"]\n")
