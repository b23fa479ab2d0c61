"""The errors that a caller may want to tell from other bad values."""

CHANGED_WHILE_BUSY = "a signal handler may read a World that is busy, but not change it"


class LimitError(ValueError):
    """A pattern needs more storage than `max_cells` allows."""


class RangeError(ValueError):
    """A pattern has outgrown 64 bits, in its place, its population or its generation."""


def restated(error: Exception, message: str) -> ValueError:
    """An error of the same kind with a new message, such as one that names the file."""
    kind = type(error) if isinstance(error, LimitError | RangeError) else ValueError
    return kind(message)
