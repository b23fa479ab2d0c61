"""Worlds in files, with a module for each format."""

from lifestep._files.gif import animate
from lifestep._files.reading import loads, read
from lifestep._files.writing import dumps, write

__all__ = ["animate", "dumps", "loads", "read", "write"]
