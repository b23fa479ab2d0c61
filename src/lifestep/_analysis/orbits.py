"""Running a small pattern alone until it comes back."""

from typing import NamedTuple, cast

import numpy as np

from lifestep._base.types import Cells, Counts
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._step import step

MOST_CELLS = 1 << 27  # in all the frames of an orbit
_FIRST_MARGIN = 6


class Orbit(NamedTuple):
    """Each phase and then the first again, in frames of one size whose outermost cells are dead."""

    frames: Cells
    margin: int  # around the first phase
    displacement: tuple[int, int]

    @property
    def period(self) -> int:
        return len(self.frames) - 1

    def spans(self) -> tuple[tuple[Counts, Counts], ...]:
        """For rows and then columns, where each phase starts and stops in its frame."""
        phases = self.frames[:-1]
        return tuple(
            (used.argmax(1), used.shape[1] - used[:, ::-1].argmax(1))
            for used in (phases.max(2), phases.max(1))
        )

    def cells_at(self, time: int) -> Counts:
        """From the first phase's corner, at any time before or after it."""
        laps, phase = divmod(time, self.period)
        cells: Counts = np.argwhere(self.frames[phase])
        return cells + (laps * np.array(self.displacement, np.int64) - self.margin)


def find_orbit(cells: Cells, settings: Settings, longest: int) -> Orbit | None:
    """For cells with no dead border. None if they take longer to come back, or too much room."""
    margin, (rows, columns) = _FIRST_MARGIN, cells.shape
    rule = cast(Rule, settings.rule)
    while longest := min(longest, MOST_CELLS // ((rows + 2 * margin) * (columns + 2 * margin))):
        board = np.zeros((rows + 2 * margin, width := columns + 2 * margin), np.uint8)
        board[margin:-margin, margin:-margin] = cells
        # Bytes are searched and compared several times sooner than small arrays.
        frames = [board.tobytes()]
        start, wanted = frames[0].find(1), frames[0].strip(b"\0")
        for _ in range(longest):
            step(board, rule=rule, engine=settings.engine_name)
            frames.append(frame := board.tobytes())
            first, last = frame.find(1), frame.rfind(1)
            if first < 0:
                return None
            if not width <= first <= last < len(frame) - width or (
                1 in frame[::width] or 1 in frame[width - 1 :: width]
            ):
                break
            down, across = first // width - start // width, first % width - start % width
            if frame[first : last + 1] == wanted and abs(across) < margin:
                stack = np.frombuffer(b"".join(frames), np.uint8).reshape(-1, *board.shape)
                return Orbit(stack, margin, (down, across))
        else:
            return None
        margin *= 3
    return None
