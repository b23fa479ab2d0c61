"""What the rest of the package needs from a board, and the errors that boards share."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from numbers import Number

import numpy as np

from lifestep._base import sizes
from lifestep._base.pieces import Piece, pieces
from lifestep._base.symmetries import IDENTITY
from lifestep._base.types import Cells


def bad_cell(position: Iterable[int], value: object, name: str = "board") -> Exception:
    kind = ValueError if isinstance(value, Number) else TypeError
    shown = value if isinstance(value, np.number) else reprlib.repr(value)
    place = "".join(f"[{index}]" for index in position)
    return kind(f"{name}{place} is {shown}; cells must be 0 or 1")


class Board(ABC):
    """One board or a batch, seen as (board, row, column) and handled a piece at a time."""

    shape: tuple[int, int, int]
    batch_shape: tuple[int, ...] = ()
    own_bytes: Cells | None = None  # the cells themselves, if they are bytes side by side
    seen = IDENTITY  # what turns the caller's rows and columns into these
    thread_safe = False

    @abstractmethod
    def narrow(self, piece: Piece) -> Cells:
        """A piece as new bytes. If it has a bad cell, raises the error for the board's first."""

    @abstractmethod
    def widen(self, piece: Piece, cells: Cells) -> None:
        """Overwrite a piece, keeping each cell's kind."""

    @property
    def piece_cells(self) -> int:
        return sizes.COPIED_CELLS if self.own_bytes is None else sizes.PIECE_CELLS

    def check(self) -> None:
        if self.own_bytes is None or self.own_bytes.max(initial=0) > 1:
            for piece in pieces(self.shape, sizes.COPIED_CELLS):
                self.narrow(piece)

    def read(self, piece: Piece, pack: Callable[[Cells], bool]) -> None:
        """Give `pack` a piece as bytes. It returns whether they were all 0 or 1."""
        if self.own_bytes is None or not pack(self.own_bytes[piece]):
            pack(self.narrow(piece))

    def write(self, piece: Piece, unpack: Callable[[Cells], None]) -> None:
        """Overwrite a piece with the bytes that `unpack` fills in."""
        if self.own_bytes is None:
            cells = piece.blank(self.shape[2])
            unpack(cells)
            self.widen(piece, cells)
        else:
            unpack(self.own_bytes[piece])
