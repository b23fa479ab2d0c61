"""Lists that hold one row in several places, as ``[[0, 1]] * 3`` does."""

from typing import Any

import numpy as np

_FEW_ROWS = 1000  # a set is quicker than sorting, but takes several times the memory


def repeated_rows(rows: list[Any]) -> list[int]:
    """The places of rows that also stand in an earlier place."""
    if len(rows) <= _FEW_ROWS and len(set(map(id, rows))) == len(rows):
        return []
    identities = np.fromiter(map(id, rows), np.uintp)
    order = identities.argsort(kind="stable")
    return list(order[1:][np.diff(identities[order]) == 0].tolist())
