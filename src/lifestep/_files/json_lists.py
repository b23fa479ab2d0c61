"""Boards as JSON lists of lists, alone or one after another as in JSON Lines."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.errors import prefixed
from lifestep._files.placing import Request, place_board
from lifestep._files.source import LineError, Text
from lifestep._world import World

_VISIBLE, _LAST_ROW_END = re.compile(r"\S"), re.compile(r"\](?!\s*,)|\Z")


def read(text: Text, request: Request) -> Iterator[World]:
    import json

    line, content, start = text.number, "".join(text.blocks()), 0
    decoder, end = json.JSONDecoder(), 0
    while found := _VISIBLE.search(content, end):
        line += content.count("\n", start, found.start())
        start = found.start()
        try:
            # Lists take 64 bits a cell, so the size is judged from the text.
            stop = next(_LAST_ROW_END.finditer(content, start)).start()
            rows = max(1, content.count("[", start, stop) - 1)
            request.check_size((rows, (content.count(",", start, stop) + 1) // rows))
            board, end = decoder.raw_decode(content, start)
            if not isinstance(board, list):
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


def objection(world: World) -> None:
    """Any single board is a list of lists."""


def write(stream: BinaryIO, world: World) -> None:
    universe = world._universe
    rows, columns = universe.box()
    stream.write(b"[" if columns else b"[" + b",".join([b"[]"] * len(rows)))
    for piece, (cells,) in universe.scan((rows, columns)):
        text = np.full((len(cells), 2 * len(columns) + 2), ord(","), np.uint8)
        text[:, 1], text[:, 2::2], text[:, -1] = ord("["), cells + ord("0"), ord("]")
        stream.write(text.tobytes()[piece.rows.start == 0 :])  # no comma before the first row
    stream.write(b"]\n")
