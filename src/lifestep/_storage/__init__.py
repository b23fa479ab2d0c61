"""Stored cells. `Universe` is all that the layers above see of them."""

from math import prod

from lifestep._hashlife import quadtree_for
from lifestep._kernel.settings import Settings
from lifestep._storage.growing import Growing
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import Universe
from lifestep._tiles import has_tiles


def empty_universe(shape: tuple[int, ...], settings: Settings) -> Universe:
    """The kind that suits the edges. Along an open axis, the length in `shape` does not matter."""
    if all(settings.open) and settings.skip and _has_tiles_and_tree(settings.engine_name):
        from lifestep._storage.plane import Plane  # a bounded board never pays to import it

        return Plane(settings)
    return (Growing if any(settings.open) else Rectangle)(shape, settings)


def _has_tiles_and_tree(engine_name: str) -> bool:
    return has_tiles(engine_name) and quadtree_for(engine_name) is not None


def storage_cells(shape: tuple[int, ...], settings: Settings) -> int:
    """What a board or batch counts for against `max_cells`, padding included."""
    return 8 * settings.layout(prod(shape[:-2]), *shape[-2:]).size
