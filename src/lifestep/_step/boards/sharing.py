"""Moved to _step/arrays."""

from lifestep._step.arrays import readable_array, writable_array

__all__ = ["readable_array", "writable_array"]
