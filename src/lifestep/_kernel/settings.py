"""The settings that say how boards are stepped, and checking them."""

from typing import Any, NamedTuple, Self

from lifestep import _kernel
from lifestep._base.arguments import MAX_CELLS, edge_pair, thread_count, whole_number
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Edges, Indices
from lifestep._kernel.interface import Engine
from lifestep._kernel.layout import Layout, choose_layout
from lifestep._rules.board_rules import BoardRules, Rules, as_rules
from lifestep._rules.codes import WRAP_COLUMNS, WRAP_ROWS, BatchCode
from lifestep._rules.rule import Rule, has_b0, transformed


class _Edge(NamedTuple):
    wraps: bool
    is_open: bool  # To an engine it is dead, and storage keeps it ahead of all life.


# Each kind of edge is looked up here, so an unknown one fails and is never taken for dead.
_EDGES = {"dead": _Edge(False, False), "wrap": _Edge(True, False), "open": _Edge(False, True)}


class Settings(NamedTuple):
    """How boards are stepped, already checked."""

    rule: Rule | BoardRules
    edges: tuple[str, str]
    workers: int  # as given, so that -1 means every core of whichever machine runs it
    engine_name: str
    skip: bool
    max_cells: int = MAX_CELLS

    @property
    def engine(self) -> Engine:
        return _kernel.load(self.engine_name)

    @property
    def code(self) -> BatchCode:
        return self.rule._code

    @property
    def wraps(self) -> tuple[bool, bool]:
        return _EDGES[self.edges[0]].wraps, _EDGES[self.edges[1]].wraps

    @property
    def open(self) -> tuple[bool, bool]:
        return _EDGES[self.edges[0]].is_open, _EDGES[self.edges[1]].is_open

    @property
    def wrap(self) -> int:
        """The edges as engines take them."""
        rows, columns = self.wraps
        return WRAP_ROWS * rows | WRAP_COLUMNS * columns

    def layout(self, boards: int, rows: int, columns: int) -> Layout:
        code = self.rule._code
        own_tables = isinstance(code, tuple) and bool(code[1])
        return choose_layout(boards, rows, columns, self.engine.VECTOR_BYTES, not own_tables)

    def over(self, batch_shape: tuple[int, ...]) -> Self:
        """With the rules of boards broadcast over a batch, as an engine needs them."""
        rule = self.rule
        return self if isinstance(rule, Rule) else self._replace(rule=rule.over(batch_shape))

    def take(self, boards: Indices | slice) -> Self:
        """The settings for some boards of a batch, which are numbered in C order."""
        rule = self.rule
        return self if isinstance(rule, Rule) else self._replace(rule=rule.take(boards))

    def transformed(self, symmetry: Symmetry) -> Self:
        """The settings that do to ``symmetry(cells)`` what these do to the cells."""
        rule = self.rule
        rule = transformed(rule, symmetry) if isinstance(rule, Rule) else rule.transformed(symmetry)
        edges = self.edges[::-1] if symmetry.transposes else self.edges
        return self._replace(rule=rule, edges=edges)


def check_settings(
    rule: Rules | BoardRules,
    edges: Edges,
    workers: int,
    engine: str | None,
    skip: bool,
    max_cells: int = MAX_CELLS,
) -> Settings:
    rule, pair = as_rules(rule), edge_pair(edges)
    if "open" in pair and isinstance(rule, Rule) and has_b0(rule):
        raise ValueError(f"rule {rule} has B0, which would fill an open plane; bound the edges")
    workers = whole_number(workers, "workers", least=None)
    thread_count(workers)  # it raises for a count that makes no sense
    max_cells = whole_number(max_cells, "max_cells", least=1)
    return Settings(rule, pair, workers, _kernel.resolve_name(engine), bool(skip), max_cells)


def world_settings(
    old: Settings | None,
    rule: Rules | None,
    edges: Edges | None,
    workers: int | None,
    engine: str | None,
    skip: bool | None,
    max_cells: int | None,
) -> Settings:
    """Each setting as given, or else as in `old`, or else its default."""
    defaults: Any = old or ("B3/S23", "dead", 1, None, True, MAX_CELLS)
    given = (rule, edges, workers, engine, skip, max_cells)
    if old and all(value is None for value in given):
        return old
    chosen: Any = [
        default if value is None else value for value, default in zip(given, defaults, strict=True)
    ]
    settings = check_settings(*chosen)
    if settings.engine_name != _kernel.IN_CELL:
        return settings
    if engine is not None:
        raise ValueError("the in-cell engine never packs, so it works with step alone")
    return settings._replace(engine_name=_kernel.fastest_packed_name())
