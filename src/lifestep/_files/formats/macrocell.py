"""Golly's macrocell format, which holds a pattern of any size as a quadtree.

Below the header, each line is a node, and the last is the root. A line of ``.``, ``*`` and ``$`` is
a picture of 8 x 8 cells. Any other gives a level, which is the logarithm of the node's side, and
its four quarters, each the number of an earlier line or 0 if it is empty. Golly's multi-state
algorithms write no pictures: they go down to level 1, whose quarters are the states of four cells.

Here a picture is a 64-bit word. Its lowest byte is the top row, whose highest bit is the left cell.
"""

import re
import reprlib
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import Block
from lifestep._base.types import Cells, Indices, Mask
from lifestep._files.formats import headers
from lifestep._files.formats.headers import Comments
from lifestep._files.formats.rle import padded_digits
from lifestep._files.placing import Pattern, patch_of_nodes
from lifestep._files.request import Request
from lifestep._files.text import LineError, Text, encode
from lifestep._hashlife import algebra
from lifestep._hashlife.nodes import LEAF_LEVEL, LEAF_SIDE, TOP_LEVEL, Nodes, area_of
from lifestep._storage.universe import Universe

SIGNATURE = r"\[M2\]"

# The format does not mark its end, and the first lines of a file are often a valid pattern. So our
# files say how many nodes they have. That goes on the first line, which Golly replaces on saving.
_FIRST_LINE = "[M2] (lifestep) nodes="
_PICTURE_LEVEL = 3
_COMMENT = re.compile(r"(?m)^[ \t]*(#.*)")
_NODE = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?|\d{1,8}(?:[ \t]+\d{1,8}){4}")
_NEWLINE = ord("\n")
_LOWEST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_ROW_TEXTS = np.array(
    [f"{bits:08b}".rstrip("0").replace("0", ".").replace("1", "*") + "$" for bits in range(256)],
    "S9",
)
_LINES_AT_A_TIME = 1 << 13

Words = NDArray[np.uint64]


class _Lines(NamedTuple):
    """A file's nodes, with an entry in each array. Each has either quarters or a picture."""

    numbers: Indices  # This is the line of the file that each node stands on, for errors.
    levels: NDArray[np.int32]
    quarters: NDArray[np.int32]
    pictures: Words

    @classmethod
    def blank(cls, numbers: Indices) -> "_Lines":
        count = len(numbers)
        quarters = np.zeros((count, 4), np.int32)
        return cls(numbers, np.zeros(count, np.int32), quarters, np.zeros(count, np.uint64))

    def refuse(self, faults: Mask, cause: str) -> None:
        if faults.any():
            first = np.nonzero(faults)[0][0]
            raise LineError(self.numbers[first], cause)


def read(text: Text, request: Request) -> Pattern:
    stated = re.match(re.escape(_FIRST_LINE) + "([0-9]{1,18})", text.line.strip())
    text.advance()
    if not text.line:
        raise ValueError("the file has only its first line; it is cut short")
    header, generation = Pattern([]), 0
    while text.line.lstrip().startswith("#"):
        line = text.line.strip()
        if line.startswith("#FRAMES"):
            raise text.error("the file is a timeline of several patterns; save one of them alone")
        if line.startswith("#R"):
            header = headers.parse_rule(line[2:], text, request)
        elif re.fullmatch(r"#G *[0-9]{1,4000}", line):
            generation = int(line[2:])
        elif line.startswith("#G"):
            raise text.error(f"the generation {reprlib.repr(line[2:].strip())} is not a count")
        else:
            text.keep(headers.parse_comment(line))
        text.advance()

    # The file numbers its nodes from 1, so a first entry stands for the empty node.
    parts = [_Lines.blank(np.zeros(1, np.intp))]
    parts += [_parse_page(_without_comments(text, page), text.number) for page in text.pages()]
    lines = _Lines(*map(np.concatenate, zip(*parts, strict=True)))
    count = len(lines.levels) - 1
    if stated and count < int(stated[1]):
        raise ValueError(f"the file has {count:,} of its {int(stated[1]):,} nodes; it is cut short")
    nodes = _assemble(lines, header.is_history) if count else Nodes.empty()
    return header._replace(patches=list(patch_of_nodes(nodes)), generation=generation)


