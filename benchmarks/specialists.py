"""Numba rivals for work that an entry cannot be given: batches, and boards of one word a row."""

import numba
import numpy as np

from benchmarks.entries.numba_bytes import step as numba_bytes

U32, U64 = np.uint32, np.uint64


@numba.njit(nogil=True)
def numba_batch(boards: np.ndarray, generations: int) -> None:
    """Many small boards with dead edges, one after the other."""
    for board in boards:
        for _ in range(generations):
            numba_bytes(board)


@numba.njit(nogil=True)
def _sliced_generations(old: np.ndarray, generations: int, stride: int, inside: np.ndarray) -> None:
    first, new = old, np.zeros_like(old)
    ones, twos = np.zeros_like(old), np.zeros_like(old)
    for _ in range(generations):
        for i in range(len(old) - 2):
            left, cell, right = old[i], old[i + 1], old[i + 2]
            ones[i + 1], twos[i + 1] = left ^ right ^ cell, left & right | (left ^ right) & cell
        a1, b1, c1 = ones, ones[stride:], ones[2 * stride :]
        a2, b2, c2 = twos, twos[stride:], twos[2 * stride :]
        cells, out, keep = old[stride:], new[stride:], inside[stride:]
        for i in range(len(c1)):
            odd, carry = a1[i] ^ c1[i] ^ b1[i], a1[i] & c1[i] | (a1[i] ^ c1[i]) & b1[i]
            two, four = a2[i] ^ c2[i] ^ b2[i], a2[i] & c2[i] | (a2[i] ^ c2[i]) & b2[i]
            two, four = two ^ carry, four ^ two & carry
            out[i] = (odd & two & ~four | ~odd & ~two & four & cells[i]) & keep[i]
        old, new = new, old
    first[:] = old


@numba.njit(nogil=True)
def numba_sliced(boards: np.ndarray, generations: int) -> None:
    """Many small boards with dead edges, 64 at a time: each bit of a word is a different board."""
    count, height, width = boards.shape
    stride = width + 1
    inside = np.zeros((height + 2, stride), U64)
    inside[1:-1, 1:] = ~U64(0)
    for first in range(0, count, 64):
        some, words = boards[first : first + 64], np.zeros((height + 2, stride), U64)
        for bit in range(len(some)):
            for i in range(height):
                row, cells = words[i + 1, 1:], some[bit, i]
                for j in range(width):
                    row[j] |= U64(cells[j]) << U64(bit)
        _sliced_generations(words.reshape(-1), generations, stride, inside.reshape(-1))
        for bit in range(len(some)):
            for i in range(height):
                row, cells = words[i + 1, 1:], some[bit, i]
                for j in range(width):
                    cells[j] = row[j] >> U64(bit) & U64(1)


@numba.njit(nogil=True)
def numba_rows(board: np.ndarray, generations: int) -> None:
    """A board of up to 32 columns with dead edges, each row in one word."""
    height, width = board.shape
    rows, ones, twos = np.zeros((3, height + 2), np.uint32)
    for i in range(height):
        for j in range(width):
            rows[i + 1] |= U32(board[i, j]) << U32(j)
    inside = U32((1 << width) - 1)
    for _ in range(generations):
        for i in range(1, height + 1):
            left, cell, right = U32(rows[i] << U32(1)), rows[i], rows[i] >> U32(1)
            ones[i], twos[i] = left ^ right ^ cell, left & right | (left ^ right) & cell
        for i in range(height):
            a1, b1, c1 = ones[i], ones[i + 1], ones[i + 2]
            a2, b2, c2 = twos[i], twos[i + 1], twos[i + 2]
            odd, carry = a1 ^ c1 ^ b1, a1 & c1 | (a1 ^ c1) & b1
            two, four = a2 ^ c2 ^ b2, a2 & c2 | (a2 ^ c2) & b2
            two, four = two ^ carry, four ^ two & carry
            rows[i + 1] = (odd & two & ~four | ~odd & ~two & four & rows[i + 1]) & inside
    for i in range(height):
        for j in range(width):
            board[i, j] = rows[i + 1] >> U32(j) & U32(1)
