from collections.abc import Callable
from typing import Any

from lifestep._analysis.catalogue import Object, Place
from lifestep._analysis.orbits import Motion
from lifestep._base.types import CellList
from lifestep._rules.codes import BatchCode

class QuickProof:
    start: int
    frames_from: int
    def __init__(
        self, code: BatchCode, engine_name: str, max_cells: int, fewest_parents: int
    ) -> None: ...
    def prove(self, cells: object, limit: int, wants_start: bool = False) -> bool: ...
    def motions(self) -> set[Motion]: ...
    def phases(self, period: int) -> list[CellList]: ...
    def look_up(
        self, known: dict[bytes, list[Object]], find_objects: Callable[[Any], list[Object]]
    ) -> list[list[Object]]: ...
    def places(self) -> list[Place]: ...
