"""The centre: stepping the caller's own board, in place."""

from lifestep._step.contract import game_of_life, step

__all__ = ["game_of_life", "step"]
