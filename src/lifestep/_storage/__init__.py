"""Stored cells. `Universe` is all that the layers above see of them."""

from math import prod

from lifestep._kernel.settings import Settings
from lifestep._storage.growing import Growing
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import Universe
from lifestep._tiles import has_tiles


def empty_universe(shape: tuple[int, ...], settings: Settings) -> Universe:
    """The kind that suits the edges. Along an open axis, the length in `shape` does not matter."""
    if all(settings.open) and settings.skip and has_tiles(settings.engine_name):
        from lifestep._storage.plane import Plane  # A bounded board never pays to import it.

        return Plane(settings)
    return (Growing if any(settings.open) else Rectangle)(shape, settings)


def storage_cells(shape: tuple[int, ...], settings: Settings) -> int:
    """What a board or batch counts for against `max_cells`, padding included."""
    return 8 * settings.layout(prod(shape[:-2]), *shape[-2:]).size
