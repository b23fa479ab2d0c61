"""A world as lines of text, for `print`."""

import numpy as np

from lifestep._storage.universe import Universe

_MOST_BOARDS, _MOST_ROWS, _MOST_COLUMNS = 8, 200, 200


def draw(universe: Universe) -> str:
    """Each board in `.` and `O`. Like NumPy, it shows only part of what is very large."""
    boards, (rows, columns) = universe.boards, universe.box()
    cells = universe.read(
        np.arange(min(boards, _MOST_BOARDS)), (rows[:_MOST_ROWS], columns[:_MOST_COLUMNS])
    )
    letters = np.where(cells, ord("O"), ord(".")).astype(np.uint8)
    picture = "\n\n".join("\n".join(row.tobytes().decode() for row in board) for board in letters)
    whole = (boards, len(rows), len(columns))
    if cells.shape == whole:
        return picture
    shown, total = (" x ".join(map(str, shape[boards == 1 :])) for shape in (cells.shape, whole))
    return f"{picture}\n(the first {shown} of {total} cells)"