def _without_comments(text: Text, page: str) -> bytes:
    if "#" in page:
        for comment in _COMMENT.finditer(page):
            if comment[1].startswith(("#R", "#G")):
                cause = f"{comment[1][:2]} must come above the nodes"
                raise text.error(cause, page, comment.start())
            text.keep(headers.parse_comment(comment[1]))
        page = _COMMENT.sub("", page)
    return page.encode(errors="replace")


def _parse_page(page: bytes, first_line: int) -> _Lines:
    # Each kind of line is parsed from a copy of the page in which the other kind is blank.
    drawn = _parse_pictures(page.translate(None, b"0123456789 \t"))
    if drawn is None:
        raise _malformed(page, first_line)
    is_picture, pictures = drawn
    listed = _parse_numbers(page.translate(None, b".*$"))
    if listed is None or is_picture[listed[0]].any():
        raise _malformed(page, first_line)
    places, fields = listed

    is_node = is_picture.copy()
    is_node[places] = True
    has_numbers = ~is_picture[is_node]
    lines = _Lines.blank(np.flatnonzero(is_node) + first_line)
    lines.pictures[:] = pictures[is_node]
    lines.levels[:] = _PICTURE_LEVEL
    lines.levels[has_numbers] = fields[:, 0]
    lines.quarters[has_numbers] = fields[:, 1:]
    lines.refuse(lines.levels == 0, "a node must be of level 1 or more")
    return lines


def _malformed(page: bytes, first_line: int) -> LineError:
    cause = "is neither 8 x 8 cells nor five node numbers; the file is damaged or cut short"
    for number, line in enumerate(page.split(b"\n"), first_line):
        if not _NODE.fullmatch(line.strip(b" \t")):
            return LineError(number, f"{line.strip()[:40].decode(errors='replace')!r} {cause}")
    return LineError(first_line, f"a line from here on {cause}")


def _parse_pictures(text: bytes) -> tuple[Mask, Words] | None:
    """Which lines are not blank, and the picture on every line. None if one is malformed."""
    if text.translate(None, b".*$\n"):
        return None
    codes = np.frombuffer(text, np.uint8)
    # A row of cells ends at a `$` or a line end, which are the two lowest codes here.
    ends = np.flatnonzero(codes <= ord("$"))
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts
    last_rows = np.flatnonzero(codes[ends] == _NEWLINE)
    first_rows = np.append(0, last_rows[:-1] + 1)
    heights = last_rows - first_rows
    heights[lengths[last_rows] > 0] += 1  # The last row may lack its `$`.
    if lengths.max() > 8 or heights.max() > 8:
        return None
    # With a bit for each character, the cells of a row lie within two bytes.
    alive = np.append(np.packbits(codes == ord("*")), np.uint8(0)).astype(np.uint16)
    pairs = (alive[:-1] << 8) | alive[1:]
    from_start = pairs[starts >> 3] >> (8 - (starts & 7))
    rows = (from_start & (0xFF00 >> lengths)).astype(np.uint8)
    # Word n holds the eight rows from row n on, so a picture is the word of its top row.
    words: Words = np.ndarray(len(rows), "<u8", rows.tobytes() + bytes(8), strides=1)
    return heights > 0, words[first_rows] & _LOWEST_BYTES[heights]


