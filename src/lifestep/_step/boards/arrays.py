"""Moved to _step/boards."""

from lifestep._step.boards import ArrayBoard, first_bad_cell

__all__ = ["ArrayBoard", "first_bad_cell"]
