"""The quadtree engine: a module for each instruction set, imported when first needed."""

from functools import cache
from typing import Protocol

from lifestep._base.boxes import Box
from lifestep._base.types import Cells, Counts
from lifestep._hashlife.nodes import Nodes
from lifestep._kernel import built_for
from lifestep._rules.codes import BatchCode


class OutOfRoomError(Exception):
    """The work would take a quadtree past its limit."""


class Quadtree(Protocol):
    """A pattern on the open plane. A call that raises has changed nothing.

    Windows may have steps, and may reach past the plane. `effort` is the most nodes to work out.
    """

    generation: int
    size: int  # bytes taken, which may start above the limit but do not grow past it
    leaves: int  # distinct ones stored, garbage included
    work: int  # nodes worked out so far
    early_work: int  # those of them that stopped short of their results

    def __init__(self, nodes: Nodes, code: BatchCode, limit: int, generation: int) -> None: ...

    def nodes(self) -> Nodes:
        """The pattern alone. Equal patterns give equal arrays."""

    def jump(self, generations: int, effort: int) -> bool:
        """Take all the generations, or else return False, having got nearer to them."""

    def foresee(self, effort: int) -> Counts | None:
        """The next 128 populations, or else none as yet. None if they are too large to count so."""

    def population(self) -> int: ...

    def fingerprint(self) -> int: ...

    def box(self) -> Box: ...

    def densities(self, window: Box, side: int) -> Counts:
        """The population of each square; estimated, if millions of nodes straddle squares."""

    def read(self, window: Box) -> Cells: ...

    def write(self, window: Box, cells: Cells, live: Box) -> None:
        """`live` holds every live one of the cells."""

    def fill(self, window: Box, cell: int) -> None: ...

    def peek_one(self, row: int, column: int) -> int:
        """`peek` without the cost of arrays."""

    def poke_one(self, row: int, column: int, cell: int, live: Box) -> None: ...

    def peek(self, rows: Counts, columns: Counts) -> Cells: ...

    def poke(self, rows: Counts, columns: Counts, cells: Cells, live: Box) -> None: ...


@cache
def quadtree_for(engine_name: str) -> type[Quadtree] | None:
    """An engine's quadtree, if it has one."""
    module = built_for(f"{__name__}.tree", engine_name)
    return module.Quadtree if module else None