def _parse_numbers(text: bytes) -> tuple[Indices, NDArray[np.int32]] | None:
    """The lines that are not blank, and the five numbers of each. None if one is malformed."""
    codes = np.frombuffer(text, np.uint8)
    changes = np.diff(codes >= ord("0"), prepend=False)  # A number starts or stops at each.
    starts, stops = np.flatnonzero(changes).reshape(-1, 2).T
    line_ends = np.flatnonzero(codes == _NEWLINE)
    numbers_on_line = np.diff(np.searchsorted(starts, line_ends), prepend=0)
    lines = np.flatnonzero(numbers_on_line)
    if (numbers_on_line[lines] != 5).any() or (stops - starts > 8).any():
        return None
    return lines, np.fromstring(text, np.int32, len(starts), sep=" ").reshape(-1, 5)


def _assemble(lines: _Lines, is_history: bool) -> Nodes:
    _draw_level_1(lines, is_history)
    _check_tree(lines)
    _, levels, quarters, pictures = lines
    for level in 2, _PICTURE_LEVEL:
        at_level = np.flatnonzero(levels == level)
        pictures[at_level] |= _join(pictures[quarters[at_level]], 2 ** (level - 1))
    root_level = int(levels[-1])
    if root_level <= _PICTURE_LEVEL:
        side = 2**root_level
        return _from_root_cells(np.unpackbits(_rows_of(pictures[-1:])).reshape(8, 8)[:side, :side])

    # `Nodes` keeps each level apart, and numbers the nodes within it.
    order = np.argsort(levels.astype(np.uint8), kind="stable")
    counts = np.bincount(levels)
    firsts = np.cumsum(counts) - counts
    renumbered = np.zeros(len(levels), np.uint32)
    renumbered[order] = np.arange(1, len(order) + 1) - np.repeat(firsts, counts)
    renumbered[0] = 0
    in_order = quarters.take(order[firsts[LEAF_LEVEL] :], axis=0)
    leaves, nodes = np.split(in_order, [counts[LEAF_LEVEL]])
    # A leaf is two pictures down and two across, and each of its rows is a byte from two of them.
    halves = _rows_of(pictures.take(leaves)).reshape(-1, 2, 2, 8).swapaxes(2, 3)
    bits = np.ascontiguousarray(halves).reshape(-1, LEAF_SIDE, 2)
    if root_level == LEAF_LEVEL:
        return _from_root_cells(np.unpackbits(bits[0], axis=1))
    lengths = counts[LEAF_LEVEL + 1 :].astype(np.uint32)
    return Nodes.from_arrays(bits.view(">u2"), renumbered.take(nodes), lengths)


def _draw_level_1(lines: _Lines, is_history: bool) -> None:
    """Replace the four states of each node of level 1 by a picture."""
    at_level = np.flatnonzero(lines.levels == 1)
    highest = np.zeros_like(lines.levels)
    highest[at_level] = lines.quarters[at_level].max(axis=1)
    if is_history:
        lines.refuse(highest == 6, "6 is History's wall state, which kills what touches it")
        lines.refuse(highest > 6, "the pattern has more states than History")
    else:
        lines.refuse(highest > 1, "the pattern has more than two states")
    is_alive = lines.quarters[at_level] % 2 == 1
    lines.pictures[at_level] = _join(np.where(is_alive, 0x80, 0).astype(np.uint64), 1)
    lines.quarters[at_level] = 0


def _join(quarters: Words, side: int) -> Words:
    """Pictures of nodes from those of their quarters. Each lies at the top left of its word."""
    right, down = np.uint64(side), np.uint64(8 * side)
    top: Words = quarters[:, 0] | (quarters[:, 1] >> right)
    bottom: Words = quarters[:, 2] | (quarters[:, 3] >> right)
    return top | (bottom << down)


def _check_tree(lines: _Lines) -> None:
    _, levels, quarters, _ = lines
    lines.refuse(levels > TOP_LEVEL, "the tree is too deep: the plane is only 2**64 cells across")
    is_used = quarters != 0
    is_later = quarters >= np.arange(len(levels))[:, None]
    lines.refuse(is_used & is_later, "a quarter is not among the lines above")
    is_misplaced = levels.take(quarters) != levels[:, None] - 1
    lines.refuse(is_used & is_misplaced, "a quarter is not one level below its node")
    if (levels[:-1] >= levels[-1]).any():
        raise ValueError("the last node is not the one largest; is the file cut short?")


