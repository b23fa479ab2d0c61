"""Worlds in files, with a module for each format."""

from lifestep._files.animation import animate
from lifestep._files.notebook import show
from lifestep._files.reading import loads, read
from lifestep._files.writing import dumps, write

__all__ = ["animate", "dumps", "loads", "read", "show", "write"]
