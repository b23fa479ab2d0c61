"""The body of a macrocell file: a line for each distinct node of a quadtree, quarters first.

A line of ``.``, ``*`` and ``$`` is 8 x 8 cells. Any other gives a level and four earlier lines.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from lifestep._base.blocks import Block
from lifestep._base.types import Cells, Indices, Mask
from lifestep._hashlife.nodes import LEAF_LEVEL, LEAF_SIDE, TOP_LEVEL, Nodes, area_of

_PICTURE_LEVEL = 3
_LINES_AT_A_TIME = 1 << 13
_BYTES_AT_A_TIME = 1 << 17
_NEWLINE = ord("\n")
_BLANKS = b" \t\r"
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_LINE = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?|\d{1,8}(?:[ \t]+\d{1,8}){4}")


class _Lines(NamedTuple):
    numbers: Indices  # in the file
    is_picture: Mask
    pictures: NDArray[np.uint64]  # a byte for each row
    fields: NDArray[np.int32]


def parse(text: bytes, first_line: int) -> Nodes:
    # The file counts its nodes from 1, so the first item stands for the empty one.
    parts, start = [_blank_lines(np.zeros(1, np.intp), np.zeros(1, np.bool_))], 0
    while start < len(text):
        end = text.find(b"\n", start + _BYTES_AT_A_TIME) + 1 or len(text)
        page = text[start:end].removesuffix(b"\n") + b"\n"
        parts.append(_parse_page(page, first_line) or _refuse_page(page, first_line))
        start, first_line = end, first_line + page.count(b"\n")
    numbers, is_picture, pictures, fields = map(np.concatenate, zip(*parts, strict=True))
    if len(numbers) == 1:
        return Nodes.empty()
    levels, quarters = fields[:, 0].copy(), np.ascontiguousarray(fields[:, 1:])
    _check_nodes(levels[1:], quarters[1:], is_picture[1:], numbers[1:])
    levels[is_picture] = _PICTURE_LEVEL
    return _assemble(pictures, levels, quarters)


def _blank_lines(numbers: Indices, is_picture: Mask) -> _Lines:
    count = len(numbers)
    return _Lines(numbers, is_picture, np.zeros(count, np.uint64), np.zeros((count, 5), np.int32))


def _parse_page(page: bytes, first_line: int) -> _Lines | None:
    """Each kind of line is read from a copy in which the other kind is blank."""
    drawn = _parse_pictures(page.translate(None, b"0123456789" + _BLANKS))
    counted = drawn and _parse_numbers(page.translate(None, b".*$"))
    if not (drawn and counted) or drawn[0][counted[0]].any():
        return None
    (is_picture, pictures), (where, fields) = drawn, counted
    is_used = is_picture.copy()
    is_used[where] = True
    lines = _blank_lines(np.flatnonzero(is_used) + first_line, is_picture[is_used])
    lines.pictures[:], lines.fields[~lines.is_picture] = pictures[is_used], fields
    return lines


def _refuse_page(page: bytes, first_line: int) -> NoReturn:
    lines = enumerate((line.strip(_BLANKS) for line in page.split(b"\n")), first_line)
    number, line = next(
        ((number, line) for number, line in lines if not _LINE.fullmatch(line)), (first_line, b"")
    )
    shown = line[:40].decode(errors="replace")
    raise ValueError(f"line {number}: {shown!r} is neither 8 x 8 cells nor five node numbers")


def _parse_pictures(text: bytes) -> tuple[Mask, NDArray[np.uint64]] | None:
    """Which lines are not blank, and the cells of every line. None if one is malformed."""
    if text.translate(None, b".*$\n"):
        return None
    codes = np.frombuffer(text, np.uint8)
    (ends,) = np.nonzero(codes <= ord("$"))
    starts = np.append(0, ends[:-1] + 1)
    (last_rows,) = np.nonzero(codes[ends] == _NEWLINE)
    first_rows = np.append(0, last_rows[:-1] + 1)
    lengths, heights = ends - starts, last_rows - first_rows + (ends > starts)[last_rows]
    if lengths.max() > 8 or heights.max() > 8:
        return None
    alive = np.append(np.packbits(codes == ord("*")), np.uint8(0)).astype(np.uint16)
    sixteen = (alive[:-1] << 8 | alive[1:])[starts >> 3]
    rows = (sixteen >> (8 - (starts & 7)) & 0xFF00 >> lengths).astype(np.uint8)
    return heights > 0, _words_at(rows.tobytes(), first_rows) & _FIRST_BYTES[heights]


def _parse_numbers(text: bytes) -> tuple[Indices, NDArray[np.int32]] | None:
    """The lines that are not blank, and the five numbers of each. None if one is malformed."""
    text = b"\n" + text
    codes = np.frombuffer(text, np.uint8)
    is_digit = codes >= ord("0")
    edges = np.flatnonzero(is_digit[1:] != is_digit[:-1]) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    if len(starts) % 5 or lengths.max(initial=0) > 8:
        return None
    line_ends = np.flatnonzero(codes == _NEWLINE)[1:]
    lines = np.searchsorted(line_ends, starts[::5])
    if (starts[4::5] > line_ends[lines]).any() or (lines[1:] == lines[:-1]).any():
        return None
    # With its digits at the top of a word, a number is summed up in pairs, fours and eights.
    words = _words_at(text, starts) << (64 - 8 * lengths).astype(np.uint64)
    for bits, mask in (8, 0x0F0F0F0F0F0F0F0F), (16, 0x00FF00FF00FF00FF), (32, 0x0000FFFF0000FFFF):
        words &= np.uint64(mask)
        words *= np.uint64(10 ** (bits // 8) << bits | 1)
        words >>= np.uint64(bits)
    return lines, words.astype(np.int32).reshape(-1, 5)


def _words_at(text: bytes, starts: Indices) -> NDArray[np.uint64]:
    """The eight bytes from each start, the first of them lowest."""
    return np.ndarray(len(text), "<u8", text + bytes(8), strides=1)[starts]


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
        (np.append(np.int32(0), levels).take(quarters) != levels[:, None] - 1) & (quarters != 0),
        "a quarter is not one level below its node",
    )
    if (levels[:-1] >= levels[-1]).any():
        raise ValueError("the last node is not the one largest; is the file cut short?")


def _assemble(
    words: NDArray[np.uint64], levels: NDArray[np.int32], quarters: NDArray[np.int32]
) -> Nodes:
    root = int(levels[-1])
    order = np.argsort(levels.astype(np.uint8), kind="stable")
    counts = np.bincount(levels)
    firsts = np.cumsum(counts) - counts
    renumbered = np.zeros(len(levels), np.uint32)
    renumbered[order] = np.arange(1, len(order) + 1) - np.repeat(firsts, counts)
    renumbered[0] = 0
    if root == _PICTURE_LEVEL:
        return _from_small_root(words[-1:].astype("<u8").view(np.uint8)[:, None])
    leaves, nodes = np.split(
        quarters.take(order[firsts[LEAF_LEVEL] :], axis=0), [counts[LEAF_LEVEL]]
    )
    bits = (
        words.take(leaves)
        .astype("<u8")
        .view(np.uint8)
        .reshape(-1, 2, 2, 8)
        .swapaxes(2, 3)
        .reshape(-1, LEAF_SIDE, 2)
    )
    if root == LEAF_LEVEL:
        return _from_small_root(bits[0])
    return Nodes.from_arrays(
        np.ascontiguousarray(bits).view(">u2"),
        renumbered.take(nodes),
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
    lines[:, :8] = _ROWS.take(pictures)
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
