"""An engine, with all that it is to be told."""

from typing import Any, NamedTuple

from lifestep import _engines
from lifestep._base.arguments import MAX_CELLS, edge_pair, thread_count, whole_number
from lifestep._base.codes import WRAP_COLUMNS, WRAP_ROWS
from lifestep._base.rule import Rule, as_rule, code_of, has_b0
from lifestep._base.types import Edges
from lifestep._engines.interface import Engine


class Settings(NamedTuple):
    """How boards are stepped, already checked."""

    rule: Rule
    edges: tuple[str, str]
    workers: int  # as given, so that -1 means every core of whichever machine runs it
    engine_name: str
    skip: bool
    max_cells: int = MAX_CELLS

    @property
    def engine(self) -> Engine:
        return _engines.load(self.engine_name)

    @property
    def mask(self) -> int:
        mask = code_of(self.rule)
        assert isinstance(mask, int)
        return mask

    @property
    def wrap(self) -> int:
        return WRAP_ROWS * (self.edges[0] == "wrap") + WRAP_COLUMNS * (self.edges[1] == "wrap")

    @property
    def open(self) -> tuple[bool, bool]:
        return self.edges[0] == "open", self.edges[1] == "open"


def check_settings(
    rule: str | Rule,
    edges: Edges,
    workers: int,
    engine: str | None,
    skip: bool,
    max_cells: int = MAX_CELLS,
) -> Settings:
    rule, pair = as_rule(rule), edge_pair(edges)
    if not isinstance(code_of(rule), int):
        raise ValueError(f"rule {rule} is not a B/S rule, and no engine takes it")
    if "open" in pair and has_b0(rule):
        raise ValueError(f"rule {rule} has B0, which would fill an open plane; bound the edges")
    workers = whole_number(workers, "workers", least=None)
    thread_count(workers)
    max_cells = whole_number(max_cells, "max_cells", least=1)
    return Settings(rule, pair, workers, _engines.resolve_name(engine), bool(skip), max_cells)


def world_settings(
    old: Settings | None,
    rule: str | Rule | None,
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
    chosen: Any = (a if a is not None else b for a, b in zip(given, defaults, strict=True))
    settings = check_settings(*chosen)
    if settings.engine_name != _engines.IN_CELL:
        return settings
    if engine is not None:
        raise ValueError("the in-cell engine never packs, so it works with step alone")
    return settings._replace(engine_name=_engines.fastest_packed_name())
