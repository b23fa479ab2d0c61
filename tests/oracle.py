"""Life the obvious way, sharing nothing with the package."""

import numpy as np


def _three_rows(cells, edge, base):
    """Above, here and below, as the digits of a number. In base 1, that is their sum."""
    first, last = cells[..., :1, :] * (edge == "wrap"), cells[..., -1:, :] * (edge == "wrap")
    padded = np.concatenate([last, cells, first], axis=-2)
    return (padded[..., :-2, :] * base + cells) * base + padded[..., 2:, :]


def _three_columns(cells, edge, base):
    return _three_rows(cells.swapaxes(-2, -1), edge, base).swapaxes(-2, -1)


def _by_counts(cells, rule, edges):
    born, survives = ([int(count) for count in part[1:]] for part in rule.split("/"))
    neighbours = _three_rows(_three_columns(cells, edges[1], 1), edges[0], 1) - cells
    states, alive = neighbours + 9 * cells, np.zeros(cells.shape, bool)
    for state in born + [9 + count for count in survives]:
        alive |= states == state
    return alive


def _by_table(cells, rule, edges):
    blocks = _three_rows(_three_columns(cells, edges[1], 2).astype(np.uint16), edges[0], 8)
    return np.take(getattr(rule, "table", rule), blocks)


def evolve(board, generations=1, rule="B3/S23", edges="dead"):
    """A new array. Leading axes are a batch; `rule` is spelled B.../S... exactly, or is a table."""
    edges = (edges, edges) if isinstance(edges, str) else edges
    cells = (np.asarray(board) != 0).astype(np.uint8, "C")
    for _ in range(generations):
        cells = (_by_counts if isinstance(rule, str) else _by_table)(cells, rule, edges)
        cells = cells.astype(np.uint8, "C")
    return cells


def first_repeat(board, limit, rule="B3/S23", edges="dead"):
    """(start, period), by remembering every state."""
    seen, cells = {}, np.array(board, np.uint8)
    for generation in range(limit + 1):
        if (start := seen.setdefault(cells.tobytes(), generation)) < generation:
            return start, generation - start
        cells = evolve(cells, 1, rule, edges)
    return -1, 0
