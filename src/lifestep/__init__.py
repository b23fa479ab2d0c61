"""Conway's Game of Life, advanced in place."""

from lifestep._base.rule import Rule
from lifestep._boards.soup import soup
from lifestep._engines import engines
from lifestep._files import animate, read, write
from lifestep._step import game_of_life, step
from lifestep._world import Cycle, World

__all__ = [
    "Cycle",
    "Rule",
    "World",
    "animate",
    "engines",
    "game_of_life",
    "read",
    "soup",
    "step",
    "write",
]
__version__ = "0.1.0"

# Pickles then name the public path, which outlives any rearrangement inside.
Cycle.__module__ = Rule.__module__ = World.__module__ = __name__
