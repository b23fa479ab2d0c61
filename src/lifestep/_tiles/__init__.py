"""Sleeping tiles: the open plane, at a cost that follows the places where something happens.

A *tile* is 28 x 28 cells, made when life comes near and found by its place in a hash table. With a
*halo* of four rows and four columns from three neighbours, it is a *square* of 32 x 32 that fits
the registers. There the kernel's own gates take it two generations, which is a *pass*. Nothing
travels faster than a cell a generation, so the 28 x 28 cells at the square's centre are then right,
and they become the tile.

That centre lies two cells up and left of the old tile, if the halo came from above and from the
left. So the next pass takes its halo from below and from the right, and the tile moves back. These
are the two *phases*, and a tile has a buffer for each. A pass reads one and writes the other, so
the present is whole until the pass is over. An odd generation is worked out when it is read.

Why a tile may sleep: a pass depends on nothing but the square. If that is the same as it was two
passes ago, the result is already in the other buffer. So a pass compares what it writes with what
was there, and wakes only the tiles whose squares hold a change. Ash of period 1, 2 or 4 costs
nothing.

Why a glider may be *parked*: alone, it is known at every time to come. If no tile lies on its path,
and it will pass no parked glider closely, its tiles are removed and only its place is noted. Life
reaches new ground only by making a tile, so each new tile is compared with those paths. A glider
that has one in its way is put back at once, where it would be by then, before the two can touch.
Gliders that fly side by side lie on each other's paths, so they are parked together as a *flock*.
None is parked under a rule in which it does not fly as in Life.

grid.pyx keeps the tiles, stepping.pyx gives them their passes, gliders.pyx parks, and tiles.pyx
runs the three together. cells.pyx reads and edits their cells, changes.pxi counts those that
change, and quadtrees.pyx converts to nodes.
"""

from functools import cache
from types import ModuleType

from lifestep._kernel import built_for

REACH = 2**60  # No cell may be written further than this from the origin.
WRITABLE = (range(-REACH, REACH),) * 2
TILE_CELLS = 32 * 32  # A tile counts for this against `max_cells`, its margins included.


@cache
def stepping_for(engine_name: str) -> ModuleType | None:
    return built_for(f"{__name__}.stepping", engine_name)


def has_tiles(engine_name: str) -> bool:
    return stepping_for(engine_name) is not None
