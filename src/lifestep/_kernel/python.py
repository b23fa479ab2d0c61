"""The fallback engine, which needs no compiler.

It keeps the compiled kernel's layout, and steps a run of packed rows as one long Python integer.
Shifting that integer by whole bytes lines every cell up with one of its neighbours, and bitwise
operators then add up the neighbours of all the cells at once. interface.py documents the methods.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from lifestep._base import sizes
from lifestep._base.arguments import repeated_rows
from lifestep._base.boxes import as_slice, clip, pieces
from lifestep._base.interrupts import finish, note_generation
from lifestep._base.types import Cells, Counts, Indices, Mask
from lifestep._kernel.interface import Search
from lifestep._kernel.layout import Layout
from lifestep._rules.codes import (
    FIRST_TABLE,
    SURVIVAL,
    TABLE_BYTES,
    WRAP_COLUMNS,
    WRAP_ROWS,
    BatchCode,
    Code,
)

VECTOR_BYTES = 8
SLICE_BYTES = 1 << 20
SKIPS_FROM = 0
COMPILED = False

_PIECE_BYTES = 1 << 14  # Integers of this length stay in the cache.
_MOST_COPIED_BYTES = 1 << 17  # Larger sheets are stepped in place, where Ctrl-C has to wait.
_SMALL_LIST_CELLS = 1 << 14

# The rule of a sheet is a mask or a table. If its boards have their own masks, it is a list with a
# vector for each bit of a mask, in which every board has its usual place.
_SheetRule = Code | list[bytes]


def _add(a: int, b: int, c: int) -> tuple[int, int]:
    """A full adder on every bit at once, which gives the sums and the carries."""
    odd = a ^ b
    return odd ^ c, (a & b) | (odd & c)


def _next_generation(old: bytes | memoryview, pitch: int, stride: int, rule: _SheetRule) -> bytes:
    """Byte i of the result is what byte ``i + stride + pitch`` becomes."""
    if isinstance(rule, bytes):
        return _next_by_table(old, pitch, stride, rule)
    across, down = 8 * pitch, 8 * stride
    left = int.from_bytes(old, "little")
    middle = left >> across
    alive = middle >> down

    # The total of each 3 x 3 block is found as four binary digits.
    row_ones, row_twos = _add(left, middle, middle >> across)
    ones, carried = _add(row_ones, row_ones >> down, row_ones >> (2 * down))
    odd_twos, fours = _add(row_twos, row_twos >> down, row_twos >> (2 * down))
    more_fours = carried & odd_twos
    digits = ones, carried ^ odd_twos, fours ^ more_fours, fours & more_fours

    everything = (1 << (8 * len(old))) - 1
    new = 0
    for total in range(10):
        cells = _living_at(total, rule, alive, everything)
        if cells:
            for place, digit in enumerate(digits):
                cells &= digit if total & (1 << place) else digit ^ everything
            new |= cells
    return new.to_bytes(len(old), "little")


def _living_at(total: int, rule: int | list[bytes], alive: int, everything: int) -> int:
    """The cells that would live if their blocks had this total, which includes the cell itself."""
    born = _cells_with_bit(rule, total, everything) if total < 9 else 0
    survives = _cells_with_bit(rule, SURVIVAL + total - 1, everything) if total > 0 else 0
    if born == survives:
        return born
    return (born & (alive ^ everything) if born else 0) | (survives & alive)


def _cells_with_bit(rule: int | list[bytes], bit: int, everything: int) -> int:
    """The cells whose rule has this bit of its mask set."""
    if isinstance(rule, int):
        return everything if rule & (1 << bit) else 0
    vectors = everything.bit_length() // (8 * VECTOR_BYTES)
    return int.from_bytes(rule[bit] * vectors, "little")


def _next_by_table(old: bytes | memoryview, pitch: int, stride: int, table: bytes) -> bytes:
    """For a rule that is a table, each 3 x 3 block is read as a number and looked up."""
    packed = np.frombuffer(old, np.uint8)
    states = np.unpackbits(np.frombuffer(table, np.uint8))
    new = np.zeros(len(packed) - 2 * (stride + pitch), np.uint8)
    for bit in range(8):
        cells = ((packed >> bit) & 1).astype(np.uint16)
        rows = 4 * cells[: -2 * pitch] + 2 * cells[pitch:-pitch] + cells[2 * pitch :]
        blocks = 64 * rows[: -2 * stride] + 8 * rows[stride:-stride] + rows[2 * stride :]
        new |= (states << bit).take(blocks)
    return new.tobytes()


def _rules_of_sheets(layout: Layout, each: bytes, tables: bytes) -> list[_SheetRule]:
    """Sort out a rule for each board, given as a mask or as the number of a table."""
    numbers = np.frombuffer(each, np.uint32)
    if layout.interleaved:
        masks = np.resize(numbers, (layout.sheets, 1, layout.per_sheet))
        places = np.arange(2 * SURVIVAL, dtype=np.uint32)[:, None]
        vectors = np.packbits((masks >> places) & 1, axis=2, bitorder="little")
        return [list(map(bytes, sheet)) for sheet in vectors]
    rows = np.frombuffer(tables, np.uint8).reshape(-1, TABLE_BYTES)
    return [
        mask if mask < FIRST_TABLE else bytes(rows[mask - FIRST_TABLE]) for mask in numbers.tolist()
    ]


def _whole_rows(cells: Cells, board: int, row: int) -> tuple[Indices, range, range]:
    boards, rows, columns = cells.shape
    return np.arange(board, board + boards, dtype=np.intp), range(row, row + rows), range(columns)


class Sheets:
    def __init__(self, layout: Layout, code: BatchCode, wrap: int, skip: bool) -> None:
        self._layout, self._wrap = layout, wrap
        self._rules = _rules_of_sheets(layout, *code) if isinstance(code, tuple) else [code]
        # These are one tuple, so that Ctrl-C cannot fall between a new buffer and its generation.
        self._state = layout.allocate(), 0

    @property
    def cells(self) -> Cells:
        return self._state[0]

    @property
    def generation(self) -> int:
        return self._state[1]

    @generation.setter
    def generation(self, generation: int) -> None:
        self._state = self.cells, generation

    def pack(self, cells: Cells, board: int, row: int) -> bool:
        self.write(*_whole_rows(cells, board, row), cells)
        return bool(cells.max() <= 1)

    def unpack(self, cells: Cells, board: int, row: int) -> None:
        self.read(*_whole_rows(cells, board, row), cells)

    def read(self, boards: Indices, rows: range, columns: range, cells: Cells) -> None:
        for some, lines in pieces(cells.shape, sizes.PIECE_CELLS):
            for bit, packed, where, part in self._planes(boards[some], rows[lines], columns):
                cells[some, lines][part] = (packed[where] >> bit) & 1

    def write(self, boards: Indices, rows: range, columns: range, cells: Cells) -> None:
        for some, lines in pieces(cells.shape, sizes.PIECE_CELLS):
            for bit, packed, where, part in self._planes(boards[some], rows[lines], columns):
                bits = cells[some, lines][part] * (1 << bit)
                other_bits = packed[where] & (0xFF ^ (1 << bit))
                packed[where] = other_bits | bits

    def _planes(
        self, boards: Indices, rows: range, columns: range
    ) -> Iterator[tuple[int, Cells, Any, Any]]:
        """Split a window by bit: the bit, the bytes, an index into them and one into the window."""
        layout = self._layout
        packed = layout.view(self.cells)[:, as_slice(rows)]
        if layout.interleaved:
            packed = packed.reshape(layout.sheets, len(rows), layout.columns, layout.vector)
            sheet, lane, bits = layout.locate(boards, np.zeros((), np.intp))
            for bit in sorted(set(bits.tolist())):
                chosen = np.flatnonzero(bits == bit)
                where = (sheet[chosen], slice(None), as_slice(columns), lane[chosen])
                yield bit, packed, where, chosen
            return
        sheets = slice(boards[0], boards[0] + 1) if len(boards) == 1 else boards
        for bit in range(columns[0] // layout.span, columns[-1] // layout.span + 1):
            part, inside = clip(columns, bit * layout.span, layout.span)
            if inside:
                yield bit, packed, (sheets, slice(None), as_slice(inside)), (..., part)

    def touch(self, first_board: int, last_board: int, first_row: int, last_row: int) -> None:
        """Nothing to note: this engine mends every seam before every generation."""

    def _locate(self, indices: Indices) -> tuple[Indices, Cells]:
        """The byte of each cell, and the mask of its bit."""
        layout = self._layout
        board, row, column = np.unravel_index(indices, layout[:3])
        sheet, byte, bit = layout.locate(board, column)
        line = sheet * (layout.rows + 2) + row + 1
        return line * layout.stride + layout.vector + byte, (1 << bit).astype(np.uint8)

    def peek(self, indices: Indices, values: Cells) -> None:
        offsets, bits = self._locate(indices)
        values[:] = (self.cells[offsets] & bits) != 0

    def poke(self, indices: Indices, values: Cells) -> None:
        # As in NumPy, the last value given for a cell is the one that counts.
        indices, latest = np.unique(indices[::-1], return_index=True)
        offsets, bits = self._locate(indices)
        wanted = values[::-1][latest] * bits
        flips = (self.cells[offsets] & bits) ^ wanted
        np.bitwise_xor.at(self.cells, offsets, flips)

    def peek_one(self, index: int) -> int:
        value = np.empty(1, np.uint8)
        self.peek(np.array([index], np.intp), value)
        return int(value[0])

    def poke_one(self, index: int, value: int) -> None:
        self.poke(np.array([index], np.intp), np.array([value], np.uint8))

    def _count_bits(self, rows_of: Callable[[slice], Cells]) -> Counts:
        """Each board's number of set bits, given a few rows of all sheets at a time."""
        layout = self._layout
        totals = np.zeros((layout.sheets, layout.per_sheet), np.int64)
        real = np.uint8(0xFF) if layout.interleaved else layout.real_cells()
        height = max(1, _PIECE_BYTES * layout.rows // layout.size)
        for top in range(0, layout.rows if layout.sheets else 0, height):
            bits = np.unpackbits(rows_of(slice(top, top + height)) & real, bitorder="little")
            totals += bits.reshape(layout.sheets, -1, layout.per_sheet).sum(1, np.int64)
        return totals.ravel()[: layout.boards]

    def count(self, totals: Counts) -> None:
        cells = self._layout.view(self.cells)
        totals[:] = self._count_bits(lambda rows: cells[:, rows])

    def _equal_boards(self, other: Any) -> Mask:
        mine, theirs = self._layout.view(self.cells), self._layout.view(other.cells)
        return np.logical_not(self._count_bits(lambda rows: mine[:, rows] ^ theirs[:, rows]))

    def equals(self, other: Any) -> bool:
        return bool(self._equal_boards(other).all())

    def fingerprint(self) -> int:
        cells, real = self._layout.view(self.cells), self._layout.real_cells()
        height = max(1, _PIECE_BYTES // len(real))
        tops = range(0, self._layout.rows, height)
        return hash(tuple(hash((cells[:, top : top + height] & real).tobytes()) for top in tops))

    def asleep(self) -> bool:
        return False

    def awake_share(self) -> float:
        return 1.0

    def advance(
        self, generations: int, durations: Counts | None = None, search: Search | None = None
    ) -> None:
        if search and not generations:
            self._look(search)
        for done in range(generations):
            if durations is None and self._layout.size > _MOST_COPIED_BYTES:
                finish(partial(self._step_into, self.cells), repeatable=False)
            else:
                self._step_into(
                    self._layout.allocate(), None if durations is None else durations <= done
                )
            if search:
                if search.chase:
                    search.target.advance(1)
                self._look(search)

    def _look(self, search: Search) -> None:
        time = self.generation - search.since
        if time % search.every == 0:
            search.met_at[self._equal_boards(search.target) & (search.met_at < 0)] = time

    def _step_into(self, new: Cells, finished: Mask | None = None) -> None:
        """Take one generation, except on `finished` boards. `new` may be the present buffer."""
        self._mend()
        # Each piece is written only once the next, which needs its last row, has been read.
        held_start, held = 0, b""
        for start, result in chain(self._next_pieces(), [(0, b"")]):
            new.data[held_start : held_start + len(held)] = held
            held_start, held = start, result
        if finished is not None:
            self._hold_back(new, finished)
        self._state = new, self.generation + 1

    def _next_pieces(self) -> Iterator[tuple[int, bytes]]:
        """Where each piece of the next generation starts, and its bytes."""
        layout, old = self._layout, self.cells.data
        reach = layout.stride + layout.pitch  # A cell's farthest neighbour is this far away.
        piece = max(_PIECE_BYTES, 2 * layout.stride)
        bytes_per_rule = (layout.size - layout.vector) // len(self._rules)
        for index, rule in enumerate(self._rules):
            first = index * bytes_per_rule + reach
            end = (index + 1) * bytes_per_rule + layout.vector - reach
            for start in range(first, end, piece):
                stop = min(start + piece, end)
                around = old[start - reach : stop + reach]
                result = _next_generation(around, layout.pitch, layout.stride, rule)
                yield start, result[: stop - start]

    def _hold_back(self, new: Cells, finished: Mask) -> None:
        """Put the present cells of the boards that are finished into the new generation."""
        layout = self._layout
        if layout.interleaved:
            padded = np.pad(finished, (0, layout.sheets * layout.per_sheet - layout.boards))
            lanes = np.packbits(padded, bitorder="little").reshape(layout.sheets, 1, -1)
            held = np.tile(lanes, layout.columns)
        else:
            held = finished.astype(np.uint8)[:, None, None] * 0xFF
        cells = layout.view(new)
        cells ^= (cells ^ layout.view(self.cells)) & held

    def _mend(self) -> None:
        """Fill the seams and ghost rows with what lies beyond each edge."""
        layout = self._layout
        span, pitch = layout.span, layout.pitch
        wraps = bool(self._wrap & WRAP_COLUMNS)
        lines = self.cells[layout.vector - pitch :][: layout.size - layout.vector]
        sheets = lines.reshape(layout.sheets, layout.rows + 2, layout.stride)
        left, cells, right = np.split(sheets[..., : span + 2 * pitch], [pitch, pitch + span], 2)
        if layout.interleaved:
            left[:] = cells[..., -pitch:] if wraps else 0
            right[:] = cells[..., :pitch] if wraps else 0
        else:
            strip, byte = divmod(layout.columns - 1, span)  # The last column is here.
            first = cells[..., 0] & 1 if wraps else 0
            last = (cells[..., byte] >> strip) & 1 if wraps else 0
            # Each strip sees the start of the next strip, and the end of the one before.
            right[..., 0] = cells[..., 0] >> 1
            # The cell beyond the right edge is the first bit of padding, or in the right seam.
            beyond = sheets[..., byte + 2]
            beyond &= 0xFF ^ (1 << strip)
            beyond |= first << strip
            left[..., 0] = (cells[..., -1] << 1) | last
        if self._wrap & WRAP_ROWS:
            sheets[:, 0], sheets[:, -1] = sheets[:, -2], sheets[:, 1]
        else:
            sheets[:, 0] = sheets[:, -1] = 0


def try_step(board: object, generations: int, code: BatchCode, wrap: int, skip: bool) -> bool:
    """Step a small list of ints with dead edges, as an integer that has a byte for each cell.

    That takes no packing, and so is 3 to 10 times as fast as the general path.
    """
    if type(board) is not list or wrap or generations != 1 or set(map(type, board)) != {list}:
        return False
    columns = len(board[0])
    if (
        isinstance(code, tuple)
        or not 0 < len(board) * columns <= _SMALL_LIST_CELLS
        or set(map(len, board)) != {columns}
        or repeated_rows(board)
        or set(map(type, chain.from_iterable(board))) != {int}
        or not {0, 1}.issuperset(chain.from_iterable(board))
    ):
        return False
    stride = columns + 1
    border = bytes(stride + 1)
    new = _next_generation(border + b"\0".join(map(bytes, board)) + border, 1, stride, code)
    new = new.translate(b"\0\1" * 128)  # Only the lowest bit of each byte is a cell.
    written = []

    def write() -> None:
        for index, row in enumerate(board):
            row[:] = new[index * stride : index * stride + columns]
        written.append(True)

    try:
        finish(write)
    except BaseException as error:
        note_generation(error, 1 if written else 0)
        raise
    return True


def try_narrow(cells: object, narrow: Cells) -> bool:
    return False


def try_widen(cells: object, narrow: Cells) -> bool:
    return False
