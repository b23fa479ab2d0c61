"""What the caller asks of a file, and the limit on its size."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lifestep._base.arguments import MAX_CELLS, check_shape, edge_pair, whole_number
from lifestep._base.errors import LimitError
from lifestep._base.types import Edges
from lifestep._kernel.settings import Settings, world_settings
from lifestep._rules.rule import Rule, as_rule
from lifestep._storage import storage_cells

_LONE_CELL = 64  # A cell far from any other takes at least this much storage, in cells.


def fits(shape: tuple[int, ...], settings: Settings, population: int | None = None) -> bool:
    """Whether `max_cells` allows a whole board or, on the open plane, only its live cells."""
    if population is not None and _LONE_CELL * population <= settings.max_cells:
        return True
    return storage_cells(tuple(max(1, length) for length in shape), settings) <= settings.max_cells


def size_text(shape: Iterable[int]) -> str:
    return " x ".join(f"{length:,}" if length else "any" for length in shape)


@dataclass
class Request:
    """What the caller asks for. None leaves the choice to the file."""

    rule: str | Rule | None = None
    edges: Edges | None = None
    shape: tuple[int, ...] | None = None
    max_cells: int = MAX_CELLS
    workers: int = 1
    engine: str | None = None

    def __post_init__(self) -> None:
        """Find the caller's mistakes now, or they would be blamed on the file."""
        self.max_cells = whole_number(self.max_cells, "max_cells", least=1)
        self.rule = None if self.rule is None else as_rule(self.rule)
        self.edges = None if self.edges is None else edge_pair(self.edges)
        self.shape = None if self.shape is None else check_shape(self.shape)
        if self.shape is not None and (len(self.shape) != 2 or 0 in self.shape):
            raise ValueError(f"shape is {self.shape}; it must be (rows, columns), each 1 or more")
        # Of these settings, only the engine and the limit matter for the size of a world.
        self._storage = world_settings(
            None, None, None, self.workers, self.engine, None, self.max_cells
        )

    def settings(self, rule: Rule | None = None, edges: Edges = "dead") -> dict[str, Any]:
        """`World`'s keywords. The file's rule and edges are used unless the caller gave others."""
        return {
            "rule": self.rule or rule or "B3/S23",
            "edges": self.edges or edges,
            "max_cells": self.max_cells,
            "workers": self.workers,
            "engine": self.engine,
        }

    def check_size(self, shape: tuple[int, ...], population: int | None = None) -> None:
        if not fits(shape, self._storage, population):
            raise LimitError(
                f"the pattern is too large: storing {size_text(shape)} cells is over the limit "
                f"of {self.max_cells:,}; raise max_cells"
            )
