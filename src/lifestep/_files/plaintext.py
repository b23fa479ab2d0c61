"""Patterns drawn with a character for each cell: `.cells` files."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.rule import as_rule
from lifestep._files.patches import ALIVE, DEAD, NEXT_ROW, Patch, Pen
from lifestep._files.placing import Pattern, Request
from lifestep._files.source import BLOCK, LineError, Text
from lifestep._world import World

_KINDS = bytes.maketrans(b".Oo*\n", bytes([DEAD, ALIVE, ALIVE, ALIVE, NEXT_ROW]))


def read(text: Text, request: Request) -> Pattern:
    while (line := text.line.strip()).startswith("!"):
        text.keep_comment(line[1:])
        text.advance()
    if not line:
        raise text.error("the file ends before any row of cells; it may be cut short")
    return Pattern(_patches(text))


def _patches(text: Text) -> Iterator[Patch]:
    pen = Pen()
    for block in text.blocks():
        rows = [
            check_row(line.rstrip(), number)
            for number, line in enumerate(block.split("\n")[:-1], text.number)
            if not line.lstrip().startswith("!")
        ]
        yield from draw_rows(pen, rows)


def check_row(row: str, line: int) -> str:
    if stray := re.search(r"[^.Oo*]", row):
        raise LineError(
            line, f"{stray[0]!r} in column {stray.end()} is not . (dead), or O or * (alive)"
        )
    return row


def draw_rows(pen: Pen, rows: list[str]) -> Iterator[Patch]:
    kinds = np.frombuffer("\n".join([*rows, ""]).encode().translate(_KINDS), np.uint8)
    for start in range(0, len(kinds), BLOCK):
        part = kinds[start : start + BLOCK]
        yield from pen.draw(part, np.ones(len(part), np.int64))


def objection(world: World) -> str | None:
    return None if world.rule == as_rule("Life") else f"rule {world.rule}: it always means Life"


def write(stream: BinaryIO, world: World) -> None:
    universe = world._universe
    box = universe.box()
    if not all(box):
        stream.write(b".\n")  # an empty file would look like one that was cut short
    for _, (cells,) in universe.scan(box):
        lines = np.full((len(cells), cells.shape[1] + 1), ord("\n"), np.uint8)
        lines[:, :-1] = cells * (ord("O") - ord(".")) + ord(".")
        stream.write(lines.tobytes())
