"""Moved to _step/arrays."""

from lifestep._step.arrays import axis_order

__all__ = ["axis_order"]
