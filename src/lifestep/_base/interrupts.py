"""Keeping boards whole when Ctrl-C arrives."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Besides Ctrl-C, those whose handlers commonly raise: to shut down, and to time out.
_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(signal, name)
]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold signal handlers back until the block ends."""
    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    handlers = {n: handler for n in numbers if callable(handler := signal.getsignal(n))}
    held: dict[int, FrameType | None] = {}
    try:
        for number in handlers:
            signal.signal(number, held.__setitem__)
        yield
    finally:
        for number, handler in reversed(handlers.items()):
            signal.signal(number, handler)
        for number, frame in held.items():
            handlers[number](number, frame)


def note_generation(error: BaseException, generation: int | None) -> None:
    if generation is None:
        error.add_note("lifestep failed while writing, and left the board partly written")
    else:
        error.add_note(f"lifestep stopped with every cell at generation {generation}")
