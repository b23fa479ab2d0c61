"""Checking your own solution to the in-place Game of Life, and racing it against lifestep."""

from lifestep.testing.racing import race
from lifestep.testing.verdict import check_solution

__all__ = ["check_solution", "race"]
