from typing import Any, Protocol

from lifestep._base.types import Cells, Counts
from lifestep._rules.codes import BatchCode

class _Job(Protocol):
    # The compiled call updates these itself, so that no interrupt can part them from the cells.
    writing: bool
    written: int

def advance_arrays(
    job: _Job, generations: int, code: BatchCode, wrap: int, batch: Cells, counts: Counts
) -> None: ...
def advance_lists(
    job: _Job,
    generations: int,
    code: BatchCode,
    wrap: int,
    board: list[list[Any]],
    states: tuple[Any, ...],
) -> None: ...
def try_step(
    board: object,
    generations: int,
    code: BatchCode,
    wrap: int,
    skip: bool,
    limits: Counts | None = None,
) -> bool: ...
