from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lifestep._tiles.tiles import Tiles

_Leaves: TypeAlias = NDArray[np.uint16]
_Levels: TypeAlias = tuple[NDArray[np.uint32], ...]

def to_quadtree(tiles: Tiles, height: int, centre: tuple[int, int]) -> tuple[_Leaves, _Levels]: ...
def add_quadtree(
    tiles: Tiles, leaves: _Leaves, levels: _Levels, centre: tuple[int, int]
) -> bool: ...
