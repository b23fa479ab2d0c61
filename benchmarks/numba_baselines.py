"""What a capable Numba user would write. Most speed targets are ratios to these."""

import numba
import numpy as np

U32, U64 = np.uint32, np.uint64


@numba.njit(nogil=True)
def numba_bytes(board: np.ndarray) -> None:
    """One generation in place, dead edges, three rolling rows. Validates nothing."""
    height, width = board.shape
    above = np.zeros(width + 2, np.uint8)
    here = np.zeros(width + 2, np.uint8)
    below = np.zeros(width + 2, np.uint8)
    for j in range(width):
        here[j + 1] = board[0, j]
    for i in range(height):
        if i + 1 < height:
            source = board[i + 1]
            for j in range(width):
                below[j + 1] = source[j]
        else:
            below[:] = 0
        target = board[i]
        for j in range(width):
            count = np.uint8(
                above[j]
                + above[j + 1]
                + above[j + 2]
                + here[j]
                + here[j + 2]
                + below[j]
                + below[j + 1]
                + below[j + 2]
            )
            target[j] = np.uint8(count | here[j + 1]) == np.uint8(3)
        above, here, below = here, below, above


def numba_lists(board: list[list[int]]) -> None:
    """A list of lists through numba_bytes and back."""
    array = np.array(board, np.uint8)
    numba_bytes(array)
    for old, new in zip(board, array.tolist(), strict=True):
        old[:] = new


def numba_joined_lists(board: list[list[int]]) -> None:
    """The same, by way of `bytes`, which reads a list of small integers sooner than NumPy does."""
    joined = bytearray().join(map(bytearray, board))
    array = np.ndarray((len(board), len(board[0])), np.uint8, joined)
    numba_bytes(array)
    for old, new in zip(board, array.tolist(), strict=True):
        old[:] = new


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


def pack(board: np.ndarray) -> np.ndarray:
    """64 cells a word, column-major, with a border of dead words: numba_packed's input."""
    whole_words = np.pad(board, [(1, 1), (64, 64 + -board.shape[1] % 64)])
    return np.asfortranarray(np.packbits(whole_words, axis=1, bitorder="little").view("<u8"))


def unpack(words: np.ndarray, width: int) -> np.ndarray:
    inner = np.ascontiguousarray(words[1:-1, 1:-1]).view(np.uint8)
    return np.unpackbits(inner, axis=1, count=width, bitorder="little")


@numba.njit(inline="always")
def _sides(words: np.ndarray, i: int, j: int) -> tuple[np.uint64, np.uint64]:
    left = words[i, j] << U64(1) | words[i, j - 1] >> U64(63)
    right = words[i, j] >> U64(1) | words[i, j + 1] << U64(63)
    return left ^ right, left & right


@numba.njit(nogil=True)
def _packed_generation(old: np.ndarray, new: np.ndarray) -> None:
    for j in range(1, old.shape[1] - 1):
        above0 = above1 = U64(0)
        cell = old[1, j]
        side0, side1 = _sides(old, 1, j)
        here0, here1 = side0 ^ cell, side1 | side0 & cell
        for i in range(1, old.shape[0] - 1):
            under = old[i + 1, j]
            next0, next1 = _sides(old, i + 1, j)
            below0, below1 = next0 ^ under, next1 | next0 & under
            odd = above0 ^ side0
            carry = above0 & side0 | odd & below0
            one_two = (carry ^ above1 ^ side1 ^ below1) & ((carry | above1) ^ (side1 | below1))
            new[i, j] = one_two & ((odd ^ below0) | cell)
            above0, above1, here0, here1 = here0, here1, below0, below1
            side0, side1, cell = next0, next1, under


def numba_packed(words: np.ndarray, width: int, generations: int) -> np.ndarray:
    """Life on an already packed board with the published 19-gate adder, dead edges.

    It stands in for the fastest public C++ and Rust engines, whose speed it matches.
    """
    spare = np.zeros_like(words)
    for _ in range(generations):
        _packed_generation(words, spare)
        if width % 64:
            spare[:, -2] &= U64((1 << width % 64) - 1)
        words, spare = spare, words
    return words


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
