"""Patterns drawn with a mark for each cell: `.cells` files, and boards as people type them."""

import re
import reprlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.arguments import edge_pair
from lifestep._base.boxes import box_at
from lifestep._files import comments
from lifestep._files.drawing import Drawing, Line
from lifestep._files.patches import Patch, Pen, check_box
from lifestep._files.placing import Grid, Pattern, gather
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import as_rule
from lifestep._world import World

# `#` is also a mark for a live cell, so a comment must have a tag or a word.
# A spreadsheet's `#N/A` has neither.
HASH_COMMENT = r"[ \t]*+#(?:[CcDNOPRr](?:\s|$)|#*+\s.*?[A-Za-z]{2}|[A-Za-z][a-z]{2}(?<![xo]{2}))"

_COMMENT = re.compile(rf"[ \t]*+!|{HASH_COMMENT}")
_STATE_LINE = r"!lifestep(?:[ \t]+\w+=\S*)+"
_STATE = {
    "shape": r"([0-9]{1,18})x([0-9]{1,18})",
    "origin": r"(-?[0-9]{1,18}),(-?[0-9]{1,18})",
    "edges": r"(dead|wrap|open)(?:,(dead|wrap|open))?",
    "generation": r"([0-9]{1,4000})",
}


def read(text: Text, request: Request) -> Pattern:
    state: dict[str, list[str]] = {}
    while _COMMENT.match(line := text.line.strip()):
        if re.fullmatch(_STATE_LINE, line):
            state |= _parse_state(text)
        else:
            text.keep(_comment(line))
        text.advance()
    if not line:
        raise text.error("the file ends before any row of cells; it may be cut short")
    top, left = map(int, state.get("origin", (0, 0)))
    drawing = Drawing()
    patches = gather(_patches(text, drawing, Pen(top, left)), request)

    edges = edge_pair((state.get("edges", ["dead" if drawing.numeric else "open"]) * 2)[:2])
    drawn = drawing.rows, drawing.columns
    shape = tuple(map(int, state.get("shape", drawn)))
    rows, columns = (range(0 if e == "open" else n) for e, n in zip(edges, shape, strict=True))
    if rows and drawing.rows < len(rows):
        raise ValueError(f"only {drawing.rows} of {len(rows)} rows are drawn; it may be cut short")
    generation = int(*state.get("generation", []))
    return Pattern(
        patches, None, Grid((rows, columns), edges), generation, box_at(top, left, *drawn)
    )


def _parse_state(text: Text) -> dict[str, list[str]]:
    state = {}
    for field in text.line.split()[1:]:
        key, _, value = field.partition("=")
        if not (key in _STATE and (match := re.fullmatch(_STATE[key], value))):
            raise text.error(
                f"{reprlib.repr(field)} is not understood; write the line like "
                "'!lifestep shape=20x30 origin=0,-4 edges=wrap,open generation=100'"
            )
        state[key] = [part for part in match.groups() if part]
    return state


def _comment(line: str) -> str:
    line = line.strip()
    return line[1:].removeprefix(" ") if line[0] == "!" else comments.from_hash_line(line)


def _patches(text: Text, drawing: Drawing, pen: Pen) -> Iterator[Patch]:
    for page in text.pages():
        rows: list[Line] = []
        for number, line in enumerate(page.split("\n")[:-1], text.number):
            if _COMMENT.match(line):
                text.keep(_comment(line))
            else:
                rows.append((number, line))
        yield from drawing.draw(pen, rows)


def objection(world: World) -> str | None:
    check_box(world._universe.box())
    return None if world.rule == as_rule("B3/S23") else f"rule {world.rule}: it always means Life"


def write(stream: BinaryIO, world: World) -> None:
    state = {
        "shape": "{}x{}".format(*world.shape) if world.edges != "open" else "",
        "origin": "{},{}".format(*world.origin) if any(world.origin) else "",
        "edges": ",".join(dict.fromkeys(world._universe.settings.edges)) * (world.edges != "open"),
        "generation": world.generation,
    }
    fields = "".join(f" {key}={value}" for key, value in state.items() if value)
    # A space keeps a comment from being taken for the line above, or for a byte-order mark.
    lines = [f"lifestep{fields}"] * bool(fields) + [
        " " * bool(re.match(r"lifestep|\W", comment)) + comment for comment in world.comments
    ]
    stream.write(comments.encode("".join(f"!{line}\n" for line in lines)))
    write_cells(stream, world)


def write_cells(stream: BinaryIO, world: World) -> None:
    box = world._universe.box()
    if not all(box):
        stream.write(b".\n" * max(1, len(box[0])))  # an empty file would look as if cut short
    for _, (cells,) in world._universe.scan(box):
        lines = np.full((len(cells), cells.shape[1] + 1), ord("\n"), np.uint8)
        lines[:, :-1] = cells * (ord("O") - ord(".")) + ord(".")
        stream.write(lines.tobytes())
