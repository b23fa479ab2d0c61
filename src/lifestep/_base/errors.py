"""Errors that each caller words in its own terms."""

_IN_PYTHON = {"max_cells": "max_cells", "shape": "shape", "cells_only": "world.to_numpy()"}


class AdviceError(ValueError):
    """A cause, and advice that names keywords in braces, like ``"raise {max_cells}"``."""

    def spelled(self, **names: str) -> str:
        """The message, with other names for some keywords."""
        cause, advice = self.args
        return f"{cause}; {advice.format(**_IN_PYTHON | names)}"

    def __str__(self) -> str:
        return self.spelled()


def prefixed(prefix: str, error: Exception) -> ValueError:
    """The same mistake, told with where it was found."""
    if isinstance(error, AdviceError):
        return AdviceError(prefix + error.args[0], error.args[1])
    return ValueError(f"{prefix}{error}")


class RangeError(ValueError):
    """A pattern has outgrown 64 bits, in its place or its population."""
