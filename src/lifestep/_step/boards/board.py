"""Moved to _step/boards."""

from lifestep._step.boards import Board, bad_cell

__all__ = ["Board", "bad_cell"]
