"""The body of a macrocell file: a line for each distinct node of a quadtree, quarters first.

A line of ``.``, ``*`` and ``$`` is 8 x 8 cells. Any other gives a level and four earlier lines.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.blocks import Block
from lifestep._base.nodes import LEAF_LEVEL, LEAF_SIDE, TOP_LEVEL, Nodes, area_of
from lifestep._base.types import Cells, Indices

_PICTURE_LEVEL = 3
_MOST_DIGITS = 9
_LINES_AT_A_TIME = 1 << 13
_NEWLINE = ord("\n")
_BLANKS = bytes.maketrans(b"\t\0", b" ?")  # a zero byte must not pass for a blank line
_PICTURE = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_NODE = re.compile(rb"\d{1,9}(?: +\d{1,9}){4}")


def parse(text: bytes, first_line: int) -> Nodes:
    lines = list(map(bytes.strip, text.translate(_BLANKS).splitlines()))
    firsts = np.array(lines, "S1").view(np.uint8)
    (used,) = np.nonzero(firsts)
    return _parse_body(np.array(lines, object)[used], firsts[used] < ord("0"), used + first_line)


def _parse_body(body: NDArray[Any], is_picture: NDArray[np.bool_], numbers: Indices) -> Nodes:
    """`numbers` are those of the lines in the file."""
    if not len(body):
        return Nodes.empty()
    # The file counts its nodes from 1, so item 0 stands for the empty one.
    pictures, fields = (
        np.zeros((len(body) + 1, 8), np.uint8),
        np.zeros((len(body) + 1, 5), np.int32),
    )
    for target, chosen, convert, form in (
        (pictures, is_picture, _parse_pictures, _PICTURE),
        (fields, ~is_picture, _parse_numbers, _NODE),
    ):
        (indices,) = np.nonzero(chosen)
        for start in range(0, len(indices), _LINES_AT_A_TIME):
            some = indices[start : start + _LINES_AT_A_TIME]
            values = convert(b"\n".join([*body[some].tolist(), b""]), len(some))
            if values is None:
                at = next(at for at in some if not form.fullmatch(body[at]))
                shown = body[at][:40].decode(errors="replace")
                raise ValueError(
                    f"line {numbers[at]}: {shown!r} is neither 8 x 8 cells nor five node numbers"
                )
            target[some + 1] = values
    levels, quarters = fields[:, 0].copy(), fields[:, 1:]
    _check_nodes(levels[1:], quarters[1:], is_picture, numbers)
    levels[1:][is_picture] = _PICTURE_LEVEL
    return _assemble(pictures, levels, quarters)


def _parse_pictures(text: bytes, count: int) -> Cells | None:
    """Eight rows of bits for each line, or None if one is malformed."""
    if text.translate(None, b".*$\n"):
        return None
    codes = np.frombuffer(text, np.uint8)
    (ends,) = np.nonzero(codes <= ord("$"))
    starts = np.concatenate([[0], ends[:-1] + 1])
    lengths, ends_line = ends - starts, codes[ends] == _NEWLINE
    line = np.cumsum(ends_line) - ends_line
    row = np.arange(len(ends)) - np.concatenate([[0], np.flatnonzero(ends_line) + 1])[line]
    if lengths.max() > 8 or ((row > 7) & ~(ends_line & (lengths == 0))).any():
        return None
    alive = np.append(np.packbits(codes == ord("*")), np.uint8(0)).astype(np.uint16)
    sixteen = (alive[:-1] << 8 | alive[1:])[starts >> 3]
    rows = np.zeros(9 * count, np.uint8)
    rows[9 * line + row] = sixteen >> (8 - (starts & 7)) & 0xFF00 >> lengths & 0xFF
    return rows.reshape(count, 9)[:, :8]


def _parse_numbers(text: bytes, count: int) -> NDArray[np.int32] | None:
    """Five for each line, or None if one is malformed."""
    if text.translate(None, b"0123456789 \n"):
        return None
    codes = np.frombuffer(b"\n" + text, np.uint8)
    is_digit = codes >= ord("0")
    (edges,) = np.nonzero(is_digit[1:] != is_digit[:-1])
    befores, lasts = edges[::2], edges[1::2]
    if len(lasts) != 5 * count or (codes[lasts[4::5] + 1] != _NEWLINE).any():
        return None
    if (longest := int((lasts - befores).max())) > _MOST_DIGITS:
        return None
    digits, values = (codes - ord("0")) * is_digit, np.zeros(len(lasts), np.int32)
    for place in reversed(range(longest)):
        values *= 10
        values += digits[np.maximum(lasts - place, befores)]
    return values.reshape(count, 5)


def _check_nodes(
    levels: NDArray[np.int32],
    quarters: NDArray[np.int32],
    is_picture: NDArray[np.bool_],
    numbers: Indices,
) -> None:
    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            raise ValueError(f"line {numbers[np.nonzero(faults)[0][0]]}: {cause}")

    refuse(levels == 1, "the pattern has more than two states")
    refuse(~is_picture & (levels < LEAF_LEVEL), "a node of numbers must be of level 4 or more")
    refuse(levels > TOP_LEVEL, "the tree is too deep: the plane is only 2**64 cells across")
    refuse(quarters > np.arange(len(levels))[:, None], "a quarter is not among the lines above")
    levels = np.where(is_picture, _PICTURE_LEVEL, levels)
    refuse(
        (np.append(0, levels)[quarters] != levels[:, None] - 1) & (quarters != 0),
        "a quarter is not one level below its node",
    )
    if (levels[:-1] >= levels[-1]).any():
        raise ValueError("the last node is not the one largest; is the file cut short?")


def _assemble(pictures: Cells, levels: NDArray[np.int32], quarters: NDArray[np.int32]) -> Nodes:
    root = int(levels[-1])
    order = np.argsort(levels.astype(np.uint8), kind="stable")
    counts = np.bincount(levels)
    firsts = np.cumsum(counts) - counts
    renumbered = np.zeros(len(levels), np.uint32)
    renumbered[order] = np.arange(1, len(order) + 1) - np.repeat(firsts, counts)
    renumbered[0] = 0
    if root == _PICTURE_LEVEL:
        return _from_small_root(pictures[-1][:, None])
    leaves, nodes = np.split(quarters[order[firsts[LEAF_LEVEL] :]], [counts[LEAF_LEVEL]])
    bits = pictures[leaves].reshape(-1, 2, 2, 8).swapaxes(2, 3).reshape(-1, LEAF_SIDE, 2)
    if root == LEAF_LEVEL:
        return _from_small_root(bits[0])
    return Nodes.from_arrays(
        np.ascontiguousarray(bits).view(">u2"),
        renumbered[nodes],
        counts[LEAF_LEVEL + 1 :].astype(np.uint32),
    )


def _from_small_root(bits: Cells) -> Nodes:
    cells = np.pad(np.unpackbits(bits, axis=1), LEAF_SIDE - len(bits) // 2)
    return Nodes.from_blocks([Block(area_of(LEAF_LEVEL + 1), Block.pack(cells).bits)])


def spell(nodes: Nodes) -> Iterator[bytes]:
    if not len(nodes.levels[-1]):
        return
    bits = nodes.leaves.astype(">u2").view(np.uint8).reshape(-1, 2, 8, 2).swapaxes(2, 3)
    words = np.append(np.ascontiguousarray(bits).view(np.uint64), np.uint64(0))
    distinct, numbers = np.unique(words, return_inverse=True)
    pictures = distinct[1:].view(np.uint8).reshape(-1, 8)
    tables, before, written = [], 0, len(pictures)
    levels: list[NDArray[Any]] = [numbers[:-1].reshape(-1, 4), *nodes.levels]
    for level, quarters in enumerate(levels, LEAF_LEVEL):
        table = np.full((len(quarters), 5), level, np.uint32)
        table[:, 1:] = (quarters + before) * (quarters != 0)
        tables.append(table)
        before, written = written, written + len(table)
    for items, spell in (pictures, _spell_pictures), (np.concatenate(tables), _spell_numbers):
        for start in range(0, len(items), _LINES_AT_A_TIME):
            yield spell(items[start : start + _LINES_AT_A_TIME]).tobytes().translate(None, b"\0")


_ROWS = np.array(
    [f"{bits:08b}".rstrip("0").replace("0", ".").replace("1", "*") + "$" for bits in range(256)],
    "S9",
)


def _spell_pictures(pictures: NDArray[Any]) -> NDArray[Any]:
    """Padded with zero bytes."""
    lines = np.full((len(pictures), 9), b"\n", "S9")
    lines[:, :8] = _ROWS[pictures]
    lines[:, :8][np.bitwise_or.accumulate(pictures[:, ::-1], axis=1)[:, ::-1] == 0] = b""
    return lines


def _spell_numbers(table: NDArray[Any]) -> NDArray[Any]:
    """Padded with zero bytes."""
    width = len(str(table.max()))
    codes = np.full((*table.shape, width + 1), ord(" "), np.uint8)
    codes[:, -1, -1] = _NEWLINE
    for place in range(width):
        tens = table // 10
        digits = (table - 10 * tens).astype(np.uint8) + ord("0")
        codes[..., width - 1 - place] = digits * (table != 0) if place else digits
        table = tens
    return codes
