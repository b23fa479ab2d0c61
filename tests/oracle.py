"""Life the obvious way, sharing nothing with the package."""

import numpy as np


def _next_states(block, rule):
    if not isinstance(rule, str):
        index = sum(cells.astype(np.uint16) << 8 - place for place, cells in enumerate(block))
        return np.asarray(getattr(rule, "table", rule))[index]
    born, survives = (np.array([str(n) in part for n in range(9)]) for part in rule.split("/"))
    neighbours = sum(block) - block[4]
    return np.where(block[4], survives[neighbours], born[neighbours])


def evolve(board, generations=1, rule="B3/S23", edges="dead"):
    """A new array. Leading axes are a batch; `rule` is spelled B.../S... exactly, or is a table."""
    edges = (edges, edges) if isinstance(edges, str) else edges
    cells = (np.array(board) != 0).astype(np.uint8)
    rows, columns = cells.shape[-2:]
    for _ in range(generations):
        padded = cells
        for axis, edge in zip((-2, -1), edges, strict=True):
            margins = [(0, 0)] * cells.ndim
            margins[axis] = (1, 1)
            padded = np.pad(padded, margins, mode="wrap" if edge == "wrap" else "constant")
        block = [
            padded[..., down : down + rows, across : across + columns]
            for down in range(3)
            for across in range(3)
        ]
        cells = _next_states(block, rule).astype(np.uint8)
    return cells


def first_repeat(board, limit, rule="B3/S23", edges="dead"):
    """(start, period), by remembering every state."""
    seen, cells = {}, np.array(board, np.uint8)
    for generation in range(limit + 1):
        if (start := seen.setdefault(cells.tobytes(), generation)) < generation:
            return start, generation - start
        cells = evolve(cells, 1, rule, edges)
    return -1, 0
