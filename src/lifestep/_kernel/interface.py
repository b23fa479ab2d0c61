"""What a packed engine provides. packed/kernel.pyx and python.py are the two implementations."""

from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from lifestep._base.types import Cells, Counts, Indices
from lifestep._kernel.layout import Layout
from lifestep._rules.codes import BatchCode


class Search(NamedTuple):
    """Asks `Sheets.advance` to note when each board first equals the same board of `target`."""

    target: "Sheets"
    since: int  # The generation from which times are counted.
    every: int  # Boards are compared when the time is a multiple of this.
    met_at: Counts  # Each board's time is written here, where there is still a -1.
    chase: bool = False  # The target advances too. Boards that have met may then be left behind.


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
        """Copy out a window of any boards. Its ranges ascend, lie inside them and are not empty."""

    def write(self, boards: Indices, rows: range, columns: range, cells: Cells) -> None:
        """The reverse of `read`, from cells of any strides."""

    def touch(self, first_board: int, last_board: int, first_row: int, last_row: int) -> None:
        """Take note that these rows of `cells` were written directly."""

    def peek(self, indices: Indices, values: Cells) -> None:
        """Read single cells, by their flat indices in (board, row, column) order."""

    def poke(self, indices: Indices, values: Cells) -> None:
        """Write single cells."""

    def peek_one(self, index: int) -> int:
        """`peek` for one cell, without the cost of arrays."""

    def poke_one(self, index: int, value: int) -> None: ...

    def count(self, totals: Counts) -> None:
        """Store each board's population."""

    def equals(self, other: Any) -> bool:
        """Whether other sheets of the same engine and layout hold the same cells."""

    def fingerprint(self) -> int:
        """A hash of a lone board."""

    def asleep(self) -> bool:
        """Whether every board is known to have period 1 or 2, so that any advance is free."""

    def awake_share(self) -> float:
        """The share of the cells that the next generation has to compute."""

    def advance(
        self, generations: int, durations: Counts | None = None, search: Search | None = None
    ) -> None:
        """Step every board, but none by more than its duration."""


class CompiledSheets(Sheets, Protocol):
    """What only the compiled engines offer."""

    def record_populations(self, series: Counts, every: int) -> None:
        """For each row of (time, board), advance by `every` and store the populations."""

    def record_changes(self, series: Counts, lag: int) -> None:
        """For each row, advance once and count the cells that differ from `lag` generations ago.

        The lag is 1, or 2 if the last thing done to the sheets was to advance them.
        """

    def tally_changes(self, tallies: Cells, generations: int, lag: int) -> None:
        """Advance, and add the changes of bit k of packed byte j to ``tallies[k, j]``."""

    # The rest are `advance` in parts, for threads: `prepare`, advance every part, then `commit`.

    def prepare(self) -> None: ...

    def advance_sheets(
        self,
        first: int,
        last: int,
        generations: int,
        durations: Counts | None,
        search: Search | None,
    ) -> None:
        """Advance some of the sheets. The search cannot be a chase."""

    def plan(self, generations: int) -> tuple[bool, int]:
        """For a lone sheet: whether to watch for settled bricks, and for how many generations."""

    def advance_bands(
        self, first: int, last: int, taper: int, generations: int, watch: bool
    ) -> None:
        """Advance bands of a lone sheet, dropping `taper` more from each end each generation."""

    def commit(self, generations: int, forget: bool = False) -> None:
        """`forget` says that bands were advanced without watching."""


class Engine(Protocol):
    VECTOR_BYTES: int
    SLICE_BYTES: int  # packed bytes to step between chances for Ctrl-C
    SKIPS_FROM: int  # the fewest generations for which skipping can pay
    COMPILED: bool  # whether its Sheets are CompiledSheets
    BAND_ROWS: int  # if so, the rows in a band

    def Sheets(self, layout: Layout, code: BatchCode, wrap: int, skip: bool) -> Sheets: ...  # noqa: N802

    # Each of the rest may decline by returning False, and must for bad input.

    def try_step(
        self,
        board: object,
        generations: int,
        code: BatchCode,
        wrap: int,
        skip: bool,
        checked: bool = False,
    ) -> bool:
        """Step a board or batch from start to finish, or leave it untouched.

        `checked` says that this is one part of a larger call, whose cells are known to be valid.
        Only a COMPILED engine takes it.
        """

    def try_narrow(self, cells: NDArray[Any] | list[Any], narrow: Cells) -> bool:
        """Check an array of boards, or a list of rows, and copy it to contiguous bytes."""

    def try_widen(self, cells: NDArray[Any] | list[Any], narrow: Cells) -> bool:
        """The reverse of `try_narrow`."""
