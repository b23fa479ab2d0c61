"""HashLife: the compiled quadtree (tree.pyx), its form as arrays (nodes.py), and their algebra."""

from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import Box
from lifestep._base.types import Cells, Counts, Shares
from lifestep._hashlife.nodes import Nodes
from lifestep._kernel import built_for
from lifestep._rules.codes import BatchCode

MOST_COUNTED = 2**30 - 1  # `next_populations` gives this for any population that is greater.


class TreeFullError(Exception):
    """The work would take a quadtree past its limit. Users are given a `LimitError` instead."""


class Quadtree(Protocol):
    """A pattern on the open plane. A call that raises has changed nothing.

    A window may have steps, and may reach past the plane. `live` is a box around all the live cells
    that are being written. A *slice* is the `most_work` nodes that one call may work out.
    """

    generation: int
    size: int  # The bytes taken. They may start above the limit, but do not grow past it.
    records: int  # The leaves, nodes and memos that are stored, garbage included.
    work: int  # The nodes that have been worked out so far.
    early_work: int  # Those of them that were stepped for less time than a full result takes.

    def __init__(self, nodes: Nodes, code: BatchCode, limit: int, generation: int) -> None: ...

    def nodes(self) -> Nodes: ...

    def jump(self, generations: int, most_work: int) -> bool:
        """Take all the generations, or none if the slice ends first. The next call carries on."""

    def next_populations(self, most_work: int) -> NDArray[np.uint32] | None:
        """The populations of the next 128 generations, or None if the slice ended too soon."""

    def population(self) -> int: ...

    def fingerprint(self) -> int: ...

    def box(self) -> Box: ...

    def densities(self, window: Box, side: int) -> Shares: ...

    def read(self, window: Box) -> Cells: ...

    def write(self, window: Box, cells: Cells, live: Box) -> None:
        """One cell, broadcast or not, fills a window of any size."""

    def get(self, rows: Counts, columns: Counts) -> Cells: ...

    def set(self, rows: Counts, columns: Counts, cells: Cells, live: Box) -> None: ...

    def get_one(self, row: int, column: int) -> int: ...

    def set_one(self, row: int, column: int, cell: int, live: Box) -> None: ...


@cache
def quadtree_for(engine_name: str) -> type[Quadtree] | None:
    """An engine's quadtree, if it has one. It is imported when it is first needed."""
    module = built_for(f"{__name__}.tree", engine_name)
    return module.Quadtree if module else None
