"""A former place of `population_series`."""

from lifestep._storage.series import population_series as count

__all__ = ["count"]
