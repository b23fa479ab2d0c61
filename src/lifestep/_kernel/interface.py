"""What a packed engine provides. kernel/ and python.py are the two implementations."""

from typing import Any, Protocol

from numpy.typing import NDArray

from lifestep._base.types import Cells, Counts, Indices
from lifestep._kernel.layout import Layout
from lifestep._rules.codes import BatchCode


class Sheets(Protocol):
    """Packed boards, dead at first. Interrupting any call leaves them at `generation`."""

    generation: int

    @property
    def cells(self) -> Cells:
        """The buffer that holds the present generation."""

    def pack(self, cells: Cells, board: int, row: int) -> bool:
        """Copy in whole rows, as (board, row, column), from the first board of a sheet onwards.

        Cells are adjacent along a row. False means that one is not 0 or 1.
        """

    def unpack(self, cells: Cells, board: int, row: int) -> None:
        """The reverse of `pack`."""

    def read(self, boards: Indices, rows: range, columns: range, cells: Cells) -> None:
        """Copy out a window that is not empty. Its ranges ascend and lie inside the boards."""

    def write(self, boards: Indices, rows: range, columns: range, cells: Cells) -> None:
        """The reverse of `read`, from cells of any strides."""

    def touch(self, first_board: int, last_board: int, first_row: int, last_row: int) -> None:
        """Take note that these rows of `cells` were written directly."""

    def peek(self, indices: Indices, values: Cells) -> None:
        """Read single cells, by their flat indices in (board, row, column) order."""

    def poke(self, indices: Indices, values: Cells) -> None:
        """Write single cells."""

    def peek_one(self, index: int) -> int:
        """`peek` without the cost of arrays."""

    def poke_one(self, index: int, value: int) -> None: ...

    def count(self, totals: Counts) -> None:
        """Store each board's population."""

    def match(self, other: Any, same: Cells) -> bool:
        """Store whether each board equals its twin in `other`; return whether any does."""

    def fingerprint(self) -> int:
        """A hash of a lone board."""

    def asleep(self) -> bool:
        """Whether every board is known to have period 1 or 2, so that any advance is free."""

    def advance(self, generations: int, limits: Counts | None = None) -> None:
        """Step every board, but none by more than its limit."""


class ThreadedSheets(Sheets, Protocol):
    """`advance` in parts, for threads: `prepare`, advance every part, then `commit`."""

    def prepare(self) -> None: ...

    def advance_sheets(
        self, first: int, last: int, generations: int, limits: Counts | None
    ) -> None: ...

    def plan(self, generations: int) -> tuple[bool, int]:
        """For a lone sheet: whether to watch for settled tiles, and for how many generations."""

    def advance_bands(
        self, first: int, last: int, taper: int, generations: int, watch: bool
    ) -> None:
        """Advance bands of a lone sheet, dropping `taper` more from each end each generation."""

    def commit(self, generations: int, forget: bool) -> None:
        """`forget` says that bands were advanced without watching."""


class Engine(Protocol):
    VECTOR_BYTES: int
    SLICE_BYTES: int  # packed bytes to step between chances for Ctrl-C
    SKIPS_FROM: int  # the fewest generations for which skipping can pay
    THREADED: bool  # whether its Sheets are ThreadedSheets
    BAND_ROWS: int  # if so, the rows in a band

    def Sheets(self, layout: Layout, code: BatchCode, wrap: int, skip: bool) -> Sheets: ...  # noqa: N802

    # The rest are shortcuts. Each may decline by returning False, and must for bad input.

    def try_step(
        self,
        board: object,
        generations: int,
        code: BatchCode,
        wrap: int,
        skip: bool,
        limits: Counts | None = None,
    ) -> bool:
        """Step a board or batch from start to finish, or leave it untouched.

        `limits` holds each board's own count, of which `generations` is the largest.
        """

    def try_narrow(self, cells: NDArray[Any] | list[Any], narrow: Cells) -> bool:
        """Check an array of boards, or a list of rows, and copy it to contiguous bytes."""

    def try_widen(self, cells: NDArray[Any] | list[Any], narrow: Cells) -> bool:
        """The reverse of `try_narrow`."""
