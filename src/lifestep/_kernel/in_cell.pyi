from typing import Any, Protocol

from lifestep._base.types import Cells, Counts
from lifestep._rules.codes import BatchCode

class _Record(Protocol):
    # Kept by the compiled call itself, so that no interrupt can fall between it and the cells.
    writing: bool
    written: int

def advance_arrays(
    record: _Record, generations: int, code: BatchCode, wrap: int, batch: Cells, counts: Counts
) -> None: ...
def advance_lists(
    record: _Record,
    generations: int,
    code: BatchCode,
    wrap: int,
    rows: list[list[Any]],
    kinds: tuple[Any, ...],
) -> None: ...
def try_step(
    board: object,
    generations: int,
    code: BatchCode,
    wrap: int,
    skip: bool,
    limits: Counts | None = None,
) -> bool: ...
