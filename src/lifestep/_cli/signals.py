"""The command owns its process, so unlike the library it may handle signals."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def leave(number: int, frame: object) -> None:
    """End as the signal would have, but tidy up on the way out."""
    sys.exit(128 + number)


@contextmanager
def handling(**handlers: Callable[[int, object], None]) -> Iterator[None]:
    """Handle signals, by name, of those that this system has and that nobody else has claimed."""
    numbers = {
        getattr(signal, name): new for name, new in handlers.items() if hasattr(signal, name)
    }
    before = {number: signal.getsignal(number) for number in numbers}
    free = [number for number in numbers if before[number] in (signal.SIG_DFL, leave)]
    try:
        for number in free:
            signal.signal(number, numbers[number])
        yield
    finally:
        for number in free:
            signal.signal(number, before[number])
