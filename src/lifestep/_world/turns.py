"""The old name of `WorldLock`."""

from lifestep._world.lock import WorldLock


class Turns(WorldLock):
    lock = WorldLock.checked
