"""Patterns drawn with a mark for each cell: `.cells` files, and boards as people type them.

The format has no place for a world's shape, edges, position or generation. Ours go in a comment:
``!lifestep shape=20x30 origin=0,-4 edges=wrap,open generation=100``.
"""

import re
import reprlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.boxes import box_at
from lifestep._files.formats.drawing import COMMENT, Drawing
from lifestep._files.formats.headers import Comments, cannot_spell_shape, parse_comment
from lifestep._files.formats.labels import Labels, find_labels
from lifestep._files.placing import Cursor, Patch, Pattern, bounded_grid, check_box, gather_patches
from lifestep._files.request import Request
from lifestep._files.text import LineError, Text, encode
from lifestep._rules.rule import as_rule
from lifestep._storage.universe import Universe

_STATE_LINE = r"!lifestep(?:[ \t]+\w+=\S*)+"
SIGNATURE = rf"(?i:!Name)|{_STATE_LINE}$"
_STATE_FIELDS = {
    "shape": r"([0-9]{1,18})x([0-9]{1,18})",
    "origin": r"(-?[0-9]{1,18}),(-?[0-9]{1,18})",
    "edges": r"(dead|wrap|open)(?:,(dead|wrap|open))?",
    "generation": r"([0-9]{1,4000})",
}

State = dict[str, list[str]]


def read(text: Text, request: Request) -> Pattern:
    state = _read_comments(text)
    labels = find_labels(text.ahead())
    for title in labels.titles:
        text.keep(title)
    for _ in range(labels.lines):
        text.advance()
        state |= _read_comments(text)
    if not text.line:
        raise text.error("the file ends before any row of cells; it may be cut short")

    top, left = map(int, state.get("origin", [0, 0]))
    drawing = Drawing()
    patches = gather_patches(_patches(text, drawing, labels, Cursor(top, left)), request)
    labels.check(drawing.rows, drawing.columns, has_life=bool(patches))

    is_array = drawing.layout.is_numeric and "edges" not in state
    edges = state.get("edges", ["dead" if is_array else "open"])
    rows, columns = map(int, state.get("shape", [drawing.rows, drawing.columns]))
    if state:
        _check_whole(text, drawing, rows, columns)
    elif not labels.size:
        drawing.check_one_character_a_cell()
    grid = bounded_grid(box_at(0, 0, rows, columns), (edges[0], edges[-1]))
    (generation,) = map(int, state.get("generation", [0]))
    outline = box_at(top, left, drawing.rows, drawing.columns)
    return Pattern(patches, None, grid, generation, outline, is_array=is_array)


def _check_whole(text: Text, drawing: Drawing, rows: int, columns: int) -> None:
    """Refuse a file of ours that was cut. A short last row with a line end was only edited."""
    if drawing.rows < rows:
        raise ValueError(
            f"only {drawing.rows} of {rows} rows are drawn; the file may be cut short, or else "
            "its !lifestep line needs the new shape"
        )
    last_row = re.fullmatch(r"[>\s]*+([.O]+)", text.unfinished_line)
    if last_row and len(last_row[1]) < columns:
        raise ValueError(
            f"the last row has {len(last_row[1])} of {columns} cells and no line end; "
            "the file may be cut short"
        )


def _read_comments(text: Text) -> State:
    """Pass the comments from the present line on, and return the fields of any !lifestep line."""
    state: State = {}
    while COMMENT.match(text.line.strip()):
        if re.fullmatch(_STATE_LINE, text.line.strip()):
            state |= _parse_state(text)
        else:
            keep_comment(text, text.line)
        text.advance()
    return state


def _parse_state(text: Text) -> State:
    state = {}
    for field in text.line.split()[1:]:
        name, _, value = field.partition("=")
        match = re.fullmatch(_STATE_FIELDS[name], value) if name in _STATE_FIELDS else None
        if not match:
            raise text.error(
                f"{reprlib.repr(field)} is not understood; write the line like "
                "'!lifestep shape=20x30 origin=0,-4 edges=wrap,open generation=100'"
            )
        state[name] = [part for part in match.groups() if part]
    return state


def keep_comment(text: Text, line: str) -> None:
    line = line.strip()
    text.keep(line[1:].removeprefix(" ") if line.startswith("!") else parse_comment(line))


def _patches(text: Text, drawing: Drawing, labels: Labels, cursor: Cursor) -> Iterator[Patch]:
    for page in text.pages(with_blank_lines=True):  # They may be the top margin.
        rows = []
        for number, line in enumerate(page.split("\n")[:-1], text.number):
            if not COMMENT.match(line):
                rows.append(labels.take_off((number, line)))
            elif re.fullmatch(_STATE_LINE, line.strip()):
                raise LineError(number, "a !lifestep line must come above the rows of one board")
            else:
                keep_comment(text, line)
        yield from drawing.read(cursor, rows)


def cannot_hold(universe: Universe, comments: Comments) -> str | None:
    check_box(universe.box())
    rule = universe.settings.rule
    if rule != as_rule("Life"):
        return f"rule {rule}: it always means Life"
    return cannot_spell_shape(universe)


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    rows, columns = universe.box()
    edges = universe.settings.edges
    state = []
    if rows.start or columns.start:
        state.append(f"origin={rows.start},{columns.start}")
    if edges != ("open", "open"):
        state.append("edges=" + (edges[0] if edges[0] == edges[1] else ",".join(edges)))
    if universe.generation:
        state.append(f"generation={universe.generation}")
    lines = [f"!lifestep shape={len(rows)}x{len(columns)} {' '.join(state)}\n"] if state else []
    for comment in comments:
        # A space keeps a comment from being taken for the line above, or for a byte-order mark.
        space = " " if re.match(r"lifestep|\W", comment) else ""
        lines.append(f"!{space}{comment}\n")
    stream.write(encode("".join(lines)))
    write_cells(stream, universe, comments)


def write_cells(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    box = universe.box()
    if not all(box):
        stream.write(b".\n" * max(1, len(box[0])))  # An empty file would look as if cut short.
    for _, (cells,) in universe.scan(box):
        lines = np.full((len(cells), cells.shape[1] + 1), ord("\n"), np.uint8)
        lines[:, :-1] = cells * (ord("O") - ord(".")) + ord(".")
        stream.write(lines.tobytes())
