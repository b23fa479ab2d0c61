"""One call of `step`, and how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass

from lifestep._base.interrupts import finish
from lifestep._base.progress import Report
from lifestep._base.types import Counts
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step.boards import Board


@dataclass
class Job:
    board: Board
    settings: Settings
    generations: int
    limits: Counts | None  # each board's own count of generations, if they differ
    report: Report
    workers: Workers
    started: bool = False  # whether the cells have passed their check
    written: int = 0  # the generation that the caller's board is at
    writing: bool = False  # whether it may be between two generations

    def write(self, generation: int, work: Callable[[], object], repeatable: bool = True) -> None:
        """Bring the caller's board to a generation, whatever interrupts come meanwhile."""

        def write() -> None:
            self.writing = True
            work()
            self.writing, self.written = False, generation

        finish(write, repeatable)
