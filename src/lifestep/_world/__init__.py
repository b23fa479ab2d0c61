"""`World`, and what its methods are made of. It reaches its cells through `Universe` alone."""

from lifestep._storage.settling import Cycle
from lifestep._world.world import World, universe_of, world_of

__all__ = ["Cycle", "World", "universe_of", "world_of"]

Cycle.__module__ = World.__module__ = "lifestep"  # so that pickles name the public path
