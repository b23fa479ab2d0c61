"""Finding each copy of a small pattern in a large one.

The large one is moved so that each cell of the small one in turn lies on its corner, and only the
places that agree every time are kept. A dead border rules out parts of larger objects. This finds
one phase in one orientation; `rotated`, `flipped` and `step` give the others.
"""

import numpy as np

import lifestep


def find(small: lifestep.World, large: lifestep.World) -> np.ndarray:
    """The top left corner of each copy, as (row, column) pairs."""
    wanted = np.pad(small.to_numpy(), 1)
    first, *others = (np.argwhere(wanted) - 1).tolist()
    places = large.moved(-first[0], -first[1])
    for row, column in others:
        places &= large.moved(-row, -column)
    for row, column in (np.argwhere(wanted == 0) - 1).tolist():
        places -= large.moved(-row, -column)
    return places.coordinates()


blocks = find(lifestep.loads("block"), lifestep.loads("R-pentomino").step(2000))
print(f"{len(blocks)} blocks, the first at {blocks[0].tolist()}")