def _rows_of(pictures: Words) -> Cells:
    return pictures.astype("<u8").view(np.uint8)


def _from_root_cells(cells: Cells) -> Nodes:
    """The root of `Nodes` is at least two leaves wide, so a smaller one goes in its middle."""
    padded = np.pad(cells, LEAF_SIDE - len(cells) // 2)
    return Nodes.from_blocks([Block(area_of(LEAF_LEVEL + 1), Block.pack(padded).bits)])


def cannot_hold(universe: Universe, comments: Comments) -> str | None:
    if max(map(len, comments), default=0) > headers.LONGEST_COMMENT:
        return f"a comment of over {headers.LONGEST_COMMENT} characters on one line"
    return headers.cannot_spell_rule(universe)


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    field, corner = headers.spell_rule(universe)
    pictures, table = _flatten(algebra.moved(universe.to_nodes(), *corner))
    header = [f"{_FIRST_LINE}{len(pictures) + len(table)}\n", f"#R {field}\n"]
    if universe.generation:
        header.append(f"#G {universe.generation}\n")
    header += map(headers.spell_comment, comments)  # Golly keeps only `#C` lines in this format.
    stream.write(encode("".join(header)))
    for entries, spell in (pictures, _spell_pictures), (table, _spell_numbers):
        for start in range(0, len(entries), _LINES_AT_A_TIME):
            padded = spell(entries[start : start + _LINES_AT_A_TIME])
            stream.write(padded.tobytes().translate(None, b"\0"))


def _flatten(nodes: Nodes) -> tuple[Cells, NDArray[np.uint32]]:
    """The file's lines: the eight rows of each picture, and the five numbers of each other node."""
    if not len(nodes.levels[-1]):
        # An empty pattern gets a node too, so that a cut anywhere in its file is noticed.
        return np.zeros((0, 8), np.uint8), np.array([[LEAF_LEVEL, 0, 0, 0, 0]], np.uint32)
    bits = nodes.leaves.astype(">u2").view(np.uint8).reshape(-1, 2, 8, 2).swapaxes(2, 3)
    # An empty picture is added, which sorts first and so gets the number 0.
    words = np.append(np.ascontiguousarray(bits).view(np.uint64), np.uint64(0))
    distinct, numbers = np.unique(words, return_inverse=True)
    pictures = distinct[1:].view(np.uint8).reshape(-1, 8)
    levels: list[NDArray[Any]] = [numbers[:-1].reshape(-1, 4), *nodes.levels]
    tables = []
    above_quarters, above_level = 0, len(pictures)  # These count the lines above each level.
    for level, quarters in enumerate(levels, LEAF_LEVEL):
        table = np.full((len(quarters), 5), level, np.uint32)
        table[:, 1:] = np.where(quarters, quarters + above_quarters, 0)
        tables.append(table)
        above_quarters, above_level = above_level, above_level + len(table)
    return pictures, np.concatenate(tables)


def _spell_pictures(pictures: NDArray[Any]) -> NDArray[Any]:
    """A line for each picture, padded to one width with zero bytes."""
    lines = np.full((len(pictures), 9), b"\n", "S9")
    lines[:, :8] = _ROW_TEXTS.take(pictures)
    from_here_down = np.bitwise_or.accumulate(pictures[:, ::-1], axis=1)[:, ::-1]
    lines[:, :8][from_here_down == 0] = b""  # Empty rows at the bottom are left out.
    return lines


def _spell_numbers(table: NDArray[Any]) -> NDArray[Any]:
    """A line for each node, padded to one width with zero bytes."""
    lines = padded_digits(table)
    lines[..., -2] |= ord("0")  # This writes an empty quarter as 0, and changes no other digit.
    lines[..., -1] = np.frombuffer(b"    \n", np.uint8)
    return lines
