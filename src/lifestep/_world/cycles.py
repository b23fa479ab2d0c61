"""A former place of `divisors`."""

from lifestep._storage.settling import divisors

__all__ = ["divisors"]
