"""The name that `_files` still imports from here."""

from lifestep._files.animation import show

__all__ = ["show"]
